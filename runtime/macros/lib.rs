//! The facade's procedural macros.
//!
//! This crate cannot depend on a parser, so it hands its tokens to the `cargo-refute` binary and
//! rebuilds the answer with the original spans. `harnessgen/src/wire.rs` describes the format.

use std::fmt::Write as _;
use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;

use proc_macro::{Delimiter, Group, Ident, Literal, Punct, Spacing, Span, TokenStream, TokenTree};

macro_rules! attributes {
    ($($name:ident)*) => {$(
        #[proc_macro_attribute]
        pub fn $name(arguments: TokenStream, item: TokenStream) -> TokenStream {
            expand(stringify!($name), arguments, item)
        }
    )*};
}

attributes! {
    obligation proof proof_for_contract should_panic unwind solver stub stub_verified use_stub_set
    __deferred __verus requires ensures modifies recursion loop_invariant loop_modifies loop_decreases
}

/// A claim over unbounded integers and sequences, as a `bool`.
#[proc_macro]
pub fn spec(claim: TokenStream) -> TokenStream {
    expand("spec", claim, TokenStream::new())
}

/// A claim of each round of a loop, in the notation of `spec!`. It stands first in the loop's body.
#[proc_macro]
pub fn invariant(claim: TokenStream) -> TokenStream {
    expand("invariant", claim, TokenStream::new())
}

#[proc_macro_derive(Arbitrary, attributes(safety_constraint))]
pub fn arbitrary(item: TokenStream) -> TokenStream {
    expand("Arbitrary", TokenStream::new(), item)
}

#[proc_macro_derive(BoundedArbitrary, attributes(bounded))]
pub fn bounded_arbitrary(item: TokenStream) -> TokenStream {
    expand("BoundedArbitrary", TokenStream::new(), item)
}

#[proc_macro_derive(Invariant, attributes(safety_constraint))]
pub fn type_invariant(item: TokenStream) -> TokenStream {
    expand("Invariant", TokenStream::new(), item)
}

fn expand(name: &str, arguments: TokenStream, item: TokenStream) -> TokenStream {
    // A function's name is in the user's file even when a macro from elsewhere wrote the rest.
    let is_keyword =
        |token: &TokenTree| matches!(token, TokenTree::Ident(word) if word.to_string() == "fn");
    let function = item.clone().into_iter().skip_while(|token| !is_keyword(token)).nth(1);
    let file = function.map_or_else(Span::call_site, |name| name.span()).file();
    let mut request = format!("{name} {}", hex(&file));
    let mut originals = Vec::new();
    let groups = [arguments, item].map(|part| TokenTree::from(Group::new(Delimiter::Brace, part)));
    encode(groups.into_iter().collect(), &mut request, &mut originals);
    match ask(&request) {
        Ok(answer) => decode(&mut answer.split_ascii_whitespace(), &originals),
        Err(error) => panic!("cannot reach cargo-refute to expand this macro: {error}"),
    }
}

/// One server answers for a whole compilation, and exits when rustc's end of the pipe closes.
fn ask(request: &str) -> io::Result<String> {
    static SERVER: Mutex<Option<Child>> = Mutex::new(None);
    let mut server = SERVER.lock().map_err(|_| io::ErrorKind::BrokenPipe)?;
    let server = match &mut *server {
        Some(running) => running,
        vacant => {
            let program = std::env::var_os("REFUTE_EXPANDER").ok_or(io::ErrorKind::NotFound)?;
            let mut command = Command::new(program);
            command.arg("expand-macros").stdin(Stdio::piped()).stdout(Stdio::piped());
            vacant.insert(command.spawn()?)
        }
    };
    let pipes = server.stdin.as_mut().zip(server.stdout.as_mut());
    let (requests, answers) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
    requests.write_all(format!("{request}\n").as_bytes())?;
    let mut answer = String::new();
    match BufReader::new(answers).read_line(&mut answer)? {
        0 => Err(io::ErrorKind::UnexpectedEof.into()),
        _ => Ok(answer),
    }
}

fn encode(tokens: TokenStream, out: &mut String, originals: &mut Vec<TokenTree>) {
    for token in tokens {
        originals.push(token.clone());
        let (kind, text) = match &token {
            TokenTree::Group(group) => match group.delimiter() {
                Delimiter::Parenthesis => ('(', String::new()),
                Delimiter::Bracket => ('[', String::new()),
                Delimiter::Brace => ('{', String::new()),
                Delimiter::None => ('<', String::new()),
            },
            TokenTree::Ident(ident) => ('i', ident.to_string()),
            TokenTree::Literal(literal) => ('l', literal.to_string()),
            TokenTree::Punct(punct) if punct.spacing() == Spacing::Joint => {
                ('j', punct.to_string())
            }
            TokenTree::Punct(punct) => ('p', punct.to_string()),
        };
        let _ = write!(out, " {kind}{}:{}", token.span().line(), hex(&text));
        if let TokenTree::Group(group) = token {
            encode(group.stream(), out, originals);
            out.push_str(" )");
        }
    }
}

fn decode<'a>(words: &mut impl Iterator<Item = &'a str>, originals: &[TokenTree]) -> TokenStream {
    let mut tokens = Vec::new();
    while let Some((head, text)) = words.next().and_then(|word| word.split_once(':')) {
        let (kind, number) = head.split_at(1);
        let original = number.parse().ok().and_then(|number: usize| originals.get(number));
        let span = original.map_or_else(Span::call_site, TokenTree::span);
        let text = unhex(text);
        let mut group = |delimiter| Group::new(delimiter, decode(words, originals)).into();
        let punct = |spacing| Punct::new(text.chars().next().unwrap_or(';'), spacing).into();
        let mut token: TokenTree = match (kind, original) {
            ("(", _) => group(Delimiter::Parenthesis),
            ("[", _) => group(Delimiter::Bracket),
            ("{", _) => group(Delimiter::Brace),
            ("<", _) => group(Delimiter::None),
            ("j", _) => punct(Spacing::Joint),
            ("p", _) => punct(Spacing::Alone),
            ("l", _) => text.parse::<Literal>().expect("the server sends whole literals").into(),
            // Only the compiler can make `$crate`.
            (_, Some(original)) if text == "$crate" => original.clone(),
            _ => match text.strip_prefix("r#") {
                Some(raw) => Ident::new_raw(raw, span).into(),
                None => Ident::new(&text, span).into(),
            },
        };
        token.set_span(span);
        tokens.push(token);
    }
    tokens.into_iter().collect()
}

fn hex(text: &str) -> String {
    text.bytes().map(|byte| format!("{byte:02x}")).collect()
}

fn unhex(digits: &str) -> String {
    let byte = |at| u8::from_str_radix(&digits[at..at + 2], 16).ok();
    let bytes: Vec<u8> = (0..digits.len()).step_by(2).filter_map(byte).collect();
    String::from_utf8_lossy(&bytes).into_owned()
}
