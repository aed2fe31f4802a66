//! The file in `refute/` that holds one goal.
//!
//! Imported text gets into it only as a [`Name`], as a string literal, or as a comment of printable
//! characters.

use std::collections::{BTreeMap, BTreeSet};

use refute_specs::goals::{Assumption, Goal, Input, Sort};
use refute_specs::rust::Writer;
use refute_specs::{Definition, Expr, Name, Names, Theory};

use super::bridge::{self, list};
use super::inputs::{drawn_data, drawn_type, is_plain, name_literal, show_impl, shown, value_of};

const MOST_COMMENT_LINES: usize = 60;
const LONGEST_COMMENT_LINE: usize = 200;
/// The crate's own names are in scope too, and these must win.
const IMPORTS: &str = "#![allow(nonstandard_style, unused)]\n\n\
    use refute::spec::goal::{self, Err, None, Ok, Option, Result, Some};\n\
    use refute::spec::{self, Int, Map, Ratio, Seq, Set};";

fn comment(text: &str) -> String {
    let line = |line: &str| {
        let is_shown =
            |it: char| it == ' ' || it.is_ascii_graphic() || it.escape_debug().count() == 1;
        let shown =
            line.chars().take(LONGEST_COMMENT_LINE).map(|it| if is_shown(it) { it } else { ' ' });
        format!("// {}", String::from_iter(shown)).trim_end().to_owned() + "\n"
    };
    let rest = text.lines().nth(MOST_COMMENT_LINES).map(|_| "// ...\n".to_owned());
    text.lines().take(MOST_COMMENT_LINES).map(line).chain(rest).collect()
}

/// `about` says where the goal is from, and may be any text.
pub fn obligation(goal: &Goal, name: &Name, about: &str) -> String {
    let roots = || goal.assumptions.iter().map(|each| &each.condition).chain([&goal.claim]);
    let called = BTreeSet::from_iter(roots().flat_map(|root| goal.calls(root, true)));
    // The definitions that come to the code by way of others.
    let is_go_between = |each: &&Definition| {
        called.contains(&each.name)
            && goal.binding(&each.name).is_none()
            && goal.uses_code(&each.body)
    };
    let in_code = goal.theory.definitions.iter().filter(is_go_between).map(|each| Definition {
        name: Goal::name_in_code(&each.name),
        body: goal.in_code(&each.body),
        ..each.clone()
    });
    // A definition that needs a function which only the code has is no model.
    let in_model = BTreeSet::from_iter(roots().flat_map(|root| goal.calls(root, false)));
    let models = goal.theory.definitions.iter().filter(|each| in_model.contains(&each.name));
    let theory = Theory {
        data: goal.theory.data.clone(),
        definitions: models.cloned().chain(in_code).collect(),
    };
    let mut writer = Writer::new(&theory, "");

    let mut items = vec![
        format!("{}\n{IMPORTS}", comment(about)),
        format!("const PROVER: goal::Prover = goal::Prover::{:?};", goal.prover),
        function(goal, Writer::new(&theory, ""), name),
    ];
    items.extend(theory.definitions.iter().map(|each| writer.definition(each)));
    let bindings = goal.bindings.iter().filter(|each| in_model.contains(&each.name));
    let is_called = |each: &&refute_specs::goals::Binding| {
        called.contains(&each.name) || goal.theory.definition_named(&each.name).is_none()
    };
    items.extend(bindings.filter(is_called).map(|each| bridge::function(goal, &writer, each)));
    for datatype in goal.datatypes.iter().filter(|each| each.has_own_type()) {
        let sort = Sort::Data(datatype.clone());
        let is_in = |whole: &Sort| whole.has(&|part| *part == sort);
        let is_input = goal.inputs.iter().any(|input| is_in(&input.sort));
        items.extend(
            theory
                .data_named(&datatype.name)
                .map(|data| writer.data(data).replace("} impl", "}\n\nimpl")),
        );
        if is_input
            || goal
                .bindings
                .iter()
                .any(|each| is_in(&each.output) && theory.definition_named(&each.name).is_some())
        {
            items.push(show_impl(&writer, goal.prover, datatype));
        }
        items.extend((is_input && !is_plain(&sort)).then(|| drawn_data(&writer, datatype)));
    }
    items.join("\n\n") + "\n"
}

