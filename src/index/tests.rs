//! In each text, `«` marks the start of a mention.

use std::sync::Arc;

use super::*;
use crate::files::{FileTree, Overlay, Source};
use crate::settings::Settings;
use crate::text::apply_edits;

fn assert_mentions(symbol: &Symbol, files: &[(&str, &str)]) {
    for (path, marked) in files {
        let source = Source::new(marked.replace('«', ""), path);
        let tools = tools_in(&source, &Settings::default());
        let mut found = source.text().to_owned();
        for (_, mention) in
            Searcher::new(vec![symbol.clone()]).mentions(&source, tools.as_deref()).iter().rev()
        {
            found.insert(mention.range.span.start, '«');
        }
        assert_eq!(found, *marked, "{path}");
    }
}

#[test]
fn a_compound_name_counts_as_a_whole_word() {
    assert_mentions(
        &Symbol::tool("void_label"),
        &[
            ("a.md", "«void_label, (_«void_label_), **«void_label**, «void\\_label and 用«void_label取消."),
            ("a.md", "mcp__post__«void_label, post__«void_label, functions.«void_label or ping/«void_label."),
            (
                "a.md",
                "void_labels void_label_v2 bulk_void_label void_label-x x-void_label --void_label void_label2",
            ),
            (
                "a.md",
                "void_label.py tools/void_label.yaml https://a.example/void_label [x](#void_label) ./void_label",
            ),
            (
                "a.json",
                r##"{"text": "Stop.\n«void_label is next.", "$ref": "#/$defs/void_label", "$defs": {"void_label": {}}}"##,
            ),
            (
                "a.yaml",
                "a: &void_label 1\nb: *void_label # «void_label\n# toolwatch: accept tool-removed void_label -- x\n",
            ),
            ("skills/migration/SKILL.md", "«void_label"),
            ("evals/history.json", "[\"«void_label\"]"),
            ("HISTORY.rst", "void_label"),
            ("docs/UPGRADING.md", "void_label"),
        ],
    );
}

#[test]
fn in_source_code_only_a_whole_literal_or_a_prompt_counts() {
    assert_mentions(
        &Symbol::tool("void_label"),
        &[
            (
                "a.py",
                "a = 4 // 2, '«void_label'  # \"void_label\"\n\"\"\"\n'void_label'\n\"\"\"\nb = \"not 'void_label'\", \"no '«void_label'? use '«void_label'\"",
            ),
            (
                "a.ts",
                "// `void_label`\n/* 'void_label' */ f(/\\/'/)\nf(`«void_label`, \"mcp__post__«void_label\", void_label)",
            ),
            ("a.rs", "fn f<'a>(c: char) { g('\"', \"«void_label\", x::<'a>()) }"),
            ("bin/run", "#!/bin/sh\n# void_label\ncall \"«void_label\""),
        ],
    );
}

#[test]
fn an_ordinary_word_needs_backticks_a_list_or_a_call() {
    assert_mentions(
        &Symbol::tool("search"),
        &[
            ("a.md", "A search, `«search`, `«search(q)`, `npm search`, mcp__web__«search."),
            (
                "a.md",
                "---\nallowed-tools: Read «search\ntags: [search]\n---\n```yaml\ntools: [«search]\n```\n",
            ),
            ("a.md", "---\ndescription: Use: it\ntools: Read, «search\n---\n"),
            (
                "a.yaml",
                "tools:\n  - «search\n  - name: «search\n    kind: search\n  - web/«search\nsteps: [search]\ntooltip: search",
            ),
            (
                "a.yaml",
                "toolsets: [search]\nx: {toolsets: {desk: [«search], search: [a]}}\ntools: Use these to search the web.",
            ),
            (
                "a.json",
                r#"{"permissions": {"deny": ["«search"]}, "deny": ["search"], "tools": {"«search": true}}"#,
            ),
            ("a.yaml", "- {type: tool-call-f1, value: 'ping, «search'}\n- {type: contains, value: search}"),
            ("a.yaml", "- {type: 'trajectory:tool-sequence', value: {steps: [«search]}}"),
            ("a.toml", "enabled_tools = [\n  \"ping\",\n  \"«search\",\n]\nplugins = [\"search\"]"),
            (
                "a.jsonl",
                "{\"expected_tools\": [\"«search\"]}\n{\"functionCall\": {\"name\": \"«search\"}}\n{\"q\": \"search\"}",
            ),
        ],
    );
}

