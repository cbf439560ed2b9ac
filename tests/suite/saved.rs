//! Files as people save them give the same result as clean ones; ambiguous ones name their cause.

use toolwatch::unstable::Baseline;

use crate::support::findings;
use crate::support::repo::Repo;
use crate::{TOOLS, renamed};

const RENAME: [&str; 1] = ["breaking param-renamed execute_sql database"];

/// The same data, saved in other ways.
const WAYS: [fn(&str) -> String; 9] = [
    |text| text.replace('\n', "\r\n"),
    |text| text.replace('\n', "\r"),
    |text| format!("\u{feff}{text}"),
    |text| text.trim_end().to_owned(),
    |text| format!("%YAML 1.2\n---\n---\n{text}...\n---\n"),
    |text| format!("key: !env KEY\nsecret: !!binary aGk=\n{text}"),
    |text| format!("url: ${{HOST:-a}}/x\nmodel: {{{{ model }}}}\n{text}"),
    |text| format!("# 注釈 تعليق 😀\n名前: \"x\"# tight\nsigns: [+, -]\n{text}"),
    |text| text.replace('\n', "  \n"),
];

#[test]
fn any_way_of_saving_gives_the_same_findings_and_an_exact_revert() {
    for way in WAYS {
        let (old, new) = (way(TOOLS), way(&renamed()));
        assert_eq!(findings(TOOLS, &new), RENAME, "{new}");
        assert_eq!(findings(&old, &renamed()), RENAME, "{old}");
        for edited in [
            new,
            way(TOOLS.split_once("\n  - name: refund").unwrap().0),
            way(&TOOLS.replace("        order: {type: integer}\n", "")),
        ] {
            let review = Baseline::new("tools.yaml", old.as_str()).review(&edited).unwrap().unwrap();
            assert_eq!(review.revert(0).as_ref(), Some(&old), "{edited}");
        }
    }
}

#[test]
fn utf_16_is_read_in_both_byte_orders() {
    let folder = Repo::folder();
    for bytes_of in [u16::to_le_bytes, u16::to_be_bytes] {
        folder.write(
            "old.yaml",
            format!("\u{feff}{TOOLS}").encode_utf16().flat_map(bytes_of).collect::<Vec<_>>(),
        );
        folder.write("new.yaml", renamed());
        assert_eq!(folder.run("diff old.yaml new.yaml -f json").findings(), RENAME);
    }
}

#[test]
fn json_may_have_comments_and_trailing_commas() {
    let old = "// tools\n[\n\t{\"name\": \"a\", /* c */ \"inputSchema\": {\"properties\": {\n\t\t\"p\": {},\n\t\t// why\n\t\t\"q\": {},\n\t},},},\n]";
    let review = Baseline::new("tools.json", old)
        .review(&old.replace("\t\t// why\n\t\t\"q\": {},\n", ""))
        .unwrap()
        .unwrap();
    assert_eq!(review.revert(0).as_deref(), Some(old));
}

#[test]
fn what_is_ambiguous_names_its_line_and_cause() {
    for (text, line, cause) in [
        (TOOLS.replace("        query:", "        database:"), 9, "duplicate key `database`"),
        (TOOLS.replace("name: refund", "name: execute_sql"), 12, "two tools are named `execute_sql`"),
        (TOOLS.replace("\n\n", "\n{% if refunds %}\n"), 11, "template"),
        (TOOLS.replace("\n\n", "\n<<<<<<< HEAD\n=======\n>>>>>>> other\n"), 11, "conflict"),
    ] {
        let error = toolwatch::compare(TOOLS, &text).unwrap_err();
        assert!(error.line == Some(line) && error.message.contains(cause), "{error}");
    }
}