fn function(goal: &Goal, mut writer: Writer, name: &Name) -> String {
    let mut lines = Vec::new();
    for Input { name, sort, .. } in &goal.inputs {
        writer.declare(name, Some(&sort.ty()));
        lines.extend(
            (!is_plain(sort))
                .then(|| format!("let {name} = {};", value_of(&writer, name.as_str(), sort))),
        );
    }
    let named = goal.inputs.iter().map(|Input { name, theirs, sort, .. }| {
        format!("({}, &{})", name_literal(goal.prover, theirs), shown(name.as_str(), sort))
    });
    lines.push(format!("goal::inputs(PROVER, &[{}]);", list(named)));
    lines.extend(goal.limits.iter().map(|limit| format!("goal::limit({limit:?});")));
    let mut drawn = Vec::from_iter(
        goal.inputs.iter().map(|it| format!("{}: {}", it.name, drawn_type(&writer, &it.sort))),
    );
    if !goal.untyped.is_empty() {
        let mut names = Names::default();
        goal.inputs.iter().for_each(|input| _ = names.fresh(input.name.as_str()));
        let (choice, theirs) = (names.fresh("is_of_another_type"), goal.untyped.join("`, `"));
        let why = format!("no fact gives a type to `{theirs}`");
        lines.push(format!("goal::leave_open({choice}, {why:?});"));
        drawn.push(format!("{choice}: bool"));
    }
    lines.push(String::new());
    let mut inferred = BTreeMap::<String, Vec<&Name>>::new();
    for Input { name, sort, .. } in goal.inputs.iter().filter(|input| input.is_inferred) {
        inferred.entry(writer.ty(&sort.ty())).or_default().push(name);
    }
    for (ty, names) in inferred {
        let label = Name::new(&format!("{}_type", names[0]));
        let names = list(names.iter().map(|name| format!("&{name}")));
        let condition = format!("goal::has_type::<{ty}>(&[{names}])");
        lines.push(assume(&label, &condition, "the goal does not show types", "type_invariant"));
    }
    let first_in_code = goal.assumptions.iter().position(|each| goal.uses_code(&each.condition));
    for (at, Assumption { name, origin, condition }) in goal.assumptions.iter().enumerate() {
        if Some(at) == first_in_code && is_modelled(goal) {
            let rest = Expr::all(goal.assumptions[at..].iter().map(|each| each.condition.clone()));
            let (rest, claim) = (writer.expression(&rest), writer.expression(&goal.claim));
            lines.push(format!(
                "if goal::is_assumed_in_model({rest}) {{ goal::foresee({claim}); }}"
            ));
        }
        let text = match (goal.uses_code(condition), goal.is_total(condition)) {
            (true, _) => format!("goal::agreed({})", writer.expression(&goal.in_code(condition))),
            (false, true) => writer.expression(condition),
            (false, false) => format!("spec::definite({})", writer.expression(condition)),
        };
        lines.push(assume(name, &text, origin, "precondition"));
    }
    lines.push(String::new());
    lines.push(claim(goal, &mut writer, &goal.claim));
    let inputs = list(drawn);
    format!("#[refute::obligation]\nfn {name}({inputs}) {{\n    {}\n}}", lines.join("\n    "))
}

/// Whether the whole goal has a meaning without the code.
fn is_modelled(goal: &Goal) -> bool {
    goal.has_model(&goal.claim) && goal.assumptions.iter().all(|it| goal.has_model(&it.condition))
}

fn claim(goal: &Goal, writer: &mut Writer, claim: &Expr) -> String {
    let (model, code) = (writer.expression(claim), writer.expression(&goal.in_code(claim)));
    match is_modelled(goal) {
        true if goal.uses_code(claim)
            || goal.assumptions.iter().any(|each| goal.uses_code(&each.condition)) =>
        {
            format!("goal::holds_in_both(goal::in_model({model}), {code});")
        }
        true => format!("goal::holds({model});"),
        false => format!("goal::holds_in_code({code});"),
    }
}

/// Rustfmt leaves this macro as it is.
pub fn assume(name: &Name, condition: &str, reason: &str, origin: &str) -> String {
    format!(
        "refute::assume!(\n        {name}: {condition},\n        {reason:?},\n        origin = {origin}\n    );"
    )
}

/// An obligation that is `unknown` for this reason.
pub fn untranslated(name: &Name, why: &str) -> String {
    let condition = "refute::spec::goal::is_translated()";
    let body = assume(&Name::new("translated"), condition, why, "precondition");
    format!("#[refute::obligation]\nfn {name}() {{\n    {body}\n}}\n")
}
