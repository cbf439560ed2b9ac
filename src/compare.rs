//! The library's entry points.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::analysis::{OldTree, Witnesses, Workspace};
use crate::checks::FilePair;
use crate::dialects::ToolFile;
use crate::error::{Error, ErrorKind};
use crate::files::{FileTree, NoFiles, Overlay, Source};
use crate::report::Report;
use crate::settings::{FILE_NAME, Policy, Settings};
use crate::text::{BOM, FileId};

/// Compares two tool files, each YAML or JSON in any dialect.
///
/// ```
/// use toolwatch::{Rule, Severity};
///
/// let old = "{name: execute_sql, inputSchema: {properties: {database: {type: string}}}}";
/// let report = toolwatch::compare(old, &old.replace("database", "db"))?;
///
/// let change = &report.changes[0];
/// assert_eq!((change.rule, change.severity), (Rule::ParamRenamed, Severity::Breaking));
/// assert_eq!((change.before.as_str(), change.after.as_str()), (Some("database"), Some("db")));
/// # Ok::<(), toolwatch::Error>(())
/// ```
///
/// # Errors
/// A side does not parse, is ambiguous or passes a limit; or neither side holds a tool.
pub fn compare(old: &str, new: &str) -> Result<Report, Error> {
    compare_with(old, new, &Settings::default())
}

/// Like [`compare`], with your own severities and rename confidence.
///
/// ```
/// use toolwatch::{Rule, Settings, Severity};
///
/// let old = "{name: scale, inputSchema: {properties: {factor: {type: integer}}}}";
/// let settings = Settings::default().with_rule(Rule::TypeWidened, Some(Severity::Additive));
/// let report = toolwatch::compare_with(old, &old.replace("integer", "number"), &settings)?;
/// assert_eq!(report.worst(), Some(Severity::Additive));
/// # Ok::<(), toolwatch::Error>(())
/// ```
///
/// # Errors
/// As for [`compare`].
pub fn compare_with(old: &str, new: &str, settings: &Settings) -> Result<Report, Error> {
    let parse = |text: &str| ToolFile::read_named(&source("", text), false).map(Arc::new);
    let old = parse(old).map_err(|error| error.in_baseline("the old text"))?;
    let pair = FilePair::new([FileId::default(); 2], Some(Ok(old)), Some(parse(new)?));
    let workspace = Workspace::of_pair(Arc::new(NoFiles), Arc::new(NoFiles), pair, policy(settings, None))?;
    let mut report = Report::default();
    report.add(&workspace, &workspace.check(Witnesses::Found));
    report.errors.pop().map_or(Ok(report), Err)
}

/// Compares two versions of a set of files, as `toolwatch check` compares two commits: references between
/// the files are followed, and moved tools and renamed files are found.
///
/// Each file is its path, with `/` between the parts, and its text. A file that cannot be compared is among the
/// report's `errors` or `unread`, and stops no other.
///
/// ```
/// use toolwatch::{Rule, Settings};
///
/// let tools = ("tools.yaml", "{name: ship, inputSchema: {properties: {speed: {$ref: speed.json}}}}");
/// let old = [tools, ("speed.json", r#"{"enum": ["slow", "fast"]}"#)];
/// let new = [tools, ("speed.json", r#"{"enum": ["fast"]}"#)];
/// let report = toolwatch::compare_files(old, new, &Settings::default());
///
/// let change = &report.changes[0];
/// assert_eq!((change.rule, change.tool.as_str()), (Rule::EnumNarrowed, "ship"));
/// assert_eq!((change.file.as_deref(), change.tool_file.as_deref()), (Some("speed.json"), Some("tools.yaml")));
/// ```
pub fn compare_files<P: AsRef<str>, T: AsRef<str>>(
    old: impl IntoIterator<Item = (P, T)>,
    new: impl IntoIterator<Item = (P, T)>,
    settings: &Settings,
) -> Report {
    let read = |(path, text): (P, T)| Arc::new(source(path.as_ref().trim_start_matches("./"), text.as_ref()));
    let (old, new): (Overlay, Overlay) =
        (old.into_iter().map(read).collect(), new.into_iter().map(read).collect());
    let differs = |path: &&str| match [&old, &new].map(|files| files.read(path)) {
        [Ok(Some(old)), Ok(Some(new))] => !old.has_same_text(&new),
        _ => true,
    };
    let paths = old.paths().chain(new.paths()).filter(differs).map(str::to_owned).collect();
    let policy = policy(settings, old.read(FILE_NAME).ok().flatten().as_deref());
    let workspace =
        Workspace::new(OldTree::new(Arc::new(old), "the old files"), Arc::new(new), paths, policy);
    let mut report = Report::default();
    report.add(&workspace, &workspace.check(Witnesses::Found));
    report.unread.extend(workspace.notices_of_other_languages());
    report
}

fn source(path: &str, text: &str) -> Source {
    Source::new(text.trim_start_matches(BOM).to_owned(), path)
}

/// `old` is the settings file of the old side. The acceptances that it already has do not count.
fn policy(settings: &Settings, old: Option<&Source>) -> Arc<Policy> {
    let baseline = old.and_then(|source| Settings::parse(source.text()).ok()).unwrap_or_default();
    Arc::new(Policy { settings: settings.clone(), baseline })
}

/// Compares two input schemas of one tool: for a test that fails when a server upgrade breaks it.
///
/// ```
/// use serde_json::json;
/// use toolwatch::Severity;
///
/// let pinned = json!({"properties": {"encoding": {"enum": ["utf-8", "latin1"]}}});
/// let live = json!({"properties": {"encoding": {"enum": ["utf-8"]}}});
/// let report = toolwatch::compare_schemas("read_file", &pinned, &live)?;
///
/// assert_eq!(report.count(Severity::Breaking), 1);
/// assert_eq!(report.changes[0].witness, Some(json!({"encoding": "latin1"})));
/// # Ok::<(), toolwatch::Error>(())
/// ```
///
/// # Errors
/// A value is no schema, or passes a limit.
pub fn compare_schemas(tool: &str, old: &Value, new: &Value) -> Result<Report, Error> {
    let file = |schema: &Value| {
        let schema = match schema {
            Value::Object(_) => schema.to_string(),
            Value::Bool(true) => "{}".to_owned(),
            Value::Bool(false) => json!({"not": {}}).to_string(),
            _ => return Err(Error::new(ErrorKind::Syntax, "a schema is an object or a boolean")),
        };
        Ok(format!(
            r#"{{"name": {}, "inputSchema": {schema}}}"#,
            json!(if tool.is_empty() { "tool" } else { tool })
        ))
    };
    let mut report = compare(&file(old)?, &file(new)?).map_err(|error| Error { line: None, ..error })?;
    for change in &mut report.changes {
        change.location = None;
    }
    Ok(report)
}
