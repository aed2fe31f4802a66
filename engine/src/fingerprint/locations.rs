//! The `Location`s that rustc passes to panics. They change when lines move, and can be left out of a
//! fingerprint as long as no code of the user's can read them.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::llvm::{Opcode, Slot, Value, ValueKind};
use crate::symbols::{Symbols, Unit, demangle};

/// A pointer to a terminated name, and then its length, the line and the column.
pub fn read(constant: Value) -> Option<[&'static [u8]; 2]> {
    let contents = |variable: Value| {
        (variable.kind() == ValueKind::Variable && variable.is_read_only())
            .then(|| variable.initializer())?
    };
    let fields = contents(constant).filter(|it| it.kind() == ValueKind::Aggregate)?;
    let (name, numbers) = (fields.operand_count() == 2)
        .then(|| Some((contents(fields.operand(0))?.bytes()?, fields.operand(1).bytes()?)))??;
    let length = (name.strip_suffix(&[0])?.len() as u64).to_le_bytes();
    (numbers.len() == 16 && numbers.starts_with(&length)).then_some([name, numbers])
}

/// Whether it is a function of `Location`'s, or one that is generic over that.
pub fn is_about_them(function: Value) -> bool {
    function.name().contains("Location")
        && demangle(function.name()).contains("panic::location::Location")
}

#[derive(Default)]
pub struct Callees(FxHashMap<Value, bool>);

impl Callees {
    /// Whether it does nothing with its last argument but hand it on, to a panic or to the runtime.
    pub fn only_hand_on(&mut self, symbols: &Symbols, unit: Unit, callee: Value) -> bool {
        *self.0.entry(callee).or_insert_with(|| {
            let (mut pending, mut seen) = (vec![(unit, callee)], FxHashSet::default());
            while let Some((unit, function)) = pending.pop() {
                if seen.insert(function) {
                    let Some(next) = receivers(symbols, unit, function) else { return false };
                    pending.extend(next);
                }
            }
            true
        })
    }
}

/// The functions that get its last argument as their own last. None if it has any other use for it.
fn receivers(symbols: &Symbols, unit: Unit, function: Value) -> Option<Vec<(Unit, Value)>> {
    if function.kind() != ValueKind::Function || is_about_them(function) {
        return None;
    } else if function.is_declaration() {
        let definition = symbols.in_crates(function.name()).map(|found| vec![found]);
        return definition.or_else(|| symbols.is_in_library(function.name()).then(Vec::new));
    }
    unit.module.read_body(function);
    let home = function.source_frames().pop()?;
    if home.is_in_library() && function.has_attribute(Slot::Function, "noreturn") {
        return Some(Vec::new());
    }
    let (parameter, mut next) = (function.parameters().last()?, Vec::new());
    for user in parameter.users() {
        matches!(user.opcode(), Opcode::Call | Opcode::Invoke).then_some(())?;
        let uses = (0..user.operand_count()).filter(|&at| user.operand(at) == parameter);
        (uses.count() == 1 && user.arguments().last() == Some(&parameter)).then_some(())?;
        // The runtime names inputs by it, and tells assumptions apart for switches.
        let is_runtimes = !home.is_in_library() && !home.is_users();
        if !(is_runtimes && demangle(user.callee().name()).ends_with("::Location>::caller")) {
            next.push((unit, user.callee()));
        }
    }
    Some(next)
}
