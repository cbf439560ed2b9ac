//! A rename that is interrupted.

#![cfg(unix)]

use std::process::{Command, Stdio};

use crate::support::repo::Repo;

const FILES: usize = 2000;

#[test]
fn ctrl_c_leaves_all_or_none_and_no_temporary_file() {
    let repo = Repo::with(&[("tools.yaml", "tools:\n  - {name: find_user, inputSchema: {}}\n")]);
    for number in 0..FILES {
        repo.write(&format!("docs/{number}.md"), "Call find_user.\n");
    }
    let count_files = || std::fs::read_dir(repo.path("docs")).unwrap().count();
    let mut command = repo.command("rename find_user --to get_user");
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    while child.try_wait().unwrap().is_none() {
        if count_files() > FILES {
            Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
            break;
        }
    }
    let status = child.wait().unwrap().code().expect("ended by the signal");

    assert_eq!(count_files(), FILES);
    assert_eq!(
        repo.git("status --short --untracked-files=normal")
            .lines()
            .filter(|line| line.starts_with("??"))
            .count(),
        1
    );
    let paths = (0..FILES).map(|number| format!("docs/{number}.md")).chain(["tools.yaml".to_owned()]);
    let renamed = paths.filter(|path| repo.read(path).contains("get_user")).count();
    assert!(
        matches!((status, renamed), (2, 0)) || (status, renamed) == (0, FILES + 1),
        "{status}, {renamed}"
    );
}
