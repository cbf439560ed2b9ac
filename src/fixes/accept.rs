//! Writing an acceptance.

use super::Fix;
use super::verify::outcome;
use crate::analysis::{Analysis, Finding};
use crate::settings::Settings;
use crate::syntax;
use crate::syntax::edit::{Content, Script, Writer, extent};
use crate::text::{Edit, apply_edits, indent_of, line_ending, line_start, starts_line};

pub fn accept_title(finding: &Finding) -> String {
    format!("Accept {}", super::subject(finding))
}

/// A comment above the tool, or above what is left of its place. `None` for JSON or a snapshot.
pub fn accept_in_comment(analysis: &Analysis, finding: &Finding) -> Option<Fix> {
    let (text, file) = (analysis.text(), &analysis.versions.new);
    analysis.versions.takes_comments().then_some(())?;
    let tool = finding
        .difference
        .new_tool
        .filter(|_| !finding.is_elsewhere)
        .map(|tool| extent(file.node(tool.via)).start);
    let places = tool.filter(|&start| starts_line(text, start)).into_iter().chain([finding.span.start, 0]);
    places
        .map(|offset| {
            line_start(text, offset.max(text.len() - text.trim_start_matches(crate::text::BOM).len()))
        })
        .find_map(|start| {
            let comment = format!(
                "{}{}{}",
                indent_of(text, start),
                finding.target.comment(),
                line_ending(text).unwrap_or("\n")
            );
            let edits = [Edit::new(start, start, comment)];
            let result = outcome(analysis, &edits)
                .filter(|result| result.versions.new.tree.stream().same_data(file.tree.stream()))?;
            let is_accepted = result
                .findings
                .iter()
                .any(|other| other.target == finding.target && other.accepted.is_some());
            is_accepted.then(|| Fix::new(accept_title(finding), analysis, &edits))
        })
}

/// The edits that add the acceptance to the text of the settings, which may be empty.
pub fn accept_in_settings(settings: &str, path: &str, finding: &Finding) -> Option<Vec<Edit>> {
    let tree = syntax::parse(settings.to_owned(), crate::settings::FILE_NAME).ok()?;
    let root = tree.stream().items().find(|document| document.is_map());
    let edits = match root.map(|root| (root, root.entry("accept"))) {
        Some((root, list)) if list.is_some() || root.is_flow_collection() => {
            let words = finding.target.setting_words(path);
            let content = if list.is_some() {
                Content::made(None, words)
            } else {
                Content::made(Some("accept"), vec![words])
            };
            let script =
                Script { insertions: [(list.unwrap_or(root).id, vec![content])].into(), ..Script::default() };
            Writer::new(&tree, &tree).write(&script)
        }
        _ => {
            let opening = if settings.is_empty() || settings.ends_with(['\n', '\r']) { "" } else { "\n" };
            let lines = format!("{opening}accept:\n  - {}\n", finding.target.setting(path));
            vec![Edit::new(
                settings.len(),
                settings.len(),
                lines.replace('\n', line_ending(settings).unwrap_or("\n")),
            )]
        }
    };
    let count = |text: &str| {
        Some(
            Settings::parse(text).ok()?.acceptances([path; 2]).filter(|a| a.target == finding.target).count(),
        )
    };
    (count(&apply_edits(settings, &edits)?)? > count(settings)?).then_some(edits)
}
