//! Makes an obligation take its inputs from a real call of a function that it is about.
//! `runtime/kani/callers.rs` says how such a probe runs.

use std::collections::{BTreeMap, BTreeSet};

use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Expr, FnArg, Pat, Stmt, UnOp};

use super::flow::{Conduct, Flow};
use super::{Bindings, FACADE, Function, Position, arguments, position, positions};
use crate::{Change, Patch, Switch, compact};

const CALLERS: &str = "__refute_kani::callers";

/// Of a statement to the arguments of the call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    /// It speaks of nothing but them.
    OnArguments,
    /// It speaks of what they are computed from.
    Behind,
    Unrelated,
}

/// One call in an obligation. The switch with its number chooses it.
pub struct Probe {
    number: u32,
    statement: usize,
    /// For each statement before its own.
    pub relations: Vec<Relation>,
    /// The call's arguments decide all that the obligation goes on to do.
    pub can_rehearse: bool,
    /// The variables that are passed: where each is set, its name, and the argument's index.
    passed: Vec<(Origin, String, usize)>,
    /// The other arguments.
    computed: Vec<(usize, Expr)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    Parameter(usize),
    Statement(usize),
}

/// The arguments of the call at a position, with a method's receiver first.
struct CallFinder {
    at: Position,
    found: Option<(Vec<Expr>, bool)>,
}

impl Visit<'_> for CallFinder {
    fn visit_expr(&mut self, expression: &Expr) {
        match expression {
            Expr::Call(call) if position(call.span().start()) == self.at => {
                self.found = Some((call.args.iter().cloned().collect(), false))
            }
            Expr::MethodCall(call) if position(call.method.span().start()) == self.at => {
                self.found = Some((
                    [&*call.receiver].into_iter().chain(&call.args).cloned().collect(),
                    true,
                ));
            }
            _ => {}
        }
        visit::visit_expr(self, expression);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        arguments(call).iter().for_each(|argument| self.visit_expr(argument));
    }
}

/// The variable that an argument passes, lends or copies.
fn passed(argument: &Expr) -> Option<String> {
    match argument {
        Expr::Path(path) => path.path.get_ident().map(ToString::to_string),
        Expr::Reference(syn::ExprReference { expr, .. })
        | Expr::Paren(syn::ExprParen { expr, .. })
        | Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), expr, .. }) => passed(expr),
        Expr::Index(whole) if compact(&whole.index) == ".." => passed(&whole.expr),
        Expr::MethodCall(call)
            if ["clone", "as_slice", "as_mut_slice", "as_str"]
                .iter()
                .any(|name| call.method == name) =>
        {
            passed(&call.receiver)
        }
        _ => None,
    }
}

fn symbol(number: u32) -> String {
    format!("refute_probe_{number}")
}

fn is_constant(argument: &Expr) -> bool {
    match argument {
        Expr::Lit(_) => true,
        Expr::Path(path) => path
            .path
            .segments
            .last()
            .is_some_and(|last| last.ident.to_string().starts_with(char::is_uppercase)),
        Expr::Unary(syn::ExprUnary { op: UnOp::Neg(_), expr, .. }) => is_constant(expr),
        _ => false,
    }
}

/// The names that a statement binds around the call at a position. They are not the variables before it.
fn shadows(statement: &Stmt, call: Position) -> Vec<String> {
    let mut inner = Bindings::default();
    match statement {
        Stmt::Local(local) => local.init.iter().for_each(|init| inner.visit_expr(&init.expr)),
        Stmt::Expr(Expr::Match(choice), _) if positions(choice.expr.span()).contains(&call) => {}
        other => inner.visit_stmt(other),
    }
    inner.0.into_iter().map(|(name, _)| name).collect()
}

