//! The cases into which a body's outermost `if`s part its inputs.

use quote::ToTokens;
use refute_specs::Expr as Claim;
use syn::{Block, Expr, Stmt};

use super::guards::panics;
use super::logic::{negation, old};
use super::{Role, Scope};
use crate::pretty;

const MOST_CASES: usize = 4;

/// Each is a condition on the arguments as they were passed.
pub(super) fn cases(block: &Block, scope: &Scope) -> Vec<Claim> {
    let (mut cases, mut passed) = (Vec::new(), Vec::new());
    'body: for statement in &block.stmts {
        let Stmt::Expr(chain @ Expr::If(_), _) = statement else { continue };
        let (mut next, mut goes_on) = (Some(chain), false);
        while let Some(Expr::If(test)) = next {
            let Some(condition) = scope.read_rust(&pretty(&test.cond.to_token_stream())).map(old)
            else {
                break 'body;
            };
            let last = test.then_branch.stmts.last();
            if !last.is_some_and(panics) {
                cases.push(Claim::all(passed.iter().chain([&condition]).cloned()));
                passed.push(negation(&condition));
                goes_on |= !matches!(last, Some(Stmt::Expr(Expr::Return(_), _)));
            }
            next = test.else_branch.as_ref().map(|(_, rest)| &**rest);
        }
        if goes_on || next.is_some() {
            break;
        }
    }
    cases.extend((!passed.is_empty()).then(|| Claim::all(passed)));
    cases.iter().take(MOST_CASES).filter_map(|case| scope.admit(Role::Ensures, case).ok()).collect()
}
