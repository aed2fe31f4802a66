//! Undoes what happens to a tool's output on its way into a file.

use std::sync::LazyLock;

use regex_lite::Regex;

/// As GitHub, GitLab, Jenkins and `ts` write them. `gh run view --log` puts the job and step first.
static TIME_STAMP: LazyLock<Regex> = LazyLock::new(|| {
    let clock = r"\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?";
    let time = format!(r"(?:\d{{4}}-\d\d-\d\d[T ]|[A-Z][a-z][a-z] [ \d]\d )?{clock}");
    let pattern = format!(
        r"^(?:[^\t]+\t[^\t]+\t\x{{feff}}?)?(?:\[{time}\]|{time}(?: \d\d[OE]\+?)?)(?: |\t|$)"
    );
    Regex::new(&pattern).expect("the pattern is valid")
});

/// The text has the same lines, without a byte-order mark, carriage returns, colour codes or time stamps.
pub fn clean(bytes: &[u8]) -> String {
    // A mark may say UTF-16, which PowerShell writes.
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let ending = if text.contains('\n') { '\n' } else { '\r' };
    let mut cleaned = String::with_capacity(text.len());
    for line in text.split_terminator(ending) {
        let line = anstream::adapter::strip_str(line).to_string();
        let start = line
            .contains(':')
            .then(|| TIME_STAMP.find(&line))
            .flatten()
            .map_or(0, |stamp| stamp.end());
        cleaned.extend([line[start..].trim_matches('\r'), "\n"]);
    }
    cleaned
}

#[cfg(test)]
mod tests {
    use super::clean;

    #[test]
    fn only_the_text_is_left() {
        let utf16 =
            Vec::from_iter("\u{feff}  a ∧\r\n\r\nb".encode_utf16().flat_map(u16::to_le_bytes));
        let forms: [&[u8]; 7] = [
            "\u{feff}  a ∧\r\n\r\nb\r\n".as_bytes(),
            "  \x1b[1;31ma\x1b[0m ∧\r\rb".as_bytes(),
            "2026-01-02T03:04:05.1234567Z   a ∧\n2026-01-02T03:04:05.1234567Z \n2026-01-02T03:04:05.1234567Z b".as_bytes(),
            "[2026-01-02T03:04:05.123Z]   a ∧\n[03:04:05]\n03:04:05 b".as_bytes(),
            "job\tRun it\t2026-01-02T03:04:05Z   a ∧\n\nJan  2 03:04:05 b".as_bytes(),
            "2026-01-02T03:04:05.123456Z 01O   a ∧\n\nb".as_bytes(),
            &utf16,
        ];
        for form in forms {
            assert_eq!(clean(form), "  a ∧\n\nb\n");
        }
    }
}