impl Function<'_> {
    /// `None` unless the call at `call`, in the statement at `at`, depends on the inputs.
    pub fn probe(
        &self,
        at: usize,
        call: Position,
        conduct: &[Conduct],
        number: u32,
    ) -> Option<Probe> {
        let (statements, mut finder) = (&self.block.stmts, CallFinder { at: call, found: None });
        finder.visit_stmt(&statements[at]);
        let ((arguments, has_receiver), flow, shadows) =
            (finder.found?, self.flow(&conduct[..at]), shadows(&statements[at], call));
        let feeding = flow.roots(
            &arguments.iter().flat_map(|argument| flow.used_by(argument)).collect(),
            &|_| false,
        );
        let (mut given, mut computed) = (BTreeMap::new(), Vec::new());
        for (index, argument) in arguments.into_iter().enumerate() {
            let variable = passed(&argument)
                .filter(|name| !shadows.contains(name))
                .and_then(|name| flow.scope.get(&name));
            match variable.filter(|variable| !given.contains_key(*variable)) {
                Some(&variable) => _ = given.insert(variable, index),
                None => computed.push((index, argument)),
            }
        }
        let has_odd_receiver =
            has_receiver && computed.extract_if(.., |(index, _)| *index == 0).count() > 0;
        let is_given = |variable: usize| given.contains_key(&variable);
        let relations: Vec<_> = (0..at)
            .map(|index| {
                relation(&flow, index, &statements[index], conduct[index], &is_given, &feeding)
            })
            .collect();
        let later = flow.roots(
            &statements[at..].iter().flat_map(|statement| flow.used_by(statement)).collect(),
            &is_given,
        );
        let origin = |variable: usize| {
            flow.variables[variable]
                .statement
                .map_or(Origin::Parameter(variable), Origin::Statement)
        };
        (!feeding.is_empty()).then(|| Probe {
            number,
            statement: at,
            can_rehearse: !has_odd_receiver
                && later.into_iter().all(is_given)
                && !conduct[at..].iter().any(|each| each.draws),
            relations,
            passed: given
                .iter()
                .map(|(&variable, &index)| {
                    (origin(variable), flow.variables[variable].name.clone(), index)
                })
                .collect(),
            computed,
        })
    }

    /// Turns the obligation into all of these probes.
    pub fn probing(&self, probes: &[&Probe]) -> Patch {
        let ranked =
            |rank: i64, at: usize, text: String| Change { rank, ..Change::insert(at, text) };
        let mut changes = vec![ranked(-3, self.offset_before(0), FACADE.to_owned())];
        for (at, statement) in self.block.stmts.iter().enumerate() {
            let passed = |probe: &&Probe| {
                Vec::from_iter(
                    probe
                        .passed
                        .iter()
                        .filter(|(origin, ..)| *origin == Origin::Statement(at))
                        .map(|(_, name, index)| (probe.number, name.clone(), *index)),
                )
            };
            let passed: Vec<_> = probes.iter().flat_map(passed).collect();
            if let Some((path, call)) = filtered_draw(statement).filter(|_| !passed.is_empty()) {
                let pairs = Vec::from_iter(passed.iter().map(|(number, _, index)| (number, index)));
                changes.push(Change::replace(path, format!("{CALLERS}::such_that")));
                changes.push(Change::insert(
                    call.paren_token.span.open().byte_range().end,
                    format!("{CALLERS}::any_or_given(&{pairs:?}), "),
                ));
                continue;
            }
            let rebinding = |(number, name, index)| {
                ranked(
                    -1,
                    statement.span().byte_range().end,
                    format!(" let mut {name} = {CALLERS}::instead_of({number}, {index}, {name});"),
                )
            };
            changes.extend(passed.into_iter().map(rebinding));
        }
        for probe @ Probe { number, computed, .. } in probes {
            for (index, argument) in computed {
                let (expect, range) = (
                    format!("{CALLERS}::expect({number}, {index}, "),
                    argument.span().byte_range(),
                );
                if !is_constant(argument) {
                    changes.extend(Change::wrap(range, expect, ")"));
                    continue;
                }
                // A call with another constant is not the obligation's business, so this comes before any assumption.
                let (marker, constant) =
                    (format!("__refute_type_{number}_{index}"), compact(argument));
                changes.push(ranked(-2, self.offset_before(0), format!("let {marker} = {CALLERS}::type_marker(); {expect}{CALLERS}::typed({marker}, {constant}));")));
                changes.extend(Change::wrap(range, format!("{CALLERS}::typed({marker}, "), ")"));
            }
            changes.push(Change::insert(
                self.offset_before(probe.statement),
                format!("{CALLERS}::arrive({number}); "),
            ));
            changes.push(Change::insert(self.block.span().byte_range().end, self.starter(probe)));
        }
        Patch { file: self.file.to_owned(), changes }
    }

    /// The function that starts a probe.
    fn starter(&self, probe: &Probe) -> String {
        let argument = |parameter: usize| match probe
            .passed
            .iter()
            .find(|(origin, ..)| *origin == Origin::Parameter(parameter))
        {
            Some((.., index)) => format!("{CALLERS}::take({index})"),
            None => format!("{CALLERS}::draw()"),
        };
        let arguments = Vec::from_iter((0..self.signature.inputs.len()).map(argument)).join(", ");
        let (symbol, name) = (symbol(probe.number), &self.signature.ident);
        format!(
            " #[unsafe(no_mangle)] fn {symbol}() {{ {FACADE} __refute_kani::internal::finish(unsafe {{ {name}({arguments}) }}) }}"
        )
    }

    /// Lets a call of this function turn aside into a probe, while the switch of that number is on.
    pub fn diverting(&self, number: u32) -> Patch {
        let offer = |input: &FnArg| match input {
            FnArg::Receiver(_) => format!("{CALLERS}::offer(&self)"),
            FnArg::Typed(typed) => match &*typed.pat {
                Pat::Ident(name) if name.by_ref.is_none() && name.subpat.is_none() => {
                    format!("{CALLERS}::offer(&{})", name.ident)
                }
                _ => format!("{CALLERS}::WITHHELD"),
            },
        };
        let (offers, symbol) =
            (Vec::from_iter(self.signature.inputs.iter().map(offer)).join(", "), symbol(number));
        let code = format!(
            "{FACADE} unsafe extern \"Rust\" {{ safe fn {symbol}(); }} if {} && {CALLERS}::turns_aside() {{ {CALLERS}::probe(&[{offers}], {symbol}); }}",
            Switch::Variant(number).test()
        );
        Patch {
            file: self.file.to_owned(),
            changes: vec![Change::insert(self.offset_before(0), self.at_run_time(&code))],
        }
    }
}

