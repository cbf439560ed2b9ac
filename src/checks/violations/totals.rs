//! Limits on one list of tools, which stands for a request.

use rustc_hash::FxHashMap;

use super::fault::Fault;
use super::in_force::InForce;
use super::requirements::Counted;
use super::rows::{ROWS, Row};
use super::subschema::Subschema;
use super::written_tool::WrittenTool;
use crate::dialects::Tool;
use crate::diff::Side;
use crate::syntax::{Node, NodeId};

/// Tells one list of tools from the others of its file.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ListId {
    collection: Option<NodeId>,
    /// The YAML alias through which this use of the list is reached.
    alias: Option<NodeId>,
}

impl ListId {
    pub fn of(side: &Side, tool: &Tool) -> Self {
        Self {
            collection: side.node(tool.entry).parent().map(|list| list.id),
            alias: (tool.via != tool.entry).then_some(tool.via),
        }
    }
}

/// A list that is past one of a provider's limits.
pub struct Overflow {
    pub row: &'static Row,
    pub counted: Counted,
    limit: usize,
    pub list: ListId,
    /// The tool at which the running total first passes the limit.
    pub tool: Tool,
}

impl Overflow {
    pub fn fault<'t>(&self, tool: &WrittenTool<'t>) -> Fault<'t> {
        let noun = match self.counted {
            Counted::Tools => "tools",
            Counted::StrictTools => "strict tools",
            Counted::OptionalParameters => "optional parameters in strict tools",
            Counted::Unions => "parameters with a union in strict tools",
        };
        let problem = format!("with this tool, the list has more than {} {noun}", self.limit);
        Fault { row: Some(self.row), ..Fault::on(tool.body(), "", problem).pointing_at(tool.name()) }
    }
}

pub fn overflows(side: &Side, in_force: impl Fn(&Tool) -> InForce) -> Vec<Overflow> {
    let mut tools: Vec<(Tool, InForce)> =
        side.file.tools.iter().map(|tool| (*tool, in_force(tool))).collect();
    tools.retain(|(_, in_force)| !in_force.is_empty());
    let mut found = Vec::new();
    for row in ROWS {
        for &(counted, limit) in row.totals {
            let mut totals: FxHashMap<ListId, usize> = FxHashMap::default();
            for &(tool, in_force) in &tools {
                if in_force.refuser(row).is_none() {
                    continue;
                }
                let list = ListId::of(side, &tool);
                let total = totals.entry(list).or_default();
                if *total > limit {
                    continue;
                }
                *total += count(counted, side, tool, in_force);
                if *total > limit {
                    found.push(Overflow { row, counted, limit, list, tool });
                }
            }
        }
    }
    found
}

/// What one tool adds to the total.
fn count(counted: Counted, side: &Side, tool: Tool, in_force: InForce) -> usize {
    if matches!(counted, Counted::Tools | Counted::StrictTools) {
        return 1;
    }
    let schemas = WrittenTool::new(side, tool, in_force).schemas;
    if counted == Counted::OptionalParameters {
        return schemas.of_input().map(|object| schemas.optional_properties(object).len()).sum();
    }
    schemas.of_input().filter(|schema| is_union_parameter(schema)).count()
}

fn is_union_parameter(schema: &Subschema<'_>) -> bool {
    schema.via == "properties" && (schema.has("anyOf") || schema.get("type").is_some_and(Node::is_list))
}
