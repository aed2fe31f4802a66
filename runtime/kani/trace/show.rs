//! Writes a value of any type: by its `Debug`, else by its fields, else by its type's name.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::fmt::{self, Debug, Formatter};
use std::rc::Rc;
use std::sync::Arc;

pub type Printed = fmt::Result;

/// What is tried first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Means {
    Debug,
    Fields,
}

pub struct Printer<'a, 'b> {
    out: &'a mut Formatter<'b>,
    means: Means,
}

/// A traced build gives this to the workspace's own types.
pub trait Fields {
    fn print(&self, printer: &mut Printer) -> Printed;
}

pub trait Show {
    fn show(&self, printer: &mut Printer) -> Printed;
    fn type_name(&self) -> &'static str;
}

impl<T: ?Sized> Show for T {
    fn show(&self, printer: &mut Printer) -> Printed {
        let printed = match printer.means {
            Means::Debug => T::by_debug(self, printer).or_else(|| T::by_fields(self, printer)),
            Means::Fields => T::by_fields(self, printer).or_else(|| T::by_debug(self, printer)),
        };
        printed.unwrap_or_else(|| printer.out.write_str(&placeholder(std::any::type_name::<T>())))
    }

    fn type_name(&self) -> &'static str {
        std::any::type_name::<T>()
    }
}

macro_rules! if_implemented {
    ($($helper:ident::$method:ident for $bound:ident = |$value:ident, $printer:ident| $print:expr;)*) => {$(
        trait $helper {
            fn $method(&self, printer: &mut Printer) -> Option<Printed>;
        }
        impl<T: ?Sized> $helper for T {
            default fn $method(&self, _: &mut Printer) -> Option<Printed> {
                None
            }
        }
        impl<T: ?Sized + $bound> $helper for T {
            fn $method(&self, $printer: &mut Printer) -> Option<Printed> {
                let $value = self;
                Some($print)
            }
        }
    )*};
}

if_implemented! {
    ByDebug::by_debug for Debug = |value, printer| T::fmt(value, printer.out);
    ByFields::by_fields for Fields = |value, printer| T::print(value, printer);
}

/// `<Vec<Token>>`, without the modules.
pub(super) fn placeholder(type_name: &str) -> String {
    if type_name.ends_with("{{closure}}") {
        return "<closure>".to_owned();
    }
    let paths = type_name.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_' && c != ':');
    format!("<{}>", String::from_iter(paths.filter_map(|path| path.rsplit("::").next())))
}

pub(super) struct Shown<'a>(pub &'a dyn Show, pub Means);

impl Debug for Shown<'_> {
    fn fmt(&self, out: &mut Formatter) -> Printed {
        self.0.show(&mut Printer { out, means: self.1 })
    }
}

impl Printer<'_, '_> {
    pub fn record(&mut self, name: &str, fields: &[(&str, &dyn Show)]) -> Printed {
        let mut record = self.out.debug_struct(name);
        fields.iter().for_each(|(name, value)| _ = record.field(name, &Shown(*value, self.means)));
        record.finish()
    }

    pub fn tuple(&mut self, name: &str, fields: &[&dyn Show]) -> Printed {
        let mut tuple = self.out.debug_tuple(name);
        fields.iter().for_each(|value| _ = tuple.field(&Shown(*value, self.means)));
        tuple.finish()
    }

    fn list<'a, T: 'a>(&mut self, items: impl Iterator<Item = &'a T>) -> Printed {
        self.out.debug_list().entries(items.map(|item| Shown(item, self.means))).finish()
    }

    fn map<'a, K: 'a, V: 'a>(&mut self, pairs: impl Iterator<Item = (&'a K, &'a V)>) -> Printed {
        let pairs = pairs.map(|(key, value)| (Shown(key, self.means), Shown(value, self.means)));
        self.out.debug_map().entries(pairs).finish()
    }
}

macro_rules! fields {
    ($([$($generics:tt)*] $ty:ty = |$value:pat_param, $printer:ident| $print:expr;)*) => {$(
        impl<$($generics)*> Fields for $ty {
            fn print(&self, $printer: &mut Printer) -> Printed {
                let $value = self;
                $print
            }
        }
    )*};
}

fields! {
    [T: ?Sized] &T = |pointer, printer| T::show(pointer, printer);
    [T: ?Sized] &mut T = |pointer, printer| T::show(pointer, printer);
    [T: ?Sized] Box<T> = |pointer, printer| T::show(pointer, printer);
    [T: ?Sized] Rc<T> = |pointer, printer| T::show(pointer, printer);
    [T: ?Sized] Arc<T> = |pointer, printer| T::show(pointer, printer);
    [T] [T] = |items, printer| printer.list(items.iter());
    [T, const N: usize] [T; N] = |items, printer| printer.list(items.iter());
    [T] Vec<T> = |items, printer| printer.list(items.iter());
    [T] VecDeque<T> = |items, printer| printer.list(items.iter());
    [T] BTreeSet<T> = |items, printer| printer.list(items.iter());
    [T, S] HashSet<T, S> = |items, printer| printer.list(items.iter());
    [K, V] BTreeMap<K, V> = |pairs, printer| printer.map(pairs.iter());
    [K, V, S] HashMap<K, V, S> = |pairs, printer| printer.map(pairs.iter());
    [A, B] (A, B) = |(a, b), printer| printer.tuple("", &[a, b]);
    [A, B, C] (A, B, C) = |(a, b, c), printer| printer.tuple("", &[a, b, c]);
    [A, B, C, D] (A, B, C, D) = |(a, b, c, d), printer| printer.tuple("", &[a, b, c, d]);
    [T] Option<T> = |option, printer| match option {
        Some(value) => printer.tuple("Some", &[value]),
        None => printer.tuple("None", &[]),
    };
    [T, E] Result<T, E> = |result, printer| match result {
        Ok(value) => printer.tuple("Ok", &[value]),
        Err(error) => printer.tuple("Err", &[error]),
    };
}
