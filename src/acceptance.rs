//! `toolwatch: accept RULE TOOL [PARAM] -- reason (edit DIGEST…)`: a statement that a change is intended.

use std::fmt;

use crate::code::directive_comments_in;
use crate::files::{Language, Source, SourceKind};
use crate::rules::Rule;
use crate::syntax::Tree;
use crate::syntax::edit::DIRECTIVE;
use crate::text::{Span, line_end, line_start};

/// Stands where toolwatch writes an acceptance, until someone gives the real reason.
pub const DEFAULT_REASON: &str = "intended";

/// Stands for the reason in a line that a report suggests.
pub const REASON_PLACEHOLDER: &str = "REASON";

/// An edit with more parts than this is written as one digest, to keep the line short.
const MAX_WRITTEN_DIGESTS: usize = 4;

/// The finding that an acceptance names.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    pub rule: Rule,
    pub tool: String,
    pub param: Option<String>,
}

impl Target {
    /// For a file whose tools are not known. Its path stands in place of a tool's name.
    pub fn unknown_tools_of(path: &str) -> Self {
        Self { rule: Rule::UnprovenChange, tool: path.to_owned(), param: None }
    }
}

/// A checksum of an edit, or of one part of it. It is stored in users' files, so the algorithm must not change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Digest(u32);

impl Digest {
    pub fn of<T: AsRef<str>>(texts: impl IntoIterator<Item = T>) -> Self {
        let mut crc = flate2::Crc::new();
        for text in texts {
            crc.update(text.as_ref().as_bytes());
            crc.update(&[0]);
        }
        Self(crc.sum())
    }

    fn parse(word: &str) -> Option<Self> {
        if word.len() != 8 || !word.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return None;
        }
        u32::from_str_radix(word, 16).ok().map(Self)
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:08x}", self.0)
    }
}

/// Tells one edit from another that has the same [`Target`].
///
/// An edit may have several parts, such as each value that an enum lost. Parts that were accepted commit by commit
/// then still cover the pull request as a whole. It has no parts where the target says all, as for a removed tool.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct EditDigests(Vec<Digest>);

impl EditDigests {
    pub fn of_parts(parts: impl IntoIterator<Item = Digest>) -> Self {
        let mut parts = Vec::from_iter(parts);
        parts.sort_unstable();
        parts.dedup();
        Self(parts)
    }

    fn of_whole(&self) -> Digest {
        Digest::of(self.0.iter().map(Digest::to_string))
    }

    /// The one of `acceptances` that gives the reason, if together they cover the edit. They all have its target.
    pub fn covered_by<'a>(&self, acceptances: &'a [Acceptance]) -> Option<&'a Acceptance> {
        let whole = self.of_whole();
        let covers_all = |one: &&Acceptance| one.digests.is_empty() || one.digests.contains(&whole);
        if let Some(acceptance) = acceptances.iter().find(covers_all) {
            return Some(acceptance);
        }
        let mut last = None;
        for part in &self.0 {
            last = Some(acceptances.iter().find(|one| one.digests.contains(part))?);
        }
        last
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Acceptance {
    pub target: Target,
    pub reason: String,
    /// The edit that it was written for. Without any, it covers every edit of its target.
    pub digests: Vec<Digest>,
}

/// A name as one word: in JSON's quotes if it needs them.
pub fn word(name: &str) -> String {
    let needs_quotes = |c: char| c.is_whitespace() || c.is_control() || c == '"';
    if name.is_empty() || name.starts_with("--") || name.contains(needs_quotes) {
        return serde_json::Value::from(name).to_string();
    }
    name.to_owned()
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
    if first.is_empty() || first.starts_with("--") {
        return None;
    }
    Some((first.to_owned(), rest))
}

/// Splits `reason (edit 1a2b3c4d)`. `None` if the text does not end that way.
fn split_digests(text: &str) -> Option<(&str, Vec<Digest>)> {
    let (reason, digests) = text.strip_suffix(')')?.rsplit_once("(edit ")?;
    let digests = digests.split(' ').map(Digest::parse).collect::<Option<_>>()?;
    Some((reason.trim_end(), digests))
}

