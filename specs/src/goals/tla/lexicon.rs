//! How TLA+ is spelt.

use crate::goals::tokens::Lexicon;

pub const LEXICON: Lexicon = Lexicon {
    line_comment: "\\*",
    has_block_comments: true,
    signs: "---- ==== -+-> <=> |-> >>_ ... == => =< <= >= /= /\\ \\/ << >> -> <- .. :: [] <> ~> ]_ :> @@ \
            ++ -- ** // ^^ %%",
    word,
    spelling,
};

const KEYWORDS: &str = "ASSUME CASE CHOOSE DOMAIN ELSE ENABLED EXCEPT FALSE IF IN INSTANCE LAMBDA LET \
    NEW OTHER PROVE RECURSIVE SUBSET THEN TRUE UNCHANGED UNION";

/// With a backslash it is an operator or a number, as `\in` and `\hFF` are.
fn word(text: &str) -> usize {
    let rest = text.strip_prefix('\\').unwrap_or(text);
    let end = rest.find(|letter: char| !letter.is_alphanumeric() && letter != '_');
    let letters = &rest[..end.unwrap_or(rest.len())];
    if letters.contains(char::is_alphabetic) { text.len() - rest.len() + letters.len() } else { 0 }
}

fn spelling(text: &str) -> Option<&'static str> {
    Some(match text {
        "\\A" | "\\forall" | "∀" => "\\A",
        "\\E" | "\\exists" | "∃" => "\\E",
        "\\in" | "∈" => "\\in",
        "\\notin" | "∉" => "\\notin",
        "\\land" | "∧" => "/\\",
        "\\lor" | "∨" => "\\/",
        "\\lnot" | "\\neg" | "¬" => "~",
        "⇒" | "⟹" => "=>",
        "\\equiv" | "≡" | "⇔" | "⟺" => "<=>",
        "/=" | "≠" => "#",
        "=<" | "\\leq" | "≤" => "<=",
        "\\geq" | "≥" => ">=",
        "\\div" | "÷" => "\\div",
        "\\mod" => "%",
        "\\cup" | "\\union" | "∪" => "\\cup",
        "\\cap" | "\\intersect" | "∩" => "\\cap",
        "\\subseteq" | "⊆" => "\\subseteq",
        "\\X" | "\\times" | "×" => "\\X",
        "\\o" | "\\circ" | "∘" => "\\o",
        "≜" => "==",
        "⟨" | "〈" => "<<",
        "⟩" | "〉" => ">>",
        "↦" | "⟼" => "|->",
        "→" | "⟶" => "->",
        "‥" => "..",
        "□" => "[]",
        "◇" => "<>",
        "∷" => "::",
        _ => return KEYWORDS.split(' ').find(|keyword| *keyword == text),
    })
}
