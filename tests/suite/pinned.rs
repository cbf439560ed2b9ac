//! The whole output of `check` in each format, so that no change to it goes unseen.
//! `INSTA_UPDATE=always cargo test pinned` rewrites the files in `snapshots/`.

use crate::support::repo::Repo;
use crate::{TOOLS, renamed};

const LISTED: &str = r#"[
  {"name": "find", "inputSchema": {"properties": {"limit": {"type": "integer", "maximum": 50}}}},
  {"name": "ping", "description": "Checks the line.", "inputSchema": {}}
]
"#;

/// An edit, an acceptance, a move to a new file, a deleted file and a file that does not parse.
fn changed_repository() -> Repo {
    let gone = "{name: legacy, inputSchema: {}}\n";
    let repo = Repo::with(&[("a.yaml", TOOLS), ("b.json", LISTED), ("bad.yaml", TOOLS), ("gone.yaml", gone)]);
    let accepted = "# toolwatch: accept enum-narrowed refund reason -- never sent\n";
    repo.write("a.yaml", format!("{accepted}{}", renamed().replace(", late", "")));
    let (kept, moved) = LISTED.split_once(",\n").unwrap();
    repo.write("b.json", format!("{}\n]\n", kept.replace("50", "20")));
    repo.write("c.json", format!("[\n{}", moved.replace("the line", "the link")));
    repo.write("bad.yaml", format!("{TOOLS}  - ["));
    repo.remove("gone.yaml");
    repo
}

#[test]
fn each_format_is_as_it_was() {
    let repo = changed_repository();
    let commit = repo.git("rev-parse --short=7 HEAD");
    for format in ["terminal", "markdown", "json", "github"] {
        insta::assert_snapshot!(
            format,
            repo.run(&format!("check -f {format}")).stdout.replace(&commit, "COMMIT")
        );
    }
    let results = repo.run("check -f sarif").json()["runs"][0]["results"].take();
    insta::assert_snapshot!("sarif", format!("{results:#}"));
}