#[test]
fn in_a_tool_file_only_descriptions_mention_a_tool() {
    assert_mentions(
        &Symbol::tool("user_id"),
        &[
            (
                "a.yaml",
                "tools:\n- {name: user_id, description: «user_id it is, command: run user_id, inputSchema: {}}",
            ),
            (
                "a.yaml",
                "tools:\n- {name: b, description: See «user_id., inputSchema: {properties: {user_id: {}}}}",
            ),
            (
                "a.yaml",
                "tools:\n- {name: b, statement: select user_id from t, inputSchema: {enum: [user_id]}}",
            ),
        ],
    );
}

#[test]
fn code_mentions_an_ordinary_word_where_it_is_compared_with_a_tools_name() {
    assert_mentions(
        &Symbol::tool("escalate"),
        &[
            ("a.py", "if name == \"«escalate\": pass\nif mode == \"escalate\": s.call_tool('«escalate')"),
            ("a.ts", "switch (toolName) {\n  case '«escalate':\n}\nswitch (level) {\n  case 'escalate':\n}"),
            ("a.sh", "agent --allowedTools Read «escalate\nagent --tools Read && echo escalate"),
        ],
    );
}

#[test]
fn a_handler_mentions_the_arguments_that_it_reads() {
    assert_mentions(
        &Symbol { path: vec![Step::Name("id".to_owned())], ..Symbol::tool("find_parcel") },
        &[
            ("a.py", "if name == 'find_parcel':\n    f(args['«id'], row['id'])\nelse:\n    f(args['id'])"),
            ("a.py", "def find_parcel(args):\n\n    args.get(\"«id\")\ndef other(args):\n    args['id']"),
            ("a.ts", "case 'find_parcel': {\n  f(request.params.arguments?.«id, user.id)\n}\nargs.id"),
            ("a.py", "s.call_tool('find_parcel', {'«id': 1})"),
        ],
    );
}

#[test]
fn a_parameter_counts_beside_its_tool() {
    let param =
        |name: &str| Symbol { path: vec![Step::Name(name.to_owned())], ..Symbol::tool("find_parcel") };
    assert_mentions(
        &param("page_size"),
        &[
            ("a.md", "page_size! Call find_parcel, e.g. with\n«page_size. Not page_size."),
            (
                "a.md",
                "# find_parcel\npage_size\n- find_parcel\n- page_size\n\n| find_parcel | «page_size |\n| b | page_size |",
            ),
            ("a.md", "```python\nfind_parcel(\n  «page_size=1)\n\nother(page_size=1)\n```"),
            ("a.yaml", "a: find_parcel with «page_size\nb: page_size"),
            ("a.py", "f('find_parcel', 'page_size')"),
        ],
    );
    assert_mentions(
        &param("page"),
        &[("a.md", "find_parcel gives a page for `«page`, as `find_parcel(«page=2)` or `a page`.")],
    );
}

fn rename(
    files: &[(&str, &str)],
    tool: &str,
    param: Option<&str>,
    name: &str,
) -> Result<Vec<String>, String> {
    let sources = files.iter().map(|(path, text)| Arc::new(Source::new((*text).to_owned(), path)));
    let (tree, settings): (Arc<dyn FileTree>, _) =
        (Arc::new(Overlay::from_iter(sources)), Settings::default());
    let query = SymbolQuery {
        tool: tool.to_owned(),
        param: param.map(str::to_owned),
        file: None,
        with_copies: false,
    };
    let found = References::find(tree.as_ref(), &ToolsInCode::default(), &settings, &query);
    let change = found
        .and_then(|found| {
            found.rename(name, false, &tree, &*tree, &settings, &|_| Ok(ToolsInCode::default()))
        })
        .map_err(|error| error.to_string())?;
    let edits = |path| change.edits.get(&crate::text::FileId::new(path)).map_or(&[][..], Vec::as_slice);
    Ok(files.iter().map(|(path, text)| apply_edits(text, edits(path)).unwrap()).collect())
}