impl Acceptance {
    /// The reason is put on one line.
    pub fn new(target: Target, edit: &EditDigests, reason: Option<&str>) -> Self {
        let words = reason.unwrap_or("").split(|c: char| c.is_whitespace() || c.is_control());
        let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
        let reason = if words.is_empty() { DEFAULT_REASON.to_owned() } else { words.join(" ") };
        let digests = if edit.0.len() > MAX_WRITTEN_DIGESTS { vec![edit.of_whole()] } else { edit.0.clone() };
        Self { target, reason, digests }
    }

    pub fn comment(&self) -> String {
        format!("# {DIRECTIVE} accept {self}")
    }

    /// As a comment in the language of the file at `path`.
    pub fn comment_in(&self, path: &str) -> String {
        match SourceKind::of(path).language() {
            Some(Language::TypeScript | Language::Go) => format!("// {DIRECTIVE} accept {self}"),
            Some(Language::Python) | None => self.comment(),
        }
    }

    /// The text of an item for `accept:` in the settings.
    pub fn setting_words(&self, file: &str) -> String {
        format!("{} {self}", word(file))
    }

    /// An item for `accept:` in the settings, as YAML.
    pub fn setting(&self, file: &str) -> String {
        let words = self.setting_words(file);
        let is_plain = words.starts_with(|c: char| c.is_alphanumeric() || c == '.' || c == '_')
            && words.chars().all(|c| c.is_alphanumeric() || " _-./()".contains(c));
        if is_plain { words } else { serde_json::Value::from(words).to_string() }
    }

    /// Reads `RULE TOOL [PARAM] [-- reason [(edit DIGEST…)]]`.
    pub fn parse(words: &str) -> Result<Self, String> {
        const FORM: &str = "write `RULE TOOL [PARAM] -- reason`";
        let (rule, rest) = split_word(words).ok_or(format!("the acceptance names no rule; {FORM}"))?;
        let rule = rule.parse().map_err(|error: crate::Error| error.message)?;
        let (tool, rest) = split_word(rest).ok_or(format!("the acceptance names no tool; {FORM}"))?;
        let (param, rest) = match split_word(rest) {
            Some((param, rest)) => (Some(param), rest),
            None => (None, rest),
        };
        let reason = match rest.trim() {
            "" => "",
            rest => rest.strip_prefix("--").ok_or(format!("the acceptance has words to spare; {FORM}"))?,
        };
        let (reason, digests) = split_digests(reason).unwrap_or((reason, Vec::new()));
        Ok(Self { target: Target { rule, tool, param }, reason: reason.trim().to_owned(), digests })
    }
}

impl fmt::Display for Acceptance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} -- {}", self.target, self.reason)?;
        if self.digests.is_empty() {
            return Ok(());
        }
        write!(f, " (edit {})", Vec::from_iter(self.digests.iter().map(Digest::to_string)).join(" "))
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.rule, word(&self.tool))?;
        if let Some(param) = &self.param {
            write!(f, " {}", word(param))?;
        }
        Ok(())
    }
}

/// What follows `toolwatch: accept` in a comment that starts with those words.
fn words_of_comment(comment: &str) -> Option<&str> {
    let body = comment.trim_start_matches(['#', '/', '*']).trim_end_matches("*/").trim();
    let words = body.strip_prefix(DIRECTIVE)?.trim_start().strip_prefix("accept")?;
    let is_whole_word = words.is_empty() || words.starts_with(char::is_whitespace);
    if is_whole_word { Some(words) } else { None }
}

/// The comments that are meant as acceptances. The same words inside a string are none.
pub fn in_comments(tree: &Tree) -> Vec<(Span, Result<Acceptance, String>)> {
    let text = tree.text();
    let mut found = Vec::new();
    let mut searched_to = 0;
    for at in memchr::memmem::find_iter(text.as_bytes(), DIRECTIVE) {
        if at < searched_to {
            continue;
        }
        searched_to = line_end(text, at);
        for comment in tree.comments_in(Span::new(line_start(text, at), searched_to)) {
            if let Some(words) = words_of_comment(comment.of(text)) {
                found.push((comment, Acceptance::parse(words)));
            }
        }
    }
    found
}

/// As [`in_comments`], for source code.
pub fn in_code(source: &Source) -> Vec<(Span, Result<Acceptance, String>)> {
    let mut found = Vec::new();
    for comment in directive_comments_in(source) {
        if let Some(words) = words_of_comment(comment.of(source.text())) {
            found.push((comment, Acceptance::parse(words)));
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
