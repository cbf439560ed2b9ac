//! Tool files that only illustrate a manual. No model is offered their tools, so an edit breaks no call.

use std::sync::Arc;

use super::{Cause, Context, FileAnalysis};
use crate::rules::Severity;

const DOCS_FOLDERS: [&str; 3] = ["docs", "doc", "documentation"];
const SAMPLE_WORDS: [&str; 7] =
    ["example", "examples", "sample", "samples", "snippet", "snippets", "includes"];

/// True for `docs/examples/tools.yaml` and `docs/tools.sample.json`. False for `docs/tools.json`, which is often the
/// generated list of a real server's tools.
pub(super) fn is_sample_in_docs(path: &str) -> bool {
    let path = path.to_lowercase();
    let below_docs = path.split('/').skip_while(|folder| !DOCS_FOLDERS.contains(folder));
    below_docs.flat_map(|name| name.split(['.', '-', '_'])).any(|word| SAMPLE_WORDS.contains(&word))
}

/// Makes the differences of a sample neutral, unless the file is in use or the settings give the rule a severity.
pub(super) fn soften(analysis: &mut FileAnalysis, context: &Context<'_>) {
    let pair = &analysis.pair;
    let is_sample = is_sample_in_docs(pair.path()) && is_sample_in_docs(pair.old_file.path());
    let has_tools_of_other_files = analysis.comparisons.len() > 1;
    if !is_sample || has_tools_of_other_files || (context.is_in_use)(pair.path()) {
        return;
    }
    // The names that a sample loses are not searched for.
    analysis.gone.clear();
    for finding in &mut analysis.findings {
        if finding.severity < Severity::Risky || analysis.settings.sets(finding.target.rule) {
            continue;
        }
        let Cause::Difference(difference) = &mut finding.cause else { continue };
        let note = "This is a sample in the docs. To judge it as a real tool, list the file under `include`.";
        Arc::make_mut(&mut difference.fact).note = Some(note.to_owned());
        finding.severity = Severity::Neutral;
        finding.is_unproven = false;
    }
}
