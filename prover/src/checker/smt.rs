//! A sequent as SMT-LIB over integers and uninterpreted functions.
//!
//! Whatever the logic leaves unspecified is an uninterpreted function of what it is made from. A claim
//! that cannot be written at all is an uninterpreted predicate. So "unsatisfiable" holds for any meaning.

use std::collections::HashMap;
use std::fmt::Write;

use num_traits::Signed;
use refute_specs::notation::limits;
use refute_specs::program::Variable;
use refute_specs::{BigInt, Builtin, Expr, Name, Operator, Quantifier, Type};

use super::sequences::Window;
use super::{Arithmetic, Question};
use crate::definitions::{Definitions, application};
use crate::simplify::is_definite;
use crate::terms::is_nonlinear;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sort {
    Int,
    Bool,
}

#[derive(Clone)]
pub(super) enum Encoded {
    Scalar(Sort, String),
    Seq(Window),
}

pub(super) struct Encoder<'a> {
    definitions: &'a Definitions,
    arithmetic: Arithmetic,
    pub script: String,
    /// Free variables first, and then bound ones.
    pub scope: Vec<(Name, Encoded)>,
    free: usize,
    symbols: HashMap<String, String>,
    count: usize,
}

impl Sort {
    pub fn word(self) -> &'static str {
        if self == Self::Int { "Int" } else { "Bool" }
    }

    pub fn of(ty: &Type) -> Option<Self> {
        match ty {
            Type::Int => Some(Self::Int),
            Type::Bool => Some(Self::Bool),
            _ => None,
        }
    }
}

pub(super) fn number(value: &BigInt) -> String {
    if value.is_negative() { format!("(- {})", -value) } else { value.to_string() }
}

pub(super) fn applied(function: &str, arguments: &[String]) -> String {
    if arguments.is_empty() {
        function.to_owned()
    } else {
        format!("({function} {})", arguments.join(" "))
    }
}

impl<'a> Encoder<'a> {
    /// The script then asserts that the sequent is false.
    pub fn new(Question { sequent, definitions, arithmetic, .. }: Question<'a>) -> Self {
        let mut this = Self {
            definitions,
            arithmetic,
            script: String::new(),
            scope: Vec::new(),
            free: 0,
            symbols: HashMap::new(),
            count: 0,
        };
        sequent
            .variables
            .iter()
            .filter(|each| sequent.formulas().any(|formula| formula.mentions(&each.name)))
            .for_each(|variable| this.declare_variable(variable));
        this.free = this.scope.len();
        for fact in &sequent.hypotheses {
            let fact = this.claim(fact);
            this.assert(&fact);
        }
        let conclusion = this.claim(&sequent.conclusion);
        this.assert(&format!("(not {conclusion})"));
        this
    }

    fn declare_variable(&mut self, Variable { name, ty, limits }: &Variable) {
        let within = |value: &str| {
            limits
                .as_ref()
                .map(|(low, high)| format!("(<= {} {value} {})", number(low), number(high)))
        };
        let encoded = match ty {
            Type::Seq(item) if let Some(sort) = Sort::of(item) => {
                let (items, length) =
                    (self.declare(&[Sort::Int], sort), self.declare(&[], Sort::Int));
                self.assert(&format!("(<= 0 {length})"));
                if let Some(within) = within(&format!("({items} j)")) {
                    self.assert(&format!("(forall ((j Int)) (! {within} :pattern (({items} j))))"));
                }
                Encoded::Seq(Window::whole(items, Vec::new(), sort, length))
            }
            _ if let Some(sort) = Sort::of(ty) => {
                let symbol = self.declare(&[], sort);
                within(&symbol).inspect(|within| self.assert(within));
                Encoded::Scalar(sort, symbol)
            }
            _ => return,
        };
        self.scope.push((name.clone(), encoded));
    }

    pub fn assert(&mut self, fact: &str) {
        let _ = writeln!(self.script, "(assert {fact})");
    }

    pub fn fresh(&mut self) -> String {
        self.count += 1;
        format!("s{}", self.count)
    }

    pub fn declare(&mut self, inputs: &[Sort], output: Sort) -> String {
        let (symbol, inputs) =
            (self.fresh(), Vec::from_iter(inputs.iter().map(|sort| sort.word())));
        let _ = writeln!(
            self.script,
            "(declare-fun {symbol} ({}) {})",
            inputs.join(" "),
            output.word()
        );
        symbol
    }

