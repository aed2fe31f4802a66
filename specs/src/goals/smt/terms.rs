//! SMT-LIB's terms and sorts.

use std::rc::Rc;

use super::sexpr::Sexpr;
use crate::Operator::{self, *};
use crate::goals::problem::{Result, quoted};
use crate::goals::term::{
    Binding, Bits, Bound, Case, Class, Definition, Form, Logic, Number, Op, Sequence, Term,
};

/// Sorts have names of their own, apart from those of functions. No symbol has a bar in it.
pub fn sort_name(symbol: &str) -> String {
    format!("|{symbol}|")
}

pub fn sort(sexpr: &Sexpr) -> Result<Term> {
    let (head, arguments) = sexpr.parts().and_then(<[_]>::split_first).unwrap_or((sexpr, &[]));
    let class = match (head.symbol()?, arguments) {
        ("Bool", []) => Class::Booleans,
        ("Int", []) => Class::Integers,
        ("Real", []) => Class::Reals,
        ("_", [name, width]) if name.text == "BitVec" => Class::BitVectors(width.numeral()?),
        ("_", [name, ..]) => return Ok(Term::name(&sort_name(name.text), sexpr.place)),
        ("Seq", [item]) => return Term::op(Op::Type(Class::Sequences), [sort(item)?], sexpr.place),
        (name, _) => {
            let arguments = arguments.iter().map(sort).collect::<Result<_>>()?;
            return Term::new(Form::Call(sort_name(name), arguments), sexpr.place);
        }
    };
    Term::op(Op::Type(class), [], sexpr.place)
}

pub fn bounds(list: &[Sexpr]) -> Result<Vec<Bound>> {
    let bound = |each: &Sexpr| match each.parts() {
        Some([name, its]) => {
            Ok(Bound { name: name.symbol()?.to_owned(), domain: Some(sort(its)?) })
        }
        _ => Err(each.expected("a name and a sort")),
    };
    list.iter().map(bound).collect()
}

/// What `:named` calls it.
pub fn name_of<'a>(sexpr: &Sexpr<'a>) -> Option<&'a str> {
    let parts = sexpr.parts().filter(|parts| parts.first().is_some_and(|head| head.text == "!"))?;
    parts.windows(2).find(|pair| pair[0].text == ":named")?[1].symbol().ok()
}

pub fn term(sexpr: &Sexpr) -> Result<Term> {
    let place = sexpr.place;
    let Some(parts) = sexpr.parts() else { return atom(sexpr) };
    let [head, rest @ ..] = parts else { return Err(sexpr.expected("a term")) };
    match (head.text, rest) {
        ("!", [inner, ..]) => term(inner),
        ("as", [inner, its]) => Term::op(Op::Ascribe, [term(inner)?, sort(its)?], place),
        ("_", [value, width]) if let Some(digits) = value.text.strip_prefix("bv") => {
            bit_vector(digits, 10, width.numeral()? as usize, sexpr)
        }
        ("forall" | "exists", [variables, body]) => {
            let binding = if head.text == "forall" { Binding::ForAll } else { Binding::Exists };
            Term::bind(binding, bounds(variables.list("a list of variables")?)?, term(body)?, place)
        }
        ("let", [bindings, body]) => {
            let definition = |each: &Sexpr| match each.parts() {
                Some([name, value]) => {
                    Ok(Rc::new(Definition::new(name.symbol()?, Vec::new(), term(value)?)))
                }
                _ => Err(each.expected("a name and a term")),
            };
            let definitions = bindings.list("a list of bindings")?.iter().map(definition);
            Term::new(Form::Let(definitions.collect::<Result<_>>()?, term(body)?), place)
        }
        ("match", [subject, cases]) => {
            let cases = cases.list("a list of cases")?.iter().map(case).collect::<Result<_>>()?;
            Term::new(Form::Match(term(subject)?, cases), place)
        }
        (_, []) => Err(sexpr.expected("arguments")),
        _ => applied(head, rest.iter().map(term).collect::<Result<_>>()?, sexpr),
    }
}

