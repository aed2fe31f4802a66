//! For `benches/verus-bench`: lists the ways to change one operator or constant in the executable
//! code of a file's functions with contracts. It shares no code with the translation.

use quote::ToTokens;
use serde_json::{Value, json};
use verus_syn::spanned::Spanned;
use verus_syn::visit::{self, Visit};
use verus_syn::{Expr, FnMode, ItemFn, Lit, Local, Specification, UnOp};

const SWAPS: [(&str, &str); 15] = [
    ("+", "-"),
    ("-", "+"),
    ("*", "+"),
    ("/", "*"),
    ("%", "/"),
    ("<", "<="),
    ("<=", "<"),
    (">", ">="),
    (">=", ">"),
    ("==", "!="),
    ("!=", "=="),
    ("&&", "||"),
    ("||", "&&"),
    ("+=", "-="),
    ("-=", "+="),
];

#[derive(Default)]
struct Finder {
    functions: Vec<String>,
    changes: Vec<Value>,
}

impl Finder {
    fn note(&mut self, span: proc_macro2::Span, text: String) {
        let range = span.byte_range();
        self.changes.push(json!({"start": range.start, "end": range.end, "line": span.start().line, "text": text}));
    }
}

impl Visit<'_> for Finder {
    fn visit_item_fn(&mut self, function: &ItemFn) {
        let clauses = &function.sig.spec;
        if matches!(function.sig.mode, FnMode::Default | FnMode::Exec(_))
            && (clauses.requires.is_some() || clauses.ensures.is_some())
        {
            self.functions.push(function.sig.ident.to_string());
            self.visit_block(&function.block);
        }
    }

    fn visit_specification(&mut self, _: &Specification) {}

    fn visit_local(&mut self, local: &Local) {
        if local.ghost.is_none() {
            visit::visit_local(self, local);
        }
    }

    fn visit_expr(&mut self, expression: &Expr) {
        match expression {
            Expr::Assert(_) | Expr::AssertForall(_) | Expr::Assume(_) | Expr::RevealHide(_) => {
                return;
            }
            Expr::Unary(unary) if matches!(unary.op, UnOp::Proof(_)) => return,
            Expr::Binary(binary) => {
                let written = binary.op.to_token_stream().to_string();
                SWAPS
                    .iter()
                    .filter(|(from, _)| *from == written)
                    .for_each(|(_, to)| self.note(binary.op.span(), to.to_string()));
            }
            Expr::Lit(literal) => match &literal.lit {
                Lit::Bool(value) => self.note(value.span, (!value.value).to_string()),
                Lit::Int(value) if let Ok(number) = value.base10_parse::<i128>() => {
                    self.note(value.span(), format!("{}{}", number + 1, value.suffix()))
                }
                _ => {}
            },
            _ => {}
        }
        visit::visit_expr(self, expression);
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let text = std::fs::read_to_string(std::env::args().nth(1).ok_or("name a file")?)?;
    let mut finder = Finder::default();
    for item in syn::parse_file(&text)?.items {
        if let syn::Item::Macro(call) = item
            && call.mac.path.is_ident("verus")
        {
            finder.visit_file(&verus_syn::parse2(verus_syn::rejoin_tokens(call.mac.tokens))?);
        }
    }
    println!("{}", json!({"functions": finder.functions, "changes": finder.changes}));
    Ok(())
}
