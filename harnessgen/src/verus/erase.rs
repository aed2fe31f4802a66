//! Overwrites what only Verus reads. Every other byte keeps its offset.

use std::ops::Range;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::ToTokens;
use verus_syn::visit::{self, Visit};
use verus_syn::{Expr, FnMode, ImplItem, Item, Pat, ReturnType, Signature, TraitItem, Type, UnOp};

use super::{Blocks, extent, is_marked, mentions};
use crate::Change;

/// Also gives the changes that make it compile, where there was no room for them.
pub(super) fn file(blocks: &Blocks, syntax: &syn::File) -> (String, Vec<Change>) {
    let mut eraser = Eraser { text: blocks.text.clone().into_bytes(), repairs: Vec::new() };
    eraser.attributes(syntax.to_token_stream());
    blocks.wrappers.iter().for_each(|range| eraser.overwrite(range.clone(), ""));
    blocks.items.iter().for_each(|(_, item)| eraser.visit_item(item));
    (String::from_utf8(eraser.text).expect("whole tokens are overwritten"), eraser.repairs)
}

pub(super) fn is_ghost(mode: &FnMode) -> bool {
    !matches!(mode, FnMode::Exec(_) | FnMode::Default)
}

/// For `Ghost(inner)` or `Tracked(inner)`, the wrapper and what is in it.
pub(super) fn wrapped(expression: &Expr) -> Option<(&verus_syn::Path, &Expr)> {
    let Expr::Call(call) = expression else { return None };
    let Expr::Path(callee) = &*call.func else { return None };
    Some((&callee.path, call.args.first()?))
        .filter(|_| is_wrapper(&callee.path) && call.args.len() == 1)
}

pub(super) fn is_wrapper(path: &verus_syn::Path) -> bool {
    path.segments.len() == 1
        && ["Ghost", "Tracked"].iter().any(|name| path.segments[0].ident == name)
}

struct Eraser {
    text: Vec<u8>,
    repairs: Vec<Change>,
}

impl Eraser {
    /// Leaves the text at the start, and spaces and the ends of lines after it.
    fn overwrite(&mut self, range: Range<usize>, text: &str) {
        let mut text = text.bytes();
        for byte in self.text[range].iter_mut().filter(|byte| !matches!(byte, b'\n' | b'\r')) {
            *byte = text.next().unwrap_or(b' ');
        }
    }

    fn blank(&mut self, syntax: &impl ToTokens) {
        self.overwrite(extent(syntax), "");
    }

    /// Leaves an empty block.
    fn hollow(&mut self, range: Range<usize>) {
        self.overwrite(range.clone(), "{");
        self.text[range.end - 1] = b'}';
    }

    /// Verus's own attributes and derives, within `verus!` or not.
    fn attributes(&mut self, tokens: TokenStream) {
        let mut start = None;
        for token in tokens {
            match &token {
                TokenTree::Punct(sign) if sign.as_char() == '#' => {
                    start = Some(sign.span().byte_range().start)
                }
                TokenTree::Punct(sign) if sign.as_char() == '!' => {}
                TokenTree::Group(group) => {
                    match start.take().filter(|_| group.delimiter() == Delimiter::Bracket) {
                        Some(start) => {
                            self.attribute(start..group.span().byte_range().end, group.stream())
                        }
                        None => self.attributes(group.stream()),
                    }
                }
                _ => start = None,
            }
        }
    }

    fn attribute(&mut self, range: Range<usize>, contents: TokenStream) {
        match &Vec::from_iter(contents)[..] {
            [TokenTree::Ident(name), TokenTree::Group(list)] if name == "derive" => {
                let list = Vec::from_iter(list.stream());
                for derive in list.split_inclusive(|token| token.to_string() == ",") {
                    let derive = TokenStream::from_iter(derive.iter().cloned());
                    if ["Structural", "StructuralEq"]
                        .iter()
                        .any(|name| mentions(derive.clone(), name))
                    {
                        self.blank(&derive);
                    }
                }
            }
            [TokenTree::Ident(name), ..]
                if ["verifier", "verus", "verusfmt", "trigger", "is_variant"]
                    .iter()
                    .any(|own| name == own) =>
            {
                self.overwrite(range, "")
            }
            _ => {}
        }
    }

    /// `exec const NAME: T ensures .. { value }` has no room for a semicolon, so it is read as a function.
    fn exec_constant(
        &mut self,
        keyword: &impl ToTokens,
        ty: &Type,
        block: &Option<Box<verus_syn::Block>>,
    ) {
        let Some(block) = block.as_ref().map(extent) else { return };
        let head = extent(keyword).start..block.start;
        let written = String::from_utf8_lossy(&self.text[head.start..extent(ty).end]);
        self.repairs.extend([
            Change::replace(head.clone(), format!("{written} = ")),
            Change::insert(block.end, ";"),
        ]);
        self.overwrite(head, "fn c()");
    }
}

