//! `textDocument/codeLens`: the counts over each changed tool.

use std::collections::BTreeMap;

use serde_json::json;
use tower_lsp::lsp_types::{CodeLens, Command};

use super::Request;
use crate::report::tally_text;

pub(super) fn lenses(request: &Request) -> Option<Vec<CodeLens>> {
    let checked = request.results.instant.file(request.file)?;
    let mut by_name = BTreeMap::<_, Vec<_>>::new();
    for finding in &checked.findings {
        if let Some(tool) = finding.new_tool.filter(|tool| tool.name.file == request.file) {
            let name = checked.pair.new.node(tool.name).range();
            by_name.entry(name).or_default().push((finding.severity, finding.accepted.is_some()));
        }
    }
    let (places, uri) = (request.analysis.places(), request.analysis.uri(request.file));
    let lens = |(name, severities): (_, Vec<_>)| {
        let (range, title) = (places.range(name), tally_text(severities.iter().copied()));
        // With no command, an editor shows the title as plain text.
        let command = match request.session.capabilities().has_changes_view {
            true => Command::new(
                title,
                "toolwatch.showCard".to_owned(),
                Some(vec![json!({"uri": uri, "range": range})]),
            ),
            false => Command::new(title, String::new(), None),
        };
        CodeLens { range, command: Some(command), data: None }
    };
    Some(by_name.into_iter().map(lens).collect())
}
