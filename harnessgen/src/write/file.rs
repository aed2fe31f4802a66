//! One file of harnesses for another tool. Its text needs formatting.

use std::collections::BTreeSet;

use heck::ToSnakeCase;

use super::COPY_OF;
use super::dialects::{Bolero, Kani, LibFuzzer, Tool, bytes_for, may_reject};
use super::draws::{Dialect, Draws};
use super::property::{Check, Property, definitions};
use super::strategies::{OPAQUE, Strategies, variable};
use crate::code::code;
use crate::excerpt::text::{fresh, words};
use crate::excerpt::{Excerpt, Import};
use crate::plan::OBLIGATION_FILE;
use crate::recipe::shape::{Definition, reachable};
use crate::{Assumption, Catalog, Code, Imports, Sizes};

/// Rustfmt leaves the inside of `proptest!` alone, so a longer strategy gets a function.
const LONGEST_INLINE: usize = 60;

/// What the harnesses' own code means by these must not be hidden by an import.
const TOOL_NAMES: [&str; 7] =
    ["Any", "Call", "Corpus", "Just", "Opaque", "Strategy", "Unstructured"];

const VALID: &str = "/// Drops the inputs for which there is no value.
fn valid<T>(value: Option<T>) -> T { kani::assume(value.is_some()); value.unwrap() }";

pub struct HarnessFile {
    tool: Tool,
    sizes: Sizes,
    definitions: Vec<Definition>,
    harnesses: Vec<(String, String, Property)>,
    names: BTreeSet<String>,
}

impl HarnessFile {
    pub fn new(tool: Tool, catalog: &Catalog, sizes: Sizes) -> Self {
        Self {
            tool,
            sizes,
            definitions: definitions(catalog),
            harnesses: Vec::new(),
            names: BTreeSet::new(),
        }
    }

    /// An identifier for the harness of an obligation.
    pub fn identifier(obligation: &str, property: &Property) -> String {
        let name = obligation.replace(" as ", "_").to_snake_case();
        if matches!(property.check, Check::Call { .. }) {
            format!("{name}_never_panics")
        } else {
            name
        }
    }

    pub fn add(&mut self, obligation: &str, assumptions: &[Assumption], property: Property) {
        let mut head = format!("/// {COPY_OF}{obligation}`.\n");
        if !assumptions.is_empty() {
            head += "///\n/// It assumes:\n";
            head.extend(assumptions.iter().map(|assumption| format!("/// - {assumption}\n")));
        }
        if let Check::Lifted(excerpt) = &property.check {
            // A harness must not hide the function that it is named after.
            self.names.extend(
                excerpt
                    .imports
                    .iter()
                    .flat_map(|import| words(&import.path))
                    .chain(words(&excerpt.body)),
            );
        }
        let wanted = Self::identifier(obligation, &property);
        let wanted = if self.names.contains(&wanted) { format!("{wanted}_holds") } else { wanted };
        self.harnesses.push((fresh(&wanted, &mut self.names), head, property));
    }

    fn excerpts(&self) -> impl Iterator<Item = &Excerpt> {
        self.harnesses.iter().filter_map(|(_, _, property)| {
            if let Check::Lifted(excerpt) = &property.check { Some(excerpt) } else { None }
        })
    }

    /// `root` is what the file calls the crate.
    pub fn text(&self, root: &str) -> String {
        let (_, mut needed) = reachable(
            self.harnesses.iter().flat_map(|(_, _, property)| &property.parts),
            &self.definitions,
        );
        // One type may have been defined for several modules.
        let mut types = BTreeSet::new();
        needed.retain(|&index| types.insert(&self.definitions[index].ty));
        let mut taken = self.names.clone();
        let names: Vec<_> = needed
            .iter()
            .map(|&index| fresh(&format!("any_{}", self.definitions[index].noun), &mut taken))
            .collect();
        let name = |index: usize| {
            let is_same = |&other: &usize| self.definitions[other].ty == self.definitions[index].ty;
            names[needed.iter().position(is_same).expect("each type that is needed has a name")]
                .clone()
        };
        let dialect: &dyn Dialect = match self.tool {
            Tool::Bolero => &Bolero(self.sizes),
            Tool::LibFuzzer => &LibFuzzer(self.sizes),
            Tool::Kani | Tool::Proptest => &Kani(self.sizes),
        };
        let draws = Draws { dialect, definitions: &self.definitions, name: &name };
        let strategies =
            Strategies { definitions: &self.definitions, name: &name, sizes: self.sizes };

        let mut pieces: Vec<Code> = self
            .harnesses
            .iter()
            .map(|(name, head, property)| self.harness(name, head, property, &draws, &strategies))
            .collect();
        let mut items = BTreeSet::new();
        pieces.extend(
            self.excerpts()
                .flat_map(|excerpt| &excerpt.items)
                .filter(|item| items.insert(*item))
                .map(|item| Code::verbatim(item)),
        );
        pieces.extend(needed.iter().map(|&index| {
            if self.tool == Tool::Proptest {
                strategies.function(index)
            } else {
                draws.function(index)
            }
        }));
        // What is in a file of `refute/` has been copied.
        let body =
            Code::joined(pieces, "\n\n").without_paths(|path| path.contains(OBLIGATION_FILE));

        let lifted: BTreeSet<&Import> =
            self.excerpts().flat_map(|excerpt| &excerpt.imports).collect();
        let mut imports = Imports::new(
            root,
            self.names
                .iter()
                .filter(|name| name.starts_with(char::is_lowercase))
                .cloned()
                .chain(TOOL_NAMES.map(str::to_owned)),
        );
        lifted
            .iter()
            .filter(|import| !import.is_guess)
            .for_each(|import| imports.adopt(&import.path));
        let body = imports.write(&body);
        let own = Import::parse(&imports.lines());
        let certain: BTreeSet<&Import> =
            own.iter().chain(lifted.iter().copied().filter(|import| !import.is_guess)).collect();
        let guessed: BTreeSet<&str> = lifted
            .iter()
            .filter(|import| import.is_guess && certain.iter().all(|each| each.path != import.path))
            .map(|import| &*import.path)
            .collect();
        let guessed: String =
            guessed.iter().map(|path| format!("#[allow(unused_imports)]\nuse {path};\n")).collect();
        let (uses, helpers) = self.support(&body);
        format!("{uses}{}{guessed}\n{body}\n\n{helpers}\n", Import::lines(certain))
    }

