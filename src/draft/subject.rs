//! The function that the user names.

use anyhow::{Result, anyhow, bail};
use refute_harnessgen::SourceTree;
use refute_harnessgen::draft::{Function, Site, sites};

use crate::obligation::nearest;
use crate::project::{Package, Project};

pub fn find(project: &Project, wanted: &str) -> Result<(Package, Function)> {
    let trees = Vec::from_iter(project.packages.iter().filter_map(|package| {
        let (_, root) = project.root_files.iter().find(|(folder, _)| *folder == package.folder)?;
        Some((package, SourceTree::load(root, &package.edition)))
    }));
    let all =
        trees.iter().flat_map(|(package, tree)| sites(tree).into_iter().map(|it| (*package, it)));
    let all = Vec::from_iter(all);
    let place = |site: &Site| {
        let file = project.own_file(site.file()).unwrap_or_else(|| site.file().to_owned());
        format!("{}:{}", file.display(), site.line())
    };
    let path = wanted.strip_prefix("crate::").unwrap_or(wanted);
    let fitting =
        |fits: &dyn Fn(&Site) -> bool| Vec::from_iter(all.iter().filter(|(_, it)| fits(it)));
    let mut found = fitting(&|site| site.name == path || place(site) == wanted);
    if found.is_empty() {
        found = fitting(&|site| site.name.ends_with(&format!("::{path}")));
    }
    match found[..] {
        [] if all.is_empty() => {
            bail!("there is no function `{wanted}`, nor any other in source that parses")
        }
        [] => bail!(
            "there is no function `{wanted}` outside macros and other functions{}",
            nearest(path, all.iter().map(|(_, site)| &*site.name))
        ),
        [(package, site)] => {
            let refusal = |why| anyhow!("cannot draft a contract for `{}`: {why}", site.name);
            Ok(((*package).clone(), site.read().map_err(refusal)?))
        }
        _ => {
            let choices =
                found.iter().map(|(_, site)| format!("\n  {}  {}", place(site), site.name));
            bail!(
                "`{wanted}` could be any of these; give the path or the place:{}",
                String::from_iter(choices)
            )
        }
    }
}
