//! How a file is indented and ends its lines.

use rustc_hash::FxHashMap;

use crate::syntax::{Node, Tree};
use crate::text::{column_of, indent_of, line_ending, starts_line};

const SAMPLED_NODES: usize = 4000;

#[derive(Clone, PartialEq)]
pub(super) struct IndentStyle {
    pub line_ending: &'static str,
    /// How far a block mapping, and a block list, stand in from their key.
    pub map_step: usize,
    pub list_step: usize,
    /// One level of indentation between brackets.
    pub flow_step: String,
    /// Whether brackets are written with no space after `,` and `:`.
    pub is_minified: bool,
}

fn commonest<T: std::hash::Hash + Ord>(values: impl Iterator<Item = T>) -> Option<T> {
    let mut counts: FxHashMap<T, usize> = FxHashMap::default();
    values.for_each(|value| *counts.entry(value).or_default() += 1);
    counts.into_iter().map(|(value, count)| (count, value)).max().map(|entry| entry.1)
}

impl IndentStyle {
    /// What the tree does not show is taken from `fallback`.
    pub fn of(tree: &Tree, fallback: Option<&IndentStyle>) -> Self {
        let text = tree.text();
        let sample = || tree.nodes().take(SAMPLED_NODES);
        let step = |is_kind: fn(Node<'_>) -> bool| {
            commonest(sample().filter(|&node| node.is_block_collection() && is_kind(node)).filter_map(
                |node| {
                    column_of(text, node.span().start).checked_sub(column_of(text, node.key()?.span().start))
                },
            ))
        };
        let flow_step = commonest(sample().filter(|node| node.is_flow_collection()).filter_map(|node| {
            let first =
                Some(node.children().next()?.entry_span().start).filter(|&at| starts_line(text, at))?;
            indent_of(text, first).strip_prefix(indent_of(text, node.span().start))
        }));
        let pairs = sample().filter(|node| node.in_flow()).filter_map(|node| Some((node.key()?, node)));
        let is_minified = commonest(pairs.map(|(key, value)| key.span().end + 1 == value.span().start));
        let map_step = step(|node| node.is_map()).or(fallback.map(|style| style.map_step)).unwrap_or(2);
        Self {
            line_ending: line_ending(text).or(fallback.map(|style| style.line_ending)).unwrap_or("\n"),
            map_step,
            list_step: step(|node| node.is_list()).unwrap_or(match fallback {
                Some(style) if style.map_step == map_step || style.list_step == 0 => style.list_step,
                _ => map_step,
            }),
            flow_step: flow_step
                .or(fallback.map(|style| style.flow_step.as_str()))
                .unwrap_or("  ")
                .to_owned(),
            is_minified: is_minified.or(fallback.map(|style| style.is_minified)).unwrap_or(false),
        }
    }
}
