//! The structure in what a model says.

use serde_json::{Deserializer, Value};

/// Each try may read the whole reply.
const MOST_TRIES: usize = 256;

/// The longest JSON object in a reply, whatever prose or code fence is around it. What a
/// reasoning model thinks aloud is passed over.
pub fn json_in(reply: &str) -> Option<Value> {
    let mut rest = reply.rsplit_once("</think>").map_or(reply, |(_, answer)| answer);
    let mut longest = (0, None);
    for _ in 0..MOST_TRIES {
        let Some(start) = rest.find('{') else { break };
        let mut values = Deserializer::from_str(&rest[start..]).into_iter::<Value>();
        let object = values.next().and_then(Result::ok);
        let length = if object.is_some() { values.byte_offset() } else { 1 };
        if object.is_some() && length >= longest.0 {
            longest = (length, object);
        }
        rest = &rest[start + length..];
    }
    longest.1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_object_is_found_among_prose_fences_and_code() {
        for reply in [
            r#"{"a": ["}"]}"#,
            "Sure:\n```json\n{\"a\": [\"}\"]}\n```\nAs for `fn f() {}`, é {",
            r#"if x { y } else {} gives {"a": ["}"]}."#,
            r#"<think>{"a": "a first and longer thought"}</think>{"a": ["}"]}"#,
        ] {
            assert_eq!(json_in(reply), Some(serde_json::json!({"a": ["}"]})), "{reply}");
        }
    }

    #[test]
    fn a_reply_without_a_whole_object_has_none() {
        for reply in ["", "[1]", r#"{"a": ["#, &r#"{"a":"#.repeat(100_000)] {
            assert_eq!(json_in(reply), None);
        }
    }
}
