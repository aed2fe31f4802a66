//! The sequents that PVS prints.

mod declaration;
mod expression;
mod theory;
mod transcript;
mod types;

use std::rc::Rc;

use super::problem::Result;
use super::statement::{Context, Declaration, Definitions, Hypothesis};
use super::term::{Bits, Class, Form, Logic, Number, Op, Sequence, Term};
use super::tokens::{Cursor, Lexicon, excerpt, lines};
use super::{Entry, Prover, Statement, add};
use transcript::Sequent;

const LEXICON: Lexicon = Lexicon {
    line_comment: "%",
    has_block_comments: false,
    signs: "<=> => <= >= /= := :: -> (# #) [# #] (: :) /\\ \\/ && ++ ** // ^^ << >> ==",
    word,
    spelling,
};

const KEYWORDS: &str = "AND CASES COND ELSE ELSIF ENDCASES ENDCOND ENDIF EXISTS FALSE FORALL IF IFF \
    IMPLIES IN LAMBDA LET MEASURE NOT OF OR RECURSIVE THEN TRUE TYPE WHEN WHERE WITH XOR";

/// A Skolem constant ends in `!` and a number.
fn word(text: &str) -> usize {
    if !text.starts_with(char::is_alphabetic) {
        return 0;
    }
    let end = text.find(|letter: char| !letter.is_alphanumeric() && !"_?".contains(letter));
    let mut end = end.unwrap_or(text.len());
    while let Some(rest) = text[end..].strip_prefix('!')
        && let digits @ 1.. = rest.bytes().take_while(u8::is_ascii_digit).count()
    {
        end += 1 + digits;
    }
    end
}

fn spelling(text: &str) -> Option<&'static str> {
    let is = |keyword: &str| keyword.eq_ignore_ascii_case(text);
    Some(match text {
        "&" | "&&" | "/\\" | "∧" => "AND",
        "\\/" | "∨" => "OR",
        "=>" | "⇒" => "IMPLIES",
        "<=>" | "⇔" => "IFF",
        "~" | "¬" => "NOT",
        "∀" => "FORALL",
        "∃" => "EXISTS",
        "λ" => "LAMBDA",
        "≠" => "/=",
        "≤" => "<=",
        "≥" => ">=",
        "‘" => "`",
        "∘" => "o",
        _ if is("NONEMPTY_TYPE") => "TYPE",
        _ => return KEYWORDS.split(' ').find(|keyword| is(keyword)),
    })
}

pub fn recognises(text: &str) -> bool {
    text.lines().any(transcript::is_turnstile)
}

pub fn read(text: &str) -> Result<Vec<Entry>> {
    let (lines, mut entries) = (lines(text), Vec::new());
    let above = lines.iter().take_while(|(_, line)| !transcript::starts_sequent(line)).count();
    let (context, hidden) = (theory::of_file(&lines[..above])?, Rc::new(theory::prelude()));
    for sequent in transcript::open_sequents(&lines)? {
        let (label, text) = (sequent.label.map(str::to_owned), excerpt(sequent.lines));
        let statement = statement(&sequent, &context, &hidden);
        add(&mut entries, Entry { label, place: sequent.place, text, statement })?;
    }
    Ok(entries)
}

fn statement(sequent: &Sequent, theory: &Context, hidden: &Rc<Definitions>) -> Result<Statement> {
    let (mut context, mut hypotheses, mut claims) = (theory.clone(), Vec::new(), Vec::new());
    for formula in sequent.formulas()? {
        let mut cursor = Cursor::new(&LEXICON, formula.lines, formula.start)?;
        cursor.domains = context.variables.clone();
        let term = expression::expression(&mut cursor)?;
        cursor.finish()?;
        if formula.number > 0 {
            claims.push(term);
            continue;
        }
        declare(&term, theory, &mut context)?;
        let label = formula.label.map_or(format!("antecedent {}", -formula.number), str::to_owned);
        let origin = format!("formula {} of the sequent", formula.number);
        hypotheses.push(Hypothesis { label, origin, term });
    }
    let (place, context, hidden) = (sequent.place, Rc::new(context), hidden.clone());
    Ok(Statement { prover: Prover::Pvs, place, context, hidden, hypotheses, claims })
}

/// Takes the type of a constant from what `typepred` has put among the antecedents.
fn declare(antecedent: &Term, theory: &Context, context: &mut Context) -> Result<()> {
    match antecedent.form() {
        Form::Op(Op::Logic(Logic::And), parts) => {
            parts.iter().try_for_each(|part| declare(part, theory, context))?;
        }
        Form::Call(predicate, arguments)
            if let [Some(name)] = Vec::from_iter(arguments.iter().map(Term::as_name))[..] =>
        {
            let class = match predicate.as_str() {
                _ if theory.declarations.contains_key(name) => return Ok(()),
                "integer_pred" | "integer?" => Class::Integers,
                "real_pred" | "rational_pred" if !context.declarations.contains_key(name) => {
                    Class::Reals
                }
                _ => return Ok(()),
            };
            let domain = Some(Term::op(Op::Type(class), [], antecedent.place())?);
            let declaration = Declaration { domain, ..Declaration::default() };
            context.declarations.insert(name.to_owned(), declaration);
        }
        _ => {}
    }
    Ok(())
}

/// `prelude.pvs` has the names that can be defined by these.
pub fn standard(name: &str, arity: usize) -> Option<Op> {
    Some(match (name, arity) {
        ("bool" | "boolean", 0) => Op::Type(Class::Booleans),
        ("int" | "integer", 0) => Op::Type(Class::Integers),
        ("nat" | "naturalnumber" | "nonneg_int", 0) => Op::Type(Class::Naturals),
        ("real" | "rat" | "rational" | "number" | "numfield" | "number_field", 0) => {
            Op::Type(Class::Reals)
        }
        ("min", 2) => Op::Number(Number::Min),
        ("max", 2) => Op::Number(Number::Max),
        ("abs", 1) => Op::Number(Number::Abs),
        ("floor", 1) => Op::Number(Number::Floor),
        ("ceiling", 1) => Op::Number(Number::Ceiling),
        ("expt", 2) => Op::Number(Number::Power),
        ("ndiv", 2) => Op::Number(Number::PositiveQuotient),
        ("nrem", 2) => Op::Number(Number::PositiveRemainder),
        ("bv2nat", 1) => Op::Bits(Bits::ToInt { is_signed: false }),
        ("bv2int", 1) => Op::Bits(Bits::ToInt { is_signed: true }),
        ("null" | "empty_seq", 0) => Op::Seq(Sequence::Of),
        ("length", 1) => Op::Seq(Sequence::Length),
        ("nth", 2) => Op::Seq(Sequence::Index),
        ("cons", 2) => Op::Seq(Sequence::Prepend),
        ("car", 1) => Op::Seq(Sequence::Head),
        ("cdr", 1) => Op::Seq(Sequence::Tail),
        ("null?", 1) => Op::Seq(Sequence::IsEmpty),
        ("cons?", 1) => Op::Seq(Sequence::IsNotEmpty),
        ("append", 2) | ("finseq_appl" | "list2finseq" | "finseq2list", 1) => {
            Op::Seq(Sequence::Concat)
        }
        ("reverse", 1) => Op::Seq(Sequence::Reverse),
        ("member", 2) => Op::Seq(Sequence::Has),
        _ => return None,
    })
}
