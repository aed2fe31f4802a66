// The part of the native executable that is the same for every batch.

mod kani {
    pub struct Rejected;

    pub fn assume(condition: bool) {
        if !condition {
            std::panic::resume_unwind(Box::new(Rejected));
        }
    }
}

/// Reads a line of values for each input, and prints the outcome of each combination of them.
/// The first input varies fastest.
fn enumerate(inputs: usize, run: fn(&[u128]) -> [u128; 3]) {
    use std::io::Write;

    std::panic::set_hook(Box::new(|_| {}));
    let parse = |line: String| line.split(' ').map(|value| value.parse().unwrap()).collect();
    let lines = std::io::stdin().lines().take(inputs);
    let domains: Vec<Vec<u128>> = lines.map(|line| parse(line.unwrap())).collect();
    let mut output = std::io::BufWriter::new(std::io::stdout().lock());
    let mut values = vec![0; inputs];
    for mut rank in 0..domains.iter().map(Vec::len).product::<usize>() {
        for (value, domain) in values.iter_mut().zip(&domains) {
            *value = domain[rank % domain.len()];
            rank /= domain.len();
        }
        match std::panic::catch_unwind(|| run(&values)) {
            Ok([a, b, c]) => writeln!(output, "{a} {b} {c}"),
            Err(payload) if payload.is::<kani::Rejected>() => writeln!(output, "rejected"),
            Err(_) => writeln!(output, "panicked"),
        }
        .unwrap();
    }
}