    /// The same symbol for the same key. `make` is called the first time.
    pub fn once(
        &mut self,
        key: String,
        make: impl FnOnce(&mut Self) -> Option<String>,
    ) -> Option<String> {
        if let Some(known) = self.symbols.get(&key) {
            return Some(known.clone());
        }
        let symbol = make(self)?;
        self.symbols.insert(key, symbol.clone());
        Some(symbol)
    }

    /// An application of the uninterpreted function with this key, to integers.
    pub fn unknown(&mut self, key: &str, arguments: &[String], output: Sort) -> String {
        let symbol = self.once(key.to_owned(), |this| {
            Some(this.declare(&vec![Sort::Int; arguments.len()], output))
        });
        applied(&symbol.expect("it has been declared"), arguments)
    }

    /// The bound variables that an expression mentions, and a key for it as a function of them.
    pub fn closure(&mut self, whole: &Expr) -> (String, Vec<String>) {
        let bound = whole.free_names().into_iter().filter_map(|name| {
            match self.scope[self.free..].iter().rfind(|(own, _)| own == name)? {
                (_, Encoded::Scalar(_, symbol)) => Some((name, symbol.clone())),
                (_, Encoded::Seq(_)) => None,
            }
        });
        let (names, mut symbols): (Vec<_>, Vec<_>) = bound.unzip();
        if is_definite(whole) {
            return (format!("{names:?} {whole:?}"), symbols);
        }
        // What is unspecified may depend on any of them.
        symbols = self.scope[self.free..]
            .iter()
            .filter_map(|(_, encoded)| {
                if let Encoded::Scalar(_, symbol) = encoded { Some(symbol.clone()) } else { None }
            })
            .collect();
        (self.fresh(), symbols)
    }

    /// Whether a term is free of bound variables, whose symbols start so.
    pub fn is_ground(term: &str) -> bool {
        !term.contains("b!")
    }

    pub fn binding<T>(
        &mut self,
        names: &[&Name],
        work: impl FnOnce(&mut Self, &[String]) -> T,
    ) -> T {
        let (depth, symbols) =
            (self.scope.len(), Vec::from_iter(names.iter().map(|_| self.bound_symbol())));
        self.scope.extend(
            names
                .iter()
                .zip(&symbols)
                .map(|(&name, symbol)| (name.clone(), Encoded::Scalar(Sort::Int, symbol.clone()))),
        );
        let result = work(self, &symbols);
        self.scope.truncate(depth);
        result
    }

    pub fn bound_symbol(&mut self) -> String {
        format!("b!{}", self.fresh())
    }

    fn claim(&mut self, whole: &Expr) -> String {
        self.scalar(whole, Sort::Bool).unwrap_or_else(|| {
            let (key, bound) = self.closure(whole);
            self.unknown(&key, &bound, Sort::Bool)
        })
    }

    pub fn scalar(&mut self, whole: &Expr, wanted: Sort) -> Option<String> {
        match self.encode(whole)? {
            Encoded::Scalar(sort, text) if sort == wanted => Some(text),
            _ => None,
        }
    }

    pub fn int(&mut self, whole: &Expr) -> Option<String> {
        self.scalar(whole, Sort::Int)
    }

