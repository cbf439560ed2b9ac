//! The tests that `cargo test` runs against the binary and the library. One binary, since each costs a link.

#![cfg(feature = "cli")]

#[path = "../support/mod.rs"]
mod support;

mod cases;
mod check;
mod commands;
mod docs;
mod fixes;
mod formats;
mod git;
mod limits;
mod lsp;
mod pinned;
mod properties;
mod repositories;
mod saved;
mod stored;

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

fn renamed() -> String {
    TOOLS.replace("database", "db")
}
