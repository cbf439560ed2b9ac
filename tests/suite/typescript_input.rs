//! TypeScript that is deep, cyclic, huge or oddly encoded.

use crate::support::repo::Repo;

const OPENING: &str = r#"import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { z } from "zod";
const server = new McpServer({ name: "library", version: "1.0.0" });
"#;
const SHELF: &str = "  shelf: z.string(),\n";

/// A server whose one tool has the parameters `shelf` and `odd`.
fn server(prelude: &str, odd: &str) -> String {
    format!(
        "{OPENING}{prelude}\nserver.tool('lend', 'Lend a book.', {{\n{SHELF}  odd: {odd},\n}}, () => {{}});\n"
    )
}

/// The exit status and the rules that `check` gives for the edit.
fn check(repo: &Repo, edited: impl AsRef<[u8]>) -> (i32, Vec<String>) {
    repo.write("server.ts", edited);
    let run = repo.run("check -f json");
    let changes = run.json()["changes"].as_array().unwrap().clone();
    (run.status, changes.iter().map(|change| change["rule"].as_str().unwrap().to_owned()).collect())
}

/// Sources whose parameter `odd` cannot be read to its end. Each has the number 77 once.
fn hard_sources() -> Vec<(&'static str, String)> {
    let nested = format!("{}z.number().max(77){}", "z.array(".repeat(2000), ")".repeat(2000));
    let chain = format!("z.number().max(77){}", "\n.optional()".repeat(5000));
    vec![
        ("nested calls", server("", &nested)),
        ("a long chain", server("", &chain)),
        ("endless recursion", server("const deep = (n) => z.array(deep(n + 1));", "deep(77)")),
        (
            "a chain that loops make",
            server(
                "let s = z.number().max(77);\nfor (let i = 0; i < 900; i++) s = s.optional().describe('d');",
                "s",
            ),
        ),
        (
            "a text that doubles",
            server(
                "const grow = (s) => { for (let i = 0; i < 99; i++) s += s; return s; };",
                "z.literal(grow('77'))",
            ),
        ),
    ]
}

#[test]
fn code_past_the_limits_is_unknown_and_the_rest_of_the_tool_is_judged() {
    for (name, source) in hard_sources() {
        let repo = Repo::with(&[("server.ts", &source)]);
        assert_eq!(check(&repo, format!("{source}// A note.\n")), (0, vec![]), "{name}");
        assert_eq!(check(&repo, source.replace(SHELF, "")), (1, vec!["param-removed".into()]), "{name}");
        assert_eq!(check(&repo, source.replace("77", "66")), (1, vec!["unproven-change".into()]), "{name}");
    }
}

#[test]
fn cycles_end() {
    let cycles = [
        server("const node = z.lazy(() => z.object({ next: node.optional() }));", "node"),
        server("const node = z.object({ get next() { return node.optional(); } });", "node"),
        server("const shape = {}; const node = z.object(shape); shape.next = node;", "node"),
        server("import { loop } from './a.js';", "loop"),
        server("import { loop } from '@self/loop';", "loop"),
    ];
    for source in cycles {
        let repo = Repo::with(&[
            ("server.ts", &source),
            ("a.ts", "export * from './b.js';"),
            ("b.ts", "export { loop } from './a.js';"),
            ("tsconfig.json", r#"{"extends": "./tsconfig.json"}"#),
        ]);
        assert_eq!(check(&repo, source.replace(SHELF, "")), (1, vec!["param-removed".into()]), "{source}");
    }
}

#[test]
fn a_schema_that_doubles_forty_times_does_not_pass_in_silence() {
    let source =
        server("let s = z.string();\nfor (let i = 0; i < 40; i++) s = z.object({ a: s, b: s });", "s");
    let repo = Repo::with(&[("server.ts", &source)]);
    assert_eq!(check(&repo, source.replace(SHELF, "")).0, 1);
}

#[test]
fn a_file_over_the_size_limit_is_an_error_unless_it_is_built() {
    let source = server("", "z.string()");
    let huge = format!("{source}{}", "// Filler.\n".repeat(200_000));
    let repo = Repo::with(&[("server.ts", &source), ("dist/server.js", &huge)]);
    repo.write("dist/server.js", format!("{huge}// More.\n"));
    assert_eq!(check(&repo, &source), (0, vec![]));
    assert_eq!(check(&repo, huge).0, 2);
}

#[test]
fn line_endings_and_a_byte_order_mark_change_nothing() {
    let source = format!("#!/usr/bin/env node\n{}", server("", "z.string().describe(`Two\nlines.`)"));
    let repo = Repo::with(&[("server.ts", &source)]);
    let windows = format!("\u{feff}{}", source.replace('\n', "\r\n"));
    assert_eq!(check(&repo, &windows), (0, vec![]));
    assert_eq!(
        check(&repo, windows.replace("  shelf: z.string(),\r\n", "")),
        (1, vec!["param-removed".into()])
    );
}

#[test]
fn a_syntax_error_is_an_error_in_code_and_in_imported_json() {
    let source =
        server("import sizes from './sizes.json';\nexport type * from './types.js';", "z.enum(sizes)");
    let repo = Repo::with(&[("server.ts", &source), ("sizes.json", r#"["small", "large"]"#)]);
    assert_eq!(check(&repo, source.replace("z.string()", "z.string(")), (2, vec![]));
    repo.write("sizes.json", r#"["small", "#);
    assert_eq!(check(&repo, &source), (2, vec![]));
}

#[test]
fn an_edit_to_imported_json_alone_is_marked_there() {
    const SCHEMA: &str = r#"{"type": "object", "properties": {"shelf": {}, "book": {}}}"#;
    const LIST: &str = "[{ name: 'lend', description: 'Lend a book.', inputSchema: loan }];\n";
    let sources = [
        (
            "tools.ts",
            format!("import loan from './loan.json' with {{ type: 'json' }};\nexport default {LIST}"),
        ),
        ("tools.cjs", format!("const loan = require('./loan.json');\nexports.tools = {LIST}")),
    ];
    for (path, source) in sources {
        let repo = Repo::with(&[(path, &source), ("loan.json", SCHEMA)]);
        repo.write("loan.json", SCHEMA.replace(r#""shelf": {}, "#, ""));
        let report = repo.run("check -f json").json();
        assert_eq!(report["changes"].as_array().unwrap().len(), 1, "{path}");
        assert_eq!(report["changes"][0]["rule"], "param-removed");
        assert_eq!(report["changes"][0]["file"], "loan.json");
    }
}
