//! Patterns, and the tests and projections that are short for one.

use refute_specs::{Arm, Constructor, Expr, Member, Name, Operator, Pattern};
use verus_syn::Pat;

use super::{Lowering, Meaning};
use crate::verus::index::Entry;
use crate::verus::{Why, segments};

/// The guard of an arm, and its value.
type Guarded = (Option<Expr>, Expr);

pub(in crate::verus) fn member(member: &verus_syn::Member) -> Member {
    match member {
        verus_syn::Member::Named(name) => Member::Named(Name::new(&name.to_string())),
        verus_syn::Member::Unnamed(index) => Member::Numbered(index.index as usize),
    }
}

fn standard(name: &str) -> Option<Constructor> {
    let all = [
        ("Some", Constructor::Some),
        ("None", Constructor::None),
        ("Ok", Constructor::Ok),
        ("Err", Constructor::Err),
    ];
    all.into_iter().find(|(own, _)| *own == name).map(|(_, constructor)| constructor)
}

fn two_ways(subject: Expr, pattern: Pattern, value: Expr, otherwise: Expr) -> Expr {
    let arm = |pattern, value| Arm { pattern, guard: None, value };
    Expr::Match(subject.into(), vec![arm(pattern, value), arm(Pattern::Any, otherwise)])
}

