//! From a crate's functions to harnesses for them.
//!
//! A plan is optimistic. Whatever the compiler then turns down is blamed on the line that it is on,
//! and the next plan does without that instance, type or function.

mod candidates;
mod construct;
mod define;
mod instance;
mod shaper;
mod standard;
mod subject;

use std::collections::{BTreeMap, BTreeSet};

use instance::{Instance, Purpose};
use shaper::{Shaper, Stock};
pub(crate) use subject::short_name;

use crate::Catalog;
use crate::api::{Api, Scope, Substitution, Ty, Viewpoint};
use crate::recipe::narrow::{Leading, Narrower};
use crate::recipe::shape::reachable;
use crate::write::module::ModuleText;

/// The name of the module that a file in `refute/` becomes starts with this.
pub(crate) const OBLIGATION_FILE: &str = "__refute_file_";

/// What a generated line stands for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Culprit {
    Probe(String),
    Type(Scope, Ty),
    /// An index into the crate's functions.
    Function(usize),
}

/// A function that does nothing but call one instance of another.
struct Probe {
    scope: Scope,
    text: String,
    /// It makes or changes an input, so the tool must know whether it is safe to run.
    is_builder: bool,
}

#[derive(Default)]
struct Feedback {
    /// With the reason.
    rejected: BTreeMap<Culprit, String>,
    /// Probes that the compiler has seen.
    asked: BTreeSet<String>,
    /// No more may be asked. Each new instance brings new types, so guessing could go on for long.
    is_closed: bool,
}

pub struct Planner<'a> {
    api: Api<'a>,
    is_auto: bool,
    /// Those to which code can be added.
    modules: BTreeSet<Vec<String>>,
    feedback: Feedback,
}

/// One plan.
#[derive(Default)]
pub struct Generated {
    pub catalog: Catalog,
    /// Each is to be a child of the user's module with that path.
    pub modules: BTreeMap<Vec<String>, ModuleText>,
    /// The symbols of the constructors and methods that make inputs.
    builders: BTreeMap<String, Culprit>,
}

impl Generated {
    pub fn builders(&self) -> impl Iterator<Item = &str> {
        self.builders.keys().map(String::as_str)
    }
}

impl<'a> Planner<'a> {
    pub fn new(api: Api<'a>, is_auto: bool, modules: BTreeSet<Vec<String>>) -> Self {
        Self { api, is_auto, modules, feedback: Feedback::default() }
    }

    /// Of the functions with `#[refute::obligation]` that were found.
    pub fn sites(&self) -> BTreeSet<u64> {
        let declared =
            self.api.local.functions.iter().filter_map(|function| function.declaration.as_ref());
        declared.filter(|each| each.contract.is_none()).map(|each| each.site).collect()
    }

    pub fn generate(&mut self) -> Generated {
        let (api, mut stock, mut plan) = (&self.api, Stock::default(), Generated::default());
        let mut subjects = Vec::new();
        for (index, function) in api.local.functions.iter().enumerate() {
            let scope = match &function.declaration {
                Some(_) => Scope::Within(subject::home(api, function, &self.modules)),
                None if self.is_auto && subject::is_public(api, function) => Scope::Public,
                None => continue,
            };
            let mut shaper = Shaper {
                view: Viewpoint { api, scope: Some(&scope) },
                scope: &scope,
                feedback: &self.feedback,
                stock: &mut stock,
                pending: Vec::new(),
                passing_failures: BTreeMap::new(),
            };
            let rejection =
                self.feedback.rejected.get(&Culprit::Function(index)).map(String::as_str);
            let instance = match subject::refusal(function).or(rejection) {
                Some(why) => Err(why.to_owned()),
                None => shaper.instance(function, &Substitution::new(), Purpose::Subject),
            };
            let instance = instance.map(|mut instance| {
                let conditions =
                    function.declaration.iter().flat_map(|declared| &declared.conditions);
                let conditions: Vec<_> = conditions
                    .filter_map(|text| syn::parse_str::<syn::Expr>(text).ok())
                    .map(Leading::from)
                    .collect();
                let narrower = Narrower {
                    definitions: &stock.definitions,
                    constant: &|_| None,
                    is_for_testing: false,
                };
                narrower.narrow(&mut instance.parts, &conditions);
                instance
            });
            plan.catalog.recipes.push(subject::recipe(api, function, host(&scope), instance));
            subjects.push((index, scope));
        }
        plan.catalog.definitions = std::mem::take(&mut stock.definitions);
        self.write(&mut plan, &subjects, stock);
        plan
    }

