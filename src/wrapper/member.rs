//! Compiles a crate of the workspace, with the edits and generated harnesses that it needs.

use std::cell::OnceCell;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Output;

use anyhow::{Context, Result, anyhow};
use refute_harnessgen::{
    Api, Catalog, Compilation, Edits, NEEDS_PLAN, Placement, Planner, Planning, SourceTree,
};

use super::arguments::Arguments;
use super::bindings::Bindings;
use super::generation::{self, Generation};
use super::patches::Patches;
use super::rustdoc::Rustdoc;
use super::saved_api::{self, SavedApi};
use super::verus::{self, Recovery, Verus};
use super::{Invocation, Shadow};
use crate::build::{Order, Undefined, Unit};
use crate::own_code;

pub struct Member<'a> {
    invocation: &'a Invocation,
    arguments: &'a Arguments,
    unit: &'a Unit,
    /// The file that cargo is to watch.
    order_path: Option<PathBuf>,
    order: Order,
    package: &'a Path,
    source: OnceCell<(SourceTree, Vec<Placement>)>,
}

impl<'a> Member<'a> {
    pub fn new(
        invocation: &'a Invocation,
        arguments: &'a Arguments,
        unit: &'a Unit,
        package: &'a Path,
    ) -> Self {
        let path = Order::path(&invocation.setup.orders, package);
        let (order, order_path) =
            (Order::load(&path).unwrap_or_default(), path.is_file().then_some(path));
        let order = match order.root_file == unit.root_file() {
            true => order,
            false => Order { files: Vec::new(), is_auto: false, ..order },
        };
        Self { invocation, arguments, unit, order_path, order, package, source: OnceCell::new() }
    }

    /// Most crates need no edits, and are never parsed.
    fn source(&self) -> &(SourceTree, Vec<Placement>) {
        self.source.get_or_init(|| {
            let mut tree = SourceTree::load(
                &self.unit.root_file(),
                self.arguments.value("--edition").unwrap_or("2015"),
            );
            let place = |file: &PathBuf| own_code::place(&mut tree, self.package, file);
            let placements = self.order.files.iter().map(place).collect();
            (tree, placements)
        })
    }

    /// Nothing in a binary is public.
    fn is_library(&self) -> bool {
        std::env::var_os("CARGO_BIN_NAME").is_none()
    }

    fn uses_bolero(&self) -> bool {
        self.arguments.value("--test").is_some() && self.unit.names_crate("bolero")
    }

    /// The name of the binary, if it may have a `fuzz_target!`.
    fn fuzz_target(&self) -> Option<String> {
        std::env::var("CARGO_BIN_NAME").ok().filter(|_| self.unit.names_crate("libfuzzer_sys"))
    }

