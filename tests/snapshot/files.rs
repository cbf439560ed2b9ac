//! How the file is replaced.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};

use crate::project::{Project, SERVE};

#[test]
fn the_file_is_replaced_whole_and_keeps_its_links_and_mode() {
    let project = Project::new();
    fs::create_dir(project.path("store")).unwrap();
    project.write("store/tools.yaml", "tools: []\n");
    fs::set_permissions(project.path("store/tools.yaml"), Permissions::from_mode(0o640)).unwrap();
    symlink("store/tools.yaml", project.path("link.yaml")).unwrap();
    let earlier_reader = fs::File::open(project.path("link.yaml")).unwrap();

    let run = project.snapshot(&["-o", "link.yaml"], SERVE).exits(0);

    assert_eq!(run.stderr, "Wrote 1 tool to link.yaml.\n");
    assert_eq!(std::io::read_to_string(earlier_reader).unwrap(), "tools: []\n");
    assert!(project.path("link.yaml").is_symlink());
    assert!(project.read("store/tools.yaml").contains("name: track"));
    assert_eq!(fs::metadata(project.path("link.yaml")).unwrap().mode() & 0o777, 0o640);
    assert_eq!(fs::read_dir(project.path("store")).unwrap().count(), 1);
}

#[test]
fn an_unchanged_file_is_left_alone() {
    let project = Project::new();
    let inode = || fs::metadata(project.path("tools.json")).unwrap().ino();
    project.snapshot(&["-o", "tools.json"], SERVE).exits(0);
    let first = inode();
    let run = project.snapshot(&["-o", "tools.json"], SERVE).exits(0);
    assert_eq!((run.stderr.as_str(), inode()), ("tools.json is up to date, with 1 tool.\n", first));
}

#[test]
fn a_bad_destination_is_refused_before_the_server_starts() {
    let project = Project::new();
    fs::create_dir(project.path("folder.yaml")).unwrap();
    project.write("later.yaml", "toolwatchSnapshot: 2\ntools: []\n");
    let cases = [
        ("tools.txt", "ends in .yaml, .yml or .json"),
        ("absent/tools.yaml", "its folder does not exist"),
        ("folder.yaml", "not a regular file"),
        ("later.yaml", "format 2, which needs a newer toolwatch"),
    ];
    for (file, cause) in cases {
        project.snapshot(&["-o", file], SERVE).fails_with(cause);
    }
    assert!(!project.path("pids").exists());
}

#[test]
fn a_file_that_holds_anything_but_tools_is_not_replaced() {
    let others = [
        (".mcp.json", r#"{"mcpServers": {"own": {"command": "sh"}}}"#),
        (".mcp.json", r#"{"mcpServers": {"own": {"command" "sh"}}}"#),
        ("agent.yaml", "model: small\ntools: [Read, Write]\n"),
        ("app.yaml", "sources: {db: {host: a}}\ntools: [{name: track, inputSchema: {type: object}}]\n"),
        ("notes.yaml", "Remember the milk.\n"),
    ];
    let project = Project::new();
    for (file, text) in others {
        project.write(file, text);
        project.snapshot(&["-o", file], SERVE).fails_with("it is not a snapshot");
        assert_eq!(project.read(file), text);
    }
    assert!(!project.path("pids").exists());
}

#[test]
fn an_empty_file_a_list_of_tools_and_a_snapshot_in_conflict_are_replaced() {
    for text in [
        "",
        "{}",
        "- {name: ship, inputSchema: {type: object}}\n",
        "version: 2\ntools: [{name: ship, inputSchema: {type: object}}]\n",
        "toolwatchSnapshot: 1\n<<<<<<< HEAD\ntools: [\n=======\ntools: []\n>>>>>>> other\n",
    ] {
        let project = Project::new();
        project.write("tools.yaml", text);
        project.snapshot(&["-o", "tools.yaml"], SERVE).exits(0);
        assert!(project.read("tools.yaml").contains("name: track"), "{text}");
    }
}
