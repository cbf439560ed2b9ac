//! Four texts, parted by NULs: a start, what an edit removes, what it inserts, and an end. Parsing only the edited
//! collection gives the tree of a whole parse.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &str| {
    let [start, removed, inserted, end] = input.splitn(4, '\0').collect::<Vec<_>>()[..] else { return };
    let [old, new] = [removed, inserted].map(|middle| format!("{start}{middle}{end}"));
    toolwatch::unstable::reparse_checked("file.yaml", &old, &new);
});