fn atom(sexpr: &Sexpr) -> Result<Term> {
    let Sexpr { text, place, .. } = *sexpr;
    let is_number = |text: &str| text.starts_with(|first: char| first.is_ascii_digit());
    if let Some(digits) = text.strip_prefix("#x") {
        bit_vector(digits, 16, digits.len() * 4, sexpr)
    } else if let Some(digits) = text.strip_prefix("#b") {
        bit_vector(digits, 2, digits.len(), sexpr)
    } else if is_number(text) {
        Term::number(text, 10, place)
    } else if let Some(digits) =
        text.strip_prefix('-').filter(|it| is_number(it) && it.contains('.'))
    {
        // The standard has no negative decimals, but Z3 takes them.
        Term::op(Op::Number(Number::Subtract), [Term::number(digits, 10, place)?], place)
    } else if text.starts_with('"') {
        Err(place.problem("strings are not supported"))
    } else if ["true", "false"].contains(&text) {
        Term::new(Form::Bool(text == "true"), place)
    } else {
        Ok(Term::name(sexpr.symbol()?, place))
    }
}

fn bit_vector(digits: &str, radix: u32, width: usize, sexpr: &Sexpr) -> Result<Term> {
    let op = Op::Bits(Bits::FromInt(width.try_into().unwrap_or(u32::MAX)));
    Term::op(op, [Term::number(digits, radix, sexpr.place)?], sexpr.place)
}

/// A bare name is read as a constructor. The lowering makes it a variable if there is none such.
fn case(sexpr: &Sexpr) -> Result<Case> {
    let Some([pattern, value]) = sexpr.parts() else {
        return Err(sexpr.expected("a pattern and a term"));
    };
    let (head, names) = pattern.parts().and_then(<[_]>::split_first).unwrap_or((pattern, &[]));
    let names = names.iter().map(|name| name.symbol().map(str::to_owned)).collect::<Result<_>>()?;
    Ok(Case { constructor: Some(head.symbol()?.to_owned()), names, value: term(value)? })
}

fn applied(head: &Sexpr, arguments: Vec<Term>, whole: &Sexpr) -> Result<Term> {
    let place = whole.place;
    let (name, indices) = match (head.parts(), &arguments[..]) {
        (None, [only]) if head.text == "is_int" => {
            let integers = Term::op(Op::Type(Class::Integers), [], place)?;
            return Term::op(Op::Set(crate::goals::term::Set::In), [only.clone(), integers], place);
        }
        (None, _) => {
            return Term::new(Form::Call(head.symbol()?.to_owned(), arguments), head.place);
        }
        (Some([mark, function, its]), _) if mark.text == "as" => {
            return Term::op(
                Op::Ascribe,
                [applied(function, arguments, whole)?, sort(its)?],
                place,
            );
        }
        (Some([mark, name, indices @ ..]), _) if mark.text == "_" => (name.text, indices),
        _ => return Err(head.expected("a function")),
    };
    let bits = match (name, indices, &arguments[..]) {
        ("is", [constructor], [only]) => {
            // Z3 prints the constructor with its signature.
            let constructor = constructor.parts().and_then(<[_]>::first).unwrap_or(constructor);
            return Term::new(Form::Is(constructor.symbol()?.to_owned(), only.clone()), place);
        }
        ("divisible", [divisor], [only]) => {
            let rest =
                Term::op(Op::Number(Number::Remainder), [only.clone(), atom(divisor)?], place)?;
            return Term::op(Op::Compare(Equal), [rest, Term::number("0", 10, place)?], place);
        }
        ("extract", [high, low], _) => Bits::Extract { high: high.numeral()?, low: low.numeral()? },
        ("zero_extend" | "sign_extend", [by], _) => {
            Bits::Extend { by: by.numeral()?, is_signed: name == "sign_extend" }
        }
        ("rotate_left" | "rotate_right", [by], _) => {
            Bits::Rotate { by: by.numeral()?, is_left: name == "rotate_left" }
        }
        ("repeat", [count], _) => Bits::Repeat(count.numeral()?),
        ("int2bv" | "int_to_bv" | "nat2bv", [width], _) => Bits::FromInt(width.numeral()?),
        _ => return Err(head.place.problem(format!("{} is not supported", quoted(head.text)))),
    };
    Term::op(Op::Bits(bits), arguments, place)
}

