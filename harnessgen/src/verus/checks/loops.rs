//! Invariants, before each round of a loop and where it ends.

use verus_syn::visit::Visit;
use verus_syn::{Block, Expr, ExprForLoop, Pat, RangeLimits, Specification};

use super::{Check, Checks, ClaimKind};
use crate::verus::lower::Meaning;
use crate::verus::{extent, mentions};

/// The clauses of a loop, by where they must hold.
struct Clauses<'a> {
    /// Before each round, but not after a `break`.
    before: Vec<&'a Expr>,
    always: Vec<&'a Expr>,
    after: Vec<&'a Expr>,
}

fn listed<'a>(lists: impl IntoIterator<Item = Option<&'a Specification>>) -> Vec<&'a Expr> {
    lists.into_iter().flatten().flat_map(|list| &list.exprs).collect()
}

macro_rules! clauses {
    ($loop:ident $(, $more:ident)?) => {
        Clauses {
            before: listed([$loop.invariant_except_break.as_ref().map(|all| &all.exprs)]),
            always: listed([$loop.invariant.as_ref().map(|all| &all.exprs) $(, $loop.$more.as_ref().map(|all| &all.exprs))?]),
            after: listed([$loop.ensures.as_ref().map(|all| &all.exprs)]),
        }
    };
}

#[derive(Default)]
struct Breaks {
    depth: usize,
    may_leave: bool,
}

impl Visit<'_> for Breaks {
    fn visit_expr(&mut self, expression: &Expr) {
        let is_loop =
            usize::from(matches!(expression, Expr::While(_) | Expr::Loop(_) | Expr::ForLoop(_)));
        self.may_leave |=
            matches!(expression, Expr::Break(exit) if self.depth == 0 || exit.label.is_some());
        self.depth += is_loop;
        verus_syn::visit::visit_expr(self, expression);
        self.depth -= is_loop;
    }

    fn visit_macro(&mut self, call: &verus_syn::Macro) {
        self.may_leave |= mentions(call.tokens.clone(), "break");
    }
}

impl<'a> Checks<'a, '_> {
    pub(super) fn check_loop(&mut self, whole: &'a Expr) {
        let (clauses, body): (Clauses, &Block) = match whole {
            Expr::While(each) => (clauses!(each, invariant_ensures), &each.body),
            Expr::Loop(each) => (clauses!(each, invariant_ensures), &each.body),
            Expr::ForLoop(each) => (clauses!(each), &each.body),
            _ => return,
        };
        let (range, outer) = (extent(whole), self.lowering.scope.len());
        let (has_clauses, rounds) = (
            !(clauses.before.is_empty() && clauses.always.is_empty() && clauses.after.is_empty()),
            format!("__refute_rounds_{}", self.number()),
        );
        let invariants = [&clauses.before[..], &clauses.always].concat();
        let mut breaks = Breaks::default();
        breaks.visit_block(body);
        let may_break = breaks.may_leave;
        if has_clauses {
            self.insert(range.start, format!("{{ let mut {rounds} = 0usize; "), None);
        }
        let head = |checks: &mut Self, at: usize| {
            if has_clauses {
                checks.invariants(&invariants, at, 0, &rounds);
                checks.insert(at, format!(" {rounds} = {rounds}.wrapping_add(1); "), None);
            }
        };
        let mut counter = None;
        match whole {
            Expr::While(each) => {
                let test = extent(if let Expr::Let(binding) = &*each.cond {
                    &binding.expr
                } else {
                    &each.cond
                });
                has_clauses.then(|| self.insert(test.start, "{ ".to_owned(), None));
                head(self, test.start);
                self.condition(&each.cond);
                has_clauses.then(|| self.close(test.end, " }".to_owned(), None));
            }
            Expr::ForLoop(each) => {
                counter = self.start_for(each, range.start, has_clauses);
                head(self, extent(body).start + 1);
            }
            _ => head(self, extent(body).start + 1),
        }
        self.visit_block(body);
        if !has_clauses {
            return;
        }
        let own = self.lowering.scope.split_off(outer);
        self.close(range.end, "; ".to_owned(), None);
        match (whole, counter) {
            (Expr::ForLoop(_), _) if may_break => {
                invariants.iter().for_each(|clause| {
                    self.pass_over(
                        ClaimKind::Invariant,
                        extent(clause),
                        range.end,
                        "it is not known whether a `break` ended the `for` loop",
                    )
                });
            }
            (Expr::ForLoop(_), Some((name, place))) => {
                self.lowering.declare(&name, Meaning::Kept(place), None);
                self.invariants(&invariants, range.end, 1, &rounds);
            }
            (Expr::ForLoop(_), None) => {
                let why = |name: &str| {
                    Meaning::Unknown(format!(
                        "`{name}` has no value after the last round of a loop that is not over `a..b`"
                    ))
                };
                own.iter().for_each(|variable| {
                    self.lowering.declare(&variable.written, why(&variable.written), None)
                });
                self.invariants(&invariants, range.end, 1, &rounds);
            }
            _ if may_break => self.invariants(&clauses.always, range.end, 1, &rounds),
            _ => {}
        }
        for clause in clauses.after {
            self.loop_clause(ClaimKind::LoopExit, clause, range.end, 0, None);
        }
        self.insert(range.end, " }".to_owned(), None);
    }

    /// For `for name in a..b`, gives the name and the place that has its value after the last round.
    fn start_for(
        &mut self,
        each: &'a ExprForLoop,
        start: usize,
        has_clauses: bool,
    ) -> Option<(String, String)> {
        let (mut counter, over) =
            (None, if let Expr::Paren(inner) = &*each.expr { &inner.expr } else { &each.expr });
        if let (Pat::Ident(name), Expr::Range(range), true) = (&*each.pat, &**over, has_clauses)
            && matches!(range.limits, RangeLimits::HalfOpen(_))
            && range.start.is_some()
            && range.end.is_some()
        {
            let last = format!("__refute_last_{}", self.number());
            self.insert(start, format!("let {last}; "), None);
            self.insert(extent(&each.expr).start, "{ let range = ".to_owned(), None);
            counter = Some((name.ident.to_string(), last));
        }
        self.visit_expr(&each.expr);
        if let Some((_, last)) = &counter {
            self.close(
                extent(&each.expr).end,
                format!("; {last} = ::core::cmp::max(range.start, range.end); range }}"),
                None,
            );
        }
        self.lowering.declare_all(&each.pat, &Meaning::Live);
        for name in each.expr_name.iter().map(|named| &named.0) {
            self.lowering.declare(
                name,
                Meaning::Unknown(format!("the ghost iterator `{name}` is not followed")),
                None,
            );
        }
        counter
    }

    fn invariants(&mut self, clauses: &[&Expr], at: usize, layer: usize, rounds: &str) {
        clauses.iter().for_each(|clause| {
            self.loop_clause(ClaimKind::Invariant, clause, at, layer, Some(rounds))
        });
    }

    fn loop_clause(
        &mut self,
        kind: ClaimKind,
        clause: &Expr,
        at: usize,
        layer: usize,
        rounds: Option<&str>,
    ) {
        let part = self.part(extent(clause).start, layer);
        let lowered = self.lower(part, |lowering| lowering.expression(clause));
        let how = rounds.map_or(Check::Always("the loop's `ensures` does not hold"), |rounds| {
            let check = if layer == 0 { Check::BeforeRound } else { Check::InLoop };
            check("the invariant does not hold", rounds)
        });
        self.check(
            at,
            self.describe(kind, self.function.home, extent(clause)),
            how,
            &lowered,
            part,
        );
    }
}
