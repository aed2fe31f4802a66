//! A module of generated harnesses, for the tool's own build. Each item is on one line, so that an
//! error says which is at fault.

use super::draws::{Draws, Own};
use crate::code::code;
use crate::expand::Declaration;
use crate::plan::Culprit;
use crate::{Catalog, Code, Harness, Subject};

/// This works in every edition, without `std`, and whatever names the user's crate has taken.
const PRELUDE: &str = "extern crate kani; extern crate std; \
    use self::std::prelude::v1::*; use self::std::format;";

#[derive(Default)]
pub struct ModuleText {
    lines: Vec<(String, Option<Culprit>)>,
}

fn with_draws<T>(catalog: &Catalog, write: impl FnOnce(Draws) -> T) -> T {
    write(Draws {
        dialect: &Own,
        definitions: &catalog.definitions,
        name: &|index| format!("__refute_any_{index}"),
    })
}

impl ModuleText {
    pub fn text(&self) -> String {
        [PRELUDE]
            .into_iter()
            .chain(self.lines.iter().map(|(line, _)| line.as_str()))
            .collect::<Vec<_>>()
            .join("\n")
    }

    /// Lines count from 1.
    pub(crate) fn culprit(&self, line: usize) -> Option<&Culprit> {
        self.lines.get(line.checked_sub(2)?)?.1.as_ref()
    }

    pub(crate) fn add_generator(&mut self, catalog: &Catalog, index: usize, culprit: Culprit) {
        let (definition, generator) =
            (&catalog.definitions[index], with_draws(catalog, |draws| draws.function(index)));
        let check = |pattern| {
            code!(
                "const _: fn(&{}) = |value| match value {{ {pattern} => {{}} }};",
                definition.ty.outliving()
            )
        };
        let check = definition.every_variant.as_ref().map(check).unwrap_or_default();
        self.lines.push((code!("{generator} {check}").full(), Some(culprit)));
    }

    /// One with a symbol is compiled even though nothing calls it.
    pub(crate) fn add_probe(&mut self, number: usize, text: &str, symbol: Option<&str>) {
        let export = symbol
            .filter(|_| !text.contains("impl Fn"))
            .map(|symbol| format!("#[unsafe(export_name = {symbol:?})] "));
        let line = format!("{}fn __refute_probe_{number}{text}", export.unwrap_or_default());
        self.lines.push((line, Some(Culprit::Probe(text.to_owned()))));
    }

    pub(crate) fn add_harness(
        &mut self,
        catalog: &Catalog,
        number: usize,
        unit: &str,
        declaration: Option<&Declaration>,
        culprit: Culprit,
    ) {
        let recipe = &catalog.recipes[number];
        let variable = |index: usize| format!("a{index}");
        let inputs = with_draws(catalog, |draws| {
            draws.parameters(&recipe.parameters, |index, _| variable(index))
        })
        .full();
        let arguments: Vec<_> = (0..recipe.parameters.len()).map(variable).map(Code::new).collect();
        let select = match declaration {
            Some(Declaration { site, contract: Some(contract), .. }) => {
                format!("kani::contracts::check_unaided({site}, {});", contract.has_frame)
            }
            _ => String::new(),
        };
        let call = recipe.call.fill(&arguments).full();
        let call = if recipe.subject == Subject::Obligation {
            format!("kani::internal::finish({call})")
        } else {
            call
        };
        let body = match recipe.skipped {
            Some(_) => String::new(),
            None => format!(
                "kani::draw::preparing(); {inputs} {select} kani::draw::prepared(); let _ = {call};"
            ),
        };
        let harness = Harness {
            unit: unit.to_owned(),
            ordinal: number,
            scope: Vec::new(),
            function: "generated".to_owned(),
            file: recipe.file.clone(),
            line: recipe.line,
            unwind: declaration.and_then(|declared| declared.unwind),
            should_panic: false,
            bindings: Vec::new(),
            recipe: Some(number),
            limits: Vec::new(),
            is_copy: false,
        };
        self.lines.push((
            format!("kani::__register!({}, {{ {body} }});", harness.registration()),
            Some(culprit),
        ));
    }
}
