//! Writes a value afresh, for where the old text cannot be copied as it is.

use rustc_hash::FxHashSet;
use serde_json::Value;

use super::Fresh;
use super::indent_style::IndentStyle;
use crate::syntax::{Format, Node, NodeId, Style, reads_as_string};

/// An entry of a list has no key.
type Entry = (Option<String>, Draft);

/// A value whose scalars and keys are spelled for the target format, and whose layout is still open.
pub(super) enum Draft {
    Scalar(String),
    Collection { entries: Vec<Entry>, is_map: bool, is_flow: bool, tag: Option<String> },
}

fn quoted(text: &str) -> String {
    // YAML takes JSON's escapes, but not these characters bare.
    let json = Value::from(text).to_string();
    let escape = |c: char| match c {
        '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => {
            format!("\\u{:04x}", c as u32)
        }
        _ => c.to_string(),
    };
    json.chars().map(escape).collect()
}

pub(super) fn string(text: &str, format: Format) -> String {
    if format == Format::Yaml && reads_as_string(text) { text.to_owned() } else { quoted(text) }
}

/// A scalar as it was written, if that holds on one line in the place that it goes to.
pub(super) fn scalar(node: Node<'_>, format: Format, in_flow: bool) -> String {
    let (node, source) = (node.target(), node.target().source());
    let is_unsafe = match node.style() {
        Style::Plain => {
            source.is_empty() || (in_flow && !node.in_flow() && source.contains([',', '[', ']', '{', '}']))
        }
        style => style == Style::Block,
    };
    let written = match node.as_str() {
        _ if node.tree.format() == format && !is_unsafe && !source.contains(['\n', '\r']) => {
            source.to_owned()
        }
        Some(text) => string(text, format),
        None if node.is_key() => string(node.text(), format),
        None => node.to_value().to_string(),
    };
    tag_of(node, format).map_or(String::new(), |tag| tag + " ") + &written
}

fn tag_of(node: Node<'_>, format: Format) -> Option<String> {
    if format == Format::Yaml { node.tag().map(str::to_owned) } else { None }
}

