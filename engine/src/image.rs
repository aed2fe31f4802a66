//! The program's functions and statics as objects, each lowered when it is first used.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::ir::{Function, Origin};
use crate::landmarks::Landmarks;
use crate::llvm::{self, Slot, ValueKind};
use crate::memory::{Contents, Object};
use crate::shims::{Shim, Start};
use crate::symbols::{Symbols, Unit, demangle};
use crate::term::{ObjectId, Region, Term};
use crate::{Goal, lower, survey};

/// Enough that a reference to a static that cannot be read is not taken for a misaligned one.
const FOREIGN_ALIGN: u64 = 4096;

#[derive(Clone)]
pub enum Callee {
    Body(Rc<Function>),
    Shim(Shim),
    /// The body runs if the model declines.
    Guarded(Shim, Rc<Function>),
    /// Foreign code, by name.
    Missing(Rc<str>),
}

/// A function or a static, as some module declares or defines it.
struct Global {
    unit: Unit,
    value: llvm::Value,
    callee: OnceCell<Callee>,
    contents: OnceCell<Result<Rc<Object>, Rc<str>>>,
}

pub struct Image<'a> {
    pub symbols: &'a Symbols,
    /// Landing pads are lowered. They keep more values live, so states merge less well.
    pub unwinds: bool,
    pub landmarks: Landmarks,
    pub keeps_names: bool,
    /// Pointers get names too, and so does what is loaded from a variable.
    pub names_all: bool,
    raise: OnceCell<Option<Rc<Function>>>,
    by_value: RefCell<FxHashMap<llvm::Value, ObjectId>>,
    by_symbol: RefCell<FxHashMap<&'static str, ObjectId>>,
    globals: RefCell<FxHashMap<ObjectId, Rc<Global>>>,
}

fn without_alias(mut value: llvm::Value) -> llvm::Value {
    while value.kind() == ValueKind::Alias {
        value = value.aliasee();
    }
    value
}

impl<'a> Image<'a> {
    pub fn new(symbols: &'a Symbols, unwinds: bool, goal: &Goal) -> Self {
        Self {
            symbols,
            unwinds,
            landmarks: Landmarks::new(goal.landmarks()),
            keeps_names: goal.needs_names(),
            names_all: matches!(goal, Goal::Logic(_)),
            raise: OnceCell::new(),
            by_value: RefCell::default(),
            by_symbol: RefCell::default(),
            globals: RefCell::default(),
        }
    }

    /// The same object for one symbol, whichever module names it.
    pub fn object(&self, unit: Unit, value: llvm::Value) -> ObjectId {
        if let Some(&id) = self.by_value.borrow().get(&value) {
            return id;
        }
        let id = if value.is_declaration() || value.is_exported() {
            *self
                .by_symbol
                .borrow_mut()
                .entry(value.name())
                .or_insert_with(|| self.add(unit, value))
        } else {
            self.add(unit, value)
        };
        self.by_value.borrow_mut().insert(value, id);
        id
    }

    fn add(&self, mut unit: Unit, mut value: llvm::Value) -> ObjectId {
        let id = if without_alias(value).kind() == ValueKind::Function {
            ObjectId::new(Region::Function, 1)
        } else {
            (unit, value) = self.definition(unit, value).unwrap_or((unit, value));
            let is_variable = value.kind() == ValueKind::Variable;
            let region =
                if is_variable && value.is_read_only() { Region::Constant } else { Region::Static };
            ObjectId::new(
                region,
                if is_variable && !value.is_declaration() {
                    value.alignment()
                } else {
                    FOREIGN_ALIGN
                },
            )
        };
        let global = Global { unit, value, callee: OnceCell::new(), contents: OnceCell::new() };
        self.globals.borrow_mut().insert(id, Rc::new(global));
        id
    }

    fn definition(&self, unit: Unit, value: llvm::Value) -> Option<(Unit, llvm::Value)> {
        let (unit, value) = if value.is_declaration() {
            self.symbols.definition(value.name())?
        } else {
            (unit, value)
        };
        Some((unit, without_alias(value)))
    }

    fn global(&self, id: ObjectId) -> Option<Rc<Global>> {
        self.globals.borrow().get(&id).cloned()
    }

