//! What goes into a snapshot.

use serde_json::{Value, json};

use crate::project::{Project, SERVE, tool, tool_names};

fn cursors_sent(project: &Project) -> Vec<Value> {
    let lists = project.messages().into_iter().filter(|message| message["method"] == "tools/list");
    lists.map(|message| message["params"]["cursor"].clone()).collect()
}

#[test]
fn follows_every_page_even_past_an_empty_one() {
    let project = Project::new();
    project.set_result("1", &json!({"tools": [tool("c", "x")], "nextCursor": "second"}));
    project.set_result("2", &json!({"tools": [], "nextCursor": ""}));
    project.set_result("3", &json!({"tools": [tool("b", "x"), tool("a", "x")], "nextCursor": null}));
    let run = project.snapshot(&[], "answer hello; answer 1; answer 2; answer 3; await").exits(0);
    assert_eq!(tool_names(&run.value()), ["a", "b", "c"]);
    assert_eq!(cursors_sent(&project), [Value::Null, json!("second"), json!("")]);
}

#[test]
fn an_empty_cursor_that_leads_back_to_the_start_is_the_end() {
    let project = Project::new();
    project.set_result("page", &json!({"tools": [tool("a", "x")], "nextCursor": ""}));
    let run = project.snapshot(&[], "answer hello; while :; do answer page; done").exits(0);
    assert_eq!(tool_names(&run.value()), ["a"]);
}

#[test]
fn a_long_list_that_comes_round_again_is_taken_once() {
    let project = Project::new();
    let tools: Vec<Value> =
        (0..30_000).map(|n| json!({"name": format!("t{n}"), "inputSchema": {}})).collect();
    project.set_result("page", &json!({"tools": tools, "nextCursor": ""}));
    let run = project.snapshot(&[], "answer hello; while :; do answer page; done").exits(0);
    assert_eq!(run.stdout.matches("- name: ").count(), 30_000);
}

#[test]
fn keeps_the_servers_instructions() {
    let project = Project::new();
    project.set_instructions("Track first.\nNever guess.");
    assert_eq!(project.snapshot(&[], SERVE).exits(0).value()["instructions"], "Track first.\nNever guess.");
}

#[test]
fn keeps_unknown_fields_and_the_servers_version() {
    let project = Project::new();
    let mut listed = tool("track", "parcel_id");
    listed["x-cost"] = json!({"credits": 3, "note": null});
    listed["annotations"] = json!({"readOnlyHint": true, "x-audited": false});
    project.set_tools(std::slice::from_ref(&listed));
    assert_eq!(
        project.snapshot(&[], SERVE).exits(0).value(),
        json!({"toolwatchSnapshot": 1, "serverInfo": {"name": "parcels", "version": "1.0.0"}, "instructions": "", "tools": [listed],
            "prompts": [], "resources": [], "resourceTemplates": []})
    );
}

fn with_keys_reversed(value: &Value) -> Value {
    match value {
        Value::Object(map) => map.iter().rev().map(|(key, v)| (key.clone(), with_keys_reversed(v))).collect(),
        Value::Array(items) => items.iter().map(with_keys_reversed).collect(),
        other => other.clone(),
    }
}

#[test]
fn the_servers_order_does_not_change_a_byte() {
    let send = |required: [&str; 2]| {
        let address =
            json!({"properties": {"to": {}, "from": {"default": {"b": 1, "a": 2}}}, "required": required});
        json!({"name": "send", "inputSchema": {"type": "object", "properties": {"route": {"anyOf": [address]}}}})
    };
    for file in ["tools.yaml", "tools.json"] {
        let orders = [
            [send(["to", "from"]), tool("track", "id")],
            [tool("track", "id"), send(["from", "to"])].map(|tool| with_keys_reversed(&tool)),
        ];
        let [first, second] = orders.map(|tools| {
            let project = Project::new();
            project.set_tools(&tools);
            project.snapshot(&["-o", file], SERVE).exits(0);
            project.read(file)
        });
        assert_eq!(first, second);
    }
}

#[test]
fn random_text_reads_back_the_same() {
    const PIECES: [&str; 32] = [
        "a", "no", "1e3", "0x1F", "~", " ", "  ", "\n", "\n", "\r", "\t", "#", ": ", "- ", "---", "...",
        "\"", "'", "\\", "|", "&", "*", "<<", "{", "é", "🦀", "\0", "\u{85}", "\u{a0}", "\u{2028}",
        "\u{feff}", "\u{7f}",
    ];
    let mut random = fastrand::Rng::with_seed(8);
    let mut text =
        || (0..random.usize(..6)).map(|_| PIECES[random.usize(..PIECES.len())]).collect::<String>();
    let mut samples: Vec<Value> = (0..3000).map(|_| json!({text(): [text(), {text(): text()}]})).collect();
    samples.push(json!({"k".repeat(2000): [[], {}, [[1]]]}));
    let mut listed = tool("track", "id");
    listed["_meta"] = json!({"samples": samples});
    let project = Project::new();
    project.set_tools(&[listed]);
    project.snapshot(&["-o", "tools.yaml"], SERVE).exits(0);
    let stored: Value = serde_yaml::from_str(&project.read("tools.yaml")).unwrap();
    let stored = stored["tools"][0]["_meta"]["samples"].as_array().unwrap();
    assert_eq!(stored.len(), samples.len());
    stored.iter().zip(&samples).for_each(|(stored, sent)| assert_eq!(stored, sent));
}

#[test]
fn notifications_pings_and_a_flood_on_stderr_do_no_harm() {
    let script = r#"
        answer hello
        echo '{"jsonrpc":"2.0","method":"notifications/message","params":{"level":"info","data":"up"}}'
        echo '{"jsonrpc":"2.0","method":"vendor/ready"}'
        echo
        head -c 1000000 /dev/zero >&2
        await; list=$id
        echo '{"jsonrpc":"2.0","id":"alive?","method":"ping"}'
        await
        printf '{"jsonrpc":"2.0","id":%s,"result":%s}\r\n' "$list" "$(cat page.result)"
        await"#;
    let run = Project::new().snapshot(&[], script).exits(0);
    assert_eq!((tool_names(&run.value()), run.stderr.as_str()), (vec!["track"], ""));
}

#[test]
fn a_server_that_will_not_stop_is_stopped() {
    let project = Project::new();
    project.snapshot(&[], "trap '' TERM; start_child; answer hello; answer page; wait").exits(0);
    project.assert_no_server_is_left();
}