impl Draft {
    /// `is_flow` is the style of every collection, if one is given.
    pub fn of_fresh(fresh: &Fresh<'_>, format: Format, is_flow: Option<bool>) -> Self {
        let is_word = |item: &Fresh<'_>| match item {
            Fresh::Copy(node) => node.is_scalar(),
            Fresh::Value(value) => !value.is_object() && !value.is_array(),
            Fresh::Map(_) | Fresh::List(_) => false,
        };
        let is_short_list = matches!(fresh, Fresh::List(items) if items.iter().all(is_word));
        let is_flow = is_short_list.then_some(true).or(is_flow);
        let inner = |value| Self::of_fresh(value, format, is_flow.filter(|&is_flow| is_flow));
        let entries = match fresh {
            Fresh::Value(value) => return Self::of_value(value, format, is_flow.unwrap_or(false)),
            Fresh::Copy(node) => return Self::of_node(*node, format, is_flow, &FxHashSet::default()),
            Fresh::Map(entries) => {
                entries.iter().map(|(key, value)| (Some(string(key, format)), inner(value))).collect()
            }
            Fresh::List(items) => items.iter().map(|item| (None, inner(item))).collect(),
        };
        let is_map = matches!(fresh, Fresh::Map(_));
        Self::Collection { entries, is_map, is_flow: is_flow.unwrap_or(false), tag: None }
    }

    fn of_value(value: &Value, format: Format, is_flow: bool) -> Self {
        let inner = |value| Self::of_value(value, format, is_flow);
        match value {
            Value::Object(map) => {
                let entries =
                    map.iter().map(|(key, value)| (Some(string(key, format)), inner(value))).collect();
                Self::Collection { entries, is_map: true, is_flow, tag: None }
            }
            Value::Array(items) => Self::Collection {
                entries: items.iter().map(|item| (None, inner(item))).collect(),
                is_map: false,
                tag: None,
                is_flow: is_flow || items.iter().all(|item| !item.is_object() && !item.is_array()),
            },
            Value::String(text) => Self::Scalar(string(text, format)),
            other => Self::Scalar(other.to_string()),
        }
    }

    /// Aliases and merge keys are written out. `is_flow` is the style of every collection, if one is given.
    pub fn of_node(
        node: Node<'_>,
        format: Format,
        is_flow: Option<bool>,
        omitted: &FxHashSet<NodeId>,
    ) -> Self {
        let own_flow = is_flow.unwrap_or(node.target().is_flow_collection());
        if node.is_scalar() {
            return Self::Scalar(scalar(node, format, is_flow.unwrap_or(node.in_flow())));
        }
        let values = node.entries().map(|(_, value)| value).chain(node.items());
        let entries = values.filter(|value| !omitted.contains(&value.id)).map(|value| {
            let style = if own_flow { Some(true) } else { is_flow };
            (
                value.key().map(|key| scalar(key, format, own_flow)),
                Self::of_node(value, format, style, omitted),
            )
        });
        let tag = tag_of(node, format);
        Self::Collection { entries: entries.collect(), is_map: node.is_map(), is_flow: own_flow, tag }
    }

    /// On one line, or with an `indent`, one entry a line.
    pub fn flow(&self, style: &IndentStyle, indent: Option<&str>) -> String {
        let (entries, [open, close]) = match self {
            Self::Scalar(text) => return text.clone(),
            Self::Collection { entries, is_map, .. } => {
                (entries, if *is_map { ['{', '}'] } else { ['[', ']'] })
            }
        };
        let open = format!("{}{open}", self.tag().map_or(String::new(), |tag| format!("{tag} ")));
        let inner = indent.map(|indent| format!("{indent}{}", style.flow_step));
        let entries: Vec<_> = entries
            .iter()
            .map(|(key, value)| value.flow_entry(key.as_deref(), style, inner.as_deref()))
            .collect();
        match indent.zip(inner.as_ref()) {
            Some((outer, inner)) if !entries.is_empty() => {
                format!("{open}\n{inner}{}\n{outer}{close}", entries.join(&format!(",\n{inner}")))
            }
            _ => format!("{open}{}{close}", entries.join(if style.is_minified { "," } else { ", " })),
        }
    }

    pub fn flow_entry(&self, key: Option<&str>, style: &IndentStyle, indent: Option<&str>) -> String {
        let colon = if style.is_minified && key.is_some_and(|key| key.starts_with('"')) { ":" } else { ": " };
        key.map_or(String::new(), |key| format!("{key}{colon}")) + &self.flow(style, indent)
    }

    fn tag(&self) -> Option<&str> {
        match self {
            Self::Collection { tag, .. } => tag.as_deref(),
            Self::Scalar(_) => None,
        }
    }

    fn block_entries(&self) -> Option<(&[Entry], bool)> {
        match self {
            Self::Collection { entries, is_map, is_flow: false, tag: None } if !entries.is_empty() => {
                Some((entries, *is_map))
            }
            _ => None,
        }
    }

    /// The value's text, for where its first character stands at `column`.
    pub fn block(&self, style: &IndentStyle, column: usize) -> String {
        let Some((entries, _)) = self.block_entries() else { return self.flow(style, None) };
        let entries = entries.iter().map(|(key, value)| value.block_entry(key.as_deref(), style, column));
        entries.collect::<Vec<_>>().join(&format!("\n{}", " ".repeat(column)))
    }

    /// With its key, or else a dash, which stands at `column`.
    pub fn block_entry(&self, key: Option<&str>, style: &IndentStyle, column: usize) -> String {
        match (key, self.block_entries()) {
            (None, _) => format!("- {}", self.block(style, column + 2)),
            (Some(key), None) => format!("{key}: {}", self.flow(style, None)),
            (Some(key), Some((_, is_map))) => {
                let inner = column + if is_map { style.map_step.max(1) } else { style.list_step };
                format!("{key}:\n{}{}", " ".repeat(inner), self.block(style, inner))
            }
        }
    }
}