    pub fn symbol(&self, id: ObjectId) -> Option<&'static str> {
        self.global(id).map(|global| global.value.name())
    }

    /// A function that the harness's crates export.
    pub fn exported(&self, symbol: &str) -> Option<ObjectId> {
        self.symbols.in_crates(symbol).map(|(unit, value)| self.object(unit, value))
    }

    /// None if the object is not a function.
    pub fn callee(&self, id: ObjectId) -> Option<Callee> {
        let global = self.global(id)?;
        if let Some(callee) = global.callee.get() {
            return Some(callee.clone());
        }
        (id.region() == Region::Function)
            .then(|| global.callee.get_or_init(|| self.resolve(&global)).clone())
    }

    fn resolve(&self, &Global { unit, value, .. }: &Global) -> Callee {
        let (symbol, name) = (value.name(), demangle(value.name()));
        let is_users = !unit.is_optimised && !value.is_declaration()
            || self.symbols.in_crates(symbol).is_some();
        if let Some(shim) =
            Shim::overriding(&name).or_else(|| Shim::external(&name).filter(|_| !is_users))
        {
            return Callee::Shim(shim);
        }
        // Without reading it: whatever the standard library does instead of returning is a failure.
        let is_librarys =
            !is_users && (!value.is_declaration() || self.symbols.is_in_library(symbol));
        if is_librarys && without_alias(value).has_attribute(Slot::Function, "noreturn") {
            let unwinds = !without_alias(value).has_attribute(Slot::Function, "nounwind");
            return Callee::Shim(Shim::failure(&name, unwinds));
        }
        if name == "std::panicking::catch_unwind::cleanup" {
            return self.catch().map_or(Callee::Missing(name.into()), Callee::Body);
        }
        match self.definition(unit, value) {
            Some((unit, body)) => {
                let function = Rc::new(lower::function(self, unit, body, name.into()));
                match Shim::guarding(&function.name) {
                    Some(shim) => Callee::Guarded(shim, function),
                    None => Callee::Body(function),
                }
            }
            None => Callee::Missing(name.into()),
        }
    }

    /// What a panic runs in order to unwind. None if this toolchain's library is not as expected.
    pub fn raise(&self) -> Option<Rc<Function>> {
        let lower = || {
            let (unit, value) =
                self.symbols.library_function("std::panicking::panic_count::increase")?;
            Some(Rc::new(lower::raise(self.object(unit, value), Origin(value))))
        };
        self.raise.get_or_init(lower).clone()
    }

    /// A panic's message is never formatted, so the payload that is caught can only be dropped.
    fn catch(&self) -> Option<Rc<Function>> {
        let (unit, value) =
            self.symbols.library_function("std::panicking::panic_count::decrease")?;
        let [vtable, type_id] =
            [Region::Constant, Region::Function].map(|region| ObjectId::new(region, 8));
        let mut contents = Contents::zeroed();
        contents.write_at(16, Term::word(1).into());
        contents.write_at(24, Term::address(type_id).into());
        let object = Rc::new(Object::new(Term::word(32), contents));
        let refusal = Callee::Shim(Shim::Refuse("looking into the payload of a caught panic"));
        self.globals.borrow_mut().extend([
            (
                vtable,
                Rc::new(Global {
                    unit,
                    value,
                    callee: OnceCell::new(),
                    contents: Ok(object).into(),
                }),
            ),
            (
                type_id,
                Rc::new(Global { unit, value, callee: refusal.into(), contents: OnceCell::new() }),
            ),
        ]);
        Some(Rc::new(lower::catch(self.object(unit, value), vtable, Origin(value))))
    }

    /// How far a mutable static's initialiser can be trusted.
    pub fn start(&self, id: ObjectId) -> Start {
        match self.global(id) {
            Some(global) if global.unit.is_optimised => Start::of(&demangle(global.value.name())),
            _ => Start::AsWritten,
        }
    }

    /// A static as the program starts, or why that is not known. None for any other object.
    pub fn initial(&self, id: ObjectId) -> Option<Result<Rc<Object>, Rc<str>>> {
        let global = self.global(id)?;
        let Global { unit, value, .. } = *global;
        let read = || {
            if id.region() == Region::Static
                && !value.name().starts_with("__refute_")
                && let Some(constructor) = survey::constructor(self.symbols)
            {
                return Err(format!(
                    "a mutable static in a program that runs `{constructor}` before `main`"
                ));
            }
            if id.region() == Region::Static && self.start(id) == Start::Unknown {
                return Err(format!(
                    "`{}`, which may be set before the harness runs",
                    demangle(value.name())
                ));
            }
            let initializer =
                (value.kind() == ValueKind::Variable).then(|| value.initializer()).flatten();
            let initializer =
                initializer.ok_or_else(|| format!("the memory of `{}`", demangle(value.name())))?;
            let contents =
                lower::initial_contents(self, unit, initializer).map_err(|error| error.0)?;
            Ok(Rc::new(Object::new(
                Term::word(unit.module.size_of(value.variable_type())),
                contents,
            )))
        };
        Some(global.contents.get_or_init(|| read().map_err(|why: String| why.into())).clone())
    }
}
