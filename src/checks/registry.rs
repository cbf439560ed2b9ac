//! Docker's MCP registry, in which a server's `tools.json` is optional: without it, the build asks the server.

use std::sync::Arc;

use super::{Context, FilePair};
use crate::diff::{Difference, Wording};
use crate::files::{beside, file_name};
use crate::rules::Rule;

/// If the list is deleted and its server stays, the tools are not known to be gone.
pub(super) fn doubt_removals(pair: &FilePair, differences: &mut [Difference], context: &Context<'_>) {
    if !pair.is_deleted || file_name(pair.path()) != "tools.json" {
        return;
    }
    let Some(entry) = beside(pair.path(), "server.yaml") else { return };
    if !matches!(context.new.read(&entry), Ok(Some(_))) {
        return;
    }
    for difference in differences {
        let is_listed_by_docker = difference.old_tool.is_some_and(|tool| tool.dialect.name() == "docker");
        if difference.fact.rule == Rule::ToolRemoved && is_listed_by_docker {
            let fact = Arc::make_mut(&mut difference.fact);
            fact.rule = Rule::UnprovenChange;
            fact.wording =
                Wording::Subject("is no longer listed, and its server may still offer it".to_owned());
        }
    }
}