    fn write(&mut self, plan: &mut Generated, subjects: &[(usize, Scope)], stock: Stock) {
        let Generated { catalog, modules, builders } = plan;
        let unit = &self.api.unit;
        for (number, (index, scope)) in subjects.iter().enumerate() {
            let declaration = self.api.local.functions[*index].declaration.as_ref();
            let module = modules.entry(host(scope).to_vec()).or_default();
            module.add_harness(catalog, number, unit, declaration, Culprit::Function(*index));
        }
        let (_, needed) = reachable(
            catalog.recipes.iter().flat_map(|recipe| &recipe.parameters),
            &catalog.definitions,
        );
        for index in needed {
            let (scope, ty) = stock.types[index].clone();
            modules.entry(host(&scope).to_vec()).or_default().add_generator(
                catalog,
                index,
                Culprit::Type(scope, ty),
            );
        }
        let mut seen = BTreeSet::new();
        for (number, Probe { scope, text, is_builder }) in stock.probes.into_iter().enumerate() {
            if seen.insert((text.clone(), is_builder)) {
                let symbol = is_builder.then(|| format!("refute_builder.{unit}.{number}"));
                modules.entry(host(&scope).to_vec()).or_default().add_probe(
                    number,
                    &text,
                    symbol.as_deref(),
                );
                builders.extend(symbol.map(|symbol| (symbol, Culprit::Probe(text.clone()))));
                self.feedback.asked.insert(text);
            }
        }
    }

    /// Learns from errors, each with its module, line and message. False if they teach nothing.
    /// Without `is_patient`, later plans use only what the compiler has already accepted.
    pub fn blame(
        &mut self,
        plan: &Generated,
        errors: &[(&[String], usize, String)],
        is_patient: bool,
    ) -> bool {
        let culprit = |(module, line, message): &(&[String], usize, String)| {
            Some((plan.modules.get(*module)?.culprit(*line)?.clone(), message.clone()))
        };
        let mut blamed: Vec<(Culprit, String)> = errors.iter().filter_map(culprit).collect();
        // A call that is wrong in a probe is wrong in the harness too, which another may put right.
        self.feedback.is_closed = !is_patient;
        if blamed.iter().any(|(culprit, _)| matches!(culprit, Culprit::Probe(_))) {
            blamed.retain(|(culprit, _)| matches!(culprit, Culprit::Probe(_)));
        }
        let known = self.feedback.rejected.len();
        for (culprit, message) in blamed {
            let message = match culprit {
                Culprit::Probe(_) => message,
                _ => format!("the generated code does not compile: {message}"),
            };
            self.feedback.rejected.entry(culprit).or_insert(message);
        }
        self.feedback.rejected.len() > known
    }

    /// Keeps one of a plan's [`Generated::builders`] out of later plans.
    pub fn forbid(&mut self, plan: &Generated, symbol: &str, why: String) {
        self.feedback
            .rejected
            .extend(plan.builders.get(symbol).map(|builder| (builder.clone(), why)));
    }

    /// Leaves every function without a harness. False if that was so already.
    pub fn give_up(&mut self, why: &str) -> bool {
        let known = self.feedback.rejected.len();
        for index in 0..self.api.local.functions.len() {
            self.feedback
                .rejected
                .entry(Culprit::Function(index))
                .or_insert_with(|| why.to_owned());
        }
        self.feedback.rejected.len() > known
    }
}

fn host(scope: &Scope) -> &[String] {
    match scope {
        Scope::Public => &[],
        Scope::Within(module) => module,
    }
}
