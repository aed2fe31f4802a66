//! From text to the tree.

use std::fmt;

use super::{BUILTIN_METHODS, COUNT, Grip, INFIXES, Infix, SUM, limits};
use crate::{
    BigInt, Builtin, Collection, Constructor, Expr, Member, Name, Operator, Quantifier, Type,
};

/// The text may come from a model, and all that reads the tree recurses.
const LONGEST: usize = 20_000;
const DEEPEST: usize = 100;
const SIGNS: &str =
    "<==> ==> ..= || && == != <= >= :: .. < > | ^ & + - * / % ! . , : @ ( ) [ ] { }";
/// With how many arguments follow the receiver.
const METHODS: [(&str, usize); 18] = [
    ("len", 0),
    ("is_empty", 0),
    ("first", 0),
    ("last", 0),
    ("take", 1),
    ("skip", 1),
    ("subrange", 2),
    ("drop_first", 0),
    ("drop_last", 0),
    ("push", 1),
    ("update", 2),
    ("contains", 1),
    ("count", 1),
    ("sum", 0),
    ("is_some", 0),
    ("is_none", 0),
    ("is_ok", 0),
    ("is_err", 0),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mistake {
    /// In characters, from one.
    pub column: usize,
    pub message: String,
}

impl fmt::Display for Mistake {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for Mistake {}

type Result<T> = std::result::Result<T, Mistake>;

pub fn parse(text: &str) -> Result<Expr> {
    Parser::whole(text, |parser| parser.expression(Grip::Loose))
}

/// `int`, `bool` or `Seq<..>`.
pub fn parse_type(text: &str) -> Result<Type> {
    Parser::whole(text, Parser::ty)
}

struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
    depth: usize,
}

/// The width and the sign of `u8` and its like.
fn machine_type(word: &str) -> Option<(u32, bool)> {
    let (sign, size) = word.split_at_checked(1).filter(|(sign, _)| ["u", "i"].contains(sign))?;
    let bits = if size == "size" { usize::BITS } else { size.parse().ok()? };
    [8, 16, 32, 64, 128].contains(&bits).then_some((bits, sign == "i"))
}

impl<'a> Parser<'a> {
    fn whole<T>(text: &'a str, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let mut parser = Self { text, rest: text.trim_start(), depth: 0 };
        if text.len() > LONGEST {
            return Err(parser.mistake(format!("it is longer than {LONGEST} bytes")));
        }
        let value = read(&mut parser)?;
        if parser.rest.is_empty() { Ok(value) } else { Err(parser.expected("the end")) }
    }

    fn mistake(&self, message: String) -> Mistake {
        let column = self.text[..self.text.len() - self.rest.len()].chars().count() + 1;
        Mistake { column, message }
    }

    fn expected(&self, what: &str) -> Mistake {
        self.mistake(match self.peek() {
            "" => format!("expected {what}, but the text ends"),
            found => format!("expected {what}, not `{}`", found.escape_debug()),
        })
    }

    fn peek(&self) -> &'a str {
        let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
        let length = match self.rest.find(|letter| !is_word(letter)).unwrap_or(self.rest.len()) {
            0 => (SIGNS.split(' ').find(|sign| self.rest.starts_with(sign)))
                .map_or(self.rest.ceil_char_boundary(1), str::len),
            word => word,
        };
        &self.rest[..length]
    }

    fn next(&mut self) -> &'a str {
        let token = self.peek();
        self.rest = self.rest[token.len()..].trim_start();
        token
    }

    fn takes(&mut self, token: &str) -> bool {
        self.peek() == token && !self.next().is_empty()
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        if self.takes(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    fn word(&mut self) -> Result<&'a str> {
        match self.peek().starts_with(|first: char| first.is_alphabetic() || first == '_') {
            true => Ok(self.next()),
            false => Err(self.expected("a name")),
        }
    }

    fn deepen(&mut self) -> Result<()> {
        self.depth += 1;
        match self.depth > DEEPEST {
            true => Err(self.mistake(format!("it is nested more than {DEEPEST} deep"))),
            false => Ok(()),
        }
    }

    fn ty(&mut self) -> Result<Type> {
        self.deepen()?;
        if self.takes("int") {
            Ok(Type::Int)
        } else if self.takes("bool") {
            Ok(Type::Bool)
        } else if self.takes("Seq") && self.takes("<") {
            let item = self.ty()?;
            self.expect(">").map(|()| Type::Seq(item.into()))
        } else {
            Err(self.expected("`int`, `bool` or `Seq<int>`"))
        }
    }

    fn expression(&mut self, least: Grip) -> Result<Expr> {
        let outer = self.depth;
        let mut left = self.operand()?;
        // The right side of the latest comparison, which the next one in a chain starts with.
        let mut middle: Option<Expr> = None;
        loop {
            if least <= Grip::Cast && self.takes("as") {
                left = Expr::Builtin(self.cast()?, vec![left]);
                continue;
            }
            let found =
                INFIXES.iter().find(|(sign, _, grips)| *sign == self.peek() && grips[0] >= least);
            let Some(&(_, infix, [grip, _, right])) = found else { break };
            self.next();
            self.deepen()?;
            let right = self.expression(right)?;
            let earlier =
                std::mem::replace(&mut middle, (grip == Grip::Comparison).then(|| right.clone()));
            left = match (infix, earlier.filter(|_| grip == Grip::Comparison)) {
                (Infix::Operator(operator), Some(earlier)) => {
                    Expr::all([left, earlier.binary(operator, right)])
                }
                (Infix::Operator(operator), None) => left.binary(operator, right),
                (Infix::Builtin(builtin), _) => Expr::Builtin(builtin, vec![left, right]),
            };
        }
        self.depth = outer;
        Ok(left)
    }

    fn cast(&mut self) -> Result<Builtin> {
        self.deepen()?;
        let builtin = match self.peek() {
            "int" => Builtin::ToInt,
            "nat" => Builtin::ToNatural,
            word if let Some((bits, is_signed)) = machine_type(word) => {
                Builtin::Wrap { bits, is_signed }
            }
            _ => return Err(self.expected("an integer type")),
        };
        self.next();
        Ok(builtin)
    }

    fn operand(&mut self) -> Result<Expr> {
        self.deepen()?;
        if self.takes("!") {
            return Ok(self.operand()?.negated());
        } else if self.takes("-") {
            return Ok(match self.operand()? {
                Expr::Int(value) => Expr::Int(-value),
                other => Expr::Negate(other.into()),
            });
        } else if self.takes("*") || self.takes("&") {
            // References leave no trace in a value.
            return self.operand();
        }
        let mut value = self.primary()?;
        loop {
            value = match self.peek() {
                "." => self.member(value)?,
                "[" => self.part(value)?,
                "@" => self.expect("@").map(|()| value)?,
                _ => return Ok(value),
            };
            self.deepen()?;
        }
    }

    fn list(&mut self, close: &str) -> Result<Vec<Expr>> {
        let mut items = Vec::new();
        while !self.takes(close) {
            items.push(self.expression(Grip::Loose)?);
            if self.peek() != close {
                self.expect(",")?;
            }
        }
        Ok(items)
    }

    fn member(&mut self, owner: Expr) -> Result<Expr> {
        self.expect(".")?;
        if let Ok(number) = self.peek().parse() {
            self.next();
            return Ok(Expr::Field(owner.into(), Member::Numbered(number)));
        }
        let unknown =
            self.mistake(format!("a specification has no method `{}`", self.peek().escape_debug()));
        let name = self.word()?;
        if !self.takes("(") {
            return Ok(Expr::Field(owner.into(), Member::Named(Name::new(name))));
        }
        let arguments = self.list(")")?;
        let builtin = BUILTIN_METHODS
            .iter()
            .find(|(own, _, count)| (*own, *count) == (name, arguments.len()));
        match builtin {
            Some(&(_, builtin, _)) => Ok(Expr::Builtin(builtin, [vec![owner], arguments].concat())),
            None if METHODS.contains(&(name, arguments.len())) => Ok(owner.method(
                [COUNT, SUM].into_iter().find(|own| own[2..] == *name).unwrap_or(name),
                arguments,
            )),
            None => Err(unknown),
        }
    }

    /// An item or a stretch of a sequence.
    fn part(&mut self, whole: Expr) -> Result<Expr> {
        self.expect("[")?;
        let end = |parser: &mut Self| match parser.peek() {
            ".." | "..=" | "]" => Ok(None),
            _ => parser.expression(Grip::Loose).map(Some),
        };
        let start = end(self)?;
        let part = match (start, self.peek()) {
            (start, dots @ (".." | "..=")) => {
                self.next();
                let past = |last: Expr| {
                    if dots == ".." { last } else { last.binary(Operator::Add, Expr::int(1)) }
                };
                match (start, end(self)?.map(past)) {
                    (None, None) => whole,
                    (None, Some(end)) => whole.method("take", vec![end]),
                    (Some(start), None) => whole.method("skip", vec![start]),
                    (Some(start), Some(end)) => whole.method("subrange", vec![start, end]),
                }
            }
            (Some(index), _) => whole.method("index", vec![index]),
            (None, _) => return Err(self.expected("an index")),
        };
        self.expect("]").map(|()| part)
    }

    fn primary(&mut self) -> Result<Expr> {
        if self.peek().starts_with(|first: char| first.is_ascii_digit()) {
            return self.number();
        } else if self.takes("(") {
            let mut items = self.list(")")?;
            return Ok(if items.len() == 1 { items.remove(0) } else { Expr::Tuple(items) });
        }
        let word = self.word().map_err(|_| self.expected("an expression"))?;
        let holding = |parser: &mut Self, constructor: Constructor| {
            parser.expect("(")?;
            let fields = vec![(Member::Numbered(0), parser.expression(Grip::Loose)?)];
            parser.expect(")").map(|()| Expr::Construct(constructor, fields, None))
        };
        match word {
            "true" | "false" => Ok(Expr::Bool(word == "true")),
            "forall" => self.quantified(Quantifier::ForAll),
            "exists" => self.quantified(Quantifier::Exists),
            "if" => self.choice(),
            "None" => Ok(Expr::Construct(Constructor::None, Vec::new(), None)),
            "Some" => holding(self, Constructor::Some),
            "Ok" => holding(self, Constructor::Ok),
            "Err" => holding(self, Constructor::Err),
            "seq" if self.takes("!") => {
                self.expect("[")?;
                Ok(Expr::Collection(Collection::Seq, self.list("]")?))
            }
            _ if self.takes("::") => self.associated(word),
            _ if self.takes("(") => Ok(Expr::Call(Name::new(word), self.list(")")?)),
            _ => Ok(Expr::Variable(Name::new(word))),
        }
    }

    fn number(&mut self) -> Result<Expr> {
        let token = self.peek().replace('_', "");
        let suffix = token.find(['u', 'i']).filter(|&at| machine_type(&token[at..]).is_some());
        let digits = &token[..suffix.unwrap_or(token.len())];
        let (digits, radix) = match digits.split_at_checked(2) {
            Some(("0x", digits)) => (digits, 16),
            Some(("0b", digits)) => (digits, 2),
            _ => (digits, 10),
        };
        let value = BigInt::parse_bytes(digits.as_bytes(), radix)
            .ok_or_else(|| self.expected("a number"))?;
        self.next();
        Ok(Expr::Int(value))
    }

    /// What follows `owner::`.
    fn associated(&mut self, owner: &str) -> Result<Expr> {
        match (machine_type(owner).map(|(bits, is_signed)| limits(bits, is_signed)), self.peek()) {
            (Some((least, _)), "MIN") => self.expect("MIN").map(|()| Expr::Int(least)),
            (Some((_, most)), "MAX") => self.expect("MAX").map(|()| Expr::Int(most)),
            (_, "new") if owner == "Seq" => {
                ["new", "("].iter().try_for_each(|token| self.expect(token))?;
                let length = self.expression(Grip::Loose)?;
                [",", "|"].iter().try_for_each(|token| self.expect(token))?;
                let index = Name::new(self.word()?);
                self.expect("|")?;
                let item = Expr::Lambda(
                    vec![(index, Some(Type::Int))],
                    self.expression(Grip::Loose)?.into(),
                );
                self.expect(")").map(|()| Expr::Builtin(Builtin::Tabulate, vec![length, item]))
            }
            _ => {
                Err(self
                    .mistake("a specification has no paths but those like `u8::MAX`".to_owned()))
            }
        }
    }

    fn quantified(&mut self, quantifier: Quantifier) -> Result<Expr> {
        self.expect("|")?;
        let (mut names, mut guards) = (Vec::new(), Vec::new());
        loop {
            let name = Name::new(self.word()?);
            let (least, most) = match self.takes(":").then(|| self.cast()).transpose()? {
                Some(Builtin::ToNatural) => (Some(BigInt::ZERO), None),
                Some(Builtin::Wrap { bits, is_signed }) => {
                    let (least, most) = limits(bits, is_signed);
                    (Some(least), Some(most))
                }
                _ => (None, None),
            };
            guards.extend(
                least.map(|least| Expr::Int(least).binary(Operator::AtMost, Expr::variable(&name))),
            );
            guards.extend(
                most.map(|most| Expr::variable(&name).binary(Operator::AtMost, Expr::Int(most))),
            );
            names.push(name);
            if !self.takes(",") {
                break;
            }
        }
        self.expect("|")?;
        let body = self.expression(Grip::Loose)?;
        let joint =
            if quantifier == Quantifier::ForAll { Operator::Implies } else { Operator::And };
        let body = if guards.is_empty() { body } else { Expr::all(guards).binary(joint, body) };
        Ok(body.quantified(quantifier, &names))
    }

    fn choice(&mut self) -> Result<Expr> {
        self.deepen()?;
        let block = |parser: &mut Self| {
            parser.expect("{")?;
            let value = parser.expression(Grip::Loose)?;
            parser.expect("}").map(|()| value)
        };
        let (test, yes) = (self.expression(Grip::Loose)?, block(self)?);
        self.expect("else")?;
        Ok(test.choice(yes, if self.takes("if") { self.choice() } else { block(self) }?))
    }
}
