//! Findings as the changes that reports show.

use ropey::Rope;
use rustc_hash::FxHashMap;

use super::Workspace;
use crate::acceptance::EditDigests;
use crate::change::{Change, Location};
use crate::checks::{FilePair, Finding};
use crate::diff::{Difference, Wording};
use crate::rules::{JsonPath, Rule};
use crate::text::{Encoding, FileId, Span, position_at};

/// The `path` of the JSON report. It is that of `shadow schema-watch`, for the kinds of change that Shadow has.
fn json_path(finding: &Finding) -> String {
    let tool = format!("{}s.{}", finding.primitive().noun(), finding.target.tool);
    let holder = if finding.in_output() { "output" } else { "properties" };
    let path_to =
        |param: &str| if param.is_empty() { tool.clone() } else { format!("{tool}.{holder}.{param}") };
    let subject = path_to(finding.target.param.as_deref().unwrap_or(""));
    match finding.rule().entry().path {
        JsonPath::Type => format!("{subject}.type"),
        JsonPath::Enum => format!("{subject}.enum"),
        JsonPath::Description => format!("{subject}.description"),
        JsonPath::Required => {
            let parent = finding.difference().map(Difference::parent_path).unwrap_or_default();
            format!("{}.required", path_to(&parent))
        }
        JsonPath::Own => subject,
    }
}

/// `None` for a text that is in no file.
fn file_path(file: FileId) -> Option<String> {
    let path = file.path();
    if path.is_empty() { None } else { Some(path.to_owned()) }
}

/// The name that the finding's tool has now, if that is another.
fn new_tool_name(pair: &FilePair, finding: &Finding) -> Option<String> {
    let name = match finding.new_tool {
        Some(tool) if tool.name.file == pair.file => pair.new.name_of(&tool),
        _ if finding.rule() == Rule::ToolRenamed => finding.fact().after.as_str()?,
        _ => return None,
    };
    if name == finding.target.tool { None } else { Some(name.to_owned()) }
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
        let fact = finding.fact();
        Self {
            primitive: finding.primitive(),
            param: finding.target.param.clone(),
            path: json_path(finding),
            severity: finding.severity,
            note: fact.note.clone(),
            before: fact.before.clone(),
            after: fact.after.clone(),
            details: fact.details.clone(),
            scope: finding.scope.clone(),
            file: file_path(finding.range.file),
            tool_file: file_path(pair.file),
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
            new_tool: new_tool_name(pair, finding),
            is_unproven: finding.is_unproven,
            edit_digests: if finding.is_problem() { finding.edit_digests() } else { EditDigests::default() },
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
        let mut changes = Vec::new();
        for finding in findings {
            let file = finding.range.file;
            let rope = ropes.entry(file).or_insert_with(|| self.rope_of(file, pair));
            let location = Some(location(rope, finding.range.span));
            changes.push(Change { location, ..Change::of(pair, finding) });
        }
        changes
    }

    fn rope_of(&self, file: FileId, pair: &FilePair) -> Rope {
        if file == pair.file && pair.new.code.is_none() {
            return Rope::from_str(pair.new.tree.text());
        }
        self.source(file).map(|source| Rope::from_str(source.text())).unwrap_or_default()
    }
}
