//! Writes one value in many styles.

use std::hash::{Hash, Hasher};

use fastrand::Rng;
use serde_json::Value;

use super::pick;

#[derive(Clone, Copy, Debug)]
pub struct Style {
    pub is_json: bool,
    step: usize,
    indents_lists: bool,
    /// Collections this deep and deeper stand on one line.
    flow_from: usize,
    quotes: bool,
    pub comments: bool,
    pub crlf: bool,
}

impl Style {
    pub fn random(rng: &mut Rng) -> Self {
        let is_json = rng.u8(..4) == 0;
        Self {
            is_json,
            step: pick(rng, &[2, 2, 4]),
            indents_lists: rng.bool(),
            flow_from: pick(rng, &[3, 4, 5, 6, 99, 99]),
            quotes: is_json || rng.u8(..4) == 0,
            comments: !is_json && rng.bool(),
            crlf: rng.u8(..4) == 0,
        }
    }

    pub fn name(self) -> &'static str {
        if self.is_json { "tools.json" } else { "tools.yaml" }
    }

    fn string(self, text: &str) -> String {
        let is_plain = text.starts_with(char::is_alphabetic)
            && text.chars().all(|c| c.is_alphanumeric() || " ._".contains(c));
        if is_plain && !self.quotes && text != "null" {
            text.to_owned()
        } else {
            Value::from(text).to_string()
        }
    }

    fn entries(self, value: &Value) -> Vec<(String, &Value)> {
        match value {
            Value::Object(map) => {
                map.iter().map(|(key, inner)| (format!("{}: ", self.string(key)), inner)).collect()
            }
            Value::Array(items) => items.iter().map(|item| (String::new(), item)).collect(),
            _ => Vec::new(),
        }
    }

    fn flow(self, value: &Value, depth: usize) -> String {
        let (open, close) = match value {
            Value::Object(_) => ('{', '}'),
            Value::Array(_) => ('[', ']'),
            Value::String(text) => return self.string(text),
            other => return other.to_string(),
        };
        let parts: Vec<_> =
            self.entries(value).into_iter().map(|(key, inner)| key + &self.flow(inner, depth + 1)).collect();
        let line = |depth: usize| format!("\n{}", " ".repeat(depth * self.step));
        match depth < self.flow_from && !parts.is_empty() {
            true => format!(
                "{open}{}{}{}{close}",
                line(depth + 1),
                parts.join(&format!(",{}", line(depth + 1))),
                line(depth)
            ),
            false => format!("{open}{}{close}", parts.join(", ")),
        }
    }

    /// Comments depend on the path alone, so that an entry keeps its own when others are edited.
    fn block(self, value: &Value, path: &str, depth: usize, column: usize, text: &mut String) {
        for (key, inner) in self.entries(value) {
            let path = format!(
                "{path}/{}{}",
                key.trim_end_matches([':', ' ']),
                inner["name"].as_str().unwrap_or("")
            );
            let mut hasher = rustc_hash::FxHasher::default();
            path.replace('"', "").hash(&mut hasher);
            let (mark, pad) = (hasher.finish() >> 40, " ".repeat(column));
            let is_named = self.comments && (!key.is_empty() || inner.get("name").is_some());
            if !text.ends_with("- ") {
                *text += &if is_named && mark % 7 == 0 { format!("{pad}# above {mark}\n{pad}") } else { pad };
            }
            *text += if key.is_empty() { "- " } else { &key };
            if depth + 1 >= self.flow_from || self.entries(inner).is_empty() {
                *text += &self.flow(inner, 99);
                *text +=
                    &if is_named && mark % 7 == 1 { format!("  # beside {mark}\n") } else { "\n".to_owned() };
            } else if key.is_empty() {
                self.block(inner, &path, depth + 1, column + 2, text);
            } else {
                text.replace_range(text.len() - 1.., "\n");
                let step = if inner.is_array() && !self.indents_lists { 0 } else { self.step };
                self.block(inner, &path, depth + 1, column + step, text);
            }
        }
    }

    pub fn write(self, value: &Value) -> String {
        let mut text = String::new();
        match self.is_json {
            true => text = self.flow(value, 0) + "\n",
            false => self.block(value, "", 0, 0, &mut text),
        }
        if self.crlf { text.replace('\n', "\r\n") } else { text }
    }
}
