//! The library's entry points.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::analysis::{Analysis, Versions, analyse};
use crate::dialects::ToolFile;
use crate::error::{Error, ErrorKind};
use crate::report::Report;
use crate::settings::{Policy, Settings};
use crate::text::BOM;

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
    let parse = |text: &str| {
        ToolFile::read(&crate::files::Source::new(text.trim_start_matches(BOM).to_owned(), ""), false)
            .map(Arc::new)
    };
    let old = parse(old).map_err(|error| error.in_baseline("the old text"))?;
    let policy = Policy { settings: settings.clone(), baseline: Settings::default() };
    let mut report = Report::default();
    report.add(&analyse_pair(Versions::new("", Some(old), Some(parse(new)?)), &Arc::new(policy))?);
    Ok(report)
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
    report.changes.iter_mut().for_each(|change| change.location = None);
    Ok(report)
}

/// For two files that were named to be compared: finding no tool in them is a failure.
pub(crate) fn analyse_pair(versions: Versions, policy: &Arc<Policy>) -> Result<Analysis, Error> {
    if !versions.has_tools() {
        return Err(Error::new(ErrorKind::NoTools, "no tools were recognised on either side"));
    }
    analyse(versions, policy, &Arc::default)
}
