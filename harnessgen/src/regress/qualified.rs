//! Writes `<Stack as Default>::default()` as people do.

use syn::parse::Parser;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Block, ExprPath, ImplItem, Item, Type};

use crate::excerpt::Source;
use crate::excerpt::text::{self, Edited};

/// The trait is left out only where no other function could be meant, short of an error.
pub(super) fn simplify(code: &str, source: &Source) -> String {
    let mut paths = Paths { source, edited: Edited::new(code) };
    for statement in Block::parse_within.parse_str(code).unwrap_or_default() {
        paths.visit_stmt(&statement);
    }
    paths.edited.whole()
}

struct Paths<'a> {
    source: &'a Source,
    edited: Edited<'a>,
}

impl Paths<'_> {
    /// Only for the crate's own types are all the inherent functions in sight.
    fn is_only_from_traits(&self, ty: &syn::Ident, function: &syn::Ident) -> bool {
        let mut items = self.source.tree.modules.iter().flat_map(|module| &module.items);
        let defines_type = |item: &Item| match item {
            Item::Struct(data) => data.ident == *ty,
            Item::Enum(data) => data.ident == *ty,
            _ => false,
        };
        let may_define_function = |item: &Item| match item {
            Item::Impl(block) if block.trait_.is_none() => {
                block.items.iter().any(|member| match member {
                    ImplItem::Fn(member) => member.sig.ident == *function,
                    _ => false,
                })
            }
            Item::Macro(call) => {
                text::words(&call.mac.tokens.to_string()).contains(&function.to_string())
            }
            _ => false,
        };
        items.clone().any(defines_type) && !items.any(may_define_function)
    }
}

impl Visit<'_> for Paths<'_> {
    fn visit_expr_path(&mut self, path: &ExprPath) {
        visit::visit_expr_path(self, path);
        let Some(qualified) = &path.qself else { return };
        let (Type::Path(ty), [of, function]) =
            (&*qualified.ty, &Vec::from_iter(&path.path.segments)[..])
        else {
            return;
        };
        // A trait's arguments choose among implementations.
        if let [own] = Vec::from_iter(&ty.path.segments)[..]
            && of.arguments.is_none()
            && self.is_only_from_traits(&own.ident, &function.ident)
        {
            let ty = self.edited.get(ty.span().byte_range()).replacen('<', "::<", 1);
            let prefix = path.span().byte_range().start..qualified.gt_token.span.byte_range().end;
            self.edited.replace(prefix, ty);
        }
    }
}
