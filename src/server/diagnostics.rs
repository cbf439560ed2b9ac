//! Findings and errors as diagnostics.

use tower_lsp::lsp_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, NumberOrString, Range,
};

use super::locator::Locator;
use crate::analysis::FileFindings;
use crate::checks::Finding;
use crate::error::{Error, ErrorKind};
use crate::rules::Severity;
use crate::settings::FILE_NAME;
use crate::text::{FileId, printable};

pub(super) const SOURCE: &str = "toolwatch";
const MAX_RELATED: usize = 100;

fn diagnostic(range: Range, severity: DiagnosticSeverity, code: &str, message: String) -> Diagnostic {
    let code = Some(NumberOrString::String(code.to_owned()));
    Diagnostic::new(range, Some(severity), code, Some(SOURCE.to_owned()), message, None, None)
}

/// `hints` is the editor's setting that also marks additive and neutral changes.
pub(super) fn is_shown(finding: &Finding, hints: bool) -> bool {
    finding.is_problem() || (hints && finding.accepted.is_none())
}

pub(super) fn of_finding(locator: &Locator<'_>, finding: &Finding) -> Diagnostic {
    let severity = match finding.severity {
        Severity::Breaking => DiagnosticSeverity::ERROR,
        Severity::Risky => DiagnosticSeverity::WARNING,
        Severity::Additive | Severity::Neutral => DiagnosticSeverity::HINT,
    };
    let mut lines = vec![printable(&finding.message())];
    if let Some(note) = &finding.fact().note {
        lines.push(printable(note));
    }
    if let Some(calls) = &finding.calls
        && calls.failed > 0
    {
        lines.push(printable(&calls.to_string()));
    }
    let mut diagnostic =
        diagnostic(locator.range(finding.range), severity, finding.rule().id(), lines.join("\n"));
    for (range, label) in finding.related.iter().take(MAX_RELATED) {
        let related =
            DiagnosticRelatedInformation { location: locator.location(*range), message: printable(label) };
        diagnostic.related_information.get_or_insert_default().push(related);
    }
    diagnostic
}

/// The acceptances of a tool file that have no effect. One that names a stale mention may turn out to have
/// one, so it is left out while the search is pending.
pub(super) fn of_unused_acceptances(
    locator: &Locator<'_>,
    tool_file: &FileFindings,
    is_search_pending: bool,
) -> Vec<Diagnostic> {
    let file = tool_file.pair.file;
    let mut diagnostics = Vec::new();
    for remark in &tool_file.remarks {
        if is_search_pending && remark.awaits_search() {
            continue;
        }
        let (range, message) = match remark.span {
            Some(span) => (locator.range(file.range(span)), remark.message.clone()),
            None => (locator.buffer(file).line(1), format!("{FILE_NAME}: {}", remark.message)),
        };
        diagnostics.push(diagnostic(
            range,
            DiagnosticSeverity::HINT,
            "unused-acceptance",
            printable(&message),
        ));
    }
    diagnostics
}

/// Tells the reader of a tool file that it is not judged by the settings on disk.
pub(super) fn of_ignored_settings(locator: &Locator<'_>, file: FileId, error: &Error) -> Diagnostic {
    let message = printable(&format!("{error} (until then, the committed settings apply)"));
    diagnostic(locator.buffer(file).line(1), DiagnosticSeverity::INFORMATION, "settings", message)
}

pub(super) fn of_error(locator: &Locator<'_>, file: FileId, error: &Error) -> Diagnostic {
    let range = locator.buffer(file).line(error.line.unwrap_or(1));
    if error.kind == ErrorKind::Settings {
        return diagnostic(range, DiagnosticSeverity::ERROR, "settings", error.message.clone());
    }
    let message = printable(&format!("Tools not compared: {}", Error { file: None, ..error.clone() }));
    diagnostic(range, DiagnosticSeverity::INFORMATION, "not-compared", message)
}
