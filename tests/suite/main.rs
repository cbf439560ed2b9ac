//! The tests that `cargo test` runs against the binary and the library. One binary, since each costs a link.

#![cfg(feature = "cli")]

#[path = "../support/mod.rs"]
mod support;

mod accept;
mod architecture;
mod audit;
mod cases;
mod changelog;
mod check;
mod commands;
mod docs;
mod fixes;
mod formats;
mod gate;
mod git;
mod go_source;
mod hook;
mod html;
mod limits;
mod list;
mod log;
mod lsp;
mod other_languages;
mod other_servers;
mod pinned;
mod prompts_and_resources;
mod properties;
mod providers;
mod recorded_calls;
mod references;
mod repeats;
mod repositories;
mod saved;
mod sentence_reverts;
mod short_report;
mod source_commands;
mod stored;
mod tokens;
mod toml;
mod typescript_input;
mod unjudged;

/// Two tools, with the comments and styles that a revert has to keep.
const TOOLS: &str = "\
tools:
  # Reads only.
  - name: execute_sql
    description: Run a query.
    input_schema:
      type: object
      properties:
        database: {type: string}  # a replica
        query: {type: string, description: One statement.}
      required: [database, query]

  - name: refund
    description: Refund an order. ONLY after the customer confirms.
    input_schema:
      properties:
        order: {type: integer}
        reason: {enum: [damaged, late]}
";

/// Names `execute_sql` and its `database`.
const PROMPT: &str = "Call `execute_sql` with `database` set to main.\n";

fn without_refund() -> &'static str {
    TOOLS.split("  - name: refund").next().unwrap()
}

fn renamed() -> String {
    TOOLS.replace("database", "db")
}