    /// Compiles until every stub, contract and generated harness is either in or refused. That is
    /// once, for a crate with plain harnesses.
    pub fn compile(&self) -> Result<bool> {
        let rustdoc = Rustdoc { invocation: self.invocation, unit: self.unit };
        let tree = || &self.source().0;
        let (mut bindings, mut undefined) = (Bindings::new(&tree), Undefined::default());
        let has_verus = verus::is_suspected(self.unit) && tree().has_verus();
        let verus = has_verus.then(|| Verus::new(tree(), self.unit)).transpose();
        let Ok(mut verus) = verus.inspect_err(verus::report) else { return Ok(false) };
        // Patches wait until the translation compiles, so that neither is blamed for the other.
        let (none, mut is_translated) = (Default::default(), !has_verus);
        let mut patches = Patches::new(if is_translated { &self.order.patches } else { &none });
        let mut needs_plan =
            self.order.is_auto && self.is_library() || !self.order.files.is_empty() || has_verus;
        needs_plan |=
            !self.order.declarations.is_empty() && self.order.root_file == self.unit.root_file();
        // What rustdoc says of a Verus function depends on which of its checks compile.
        let saved = (!has_verus).then(|| self.saved_api(&rustdoc)).flatten();
        let mut generation = saved.map(|api| self.plan(api));
        let (mut failure, mut to_save, mut is_saved) = (None, None, generation.is_some());
        loop {
            if std::mem::take(&mut needs_plan) && generation.is_none() {
                match self.read_api(&rustdoc, &bindings, verus.as_mut()) {
                    Ok((api, json)) => {
                        generation = Some(self.plan(api));
                        to_save = Some(json).filter(|_| !bindings.needs_edits() && !has_verus);
                    }
                    // Most likely the crate does not compile, and rustc will say so best.
                    Err(error) => failure = Some(error),
                }
            }
            let planning = match (&generation, &failure) {
                (Some(generation), _) => Generation::planning(generation),
                (None, Some(_)) => Planning::Reading,
                (None, None) => Planning::NotStarted,
            };
            let shadow =
                self.shadow(&bindings, generation.as_ref(), &mut patches, verus.as_mut())?;
            let compilation = Compilation {
                unit: Some(self.unit.stem.clone()),
                plan: bindings.plan().clone(),
                planning,
            };
            let mut rustc = self.invocation.rustc(self.arguments, self.unit, &compilation)?;
            rustc.args(self.root_arguments(shadow.as_ref())?).args(undefined.arguments());
            let output = rustc.output().context("cannot run rustc")?;
            let diagnostics = String::from_utf8_lossy(&output.stderr);
            let try_again = if output.status.success()
                && !std::mem::replace(&mut is_translated, true)
                && !self.order.patches.is_empty()
            {
                patches = Patches::new(&self.order.patches);
                true
            } else if output.status.success() {
                let sources = || self.invocation.setup.sources(self.unit);
                bindings.review(self.unit)?
                    || generation
                        .as_mut()
                        .map_or(Ok(false), |each| each.review(sources, self.order.allows_effects))?
            } else if let Some(verus) = verus.as_mut().filter(|_| !is_translated)
                && let Some(Recovery { changes_plan }) = verus.recover(&diagnostics)?
            {
                generation.take_if(|_| changes_plan);
                (needs_plan, failure) = (true, None);
                true
            } else {
                needs_plan =
                    generation::errors(&diagnostics).any(|error| error.message == NEEDS_PLAN);
                needs_plan
                    || self.unit.is_executable && undefined.learn(&diagnostics)
                    || match generation.as_mut().is_some_and(|each| each.recover(&diagnostics)) {
                        // The types may have changed in a way that was not noticed.
                        true if std::mem::take(&mut is_saved) => {
                            (generation, needs_plan) = (None, true);
                            true
                        }
                        is_recovered => is_recovered,
                    }
                    || bindings.recover(&diagnostics)
                    || patches.recover(&diagnostics)
                    || bindings.give_up(&diagnostics)
            };
            if !try_again {
                if let Some(error) = failure.filter(|_| output.status.success()) {
                    return Err(error.context(
                        "cannot learn the crate's types, which generated harnesses need",
                    ));
                }
                std::fs::write(
                    self.unit.file("dropped.json"),
                    serde_json::to_vec(&patches.dropped)?,
                )?;
                let advice = verus.and_then(|verus| verus.advice(&diagnostics));
                let catalog = generation.map(|each| each.plan.catalog).unwrap_or_default();
                let is_compiled = self.finish(output, shadow, catalog, to_save);
                advice.into_iter().for_each(|advice| eprintln!("{advice}"));
                return is_compiled;
            }
        }
    }

    fn circumstances(&self) -> Option<String> {
        let Order { files, is_auto, hides_generated, declarations, .. } = &self.order;
        let (tree, placements) = self.source();
        let modules = Vec::from_iter(placements.iter().map(Placement::module));
        let edits = (files, is_auto, hides_generated, modules, Vec::from_iter(tree.files()));
        saved_api::circumstances(self.unit, (edits, serde_json::to_string(declarations).ok()?))
    }