impl<'a> Visit<'a> for Eraser {
    fn visit_item(&mut self, item: &'a Item) {
        match item {
            Item::Fn(function)
                if is_ghost(&function.sig.mode)
                    || is_marked(&function.attrs, "external_fn_specification") =>
            {
                self.blank(item)
            }
            Item::Const(constant) if is_ghost(&constant.mode) => self.blank(item),
            Item::Struct(data) if is_marked(&data.attrs, "external_type_specification") => {
                self.blank(item)
            }
            Item::Trait(mirror) if is_marked(&mirror.attrs, "external_trait_specification") => {
                self.blank(item)
            }
            Item::Global(_)
            | Item::BroadcastUse(_)
            | Item::BroadcastGroup(_)
            | Item::AssumeSpecification(_) => self.blank(item),
            _ => visit::visit_item(self, item),
        }
        match item {
            Item::Const(constant) if !is_ghost(&constant.mode) => {
                self.exec_constant(&constant.const_token, &constant.ty, &constant.block)
            }
            Item::Static(variable) => {
                self.exec_constant(&variable.static_token, &variable.ty, &variable.block)
            }
            _ => {}
        }
    }

    fn visit_impl_item(&mut self, item: &'a ImplItem) {
        match item {
            ImplItem::Fn(function) if is_ghost(&function.sig.mode) => self.blank(item),
            ImplItem::Const(constant) if is_ghost(&constant.mode) => self.blank(item),
            ImplItem::Const(constant) => {
                visit::visit_impl_item(self, item);
                self.exec_constant(&constant.const_token, &constant.ty, &constant.block);
            }
            ImplItem::BroadcastGroup(_) => self.blank(item),
            _ => visit::visit_impl_item(self, item),
        }
    }

    fn visit_trait_item(&mut self, item: &'a TraitItem) {
        match item {
            TraitItem::Fn(function) if is_ghost(&function.sig.mode) => self.blank(item),
            _ => visit::visit_trait_item(self, item),
        }
    }

    fn visit_signature(&mut self, signature: &'a Signature) {
        visit::visit_signature(self, signature);
        signature.inputs.iter().for_each(|input| self.blank(&input.tracked));
    }

    fn visit_signature_spec(&mut self, clauses: &'a verus_syn::SignatureSpec) {
        self.blank(clauses);
    }

    /// Whatever holds it is blanked whole.
    fn visit_specification(&mut self, _: &'a verus_syn::Specification) {}

    fn visit_fn_mode(&mut self, mode: &'a FnMode) {
        self.blank(mode);
    }

    fn visit_data_mode(&mut self, mode: &'a verus_syn::DataMode) {
        self.blank(mode);
    }

    fn visit_publish(&mut self, publish: &'a verus_syn::Publish) {
        self.blank(publish);
    }

    fn visit_return_type(&mut self, output: &'a ReturnType) {
        let ReturnType::Type(_, tracked, name, ty) = output else { return };
        if let Some((parentheses, _, colon)) = name.as_deref() {
            self.overwrite(parentheses.span.open().byte_range().start..extent(colon).end, "");
            self.overwrite(parentheses.span.close().byte_range(), "");
        }
        self.blank(tracked);
        self.visit_type(ty);
    }

    fn visit_type(&mut self, ty: &'a Type) {
        match ty {
            Type::FnSpec(_) | Type::FnProof(_) => self.overwrite(extent(ty), "()"),
            _ => visit::visit_type(self, ty),
        }
    }

    fn visit_pat(&mut self, pattern: &'a Pat) {
        match pattern {
            Pat::TupleStruct(inner) if is_wrapper(&inner.path) => {
                self.overwrite(extent(pattern), "_")
            }
            _ => visit::visit_pat(self, pattern),
        }
    }

    fn visit_local(&mut self, local: &'a verus_syn::Local) {
        if local.ghost.is_some() || local.tracked.is_some() {
            self.blank(local)
        } else {
            visit::visit_local(self, local)
        }
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        match expression {
            Expr::Assert(_) | Expr::AssertForall(_) | Expr::Assume(_) => {
                self.hollow(extent(expression))
            }
            // `hide` does not print its keyword.
            Expr::RevealHide(step) => self.hollow(
                step.hide_token.as_ref().map_or(extent(step), extent).start..extent(step).end,
            ),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Proof(_)) => {
                self.hollow(extent(expression))
            }
            // Where nothing gives the type, it falls back on that of a function that never returns.
            _ if let Some((path, inner)) = wrapped(expression) => {
                self.blank(inner);
                self.repairs.extend([
                    Change::insert(extent(path).end, "::assume_new_fallback"),
                    Change::insert(extent(inner).start, "|| loop {}"),
                ]);
            }
            Expr::ForLoop(each) => {
                visit::visit_expr(self, expression);
                each.expr_name.iter().for_each(|name| {
                    self.overwrite(extent(&name.0).start..extent(&name.1).end, "")
                });
                self.overwrite(extent(&each.expr).end..extent(&each.body).start, "");
            }
            Expr::While(each) => {
                visit::visit_expr(self, expression);
                self.overwrite(extent(&each.cond).end..extent(&each.body).start, "");
            }
            Expr::Loop(each) => {
                visit::visit_expr(self, expression);
                self.overwrite(extent(&each.loop_token).end..extent(&each.body).start, "");
            }
            Expr::Closure(closure) => {
                visit::visit_expr(self, expression);
                self.blank(&closure.requires);
                self.blank(&closure.ensures);
            }
            _ => visit::visit_expr(self, expression),
        }
    }
}
