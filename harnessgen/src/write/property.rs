//! An obligation as another tool needs it: inputs, and plain Rust that checks them.

use std::collections::BTreeSet;
use std::path::Path;

use syn::visit::Visit;
use syn::{Expr, Item, ItemFn};

use super::dialects::Tool;
use super::strategies::variable;
use super::written::DrawnType;
use crate::excerpt::text::fresh;
use crate::excerpt::{
    Assume, Draw, Excerpt, Function, Obstacle, Parameter, Replacement, Rewrite, Source, Viewpoint,
};
use crate::recipe::narrow::{Leading, Narrower, leading};
use crate::recipe::shape::{Definition, Part, Shape, reachable};
use crate::{Catalog, Code, Harness, Imports, Recipe, Subject, compact};

#[derive(Clone, Copy)]
pub enum Origin<'a> {
    Generated(&'a Recipe),
    Written(&'a Harness, &'a [DrawnType]),
}

pub struct Property {
    pub(super) parts: Vec<Part>,
    pub(super) check: Check,
    /// `cfg` predicates.
    pub(super) conditions: Vec<String>,
    /// From where it names things.
    pub viewpoint: Viewpoint,
}

pub(super) enum Check {
    /// It should not panic.
    Call {
        call: Code,
        has_result: bool,
    },
    Lifted(Excerpt),
}

fn refuse<T>(why: &str) -> Result<T, Obstacle> {
    Err(Obstacle(why.to_owned()))
}

/// The definitions without what would make another tool report a failure that is none.
pub(super) fn definitions(catalog: &Catalog) -> Vec<Definition> {
    let mut all = catalog.definitions.clone();
    for definition in &mut all {
        let takes_closure =
            |parts: &[Part]| parts.iter().any(|part| part.ty.full().contains("impl Fn"));
        definition.calls.retain(|call| !call.may_refuse && !takes_closure(&call.parts));
        if definition.forms.iter().any(|form| !form.may_refuse) {
            definition.forms.retain(|form| !form.may_refuse);
        }
    }
    all
}

struct Writer<'a> {
    source: &'a Source,
    definitions: Vec<Definition>,
    tool: Tool,
}

impl Property {
    /// `crate_name` is given if the harness should be outside the crate, where that can work.
    pub fn new(
        source: &Source,
        catalog: &Catalog,
        origin: Origin,
        tool: Tool,
        crate_name: Option<&str>,
    ) -> Result<Self, Obstacle> {
        let writer = Writer { source, definitions: definitions(catalog), tool };
        let outside = crate_name.map(|name| writer.property(origin, Some(name)));
        let property = match outside {
            Some(Ok(property)) if writer.is_public(origin, &property) => property,
            _ => writer.property(origin, None)?,
        };
        let (parts, needed) = reachable(&property.parts, &writer.definitions);
        let generated = parts.iter().find(|part| matches!(part.shape, Shape::Generator));
        match generated.map(|part| part.ty.short()) {
            Some(ty) if ty == "Int" => refuse("only this tool has `refute::Int`"),
            _ if tool == Tool::Kani => Ok(property),
            Some(ty) => refuse(&format!(
                "its `{ty}` comes from `kani::Arbitrary`, which an ordinary build lacks"
            )),
            None if needed.iter().any(|&index| writer.definitions[index].has_invariant) => {
                refuse("an input needs `kani::Invariant`, which an ordinary build lacks")
            }
            None => Ok(property),
        }
    }
}