/// `feeding` are the inputs that the arguments are computed from.
fn relation(
    flow: &Flow,
    index: usize,
    statement: &Stmt,
    conduct: Conduct,
    is_given: &dyn Fn(usize) -> bool,
    feeding: &BTreeSet<usize>,
) -> Relation {
    // What `any_where` assumes is about the variable that it makes.
    let own = (0..flow.variables.len())
        .filter(|&at| conduct.draws && flow.variables[at].statement == Some(index));
    let roots = flow.roots(&own.chain(flow.uses[index].iter().copied()).collect(), is_given);
    let is_checkable = !conduct.draws || filtered_draw(statement).is_some();
    match () {
        _ if roots.is_empty() => Relation::Unrelated,
        _ if is_checkable && roots.iter().all(|&root| is_given(root)) => Relation::OnArguments,
        _ if roots.iter().all(|&root| is_given(root) || feeding.contains(&root)) => {
            Relation::Behind
        }
        _ => Relation::Unrelated,
    }
}

/// For `let name = kani::any_where(..)`, the bytes of the callee without its generic arguments.
fn filtered_draw(statement: &Stmt) -> Option<(std::ops::Range<usize>, &syn::ExprCall)> {
    let Stmt::Local(syn::Local { pat, init: Some(init), .. }) = statement else { return None };
    let Expr::Call(call) = &*init.expr else { return None };
    let Expr::Path(callee) = &*call.func else { return None };
    let is_name =
        matches!(if let Pat::Type(typed) = pat { &*typed.pat } else { pat }, Pat::Ident(_));
    let last = callee.path.segments.last().filter(|last| last.ident == "any_where" && is_name)?;
    Some((callee.span().byte_range().start..last.ident.span().byte_range().end, call))
}
