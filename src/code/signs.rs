//! Words in source text that suggest tools. They decide what is parsed and run, and never what is a tool.

use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::files::file_name;

/// A project is read only if one of its files shows that it talks to a model.
const EVIDENCE: &[&str] = &[
    r"(from|import) (mcp|fastmcp|pydantic_ai|smolagents|strands|google\.adk|langchain\w*|langgraph|claude_agent_sdk)\b",
    r"from agents(\.\w+)* import",
    r#"["'](@modelcontextprotocol/|@langchain/|@openai/agents|@ai-sdk/|@mastra/|langchain["'/]|fastmcp["']|ai["'])"#,
    r#"(from |require\()["'][^."'\s][^"'\s]*(mcp|claude-agent-sdk|genkit)"#,
    r"mark3labs/mcp-go|modelcontextprotocol/go-sdk",
    r"\.tool\(|\.tool\s*\n|[.@_]function_tool|\.registerTool\b",
    r"input_schema|inputSchema|[fF]unction_?[dD]eclaration",
    r#"["']parameters["']\s*:|type["']?\s*[:=]\s*["']function["']|parameters:\s*(JSON\.stringify\()?\{\s*type:"#,
];

/// Within such a project, code with one of these may declare or register tools.
const SIGNS: &[&str] = &[
    r"(?i:tool(s|set|kit)?)(<[^\n>]*>)?\s*[({]",
    r#"(?i:tools)["']?\s*(:?=|:)"#,
    r"@(\w+\.)*\w*tool(_\w+)?\b|\.tool\b|Tool\)|extends \w*Tool",
    r"@\w+(\.\w+)*\.(prompt|resource|list_prompts|list_resource\w+)\b|@(mcp_)?(prompt|resource)\b",
    r#"\.(register|add)_?(Prompt|Resource|prompt|resource)(s|_?[tT]emplates?|_fn)?\(|\.(prompt|resource)\(\s*["'`]|registerAppResource"#,
    r"\.(Add|Set)(Prompt|Resource|ResourceTemplate)s?\(",
    r"List(Prompts|Resources|ResourceTemplates)Request|(prompts|resources|templates)/list",
    r"FastMCP|McpServer|MCPServer|ListToolsRequest|tools/list",
    r"input_schema|[iI]nputSchema|[fF]unction_?[dD]eclaration",
    r#"["']parameters["']\s*:|parameters:\s*(\{\s*type:|z\.)"#,
];

fn any_of(patterns: &[&str]) -> Option<Regex> {
    Regex::new(&format!("(?-u){}", patterns.join("|"))).ok()
}

static EVIDENCE_PATTERN: LazyLock<Option<Regex>> = LazyLock::new(|| any_of(EVIDENCE));
static SIGN_PATTERN: LazyLock<Option<Regex>> = LazyLock::new(|| any_of(SIGNS));

pub fn has_evidence(text: &[u8]) -> bool {
    EVIDENCE_PATTERN.as_ref().is_some_and(|pattern| pattern.is_match(text))
}

pub fn has_signs(text: &[u8]) -> bool {
    SIGN_PATTERN.as_ref().is_some_and(|pattern| pattern.is_match(text))
}

pub fn offsets(text: &str) -> Vec<usize> {
    let Some(pattern) = SIGN_PATTERN.as_ref() else { return Vec::new() };
    pattern.find_iter(text.as_bytes()).map(|found| found.start()).collect()
}

pub fn is_named_for_tools(path: &str) -> bool {
    path.to_ascii_lowercase().contains("tool")
}

/// Tests, fixtures, other people's packages and build output offer no tool to a model.
pub fn declares_no_tools(path: &str) -> bool {
    const FOLDERS: &[&str] = &[
        "node_modules",
        "site-packages",
        "vendor",
        "dist",
        ".venv",
        "venv",
        ".next",
        "__mocks__",
        "mocks",
        "e2e",
        "test",
        "tests",
        "__tests__",
        "testdata",
        "test_data",
        "fixture",
        "fixtures",
        "__fixtures__",
    ];
    const NAME_PARTS: &[&str] =
        &["_test.", ".test.", ".spec.", ".stories.", ".min.", ".bundle.", ".d.ts", ".d.mts"];
    let name = file_name(path);
    path.split('/').rev().skip(1).any(|folder| FOLDERS.contains(&folder))
        // In Go only `_test.go` is a test, and `test_runs.go` is about tests.
        || (name.starts_with("test_") && !name.ends_with(".go"))
        || name == "conftest.py"
        || NAME_PARTS.iter().any(|part| name.contains(part))
}

/// Whether a bundler or a minifier wrote the file.
pub fn is_bundle(text: &[u8]) -> bool {
    const LONGEST_AVERAGE_LINE: usize = 500;
    const MARKS: [&[u8]; 3] = [b"__webpack_require__", b"var __defProp = ", b"//# sourceMappingURL="];
    let lines = memchr::memchr_iter(b'\n', text).count() + 1;
    // Python is not minified, though a file of it may have one very long line.
    let is_python = text.split(|&byte| byte == b'\n').any(|line| {
        let line = line.trim_ascii_start();
        line.starts_with(b"def ") || line.starts_with(b"async def ")
    });
    (text.len() > 20_000 && text.len() / lines > LONGEST_AVERAGE_LINE && !is_python)
        || MARKS.iter().any(|mark| memchr::memmem::find(text, mark).is_some())
}
