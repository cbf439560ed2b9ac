//! Findings as the changes that reports show.

use ropey::Rope;
use rustc_hash::FxHashMap;

use super::Workspace;
use crate::change::{Change, Location};
use crate::checks::{FilePair, Finding};
use crate::diff::{Difference, Wording};
use crate::rules::{JsonPath, Rule};
use crate::text::{Encoding, FileId, Span, position_at};

/// Shadow's paths, for the kinds that it has.
fn path_of(finding: &Finding) -> String {
    let tool = format!("tools.{}", finding.target.tool);
    let in_output = finding.in_output();
    let holder = if in_output { "output" } else { "properties" };
    let inside = |path: &str| if path.is_empty() { tool.clone() } else { format!("{tool}.{holder}.{path}") };
    let own = inside(finding.target.param.as_deref().unwrap_or(""));
    match finding.rule().entry().path {
        JsonPath::Type => format!("{own}.type"),
        JsonPath::Enum => format!("{own}.enum"),
        JsonPath::Description => format!("{own}.description"),
        JsonPath::Required => {
            format!(
                "{}.required",
                inside(&finding.difference().map(Difference::parent_path).unwrap_or_default())
            )
        }
        JsonPath::Own => own,
    }
}

fn location(rope: &Rope, span: Span) -> Location {
    let [start, end] = [span.start, span.end].map(|at| position_at(rope, at, Encoding::Characters));
    let width = if end.line == start.line { end.column.saturating_sub(start.column) } else { 1 };
    let at = Location::new(start.line + 1, start.column + 1);
    Location { end_column: at.column + width.max(1), ..at }
}

impl Change {
    /// Without its location. `finding` is about a tool of `pair`.
    pub(crate) fn of(pair: &FilePair, finding: &Finding) -> Self {
        let name = |file: FileId| Some(file.path().to_owned()).filter(|path| !path.is_empty());
        let fact = finding.fact();
        let own_tool = finding.new_tool.filter(|tool| tool.name.file == pair.file);
        let renamed_to = fact.after.as_str().filter(|_| finding.rule() == Rule::ToolRenamed);
        let new_name = own_tool.map(|tool| pair.new.name_of(&tool)).or(renamed_to);
        Self {
            param: finding.target.param.clone(),
            path: path_of(finding),
            severity: finding.severity,
            note: fact.note.clone(),
            before: fact.before.clone(),
            after: fact.after.clone(),
            details: fact.details.clone(),
            scope: finding.scope.clone(),
            file: name(finding.range.file),
            tool_file: name(pair.file),
            witness: finding.witness.clone(),
            preview: finding.preview.clone(),
            in_output: finding.in_output(),
            unshared_summary: finding.also_reaches.is_some().then(|| finding.unshared_summary()),
            metadata_keys: match &fact.wording {
                Wording::Metadata(keys) => keys.clone(),
                _ => Vec::new(),
            },
            calls: finding.calls.clone(),
            accepted: finding.accepted.clone(),
            labels: pair.labels(),
            new_tool: new_name.filter(|name| *name != finding.target.tool).map(str::to_owned),
            takes_comments: pair.takes_comments(),
            ..Self::new(finding.rule(), finding.target.tool.as_str(), finding.summary())
        }
    }
}

impl Workspace {
    /// `findings` are about the tools of `pair`.
    pub fn changes<'a>(
        &self,
        pair: &FilePair,
        findings: impl IntoIterator<Item = &'a Finding>,
    ) -> Vec<Change> {
        let mut ropes: FxHashMap<FileId, Rope> = FxHashMap::default();
        let change = |finding: &Finding| {
            let file = finding.range.file;
            let rope = ropes.entry(file).or_insert_with(|| match file == pair.file {
                true => Rope::from_str(pair.new.tree.text()),
                false => self.source(file).map(|source| Rope::from_str(source.text())).unwrap_or_default(),
            });
            Change { location: Some(location(rope, finding.range.span)), ..Change::of(pair, finding) }
        };
        findings.into_iter().map(change).collect()
    }
}
