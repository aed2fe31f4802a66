//! Lowers Verus's specifications to `refute_specs`. Types are left to rustc wherever they are not written.

mod calls;
mod expression;
mod operators;
mod patterns;
mod types;

use refute_specs::{Expr, Name};
use verus_syn::visit::{self, Visit};

pub(super) use patterns::member;
pub(super) use types::Declared;

use super::Why;
use super::index::{Home, Index};

/// What a name stands for.
#[derive(Clone)]
pub(super) enum Meaning {
    /// A variable of the specification's own.
    Bound,
    /// A variable of the running code.
    Live,
    /// The function's parameter at this index.
    Parameter {
        index: usize,
        change: Change,
    },
    /// What the running code keeps in a variable with this number.
    Ghost {
        number: usize,
        is_mutable: bool,
        is_wrapped: bool,
    },
    /// A variable that the checks set, by its name there.
    Kept(String),
    Unknown(Why),
}

/// How a parameter can come to differ from what it was on entry.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Change {
    Never,
    /// The caller does not see it.
    Locally,
    ThroughReference,
}

/// When a specification is evaluated.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Moment {
    /// In a definition, which has no running code around it.
    Always,
    Entry,
    Midway,
    Exit,
}

/// Where the running code has a value that a specification reads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Source {
    /// A place, as Rust.
    Place(String),
    /// The parameter at this index, as it was on entry.
    Entry(usize),
    /// The parameter at this index, as it is now.
    Parameter(usize),
    Ghost(usize),
}

#[derive(Clone)]
pub(super) struct Variable {
    pub written: String,
    pub meaning: Meaning,
    pub declared: Declared,
}

/// A specification, with the values that its free variables stand for.
#[derive(Clone)]
pub(super) struct Lowered {
    pub value: Expr,
    pub reads: Vec<(Name, Source)>,
}

#[derive(Clone)]
pub(super) struct Lowering<'a> {
    pub index: &'a Index<'a>,
    pub home: Home<'a>,
    pub moment: Moment,
    pub generics: Vec<String>,
    pub scope: Vec<Variable>,
    reads: Vec<(Name, Source)>,
}

impl<'a> Lowering<'a> {
    pub fn new(
        index: &'a Index<'a>,
        home: Home<'a>,
        generics: Option<&verus_syn::Generics>,
    ) -> Self {
        let all = home.within.map(|block| &block.generics).into_iter().chain(generics);
        let generics =
            all.flat_map(|each| each.type_params()).map(|each| each.ident.to_string()).collect();
        Self { index, home, moment: Moment::Always, generics, scope: Vec::new(), reads: Vec::new() }
    }

    pub fn whole(
        &mut self,
        lower: impl FnOnce(&mut Self) -> Result<Expr, Why>,
    ) -> Result<Lowered, Why> {
        let value = self.scoped(lower);
        let reads = std::mem::take(&mut self.reads);
        Ok(Lowered { value: value?, reads })
    }

    /// Forgets the variables that `lower` declares.
    pub fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let depth = self.scope.len();
        let lowered = lower(self);
        self.scope.truncate(depth);
        lowered
    }

    pub fn declare(
        &mut self,
        written: &impl ToString,
        meaning: Meaning,
        ty: Option<&verus_syn::Type>,
    ) {
        let declared = ty.map_or(Declared::Other, |ty| self.declared(ty));
        self.scope.push(Variable { written: written.to_string(), meaning, declared });
    }

    /// Gives each name of a pattern this meaning.
    pub fn declare_all(&mut self, pattern: &verus_syn::Pat, meaning: &Meaning) {
        struct Finder<'l, 'a>(&'l mut Lowering<'a>, Meaning, Option<verus_syn::Type>);
        impl Visit<'_> for Finder<'_, '_> {
            fn visit_pat(&mut self, pattern: &verus_syn::Pat) {
                let ty = self.2.take();
                match pattern {
                    verus_syn::Pat::Ident(name) if self.0.unit_pattern(name).is_none() => {
                        self.0.declare(&name.ident, self.1.clone(), ty.as_ref())
                    }
                    verus_syn::Pat::Type(typed) => self.2 = Some(*typed.ty.clone()),
                    verus_syn::Pat::TupleStruct(inner) if super::erase::is_wrapper(&inner.path) => {
                        let why = Meaning::Unknown(
                            "a ghost value that is passed between functions is not followed"
                                .to_owned(),
                        );
                        return inner.elems.iter().for_each(|part| self.0.declare_all(part, &why));
                    }
                    _ => {}
                }
                visit::visit_pat(self, pattern);
            }
        }
        Finder(self, meaning.clone(), None).visit_pat(pattern);
    }

    pub fn variable(&self, written: &str) -> Option<&Variable> {
        self.scope.iter().rfind(|variable| variable.written == written)
    }

    fn read(&mut self, name: &str, source: Source) -> Expr {
        let name = Name::new(name);
        if !self.reads.iter().any(|(known, _)| *known == name) {
            self.reads.push((name.clone(), source));
        }
        Expr::Variable(name)
    }

    pub fn read_ghost(&mut self, number: usize) -> Expr {
        self.read(&format!("__ghost_{number}"), Source::Ghost(number))
            .method("ghost_value", Vec::new())
    }

    pub fn value_of(
        &mut self,
        Variable { written, meaning, .. }: &Variable,
        is_old: bool,
    ) -> Result<Expr, Why> {
        Ok(match meaning {
            Meaning::Unknown(why) => return Err(why.clone()),
            &Meaning::Parameter { index, change } => match (change, self.moment) {
                (Change::Never, _) | (_, Moment::Entry) | (Change::Locally, Moment::Exit) => {
                    self.read(written, Source::Entry(index))
                }
                _ if is_old => self.read(&format!("__refute_old_{written}"), Source::Entry(index)),
                _ => self.read(written, Source::Parameter(index)),
            },
            _ if is_old => return Err(format!("`old({written})` is not of a parameter")),
            Meaning::Bound => Expr::Variable(Name::new(written)),
            Meaning::Live => self.read(written, Source::Place(written.clone())),
            Meaning::Kept(place) => self.read(written, Source::Place(place.clone())),
            Meaning::Ghost { is_wrapped: true, .. } => {
                return Err(format!("`{written}` is used without `@`"));
            }
            &Meaning::Ghost { number, .. } => self.read_ghost(number),
        })
    }

    fn unsupported<T>(&self, syntax: &impl quote::ToTokens) -> Result<T, Why> {
        const LONGEST: usize = 40;
        let text = self.home.blocks.quote(super::extent(syntax));
        let end = if text.chars().count() > LONGEST { ".." } else { "" };
        Err(format!("`{}{end}` is not translated", String::from_iter(text.chars().take(LONGEST))))
    }
}
