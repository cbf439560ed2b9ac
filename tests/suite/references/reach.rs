//! What a rename edits, lists and marks. In each text, `«` stands before a name that the rename edits.

use crate::support::repo::Repo;
use crate::support::sorted;

fn committed(files: &[(&str, &str)]) -> Repo {
    let repo = Repo::new();
    for (path, text) in files {
        repo.write(path, text.replace('«', ""));
    }
    repo.commit();
    repo
}

/// Renames `old` to `fresh_name`. Only the marked places may change, and each other file that has the name
/// must be listed.
fn assert_renames(arguments: &str, old: &str, files: &[(&str, &str)]) -> Repo {
    let repo = committed(files);
    let run = repo.run(&format!("rename {arguments} --to fresh_name"));
    assert_eq!(run.status, 0, "{run:?}");
    let left = run.stdout.split_once("\n\n").unwrap().1;
    for (path, text) in files {
        let expected = text.replace(&format!("«{old}"), "fresh_name");
        assert_eq!(repo.read(path), expected, "{path}\n{}", run.stdout);
        assert_eq!(left.contains(&format!("  {path}")), expected.contains(old), "{path}\n{}", run.stdout);
    }
    repo
}

/// `path:line` of each stale name that `check` reports.
pub fn stale_places(repo: &Repo) -> Vec<String> {
    let report = repo.run("check -f json").json();
    let stale =
        report["changes"].as_array().unwrap().iter().filter(|change| change["rule"] == "stale-reference");
    sorted(stale.map(|change| format!("{}:{}", change["file"].as_str().unwrap(), change["line"])))
}

pub fn edit(repo: &Repo, path: &str, old: &str, new: &str) {
    assert!(repo.read(path).contains(old));
    repo.write(path, repo.read(path).replacen(old, new, 1));
}

