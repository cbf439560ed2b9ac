//! One HTML file that makes no request, for someone who does not read diffs. All of it can be read without its
//! script, which only filters.

mod card;
#[cfg(feature = "cli")]
pub(crate) mod catalogue;
mod outline;
mod page;

use self::card::{CardWriter, class_of};
use self::page::{bar, escape, page, remark, sentence, toolbar};
use super::tokens::{CountedTools, TOKENIZER, growth, with_commas};
use super::{Report, standing, tally, tally_text};
use crate::rules::Severity;

/// The class and the text of the line under the title.
fn verdict(report: &Report) -> (&'static str, String) {
    if !report.errors.is_empty() {
        return ("breaking", "Incomplete: some tools could not be judged".to_owned());
    }
    if report.fails() {
        return ("breaking", if report.is_audit { "The audit fails" } else { "The check fails" }.to_owned());
    }
    if report.changes.is_empty() {
        let class = if report.unread.is_empty() { "additive" } else { "risky" };
        return (class, report.when_empty().trim_end_matches('.').to_owned());
    }
    match report.worst() {
        Some(Severity::Breaking) => ("breaking", "Some tools are broken for their callers".to_owned()),
        Some(Severity::Risky) => ("risky", "Worth a review".to_owned()),
        _ if !report.unread.is_empty() => ("risky", "Incomplete: some files were not read".to_owned()),
        _ => ("additive", "Nothing breaking or risky is left open".to_owned()),
    }
}

/// What was compared, or audited.
fn coverage(report: &Report) -> String {
    let (before, after) = &report.labels;
    if !report.is_audit {
        return format!("{before} → {after} · {}", report.coverage());
    }
    match report.tokens.as_ref().map(CountedTools::totals) {
        Some([_, tokens]) if tokens > 0 => {
            format!(
                "{} About {} tokens in all, estimated with {TOKENIZER}.",
                report.coverage(),
                with_commas(tokens)
            )
        }
        _ => report.coverage(),
    }
}

fn token_bars(counted: &CountedTools) -> String {
    let [old, new] = counted.totals();
    let largest = old.max(new);
    if largest == 0 {
        return String::new();
    }
    let change = if old == new { "unchanged".to_owned() } else { growth(old, new) };
    format!(
        "<figure class=\"tokens\"><figcaption>Tokens in each request <strong>{change}</strong></figcaption>\n\
         <span>Before</span> {} <span class=\"number\">{}</span>\n\
         <span>After</span> {} <span class=\"number\">{}</span>\n\
         <small>The compared files, estimated with {TOKENIZER}</small></figure>\n",
        bar("old", old, largest),
        with_commas(old),
        bar("new", new, largest),
        with_commas(new),
    )
}

fn filters(report: &Report) -> String {
    let listed: Vec<_> = report.listed().map(standing).collect();
    let mut html = "<div class=\"filters\" role=\"group\" aria-label=\"Severities to show\">".to_owned();
    for (severity, text) in tally(listed.into_iter()) {
        let class = class_of(severity);
        html += &format!(
            "<label class=\"{class}\"><input type=\"checkbox\" value=\"{class}\" autocomplete=\"off\" checked> {text}</label>"
        );
    }
    html + "</div>"
}

fn acceptances(report: &Report) -> String {
    let mut html = String::new();
    for (place, lines) in report.acceptance_lines() {
        let lines: Vec<String> = lines.iter().map(|line| escape(line)).collect();
        html += &format!("<p>Add to {}:</p>\n<pre>{}</pre>\n", sentence(&place), lines.join("\n"));
    }
    if html.is_empty() {
        return html;
    }
    format!("<details class=\"accept\"><summary>If these are intended</summary>\n{html}</details>\n")
}

pub(super) fn render(report: &Report) -> String {
    let title = if report.is_audit { "Tool audit" } else { "Tool changes" };
    let (class, verdict) = verdict(report);
    let totals = tally_text(report.changes.iter().map(standing));
    let mut body = format!(
        "<header class=\"top\"><div><p class=\"brand\">toolwatch</p><h1>{title}</h1>\n\
         <p class=\"verdict {class}\"><strong>{verdict}</strong> <span>{totals}</span></p>\n\
         <p class=\"quiet\">{}</p></div>\n",
        escape(&coverage(report)),
    );
    if let Some(counted) = &report.tokens
        && !report.is_audit
    {
        body += &token_bars(counted);
    }
    body += "</header>\n";
    for error in &report.errors {
        body += &remark("breaking", "Not compared:", &error.to_string());
    }
    for unread in &report.unread {
        body += &remark("risky", "Not read:", &unread.to_string());
    }
    for note in &report.notes {
        body += &remark("neutral", "Note:", note);
    }
    let cards = report.cards();
    if !cards.is_empty() {
        body += &toolbar(&filters(report));
    }
    let writer = CardWriter::new(report);
    for card in &cards {
        body += &writer.card(card);
    }
    body += &acceptances(report);
    page(&if totals.is_empty() { title.to_owned() } else { format!("{title}: {totals}") }, &body)
}
