//! `lsp --probe`, which an editor asks before it starts the server.

use crate::TOOLS;
use crate::support::repo::Repo;

fn probe(repo: &Repo, paths: &str) -> bool {
    let run = repo.run(&format!("lsp --probe {paths}"));
    assert_eq!(run.status, 0, "{run:?}");
    run.stdout.trim().parse().unwrap()
}

#[test]
fn only_tools_and_settings_call_for_a_server() {
    let repo = Repo::with(&[("package.json", "{\"name\": \"shop\"}"), ("src/a.yaml", "a: 1\n")]);
    assert!(!probe(&repo, ". package.json src absent.yaml"));
    for (path, text) in [("tools.yaml", TOOLS), (".toolwatch.yaml", "exclude: []\n")] {
        repo.write(path, text);
        assert!(probe(&repo, "src") && probe(&repo, &format!("package.json {path}")), "{path}");
        assert!(!probe(&repo, "package.json"));
        repo.remove(path);
    }
}

#[test]
fn a_deleted_tool_file_counts_until_that_is_committed() {
    let repo = Repo::with(&[("tools.yaml", TOOLS)]);
    repo.git("rm -q tools.yaml");
    assert!(probe(&repo, "."));
    repo.commit();
    assert!(!probe(&repo, "."));
}

#[test]
fn outside_git_only_a_nested_repository_counts() {
    let folder = Repo::folder();
    folder.write("team/shop/tools.yaml", TOOLS);
    assert!(!probe(&folder, ". team/shop/tools.yaml"));
    folder.at("team/shop").git("init -q");
    assert!(probe(&folder, "."));
}

#[test]
fn source_code_counts_only_if_it_declares_tools() {
    let repo =
        Repo::with(&[("chat.ts", "import { generateText } from \"ai\";\n"), ("main.py", "print(1)\n")]);
    assert!(!probe(&repo, ". chat.ts main.py"));
    repo.write("server.py", super::code_fixes::SERVER);
    assert!(probe(&repo, ".") && probe(&repo, "server.py") && !probe(&repo, "main.py"));
    repo.commit();
    repo.remove("server.py");
    assert!(probe(&repo, "."));
}