/// Renames the parameter `old` of the tool `t_1`, which must change the marked places and no others.
fn assert_renames(files: &[(&str, &str)]) {
    let plain: Vec<_> = files.iter().map(|(path, text)| (*path, text.replace('«', ""))).collect();
    let plain: Vec<_> = plain.iter().map(|(path, text)| (*path, text.as_str())).collect();
    let expected = files.iter().map(|(_, text)| text.replace("«old", "fresh")).collect();
    assert_eq!(rename(&plain, "t_1", Some("old"), "fresh"), Ok(expected));
}

#[test]
fn a_renamed_parameter_keeps_its_tool_whole() {
    assert_renames(&[(
        "a.yaml",
        "- name: t_1\n  description: An old `«old`.\n  inputSchema:\n    properties: {«old: {enum: [old]}, b: {}}\n    required: [«old]\n    dependentRequired: {b: [«old]}\n    if: {properties: {«old: {const: old}}}\n",
    )]);
    assert_renames(&[(
        "a.yaml",
        "toolsets:\n  s:\n    tools:\n      - {name: t_1, command: 'ls --old {{ «old }} {{«old}}', user_description: 'ls {{ «old }}'}\n",
    )]);
    assert_renames(&[(
        "a.yaml",
        "tools:\n  t_1:\n    signature: t_1 <«old>\n    docstring: x\n    arguments: [{name: «old, type: string}]\n",
    )]);
}

#[test]
fn a_shared_definition_is_renamed_for_every_tool_that_uses_it() {
    assert_renames(&[
        (
            "a.yaml",
            "- {name: t_1, inputSchema: {$ref: b.json}}\n- {name: t_2, inputSchema: {properties: {in: {$ref: b.json}}}}",
        ),
        ("b.json", r#"{"properties": {"«old": {}}, "required": ["«old"]}"#),
        (
            "c.json",
            r#"{"type": "function_call", "name": "t_2", "arguments": "{\"old\": 1, \"in\": {\"«old\": \"old\"}}"}"#,
        ),
    ]);
}

#[test]
fn a_rename_that_would_do_harm_is_refused() {
    let tools = (
        "a.yaml",
        "- {name: t_1, inputSchema: {properties: {a: {}, b: {}}}}\n- {name: t_2, inputSchema: {}}",
    );
    let call = ("c.json", r#"{"type": "tool_use", "name": "t_1", "input": {"a": 1, "c": 2}}"#);
    let files = [tools, call, ("b.yaml", "- {name: t_2, inputSchema: {}}\n- {name: t_3, inputSchema: {}}")];
    let refusals = [
        ("t_1", None, "t_2", "a.yaml: the name `t_2` is taken by a tool"),
        ("t_1", None, "t_3", "b.yaml: the name `t_3` is taken by a tool"),
        ("t_1", Some("a"), "b", "taken by a parameter of `t_1`"),
        ("t_1", Some("a"), "c", "c.json: `c` already stands beside `a`"),
        ("t_1", Some("aa"), "d", "the nearest is `a`"),
        ("t_2", None, "t_4", "pick one with --file"),
        ("t_9", None, "t_4", "no file declares a tool named `t_9`"),
        ("t_1", None, "a: b", "cannot be a name"),
        ("t_1", None, "null", "cannot be a name"),
    ];
    for (tool, param, name, cause) in refusals {
        assert!(rename(&files, tool, param, name).unwrap_err().contains(cause), "{cause}");
    }
}
