//! Types that are still being inferred, and their unification.

use std::collections::BTreeSet;
use std::rc::Rc;

use crate::goals::Family;
use crate::goals::code::are_alike;
use crate::goals::goal::standard_variant;
use crate::goals::problem::quoted;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ty(usize);

#[derive(Clone, PartialEq)]
pub enum Kind {
    Unknown,
    Bool,
    Int,
    Ratio,
    Bits(u32),
    Seq(Ty),
    Set(Ty),
    Map(Ty, Ty),
    Tuple(Vec<Ty>),
    Data(Rc<Sum>),
    Opaque,
}

#[derive(Clone, PartialEq)]
pub struct Sum {
    pub name: Option<String>,
    pub family: Family,
    /// Otherwise it has the variants or fields that have been seen in use, and perhaps more.
    pub is_closed: bool,
    pub variants: Vec<(Label, Fields)>,
}

pub type Fields = Vec<(Label, Ty)>;

#[derive(Clone, PartialEq)]
pub struct Label {
    pub text: String,
    /// Otherwise it is Rust's, and the goal may spell it in its own style.
    pub is_theirs: bool,
}

/// Why two types are not one.
pub type Clash = String;

impl Label {
    pub fn theirs(text: &str) -> Self {
        Self { text: text.to_owned(), is_theirs: true }
    }

    fn matches(&self, other: &Self, family: Family) -> bool {
        match self.is_theirs && other.is_theirs {
            true => self.text == other.text,
            false => are_alike(
                standard_variant(&self.text, family),
                standard_variant(&other.text, family),
            ),
        }
    }
}

impl Sum {
    pub fn record(fields: Fields, is_closed: bool) -> Self {
        let variants = vec![(Label::theirs(""), fields)];
        Self { name: None, family: Family::Record, is_closed, variants }
    }

    /// An enumeration that has this variant among others.
    pub fn including(name: &str) -> Self {
        let variants = vec![(Label::theirs(name), Vec::new())];
        Self { name: None, family: Family::Variants, is_closed: false, variants }
    }

    pub fn variant(&self, name: &str) -> Option<usize> {
        position(&self.variants, &Label::theirs(name), self.family)
    }

    pub fn field(&self, variant: usize, name: &str) -> Option<usize> {
        position(&self.variants[variant].1, &Label::theirs(name), Family::Record)
    }
}

fn position<T>(members: &[(Label, T)], wanted: &Label, family: Family) -> Option<usize> {
    members.iter().position(|(label, _)| label.matches(wanted, family))
}

enum Node {
    Link(Ty),
    Root(Kind),
}

#[derive(Default)]
pub struct Types {
    nodes: Vec<Node>,
    /// The nodes before this one were made by earlier passes.
    settled: usize,
    pub has_changed: bool,
}

impl Types {
    pub fn begin_pass(&mut self) {
        (self.settled, self.has_changed) = (self.nodes.len(), false);
    }

    pub fn make(&mut self, kind: Kind) -> Ty {
        self.nodes.push(Node::Root(kind));
        Ty(self.nodes.len() - 1)
    }

    pub fn data(&mut self, sum: Sum) -> Ty {
        self.make(Kind::Data(Rc::new(sum)))
    }

    pub fn root(&self, mut ty: Ty) -> Ty {
        while let Node::Link(next) = self.nodes[ty.0] {
            ty = next;
        }
        ty
    }

    pub fn kind(&self, ty: Ty) -> Kind {
        match &self.nodes[self.root(ty).0] {
            Node::Root(kind) => kind.clone(),
            Node::Link(_) => Kind::Unknown,
        }
    }

    /// Makes an integer of whatever nothing is known of.
    pub fn ground(&mut self) {
        for node in self.nodes.iter_mut().filter(|node| matches!(node, Node::Root(Kind::Unknown))) {
            (*node, self.has_changed) = (Node::Root(Kind::Int), true);
        }
    }

    pub fn describe(&self, ty: Ty) -> String {
        match self.kind(ty) {
            Kind::Unknown => "a value".into(),
            Kind::Bool => "a truth value".into(),
            Kind::Int => "an integer".into(),
            Kind::Ratio => "a fraction".into(),
            Kind::Bits(width) => format!("a bit-vector of width {width}"),
            Kind::Seq(_) => "a sequence".into(),
            Kind::Set(_) => "a set".into(),
            Kind::Map(..) => "a function".into(),
            Kind::Tuple(parts) => format!("a tuple of {}", parts.len()),
            Kind::Opaque => "a Rust value that cannot be looked into".into(),
            Kind::Data(sum) => match (&sum.name, sum.family) {
                (Some(name), _) => format!("a {}", quoted(name)),
                (None, Family::Record) => "a record".into(),
                (None, _) => "a member of an enumeration".into(),
            },
        }
    }

