//! Finds the tests of Kani's concrete playback in any text, and reads their values.

use std::fmt;

const VALUES: &str = "let concrete_vals";
const RUN: &str = "concrete_playback_run";
/// What comes before the harness's path, in Kani's output and in a test's documentation.
const INTRODUCTIONS: [&str; 2] = ["playback unit test for `", "Test generated for harness `"];

#[derive(Debug, PartialEq, Eq)]
pub struct Playback {
    pub position: Position,
    /// The harness's Rust path, or as much of its end as the text gives.
    pub harness: String,
    /// The bytes of each primitive that the harness draws.
    pub values: Vec<Vec<u8>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    line: usize,
    column: usize,
}

impl fmt::Display for Position {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}", self.line, self.column)
    }
}

#[derive(Debug)]
pub struct SyntaxError {
    pub position: Position,
    pub expected: String,
}

pub fn is_in(text: &str) -> bool {
    text.contains(VALUES) || text.contains(&format!("kani::{RUN}("))
}

pub fn parse(text: &str) -> Result<Vec<Playback>, SyntaxError> {
    let mut scanner = Scanner { rest: text, position: Position { line: 1, column: 1 } };
    let (mut tests, mut introduced) = (Vec::new(), None);
    while !scanner.rest.is_empty() {
        let line = scanner.line();
        let path = INTRODUCTIONS.iter().find_map(|start| line.split_once(start)?.1.split_once('`'));
        introduced = path.map(|(path, _)| path).or(introduced);
        let code = line.split("//").next().unwrap_or(line);
        match (code.find(VALUES), code.find(&format!("{RUN}("))) {
            (Some(start), _) => {
                scanner.advance(start);
                tests.push(scanner.test(introduced.take())?);
            }
            (None, Some(start)) => {
                scanner.advance(start);
                return Err(scanner.expected(&format!("`{VALUES}` before this call")));
            }
            (None, None) => {}
        }
        scanner.advance(scanner.line().len());
    }
    Ok(tests)
}

/// The grammar has two levels of brackets and no recursion, so deeper nesting is an error at once.
struct Scanner<'a> {
    rest: &'a str,
    position: Position,
}

impl<'a> Scanner<'a> {
    /// What is left of this line, with its end.
    fn line(&self) -> &'a str {
        self.rest.split_inclusive('\n').next().unwrap_or_default()
    }

    fn advance(&mut self, bytes: usize) -> &'a str {
        let (passed, Position { line, column }) = (&self.rest[..bytes], &mut self.position);
        for character in passed.chars() {
            (*line, *column) =
                if character == '\n' { (*line + 1, 1) } else { (*line, *column + 1) };
        }
        self.rest = &self.rest[bytes..];
        passed
    }

    fn skip_space(&mut self) {
        loop {
            self.advance(self.rest.len() - self.rest.trim_start().len());
            let comment = match self.rest.strip_prefix("/*") {
                Some(inside) => inside.find("*/").map(|length| length + "/**/".len()),
                None => self.rest.starts_with("//").then(|| self.line().len()),
            };
            let Some(length) = comment else { return };
            self.advance(length);
        }
    }

    fn expected(&self, what: &str) -> SyntaxError {
        SyntaxError { position: self.position, expected: what.to_owned() }
    }

    fn accept(&mut self, token: &str) -> bool {
        self.skip_space();
        self.rest.starts_with(token).then(|| self.advance(token.len())).is_some()
    }

    /// `tokens` have spaces between them.
    fn expect(&mut self, tokens: &str) -> Result<(), SyntaxError> {
        let missing = tokens.split(' ').find(|token| !self.accept(token));
        missing.map_or(Ok(()), |token| Err(self.expected(&format!("`{token}`"))))
    }

    /// A path or a number, if `read` takes it.
    fn word<T>(
        &mut self,
        what: &str,
        read: impl Fn(&'a str) -> Option<T>,
    ) -> Result<T, SyntaxError> {
        self.skip_space();
        let after =
            self.rest.trim_start_matches(|c: char| c.is_alphanumeric() || "_:#".contains(c));
        let word = &self.rest[..self.rest.len() - after.len()];
        let value = read(word).ok_or_else(|| self.expected(what))?;
        self.advance(word.len());
        Ok(value)
    }

    fn list<T>(
        &mut self,
        item: impl Fn(&mut Self) -> Result<T, SyntaxError>,
    ) -> Result<Vec<T>, SyntaxError> {
        self.word("`vec![`", |name| super::is_called(name, "vec").then_some(()))?;
        self.expect("! [")?;
        let mut items = Vec::new();
        while !self.accept("]") {
            items.push(item(self)?);
            if !self.accept(",") && !self.rest.starts_with(']') {
                return Err(self.expected("`,` or `]`"));
            }
        }
        Ok(items)
    }

    fn test(&mut self, introduced: Option<&str>) -> Result<Playback, SyntaxError> {
        let position = self.position;
        self.expect(VALUES)?;
        if self.accept(":") {
            self.expect("Vec < Vec < u8 > >")?;
        }
        self.expect("=")?;
        let byte = |scanner: &mut Self| scanner.word("a byte, from 0 to 255", |n| n.parse().ok());
        let values = self.list(|scanner| scanner.list(byte))?;
        self.expect(";")?;
        self.word(&format!("`kani::{RUN}`"), |name| super::is_called(name, RUN).then_some(()))?;
        self.expect("( concrete_vals ,")?;
        let called = self.word("the harness's name", |name| (!name.is_empty()).then_some(name))?;
        self.accept(",");
        self.expect(")")?;
        let is_relative = |part: &&str| ["", "crate", "self", "super"].contains(part);
        let called = Vec::from_iter(called.split("::").skip_while(is_relative)).join("::");
        let harness = introduced.filter(|path| super::is_called(path, &called)).unwrap_or(&called);
        Ok(Playback { position, harness: harness.replace("r#", ""), values })
    }
}

