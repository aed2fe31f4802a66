//! Decides which files hold the harnesses of one crate, and what they say.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use refute_harnessgen::excerpt::{Obstacle, Viewpoint};
use refute_harnessgen::regress::TestModule;
use refute_harnessgen::write::{HarnessFile, Origin, Property};
use refute_harnessgen::{AssumptionOrigin, Sizes};

use super::{Tool, stamp};
use crate::build::Target;
use crate::layout::{CrateKind, Layout};
use crate::obligation::{Obligation, sizes};
use crate::{console, source_files};

pub struct File {
    pub path: PathBuf,
    pub text: String,
    /// Unless cargo finds the file by itself.
    pub module: Option<TestModule>,
    pub obligations: Vec<String>,
}

#[derive(Default)]
pub struct Plan {
    pub files: Vec<File>,
    /// Each obligation without a harness, and why.
    pub skipped: Vec<(String, String)>,
}

struct Draft {
    harnesses: HarnessFile,
    viewpoint: Viewpoint,
    module: Option<TestModule>,
    obligations: Vec<String>,
}

pub fn fuzz_targets(package: &Path) -> PathBuf {
    package.join("fuzz/fuzz_targets")
}

impl Plan {
    pub fn add(
        &mut self,
        tool: Tool,
        target: &Target,
        mut layout: Layout,
        obligations: &[&Obligation],
    ) -> Result<()> {
        for recipe in obligations.iter().filter_map(|obligation| obligation.recipe) {
            layout.source.attach(&recipe.file, &recipe.module);
        }
        let sizes = sizes_for(tool, target);
        let mut drafts: BTreeMap<PathBuf, Draft> = BTreeMap::new();
        for obligation in obligations {
            let placed = property(tool, &layout, obligation)
                .and_then(|property| Ok((place(tool, &layout, obligation, &property)?, property)));
            match placed {
                Ok(((path, module), property)) => {
                    let harnesses = HarnessFile::new(tool.into(), &target.catalog, sizes);
                    let draft = Draft {
                        harnesses,
                        viewpoint: property.viewpoint.clone(),
                        module,
                        obligations: Vec::new(),
                    };
                    let draft = drafts.entry(path).or_insert(draft);
                    draft.harnesses.add(
                        &obligation.name,
                        &assumptions(obligation, sizes),
                        property,
                    );
                    draft.obligations.push(obligation.name.clone());
                }
                Err(Obstacle(why)) => self.skipped.push((obligation.name.clone(), why)),
            }
        }
        for (path, Draft { harnesses, viewpoint, module, obligations }) in drafts {
            let text = format!(
                "{}{}",
                preamble(tool, &layout, module.is_some()),
                harnesses.text(viewpoint.root())
            );
            let edition = if tool == Tool::Libfuzzer { "2021" } else { &layout.edition };
            // In a module of the 2015 edition, a `use` starts from the crate's root.
            let text = match edition == "2015" && module.is_some() {
                true => text
                    .replace(&format!("\nuse {tool}::"), &format!("\nuse self::{tool}::"))
                    .replace("\nuse std::", "\nuse self::std::"),
                false => text,
            };
            let text = source_files::format(&text, &path, edition).unwrap_or_else(|error| {
                console::warning(&format!("{} is not formatted: {error:#}", path.display()));
                text
            });
            self.files.push(File {
                text: stamp::stamped(&text, &tool.to_string(), "//"),
                path,
                module,
                obligations,
            });
        }
        Ok(())
    }
}

pub fn sizes_for(tool: Tool, target: &Target) -> Sizes {
    let settings = &target.package.settings;
    sizes(if tool == Tool::Libfuzzer { settings.fuzzing_sizes() } else { settings.sizes() })
}

pub fn origin<'a>(obligation: &'a Obligation) -> Origin<'a> {
    let written = Origin::Written(obligation.harness, &obligation.drawn);
    obligation.recipe.map_or(written, Origin::Generated)
}

