//! Two texts, parted by a NUL: compared, proven and rendered. A text against itself gives nothing.

#![no_main]

use toolwatch::Format;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let Some((old, new)) = input.split_once('\0') else { return };
    let Ok(report) = toolwatch::compare(old, new) else { return };
    for format in [Format::Terminal, Format::Markdown, Format::Json, Format::Sarif, Format::Github] {
        assert!(!report.render(format).contains('\x1b'));
    }
    report.render_terminal(Some(input.len() % 120), true);
    assert!(toolwatch::compare(new, new).ok().is_none_or(|same| same.changes.is_empty()));
});
