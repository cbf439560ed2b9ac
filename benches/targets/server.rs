//! The language server, over standard input and output.

use std::time::Duration;

use serde_json::json;

use crate::support::editor::Editor;
use crate::support::isolated;
use crate::support::repo::Repo;
use crate::{Target, in_turns, inputs, needed, print_row, row};

/// Types one letter over the last of a parameter's name, which gives one finding.
fn type_letter(editor: &mut Editor, uri: &str) {
    let (line, letter) = (2 + 150 * 17 + 12, char::from(b'a' + (editor.documents[uri].0 % 16) as u8));
    let range = json!({"start": {"line": line, "character": 12}, "end": {"line": line, "character": 13}});
    editor.send_change(uri, json!({"range": range, "text": letter}));
}

fn type_and_wait(editor: &mut Editor, uri: &str) {
    type_letter(editor, uri);
    assert_eq!(editor.diagnostics(uri).len(), 1);
}

fn opened() -> (Repo, Editor, String) {
    let (repo, mut editor) = (Repo::with(&[("tools.yaml", &inputs::config(300))]), Editor::start());
    let uri = repo.uri("tools.yaml");
    editor.open(&uri, &inputs::config(300));
    (repo, editor, uri)
}

pub fn against_yaml_language_server() {
    let (repo, mut ours, uri) = opened();
    let mut command = isolated(&needed("YAML_LANGUAGE_SERVER"), &repo.root);
    command.arg("--stdio");
    let mut other = Editor::spawn(
        command,
        json!({"rootUri": null, "capabilities": {"workspace": {"configuration": true}}}),
    );
    other.settings = json!({"yaml": {"schemaStore": {"enable": false}, "hover": true, "validate": true}});
    other.wait_for(|message| message["method"] == "workspace/configuration");
    other.send_open(&uri, &inputs::config(300));
    let mut hover = || {
        type_letter(&mut other, &uri);
        other.request(
            "textDocument/hover",
            json!({"textDocument": {"uri": uri}, "position": {"line": 2, "character": 6}}),
        );
    };
    (0..20).for_each(|_| hover());
    let times = in_turns(51, [&mut || type_and_wait(&mut ours, &uri), &mut hover]);
    row(
        "edit → diagnostics over stdio, 300 tools, against yaml-language-server's hover",
        times,
        Target::FasterBy(10.0),
    );
}

pub fn resident_megabytes(process: u32) -> f64 {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
    line.trim_end_matches("kB").trim().parse::<f64>().unwrap() / 1000.0
}

/// The time that the process's present threads have spent on a processor.
fn processor_time(process: u32) -> Duration {
    let threads = std::fs::read_dir(format!("/proc/{process}/task")).unwrap();
    let accounts =
        threads.map(|thread| std::fs::read_to_string(thread.unwrap().path().join("schedstat")).unwrap());
    accounts.map(|account| Duration::from_nanos(account.split(' ').next().unwrap().parse().unwrap())).sum()
}

pub fn memory() {
    let (_repo, mut editor, uri) = opened();
    let process = editor.process.id();
    let [early, late] = [1000, 9000].map(|edits| {
        (0..edits).for_each(|_| type_and_wait(&mut editor, &uri));
        resident_megabytes(process)
    });
    let (shown, growth) =
        ([late, early].map(|size| format!("{size:.1} MB")), format!("{:+.1} MB", late - early));
    let is_met = late < 30.0 && late < early * 1.1;
    print_row(
        "the server's memory after 10,000 edits, against after 1,000",
        shown,
        &growth,
        "< 30 MB, flat",
        is_met,
    );

    // Spare threads end first, or their time would drop out of the sum.
    std::thread::sleep(Duration::from_secs(12));
    let (before, idle) = (processor_time(process), Duration::from_secs(20));
    std::thread::sleep(idle);
    let used = processor_time(process) - before;
    let share = 100.0 * used.div_duration_f64(idle);
    let shown = [format!("{:.1} ms", used.as_secs_f64() * 1000.0), format!("{idle:?}")];
    print_row(
        "the server's processor time while idle",
        shown,
        &format!("{share:.2}%"),
        "< 0.1%",
        share < 0.1,
    );
}