impl Writer<'_> {
    fn is_public(&self, origin: Origin, property: &Property) -> bool {
        let (_, needed) = reachable(&property.parts, &self.definitions);
        let uses_private = match &property.check {
            Check::Call { .. } => false,
            Check::Lifted(Excerpt { items, body, parameters, imports, .. }) => {
                let named = parameters
                    .iter()
                    .map(|each| &each.ty)
                    .chain(items)
                    .chain([body])
                    .chain(imports.iter().map(|each| &each.path));
                let text = named.map(String::as_str).collect::<Vec<_>>().join("\n");
                self.source
                    .tree
                    .has_private(&text, |module| self.source.ordinary_ancestor(module) == module)
            }
        };
        !matches!(origin, Origin::Generated(recipe) if !recipe.is_public)
            && !uses_private
            && needed.iter().all(|&index| self.definitions[index].is_public)
    }

    fn property(&self, origin: Origin, crate_name: Option<&str>) -> Result<Property, Obstacle> {
        let from = |home: Vec<String>| {
            crate_name.map_or(Viewpoint::Inside(home), |name| Viewpoint::Outside(name.to_owned()))
        };
        let (file, line, name, parts, drawn) = match origin {
            Origin::Written(..) if self.tool == Tool::Kani => {
                return refuse("it is a Kani harness already");
            }
            Origin::Written(harness, _) if harness.should_panic || !harness.bindings.is_empty() => {
                return refuse("only Kani and this tool have stubs, contracts and `should_panic`");
            }
            Origin::Written(harness, drawn) => {
                (&harness.file, harness.line, &*harness.function, Vec::new(), drawn)
            }
            Origin::Generated(recipe) => match &recipe.subject {
                Subject::Function if recipe.documents_panics => {
                    return refuse("it documents its panics");
                }
                Subject::Function => {
                    let check =
                        Check::Call { call: recipe.call.clone(), has_result: recipe.has_result };
                    return Ok(Property {
                        parts: recipe.parameters.clone(),
                        check,
                        conditions: Vec::new(),
                        viewpoint: from(Vec::new()),
                    });
                }
                Subject::Contract { .. } if recipe.verus.is_some() => {
                    return refuse("only this tool can run a contract of Verus's");
                }
                Subject::Contract { requires, ensures } => {
                    return self.contract(
                        recipe,
                        requires,
                        ensures,
                        from(self.source.ordinary_ancestor(&recipe.module)),
                    );
                }
                Subject::Obligation => (
                    &recipe.file,
                    recipe.line,
                    recipe.name.rsplit("::").next().unwrap_or_default(),
                    recipe.parameters.clone(),
                    &[][..],
                ),
            },
        };
        let Some(function) = self.source.function(file, line, name) else {
            return refuse("a macro makes it");
        };
        if function.is_generic() {
            return refuse("it is generic");
        }
        let viewpoint = from(function.home());
        // The first pass finds the inputs that it draws, which assumptions may then narrow.
        let mut rewriter = self.rewriter(&function, drawn, Vec::new());
        function.lift(&viewpoint, &mut rewriter)?;
        let (mut parts, conditions) =
            ([parts, rewriter.parts].concat(), leading_in(file, line, name));
        let holds = self.narrow(&mut parts, &conditions);
        let is_settled = |written: &String| {
            conditions
                .iter()
                .zip(&holds)
                .all(|(each, holds)| *holds || each.written.as_ref() != Some(written))
        };
        let mut settled: Vec<String> =
            conditions.iter().filter_map(|each| each.written.clone()).filter(is_settled).collect();
        settled.dedup();
        let mut rewriter = self.rewriter(&function, drawn, settled);
        let mut excerpt = function.lift(&viewpoint, &mut rewriter)?;
        excerpt.parameters.extend(rewriter.parameters);
        Ok(Property {
            parts,
            check: Check::Lifted(excerpt),
            conditions: function.conditions(),
            viewpoint,
        })
    }

    fn contract(
        &self,
        recipe: &Recipe,
        requires: &[String],
        ensures: &[String],
        viewpoint: Viewpoint,
    ) -> Result<Property, Obstacle> {
        let parsed = requires.iter().map(|text| syn::parse_str::<Expr>(text).map(Leading::from));
        let parsed = parsed
            .collect::<Result<Vec<_>, _>>()
            .or_else(|_| refuse("its contract does not parse"))?;
        let mut parts = recipe.parameters.clone();
        let holds = self.narrow(&mut parts, &parsed);
        let requires: Vec<String> = requires
            .iter()
            .zip(holds)
            .filter(|(_, holds)| !holds)
            .map(|(text, _)| text.clone())
            .collect();
        // The snippet is read in the function's module, where a path from the root always works.
        let mut imports = Imports::new("crate", []);
        let names: Vec<String> = parts.iter().map(variable).collect();
        let typed = names
            .iter()
            .zip(&parts)
            .map(|(name, part)| format!("{name}: {}", imports.write(&part.ty)))
            .collect::<Vec<_>>();
        let call = imports.write(&recipe.call.fill(&Vec::from_iter(names.iter().map(Code::new))));
        let receiver = parts.first().filter(|part| part.name == "self").and(names.first());
        let mut taken =
            crate::excerpt::text::words(&[&call, &*requires.concat(), &ensures.concat()].join(" "));
        let body = crate::regress::checked_call(
            recipe,
            [&requires, ensures],
            [&call, &call],
            receiver,
            &mut taken,
        );
        let text = format!("fn contract({}) {{\n{body}}}", typed.join(", "));
        let function = self
            .source
            .snippet(&recipe.module, text)
            .or_else(|_| refuse("its contract does not parse"))?;
        let mut rewriter =
            Rewriter { imports: Some(imports), ..self.rewriter(&function, &[], Vec::new()) };
        let check = Check::Lifted(function.lift(&viewpoint, &mut rewriter)?);
        Ok(Property { parts, check, conditions: Vec::new(), viewpoint })
    }

    fn narrow(&self, parts: &mut [Part], conditions: &[Leading]) -> Vec<bool> {
        let constant = |name: &str| {
            let items = self.source.tree.modules.iter().flat_map(|module| &module.items);
            let mut values = items.filter_map(|item| {
                if let Item::Const(each) = item
                    && each.ident == name
                {
                    Some(&*each.expr)
                } else {
                    None
                }
            });
            values.next().filter(|_| values.next().is_none()).cloned()
        };
        Narrower { definitions: &self.definitions, constant: &constant, is_for_testing: true }
            .narrow(parts, conditions)
    }

    fn rewriter<'r>(
        &self,
        function: &Function,
        drawn: &'r [DrawnType],
        settled: Vec<String>,
    ) -> Rewriter<'r> {
        Rewriter {
            tool: self.tool,
            drawn,
            settled,
            taken: function.words(),
            parts: Vec::new(),
            parameters: Vec::new(),
            imports: None,
        }
    }
}