impl Lowering<'_> {
    pub(super) fn constructor(&self, path: &[String]) -> Option<Constructor> {
        match self.index.find(self.home, path) {
            Some(Entry::Data(data)) => Some(Constructor::Record(data.name.clone())),
            Some(Entry::Variant(data, variant)) => {
                Some(Constructor::Variant(data.clone(), Name::new(variant)))
            }
            Some(_) => None,
            None => standard(path.last()?).filter(|_| {
                path.len() == 1 || ["Option", "Result"].contains(&&*path[path.len() - 2])
            }),
        }
    }

    /// A bare name is a variable, unless it is a variant's.
    pub(super) fn unit_pattern(&self, name: &verus_syn::PatIdent) -> Option<Constructor> {
        self.constructor(&[name.ident.to_string()])
            .filter(|found| matches!(found, Constructor::Variant(..) | Constructor::None))
    }

    /// Whether any of the crate's own types has a variant of this name.
    fn is_own_variant(&self, name: &str) -> bool {
        self.index
            .entries
            .values()
            .any(|entry| matches!(entry, Entry::Variant(_, own) if own == name))
    }

    /// `subject is variant`
    pub(super) fn is_variant(&self, subject: Expr, variant: &str) -> Expr {
        match standard(variant).filter(|_| !self.is_own_variant(variant)) {
            Some(constructor) => two_ways(
                subject,
                Pattern::Construct(constructor, Vec::new()),
                Expr::Bool(true),
                Expr::Bool(false),
            ),
            None => subject.method(&format!("is_{variant}"), Vec::new()),
        }
    }

    /// `subject->field`
    pub(super) fn arrow(&self, subject: Expr, field: &str) -> Expr {
        match field
            .strip_suffix("_0")
            .filter(|variant| !self.is_own_variant(variant))
            .and_then(standard)
        {
            Some(constructor) => {
                let inside = Name::new("inside");
                let pattern = Pattern::Construct(
                    constructor,
                    vec![(Member::Numbered(0), Pattern::Bind(inside.clone()))],
                );
                two_ways(
                    subject,
                    pattern,
                    Expr::Variable(inside),
                    Expr::Unspecified("it reads a field of another variant".to_owned()),
                )
            }
            None => subject.method(&format!("arrow_{field}"), Vec::new()),
        }
    }

    /// One for each alternative, with its variables in scope for `rest`, which gives the guard and the value.
    pub(super) fn arms(
        &mut self,
        pattern: &Pat,
        rest: &dyn Fn(&mut Self) -> Result<Guarded, Why>,
    ) -> Result<Vec<Arm>, Why> {
        let alternatives = if let Pat::Or(several) = pattern {
            several.cases.iter().collect()
        } else {
            vec![pattern]
        };
        let arm = |pattern: &Pat| {
            self.scoped(|inner| {
                let mut tests = Vec::new();
                let pattern = inner.pattern(pattern, &mut tests)?;
                let (guard, value) = rest(inner)?;
                tests.extend(guard);
                Ok(Arm { pattern, guard: (!tests.is_empty()).then(|| Expr::all(tests)), value })
            })
        };
        alternatives.into_iter().map(arm).collect()
    }

    /// Declares its variables.
    pub fn irrefutable(&mut self, pattern: &Pat) -> Result<Pattern, Why> {
        self.pattern(pattern, &mut Vec::new())
    }

    /// A number in a pattern becomes a variable and a test.
    fn pattern(&mut self, pattern: &Pat, tests: &mut Vec<Expr>) -> Result<Pattern, Why> {
        let numbered = |this: &mut Self, parts: Vec<&Pat>, tests: &mut Vec<Expr>| match parts
            .iter()
            .rev()
            .skip(1)
            .any(|part| matches!(part, Pat::Rest(_)))
        {
            true => this.unsupported(pattern),
            false => parts
                .into_iter()
                .filter(|part| !matches!(part, Pat::Rest(_)))
                .map(|part| this.pattern(part, tests))
                .collect::<Result<Vec<_>, _>>(),
        };
        let tested = Name::new(&format!("__tested_{}", tests.len()));
        let mut compare = |this: &mut Self, operator: Operator, value: &verus_syn::Expr| {
            tests.push(Expr::Variable(tested.clone()).binary(operator, this.expression(value)?));
            Ok::<_, Why>(Pattern::Bind(tested.clone()))
        };
        let path_of = |path: verus_syn::Path| {
            verus_syn::Expr::Path(verus_syn::ExprPath { attrs: Vec::new(), qself: None, path })
        };
        Ok(match pattern {
            Pat::Wild(_) => Pattern::Any,
            Pat::Paren(inner) => self.pattern(&inner.pat, tests)?,
            Pat::Reference(inner) => self.pattern(&inner.pat, tests)?,
            Pat::Type(typed) => {
                let lowered = self.pattern(&typed.pat, tests)?;
                if let Pat::Ident(name) = &*typed.pat {
                    self.declare(&name.ident, Meaning::Bound, Some(&typed.ty));
                }
                lowered
            }
            Pat::Ident(name) if let Some(constructor) = self.unit_pattern(name) => {
                Pattern::Construct(constructor, Vec::new())
            }
            // It may be a constant, from anywhere.
            Pat::Ident(name)
                if matches!(
                    self.index.find(self.home, &[name.ident.to_string()]),
                    Some(Entry::Constant(..))
                ) =>
            {
                compare(self, Operator::Equal, &path_of(name.ident.clone().into()))?
            }
            Pat::Ident(name) if name.subpat.is_none() => {
                self.declare(&name.ident, Meaning::Bound, None);
                Pattern::Bind(Name::new(&name.ident.to_string()))
            }
            Pat::Lit(literal) if let verus_syn::Lit::Bool(value) = &literal.lit => {
                Pattern::Bool(value.value)
            }
            Pat::Lit(literal) => {
                compare(self, Operator::Equal, &verus_syn::Expr::Lit(literal.clone()))?
            }
            Pat::Range(range) => {
                let upper = if matches!(range.limits, verus_syn::RangeLimits::Closed(_)) {
                    Operator::AtMost
                } else {
                    Operator::Less
                };
                for (operator, end) in [(Operator::AtLeast, &range.start), (upper, &range.end)] {
                    end.as_ref().map(|end| compare(self, operator, end)).transpose()?;
                }
                Pattern::Bind(tested)
            }
            Pat::Path(named) => match self.constructor(&segments(&named.path)) {
                Some(constructor) => Pattern::Construct(constructor, Vec::new()),
                None => compare(self, Operator::Equal, &path_of(named.path.clone()))?,
            },
            Pat::Tuple(parts) => {
                Pattern::Tuple(numbered(self, parts.elems.iter().collect(), tests)?)
            }
            Pat::TupleStruct(parts)
                if let Some(constructor) = self.constructor(&segments(&parts.path)) =>
            {
                let fields = numbered(self, parts.elems.iter().collect(), tests)?;
                Pattern::Construct(constructor, (0..).map(Member::Numbered).zip(fields).collect())
            }
            Pat::Struct(parts)
                if let Some(constructor) = self.constructor(&segments(&parts.path)) =>
            {
                let fields = parts
                    .fields
                    .iter()
                    .map(|field| Ok((member(&field.member), self.pattern(&field.pat, tests)?)));
                Pattern::Construct(constructor, fields.collect::<Result<_, Why>>()?)
            }
            _ => return self.unsupported(pattern),
        })
    }
}
