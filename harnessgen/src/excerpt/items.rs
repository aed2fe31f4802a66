//! What attributes say about an item, and which of them a copy must lose.

use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::{Attribute, Ident, Item, Meta, Token, Visibility};

use super::text::Edited;
use crate::compact;

pub(super) const FACADE: [&str; 2] = ["kani", "refute"];
pub(super) const FACADE_TRAITS: [&str; 3] = ["Arbitrary", "BoundedArbitrary", "Invariant"];

/// An item's name, visibility and attributes.
pub(super) fn header(item: &Item) -> Option<(&Ident, &Visibility, &[Attribute])> {
    Some(match item {
        Item::Const(item) => (&item.ident, &item.vis, &item.attrs),
        Item::Enum(item) => (&item.ident, &item.vis, &item.attrs),
        Item::Fn(item) => (&item.sig.ident, &item.vis, &item.attrs),
        Item::Mod(item) => (&item.ident, &item.vis, &item.attrs),
        Item::Static(item) => (&item.ident, &item.vis, &item.attrs),
        Item::Struct(item) => (&item.ident, &item.vis, &item.attrs),
        Item::Trait(item) => (&item.ident, &item.vis, &item.attrs),
        Item::Type(item) => (&item.ident, &item.vis, &item.attrs),
        Item::Union(item) => (&item.ident, &item.vis, &item.attrs),
        _ => return None,
    })
}

fn operands(meta: &Meta) -> Vec<Meta> {
    let list = meta.require_list().ok();
    let parse = Punctuated::<Meta, Token![,]>::parse_terminated;
    list.and_then(|list| list.parse_args_with(parse).ok()).into_iter().flatten().collect()
}

fn predicates(attributes: &[Attribute]) -> impl Iterator<Item = Meta> {
    let conditions = attributes.iter().filter(|attribute| attribute.path().is_ident("cfg"));
    conditions.flat_map(|attribute| operands(&attribute.meta))
}

fn is_false_in_ordinary_builds(predicate: &Meta) -> bool {
    match compact(predicate.path()).as_str() {
        "kani" | "refute" | "test" => true,
        "all" => operands(predicate).iter().any(is_false_in_ordinary_builds),
        "any" => operands(predicate).iter().all(is_false_in_ordinary_builds),
        _ => false,
    }
}

/// It exists only for proofs or tests, so other code cannot count on naming it.
pub(crate) fn is_for_proofs(attributes: &[Attribute]) -> bool {
    predicates(attributes).any(|predicate| is_false_in_ordinary_builds(&predicate))
}

/// The `cfg` predicates that have nothing to do with proofs or tests.
pub(super) fn other_conditions(attributes: &[Attribute]) -> Vec<String> {
    fn is_ours(predicate: &Meta) -> bool {
        is_false_in_ordinary_builds(predicate) || operands(predicate).iter().any(is_ours)
    }
    let conjuncts = |predicate: Meta| match predicate.path().is_ident("all") {
        true => operands(&predicate),
        false => vec![predicate],
    };
    let others = predicates(attributes).flat_map(conjuncts).filter(|predicate| !is_ours(predicate));
    others.filter_map(|predicate| predicate.span().source_text()).collect()
}

/// Removes what has no meaning in a copy within a function: visibility, and the facade's attributes.
pub(super) fn strip(item: &Item, edited: &mut Edited) {
    struct Strip<'a, 'b>(&'a mut Edited<'b>);
    impl Visit<'_> for Strip<'_, '_> {
        fn visit_visibility(&mut self, visibility: &Visibility) {
            if !matches!(visibility, Visibility::Inherited) {
                self.0.replace(visibility.span().byte_range(), "");
            }
        }

        fn visit_attribute(&mut self, attribute: &Attribute) {
            let (range, operands) = (attribute.span().byte_range(), operands(&attribute.meta));
            let first = attribute.path().segments.first().map(compact).unwrap_or_default();
            let is_ours = match first.as_str() {
                "cfg" | "cfg_attr" => operands.first().is_some_and(is_false_in_ordinary_builds),
                "bounded" | "safety_constraint" => true,
                "derive" => {
                    let derives = operands.iter().map(|derive| compact(derive.path()));
                    let is_facades = |path: &String| {
                        FACADE_TRAITS.iter().any(|name| path.rsplit("::").next() == Some(name))
                    };
                    let kept: Vec<_> = derives.filter(|path| !is_facades(path)).collect();
                    self.0.replace(range.clone(), format!("#[derive({})]", kept.join(", ")));
                    kept.is_empty()
                }
                name => FACADE.contains(&name),
            };
            if is_ours {
                self.0.replace(range, "");
            }
        }
    }
    Strip(edited).visit_item(item);
}
