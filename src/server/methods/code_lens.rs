//! `textDocument/codeLens`: the counts over each changed tool.

use std::collections::BTreeMap;

use serde_json::json;
use tower_lsp::lsp_types::{CodeLens, Command, Url};

use crate::report::tally_text;
use crate::server::review::Review;
use crate::server::session::Session;

pub(super) fn lenses(session: &Session, uri: &Url, review: &Review) -> Option<Vec<CodeLens>> {
    let analysis = review.analysis()?;
    let mut by_name = BTreeMap::<_, Vec<_>>::new();
    for finding in analysis.findings.iter().filter(|finding| !finding.is_elsewhere) {
        if let Some(tool) = finding.difference.new_tool {
            let name = analysis.versions.new.node(tool.name).span();
            by_name.entry(name).or_default().push((finding.severity, finding.accepted.is_some()));
        }
    }
    let lens = |(name, standings): (_, Vec<_>)| {
        let (range, title) = (review.range(name), tally_text(standings.iter().copied()));
        // With no command, an editor shows the title as plain text.
        let command = match session.capabilities().has_changes_view {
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