    /// The tool's imports, and the helpers that `body` needs.
    fn support(&self, body: &str) -> (String, String) {
        let when = |used: &str, text: &str| {
            if body.contains(used) { text.to_owned() } else { String::new() }
        };
        match self.tool {
            Tool::Kani => (String::new(), when("valid(", VALID)),
            Tool::Bolero => (when(".any()", "use bolero::Any;\n"), String::new()),
            Tool::Proptest => (format!("use proptest::prelude::*;\n{}", when("LazyJust", "use proptest::strategy::LazyJust;\n")), when("Opaque", OPAQUE)),
            Tool::LibFuzzer => ("use libfuzzer_sys::arbitrary::{self, Unstructured};\nuse libfuzzer_sys::{Corpus, fuzz_target};\n".to_owned(), String::new()),
        }
    }

    fn harness(
        &self,
        name: &str,
        head: &str,
        property: &Property,
        draws: &Draws,
        strategies: &Strategies,
    ) -> Code {
        let Property { parts, check, conditions, .. } = property;
        let cfg: String =
            conditions.iter().map(|condition| format!("#[cfg({condition})]\n")).collect();
        let (call, function) = match check {
            Check::Call { call, has_result: true } => (code!("let _ = {call};"), Code::default()),
            Check::Call { call, has_result: false } => (code!("{call};"), Code::default()),
            Check::Lifted(excerpt @ Excerpt { parameters, output, body, .. }) => {
                let call =
                    code!("check_{name}({})", Code::joined((0..parts.len()).map(Code::hole), ", "));
                let statement = Code::new(excerpt.judging(&call.to_string()));
                let parameters: Vec<_> = parameters
                    .iter()
                    .map(|each| format!("{}: {}", each.pattern, each.ty))
                    .collect();
                let output = output.as_ref().map(|ty| format!(" -> {ty}")).unwrap_or_default();
                (
                    statement,
                    Code::verbatim(&format!(
                        "\n\n{cfg}fn check_{name}({}){output} {{\n{body}\n}}",
                        parameters.join(", ")
                    )),
                )
            }
        };
        let head = Code::verbatim(&format!("{head}{cfg}"));
        let steps = || {
            let variables: Vec<_> = parts.iter().map(variable).map(Code::new).collect();
            code!("{} {}", draws.parameters(parts, |_, part| variable(part)), call.fill(&variables))
        };
        let harness = match self.tool {
            Tool::Kani => code!("{head}#[kani::proof]\nfn {name}() {{ {} }}", steps()),
            Tool::Bolero if may_reject(&steps()) => code!(
                "{head}#[test]\nfn {name}() {{ fn attempt() -> Option<()> {{ {} Some(()) }}\n\nbolero::check!().run(|| {{ attempt(); }}); }}",
                steps()
            ),
            Tool::Bolero => code!(
                "{head}#[test]\nfn {name}() {{ bolero::check!().run(|| {{ {} }}); }}",
                steps()
            ),
            Tool::LibFuzzer => code!(
                "{head}fn {name}({}: &mut Unstructured) -> arbitrary::Result<()> {{ {} Ok(()) }}\n\n\
                 fuzz_target!(|data: &[u8]| -> Corpus {{ match {name}(&mut Unstructured::new(data)) {{ Ok(()) => Corpus::Keep, Err(_) => Corpus::Reject, }} }});",
                bytes_for(&steps()),
                steps()
            ),
            Tool::Proptest if parts.is_empty() => code!("{head}#[test]\nfn {name}() {{ {call} }}"),
            Tool::Proptest => proptest(name, &head, &call, property, strategies),
        };
        code!("{harness}{function}")
    }
}

fn proptest(
    name: &str,
    head: &Code,
    call: &Code,
    property: &Property,
    strategies: &Strategies,
) -> Code {
    let (mut lines, mut values, mut functions) = (Vec::new(), Vec::new(), Vec::new());
    for part in &property.parts {
        let input = strategies.input(part, &variable(part), false);
        let strategy = match input.strategy.short().len() > LONGEST_INLINE {
            true => {
                let function = format!("{name}_{}", variable(part).trim_start_matches("r#"));
                functions.push(code!(
                    "\n\nfn {function}() -> impl Strategy<Value = {}> {{ {} }}",
                    input.ty,
                    input.strategy.unparenthesised()
                ));
                code!("{function}()")
            }
            false => input.strategy.unparenthesised(),
        };
        lines.push(code!("        {} in {strategy},\n", input.pattern));
        values.push(input.value);
    }
    let head =
        Code::new(head.to_string().lines().map(|line| format!("    {line}\n")).collect::<String>());
    let (lines, call, functions) =
        (Code::joined(lines, ""), call.fill(&values), Code::joined(functions, ""));
    code!(
        "proptest! {{\n{head}    #[test]\n    fn {name}(\n{lines}    ) {{\n        {call}\n    }}\n}}{functions}"
    )
}
