//! Any text is refused, or read into a tree whose spans are whole and nested.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = toolwatch::unstable::read_checked("file.yaml", text);
});
