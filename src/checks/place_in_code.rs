//! Moves the findings of a source file from the JSON of its tools to the code. Each goes to the edit that made it.

use std::time::Duration;

use rustc_hash::FxHashMap;
use similar::DiffTag;

use super::{Context, FileAnalysis, Finding};
use crate::code::Tier;
use crate::diff::{Comparison, Side, Step, Undo};
use crate::rules::Rule;
use crate::syntax::NodeId;
use crate::syntax::edit::DIRECTIVE;
use crate::text::{FileId, FileRange, Span, diff, line_end, line_start};

pub(super) fn move_findings(analysis: &mut FileAnalysis, context: &Context<'_>) {
    let mut edits = Edits { context, by_file: FxHashMap::default() };
    let start = analysis.pair.file.range(Span::default());
    for finding in &mut analysis.findings {
        let comparison = &analysis.comparisons[finding.comparison];
        let tiers = tiers(finding, comparison);
        let at_an_edit = tiers.iter().find_map(|tier| edits.place_of(tier));
        let at_the_tool =
            || tiers.iter().flat_map(|tier| &tier.new).copied().find(|range| range.file == start.file);
        finding.range = edits.on_one_line(at_an_edit.or_else(at_the_tool).unwrap_or(start));
        finding.related.clear();
        finding.new_entry = unfinished_entry(finding, comparison);
    }
}

/// The code in which typing makes the finding wait. A name that is half typed reads as an unknown value.
fn unfinished_entry(finding: &Finding, comparison: &Comparison) -> Option<FileRange> {
    if finding.rule() == Rule::ToolAdded {
        return Some(comparison.new.file.declared_in_code(&finding.new_tool?)?.site);
    }
    if finding.new_entry.is_some() || finding.rule() == Rule::UnprovenChange {
        return Some(finding.range);
    }
    None
}

impl FileAnalysis {
    /// The code that a finding of this analysis may come from, the likeliest first.
    pub fn tiers(&self, finding: &Finding) -> Vec<Tier> {
        tiers(finding, &self.comparisons[finding.comparison])
    }
}

fn trails(side: &Side, nodes: impl IntoIterator<Item = NodeId>) -> Vec<FileRange> {
    let Some(map) = &side.file.code else { return Vec::new() };
    nodes.into_iter().flat_map(|node| map.trails_in(side.node(node).entry_span())).collect()
}

/// From the nodes that differ outwards to the whole tool.
fn tiers(finding: &Finding, comparison: &Comparison) -> Vec<Tier> {
    let (old, new) = (&comparison.old, &comparison.new);
    let tier = |was: Vec<NodeId>, is: Vec<NodeId>| Tier { old: trails(old, was), new: trails(new, is) };
    let [old_entry, new_entry] =
        [finding.old_tool, finding.new_tool].map(|tool| Vec::from_iter(tool.map(|tool| tool.entry)));
    let mut tiers = Vec::new();
    for undo in &finding.fact().undo {
        tiers.push(match undo {
            Undo::Entries { old, new, .. } => tier(old.clone(), new.clone()),
            Undo::Items { lost, gained, .. } => tier(lost.clone(), gained.clone()),
            Undo::Param { old: was, new: is, .. } => {
                let key = |side: &Side, node: NodeId| side.node(node).key().map_or(node, |key| key.id);
                let own = |side: &Side, node: Option<NodeId>| match (&side.file.code, node) {
                    (Some(map), Some(node)) => map.trail_at(side.node(key(side, node)).span()).to_vec(),
                    _ => Vec::new(),
                };
                Tier {
                    old: own(old, was.as_ref().map(|was| was.node)),
                    new: own(new, is.as_ref().map(|is| is.node)),
                }
            }
            Undo::Text { node, .. } => tier(Vec::new(), vec![*node]),
            Undo::ToolName | Undo::ToolNew | Undo::ToolGone => {
                let [was, is] = [finding.old_tool, finding.new_tool]
                    .map(|tool| Vec::from_iter(tool.map(|tool| tool.name)));
                tier(was, is)
            }
            _ => continue,
        });
    }
    if let (Some(map), Some(_)) = (&new.file.code, finding.fact().at) {
        tiers.push(Tier { old: Vec::new(), new: map.trails_in(finding.range.span).collect() });
    }
    if let Some(difference) = finding.site() {
        if let (Some(Step::Name(name)), Some(last)) = (&difference.fact.step, difference.path.last()) {
            let child = |side: &Side, id| {
                Vec::from_iter(
                    side.schemas.get(id).shapes.iter().find_map(|shape| Some(shape.property(name)?.node)),
                )
            };
            tiers.push(tier(child(old, last.old), child(new, last.new)));
        }
        for segment in difference.path.iter().rev() {
            let stated = |side: &Side, id| Vec::from_iter(side.schemas.get(id).node);
            tiers.push(tier(stated(old, segment.old), stated(new, segment.new)));
        }
    }
    tiers.push(tier(old_entry, new_entry));
    tiers
}

/// A run of text that differs: where it was, and where it is.
#[derive(Clone, Copy)]
struct Hunk {
    old: Span,
    new: Span,
}

struct Edits<'c> {
    context: &'c Context<'c>,
    by_file: FxHashMap<FileId, Vec<Hunk>>,
}

