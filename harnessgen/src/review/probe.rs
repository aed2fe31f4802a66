//! Makes an obligation take its inputs from a real call of the function that it is about.
//! `runtime/kani/callers.rs` says how such a probe runs.

use std::collections::{BTreeMap, BTreeSet};

use quote::ToTokens;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Expr, FnArg, Pat, Stmt, UnOp};

use super::{Bindings, FACADE, Function, Position, arguments, position};
use crate::source::words;
use crate::{Change, Patch, Switch, compact};

const CALLERS: &str = "__refute_kani::callers";

/// What the compiled code shows that a statement does.
#[derive(Clone, Copy, Default)]
pub struct Conduct {
    pub assumes: bool,
    pub draws: bool,
}

/// Of a statement to the arguments of the call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    /// It speaks of nothing but them.
    OnArguments,
    /// It speaks of what they are computed from.
    Behind,
    Unrelated,
}

pub struct Probe {
    pub patch: Patch,
    /// For each statement before that of the call.
    pub relations: Vec<Relation>,
    /// Every argument is an input, or is compared with what the obligation passes.
    pub can_rehearse: bool,
}

/// A name, from one statement that sets or may change it to the next.
struct Variable {
    name: String,
    /// `None` for a parameter.
    statement: Option<usize>,
    is_mutable: bool,
    /// Its value is not decided by its sources alone.
    is_input: bool,
    sources: BTreeSet<usize>,
}

/// The variables of a body, as far as some statement.
#[derive(Default)]
struct Flow {
    variables: Vec<Variable>,
    scope: BTreeMap<String, usize>,
    /// The variables that each statement uses.
    uses: Vec<BTreeSet<usize>>,
}

fn bindings(pattern: &Pat) -> Vec<(String, bool)> {
    let mut found = Bindings::default();
    found.visit_pat(pattern);
    found.0
}

/// Whether a `let` uses a mutable variable in a way that cannot change it.
fn only_reads(statement: &Stmt, name: &str) -> bool {
    const READERS: [&str; 12] = [
        "clone", "len", "to_", "iter()", "is_", "get(", "first(", "last(", "contains", "capacity",
        "as_slice", "as_str",
    ];
    let text = compact(statement);
    let mut calls =
        text.split(&format!("{name}.")).skip(1).map(str::to_owned).collect::<Vec<_>>().into_iter();
    let is_call = |rest: &str| {
        rest.trim_start_matches(|c: char| c.is_alphanumeric() || "_.".contains(c)).starts_with('(')
    };
    matches!(statement, Stmt::Local(_))
        && ![format!("mut {name}"), format!("({name})"), format!("({name},"), format!(" {name})")]
            .iter()
            .any(|lent| text.contains(lent))
        && calls
            .all(|rest| !is_call(&rest) || READERS.iter().any(|reader| rest.starts_with(reader)))
}

impl Flow {
    fn declare(&mut self, variable: Variable) {
        self.scope.insert(variable.name.clone(), self.variables.len());
        self.variables.push(variable);
    }

    fn used_by(&self, syntax: &dyn ToTokens) -> BTreeSet<usize> {
        let mut found = BTreeSet::new();
        words(syntax.to_token_stream(), &mut found);
        found.iter().filter_map(|word| self.scope.get(word).copied()).collect()
    }

    fn add(&mut self, index: usize, statement: &Stmt, conduct: Conduct) {
        let sources = match statement {
            Stmt::Local(local) => {
                local.init.iter().flat_map(|init| self.used_by(&init.expr)).collect()
            }
            other => self.used_by(other),
        };
        let may_change = |variable: &&Variable| {
            variable.is_mutable && !conduct.assumes && !only_reads(statement, &variable.name)
        };
        let changed = sources.iter().map(|&used| &self.variables[used]).filter(may_change);
        let mut names: Vec<_> = changed.map(|variable| (variable.name.clone(), true)).collect();
        if let Stmt::Local(local) = statement {
            names.extend(bindings(&local.pat));
        }
        for (name, is_mutable) in names {
            self.declare(Variable {
                name,
                statement: Some(index),
                is_mutable,
                is_input: conduct.draws,
                sources: sources.clone(),
            });
        }
        self.uses.push(sources);
    }

