//! The rules in `grammar/`, and the choice among them.

use std::sync::LazyLock;

use fastrand::Rng;

const FILES: [&str; 4] = [
    include_str!("../grammar/core.txt"),
    include_str!("../grammar/data.txt"),
    include_str!("../grammar/floats.txt"),
    include_str!("../grammar/text.txt"),
];

/// Marks the sections that may still be used when an expression is deep enough.
const LEAF: &str = "leaf";

struct Section {
    sort: &'static str,
    weight: u32,
    is_leaf: bool,
    conditions: Vec<&'static str>,
    templates: Vec<String>,
}

static SECTIONS: LazyLock<Vec<Section>> = LazyLock::new(|| {
    let mut sections: Vec<Section> = Vec::new();
    let lines = FILES.iter().flat_map(|file| file.lines());
    for line in lines.filter(|line| !line.is_empty() && !line.starts_with("# ")) {
        if let Some(header) = line.strip_prefix("== ") {
            let words = Vec::from_iter(header.split(' '));
            sections.push(Section {
                sort: words[0],
                weight: words[1].parse().expect("a section has a weight"),
                is_leaf: words.contains(&LEAF),
                conditions: words[2..].iter().copied().filter(|&word| word != LEAF).collect(),
                templates: Vec::new(),
            });
            continue;
        }
        let templates = &mut sections.last_mut().expect("a rule is in a section").templates;
        match templates.last_mut() {
            Some(template) if line.starts_with(' ') => *template += &format!("\n{line}"),
            _ => templates.push(line.to_owned()),
        }
    }
    sections
});

/// A template for `sort` from a section whose conditions all hold, if there is one.
pub fn choose(
    rng: &mut Rng,
    sort: &str,
    wants_leaf: bool,
    holds: impl Fn(&str) -> bool,
) -> Option<&'static str> {
    let mut sections = Vec::from_iter(SECTIONS.iter().filter(|section| {
        section.sort == sort && section.conditions.iter().all(|condition| holds(condition))
    }));
    if wants_leaf && sections.iter().any(|section| section.is_leaf) {
        sections.retain(|section| section.is_leaf);
    }
    let tickets = sections.iter().flat_map(|&section| (0..section.weight).map(move |_| section));
    let section = rng.choice(Vec::from_iter(tickets))?;
    rng.choice(&section.templates).map(String::as_str)
}