pub fn property(
    tool: Tool,
    layout: &Layout,
    obligation: &Obligation,
) -> Result<Property, Obstacle> {
    let effect = obligation.effect.as_ref().filter(|_| tool != Tool::Kani).map(ToString::to_string);
    if let Some(why) = obligation.refusal().or(effect) {
        return Err(Obstacle(why));
    }
    let origin = origin(obligation);
    let can_be_outside = match tool {
        // Kani looks in tests only when it is asked to.
        Tool::Kani => false,
        Tool::Bolero | Tool::Proptest => layout.outside.is_some(),
        Tool::Libfuzzer => true,
    };
    let crate_name =
        (can_be_outside && layout.kind == CrateKind::Library).then_some(layout.crate_name.as_str());
    Property::new(&layout.source, &obligation.target.catalog, origin, tool.into(), crate_name)
}

fn place(
    tool: Tool,
    layout: &Layout,
    obligation: &Obligation,
    property: &Property,
) -> Result<(PathBuf, Option<TestModule>), Obstacle> {
    let package = &obligation.package.folder;
    // Two files of obligations may each have a helper of one name.
    let own = obligation.harness.file.strip_prefix(package.join("refute")).ok();
    let own = own.map(|file| {
        format!("_{}", file.with_extension("").display())
            .replace(|c: char| !c.is_ascii_alphanumeric(), "_")
    });
    let name = format!("refute_{tool}{}", own.unwrap_or_default());
    match (&property.viewpoint, tool) {
        (Viewpoint::Outside(_), Tool::Libfuzzer) => {
            let name = HarnessFile::identifier(&obligation.name, property);
            Ok((fuzz_targets(package).join(format!("{name}.rs")), None))
        }
        (Viewpoint::Inside(_), Tool::Libfuzzer) => {
            Err(Obstacle("it uses private items, which a fuzz target cannot".to_owned()))
        }
        (Viewpoint::Outside(_), _) => Ok((package.join(format!("tests/{name}.rs")), None)),
        (Viewpoint::Inside(parent), _) => {
            let mut module = layout
                .named_module(parent, &name)
                .ok_or(Obstacle("no file can be added to its module".to_owned()))?;
            module.condition = if tool == Tool::Kani { "kani" } else { "test" };
            Ok((module.file.clone(), Some(module)))
        }
    }
}

/// With the limits that this harness has.
fn assumptions(obligation: &Obligation, sizes: Sizes) -> Vec<refute_harnessgen::Assumption> {
    let limits = obligation
        .recipe
        .map(|recipe| obligation.target.catalog.assumptions(recipe, sizes))
        .unwrap_or_default();
    let mut all = obligation.assumptions.clone();
    for assumption in all.iter_mut().filter(|each| each.origin == AssumptionOrigin::ToolLimit) {
        if let Some(own) =
            limits.iter().find(|limit| limit.name == assumption.name && limit.is_size_limit())
        {
            assumption.statement.clone_from(&own.statement);
        }
    }
    all
}

fn preamble(tool: Tool, layout: &Layout, is_module: bool) -> String {
    let mut lines = vec!["// Edit the obligations, or this file: `gen` overwrites an edited file only with `--force`.\n".to_owned()];
    let (is_old, lacks_std) = (
        layout.edition == "2015" && tool != Tool::Libfuzzer,
        is_module && layout.source.is_no_std(),
    );
    lines.extend((tool == Tool::Libfuzzer).then(|| "#![no_main]\n".to_owned()));
    lines.extend((is_old && !is_module).then(|| format!("extern crate {};", layout.crate_name)));
    lines.extend((is_old && tool != Tool::Kani).then(|| format!("extern crate {tool};")));
    lines.extend((lacks_std || is_old && is_module).then(|| "extern crate std;".to_owned()));
    lines.extend(
        lacks_std.then(|| {
            "#[allow(unused_imports)]\nuse std::{format, prelude::v1::*, vec};".to_owned()
        }),
    );
    lines.join("\n") + "\n"
}