    /// The inputs that these are computed from, not looking behind those that `is_given`.
    fn roots(
        &self,
        variables: &BTreeSet<usize>,
        is_given: &dyn Fn(usize) -> bool,
    ) -> BTreeSet<usize> {
        let (mut roots, mut pending) = (BTreeSet::new(), variables.clone());
        // Sources come before what they make.
        while let Some(index) = pending.pop_last() {
            let Variable { is_input, sources, .. } = &self.variables[index];
            roots.extend((*is_input || is_given(index)).then_some(index));
            pending.extend(sources.iter().filter(|_| !is_given(index)));
        }
        roots
    }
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

impl Function<'_> {
    /// `None` unless the call at `call`, in that statement, depends on the inputs. `conduct` is that
    /// of each statement before it.
    pub fn probe(&self, call: Position, conduct: &[Conduct], number: u32) -> Option<Probe> {
        let (before, [statement, ..]) = self.block.stmts.split_at(conduct.len()) else {
            return None;
        };
        let mut finder = CallFinder { at: call, found: None };
        finder.visit_stmt(statement);
        let ((arguments, has_receiver), flow) = (finder.found?, self.flow(before, conduct));

        // A name that the statement itself binds is not the variable of that name.
        let mut inner = Bindings::default();
        match statement {
            Stmt::Local(local) => local.init.iter().for_each(|init| inner.visit_expr(&init.expr)),
            Stmt::Expr(Expr::Match(choice), _)
                if super::positions(choice.expr.span()).contains(&call) => {}
            other => inner.visit_stmt(other),
        }
        let (mut given, mut changes, mut can_rehearse) = (BTreeMap::new(), Vec::new(), true);
        for (index, argument) in arguments.iter().enumerate() {
            let name =
                passed(argument).filter(|name| inner.0.iter().all(|(bound, _)| bound != name));
            match name
                .and_then(|name| flow.scope.get(&name))
                .filter(|variable| !given.contains_key(*variable))
            {
                Some(&variable) => _ = given.insert(variable, index),
                None if has_receiver && index == 0 => can_rehearse = false,
                None => changes.extend(Change::wrap(
                    argument.span().byte_range(),
                    format!("{CALLERS}::expect({index}, "),
                    ")",
                )),
            }
        }
        let feeding = flow.roots(
            &arguments.iter().flat_map(|argument| flow.used_by(argument)).collect(),
            &|_| false,
        );
        if feeding.is_empty() {
            return None;
        }
        let is_given = |variable: usize| given.contains_key(&variable);
        let mut relations = Vec::new();
        for (index, (uses, conduct)) in flow.uses.iter().zip(conduct).enumerate() {
            // What `any_where` assumes is about the variable that it makes.
            let own = (0..flow.variables.len())
                .filter(|&at| conduct.draws && flow.variables[at].statement == Some(index));
            let roots = flow.roots(&own.chain(uses.iter().copied()).collect(), &is_given);
            let is_checkable = !conduct.draws || filtered_draw(&before[index]).is_some();
            relations.push(match () {
                _ if !roots.is_empty()
                    && is_checkable
                    && roots.iter().all(|&root| is_given(root)) =>
                {
                    Relation::OnArguments
                }
                _ if !roots.is_empty()
                    && roots.iter().all(|&root| is_given(root) || feeding.contains(&root)) =>
                {
                    Relation::Behind
                }
                _ => Relation::Unrelated,
            });
        }
        for (&variable, &index) in &given {
            let Variable { name, statement: Some(at), .. } = &flow.variables[variable] else {
                continue;
            };
            changes.extend(match filtered_draw(&before[*at]) {
                Some((path, call)) => vec![
                    Change::replace(path, format!("{CALLERS}::such_that")),
                    Change::insert(
                        call.paren_token.span.open().byte_range().end,
                        format!("{CALLERS}::take({index}), "),
                    ),
                ],
                None => vec![Change {
                    rank: -1,
                    ..Change::insert(
                        before[*at].span().byte_range().end,
                        format!(" let mut {name} = {CALLERS}::instead_of({name}, {index});"),
                    )
                }],
            });
        }
        changes.push(Change { rank: -2, ..Change::insert(self.offset_before(0), FACADE) });
        changes.push(Change::insert(
            self.offset_before(before.len()),
            format!("{CALLERS}::arrive(); "),
        ));
        changes.push(Change::insert(
            self.block.span().byte_range().end,
            self.starter(&flow, &given, number),
        ));
        Some(Probe {
            patch: Patch { file: self.file.to_owned(), changes },
            relations,
            can_rehearse,
        })
    }

    fn flow(&self, statements: &[Stmt], conduct: &[Conduct]) -> Flow {
        let mut flow = Flow::default();
        for input in &self.signature.inputs {
            let FnArg::Typed(typed) = input else { continue };
            // The index of a parameter's variable is the parameter's own, so a pattern gets no name.
            let (name, is_mutable) = bindings(&typed.pat)
                .pop()
                .filter(|_| matches!(*typed.pat, Pat::Ident(_)))
                .unwrap_or_default();
            let is_mutable = is_mutable || compact(&typed.ty).starts_with("&mut");
            flow.declare(Variable {
                name,
                statement: None,
                is_mutable,
                is_input: true,
                sources: BTreeSet::new(),
            });
        }
        statements
            .iter()
            .zip(conduct)
            .enumerate()
            .for_each(|(index, (statement, conduct))| flow.add(index, statement, *conduct));
        flow
    }

    /// The function that starts the probe.
    fn starter(&self, flow: &Flow, given: &BTreeMap<usize, usize>, number: u32) -> String {
        let argument = |parameter: usize| match given.get(&parameter) {
            Some(index) => format!("{CALLERS}::take({index})"),
            None => format!("{CALLERS}::draw({:?})", flow.variables[parameter].name),
        };
        let arguments = Vec::from_iter((0..self.signature.inputs.len()).map(argument)).join(", ");
        format!(
            " #[unsafe(no_mangle)] fn {}() {{ {FACADE} __refute_kani::internal::finish(unsafe {{ {}({arguments}) }}) }}",
            symbol(number),
            self.signature.ident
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