    fn parts(kind: &Kind) -> Vec<Ty> {
        match kind {
            Kind::Seq(item) | Kind::Set(item) => vec![*item],
            Kind::Map(key, value) => vec![*key, *value],
            Kind::Tuple(parts) => parts.clone(),
            Kind::Data(sum) => {
                sum.variants.iter().flat_map(|(_, fields)| fields).map(|(_, ty)| *ty).collect()
            }
            _ => Vec::new(),
        }
    }

    fn holds(&self, whole: Ty, part: Ty) -> bool {
        let (mut seen, mut pending) = (BTreeSet::new(), Self::parts(&self.kind(whole)));
        while let Some(next) = pending.pop().map(|next| self.root(next)) {
            if seen.insert(next) {
                pending.extend(Self::parts(&self.kind(next)));
            }
        }
        seen.contains(&part)
    }

    pub fn unify(&mut self, found: Ty, wanted: Ty) -> Result<(), Clash> {
        let (a, b) = (self.root(found), self.root(wanted));
        if a == b {
            return Ok(());
        } else if self.holds(a, b) || self.holds(b, a) {
            return Err("a value that holds another of its own type is not supported".to_owned());
        }
        let (older, newer) = (a.min(b), a.max(b));
        let clash = format!("expected {}, but found {}", self.describe(b), self.describe(a));
        let kinds = [a, b].map(|ty| self.kind(ty));
        let (kind, pairs) = match &kinds {
            [Kind::Unknown, other] | [other, Kind::Unknown] => {
                self.has_changed = true;
                (other.clone(), Vec::new())
            }
            [Kind::Data(x), Kind::Data(y)] => {
                if (x.family == Family::Record) != (y.family == Family::Record) {
                    return Err(clash);
                }
                let (first, second) = if older == a { (x, y) } else { (y, x) };
                let (sum, pairs) = merged(first, second)?;
                self.has_changed |=
                    sum != **first && older.0 < self.settled || newer.0 < self.settled;
                (Kind::Data(Rc::new(sum)), pairs)
            }
            [x, y] => {
                let (xs, ys) = (Self::parts(x), Self::parts(y));
                let is_same = std::mem::discriminant(x) == std::mem::discriminant(y);
                if !is_same || xs.len() != ys.len() || xs.is_empty() && x != y {
                    return Err(clash);
                }
                (self.kind(older), xs.into_iter().zip(ys).collect())
            }
        };
        (self.nodes[older.0], self.nodes[newer.0]) = (Node::Root(kind), Node::Link(older));
        pairs.into_iter().try_for_each(|(x, y)| self.unify(x, y))
    }
}

/// With the types of the fields that both have.
fn merged(first: &Sum, second: &Sum) -> Result<(Sum, Vec<(Ty, Ty)>), Clash> {
    let (base, other) =
        if second.is_closed && !first.is_closed { (second, first) } else { (first, second) };
    let (mut sum, mut pairs) = (base.clone(), Vec::new());
    sum.name = sum.name.or(other.name.clone());
    let lacks = |what: &str, label: &Label| {
        let owner = base.name.as_deref().map_or(format!("this {what}'s type"), quoted);
        format!("{owner} has no {what} {}", quoted(&label.text))
    };
    let is_record = sum.family == Family::Record;
    for (label, fields) in &other.variants {
        let Some(at) = is_record.then_some(0).or(position(&sum.variants, label, sum.family)) else {
            if sum.is_closed {
                return Err(lacks("variant", label));
            }
            sum.variants.push((label.clone(), fields.clone()));
            continue;
        };
        let (own_label, own) = &mut sum.variants[at];
        if label.is_theirs {
            *own_label = label.clone();
        }
        for (label, ty) in fields {
            match position(own, label, Family::Record) {
                Some(at) => {
                    pairs.push((own[at].1, *ty));
                    if label.is_theirs {
                        own[at].0 = label.clone();
                    }
                }
                None if base.is_closed => return Err(lacks("field", label)),
                None => own.push((label.clone(), *ty)),
            }
        }
        if let Some((missing, _)) = own
            .iter()
            .find(|(label, _)| other.is_closed && position(fields, label, Family::Record).is_none())
        {
            return Err(format!("the field {} is missing", quoted(&missing.text)));
        }
    }
    if other.is_closed && other.variants.len() != sum.variants.len() {
        return Err("these enumerations have different variants".to_owned());
    }
    Ok((sum, pairs))
}
