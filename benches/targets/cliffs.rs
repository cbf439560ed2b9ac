//! Inputs whose cost could grow faster than their size.

use serde_json::{Value, json};
use toolwatch::unstable::Baseline;

use crate::commands::{DIFF, folder_with, ten_times};
use crate::support::editor::Editor;
use crate::support::repo::Repo;
use crate::{Target, in_turns, inputs, row};

fn joined(count: usize, separator: &str, piece: impl Fn(usize) -> String) -> String {
    Vec::from_iter((0..count).map(piece)).join(separator)
}

/// The enum loses its first value.
fn shared_enum(tools: usize, values: usize) -> [String; 2] {
    let tools = joined(tools, "", |n| {
        format!("  - {{name: job_{n}, inputSchema: {{properties: {{place: {{enum: *places}}}}}}}}\n")
    });
    let old =
        format!("places: &places [{}]\ntools:\n{tools}", joined(values, ", ", |n| format!("place_{n}")));
    [old.clone(), old.replace("place_0, ", "")]
}

/// All of them are renamed.
fn placeholders(count: usize) -> [String; 2] {
    let command = joined(count, " ", |n| format!("--key {{{{ key_{n} }}}}"));
    let old = format!(
        "toolsets:\n  own:\n    tools:\n      - name: run\n        description: Run.\n        command: run {command}\n"
    );
    [old.clone(), old.replace("key_", "name_")]
}

/// Each order of the description is replaced by another.
fn rewritten_sentences(count: usize) -> [String; 2] {
    let old = joined(count, " ", |n| format!("Never ship item_{n} to a port."));
    let new = joined(count, " ", |n| format!("Always send part_{n} by road."));
    [old, new].map(|description| format!("name: job\ndescription: {description}\ninputSchema: {{}}\n"))
}

fn files(count: usize) -> Repo {
    let (repo, text) = (Repo::new(), |n: usize| inputs::config(2).replace("job_", &format!("job_{n}_")));
    (0..count).for_each(|n| repo.write(&format!("{n}.yaml"), text(n)));
    repo.git("config gc.auto 0");
    repo.commit();
    repo
}

/// Each copy is in a folder of its own, and all the folders have moved. One copy also lost a tool.
fn moved_copies(count: usize) -> Repo {
    let repo = Repo::new();
    for n in 0..count {
        repo.write(&format!("from/{n}/tools.yaml"), inputs::config(2));
    }
    repo.git("config gc.auto 0");
    repo.commit();
    repo.git("mv from to");
    repo.write("to/0/tools.yaml", without_last_tool(&inputs::config(2)));
    repo
}

fn without_last_tool(text: &str) -> &str {
    text.rsplit_once("  - name").unwrap().0
}

pub fn commands() {
    type Edit = fn(usize) -> [String; 2];
    let edits: [(&str, usize, Edit); 4] = [
        ("a description of 10,000 rewritten sentences against 1,000", 10_000, rewritten_sentences),
        ("1,000 tools that share an enum of 1,000 values, against 100 of 100", 1000, |n| shared_enum(n, n)),
        ("a union of 5,000 retyped branches against 500", 5000, |n| {
            let branch = |kind: &str, n| {
                format!(
                    "{{type: object, properties: {{kind: {{const: k{n}}}, size: {{type: {kind}}}}}, required: [kind]}}"
                )
            };
            ["string", "integer"].map(|kind| {
                format!(
                    "{{name: job, inputSchema: {{properties: {{part: {{anyOf: [{}]}}}}}}}}",
                    joined(n, ", ", |n| branch(kind, n))
                )
            })
        }),
        ("10,000 parameters made required against 1,000", 10_000, |n| {
            let old = inputs::wide_tool(n, "key");
            [old.clone(), format!("{old}  required: [{}]\n", joined(n, ", ", |n| format!("key_{n}")))]
        }),
    ];
    for (measure, size, edit) in edits {
        ten_times(
            &format!("`diff`, {measure}"),
            &[size, size / 10].map(edit).map(folder_with),
            &format!("{DIFF} --fail-on risky"),
        );
    }
    let repos = [2000, 200].map(|count| {
        let repo = files(count);
        (0..count)
            .map(|n| format!("{n}.yaml"))
            .for_each(|path| repo.write(&path, without_last_tool(&repo.read(&path))));
        repo
    });
    ten_times("`check`, 2,000 files that each lost a tool against 200", &repos, "check -f json");

    let repos = [2000, 200].map(moved_copies);
    ten_times("`check`, 2,000 moved copies of one tool file against 200", &repos, "check -f json");
}

