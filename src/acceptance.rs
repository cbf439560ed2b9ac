//! `toolwatch: accept RULE TOOL [PARAM] -- reason`: a statement that a change is meant.

use std::fmt;

use crate::rules::Rule;
use crate::syntax::Tree;
use crate::syntax::edit::DIRECTIVE;
use crate::text::{Span, line_start};

/// Stands where toolwatch writes an acceptance, until someone gives the real reason.
pub const DEFAULT_REASON: &str = "intended";

/// The finding that an acceptance names.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    pub rule: Rule,
    pub tool: String,
    pub param: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Acceptance {
    pub target: Target,
    pub reason: String,
}

/// A name as one word: in JSON's quotes if it needs them.
pub fn word(name: &str) -> String {
    let is_odd = |c: char| c.is_whitespace() || c.is_control() || c == '"';
    match name.is_empty() || name.starts_with("--") || name.contains(is_odd) {
        true => serde_json::Value::from(name).to_string(),
        false => name.to_owned(),
    }
}

/// The first word and the rest. `None` at the end of the words, which `--` also marks.
pub fn split_word(text: &str) -> Option<(String, &str)> {
    let text = text.trim_start();
    let mut quoted = serde_json::Deserializer::from_str(text).into_iter::<String>();
    if text.starts_with('"')
        && let Some(Ok(name)) = quoted.next()
    {
        return Some((name, &text[quoted.byte_offset()..]));
    }
    let (first, rest) = text.split_at(text.find(char::is_whitespace).unwrap_or(text.len()));
    (!first.is_empty() && !first.starts_with("--")).then(|| (first.to_owned(), rest))
}

impl Acceptance {
    /// The reason is put on one line.
    pub fn new(target: Target, reason: Option<&str>) -> Self {
        let words = reason.unwrap_or("").split(|c: char| c.is_whitespace() || c.is_control());
        let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
        Self { target, reason: if words.is_empty() { DEFAULT_REASON.to_owned() } else { words.join(" ") } }
    }

    pub fn comment(&self) -> String {
        format!("# {DIRECTIVE} accept {} -- {}", self.target, self.reason)
    }

    pub fn setting_words(&self, file: &str) -> String {
        format!("{} {} -- {}", word(file), self.target, self.reason)
    }

    /// An item for `accept:` in the settings, as YAML.
    pub fn setting(&self, file: &str) -> String {
        let words = self.setting_words(file);
        let is_plain = words.starts_with(|c: char| c.is_alphanumeric() || c == '.' || c == '_')
            && words.chars().all(|c| c.is_alphanumeric() || " _-./".contains(c));
        if is_plain { words } else { serde_json::Value::from(words).to_string() }
    }

    /// Reads `RULE TOOL [PARAM] [-- reason]`.
    pub fn parse(words: &str) -> Result<Self, String> {
        const FORM: &str = "write `RULE TOOL [PARAM] -- reason`";
        let (rule, rest) = split_word(words).ok_or(format!("the acceptance names no rule; {FORM}"))?;
        let rule = rule.parse().map_err(|error: crate::Error| error.message)?;
        let (tool, rest) = split_word(rest).ok_or(format!("the acceptance names no tool; {FORM}"))?;
        let (param, rest) = split_word(rest).map_or((None, rest), |(param, rest)| (Some(param), rest));
        let reason = match rest.trim() {
            "" => "",
            rest => rest.strip_prefix("--").ok_or(format!("the acceptance has words to spare; {FORM}"))?,
        };
        Ok(Self { target: Target { rule, tool, param }, reason: reason.trim().to_owned() })
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.rule, word(&self.tool))?;
        self.param.iter().try_for_each(|param| write!(f, " {}", word(param)))
    }
}

/// The comments that are meant as acceptances. The same words inside a string are none.
pub fn in_comments(tree: &Tree) -> Vec<(Span, Result<Acceptance, String>)> {
    let text = tree.text();
    let mut found: Vec<(Span, _)> = Vec::new();
    let mut searched = 0;
    for at in memchr::memmem::find_iter(text.as_bytes(), DIRECTIVE) {
        if at < searched {
            continue;
        }
        searched = crate::text::line_end(text, at);
        for comment in tree.comments_in(Span::new(line_start(text, at), searched)) {
            let body = comment.of(text).trim_start_matches(['#', '/', '*']).trim_end_matches("*/").trim();
            let words =
                body.strip_prefix(DIRECTIVE).and_then(|rest| rest.trim_start().strip_prefix("accept"));
            let words = words.filter(|words| words.is_empty() || words.starts_with(char::is_whitespace));
            found.extend(words.map(|words| (comment, Acceptance::parse(words))));
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_name_survives_being_written_and_read() {
        for name in ["plain", "two words", "--flag", "a\"b", "line\nbreak", "", "files[].path"] {
            let target = Target { rule: Rule::ParamRemoved, tool: name.into(), param: Some(name.into()) };
            let read = Acceptance::parse(&format!("{target} -- a -- b")).unwrap();
            assert_eq!((read.target, read.reason.as_str()), (target, "a -- b"));
        }
    }

    #[test]
    fn only_comments_count() {
        let text = "a: |\n  # toolwatch: accept tool-removed x\nb: '# toolwatch: accept tool-removed y'\n\
                    c: 1 # toolwatch: accept tool-removed z\n";
        let tree = crate::syntax::parse(text.to_owned(), "").unwrap();
        let tools: Vec<_> =
            in_comments(&tree).into_iter().map(|(_, read)| read.unwrap().target.tool).collect();
        assert_eq!(tools, ["z"]);
    }
}
