//! A sequence is a window on a function from integers. Parts of one sequence share that function, so
//! `s[..i + 1].drop_last()` and `s[..i]` are the same argument with no reasoning about their items.

use std::fmt::Write;

use refute_specs::{Builtin, Collection, Expr, Operator, Type};

use super::smt::{Encoded, Encoder, Sort, applied};

#[derive(Clone)]
pub(super) struct Window {
    /// It takes `bound`, and then an index.
    pub items: String,
    /// The bound variables that the items depend on.
    bound: Vec<String>,
    sort: Sort,
    /// None for a whole sequence, beyond whose ends the function is unspecified already.
    start: Option<String>,
    pub length: String,
}

impl Window {
    pub fn whole(items: String, bound: Vec<String>, sort: Sort, length: String) -> Self {
        Self { items, bound, sort, start: None, length }
    }

    fn start(&self) -> String {
        self.start.clone().unwrap_or("0".to_owned())
    }

    /// All that tells it from another window on the same function.
    pub fn numbers(&self) -> Vec<String> {
        [self.bound.clone(), vec![self.start(), self.length.clone()]].concat()
    }

    /// At an index into the function.
    pub fn at(&self, index: &str) -> String {
        applied(&self.items, &[self.bound.clone(), vec![index.to_owned()]].concat())
    }

    /// At an index into the window, which must be within it.
    fn inside(&self, index: &str) -> String {
        self.at(&self.start.as_ref().map_or(index.to_owned(), |start| format!("(+ {start} {index})")))
    }
}

