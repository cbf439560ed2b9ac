//! `snapshot`, against a server that answers at once.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::repo::Repo;
use crate::{Target, in_turns, row};

/// Its empty cursor leads back to the start of the list.
fn repeating_server(count: usize) -> Repo {
    let folder = Repo::folder();
    let tools: Vec<Value> =
        (0..count).map(|n| json!({"name": format!("tool_{n}"), "inputSchema": {"type": "object"}})).collect();
    let server = json!({"name": "many", "version": "1"});
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": server});
    folder.write("hello.result", hello.to_string());
    folder.write("page.result", json!({"tools": tools, "nextCursor": ""}).to_string());
    let script =
        concat!(include_str!("../../tests/snapshot/mock.sh"), "answer hello; while :; do answer page; done");
    folder.write("server.sh", script);
    folder
}

pub fn repeated_list() {
    let folders = [30_000, 3000].map(repeating_server);
    let [mut large, mut small] = folders.each_ref().map(|folder| {
        let mut command = folder.command("snapshot --timeout 10 -- sh server.sh");
        move || assert!(command.stdout(Stdio::null()).status().unwrap().success())
    });
    let times = in_turns(11, [&mut large, &mut small]);
    row("`snapshot`, 30,000 tools against 3,000, listed twice", times, Target::AtMost(12.0));
}
