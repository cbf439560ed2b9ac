//! The frame of a page, and the ways that other people's text enters it.

use std::time::Duration;

use similar::DiffTag;
use unicode_segmentation::UnicodeSegmentation;

use crate::text::{diff, printable};

const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");
/// The browser fetches nothing, whatever the page holds.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:; \
                      base-uri 'none'; form-action 'none'";

/// `title` is text, and `body` is HTML.
pub(super) fn page(title: &str, body: &str) -> String {
    format!(
        r#"<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{}</title>
<style>
{STYLE}</style>
</head>
<body>
<main>
{body}</main>
<footer>Written by toolwatch {}.</footer>
<script>
{SCRIPT}</script>
</body>
</html>
"#,
        escape(title),
        env!("CARGO_PKG_VERSION"),
    )
}

fn escape_markup(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// Text for an element or a quoted attribute. Hidden and control characters are spelled out.
pub(super) fn escape(text: &str) -> String {
    escape_markup(&printable(text))
}

/// Text such as a summary, in which what stands in backticks is code.
pub(super) fn sentence(text: &str) -> String {
    let text = escape(text);
    if !text.matches('`').count().is_multiple_of(2) {
        return text;
    }
    let mut html = String::new();
    for (index, part) in text.split('`').enumerate() {
        html += &if index % 2 == 1 { format!("<code>{part}</code>") } else { part.to_owned() };
    }
    html
}

/// The old text with its lost words in `<del>`, and the new one with its gained words in `<ins>`.
pub(super) fn marked(before: &str, after: &str) -> [String; 2] {
    let texts = [before, after].map(printable);
    let [old_words, new_words] = [&texts[0], &texts[1]].map(|text| words_of(text));
    let (mut old, mut new) = (MarkedText::new("del"), MarkedText::new("ins"));
    let ops = diff(&old_words, &new_words, Duration::from_millis(100));
    for (index, op) in ops.iter().enumerate() {
        let (removed, added) = (old_words[op.old_range()].concat(), new_words[op.new_range()].concat());
        // A space between two changed words would cut one edit in two.
        let is_gap = index > 0 && index + 1 < ops.len() && removed.trim().is_empty();
        let is_changed = op.tag() != DiffTag::Equal || is_gap;
        old.push(&removed, is_changed);
        new.push(&added, is_changed);
    }
    [old.finish(), new.finish()]
}

/// Words, spaces and marks. A quoted value, and a word with a character that is spelled out, stay in one piece.
fn words_of(text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for run in text.split_inclusive(' ') {
        let word = run.trim_end_matches([' ', ',']);
        if word.contains("\\u{") || (word.starts_with('"') && word.ends_with('"')) {
            words.push(word);
            words.extend(run[word.len()..].split_word_bounds());
        } else {
            words.extend(run.split_word_bounds());
        }
    }
    words
}

struct MarkedText {
    tag: &'static str,
    html: String,
    /// The changed text that is not yet in `html`.
    changed: String,
}

impl MarkedText {
    fn new(tag: &'static str) -> Self {
        Self { tag, html: String::new(), changed: String::new() }
    }

    fn push(&mut self, text: &str, is_changed: bool) {
        if is_changed {
            self.changed += text;
        } else {
            self.close();
            self.html += &escape_markup(text);
        }
    }

    /// Writes the changed text, with the spaces around it outside the mark.
    fn close(&mut self) {
        let changed = std::mem::take(&mut self.changed);
        let (words, tag) = (changed.trim(), self.tag);
        if words.is_empty() {
            self.html += &changed;
            return;
        }
        let (leading, trailing) = changed.split_once(words).unwrap_or_default();
        self.html += &format!("{leading}<{tag}>{}</{tag}>{trailing}", escape_markup(words));
    }

    fn finish(mut self) -> String {
        self.close();
        self.html
    }
}

/// A bar whose length is the share that `value` has of `largest`. `class` gives its colour.
pub(super) fn bar(class: &str, value: usize, largest: usize) -> String {
    let percent = value as f64 * 100.0 / largest.max(1) as f64;
    format!(
        r#"<span class="bar {class}" aria-hidden="true"><span style="width:{percent:.1}%"></span></span>"#
    )
}

/// A box for an error or a note. `text` is text.
pub(super) fn remark(class: &str, label: &str, text: &str) -> String {
    format!("<p class=\"remark {class}\"><strong>{label}</strong> {}</p>\n", sentence(text))
}

/// The search box, which the script shows. `filters` is HTML.
pub(super) fn toolbar(filters: &str) -> String {
    format!(
        r#"<div class="toolbar" role="search" hidden>{filters}
<input type="search" aria-label="Search" placeholder="Search (press /)" autocomplete="off">
</div>
<p id="shown" role="status"></p>
"#
    )
}
