//! Searches of a whole repository, and of recorded calls.

use std::io::{BufRead, BufReader, BufWriter, Write};

use serde_json::{Value, json};

use crate::commands::{one_then_other, peak_kilobytes, running, running_git};
use crate::support::repo::Repo;
use crate::{Target, in_turns, inputs, print_row, row};

pub fn names() {
    let repo = Repo::new();
    let text = |n: usize| {
        format!(
            "# Part {n}\n{}",
            "Each order is looked up, and then its parcel is sent on its way.\n".repeat(60)
        )
    };
    (0..20_000).for_each(|n| {
        repo.write(&format!("part-{}/file-{n}.{}", n / 100, ["md", "py", "yaml", "ts"][n % 4]), text(n))
    });
    repo.write("prompt.md", "Call `job_49` last.\n");
    repo.write("tools.yaml", inputs::config(50));
    repo.git("config gc.auto 0");
    repo.commit();
    // Git reads again every file that is as new as its index.
    std::thread::sleep(std::time::Duration::from_secs(2));
    let (mut grep, status) = (running_git(&repo, "grep -n job_49"), running_git(&repo, "status"));
    let times = in_turns(11, [&mut running(repo.command("references job_49"), 0), &mut grep]);
    row("`references` in 20,000 files, against `git grep`", times, Target::AtMost(1.5));
    repo.write("tools.yaml", inputs::config(49));
    let times = in_turns(11, [&mut running(repo.command("check"), 1), &mut one_then_other(status, grep)]);
    row("`check` there with a removed tool, against `git status` and `git grep`", times, Target::AtMost(1.5));
}

pub fn calls() {
    const CHECK: &str = "check --calls calls.jsonl";
    let repo = Repo::with(&[("tools.yaml", &inputs::config(10)), (".gitignore", "*.jsonl")]);
    repo.write("tools.yaml", inputs::config(10).replace(", west", ""));
    let (mut log, mut size) = (BufWriter::new(std::fs::File::create(repo.path("calls.jsonl")).unwrap()), 0);
    for n in 0.. {
        let arguments = json!({format!("account_{}", n % 10): format!("a{n}"), "region": (["north", "west", "east"][n % 3])});
        let call = json!({"id": format!("call_{n}"), "type": "function", "function": {"name": format!("job_{}", n % 10), "arguments": arguments.to_string()}});
        let messages = json!([{"role": "user", "content": "Please look up my record. ".repeat(30)}, {"role": "assistant", "tool_calls": [call]}]);
        let line = format!("{}\n", json!({"model": "small", "messages": messages}));
        log.write_all(line.as_bytes()).unwrap();
        size += line.len();
        if size > 1_000_000_000 {
            break;
        }
    }
    log.flush().unwrap();
    let mut parse = || {
        let lines = BufReader::new(std::fs::File::open(repo.path("calls.jsonl")).unwrap()).lines();
        lines.for_each(|line| assert!(serde_json::from_str::<Value>(&line.unwrap()).unwrap().is_object()));
    };
    let times = in_turns(3, [&mut running(repo.command(CHECK), 1), &mut parse]);
    row(
        "`check` with 1 GB of calls to changed tools, against a parse by serde_json",
        times,
        Target::AtMost(3.0),
    );
    let peak = peak_kilobytes(&repo, CHECK) / 1000.0;
    print_row("and peak memory", [format!("{peak:.0} MB"), String::new()], "", "< 200 MB", peak < 200.0);
}
