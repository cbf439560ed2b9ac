//! Compares the syntax trees of two versions of a file, and gives the steps that lead back from the new one.

use rustc_hash::{FxHashMap, FxHashSet};
use tree_sitter::Node;

use super::align::{Alignment, Keys, equal_pairs, runs};
use super::items::{Code, Item, Items, children, is_string, label, span};
use super::list::{List, Slot};
use super::names::binding;
use super::pieces::{Piece, Step};
use crate::text::Span;

/// Code that is nested deeper comes back in one step.
const MAX_DEPTH: usize = 100;

#[derive(Clone, Copy)]
pub(super) struct Sides<'t> {
    pub old: Code<'t>,
    pub new: Code<'t>,
}

#[derive(Default)]
pub(super) struct Differ<'t> {
    pub steps: Vec<Step>,
    /// By label, the top-level statements that their files have lost. They may have moved to another.
    lost: FxHashMap<&'t str, (Code<'t>, Item<'t>)>,
    depth: usize,
}

fn keys<'t>(list: &Items<'t>, text: &'t str) -> Keys<'t> {
    Keys {
        texts: list.items.iter().map(|item| item.span.of(text)).collect(),
        labels: list.items.iter().map(|item| label(item, text)).collect(),
    }
}

fn first_text<'t>(node: Node<'t>, text: &'t str) -> &'t str {
    span(node.child(0).unwrap_or(node)).of(text)
}

