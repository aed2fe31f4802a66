//! What a model is told.

use refute_harnessgen::draft::Function;

pub const RULES: &str = r#"You write the contract of a Rust function. Answer with one JSON object and nothing else:
{"requires": ["n > 0"], "ensures": ["result <= n", {"claim": "result % 2 == 0", "quote": "The result is even."}]}

`requires` may leave out only the inputs on which the function panics. `ensures` says what is true when it returns. Give a
`quote` when a clause restates a sentence of the doc comment, and then say what the comment says, even if the code differs.

A clause is an expression over the parameters, their fields, the result, and constants. It is not Rust:
- integers never overflow, and `/` and `%` round down for a positive divisor; there are no floats, strings, casts or calls
- operators: + - * / % == != < <= > >= && || ! ==> <==>, and `if c { a } else { b }`
- integers: a.min(b) a.max(b) a.abs() a.pow(b) u32::MAX
- slices and vectors: s.len() s.is_empty() s[i] s[i..j] s.contains(x) s.count(x) s.sum() s.push(x)
- Option and Result: r.is_some() r.is_none() r.is_ok() r.is_err() r.unwrap() Some(x) None
- quantifiers need a range: forall|j| 0 <= j < s.len() ==> s[j] > 0, exists|j| 0 <= j < s.len() && s[j] == 0
- old(x) is the value of x before the call"#;

/// Each request stands alone, so a later one has all the feedback on the earlier ones.
pub fn request(function: &Function, feedback: &[String]) -> String {
    let (text, result) = (&function.text, function.scope.result_name());
    let mut request = format!("```rust\n{text}\n```\n\nThe result is named `{result}`.\n");
    let places = function.scope.fields();
    if !places.is_empty() {
        request += &format!("These fields can be read: {}.\n", places.join(", "));
    }
    if feedback.is_empty() {
        return request + "Write its contract.";
    }
    request += "\nWhat has been found so far:\n";
    feedback.iter().for_each(|line| request += &format!("- {line}\n"));
    request
        + "\nGive only new or corrected clauses. Do not add a precondition to rescue a false claim."
}