/// The assumptions at the start of a function, by way of the helpers in its file.
fn leading_in(file: &Path, line: u32, name: &str) -> Vec<Leading> {
    struct Functions<'a>(Vec<&'a ItemFn>);
    impl<'a> Visit<'a> for Functions<'a> {
        fn visit_item_fn(&mut self, function: &'a ItemFn) {
            self.0.push(function);
        }
    }
    let Ok(syntax) = syn::parse_file(&std::fs::read_to_string(file).unwrap_or_default()) else {
        return Vec::new();
    };
    let mut all = Functions(Vec::new());
    all.visit_file(&syntax);
    let own = all
        .0
        .iter()
        .find(|each| each.sig.ident == name && each.sig.ident.span().start().line == line as usize);
    let is_unique = |helper: &&ItemFn| {
        all.0.iter().filter(|each| each.sig.ident == helper.sig.ident).count() == 1
    };
    own.map(|own| leading(&own.block, &Vec::from_iter(all.0.iter().copied().filter(is_unique))))
        .unwrap_or_default()
}

/// Writes assumptions for the tool, and makes a parameter of each draw.
struct Rewriter<'a> {
    tool: Tool,
    drawn: &'a [DrawnType],
    /// The conditions that the generators now meet.
    settled: Vec<String>,
    taken: BTreeSet<String>,
    parts: Vec<Part>,
    parameters: Vec<Parameter>,
    imports: Option<Imports>,
}

impl Rewriter<'_> {
    fn unless(
        &self,
        condition: &str,
        negation: &str,
        can_return: bool,
    ) -> Result<String, Obstacle> {
        match self.tool {
            Tool::Kani => Ok(format!("kani::assume({condition});")),
            _ if can_return => Ok(format!("if {negation} {{\nreturn;\n}}")),
            _ => refuse("it makes an assumption where it could not return early"),
        }
    }
}

impl Rewrite for Rewriter<'_> {
    fn assume(&mut self, assume: &Assume) -> Result<Option<String>, Obstacle> {
        let written =
            syn::parse_str::<Expr>(assume.condition).map(|condition| compact(&condition)).ok();
        if let Some(at) = self
            .settled
            .iter()
            .position(|each| Some(each) == written.as_ref() && !assume.site.in_helper)
        {
            self.settled.remove(at);
            return Ok(None);
        }
        self.unless(assume.condition, assume.negation, assume.site.can_return).map(Some)
    }

    fn draw(&mut self, draw: &Draw) -> Result<Replacement, Obstacle> {
        if draw.site.in_helper
            || draw.site.repeats
            || draw.function.contains("slice")
            || draw.function == "exact_vec"
        {
            return refuse("it draws an input in a loop or a helper, or draws a slice");
        }
        let bound = draw.binding.map(|(pattern, _)| pattern);
        let plain = bound
            .map(|pattern| pattern.trim_start_matches("mut "))
            .filter(|name| syn::parse_str::<syn::Ident>(name).is_ok());
        // A parameter can take the variable's name only if no other variable has it.
        let is_own = |name: &&str| {
            draw.argument.is_none() && self.parts.iter().all(|part| part.name != *name)
        };
        let name =
            plain.filter(is_own).map_or_else(|| fresh("input", &mut self.taken), str::to_owned);
        // Debug information counts a tab as one column, and a site counts it as four.
        let on_line = self.drawn.iter().filter(|each| each.start.0 == draw.site.start.0);
        let drawn = on_line.min_by_key(|each| each.start.1.abs_diff(draw.site.start.1));
        let Some(part) = drawn.and_then(|drawn| drawn.part(&name)) else {
            return refuse(
                "it draws a type that only `kani::Arbitrary` can make; make that a parameter of a `#[refute::obligation]`",
            );
        };
        let is_direct = plain == Some(&name);
        let pattern = bound.filter(|_| is_direct).unwrap_or(&name).to_owned();
        self.parameters.push(Parameter { pattern, ty: part.ty.full() });
        self.parts.push(part);
        let filter = match draw.argument {
            Some(_) if bound.is_none() => return refuse("it filters a draw within an expression"),
            Some(filter) => {
                let accepted = format!("Some({name}.clone()).filter({filter})");
                self.unless(
                    &format!("{accepted}.is_some()"),
                    &format!("{accepted}.is_none()"),
                    draw.site.can_return,
                )?
            }
            None => String::new(),
        };
        Ok(Replacement::Text(match bound {
            Some(_) if is_direct => String::new(),
            Some(pattern) => format!("{filter} let {pattern} = {name};"),
            None => name,
        }))
    }

    fn path_of(&self, name: &str) -> Option<String> {
        self.imports.as_ref()?.path_of(name)
    }

    fn keeps(&self, path: &str) -> bool {
        self.tool == Tool::Kani && !path.contains("Int")
    }
}