impl<'t> Differ<'t> {
    /// Is called for every file before any is compared.
    pub fn note_lost_statements(&mut self, sides: Sides<'t>, [old, new]: &[Items<'t>; 2]) {
        let kept: FxHashSet<&str> = keys(new, sides.new.text).labels.into_iter().collect();
        for item in &old.items {
            let label = label(item, sides.old.text);
            if !kept.contains(label) {
                self.lost.insert(label, (sides.old, item.clone()));
            }
        }
    }

    fn add_step(&mut self, step: Step) -> usize {
        self.steps.push(step);
        self.steps.len() - 1
    }

    /// One step that puts the old text in place of the new.
    pub fn either(&mut self, sides: Sides<'t>, old: Span, new: Span) -> Piece<'t> {
        let step = self.add_step(Step {
            old: Some(sides.old.file.range(old)),
            new: sides.new.file.range(new),
            is_alternative: false,
            binding: None,
        });
        Piece::Either { step, old: old.of(sides.old.text), new: new.of(sides.new.text) }
    }

    fn item(&mut self, sides: Sides<'t>, old: &Item<'t>, new: &Item<'t>) -> Piece<'t> {
        if old.span.of(sides.old.text) == new.span.of(sides.new.text) {
            return Piece::Text(new.span.of(sides.new.text));
        }
        if self.depth >= MAX_DEPTH {
            return self.either(sides, old.span, new.span);
        }
        self.depth += 1;
        let piece = match (&old.nodes[..], &new.nodes[..]) {
            (&[was], &[is]) => self.node(sides, was, is),
            ([_, _, ..], [_, _, ..]) => self.sequence(sides, &old.nodes, &new.nodes, new.span),
            _ => None,
        };
        self.depth -= 1;
        piece.unwrap_or_else(|| self.either(sides, old.span, new.span))
    }

    /// `None` if the two have no parts in common.
    fn node(&mut self, sides: Sides<'t>, old: Node<'t>, new: Node<'t>) -> Option<Piece<'t>> {
        if let Some(lists) = Items::of_pair([old, new], [sides.old.text, sides.new.text]) {
            return Some(self.node_with_list(sides, &lists, span(new)));
        }
        if is_string(old) || is_string(new) {
            return None;
        }
        // `limit` and `limit: int = 1` are of different kinds.
        let are_alike =
            old.kind() == new.kind() || first_text(old, sides.old.text) == first_text(new, sides.new.text);
        match (&children(old)[..], &children(new)[..]) {
            _ if !are_alike => None,
            ([], []) => None,
            ([], is) => self.sequence(sides, &[old], is, span(new)),
            (was, []) => self.sequence(sides, was, &[new], span(new)),
            (was, is) => self.sequence(sides, was, is, span(new)),
        }
    }

    fn node_with_list(&mut self, sides: Sides<'t>, lists: &[Items<'t>; 2], whole: Span) -> Piece<'t> {
        let ([old, new], text) = (lists, sides.new.text);
        let opening = Span::new(whole.start, new.inside.start);
        let mut head = None;
        if old.has_brackets == new.has_brackets {
            head = self.sequence(sides, &old.head, &new.head, opening);
        }
        Piece::All(vec![
            head.unwrap_or(Piece::Text(opening.of(text))),
            self.list(sides, lists),
            Piece::Text(Span::new(new.inside.end, whole.end).of(text)),
        ])
    }

    /// For the parts of a node that is no list. The piece stands for all of `whole`, which holds `new`.
    fn sequence(
        &mut self,
        sides: Sides<'t>,
        old: &[Node<'t>],
        new: &[Node<'t>],
        whole: Span,
    ) -> Option<Piece<'t>> {
        let pairs = pair_parts(sides, old, new);
        let &(first_old, first_new) = pairs.first()?;
        let text = sides.new.text;
        let mut pieces = vec![Piece::Text(Span::new(whole.start, new[0].start_byte()).of(text))];
        if (first_old, first_new) != (0, 0) {
            let opening =
                |nodes: &[Node<'t>], end: usize| Span::new(nodes[0].start_byte(), nodes[end].start_byte());
            pieces.push(self.either(sides, opening(old, first_old), opening(new, first_new)));
        }
        for (&(was, is), run) in pairs.iter().zip(&runs(&pairs, (old.len(), new.len()))[1..]) {
            pieces.push(self.item(sides, &Item::of(old[was]), &Item::of(new[is])));
            let old_run = Span::new(old[was].end_byte(), old[run.old.end - 1].end_byte());
            let new_run = Span::new(new[is].end_byte(), new[run.new.end - 1].end_byte());
            if !run.old.is_empty() || !run.new.is_empty() {
                pieces.push(self.either(sides, old_run, new_run));
            }
            let next = new.get(run.new.end).map_or(whole.end, Node::start_byte);
            pieces.push(Piece::Text(Span::new(new_run.end, next).of(text)));
        }
        Some(Piece::All(pieces))
    }

    pub fn list(&mut self, sides: Sides<'t>, [old, new]: &[Items<'t>; 2]) -> Piece<'t> {
        let new_keys = keys(new, sides.new.text);
        let alignment = Alignment::of(&keys(old, sides.old.text), &new_keys);
        let guessed: FxHashSet<usize> = alignment.guesses.values().copied().collect();
        let mut slots = Vec::new();
        let mut end_of_last = new.inside.start;
        for positions in alignment.merged(old.items.len(), new.items.len()) {
            let (piece, step) = match positions {
                (Some(was), Some(is)) => (self.item(sides, &old.items[was], &new.items[is]), None),
                (Some(was), None) => {
                    let item = &old.items[was];
                    let step = self.add_step(Step {
                        old: Some(sides.old.file.range(item.span)),
                        new: sides.new.file.range(Span::at(end_of_last)),
                        is_alternative: guessed.contains(&was),
                        binding: binding(item, sides.old.text, self.depth == 0),
                    });
                    (Piece::Text(item.span.of(sides.old.text)), Some(step))
                }
                (None, Some(is)) => {
                    let mut origin =
                        alignment.guesses.get(&is).map(|&was| (sides.old, old.items[was].clone()));
                    if origin.is_none() && self.depth == 0 {
                        origin = self.lost.get(new_keys.labels[is]).cloned();
                    }
                    let (piece, step) = self.new_item(sides, &new.items[is], origin);
                    (piece, Some(step))
                }
                (None, None) => continue,
            };
            if let Some(is) = positions.1 {
                end_of_last = new.items[is].span.end;
            }
            slots.push(Slot { piece, old: positions.0, new: positions.1, step });
        }
        let (style, old, new) = (new.style, old.gaps(sides.old.text), new.gaps(sides.new.text));
        Piece::List(Box::new(List { style, old, new, slots }))
    }

    /// Gives the step that removes the item. Those inside its piece turn it into its `origin`.
    fn new_item(
        &mut self,
        sides: Sides<'t>,
        item: &Item<'t>,
        origin: Option<(Code<'t>, Item<'t>)>,
    ) -> (Piece<'t>, usize) {
        let step = self.add_step(Step {
            old: None,
            new: sides.new.file.range(item.span),
            is_alternative: origin.is_some(),
            binding: binding(item, sides.new.text, self.depth == 0),
        });
        let piece = match origin {
            Some((code, origin)) => self.item(Sides { old: code, ..sides }, &origin, item),
            None => Piece::Text(item.span.of(sides.new.text)),
        };
        (piece, step)
    }
}

/// The parts with the same text, and between those the ones that stand at the same place.
fn pair_parts<'t>(sides: Sides<'t>, old: &[Node<'t>], new: &[Node<'t>]) -> Vec<(usize, usize)> {
    let texts =
        |nodes: &[Node<'t>], text: &'t str| Vec::from_iter(nodes.iter().map(|&node| span(node).of(text)));
    let mut pairs = equal_pairs(&texts(old, sides.old.text), &texts(new, sides.new.text));
    for run in runs(&pairs, (old.len(), new.len())) {
        let (mut was, mut is) = (run.old, run.new);
        // A function's body stays paired when its return type comes or goes.
        while !was.is_empty() && !is.is_empty() && old[was.end - 1].kind() == new[is.end - 1].kind() {
            (was.end, is.end) = (was.end - 1, is.end - 1);
            pairs.push((was.end, is.end));
        }
        pairs.extend(was.zip(is).take_while(|&(was, is)| old[was].is_named() && new[is].is_named()));
    }
    pairs.sort_unstable();
    pairs
}
