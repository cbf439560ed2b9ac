//! Parsing only the edited collection gives the tree of a whole parse.

use toolwatch::unstable::reparse_checked;

use super::{pick, seeds};

const YAML: &str = r#"# tools
tools:
- name: a   # first
  description: |+
    Look it up.

      # kept
  # between
  input: !x
    type: object
    params: 'x'
    properties:
      id: {type: string, enum: [a,
        b]}
      "k é": plain text
        that goes on
      ? long
      : - - 1
          - $ref: '#/a'
        -
    last: >-
      folded

-   name: b
    text: "a\tb
      c"
    none:
    ? bare
other:
  - k: {{ x }}
---
next:
  list:
    - a: |
        end
"#;

const JSON: &str = r##"{"tools": [ // list
  {"name": "a\n", "input": {"params": "x", "enum": [1, 2.5, null, [], {}], /* c */ "$ref": "#/é",},
   "more": {"a": {"b": true}}},
  {"name": "b"}
], "end": {"x": ["y"]}}
"##;

const PIECES: [&str; 48] = [
    "a",
    "1",
    "é",
    " ",
    "  ",
    "\t",
    "\n",
    "\r",
    "\n  ",
    "\n    ",
    "\n      ",
    "\n- ",
    "\n  k: ",
    "\n    k: ",
    "\n      k: |",
    ": ",
    ":",
    "- ",
    "-",
    "? ",
    "#",
    " #",
    "'",
    "\"",
    "\\",
    "|",
    "|+",
    ">2",
    "[",
    "]",
    "{",
    "}",
    ",",
    "&x ",
    "*x",
    "!x ",
    "!!str ",
    "\n---",
    "\n...",
    "\n%YAML 1.2",
    "<<: {}",
    "\u{feff}",
    "//",
    "/*",
    "name",
    "\"k\": 1,",
    "$ref",
    "{}",
];

#[test]
fn after_any_run_of_edits() {
    let (mut edits, mut partial) = (0, 0);
    for (seed, mut rng) in seeds(500) {
        let (name, text) = [("a.yaml", YAML), ("a.yaml", YAML), ("a.json", JSON)][seed as usize % 3];
        let mut old = text.replace('\n', pick(&mut rng, &["\n", "\n", "\r\n"]));
        for _ in 0..8 {
            let start = old.floor_char_boundary(rng.usize(..=old.len()));
            let end = old.floor_char_boundary(start + pick(&mut rng, &[0, 0, 0, 1, 2, 5, 30]));
            let typed: String = (0..rng.u8(..3)).map(|_| pick(&mut rng, &PIECES)).collect();
            let new = format!("{}{typed}{}", &old[..start], &old[end..]);
            edits += 1;
            // Each edit is also tried in reverse, and a text that parsed is edited further.
            partial += usize::from(reparse_checked(name, &old, &new));
            if reparse_checked(name, &new, &old) {
                old = new;
            }
        }
    }
    assert!(5 * partial > edits, "only {partial} of {edits} edits were parsed in part");
}

#[test]
fn not_past_the_limit_on_nesting() {
    let nested = |depth: usize| format!("[[1], [{}{}]]", "[".repeat(depth), "]".repeat(depth));
    assert!(reparse_checked("a.json", &nested(125), &nested(126)));
    assert!(!reparse_checked("a.json", &nested(126), &nested(127)));
}