/// An acceptance is no edit, and must not draw a finding to itself.
fn opens_directive(text: &str) -> bool {
    let comment = text.strip_prefix('#').or(text.strip_prefix("//"));
    comment.is_some_and(|words| words.trim_start_matches(' ').starts_with(DIRECTIVE))
}

/// Words, and each other character that is no white space, with their spans.
fn tokens(text: &str, within: Span) -> (Vec<&str>, Vec<Span>) {
    let is_word = |character: char| character.is_alphanumeric() || character == '_';
    let mut spans: Vec<Span> = Vec::new();
    let mut in_word = false;
    let mut skipped_to = 0;
    for (offset, character) in within.of(text).char_indices() {
        let start = within.start + offset;
        if matches!(character, '#' | '/') && opens_directive(&text[start..]) {
            skipped_to = line_end(text, start);
        }
        if start < skipped_to {
            in_word = false;
            continue;
        }
        let span = Span::new(start, start + character.len_utf8());
        match spans.last_mut() {
            Some(word) if in_word && is_word(character) => word.end = span.end,
            _ if character.is_whitespace() => {}
            _ => spans.push(span),
        }
        in_word = is_word(character);
    }
    (spans.iter().map(|span| span.of(text)).collect(), spans)
}

fn lines(text: &str) -> (Vec<&str>, Vec<Span>) {
    let (mut texts, mut spans, mut start) = (Vec::new(), Vec::new(), 0);
    for line in text.split_inclusive('\n') {
        texts.push(line.trim_end());
        spans.push(Span::new(start, start + line.len()));
        start += line.len();
    }
    (texts, spans)
}

/// The runs of pieces that differ. `ends` are where each text ends.
fn differing(old: (Vec<&str>, Vec<Span>), new: (Vec<&str>, Vec<Span>), ends: [usize; 2]) -> Vec<Hunk> {
    let span = |spans: &[Span], range: std::ops::Range<usize>, end: usize| {
        let start = spans.get(range.start).map_or(end, |first| first.start);
        Span::new(start, spans[range].last().map_or(start, |last| last.end))
    };
    let changes = diff(&old.0, &new.0, Duration::from_millis(100))
        .into_iter()
        .filter(|change| change.tag() != DiffTag::Equal);
    changes
        .map(|change| Hunk {
            old: span(&old.1, change.old_range(), ends[0]),
            new: span(&new.1, change.new_range(), ends[1]),
        })
        .collect()
}

fn hunks_between(old: &str, new: &str) -> Vec<Hunk> {
    let by_lines = differing(lines(old), lines(new), [old.len(), new.len()]);
    by_lines
        .into_iter()
        .flat_map(|hunk| {
            differing(tokens(old, hunk.old), tokens(new, hunk.new), [hunk.old.end, hunk.new.end])
        })
        .collect()
}

/// Whether the edit lies in the range. One that only meets it belongs to a neighbour.
fn overlaps(edit: Span, range: Span) -> bool {
    edit.start < range.end && range.start < edit.end
}

impl Edits<'_> {
    fn hunks(&mut self, file: FileId) -> &[Hunk] {
        let Context { old, new, paths, .. } = self.context;
        self.by_file.entry(file).or_insert_with(|| {
            let read = |files: &dyn crate::files::FileTree| files.read(file.path()).ok().flatten();
            match paths.contains(file.path()).then(|| (read(*old), read(*new))) {
                Some((old, Some(new))) => {
                    hunks_between(old.as_ref().map_or("", |old| old.text()), new.text())
                }
                _ => Vec::new(),
            }
        })
    }

    /// The edit in the smallest range that has one.
    fn place_of(&mut self, tier: &Tier) -> Option<FileRange> {
        /// A range up to this long is marked whole: a parameter, a field or a value.
        const SHORT: usize = 100;
        let mut ranges: Vec<(bool, FileRange)> = tier.new.iter().map(|&range| (false, range)).collect();
        ranges.extend(tier.old.iter().map(|&range| (true, range)));
        ranges.sort_by_key(|&(is_old, range)| {
            (range.span.end - range.span.start > SHORT, is_old, range.span.end - range.span.start)
        });
        for (is_old, range) in ranges {
            let is_inside = |hunk: &&Hunk| overlaps(if is_old { hunk.old } else { hunk.new }, range.span);
            let Some(hunk) = self.hunks(range.file).iter().find(is_inside) else { continue };
            let start = hunk.new.start.max(range.span.start);
            let span = match range.span.end - range.span.start {
                _ if is_old => hunk.new,
                ..=SHORT => range.span,
                _ => Span::new(start, hunk.new.end.min(range.span.end)),
            };
            return Some(range.file.range(span));
        }
        None
    }

    /// The first line of the range. An empty range becomes the rest of its line, or the last line with text.
    fn on_one_line(&self, range: FileRange) -> FileRange {
        let Ok(Some(source)) = self.context.new.read(range.file.path()) else {
            return range.file.range(Span::default());
        };
        let (text, Span { start, end }) = (source.text(), range.span);
        let Some(rest) = text.get(start..) else { return range.file.range(Span::default()) };
        if start < end {
            return range.file.range(Span::new(start, end.min(line_end(text, start))));
        }
        let line = if rest.trim().is_empty() { line_start(text, text.trim_end().len()) } else { start };
        let start = text.len() - text[line..].trim_start().len();
        range.file.range(Span::new(start, line_end(text, start)))
    }
}