#[cfg(test)]
mod tests {
    use super::{Playback, parse};

    const SAMPLE: &str = "Concrete playback unit test for `proofs::adds`:
```
#[test]
fn kani_concrete_playback_adds_1() {
    let concrete_vals: Vec<Vec<u8>> = vec![
        // 'é' ], vec![
        vec![233, 0, 0, 0],
        /* 1 */ vec![1],
    ];
    kani::concrete_playback_run(concrete_vals, adds);
}
```
// let concrete_vals = vec![vec![9]];
fn second() { let concrete_vals = vec![]; kani::concrete_playback_run(concrete_vals, super::r#mod,) }
";

    fn complaint(text: &str) -> String {
        let error = parse(text).unwrap_err();
        format!("{} {}", error.position, error.expected)
    }

    #[test]
    fn each_test_is_found_with_its_harness() {
        let show =
            |Playback { position, harness, values }| format!("{position} {harness} {values:?}");
        let found = Vec::from_iter(parse(SAMPLE).unwrap().into_iter().map(show));
        assert_eq!(found, ["5:5 proofs::adds [[233, 0, 0, 0], [1]]", "14:15 mod []"]);
    }

    #[test]
    fn an_error_has_its_line_and_column() {
        assert_eq!(complaint(&SAMPLE.replace("233", "256")), "7:14 a byte, from 0 to 255");
        assert_eq!(complaint(&SAMPLE.replace("233,", "233")), "7:18 `,` or `]`");
        assert_eq!(complaint(&SAMPLE.replace("adds);", "|| f());")), "10:48 the harness's name");
        assert_eq!(
            complaint("\n é concrete_playback_run(x"),
            "2:4 `let concrete_vals` before this call"
        );
    }

    #[test]
    fn deep_nesting_is_refused_at_the_third_level() {
        let text = format!("let concrete_vals = {}", "vec![".repeat(1_000_000));
        assert_eq!(complaint(&text), "1:31 a byte, from 0 to 255");
    }

    #[test]
    fn no_mutation_breaks_the_parser() {
        let mut state = 0x2545_f491_4f6c_dd1d_u64;
        let mut below = |count: usize| {
            state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            (state >> 33) as usize % count
        };
        let (sample, mut outcomes) = (SAMPLE.as_bytes(), [0; 2]);
        for _ in 0..20_000 {
            let mut bytes = sample.to_vec();
            for _ in 0..=below(4) {
                let (start, from) = (below(bytes.len() + 1), below(sample.len()));
                let end = bytes.len().min(start + below(12));
                let new = match below(3) {
                    0 => vec![below(256) as u8],
                    1 => sample[from..sample.len().min(from + below(40))].to_vec(),
                    _ => Vec::new(),
                };
                bytes.splice(start..end, new);
            }
            let text = String::from_utf8_lossy(&bytes);
            let parsed = parse(&text);
            outcomes[usize::from(parsed.is_ok())] += 1;
            let positions = match parsed {
                Ok(tests) => Vec::from_iter(tests.iter().map(|test| test.position)),
                Err(error) => vec![error.position],
            };
            for position in positions {
                let line = text.split('\n').nth(position.line - 1);
                assert!(
                    line.is_some_and(|line| position.column <= line.chars().count() + 1),
                    "{text}"
                );
            }
        }
        assert!(outcomes.iter().all(|&count| count > 1000), "{outcomes:?}");
    }
}
