//! Telling a server from other values.

use crate::code::eval::{Evaluator, External, TermKind, Value};

const CLASSES: &[&str] = &["FastMCP", "MCPServer", "McpServer", "Server"];
const GO_PACKAGES: &[&str] = &["github.com/mark3labs/mcp-go/server", super::go_tools::OFFICIAL_SDK];

pub struct Server<'a> {
    pub class: &'a External<'a>,
    /// The name that its constructor was given.
    pub name: Option<&'a str>,
}

fn is_server_class(external: &External<'_>) -> bool {
    let is_mcp = matches!(external.package, "mcp" | "fastmcp")
        || external.package.starts_with("@modelcontextprotocol/");
    if GO_PACKAGES.contains(&external.package) {
        return CLASSES.contains(&external.path.trim_start_matches("New"));
    }
    is_mcp && external.path.split('.').any(|part| CLASSES.contains(&part))
}

/// The class of a server that a call made, or that a parameter's type names.
pub(super) fn constructor_of<'a>(value: Value<'a>) -> Option<&'a External<'a>> {
    let class = match value.as_term()? {
        TermKind::Call(class, _) | TermKind::Parameter(Some(class)) => *class,
        _ => return None,
    };
    let class = match class.as_term() {
        Some(TermKind::Index(generic, _)) => *generic,
        _ => class,
    };
    class.as_external().filter(|class| is_server_class(class))
}

impl<'a> Server<'a> {
    pub fn of(evaluator: &Evaluator<'a>, value: Value<'a>) -> Option<Self> {
        if let Some(object) = value.as_object() {
            let own = object.class?.as_class()?;
            let class = evaluator.external_base(own, CLASSES).filter(|base| is_server_class(base))?;
            return Some(Self { class, name: object.get("name").and_then(Value::as_text) });
        }
        let class = constructor_of(value)?;
        let first = match value.as_term() {
            Some(TermKind::Call(_, arguments)) => arguments.keyword_or_at("name", 0),
            _ => None,
        };
        let name = first.and_then(|first| {
            first.as_object().map_or(Some(first), |info| info.get("name").or(info.get("Name")))
        });
        Some(Self { class, name: name.and_then(Value::as_text) })
    }
}
