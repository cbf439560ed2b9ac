//! Whole processes.

use std::process::{Command, Stdio};

use crate::support::repo::Repo;
use crate::support::{BINARY, Run, isolated};
use crate::{Target, in_turns, inputs, needed, print_row, row};

/// A closure that runs the command, and checks its exit status.
pub fn running(mut command: Command, status: i32) -> impl FnMut() {
    command.stdout(Stdio::null());
    move || assert_eq!(command.status().unwrap().code(), Some(status))
}

pub fn running_git(repo: &Repo, arguments: &str) -> impl FnMut() + use<> {
    let mut command = isolated("git", &repo.root);
    command.args(arguments.split(' '));
    running(command, 0)
}

pub fn one_then_other(mut first: impl FnMut(), mut second: impl FnMut()) -> impl FnMut() {
    move || {
        first();
        second();
    }
}

pub fn folder_with([old, new]: [String; 2]) -> Repo {
    let folder = Repo::folder();
    folder.write("old.yaml", old);
    folder.write("new.yaml", new);
    folder
}

pub const DIFF: &str = "schema-watch old.yaml new.yaml --format json";

pub fn against_shadow() {
    let folder = folder_with([inputs::config(50), inputs::edited(50)]);
    let mut shadow = isolated(&needed("SHADOW"), &folder.root);
    shadow.args(DIFF.split(' '));
    let times = in_turns(21, [&mut running(folder.command(DIFF), 1), &mut running(shadow, 1)]);
    row("`diff`, 50 tools, against `shadow schema-watch`", times, Target::None);
}

pub fn peak_kilobytes(folder: &Repo, arguments: &str) -> f64 {
    let run = Run::of(
        isolated("/usr/bin/time", &folder.root).args(["-qf", "%M", BINARY]).args(arguments.split(' ')),
    );
    run.stderr.trim().parse().unwrap()
}

pub fn scale() {
    type Edit = fn(usize) -> [String; 2];
    let edits: [(&str, Edit); 5] = [
        ("3,000 tools against 300, one change", |n| [inputs::config(n), inputs::edited(n)]),
        ("the same, every tool renamed", |n| [inputs::config(n), inputs::config(n).replace("job_", "task_")]),
        ("the same, every parameter renamed", |n| {
            let renames = [("account_", "owner_"), ("region:", "area:"), ("limit:", "rows:")];
            [
                inputs::config(n),
                renames.iter().fold(inputs::config(n), |text, (old, new)| text.replace(old, new)),
            ]
        }),
        ("3,000 changes against 300, in 3,000 tools", |n| {
            [inputs::config(3000), inputs::config(3000).replacen(", west", "", n)]
        }),
        ("one tool, 3,000 renamed parameters against 300", |n| {
            [inputs::wide_tool(n, "old"), inputs::wide_tool(n, "new")]
        }),
    ];
    for (measure, edit) in edits {
        ten_times(&format!("`diff`, {measure}"), &[3000, 300].map(edit).map(folder_with), DIFF);
    }
}

/// The time and the memory of a failing command, on an input and on a tenth of it.
pub fn ten_times(measure: &str, folders: &[Repo; 2], arguments: &str) {
    let [mut large, mut small] = folders.each_ref().map(|folder| running(folder.command(arguments), 1));
    row(&format!("{measure}: time"), in_turns(7, [&mut large, &mut small]), Target::AtMost(12.0));
    let peaks = folders.each_ref().map(|folder| peak_kilobytes(folder, arguments));
    let (shown, ratio) = (peaks.map(|peak| format!("{:.0} MB", peak / 1000.0)), peaks[0] / peaks[1]);
    print_row("and peak memory", shown, &format!("{ratio:.2}×"), "≤ 12×", ratio <= 12.0);
}

pub fn check() {
    let repo = Repo::new();
    (0..49_997).for_each(|n| repo.write(&format!("part-{}/file-{n}.yaml", n / 100), format!("value: {n}\n")));
    let write = |text: String| (0..3).for_each(|n| repo.write(&format!("tools-{n}.yaml"), &text));
    write(inputs::config(50));
    repo.git("config gc.auto 0");
    repo.commit();
    // Git reads again every file that is as new as its index.
    std::thread::sleep(std::time::Duration::from_secs(2));
    let (mut status, grep) = (running_git(&repo, "status"), running_git(&repo, "grep -n job_25"));
    write(inputs::config(50).replacen("minimum: 1", "minimum: 0", 1));
    let times = in_turns(21, [&mut running(repo.command("check"), 0), &mut status]);
    row(
        "`check`, 3 files with a harmless edit among 50,000, against `git status`",
        times,
        Target::AtMost(2.0),
    );
    write(inputs::edited(50));
    let times = in_turns(11, [&mut running(repo.command("check"), 1), &mut one_then_other(status, grep)]);
    row("the same with a renamed parameter, against `git status` and `git grep`", times, Target::AtMost(1.5));
}

pub fn log() {
    let repo = Repo::new();
    let mut text = inputs::config(100);
    for commit in 0..500 {
        let name = format!("name: job_{}\n", commit % 100);
        let start = text.find(&name).unwrap();
        let description = start + text[start..].find("description: ").unwrap() + "description: ".len();
        text.insert_str(description, "Also ");
        repo.write("tools.yaml", &text);
        repo.commit();
    }
    repo.git("gc -q");
    let mut git_log = running_git(&repo, "log -p -- tools.yaml");
    let times = in_turns(11, [&mut running(repo.command("log job_25"), 0), &mut git_log]);
    row("`log` of one of 100 tools through 500 commits, against `git log -p`", times, Target::AtMost(3.0));
}
