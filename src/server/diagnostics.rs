//! Findings and errors as diagnostics.

use std::sync::Arc;

use tower_lsp::lsp_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, NumberOrString, Range,
};

use super::analysis::{Places, standing_in};
use super::typing::{self, Burst};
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

pub(super) fn is_shown(finding: &Finding, hints: bool) -> bool {
    finding.is_problem() || (hints && finding.accepted.is_none())
}

pub(super) fn of_finding(places: &Places<'_>, finding: &Finding) -> Diagnostic {
    let severity = match finding.severity {
        Severity::Breaking => DiagnosticSeverity::ERROR,
        Severity::Risky => DiagnosticSeverity::WARNING,
        Severity::Additive | Severity::Neutral => DiagnosticSeverity::HINT,
    };
    let mut message = printable(&finding.message());
    message.extend(finding.fact().note.iter().map(|note| format!("\n{}", printable(note))));
    let cost = finding.calls.iter().filter(|calls| calls.failed > 0);
    message.extend(cost.map(|calls| format!("\n{}", printable(&calls.to_string()))));
    let related = finding.related.iter().take(MAX_RELATED).map(|(range, label)| {
        DiagnosticRelatedInformation { location: places.location(*range), message: printable(label) }
    });
    Diagnostic {
        related_information: Some(related.collect::<Vec<_>>()).filter(|related| !related.is_empty()),
        ..diagnostic(places.range(finding.range), severity, finding.rule().id(), message)
    }
}

/// The findings of `files` that are shown in `file`. During a `burst`, those about the entry being typed wait.
pub(super) fn shown_findings<'a>(
    places: &Places<'_>,
    file: FileId,
    files: &'a [Arc<FileFindings>],
    hints: bool,
    burst: Option<Burst>,
) -> impl Iterator<Item = &'a Finding> {
    let typed_in = places.analysis.document(file).zip(burst);
    let in_progress =
        typed_in.map(|(document, burst)| document.entries_in_progress(burst, files)).unwrap_or_default();
    let findings = standing_in(files, file).map(|(_, finding)| finding);
    findings.filter(move |finding| {
        is_shown(finding, hints) && !in_progress.iter().any(|entry| typing::is_about(finding, entry))
    })
}

/// What is said of a tool file beside its findings.
pub(super) fn remarks(places: &Places<'_>, checked: &FileFindings, has_searched: bool) -> Vec<Diagnostic> {
    let (file, mut all) = (checked.pair.file, Vec::new());
    let top = || places.buffer(file).line(1);
    for remark in checked.remarks.iter().filter(|remark| has_searched || !remark.awaits_search()) {
        let (range, message) = match remark.span {
            Some(span) => (places.range(file.range(span)), remark.message.clone()),
            None => (top(), format!("{FILE_NAME}: {}", remark.message)),
        };
        all.push(diagnostic(range, DiagnosticSeverity::HINT, "unused-acceptance", printable(&message)));
    }
    let settings_error =
        places.analysis.state.settings_error.iter().filter(|_| places.analysis.document(file).is_some());
    all.extend(settings_error.map(|error| {
        let message = printable(&format!("{error} (until then, the committed settings apply)"));
        diagnostic(top(), DiagnosticSeverity::INFORMATION, "settings", message)
    }));
    all
}

pub(super) fn of_error(places: &Places<'_>, file: FileId, error: &Error) -> Diagnostic {
    let range = places.buffer(file).line(error.line.unwrap_or(1));
    match error.kind {
        ErrorKind::Settings => {
            diagnostic(range, DiagnosticSeverity::ERROR, "settings", error.message.clone())
        }
        _ => {
            let message =
                printable(&format!("Tools not compared: {}", Error { file: None, ..error.clone() }));
            diagnostic(range, DiagnosticSeverity::INFORMATION, "not-compared", message)
        }
    }
}