/// With the edit typed, and the parameters of a request for its first finding's actions.
fn asking([old, new]: &[String; 2]) -> (Repo, Editor, Value) {
    let repo = Repo::with(&[("tools.yaml", old)]);
    let actions = json!({"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}}, "dataSupport": true, "resolveSupport": {"properties": ["edit"]}});
    let (mut editor, uri) = (
        Editor::with(json!({"capabilities": {"textDocument": {"codeAction": actions}}})),
        repo.uri("tools.yaml"),
    );
    let first = editor.open(&uri, new).swap_remove(0);
    (
        repo,
        editor,
        json!({"textDocument": {"uri": uri}, "range": first["range"], "context": {"diagnostics": [first]}}),
    )
}

fn ask(editor: &mut Editor, params: &Value) {
    assert!(
        editor
            .request("textDocument/codeAction", params.clone())
            .as_array()
            .is_some_and(|all| !all.is_empty())
    );
}

pub fn server() {
    let repos = [200, 20].map(|count| (files(count), count));
    let [mut many, mut few] = repos.each_ref().map(|(repo, count)| {
        move || {
            let mut editor = Editor::start();
            let paths = || (0..*count).map(|n| format!("{n}.yaml"));
            paths().for_each(|path| editor.send_open(&repo.uri(&path), without_last_tool(&repo.read(&path))));
            paths().for_each(|path| assert_eq!(editor.diagnostics(&repo.uri(&path)).len(), 1));
        }
    });
    row(
        "200 open buffers that each lost a tool, against 20",
        in_turns(7, [&mut many, &mut few]),
        Target::AtMost(12.0),
    );

    let [mut large, mut small] = [1000, 100].map(placeholders).map(|sides| {
        let (repo, mut editor, params) = asking(&sides);
        move || {
            // The folder is deleted when this is dropped.
            let _keep = &repo;
            ask(&mut editor, &params);
        }
    });
    row(
        "code actions among 1,000 renamed placeholders, against 100",
        in_turns(7, [&mut large, &mut small]),
        Target::AtMost(12.0),
    );

    let sides = shared_enum(300, 5);
    let ((repo, mut editor, params), baseline) =
        (asking(&sides), Baseline::new("tools.yaml", sides[0].as_str()));
    let mut analyse = || assert_eq!(baseline.keystroke(&sides[1]).unwrap(), Some(300));
    let times = in_turns(21, [&mut || ask(&mut editor, &params), &mut analyse]);
    row("code actions for an enum that 300 tools share, against one analysis", times, Target::AtMost(5.0));

    let (uri, mut id) = (repo.uri("tools.yaml"), 1000);
    let (quiet_repo, mut quiet, _) = asking(&sides);
    let retype =
        |editor: &mut Editor, uri: &str| assert_eq!(editor.type_over(uri, "tools:", "tools:").len(), 300);
    let mut after_cancelling = || {
        for _ in 0..20 {
            id += 1;
            editor.send(
                &json!({"jsonrpc": "2.0", "id": id, "method": "textDocument/codeAction", "params": params})
                    .to_string(),
            );
            editor.notify("$/cancelRequest", json!({"id": id}));
        }
        retype(&mut editor, &uri);
    };
    let times =
        in_turns(21, [&mut after_cancelling, &mut || retype(&mut quiet, &quiet_repo.uri("tools.yaml"))]);
    row("its diagnostics after twenty cancelled requests, against none", times, Target::AtMost(2.0));
}