    pub fn encode(&mut self, whole: &Expr) -> Option<Encoded> {
        let (truth, int) =
            (|text| Encoded::Scalar(Sort::Bool, text), |text| Encoded::Scalar(Sort::Int, text));
        Some(match whole {
            Expr::Bool(value) => truth(value.to_string()),
            Expr::Int(value) => int(number(value)),
            Expr::Variable(name) => self.scope.iter().rfind(|(own, _)| own == name)?.1.clone(),
            Expr::Not(inner) => truth(format!("(not {})", self.claim(inner))),
            Expr::Negate(inner) => int(format!("(- {})", self.int(inner)?)),
            Expr::Binary(operator, a, b) => self.binary(whole, *operator, a, b)?,
            Expr::If(test, yes, no) => match (self.encode(yes)?, self.encode(no)?) {
                (Encoded::Scalar(sort, yes), Encoded::Scalar(same, no)) if sort == same => {
                    Encoded::Scalar(sort, format!("(ite {} {yes} {no})", self.claim(test)))
                }
                _ => Encoded::Seq(self.built(whole)?),
            },
            Expr::Quantified(
                quantifier @ (Quantifier::ForAll | Quantifier::Exists),
                binders,
                body,
            ) => {
                binders
                    .iter()
                    .all(|each| each.ty == Some(Type::Int) && each.within.is_none())
                    .then_some(())?;
                let word = if *quantifier == Quantifier::ForAll { "forall" } else { "exists" };
                truth(self.binding(&whole.bound_names(), |this, symbols| {
                    format!(
                        "({word} ({}) {})",
                        String::from_iter(symbols.iter().map(|symbol| format!("({symbol} Int)"))),
                        this.claim(body)
                    )
                }))
            }
            Expr::Builtin(Builtin::Tabulate, _) | Expr::Collection(..) | Expr::Typed(..) => {
                Encoded::Seq(self.built(whole)?)
            }
            Expr::Builtin(builtin, operands) => self.builtin(whole, *builtin, operands)?,
            _ if let Some((name, arguments)) = application(whole) => {
                self.call(&name, &arguments)?
            }
            Expr::Method(..) => self.method(whole)?,
            _ => return None,
        })
    }

    fn binary(&mut self, whole: &Expr, operator: Operator, a: &Expr, b: &Expr) -> Option<Encoded> {
        use Operator::*;
        let sign = match operator {
            And => "and",
            Or => "or",
            Implies => "=>",
            Iff | Equal => "=",
            NotEqual => "distinct",
            Less => "<",
            AtMost => "<=",
            Greater => ">",
            AtLeast => ">=",
            Add => "+",
            Subtract => "-",
            Multiply => "*",
        };
        if let And | Or | Implies | Iff = operator {
            return Some(Encoded::Scalar(
                Sort::Bool,
                format!("({sign} {} {})", self.claim(a), self.claim(b)),
            ));
        }
        let (sort, text) = match (operator, self.encode(a)?, self.encode(b)?) {
            (Equal, Encoded::Seq(a), Encoded::Seq(b)) => (Sort::Bool, self.equal(&a, &b)?),
            (NotEqual, Encoded::Seq(a), Encoded::Seq(b)) => {
                (Sort::Bool, format!("(not {})", self.equal(&a, &b)?))
            }
            (Add, Encoded::Seq(_), _) => return self.built(whole).map(Encoded::Seq),
            (Equal | NotEqual, Encoded::Scalar(sort, a), Encoded::Scalar(same, b))
                if sort == same =>
            {
                (Sort::Bool, format!("({sign} {a} {b})"))
            }
            (_, Encoded::Scalar(Sort::Int, a), Encoded::Scalar(Sort::Int, b)) => match operator {
                Multiply if is_nonlinear(whole) && self.arithmetic == Arithmetic::Linear => {
                    let [product, mirrored] = [[a.clone(), b.clone()], [b, a]]
                        .map(|operands| self.unknown("*", &operands, Sort::Int));
                    self.law(&format!("(= {product} {mirrored})"));
                    (Sort::Int, product)
                }
                Add | Subtract | Multiply => (Sort::Int, format!("({sign} {a} {b})")),
                _ => (Sort::Bool, format!("({sign} {a} {b})")),
            },
            _ => return None,
        };
        Some(Encoded::Scalar(sort, text))
    }

    /// Asserts what is always so, unless it is about a bound variable.
    pub fn law(&mut self, fact: &str) {
        if Self::is_ground(fact) {
            self.once(fact.to_owned(), |this| {
                this.assert(fact);
                Some(String::new())
            });
        }
    }

