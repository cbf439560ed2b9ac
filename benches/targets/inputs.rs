//! Generated files, and the bare parse that timings are held against.

// Each benchmark uses its own part.
#![allow(dead_code)]

use std::hint::black_box;

/// A config with 17 lines a tool.
pub fn config(tools: usize) -> String {
    let tool = |n: usize| {
        format!(
            "  - name: job_{n}
    description: Look up record {n} in the ledger. ONLY after the customer confirms.
    input_schema:
      type: object
      properties:
        account_{n}:
          type: string
          description: The account that holds record {n}.
        region:
          type: string
          enum: [north, south, east, west]
          description: Where the account is kept.
        limit:
          type: integer
          minimum: 1
          description: How many rows to return.
      required: [account_{n}]
"
        )
    };
    format!("model: small\ntools:\n{}", (0..tools).map(tool).collect::<String>())
}

/// With one parameter renamed, in the middle.
pub fn edited(tools: usize) -> String {
    let name = format!("account_{}", tools / 2);
    config(tools).replace(&format!("{name}:"), "owner:").replace(&format!("{name}]"), "owner]")
}

/// One tool with this many parameters, whose names open with `prefix`.
pub fn wide_tool(parameters: usize, prefix: &str) -> String {
    let entry = |n: usize| format!("    {prefix}_{n}:\n      type: string\n      description: Field {n}.\n");
    format!("name: form\ninputSchema:\n  properties:\n{}", (0..parameters).map(entry).collect::<String>())
}

fn up_to_5_mb(piece: impl Fn(usize) -> String) -> String {
    let (mut text, mut number) = (String::new(), 0);
    while text.len() < 5_000_000 {
        text += &piece(number);
        number += 1;
    }
    text
}

/// Kubernetes manifests, which use some of the words that tool files do.
pub fn manifests() -> String {
    up_to_5_mb(|n| {
        format!(
            "---\napiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web-{n}\n  annotations:\n    description: Serves \
             the tools page.\nspec:\n  strategy:\n    type: Recreate\n  template:\n    spec:\n      containers:\n        \
             - name: web\n          image: web:1.{n}\n          args: [--port, '80']\n"
        )
    })
}

pub fn lock_file() -> String {
    let entries = up_to_5_mb(|n| {
        format!(
            "    \"node_modules/function-{n}\": {{\n      \"name\": \"function-{n}\",\n      \"version\": \"1.0.{n}\",\n      \
             \"integrity\": \"sha512-{n:088}\",\n      \"dependencies\": {{\"build-tools\": \"^2.0.0\"}}\n    }},\n"
        )
    });
    format!("{{\n  \"packages\": {{\n{entries}    \"\": {{}}\n  }}\n}}\n")
}

pub fn open_api() -> String {
    let paths = up_to_5_mb(|n| {
        format!(
            "  /items/{n}:\n    get:\n      description: Get item {n}.\n      parameters:\n        - name: id\n          \
             in: query\n          schema: {{type: object, properties: {{a: {{type: string}}}}}}\n"
        )
    });
    format!("openapi: 3.1.0\npaths:\n{paths}")
}

/// Drains the parser's events, and builds nothing.
pub fn bare_parse(name: &str, text: &str) {
    if name.ends_with(".json") {
        let mut scanner = jsonc_parser::Scanner::new(text, &Default::default());
        while black_box(scanner.scan().unwrap()).is_some() {}
    } else {
        granit_parser::Parser::new_from_str(text).for_each(|event| _ = black_box(event.unwrap()));
    }
}
