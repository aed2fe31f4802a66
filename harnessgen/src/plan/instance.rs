//! Chooses an instance of a function whose arguments can all be made.

use super::shaper::{Shaped, Shaper, holes};
use super::{Culprit, Probe, candidates};
use crate::Code;
use crate::api::{Function, Owner, Substitution, Ty};
use crate::code::code;
use crate::recipe::shape::{Part, Shape};

/// The traits that `format!` calls, and how it is told to.
const FORMATS: &[(&str, &str)] = &[
    ("fmt::Display", "{}"),
    ("fmt::Debug", "{:?}"),
    ("fmt::LowerHex", "{:x}"),
    ("fmt::UpperHex", "{:X}"),
    ("fmt::Binary", "{:b}"),
    ("fmt::Octal", "{:o}"),
    ("fmt::LowerExp", "{:e}"),
    ("fmt::UpperExp", "{:E}"),
];

/// `borrows`: the value that is being made may keep references that it is given.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Subject,
    Constructor {
        borrows: bool,
    },
    /// The receiver is already there.
    Method {
        borrows: bool,
    },
}

pub struct Instance {
    pub with: Substitution,
    /// With a hole for each parameter.
    pub call: Code,
    pub parts: Vec<Part>,
}

pub fn format_of(function: &Function) -> Option<&'static str> {
    let Owner::Trait(_, of) = &function.owner else { return None };
    FORMATS.iter().find(|(path, _)| of.key.in_std() == Some(path)).map(|(_, format)| *format)
}

/// Nothing can make a `Formatter`, so `format!` supplies it.
fn parameters(function: &Function) -> &[(String, Ty)] {
    if format_of(function).is_some() { &function.parameters[..1] } else { &function.parameters }
}

impl Shaper<'_> {
    /// The first that the compiler has not turned down.
    pub fn instance(
        &mut self,
        function: &Function,
        fixed: &Substitution,
        purpose: Purpose,
    ) -> Shaped<Instance> {
        let (mut refusal, mut failure) = (None, None);
        let mut instances = candidates::instances(self.view.api, function, fixed).into_iter();
        while let Some(with) = instances.next() {
            let tried = self.probe(function, &with).and_then(|(call, text)| {
                if let Some(message) = self.feedback.rejected.get(&Culprit::Probe(text.clone())) {
                    refusal.get_or_insert(message.clone());
                    return Ok(None);
                }
                if self.feedback.is_closed && !self.feedback.asked.contains(&text) {
                    refusal.get_or_insert("too many guesses at types were wrong".to_owned());
                    return Ok(None);
                }
                Ok(Some((call, text, self.arguments(function, &with, purpose)?)))
            });
            match tried {
                Ok(Some((call, text, parts))) => {
                    self.stock.probes.push(Probe {
                        scope: self.scope.clone(),
                        text,
                        is_builder: purpose != Purpose::Subject,
                    });
                    // After one wrong guess all the rest are put to the compiler at once.
                    let others = instances
                        .filter(|_| refusal.is_some() && !self.feedback.is_closed)
                        .filter_map(|with| self.probe(function, &with).ok());
                    let unasked = others.filter(|(_, text)| !self.feedback.asked.contains(text));
                    let probes: Vec<_> = unasked
                        .map(|(_, text)| Probe {
                            scope: self.scope.clone(),
                            text,
                            is_builder: false,
                        })
                        .collect();
                    self.stock.probes.extend(probes);
                    return Ok(Instance { with, call, parts });
                }
                Ok(None) => {}
                Err(why) => failure = failure.or(Some(why)),
            }
        }
        let is_open = function.generics.len() > fixed.len();
        let refusal = refusal.map(|message| {
            if is_open { format!("no type that was tried fits: {message}") } else { message }
        });
        Err(failure.or(refusal).unwrap_or_default())
    }

    /// The call, and the rest of a function that compiles just if the call is sound.
    fn probe(&self, function: &Function, with: &Substitution) -> Shaped<(Code, String)> {
        let count = parameters(function).len();
        let call = match format_of(function) {
            Some(format) => code!("format!({format:?}, {})", Code::hole(0)),
            None if function.is_constant => self.view.function(function, with)?,
            None => code!("{}({})", self.view.function(function, with)?, holes(count)),
        };
        let call = if function.is_unsafe { code!("unsafe {{ {call} }}") } else { call };
        let names: Vec<Code> = (0..count).map(|index| code!("a{index}")).collect();
        let typed = parameters(function).iter().zip(&names).map(|((_, ty), name)| {
            Ok(code!(
                "{name}: {}",
                self.view.ty(&self.view.api.normalise(&ty.substitute(with)))?.outliving()
            ))
        });
        let typed = Code::joined(typed.collect::<Shaped<Vec<_>>>()?, ", ");
        let text = code!("({typed}) {{ let _ = {}; }}", call.fill(&names)).full();
        Ok((call, text))
    }

    fn arguments(
        &mut self,
        function: &Function,
        with: &Substitution,
        purpose: Purpose,
    ) -> Shaped<Vec<Part>> {
        let skipped = usize::from(matches!(purpose, Purpose::Method { .. }));
        let may_keep = matches!(
            purpose,
            Purpose::Constructor { borrows: true } | Purpose::Method { borrows: true }
        );
        let mut parts = Vec::new();
        for (index, (name, written)) in parameters(function).iter().enumerate().skip(skipped) {
            let ty = self.view.api.normalise(&written.substitute(with));
            let is_name = name != "_" && name.chars().all(|c| c.is_alphanumeric() || c == '_');
            let mut part = self.part(
                &if is_name {
                    if name == "self" { name.clone() } else { crate::identifier(name) }
                } else {
                    format!("argument_{}", index + 1)
                },
                &ty,
            )?;
            let is_inferred =
                |part: &Ty| matches!(part, Ty::Parameter(name) if name.starts_with("impl "));
            part.is_untyped = written.mentions(&is_inferred) || format_of(function).is_some();
            if let (Shape::Borrow(borrow), Ty::Reference { is_static, .. }) = (&mut part.shape, &ty)
            {
                // A reference that a type parameter stands for may have to be `'static`.
                borrow.is_kept = may_keep || *is_static || matches!(written, Ty::Parameter(_));
            }
            parts.push(part);
        }
        Ok(parts)
    }
}
