//! A review as diagnostics.

use tower_lsp::lsp_types::{Diagnostic, DiagnosticSeverity, NumberOrString, Range};

use super::review::Review;
use crate::analysis::Finding;
use crate::error::ErrorKind;
use crate::rules::Severity;
use crate::settings::FILE_NAME;
use crate::text::printable;

pub(super) const SOURCE: &str = "toolwatch";

fn diagnostic(range: Range, severity: DiagnosticSeverity, code: &str, message: String) -> Diagnostic {
    let code = Some(NumberOrString::String(code.to_owned()));
    Diagnostic::new(range, Some(severity), code, Some(SOURCE.to_owned()), message, None, None)
}

pub(super) fn is_shown(finding: &Finding, hints: bool) -> bool {
    finding.is_problem() || (hints && finding.accepted.is_none())
}

pub(super) fn of_finding(review: &Review, finding: &Finding) -> Diagnostic {
    let severity = match finding.severity {
        Severity::Breaking => DiagnosticSeverity::ERROR,
        Severity::Risky => DiagnosticSeverity::WARNING,
        Severity::Additive | Severity::Neutral => DiagnosticSeverity::HINT,
    };
    let mut message = printable(&finding.message());
    message.extend(finding.difference.delta.note.iter().map(|note| format!("\n{}", printable(note))));
    diagnostic(review.range(finding.span), severity, finding.rule().id(), message)
}

pub(super) fn diagnostics(review: &Review, hints: bool) -> Vec<Diagnostic> {
    let (buffer, mut all) = (&review.buffer, Vec::new());
    if let Some(analysis) = review.analysis() {
        let shown = analysis.findings.iter().filter(|finding| is_shown(finding, hints));
        all.extend(shown.map(|finding| of_finding(review, finding)));
        all.extend(analysis.remarks.iter().map(|remark| {
            let (range, message) = match remark.span {
                Some(span) => (review.range(span), remark.message.clone()),
                None => (buffer.line(1), format!("{FILE_NAME}: {}", remark.message)),
            };
            diagnostic(range, DiagnosticSeverity::HINT, "unused-acceptance", printable(&message))
        }));
        all.extend(review.standing.iter().flat_map(|standing| &standing.settings_error).map(|error| {
            let message = printable(&format!("{error} (until then, the committed settings apply)"));
            diagnostic(buffer.line(1), DiagnosticSeverity::INFORMATION, "settings", message)
        }));
    }
    all.extend(review.error.iter().map(|error| {
        let range = buffer.line(error.line.unwrap_or(1));
        match error.kind {
            ErrorKind::Settings => {
                diagnostic(range, DiagnosticSeverity::ERROR, "settings", error.message.clone())
            }
            _ => {
                let message = printable(&format!("Tools not compared: {error}"));
                diagnostic(range, DiagnosticSeverity::INFORMATION, "not-compared", message)
            }
        }
    }));
    all
}
