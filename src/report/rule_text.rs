//! The rule catalogue as text: for `explain`, and for docs/rules.md.

use crate::checks::{ROWS, Row};
use crate::rules::{Rule, Severity};

/// The rule's example, as the lines of a diff.
fn example(rule: Rule) -> Vec<String> {
    let (before, after) = rule.example();
    let [old, new] = [before, after].map(|text| Vec::from_iter(text.lines()));
    let ops = crate::text::diff(&old, &new, std::time::Duration::from_secs(60));
    let changes = ops.iter().flat_map(|op| op.iter_changes(&old, &new));
    changes.map(|line| format!("{} {}", line.tag(), line.value().trim_end())).collect()
}

/// The text wrapped to 80 columns, with each line indented by two.
fn indented_paragraph(text: &str) -> String {
    let words = super::side_by_side::words(anstyle::Style::new(), text);
    let mut paragraph = String::new();
    for line in super::side_by_side::wrap(&words, 78) {
        let line: Vec<String> = line.into_iter().map(|(_, word)| word).collect();
        paragraph += &format!("  {}\n", line.join(" "));
    }
    paragraph
}

pub fn explanation(rule: Rule) -> String {
    let example: String = example(rule).iter().map(|line| format!("  {line}\n")).collect();
    format!(
        "{rule} ({})\n\nWhat\n{}\nWhy it matters\n{}\nExample\n{example}\nHow to do it safely\n{}",
        rule.default_severity(),
        indented_paragraph(rule.description()),
        indented_paragraph(rule.rationale()),
        indented_paragraph(rule.advice())
    ) + &if rule == Rule::ProviderRejects { refusals() } else { String::new() }
}

fn providers_of(row: &Row) -> String {
    Vec::from_iter(row.providers.iter().map(|provider| provider.name())).join(", ")
}

/// What each provider refuses, for `explain provider-rejects`.
fn refusals() -> String {
    let rows = ROWS.chunk_by(|a, b| a.providers == b.providers).map(|rows| {
        let lines = rows.iter().map(|row| {
            indented_paragraph(&format!("{}: {} ({}; read on {}).", row.id, row.when, row.source, row.read))
        });
        format!("\nRefused by {} when\n{}", providers_of(&rows[0]), String::from_iter(lines))
    });
    rows.collect()
}

/// The tables of docs/providers.md.
pub fn provider_tables() -> String {
    let tables = ROWS.chunk_by(|a, b| a.providers == b.providers).map(|rows| {
        let cell = |text: &str| text.replace('|', "\\|");
        let lines = rows.iter().map(|row| {
            format!("| {} | {} | {} | {} |\n", row.id, cell(row.when), cell(row.source), row.read)
        });
        format!(
            "\n### {}\n\n| Row | Refused when | Source | Read on |\n|---|---|---|---|\n{}",
            providers_of(&rows[0]),
            String::from_iter(lines)
        )
    });
    tables.collect()
}

pub fn listing() -> String {
    let line = |rule: &Rule| {
        let first_sentence = rule.description().split(". ").next().unwrap_or_default().trim_end_matches('.');
        format!("{rule:<22}{:<10}{}\n", rule.default_severity(), crate::text::clip(first_sentence, 66))
    };
    Rule::ALL.iter().map(line).collect::<String>() + "\nFor one rule in full: toolwatch explain RULE\n"
}

/// All of docs/rules.md.
pub fn page() -> String {
    let mut text = "<!-- Generated from src/rules/catalogue.rs: UPDATE_DOCS=1 cargo test docs -->\n\n\
                    # Rules\n\n\
                    `toolwatch explain RULE` prints the same. [What counts as a change](changes.md) has the \
                    principles behind them.\n\n| Severity | Rules |\n|---|---|\n"
        .to_owned();
    for severity in Severity::ALL {
        let rules = Rule::ALL.iter().filter(|rule| rule.default_severity() == *severity);
        let links: Vec<String> = rules.map(|rule| format!("[{rule}](#{rule})")).collect();
        text += &format!("| {severity} | {} |\n", links.join(", "));
    }
    for &rule in Rule::ALL {
        text += &format!(
            "\n## {rule}\n\n**{}.** {}\n\n{}\n\n{}\nSafely: {}\n",
            rule.default_severity(),
            rule.description(),
            rule.rationale(),
            super::markdown::block("diff", &example(rule)),
            rule.advice()
        );
    }
    text
}
