//! Parses the query of a URL, such as `q=caf%C3%A9+au+lait&page=2`.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    /// A `%` is not followed by two hexadecimal digits.
    BadEscape,
    /// The decoded bytes are not UTF-8.
    NotText,
}

/// Each key with its value, which is empty if there is no `=`.
pub fn parse(query: &str) -> Result<Vec<(String, String)>, Error> {
    let mut pairs = Vec::new();
    for field in query.as_bytes().split(|&byte| byte == b'&') {
        if field.is_empty() {
            continue;
        }
        let (key, value) = match field.iter().position(|&byte| byte == b'=') {
            Some(equals) => (&field[..equals], &field[equals + 1..]),
            None => (field, &[][..]),
        };
        pairs.push((decode(key)?, decode(value)?));
    }
    Ok(pairs)
}

fn decode(encoded: &[u8]) -> Result<String, Error> {
    let mut decoded = Vec::with_capacity(encoded.len());
    let mut at = 0;
    while at < encoded.len() {
        match encoded[at] {
            b'%' if at + 2 > encoded.len() => return Err(Error::BadEscape),
            b'%' => {
                decoded.push(digit(encoded[at + 1])? * 16 + digit(encoded[at + 2])?);
                at += 2;
            }
            b'+' => decoded.push(b' '),
            byte => decoded.push(byte),
        }
        at += 1;
    }
    String::from_utf8(decoded).map_err(|_| Error::NotText)
}

fn digit(byte: u8) -> Result<u8, Error> {
    match byte {
        b'0'..=b'9' => Ok(byte - b'0'),
        b'a'..=b'f' => Ok(byte - b'a' + 10),
        b'A'..=b'F' => Ok(byte - b'A' + 10),
        _ => Err(Error::BadEscape),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decodes_keys_and_values() {
        let pairs = parse("q=caf%C3%A9+au+lait&&raw").unwrap();
        assert_eq!(pairs[0], ("q".to_owned(), "café au lait".to_owned()));
        assert_eq!(pairs[1..], [("raw".to_owned(), String::new())]);
    }

    #[test]
    fn refuses_bad_escapes() {
        assert_eq!(parse("q=100%"), Err(Error::BadEscape));
        assert_eq!(parse("q=%zz"), Err(Error::BadEscape));
        assert_eq!(parse("q=%FF"), Err(Error::NotText));
    }
}