    fn builtin(&mut self, whole: &Expr, builtin: Builtin, operands: &[Expr]) -> Option<Encoded> {
        let encoded: Vec<Encoded> =
            operands.iter().map(|operand| self.encode(operand)).collect::<Option<_>>()?;
        let text = match (builtin, &encoded[..]) {
            (Builtin::ToInt, [Encoded::Scalar(Sort::Bool, value)]) => format!("(ite {value} 1 0)"),
            (_, [Encoded::Scalar(Sort::Int, a)]) => match builtin {
                Builtin::ToInt => a.clone(),
                Builtin::Abs => format!("(abs {a})"),
                Builtin::ToNatural => format!(
                    "(ite (< {a} 0) (abs {}) {a})",
                    self.unknown("nat", std::slice::from_ref(a), Sort::Int)
                ),
                Builtin::Wrap { bits, is_signed } => {
                    let (low, high) = limits(bits, is_signed);
                    let (modulus, low, high) =
                        (BigInt::from(1) << bits, number(&low), number(&high));
                    format!(
                        "(let ((x {a})) (ite (<= {low} x {high}) x (+ {low} (mod (- x {low}) {modulus}))))"
                    )
                }
                _ => return None,
            },
            (_, [Encoded::Scalar(Sort::Int, a), Encoded::Scalar(Sort::Int, b)]) => {
                self.operation(whole, builtin, [a.clone(), b.clone()])?
            }
            (
                Builtin::BitAnd | Builtin::BitOr | Builtin::BitXor,
                [Encoded::Scalar(Sort::Bool, a), Encoded::Scalar(Sort::Bool, b)],
            ) => {
                return Some(Encoded::Scalar(
                    Sort::Bool,
                    format!("({} {a} {b})", &format!("{builtin:?}").to_lowercase()[3..]),
                ));
            }
            _ => return None,
        };
        Some(Encoded::Scalar(Sort::Int, text))
    }

    fn operation(
        &mut self,
        whole: &Expr,
        builtin: Builtin,
        operands: [String; 2],
    ) -> Option<String> {
        let (own, [a, b]) =
            (self.unknown(&format!("{builtin:?}"), &operands, Sort::Int), &operands);
        let law = match (builtin, &whole.parts()[..]) {
            (Builtin::Min, _) => return Some(format!("(let ((x {a}) (y {b})) (ite (< y x) y x))")),
            (Builtin::Max, _) => return Some(format!("(let ((x {a}) (y {b})) (ite (< x y) y x))")),
            (Builtin::Quotient | Builtin::Remainder, _)
                if is_nonlinear(whole) && self.arithmetic == Arithmetic::Linear =>
            {
                return Some(own);
            }
            (Builtin::Quotient, _) => return Some(format!("(div {a} {b})")),
            (Builtin::Remainder, _) => return Some(format!("(mod {a} {b})")),
            (Builtin::BitAnd, _) => {
                format!("(=> (and (<= 0 {a}) (<= 0 {b})) (and (<= 0 {own} {a}) (<= {own} {b})))")
            }
            (Builtin::BitOr, _) => format!(
                "(=> (and (<= 0 {a}) (<= 0 {b})) (and (<= {a} {own} (+ {a} {b})) (<= {b} {own})))"
            ),
            (Builtin::BitXor, _) => format!(
                "(=> (and (<= 0 {a}) (<= 0 {b})) (and (<= 0 {own} (+ {a} {b})) (= (= {own} 0) (= {a} {b}))))"
            ),
            (Builtin::Power, [Expr::Int(base), _]) if base.bits() <= 8 => {
                let rows = (0..=128).map(|exponent| {
                    format!("(=> (= {b} {exponent}) (= {own} {}))", number(&base.pow(exponent)))
                });
                format!("(and {})", String::from_iter(rows))
            }
            (Builtin::Power, _) => {
                format!("(and (=> (= {b} 0) (= {own} 1)) (=> (= {b} 1) (= {own} {a})))")
            }
            _ => return None,
        };
        self.law(&law);
        Some(own)
    }

    /// Each choice of sequences has a function of its own, over the ends of their windows.
    fn call(&mut self, name: &str, arguments: &[&Expr]) -> Option<Encoded> {
        let (output, mut key, mut values) =
            (Sort::of(&self.definitions.get(name)?.output)?, format!("call {name}"), Vec::new());
        for argument in arguments {
            match self.encode(argument)? {
                Encoded::Scalar(sort, value) => {
                    key += &format!(" {}", sort.word());
                    values.push(if sort == Sort::Bool {
                        format!("(ite {value} 1 0)")
                    } else {
                        value
                    });
                }
                Encoded::Seq(window) => {
                    key += &format!(" {}", window.items);
                    values.extend(window.numbers());
                }
            }
        }
        Some(Encoded::Scalar(output, self.unknown(&key, &values, output)))
    }
}
