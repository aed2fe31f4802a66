//! Everything that reads or writes Rust syntax: the expansions of the facade's macros, the edits
//! that put a stub into its target, and the names of inputs.

mod api;
mod assumption;
mod binding;
mod code;
pub mod definitions;
pub mod draft;
pub mod excerpt;
mod expand;
mod formula;
pub mod goals;
pub mod highlight;
pub mod mutate;
mod names;
mod plan;
mod recipe;
mod record;
pub mod regress;
pub mod review;
mod site;
mod source;
mod switch;
pub mod trace;
pub mod verus;
mod wire;
pub mod write;

use syn::visit_mut::VisitMut;

pub use api::{Api, Dependencies};
pub use assumption::{Assumption, AssumptionOrigin};
pub use binding::{Approach, Binding, BindingKey, BindingKind, Located, Plan};
pub use code::{Code, Imports};
pub use expand::{Compilation, NEEDS_PLAN, Planning, serve};
pub use names::{Namer, Pattern};
pub use plan::{Generated, Planner};
pub use recipe::{
    Anatomy, Argument, Build, Catalog, Expression, Outline, Parameter, Recipe, Sizes, Subject,
};
pub use record::{Harness, RECORD_SECTION};
pub use source::{
    BoleroTest, Change, Columns, Edits, MovedLines, Patch, Placement, SourceTree,
    fuzz_target_harness,
};
pub use switch::{CallSite, Switch};

/// A hash that is the same in every process.
fn stable_hash(value: impl std::hash::Hash) -> u64 {
    use std::hash::Hasher;
    let mut hasher = fnv::FnvHasher::default();
    value.hash(&mut hasher);
    hasher.finish()
}

/// A path, type or place as people write it, without the spaces that printing tokens adds.
fn compact(tokens: &impl quote::ToTokens) -> String {
    let spaced = tokens.to_token_stream().to_string();
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut text = String::new();
    for word in spaced.split(' ') {
        let between_words = text.ends_with(is_word) && word.starts_with(is_word);
        if between_words || word == "as" || text.ends_with([',', ';']) || text.ends_with(" as") {
            text.push(' ');
        }
        text.push_str(word);
    }
    text
}

fn is_in_path(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == ':'
}

/// `Option<u8>` for `core::option::Option<u8>`.
pub fn short_type(ty: &str) -> String {
    ty.split_inclusive(|c| !is_in_path(c)).filter_map(|path| path.rsplit("::").next()).collect()
}

/// A name as source must spell it, which for a keyword is `r#name`.
fn identifier(name: &str) -> String {
    let is_plain = name.starts_with(|c: char| c.is_ascii_digit())
        || syn::parse_str::<syn::Ident>(name).is_ok();
    if is_plain && name != "gen" { name.to_owned() } else { format!("r#{name}") }
}

/// Code that has been through a procedural macro may come out of `stringify!` token by token.
pub fn respaced(expression: String) -> String {
    let is_mangled =
        expression.contains(" :: ") || expression.contains("goal::") && expression.contains('\n');
    let tokens = is_mangled.then(|| expression.parse().ok()).flatten();
    tokens.map_or(expression, |tokens| pretty(&tokens).replace("( ", "(").replace(", )", ")"))
}

/// A statement of an assumption in a form that depends on neither its layout nor its comments.
pub fn canonical(statement: &str) -> String {
    match syn::parse_str::<syn::Expr>(statement) {
        Ok(mut expression) => {
            Unbraced.visit_expr_mut(&mut expression);
            pretty(&quote::quote!(#expression)).replace("( ", "(").replace(", )", ")")
        }
        Err(_) => Vec::from_iter(statement.split_whitespace()).join(" "),
    }
}

/// Takes off the braces that rustfmt puts round a lone expression, or does not.
struct Unbraced;

impl VisitMut for Unbraced {
    fn visit_expr_mut(&mut self, whole: &mut syn::Expr) {
        syn::visit_mut::visit_expr_mut(self, whole);
        let bodies = match whole {
            syn::Expr::Closure(closure) if matches!(closure.output, syn::ReturnType::Default) => {
                vec![&mut *closure.body]
            }
            syn::Expr::Match(choice) => choice.arms.iter_mut().map(|arm| &mut *arm.body).collect(),
            _ => Vec::new(),
        };
        for body in bodies {
            if let syn::Expr::Block(syn::ExprBlock { block, label: None, .. }) = body
                && let [syn::Stmt::Expr(only, None)] = &block.stmts[..]
            {
                *body = only.clone();
            }
        }
    }
}

/// An expression as rustfmt would space it, on one line.
fn pretty(tokens: &proc_macro2::TokenStream) -> String {
    let Ok(file) = syn::parse2(quote::quote!(fn f() { #tokens })) else { return compact(tokens) };
    let text = prettyplease::unparse(&file);
    let lines: Vec<&str> = text.lines().map(str::trim).collect();
    lines.get(1..lines.len() - 1).unwrap_or_default().join(" ").replace(" .", ".")
}