#[test]
fn a_parameter_that_is_named_like_the_tool_is_left() {
    let repo = assert_renames(
        "order_status",
        "order_status",
        &[
            (
                "tools.yaml",
                "tools:
  - {name: «order_status, description: Say where an order is., inputSchema: {type: object}}
  - name: list_orders
    description: Filter by order_status. Call «order_status for one order.
    inputSchema: {$ref: list.json}
",
            ),
            ("list.json", r#"{"properties": {"order_status": {}}, "required": ["order_status"]}"#),
            (
                "evals/a.jsonl",
                r#"{"type": "tool_use", "id": "1", "name": "list_orders", "input": {"order_status": "late"}}
{"type": "function_call", "name": "list_orders", "arguments": "{\"order_status\": \"late\"}"}
{"type": "tool_use", "id": "2", "name": "«order_status", "input": {}}
"#,
            ),
            ("orders.csv", "id,order_status\n1,late\n"),
            ("orders.json", r#"[{"id": 1, "order_status": "late"}]"#),
            ("prompt.md", "Use `«order_status` for one order.\n\nEach row has an `order_status`.\n"),
            ("db.py", "status = row[\"order_status\"]\n"),
        ],
    );
    assert_eq!(
        repo.run("check -f json").findings().iter().filter(|line| !line.starts_with("neutral")).count(),
        1
    );
}

#[test]
fn pointers_to_code_other_apis_and_other_peoples_files_are_left() {
    let repo = assert_renames(
        "find_user",
        "find_user",
        &[
            ("tools.yaml", "tools:\n  - {name: «find_user, inputSchema: {type: object}}\n"),
            ("pyproject.toml", "[project.scripts]\nfind = \"app.handlers:find_user\"\n"),
            ("serverless.yml", "service: a\nfunctions:\n  find_user:\n    handler: handlers.find_user\n"),
            ("lambda.yml", "Resources:\n  A: {Handler: find_user.handler, Code: app.find_user}\n"),
            ("api.yaml", "openapi: 3.1.0\npaths:\n  /find_user:\n    get: {operationId: find_user}\n"),
            ("schema.graphql", "type Query {\n  find_user(id: ID): User\n}\n"),
            ("package-lock.json", r#"{"packages": {"": {"name": "find_user"}}}"#),
            ("uv.lock", "name = \"find_user\"\n"),
            ("fix.patch", "-Call find_user.\n+Call find_user first.\n"),
            ("vendor/a/README.md", "Call find_user.\n"),
            ("node_modules/a/README.md", "Call find_user.\n"),
            ("guide.pdf", "%PDF-1.4\n(Call find_user.) Tj\n"),
            (".gitattributes", "signed.txt binary\n"),
            ("signed.txt", "Call find_user.\n"),
            ("CHANGELOG.md", "Added `find_user`.\n"),
            ("README.md", "Call «find_user, which `app.handlers:find_user` serves at /find_user.\n"),
            ("evals/cases.csv", "question,expected_tool\nWho?,«find_user\n"),
        ],
    );
    assert_eq!(stale_places(&repo), [""; 0]);
}

const SHOP: &str = "tools:\n  - {name: ping, inputSchema: {}}\n  - {name: find_user, description: Find one., inputSchema: {}}\n";
const ALLOWED: &str = "{\"allow\": [\n\"mcp__shop__«find_user\",\n\"mcp__crm__find_user\"]}\n";

#[test]
fn a_prefix_says_whose_tool_is_renamed() {
    let shop = SHOP.replace("find_user", "«find_user");
    let crm = SHOP.replace("Find one.", "Find a contact.");
    let files = [
        ("tools/shop.yaml", shop.as_str()),
        ("settings.json", ALLOWED),
        ("prompt.md", "Call find_user.\n"),
        ("tools/crm.yaml", crm.as_str()),
    ];
    let repo = assert_renames("find_user --file tools/shop.yaml", "find_user", &files);
    assert_eq!(stale_places(&repo), [""; 0]);
    // The other server need not have a file here.
    let repo = assert_renames("find_user", "find_user", &files[..2]);
    assert_eq!(stale_places(&repo), [""; 0]);
}

#[test]
fn a_prefix_says_whose_name_is_stale() {
    let repo = committed(&[("tools/shop.yaml", SHOP), ("tools/crm.yaml", SHOP), ("settings.json", ALLOWED)]);
    edit(&repo, "tools/crm.yaml", "  - {name: find_user, description: Find one., inputSchema: {}}\n", "");
    assert_eq!(stale_places(&repo), ["settings.json:3"]);
}

#[test]
fn another_tools_parameter_of_the_same_name_is_left() {
    let repo = assert_renames(
        "find_user max_rows",
        "max_rows",
        &[
            (
                "tools.yaml",
                "tools:
  - {name: find_user, inputSchema: {properties: {«max_rows: {type: integer}}}}
  - name: list_orders
    description: Call find_user first; max_rows limits the orders. Try `find_user(«max_rows=1)`.
    inputSchema: {properties: {max_rows: {type: integer}}}
",
            ),
            ("a.md", "Give find_user a low «max_rows.\n\nCall find_user, then list_orders with max_rows.\n"),
        ],
    );
    assert_eq!(stale_places(&repo), [""; 0]);
}

const SQL_TOOL: &str = "tools:
  get_employee:
    source: db
    description: Find one.
    statement: SELECT employee_id FROM staff WHERE id = :«employee_id
    parameters:
      - name: «employee_id
        type: string
";

#[test]
fn an_example_is_edited_whole_or_not_at_all() {
    let whole = format!("```yaml\n{}```\n", SQL_TOOL.replace("tools:\n", ""));
    let elided =
        "```yaml\nget_employee:\n  statement: WHERE id = :employee_id\n ...\n  - name: employee_id\n```\n";
    assert_renames(
        "get_employee employee_id",
        "employee_id",
        &[("tools.yaml", SQL_TOOL), ("README.md", &whole), ("elided.md", elided)],
    );
    assert_renames(
        "get_employee",
        "get_employee",
        &[
            ("tools.yaml", &SQL_TOOL.replace('«', "").replace("get_", "«get_")),
            ("README.md", &whole.replace('«', "").replace("get_", "«get_")),
            ("code.md", "```python\ndef get_employee(): ...\nserver.add(get_employee)\n```\n"),
        ],
    );
}

#[test]
fn a_tool_is_searched_for_its_own_names() {
    let tools = "tools:
  - name: «lookup_order
    description: Find an order. «lookup_order never writes.
    command: orders --order_id ${order_id}
    inputSchema: {properties: {order_id: {type: string}}}
";
    assert_renames("lookup_order", "lookup_order", &[("tools.yaml", tools)]);
    let repo = committed(&[("tools.yaml", tools), ("sql.yaml", SQL_TOOL)]);
    edit(&repo, "tools.yaml", "lookup_order", "find_order");
    edit(&repo, "tools.yaml", "{order_id:", "{order_no:");
    edit(&repo, "sql.yaml", "name: employee_id", "name: emp_id");
    assert_eq!(stale_places(&repo), ["sql.yaml:5", "tools.yaml:3", "tools.yaml:4"]);
}

#[test]
fn code_is_listed_and_marked_and_its_prompts_and_flags_are_edited() {
    let files = [
        (
            "tools.yaml",
            "tools:
  - {name: escalate, inputSchema: {}}
  - {name: «lookup_order, inputSchema: {properties: {order_id: {type: string}}}}
",
        ),
        (
            "handler.py",
            "if name == \"escalate\":\n    page()\nif name == \"lookup_order\":\n    find(args[\"order_id\"])\n",
        ),
        ("agent.py", "TEXT = \"\"\"Call «lookup_order first.\nIf «lookup_order fails, stop.\"\"\"\n"),
        ("joined.py", "TEXT = (\n  'Call «lookup_order first. '\n  'If «lookup_order fails, stop.'\n)\n"),
        ("run.sh", "claude -p hi --allowedTools mcp__shop__«lookup_order\n"),
    ];
    let repo = assert_renames("lookup_order", "lookup_order", &files);
    repo.git("checkout -q .");
    for (arguments, line) in [("escalate", 1), ("lookup_order order_id", 4)] {
        let run = repo.run(&format!("rename {arguments} --to order_no"));
        assert!(run.stdout.contains(&format!("handler.py:{line}:")), "{run:?}");
        assert_eq!(stale_places(&repo), [format!("handler.py:{line}")]);
        repo.git("checkout -q .");
        repo.run(&format!("rename {arguments} --to order_no --unsure"));
        assert!(repo.read("handler.py").contains("\"order_no\""));
        repo.git("checkout -q .");
    }
}

#[test]
fn a_third_name_carries_the_mentions_along() {
    let tools = "tools:
  - name: lookup_order
    description: Find an order by its number. Give `order_id` in full.
    inputSchema: {properties: {order_id: {type: string, description: The number.}}}
toolsets: {desk: [lookup_order]}
";
    let files = [
        ("tools.yaml", tools),
        ("prompt.md", "Call lookup_order with order_id.\n"),
        ("settings.json", "[\"mcp__shop__lookup_order\"]"),
    ];
    let steps = [
        (
            "lookup_order --to find_order",
            "name: find_order",
            "name: get_order",
            ["lookup_order", "get_order"],
        ),
        ("lookup_order order_id --to order_no", "{order_no:", "{order_key:", ["order_id", "order_key"]),
    ];
    for (arguments, second, third, [first_name, third_name]) in steps {
        let repo = committed(&files);
        repo.run(&format!("rename {arguments}"));
        edit(&repo, "tools.yaml", second, third);
        assert!(stale_places(&repo).contains(&"prompt.md:1".to_owned()));
        assert_eq!(repo.run("update-references").status, 0);
        for (path, text) in files {
            assert_eq!(repo.read(path), text.replace(first_name, third_name));
        }
    }
}

#[test]
fn a_second_name_is_stale_even_if_the_rename_is_not_recognised() {
    let tools = "tools:\n  - {name: find_user, inputSchema: {}}\n";
    let repo = committed(&[("tools.yaml", tools), ("a.md", "Call find_user.\n")]);
    repo.run("rename find_user --to get_user");
    assert_eq!(stale_places(&repo), [""; 0]);
    edit(&repo, "tools.yaml", "get_user", "load_user");
    assert_eq!(stale_places(&repo), ["a.md:1"]);
}

#[test]
fn a_function_named_for_the_tool_is_its_handler() {
    let tools = "tools:\n  - {name: find_user, inputSchema: {properties: {id: {type: string}}}}\n";
    let repo = committed(&[("tools.yaml", tools), ("a.py", "def handle_find_user(args):\n    args['id']\n")]);
    repo.run("rename find_user id --to key");
    assert_eq!(stale_places(&repo), ["a.py:2"]);
}

#[test]
fn a_name_that_replaces_a_mention_and_was_in_use_is_not_stale() {
    let repo =
        committed(&[("tools.yaml", SHOP), ("a.md", "Call find_user.\n"), ("b.md", "Call web_search.\n")]);
    edit(&repo, "tools.yaml", "find_user", "find_users");
    edit(&repo, "a.md", "find_user", "web_search");
    assert_eq!(stale_places(&repo), [""; 0]);
}

#[test]
fn the_terminal_updates_references_after_a_new_snapshot() {
    let repo = committed(&[("shop.yaml", SHOP), ("a.md", "Call find_user, or `ping`.\n")]);
    repo.write("shop.yaml", "tools:\n  - {name: find_users, description: Find one., inputSchema: {}}\n");
    assert!(repo.run("rename find_user --to find_users").stderr.contains("update-references"));
    assert!(
        repo.run("update-references --dry-run").stdout.contains("Would update `find_user` to `find_users`")
    );
    assert_eq!(repo.git("diff --name-only"), "shop.yaml");
    assert_eq!(repo.run("update-references nope").status, 2);
    repo.commit();
    let run = repo.run("update-references --base HEAD~1");
    assert_eq!(repo.read("a.md"), "Call find_users, or `ping`.\n");
    assert!(run.stdout.contains("Left because no new name would mend them"), "{run:?}");
}

#[test]
fn two_files_that_shared_a_name_can_share_the_new_one() {
    let repo = committed(&[("shop.yaml", SHOP), ("crm.yaml", SHOP)]);
    for file in ["shop.yaml", "crm.yaml"] {
        assert_eq!(repo.run(&format!("rename find_user --to get_user --file {file}")).status, 0);
    }
}

#[test]
fn a_rename_that_would_reach_another_tool_through_an_anchor_is_refused() {
    let tools = "tools:
  - {name: a, inputSchema: {properties: {id: {}}, required: &ids [id]}}
  - {name: b, inputSchema: {properties: {id: {}}, required: *ids}}
";
    let repo = committed(&[("tools.yaml", tools)]);
    assert!(repo.run("rename a id --to key").stderr.contains("parameters of `b` too"));
    assert_eq!(repo.read("tools.yaml"), tools);
}

#[test]
fn references_lists_the_other_matches_when_asked() {
    let repo = committed(&[("tools.yaml", SHOP), ("a.py", "\ndef find_user(): pass\n")]);
    assert!(!repo.run("references find_user").stdout.contains("a.py"));
    let found = repo.run("references find_user --all -f json").json();
    assert_eq!(found["other"], serde_json::json!([{"file": "a.py", "lines": [2]}]));
}
