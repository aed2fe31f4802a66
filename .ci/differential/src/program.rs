//! A random function `run` from a few integers to three.

use clap::ValueEnum;
use fastrand::Rng;

use crate::expand::Expander;
use crate::input::{self, Input};
use crate::integer::Integer;
use crate::tree::{Role, Tree};

/// What a program is mostly about. Its name is a condition in the grammar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum Theme {
    Integers,
    Control,
    Calls,
    Enums,
    Slices,
    Scans,
    Vectors,
    Tables,
    Maps,
    Text,
    Digits,
    Printing,
    Floats,
}

impl Theme {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// Themes that are slow to decide are rare, and have few statements.
    fn weight_and_statements(self) -> (usize, usize) {
        match self {
            Self::Integers => (10, 4),
            Self::Control => (4, 3),
            Self::Text => (5, 2),
            Self::Enums | Self::Slices | Self::Vectors => (3, 3),
            Self::Calls | Self::Scans | Self::Tables | Self::Digits => (3, 3),
            Self::Floats => (2, 3),
            Self::Maps => (1, 2),
            Self::Printing => (1, 1),
        }
    }

    fn random(rng: &mut Rng) -> Self {
        let tickets = |&theme: &Self| std::iter::repeat_n(theme, theme.weight_and_statements().0);
        let tickets = Vec::from_iter(Self::value_variants().iter().flat_map(tickets));
        rng.choice(tickets).expect("there are themes")
    }
}

#[derive(Clone)]
pub struct Program {
    pub seed: u64,
    pub theme: Theme,
    pub inputs: Vec<Input>,
    pub results: [Integer; 3],
    pub source: Tree,
}

impl Program {
    pub fn generate(seed: u64) -> Self {
        let rng = &mut Rng::with_seed(seed);
        let theme = Theme::random(rng);
        let integers = [Integer::random(rng), Integer::random(rng)];
        let alphabet = input::alphabet(rng);
        let inputs = inputs(rng, theme, integers, alphabet);

        let name = theme.name();
        let mut conditions = vec!["main", &name];
        // On free inputs a panic would be found at once, and hide the planted failure.
        let is_risky = !inputs.iter().any(Input::is_free) && rng.u8(..5) < 2;
        conditions.extend(is_risky.then_some("risky"));
        conditions.extend(["integers", "control"].into_iter().filter(|_| rng.u8(..8) == 0));
        let statements = "$statement".repeat(rng.usize(1..=theme.weight_and_statements().1));
        let float = if rng.u8(..3) == 0 { "f64" } else { "f32" };

        let parameters = inputs.iter().enumerate().map(|(n, x)| format!("x{n}: {}", x.integer));
        let parameters = Vec::from_iter(parameters).join(", ");
        let arguments = arguments(&inputs);
        let head = format!(
            "pub fn run({parameters}) -> ($A, $A, $B) {{ body({arguments}).unwrap_or((7, 7, 7)) }}\n\
             fn body({parameters}) -> Option<($A, $A, $B)> {{\n\
             let (mut a, mut b, mut c) = ($start@A, $start@A, $start@B);\n"
        );
        let mut expander = Expander { rng, inputs: &inputs, integers, float, alphabet };
        let mut parts = vec![
            expander.expand(&head, &[]),
            expander.frame("setup", &name),
            expander.expand(&statements, &conditions),
            expander.frame("finish", &name),
            Tree::Text("Some((a, b, c))\n}\n".to_owned()),
        ];
        if theme == Theme::Calls {
            let helper = "fn helper(place: &mut $A, mut b: $A, mut c: $B) -> Option<($A, $A, $B)> {\n\
                let mut a = *place;\n$block*place ^= b;\nSome((a, b, c))\n}\n";
            parts.push(expander.expand(helper, &["helper", if is_risky { "risky" } else { "" }]));
        }
        let results = [integers[0], integers[0], integers[1]];
        Self { seed, theme, inputs, results, source: Tree::Node(Role::Other, parts) }
    }

    /// Whether the native runs cover every input that the harnesses allow.
    pub fn is_exhaustive(&self) -> bool {
        !self.inputs.iter().any(Input::is_free)
    }

    /// The number of native runs. An input's rank is its place among them.
    pub fn ranks(&self) -> usize {
        self.inputs.iter().map(|input| input.values.len()).product()
    }
}

pub fn arguments(inputs: &[Input]) -> String {
    Vec::from_iter((0..inputs.len()).map(|n| format!("x{n}"))).join(", ")
}

fn inputs(rng: &mut Rng, theme: Theme, integers: [Integer; 2], alphabet: &[u8]) -> Vec<Input> {
    let is_free = rng.u8(..6) == 0;
    let count = match theme {
        Theme::Text => rng.u32(2..=4),
        Theme::Scans => rng.u32(3..=6),
        _ => rng.u32(1..=3),
    };
    let bits = match rng.u8(..32) {
        0 if !is_free => 16,
        1..8 => 12,
        _ if count > 3 || theme == Theme::Text => 12,
        _ => 8,
    } / count;
    let input = |n: u32| {
        let integer = match theme {
            Theme::Scans => integers[0],
            _ if !is_free && rng.u8(..4) == 0 => Integer::BYTE.with_sign(rng.bool()),
            _ => integers[n as usize % 2],
        };
        match theme {
            // With two letters, one can be any byte at all.
            Theme::Text if count == 2 && n == 0 => Input::confined(rng, Integer::BYTE, 8),
            Theme::Text => Input::letter(rng, alphabet, bits, is_free),
            _ if is_free => Input::free(rng, integer, bits),
            _ => Input::confined(rng, integer, bits),
        }
    };
    (0..count).map(input).collect()
}
