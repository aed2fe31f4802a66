//! Keeps text from users' code and witnesses from steering whatever shows it.

/// Controls, what reorders or breaks a line, and the two other characters that XML cannot hold.
fn is_unprintable(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}')
        || matches!(character, '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// Writes unprintable characters as Rust escapes, but for those that are `kept`.
pub fn printable_keeping(text: &str, kept: &[char]) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        match is_unprintable(character) && !kept.contains(&character) {
            true => shown.extend(character.escape_debug()),
            false => shown.push(character),
        }
    }
    shown
}

/// For a message, which may have several lines.
pub fn printable(text: &str) -> String {
    printable_keeping(text, &['\n'])
}

/// For a name, a path or a value.
pub fn printable_line(text: &str) -> String {
    printable_keeping(text, &[])
}

/// The same data. JSON's writers need escape only the ASCII controls, and the others can occur
/// nowhere but in its strings.
pub fn printable_json(document: &str) -> String {
    let mut shown = String::with_capacity(document.len());
    for character in document.chars() {
        match is_unprintable(character) && character > ' ' {
            true => shown += &format!("\\u{:04x}", u32::from(character)),
            false => shown.push(character),
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_unprintable_character_becomes_ascii_and_json_keeps_its_meaning() {
        let text: String = ('\0'..=char::MAX).filter(|&each| is_unprintable(each)).collect();
        let is_plain = |shown: &str| shown.chars().all(|each| each.is_ascii_graphic());
        assert!(is_plain(&printable_line(&text)));
        let json = printable_json(&serde_json::to_string(&text).unwrap());
        assert!(is_plain(&json));
        assert_eq!(serde_json::from_str::<String>(&json).unwrap(), text);
        assert_eq!(printable("é\t字\nשלום"), "é\\t字\nשלום");
    }
}
