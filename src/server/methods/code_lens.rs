//! `textDocument/codeLens`: the counts of changes and of tokens over each changed tool.

use std::collections::BTreeMap;

use serde_json::json;
use tower_lsp::lsp_types::{CodeLens, Command};

use super::Request;
use crate::report::tally_text;
use crate::tokens::TokenLabels;

pub(super) fn lenses(request: &Request) -> Option<Vec<CodeLens>> {
    let tool_file = request.results.before_search.file(request.file)?;
    // The findings, by the range of their tool's name.
    let mut by_tool = BTreeMap::<_, Vec<_>>::new();
    for finding in &tool_file.findings {
        if let Some(tool) = finding.new_tool
            && tool.name.file == request.file
        {
            let name = tool_file.pair.new.name_range(&tool);
            by_tool.entry(name).or_default().push(finding);
        }
    }
    let locator = request.project.locator();
    let uri = request.project.uri(request.file);
    let mut lenses = Vec::new();
    let mut tokens = TokenLabels::new(&request.results.workspace, &tool_file.pair);
    for (name, findings) in by_tool {
        let range = locator.range(name);
        let mut title =
            tally_text(findings.iter().map(|finding| (finding.severity, finding.accepted.is_some())));
        if let Some(label) = tokens.label(findings[0]) {
            title += &format!(" · {label}");
        }
        let command = if request.session.capabilities().has_changes_view {
            let arguments = vec![json!({"uri": uri, "range": range})];
            Command::new(title, "toolwatch.showCard".to_owned(), Some(arguments))
        } else {
            // With no command, an editor shows the title as plain text.
            Command::new(title, String::new(), None)
        };
        lenses.push(CodeLens { range, command: Some(command), data: None });
    }
    Some(lenses)
}
