//! What `toolwatch list` says of files that it does not read.

use crate::support::repo::Repo;

#[test]
fn a_doubtful_file_is_unread_until_it_is_included() {
    let repo = Repo::with(&[("robot.yaml", "tools:\n  - {name: ping, description: Ask for a pulse.}\n")]);
    let listing = repo.run("list").stdout;
    assert!(listing.contains("not read") && listing.contains("include: [robot.yaml]"), "{listing}");
    assert_eq!(repo.run("list -f json").json()["unread"][0]["file"], "robot.yaml");
    repo.write(".toolwatch.yaml", "include: [robot.yaml]");
    assert!(repo.run("list").stdout.contains("  ping("));
}

#[test]
fn a_folder_shows_the_files_that_check_reads_whatever_their_names() {
    let repo = Repo::with(&[
        ("a.snap", r#"{"name": "ping", "inputSchema": {}}"#),
        ("b.md", "name: pong\ninputSchema: {}\n"),
    ]);
    let expected =
        "a.snap  mcp, 1 tool\n  ping()  ~9 tokens\nAbout 9 tokens in all, estimated with o200k_base.\n";
    assert_eq!(repo.run("list").stdout, expected);
}

#[test]
fn a_named_file_with_no_tools_gets_the_reason() {
    let folder = Repo::folder();
    for (text, reason) in [
        ("openapi: 3.1.0\npaths: {}\n", "HTTP API"),
        ("tools: [{name: ping, enabled: false, inputSchema: {}}]", "switched off"),
        ("replicas: 3\n", "include: [file.yaml]"),
    ] {
        folder.write("file.yaml", text);
        let listing = folder.run("list file.yaml").stdout;
        assert!(listing.contains(reason), "{listing}");
    }
}