pub fn standard(name: &str) -> Option<Op> {
    Some(match name {
        "not" => Op::Logic(Logic::Not),
        "and" => Op::Logic(Logic::And),
        "or" => Op::Logic(Logic::Or),
        "xor" => Op::Logic(Logic::Xor),
        "=>" | "implies" => Op::Logic(Logic::Implies),
        "ite" => Op::If,
        "distinct" => Op::Distinct,
        "=" => Op::Compare(Equal),
        "<" => Op::Compare(Less),
        "<=" => Op::Compare(AtMost),
        ">" => Op::Compare(Greater),
        ">=" => Op::Compare(AtLeast),
        "+" => Op::Number(Number::Add),
        "-" => Op::Number(Number::Subtract),
        "*" => Op::Number(Number::Multiply),
        "/" => Op::Number(Number::Divide),
        "div" => Op::Number(Number::Quotient),
        "mod" => Op::Number(Number::Remainder),
        "^" => Op::Number(Number::Power),
        "abs" => Op::Number(Number::Abs),
        "to_int" => Op::Number(Number::Floor),
        "to_real" => Op::Number(Number::ToRatio),
        "seq.empty" | "seq.unit" => Op::Seq(Sequence::Of),
        "seq.len" => Op::Seq(Sequence::Length),
        "seq.nth" => Op::Seq(Sequence::Index),
        "seq.++" => Op::Seq(Sequence::Concat),
        "seq.rev" => Op::Seq(Sequence::Reverse),
        "seq.extract" => Op::Seq(Sequence::Extract),
        "seq.at" => Op::Seq(Sequence::At),
        "seq.prefixof" => Op::Seq(Sequence::IsPrefix),
        "seq.suffixof" => Op::Seq(Sequence::IsSuffix),
        "seq.contains" => Op::Seq(Sequence::IsPart),
        _ => Op::Bits(on_bits(name)?),
    })
}

fn on_bits(name: &str) -> Option<Bits> {
    let is_signed = name.starts_with("bvs");
    let compare = |operator: Operator| Bits::Compare { operator, is_signed };
    let overflows = |operator: Operator| Bits::Overflows { operator, is_signed };
    Some(match name {
        "bv2nat" | "bv2int" | "ubv_to_int" => Bits::ToInt { is_signed: false },
        "sbv_to_int" => Bits::ToInt { is_signed: true },
        "concat" => Bits::Concat,
        "bvnot" => Bits::Not,
        "bvneg" => Bits::Negate,
        "bvand" => Bits::And,
        "bvor" => Bits::Or,
        "bvxor" => Bits::Xor,
        "bvnand" => Bits::Nand,
        "bvnor" => Bits::Nor,
        "bvxnor" => Bits::Xnor,
        "bvcomp" => Bits::Same,
        "bvadd" => Bits::Wrapping(Add),
        "bvsub" => Bits::Wrapping(Subtract),
        "bvmul" => Bits::Wrapping(Multiply),
        "bvudiv" | "bvsdiv" => Bits::Quotient { is_signed },
        "bvurem" | "bvsrem" => Bits::Remainder { is_signed },
        "bvsmod" => Bits::Modulo,
        "bvshl" => Bits::ShiftLeft,
        "bvlshr" | "bvashr" => Bits::ShiftRight { is_signed: name == "bvashr" },
        "bvult" | "bvslt" => compare(Less),
        "bvule" | "bvsle" => compare(AtMost),
        "bvugt" | "bvsgt" => compare(Greater),
        "bvuge" | "bvsge" => compare(AtLeast),
        "bvuaddo" | "bvsaddo" => overflows(Add),
        "bvusubo" | "bvssubo" => overflows(Subtract),
        "bvumulo" | "bvsmulo" => overflows(Multiply),
        _ => return None,
    })
}
