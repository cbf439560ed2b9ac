//! Where a prompt or a skill uses a value of one of a tool's parameters.

use super::literals::LexedCode;
use super::words::{after, before, could_be_a_word, is_in_path, whole_words};
use super::{Mention, MentionKind, prose};
use crate::files::{Source, SourceKind};
use crate::text::Span;

/// One value of an enum.
pub struct ParameterValue<'v> {
    pub parameter: &'v str,
    pub value: &'v str,
}

/// Whether the word stands between quotes or backticks, which may be escaped.
fn is_in_quotes(text: &str, word: Span) -> bool {
    let opening = before(text, word.start, 1);
    matches!(opening, "\"" | "'" | "`")
        && after(text, word.end, 2).trim_start_matches('\\').starts_with(opening)
}

impl ParameterValue<'_> {
    /// Whether the word is given to the parameter, as in `action: word` or `"action": "word"`.
    fn is_assigned(&self, text: &str, word: Span) -> bool {
        let is_padding = |c: char| " \"'`\\".contains(c);
        let lead = before(text, word.start, self.parameter.len() + 12).trim_end_matches(is_padding);
        let Some(key) = lead.strip_suffix([':', '=']).map(|key| key.trim_end_matches(is_padding)) else {
            return false;
        };
        key.strip_suffix(self.parameter).is_some_and(|rest| !rest.ends_with(super::is_name_char))
    }

    /// The text that a mention of the tool speaks for: a whole page, one string of code, or one sentence of data.
    fn reach_of(source: &Source, tool: &Mention) -> Option<Span> {
        let (text, kind) = (source.text(), SourceKind::of(source.path()));
        let whole = Span::new(0, text.len());
        if kind.is_code() {
            let strings = LexedCode::new(text, source.path()).joined_strings(text);
            return strings.into_iter().find(|string| string.contains(tool.range.span.start));
        }
        if kind.may_hold_calls() {
            return Some(source.tree().ok()?.scalar_at(tool.range.span.start)?.span());
        }
        Some(whole)
    }

    /// `tool_mentions` are those of the parameter's tool in this file.
    pub fn mentions(&self, source: &Source, tool_mentions: &[Mention]) -> Vec<Mention> {
        let text = source.text();
        if !text.contains(self.value) {
            return Vec::new();
        }
        let is_page = SourceKind::of(source.path()).is_prose();
        // A skill may name its tools only in the list of its front matter.
        let in_text = |mention: &&Mention| {
            mention.kind == MentionKind::Prose || (is_page && mention.kind == MentionKind::List)
        };
        let mut reaches: Vec<Span> =
            tool_mentions.iter().filter(in_text).filter_map(|tool| Self::reach_of(source, tool)).collect();
        reaches.dedup();

        let mut found = Vec::new();
        for reach in reaches {
            for word in whole_words(text, reach, self.value).filter(|&word| !is_in_path(text, word)) {
                let sentence = prose::sentence(text, word, reach);
                let names_tool = tool_mentions.iter().any(|tool| sentence.contains(tool.range.span.start));
                let names_parameter = !prose::parameter_in(text, sentence, self.parameter, false).is_empty();
                let (is_quoted, is_distinctive) = (is_in_quotes(text, word), !could_be_a_word(self.value));
                let is_value = if self.is_assigned(text, word) {
                    is_quoted || is_distinctive || names_tool
                } else if is_distinctive {
                    is_quoted || names_tool || names_parameter
                } else {
                    is_quoted && (names_tool || names_parameter)
                };
                if is_value {
                    found.push(Mention::new(source.file.range(word), MentionKind::Prose));
                }
            }
        }
        found
    }
}
