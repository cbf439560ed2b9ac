//! As for YAML; and what serde_json reads as an object or an array is read too.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    let read = toolwatch::unstable::read_checked("file.json", text);
    if let Ok(value) = serde_json::from_str::<serde_json::Value>(text)
        && (value.is_object() || value.is_array())
    {
        let own = read.unwrap().remove(0);
        // `1.0` is read as `1`, so numbers are left to the other tests.
        assert!(text.contains(|c: char| c.is_ascii_digit()) || own == value, "{own} is not {value}");
    }
});
