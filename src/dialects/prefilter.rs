//! What the bare text says about whether a file holds tools: to skip the parse of the many files
//! that cannot, and to tell a broken tool file from other YAML that does not parse.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};

use crate::text::{BOM, line_end, line_start};

/// Every dialect needs one of these keys. Some are the tails of several.
const KEYS: [&str; 10] = [
    "inputSchema",
    "input_schema",
    "parameters",
    "languageModelTools",
    "prompt_targets",
    "tool",
    "function",
    "arguments",
    "identity",
    "annotations",
];

/// How far after a key its value's first keys are looked for.
const NEARBY: usize = 4096;

static FINDER: LazyLock<Option<AhoCorasick>> =
    LazyLock::new(|| AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(KEYS).ok());

/// False only if parsing would find no tool.
pub fn may_hold_tools(text: &str) -> bool {
    has_sign(text, false)
}

/// Whether text that does not parse was meant to declare tools.
pub fn shows_signs_of_tools(text: &str) -> bool {
    has_sign(text, true)
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')
}

/// What follows the colon, if the word that ends at `end` is a key.
fn after_key(text: &str, end: usize) -> Option<&str> {
    let rest = text[end..].trim_start_matches(['"', '\'']).trim_start_matches([' ', '\t']);
    rest.strip_prefix(':')
}

fn has_key(text: &str, key: &str) -> bool {
    memchr::memmem::find_iter(text.as_bytes(), key)
        .any(|at| !(at > 0 && is_word(text.as_bytes()[at - 1])) && after_key(text, at + key.len()).is_some())
}

/// A document, with the answers about it that cost a scan.
struct Document<'t> {
    text: &'t str,
    known: Vec<(&'static str, bool)>,
}

impl Document<'_> {
    fn has(&mut self, key: &'static str) -> bool {
        if let Some(&(_, found)) = self.known.iter().find(|known| known.0 == key) {
            return found;
        }
        let found = has_key(self.text, key);
        self.known.push((key, found));
        found
    }

    fn has_any(&mut self, keys: &[&'static str]) -> bool {
        keys.iter().any(|key| self.has(key))
    }

    /// Whether the word at `start..end` is a sign. `strict` asks for more, since nothing will check the answer.
    fn is_sign(&mut self, start: usize, end: usize, strict: bool) -> bool {
        let text = self.text;
        let word = &text[start..end];
        let Some(value) = after_key(text, end) else {
            let before = text[..start].trim_end_matches([' ', '"', '\'', ':']);
            return matches!(word, "tool" | "tools") && before.ends_with("kind") && self.has("type");
        };
        let value = value.trim_start();
        let at_root = || start == line_start(text, start) || text.trim_start().starts_with('{');
        let in_root_list = || text.trim_start().starts_with(['[', '-', '#', '/', '%']);
        match word {
            "inputSchema" | "input_schema" | "parametersJsonSchema" | "parameters_json_schema" => {
                !strict || self.has("name")
            }
            "languageModelTools" | "prompt_targets" => true,
            "parameters" if strict => {
                let nearby = &value[..value.floor_char_boundary(NEARBY)];
                let mut keys = nearby.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
                let opens_schema = matches!(
                    (keys.next(), keys.next()),
                    (Some("type"), Some("object" | "OBJECT")) | (Some("properties"), _)
                );
                opens_schema
                    && self.has("name")
                    && self.has_any(&["description", "function", "tools", "functions"])
            }
            "parameters" => {
                let may_be_schema = self.has_any(&["properties", "type"]) && !value.starts_with(['[', '-']);
                self.has("name")
                    && (may_be_schema || value.trim_start_matches(['"', '\'']).starts_with(['f', '!']))
            }
            "function" => {
                self.has("description")
                    && self.has("name")
                    && (!strict || text.contains("type: function") || text.contains("\"function\""))
            }
            "identity" => self.has("llm"),
            "toolsets" => self.has("tools") && self.has_any(&["command", "script"]),
            "arguments" => {
                self.has("description")
                    && in_root_list()
                    && (!strict || self.has("desc") || self.has("type") && text.trim_start().starts_with('['))
            }
            "annotations" => {
                !strict
                    && in_root_list()
                    && self.has_any(&["readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"])
            }
            "tools" | "functions" | "functionDeclarations" | "function_declarations" => {
                let own_syntax = word == "tools"
                    && match strict {
                        true => {
                            at_root()
                                && (self.has_any(&["docstring", "requestTemplate", "statement"])
                                    || self.has("source") && self.has("sources"))
                        }
                        false => self.has_any(&["docstring", "requestTemplate", "args", "source", "kind"]),
                    };
                let schema = self.has_any(&["schema", "input", "args_schema"])
                    && self.has("name")
                    && (!strict || self.has("properties"));
                let refers = !strict && (text.contains("file://") || self.has("$ref"));
                own_syntax || schema || refers || (!strict && self.has("parameters"))
            }
            _ => false,
        }
    }
}

/// An OpenAPI document or a CRD, by a root key near its start or, in YAML, anywhere.
fn describes_an_api(document: &str) -> bool {
    let opening = &document[..document.floor_char_boundary(NEARBY)];
    if let Some(json) = opening.trim_start().strip_prefix('{') {
        let root_keys = json.split(['{', '[']).next().unwrap_or("");
        let is_versioned = |key: &str| {
            root_keys
                .split_once(key)
                .is_some_and(|(_, rest)| rest.trim_start_matches([':', ' ']).starts_with('"'))
        };
        return is_versioned("\"openapi\"")
            || is_versioned("\"swagger\"")
            || root_keys.contains("\"CustomResourceDefinition\"");
    }
    ["openapi:", "swagger:", "kind: CustomResourceDefinition"].iter().any(|root| {
        memchr::memmem::find_iter(document.as_bytes(), root).any(|at| {
            let value = document[at..line_end(document, at)].split_once(':').map_or("", |line| line.1.trim());
            (at == 0 || document.as_bytes()[at - 1] == b'\n')
                && value.starts_with(|c: char| c.is_alphanumeric() || c == '"' || c == '\'')
        })
    })
}

fn has_sign(text: &str, strict: bool) -> bool {
    let Some(finder) = FINDER.as_ref() else { return true };
    let text = text.strip_prefix(BOM).unwrap_or(text);
    let ends = memchr::memmem::find_iter(text.as_bytes(), "\n---").map(|at| at + 1).chain([text.len()]);
    let mut start = 0;
    ends.into_iter().any(|end| {
        let text = &text[std::mem::replace(&mut start, end)..end];
        let mut hits = finder.find_iter(text).peekable();
        if hits.peek().is_none() || describes_an_api(text) {
            return false;
        }
        let mut document = Document { text, known: Vec::new() };
        hits.any(|hit| {
            let bytes = text.as_bytes();
            let word_end =
                hit.end() + bytes[hit.end()..].iter().take(32).take_while(|&&byte| is_word(byte)).count();
            !(hit.start() > 0 && is_word(bytes[hit.start() - 1]))
                && document.is_sign(hit.start(), word_end, strict)
        })
    })
}
