//! Prompts, resources and resource templates.

use serde_json::{Value, json};

use crate::http_mock::{Server, response};
use crate::project::{Project, SERVE, hello, tool_names};

const SERVE_ALL: &str =
    "answer hello; answer page; answer prompts; answer resources; answer templates; await";
const CHECK: [&str; 3] = ["snapshot", "--all", "--check"];

fn greeting(capabilities: Value) -> Value {
    let mut greeting = hello("1.0.0");
    greeting["capabilities"] = capabilities;
    greeting
}

/// Its server has one of each, and is declared with the snapshot tools.yaml.
fn with_everything() -> Project {
    let project = Project::new();
    project.set_result("hello", &greeting(json!({"tools": {}, "prompts": {}, "resources": {}})));
    project.set_result("prompts", &json!({"prompts": [{"name": "complain", "description": "Write to us."}]}));
    project.set_result("resources", &json!({"resources": [{"name": "rates", "uri": "parcels://rates"}]}));
    project.set_result(
        "templates",
        &json!({"resourceTemplates": [{"name": "label", "uriTemplate": "parcels://{id}"}]}),
    );
    project.declare(&[json!({"command": project.server("server.sh", SERVE_ALL), "snapshot": "tools.yaml"})]);
    project
}

#[test]
fn each_list_is_paged_sorted_and_keeps_its_unknown_fields() {
    let project = with_everything();
    let arguments = json!([{"required": true, "name": "to"}, {"name": "from"}]);
    let send = json!({"x-cost": 1, "arguments": arguments, "name": "send"});
    project.set_result("first", &json!({"prompts": [send], "nextCursor": "more"}));
    let resources = json!([
        {"name": "a", "uri": "z://", "size": 7, "annotations": {"priority": 1, "lastModified": "2026-01-01T00:00:00Z"}},
        {"name": "z", "uri": "a://"},
    ]);
    project.set_result("resources", &json!({"resources": resources}));
    let run =
        project.snapshot(&["-o", "tools.yaml"], &SERVE_ALL.replace("page;", "page; answer first;")).exits(0);
    assert_eq!(run.stderr, "Wrote 1 tool, 2 prompts, 2 resources, 1 resource template to tools.yaml.\n");
    let expected = r#"
prompts:
  - name: complain
    description: Write to us.
  - name: send
    arguments:
      - name: to
        required: true
      - name: from
    x-cost: 1
resources:
  - uri: a://
    name: z
  - uri: z://
    name: a
    annotations:
      priority: 1
resourceTemplates:
  - uriTemplate: parcels://{id}
    name: label
"#;
    let written = project.read("tools.yaml");
    assert!(written.replace('"', "").ends_with(expected), "{written}");
    let report = project.snapshot(&["-o", "tools.yaml", "--check", "-f", "json"], SERVE_ALL).value();
    assert_eq!(report["tools_old"], 1);
}

#[test]
fn a_list_that_the_server_does_not_have_is_known_to_be_empty() {
    let project = Project::new();
    assert_eq!(project.snapshot(&[], SERVE).exits(0).value()["prompts"], json!([]));
    assert_eq!(project.methods().last().unwrap(), "tools/list");

    let project = with_everything();
    project.set_result("hello", &greeting(json!({"resources": {}})));
    let snapshot =
        project.snapshot(&[], "answer hello; refuse no; answer resources; refuse no; await").exits(0).value();
    assert_eq!([&snapshot["tools"], &snapshot["resourceTemplates"]], [&json!([]); 2]);
    assert_eq!(snapshot["resources"][0]["name"], "rates");
}

#[test]
fn a_refused_list_is_unknown_and_never_replaces_a_known_one() {
    let project = with_everything();
    let refusing = SERVE_ALL.replace("answer resources", "refuse 'no database' -32603");
    let run = project.snapshot(&[], &refusing).exits(0);
    assert!(
        run.stderr.contains("has no `resources`: the server refused `resources/list`: no database"),
        "{run:?}"
    );
    assert!(run.value().get("resources").is_none());

    project.snapshot(&["-o", "tools.yaml"], SERVE_ALL).exits(0);
    let before = project.read("tools.yaml");
    project.snapshot(&["-o", "tools.yaml"], &refusing).fails_with("delete `resources` from the file");
    project.snapshot(&["-o", "tools.yaml", "--check"], &refusing).fails_with("no database");
    project.run(&CHECK).fails_with("no database");
    assert_eq!(project.read("tools.yaml"), before);
}

#[test]
fn a_changed_list_is_a_difference_unless_the_file_predates_it() {
    let project = with_everything();
    project.run(&["snapshot", "--all"]).exits(0);
    project.run(&CHECK).exits(0);
    project.set_result("prompts", &json!({"prompts": []}));
    project.run(&CHECK).exits(1);
    project.write("tools.yaml", project.read("tools.yaml").split("prompts:").next().unwrap());
    project.run(&CHECK).exits(0);
}

#[test]
fn over_http_a_missing_method_may_come_as_404() {
    let server = Server::answering(|request| match request.message["method"].as_str() {
        Some("initialize") => request.answer_as_json(&greeting(json!({"tools": {}, "resources": {}}))),
        Some("tools/list") => request.answer_as_json(&json!({"tools": []})),
        Some("resources/list") => {
            request.answer_as_events(&json!({"resources": [{"uri": "a://", "x-cost": 1}]}))
        }
        Some("resources/templates/list") => {
            let error = json!({"jsonrpc": "2.0", "id": request.message["id"], "error": {"code": -32601, "message": "no"}});
            response("404 Not Found", "Content-Type: application/json\r\n", &error.to_string())
        }
        _ => request.answer_as_usual(),
    });
    let snapshot = Project::new().run(&["snapshot", "--url", &server.url]).exits(0).value();
    assert!(tool_names(&snapshot).is_empty());
    assert_eq!(snapshot["resources"], json!([{"uri": "a://", "x-cost": 1}]));
    assert_eq!(snapshot["resourceTemplates"], json!([]));
}
