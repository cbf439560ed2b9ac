//! Repairs what clients send and strict readers refuse. A dropped edit would leave the server's
//! copy of the buffer wrong for good.

use serde_json::Value;

use super::capabilities;

/// Replaces each lone surrogate, and each byte that is not UTF-8, by a character of the same width, so that
/// columns stay right.
pub(super) fn text(body: &[u8]) -> String {
    let mut text = String::with_capacity(body.len());
    for chunk in body.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|_| '?'));
    }
    let unit_at =
        |text: &str, at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let mut at = 0;
    while let Some(found) = text.as_bytes().get(at..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        at += found;
        at += match (unit_at(&text, at), unit_at(&text, at + 6)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => 12,
            (Some(0xd800..=0xdfff), _) => {
                text.replace_range(at..at + 6, "\\ufffd");
                6
            }
            _ => 2,
        };
    }
    text
}

/// Takes out or clamps the fields that lsp-types would refuse and the server can do without.
pub(super) fn message(message: &mut Value) {
    let Some(fields) = message.as_object_mut() else { return };
    if fields.get("method").is_some_and(|method| method == "shutdown") {
        fields.remove("params");
    }
    if message["method"] == "initialize"
        && let Some(params) = message.get_mut("params").and_then(Value::as_object_mut)
    {
        // The server sends no traces, whatever their level.
        params.remove("trace");
        if let Some(offered) = params.get_mut("capabilities") {
            capabilities::drop_unknown(offered);
        }
    }
    let changes = message.pointer_mut("/params/contentChanges").and_then(Value::as_array_mut);
    for change in changes.into_iter().flatten().filter_map(Value::as_object_mut) {
        change.remove("rangeLength");
        let ends = change.get_mut("range").and_then(Value::as_object_mut).into_iter().flatten();
        for (_, number) in ends.filter_map(|(_, end)| end.as_object_mut()).flatten() {
            // The cast saturates.
            *number = (number.as_f64().unwrap_or(0.0) as u32).into();
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_lone_surrogates_are_replaced() {
        let sanitized = super::text(br#""\ud83d\ude00 \ud83d \ude00 \\ud83d \""#);
        assert_eq!(sanitized, r#""\ud83d\ude00 \ufffd \ufffd \\ud83d \""#);
        assert_eq!(super::text(b"a\xff\xfeb\\"), "a??b\\");
    }
}
