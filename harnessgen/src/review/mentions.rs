//! Finds a function's name in the tokens of the product. That sees what no compiled code shows:
//! macros, constants, other `cfg`s, and generic, `async` or returned code that has no instance.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::Parser;

use super::functions::is_for_checking;
use super::{Position, position};
use crate::SourceTree;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Usage {
    Call,
    Value,
    /// It goes on under another name, or in a macro that other crates may use.
    Export,
}

pub struct Mention {
    pub file: PathBuf,
    /// From the start of its path to that of the name. Debug information puts a call within this.
    pub extent: RangeInclusive<Position>,
    pub usage: Usage,
    /// The name of the function around it.
    pub within: Option<String>,
}

struct Finder<'a> {
    name: &'a str,
    is_associated: bool,
    found: Vec<(RangeInclusive<Position>, Usage)>,
}

#[derive(Clone, Copy, Default)]
struct Context {
    is_import: bool,
    is_exported_macro: bool,
}

impl Finder<'_> {
    fn walk(&mut self, tokens: TokenStream, outer: Context) {
        let tokens = Vec::from_iter(tokens);
        let (mut context, mut is_skipping) = (outer, false);
        for (at, token) in tokens.iter().enumerate() {
            let follows_hash = at > 0 && text(tokens.get(at - 1)) == "#";
            match token {
                TokenTree::Group(group) if follows_hash => {
                    let attribute = syn::Attribute::parse_outer
                        .parse2(quote::quote!(# #group))
                        .unwrap_or_default();
                    is_skipping |= is_for_checking(&attribute);
                    context.is_exported_macro |=
                        group.stream().to_string().starts_with("macro_export");
                }
                _ if is_skipping => {}
                TokenTree::Group(group) => self.walk(group.stream(), context),
                TokenTree::Ident(word) if word == "use" => context.is_import = true,
                TokenTree::Ident(word) if syn::ext::IdentExt::unraw(word) == self.name => {
                    self.found.extend(
                        self.usage(&tokens, at, context).map(|usage| (extent(&tokens, at), usage)),
                    );
                }
                _ => {}
            }
            if text(Some(token)) == ";"
                || matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace)
            {
                (context, is_skipping) = (outer, false);
            }
        }
    }

    fn usage(&self, tokens: &[TokenTree], at: usize, context: Context) -> Option<Usage> {
        let [before_that, before, next, second, third] = [-2, -1, 1, 2, 3]
            .map(|offset| text(at.checked_add_signed(offset).and_then(|at| tokens.get(at))));
        let (is_member, is_in_path) =
            (before == "." && before_that != ".", before == ":" && before_that == ":");
        let is_call = next == "(" || [&next, &second, &third] == [":", ":", "<"];
        match () {
            _ if context.is_import => {
                (next == "as" && !self.is_associated).then_some(Usage::Export)
            }
            _ if ["fn", "mod", "$", "'"].contains(&before.as_str())
                || !is_call && (is_member || next == ":" || next == "!" && second != "=") =>
            {
                None
            }
            _ if is_member != self.is_associated && !(self.is_associated && is_in_path) => None,
            _ if context.is_exported_macro => Some(Usage::Export),
            _ => Some(if is_call { Usage::Call } else { Usage::Value }),
        }
    }
}

/// A group stands for itself by its opening parenthesis, or by nothing.
fn text(token: Option<&TokenTree>) -> String {
    match token {
        Some(TokenTree::Group(group)) if group.delimiter() == Delimiter::Parenthesis => {
            "(".to_owned()
        }
        Some(TokenTree::Group(_)) | None => String::new(),
        Some(other) => other.to_string(),
    }
}

fn extent(tokens: &[TokenTree], at: usize) -> RangeInclusive<Position> {
    let (name, mut first) = (position(tokens[at].span().start()), at);
    while first >= 3 && text(tokens.get(first - 1)) == ":" && text(tokens.get(first - 2)) == ":" {
        first -= 3;
    }
    match &tokens[first] {
        TokenTree::Ident(start) if first == 0 || text(tokens.get(first - 1)) != "$" => {
            position(start.span().start())..=name
        }
        // The path starts with generic arguments, or in some other way.
        _ => (name.0, 0)..=name,
    }
}

impl SourceTree {
    /// `owner` is the type or trait that the function belongs to. A file that does not name that is
    /// taken to mean another function.
    pub fn mentions_of(&self, name: &str, owner: Option<&str>) -> Vec<Mention> {
        let (functions, mut all) = (self.all_functions(), Vec::new());
        for module in &self.modules {
            let file = &self.files[module.file];
            if !file.text.contains(name)
                || !file.text.contains(owner.unwrap_or_default())
                || self.is_module_for_checking(module)
            {
                continue;
            }
            let mut finder = Finder { name, is_associated: owner.is_some(), found: Vec::new() };
            for item in module.items.iter().filter(|item| !matches!(item, syn::Item::Mod(_))) {
                finder.walk(item.to_token_stream(), Context::default());
            }
            for (extent, usage) in finder.found {
                let function = functions.iter().rfind(|function| {
                    function.file == file.path && function.extent().contains(extent.end())
                });
                let is_variable = usage == Usage::Value
                    && extent.start() == extent.end()
                    && function.is_some_and(|function| function.binds(name));
                all.extend((!is_variable).then(|| Mention {
                    file: file.path.clone(),
                    extent,
                    usage,
                    within: function.map(|function| function.name()),
                }));
            }
        }
        all
    }
}