    fn saved_api<'r>(&self, rustdoc: &'r Rustdoc) -> Option<Api<'r>> {
        let (saved, moves) = SavedApi::load(self.unit, || self.circumstances())?;
        Api::after_edits(&self.unit.stem, saved.json.as_bytes(), &moves, rustdoc)
    }

    /// Also gives the JSON that it was read from.
    fn read_api<'r>(
        &self,
        rustdoc: &'r Rustdoc,
        bindings: &Bindings,
        verus: Option<&mut Verus>,
    ) -> Result<(Api<'r>, String)> {
        let shadow = self.shadow(bindings, None, &mut Patches::new(&Default::default()), verus)?;
        let json = rustdoc.run(self.unit, &self.root_arguments(shadow.as_ref())?)?;
        let json = match shadow {
            Some(shadow) => {
                shadow.json_with_original_paths(&self.unit.compilation.root_file, json)?
            }
            None => json,
        };
        let api = Api::new(&self.unit.stem, &json, rustdoc).map_err(|why| anyhow!(why))?;
        Ok((api, String::from_utf8(json)?))
    }

    fn plan<'r>(&self, api: Api<'r>) -> Generation<'r> {
        let is_auto = self.order.is_auto && self.is_library();
        Generation::new(Planner::new(api, is_auto, self.source().0.module_paths()))
    }

    fn root_arguments(&self, shadow: Option<&Shadow>) -> Result<Vec<String>> {
        let root_file = &self.unit.compilation.root_file;
        shadow.map_or(Ok(vec![root_file.display().to_string()]), |shadow| {
            Ok(shadow.arguments(root_file)?.into())
        })
    }

    /// None if the source needs no change.
    fn shadow(
        &self,
        bindings: &Bindings,
        generation: Option<&Generation>,
        patches: &mut Patches,
        verus: Option<&mut Verus>,
    ) -> Result<Option<Shadow>> {
        if !bindings.needs_edits()
            && generation.is_none()
            && verus.is_none()
            && self.order.files.is_empty()
            && self.order.patches.is_empty()
            && self.order.declarations.is_empty()
            && !self.uses_bolero()
            && self.fuzz_target().is_none()
            && !self.order.hides_generated
        {
            let _ = std::fs::remove_file(self.unit.file("columns.json"));
            return Ok(None);
        }
        let ((tree, placements), shadow) =
            (self.source(), Shadow::empty(&self.invocation.setup.scratch)?);
        let mut edits = Edits::new(tree);
        bindings.add_to(&mut edits);
        for (file, placement) in self.order.files.iter().zip(placements) {
            edits.add_child(&placement.parent, &placement.name, &shadow.path_of(file));
            edits.add_imports(placement);
        }
        if self.order.hides_generated {
            edits.hide_generated();
        }
        if self.uses_bolero() {
            edits.add_bolero_tests();
        }
        if let Some(target) = self.fuzz_target() {
            edits.add_fuzz_targets(&target);
        }
        generation.map_or(Ok(()), |generation| generation.add_to(&mut edits, &shadow))?;
        verus.as_ref().map_or(Ok(()), |verus| verus.add_to(&mut edits, &shadow))?;
        self.order.declarations.iter().for_each(|patch| edits.add_declaration(patch));
        patches.add_to(&mut edits);
        let columns = verus.map_or_else(|| edits.columns(|_| None), |verus| verus.locate(&edits));
        std::fs::write(self.unit.file("columns.json"), serde_json::to_vec(&columns)?)?;
        let root_file = self.unit.root_file();
        let files: Vec<&Path> = tree
            .files()
            .chain(self.order.files.iter().chain([&root_file]).map(PathBuf::as_path))
            .collect();
        shadow.fill(&files, &edits.finish())?;
        Ok(Some(shadow))
    }

    fn finish(
        &self,
        output: Output,
        shadow: Option<Shadow>,
        catalog: Catalog,
        api: Option<String>,
    ) -> Result<bool> {
        if output.status.success() {
            std::fs::write(self.unit.file("catalog.json"), serde_json::to_vec(&catalog)?)?;
            let mut dep_info = std::fs::read_to_string(self.unit.file("d"))?;
            if let Some(shadow) = shadow {
                dep_info = shadow.with_original_paths(&dep_info);
            }
            std::fs::write(self.unit.file("d"), self.watched(&dep_info))?;
            if let Some((json, circumstances)) =
                api.and_then(|json| Some((json, self.circumstances()?)))
            {
                SavedApi::save(self.unit, json, circumstances, &self.source().0, &dep_info)?;
            }
        }
        std::io::stdout().write_all(&output.stdout)?;
        std::io::stderr().write_all(&output.stderr)?;
        self.explain_placements(&String::from_utf8_lossy(&output.stderr));
        Ok(output.status.success())
    }

    /// Says where a file of obligations was put, if it cannot see something that it names.
    fn explain_placements(&self, diagnostics: &str) {
        const UNSEEN: [&str; 6] = ["E0412", "E0425", "E0451", "E0603", "E0616", "E0624"];
        let unseen = generation::errors(diagnostics)
            .filter(|error| error.code.as_ref().is_some_and(|code| UNSEEN.contains(&&*code.code)));
        let files: Vec<String> =
            unseen.flat_map(|error| error.spans).map(|span| span.file_name).collect();
        for (index, file) in self
            .order
            .files
            .iter()
            .enumerate()
            .filter(|(_, file)| files.iter().any(|name| file.ends_with(name)))
        {
            let module = ["crate".to_owned()]
                .iter()
                .chain(&self.source().1[index].parent)
                .cloned()
                .collect::<Vec<_>>()
                .join("::");
            let name = file.strip_prefix(self.package).unwrap_or(file).display();
            eprintln!(
                "note: {name} sees the private items of `{module}` and its parents; to see another module's, name a file after that module"
            );
        }
    }

    /// Cargo reads the first rule. It gains the order, and loses the files that were generated.
    fn watched(&self, dep_info: &str) -> String {
        let (rule, rest) = dep_info.split_once('\n').unwrap_or((dep_info, ""));
        let kept =
            rule.split(' ').filter(|word| !Path::new(word).starts_with(generation::folder()));
        let order =
            self.order_path.iter().map(|path| path.display().to_string().replace(' ', "\\ "));
        format!("{}\n{rest}", kept.map(str::to_owned).chain(order).collect::<Vec<_>>().join(" "))
    }
}