impl Encoder<'_> {
    fn window(&mut self, whole: &Expr) -> Option<Window> {
        if let Encoded::Seq(window) = self.encode(whole)? { Some(window) } else { None }
    }

    fn item(&mut self, window: &Window, index: &str) -> String {
        if window.start.is_none() {
            return window.at(index);
        }
        let beyond = self.unknown(&format!("beyond {}", window.items), &[window.numbers(), vec![index.to_owned()]].concat(), window.sort);
        format!("(ite (and (<= 0 {index}) (< {index} {})) {} {beyond})", window.length, window.inside(index))
    }

    /// Ends that are out of order give any window. They are functions rather than sums, so that a
    /// solver can match them under a quantifier.
    fn part(&mut self, window: &Window, from: String, to: String) -> Window {
        let arguments = [window.numbers(), vec![from, to]].concat();
        let ends = |this: &mut Self, arguments: &[String]| {
            let [start, length] = ["start", "length"].map(|what| this.unknown(&format!("{what} {}", window.items), arguments, Sort::Int));
            let [.., before, all, from, to] = arguments else { unreachable!("there are four at least") };
            let law = format!("(and (<= 0 {length}) (=> (<= 0 {from} {to} {all}) (and (= {start} (+ {before} {from})) (= {length} (- {to} {from})))))");
            (start, length, law)
        };
        let (start, length, law) = ends(self, &arguments);
        self.law(&law);
        if !Self::is_ground(&law) {
            self.once(format!("parts of {}", window.items), |this| {
                let variables = Vec::from_iter(arguments.iter().map(|_| this.bound_symbol()));
                let ((start, length, law), declared) = (ends(this, &variables), String::from_iter(variables.iter().map(|each| format!("({each} Int)"))));
                this.assert(&format!("(forall ({declared}) (! {law} :pattern ({start}) :pattern ({length})))"));
                Some(String::new())
            });
        }
        Window { start: Some(start), length, ..window.clone() }
    }

    pub fn equal(&mut self, a: &Window, b: &Window) -> Option<String> {
        let j = self.bound_symbol();
        let items = format!("(forall (({j} Int)) (=> (and (<= 0 {j}) (< {j} {})) (= {} {})))", a.length, a.inside(&j), b.inside(&j));
        (a.sort == b.sort).then(|| format!("(and (= {} {}) {items})", a.length, b.length))
    }

    pub fn method(&mut self, whole: &Expr) -> Option<Encoded> {
        let Expr::Method(owner, name, arguments) = whole else { return None };
        if let "push" | "update" = name.as_str() {
            return self.built(whole).map(Encoded::Seq);
        }
        let window = self.window(owner)?;
        let (all, last) = (window.length.clone(), format!("(- {} 1)", window.length));
        let (from, to) = match (name.as_str(), &arguments[..]) {
            ("len", []) => return Some(Encoded::Scalar(Sort::Int, all)),
            ("first", []) => return Some(Encoded::Scalar(window.sort, self.item(&window, "0"))),
            ("last", []) => return Some(Encoded::Scalar(window.sort, self.item(&window, &last))),
            ("index", [index]) => return self.int(index).map(|index| Encoded::Scalar(window.sort, self.item(&window, &index))),
            ("contains", [item]) => {
                let (item, j, start) = (self.scalar(item, window.sort)?, self.bound_symbol(), window.start());
                let text = format!("(exists (({j} Int)) (and (<= {start} {j}) (< {j} (+ {start} {all})) (= {} {item})))", window.at(&j));
                return Some(Encoded::Scalar(Sort::Bool, text));
            }
            ("drop_first", []) => ("1".to_owned(), all),
            ("drop_last", []) => ("0".to_owned(), last),
            ("take", [end]) => ("0".to_owned(), self.int(end)?),
            ("skip", [start]) => (self.int(start)?, all),
            ("subrange", [start, end]) => (self.int(start)?, self.int(end)?),
            _ => return None,
        };
        Some(Encoded::Seq(self.part(&window, from, to)))
    }

    /// A sequence that is no part of another gets a function of its own.
    pub fn built(&mut self, whole: &Expr) -> Option<Window> {
        let ((key, bound), j) = (self.closure(whole), self.bound_symbol());
        let (sort, is_valid, length, item) = self.recipe(whole, &j)?;
        let any_length = self.unknown(&format!("length of {key}"), &bound, Sort::Int);
        let length = is_valid.as_ref().map_or(length.clone(), |is_valid| format!("(ite {is_valid} {length} (abs {any_length}))"));
        let items = self.once(format!("items of {key}"), |this| {
            let variables = [bound.clone(), vec![j.clone()]].concat();
            let (symbol, beyond) = (this.fresh(), this.unknown(&format!("beyond {key}"), &variables, sort));
            let (declared, is_valid) = (String::from_iter(variables.iter().map(|each| format!("({each} Int)"))), is_valid.unwrap_or("true".to_owned()));
            let _ = writeln!(this.script, "(define-fun {symbol} ({declared}) {} (ite (and {is_valid} (<= 0 {j}) (< {j} {length})) {item} {beyond}))", sort.word());
            Some(symbol)
        })?;
        Some(Window::whole(items, bound, sort, length))
    }

    /// Its items' sort, the condition under which it is specified, its length, and its item at `j`.
    fn recipe(&mut self, whole: &Expr, j: &str) -> Option<(Sort, Option<String>, String, String)> {
        Some(match (whole, &whole.parts()[..]) {
            (Expr::Typed(inner, Type::Seq(item)), _) if **inner == Expr::Collection(Collection::Seq, Vec::new()) => {
                let sort = Sort::of(item)?;
                (sort, None, "0".to_owned(), if sort == Sort::Int { "0" } else { "false" }.to_owned())
            }
            (Expr::Typed(inner, _), _) => self.recipe(inner, j)?,
            (Expr::Collection(Collection::Seq, items), _) => {
                let items: Vec<String> = items.iter().map(|item| self.int(item)).collect::<Option<_>>()?;
                let item = items.iter().enumerate().fold("0".to_owned(), |rest, (at, item)| format!("(ite (= {j} {at}) {item} {rest})"));
                (Sort::Int, None, items.len().to_string(), item)
            }
            (Expr::Builtin(Builtin::Tabulate, _), [length, function @ Expr::Lambda(_, body)]) => {
                let length = self.int(length)?;
                let (symbol, item) = self.binding(&function.bound_names(), |this, symbols| (symbols.first().cloned(), this.encode(body)));
                // Its length is known even if its items have no mathematical value.
                let (sort, item) = match item {
                    Some(Encoded::Scalar(sort, item)) => (sort, format!("(let (({} {j})) {item})", symbol?)),
                    _ if matches!(**body, Expr::Unspecified(_)) => {
                        let (key, bound) = self.closure(body);
                        (Sort::Int, self.unknown(&key, &[bound, vec![j.to_owned()]].concat(), Sort::Int))
                    }
                    _ => return None,
                };
                (sort, Some(format!("(<= 0 {length})")), length, item)
            }
            (Expr::If(..), [test, yes, no]) => {
                let (test, yes, no) = (self.scalar(test, Sort::Bool)?, self.window(yes)?, self.window(no)?);
                let item = format!("(ite {test} {} {})", yes.inside(j), no.inside(j));
                (Some(yes.sort).filter(|sort| *sort == no.sort)?, None, format!("(ite {test} {} {})", yes.length, no.length), item)
            }
            (Expr::Binary(Operator::Add, ..), [a, b]) => {
                let (a, b) = (self.window(a)?, self.window(b)?);
                let item = format!("(ite (< {j} {}) {} {})", a.length, a.inside(j), b.inside(&format!("(- {j} {})", a.length)));
                (Some(a.sort).filter(|sort| *sort == b.sort)?, None, format!("(+ {} {})", a.length, b.length), item)
            }
            (Expr::Method(_, name, _), [rest, item]) if name.as_str() == "push" => {
                let rest = self.window(rest)?;
                let item = format!("(ite (< {j} {}) {} {})", rest.length, rest.inside(j), self.scalar(item, rest.sort)?);
                (rest.sort, None, format!("(+ {} 1)", rest.length), item)
            }
            (Expr::Method(_, name, _), [rest, at, item]) if name.as_str() == "update" => {
                let (rest, at) = (self.window(rest)?, self.int(at)?);
                let item = format!("(ite (= {j} {at}) {} {})", self.scalar(item, rest.sort)?, rest.inside(j));
                (rest.sort, Some(format!("(and (<= 0 {at}) (< {at} {}))", rest.length)), rest.length, item)
            }
            _ => return None,
        })
    }
}
