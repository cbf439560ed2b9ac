//! Writes a list of which some old items come back and some new ones go, with the commas, comments and white space
//! between them.

use super::pieces::{Chosen, Piece};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Style {
    /// Parameters, arguments and the entries of literals.
    Commas,
    /// Statements, fields and decorators.
    Lines,
    /// The links of a chain of calls, and the sentences of a string.
    Joined,
}

/// What stands around the items on one side.
pub(super) struct Gaps<'t> {
    /// The text before each item, and after the last.
    pub texts: Vec<&'t str>,
    /// The indent of the first item that starts a line.
    pub indent: Option<&'t str>,
    pub has_brackets: bool,
}

pub(super) struct Slot<'t> {
    pub piece: Piece<'t>,
    /// Its positions among the old and the new items.
    pub old: Option<usize>,
    pub new: Option<usize>,
    /// The step that brings it back, or removes it.
    pub step: Option<usize>,
}

pub(super) struct List<'t> {
    pub style: Style,
    pub old: Gaps<'t>,
    pub new: Gaps<'t>,
    pub slots: Vec<Slot<'t>>,
}

/// An item, or `None` for the start or the end of the list.
type Edge<'s, 't> = Option<&'s Slot<'t>>;

/// The part of a gap that belongs to the item before it, such as `,  # note`, and the part for the item after it.
fn split_gap(gap: &str) -> (&str, &str) {
    match gap.find(['\r', '\n']) {
        Some(line_break) => gap.split_at(line_break),
        None => gap.split_at(gap.find([',', ';']).map_or(0, |separator| separator + 1)),
    }
}

/// The leading white space, and the rest.
fn split_space(text: &str) -> (&str, &str) {
    text.split_at(text.len() - text.trim_start().len())
}

fn comments(gap: &str) -> impl Iterator<Item = &str> {
    gap.lines().map(|line| line.trim().trim_start_matches([',', ';', ' '])).filter(|line| !line.is_empty())
}

fn has_comments_of(old_gaps: &[&str], new_gaps: &[&str]) -> bool {
    let mut wanted = new_gaps.iter().flat_map(|gap| comments(gap));
    wanted.all(|comment| old_gaps.iter().any(|gap| gap.contains(comment)))
}

impl<'t> Gaps<'t> {
    fn item_count(&self) -> usize {
        self.texts.len() - 1
    }

    /// The gap between two neighbours. `None` unless they are neighbours on this side.
    fn between(
        &self,
        [before, after]: [Edge<'_, 't>; 2],
        position: fn(&Slot<'t>) -> Option<usize>,
    ) -> Option<&'t str> {
        let after_first = before.map_or(Some(0), |slot| Some(position(slot)? + 1))?;
        let before_second = after.map_or(Some(self.item_count()), position)?;
        if after_first == before_second { Some(self.texts[after_first]) } else { None }
    }
}

impl<'t> List<'t> {
    pub fn write(&self, chosen: &Chosen, into: &mut String) {
        let mut edges: Vec<Edge<'_, 't>> = vec![None];
        for slot in &self.slots {
            let is_taken = slot.step.is_some_and(|step| chosen.contains(&step));
            if slot.new.is_some() != is_taken {
                edges.push(Some(slot));
            }
        }
        edges.push(None);
        for (gap, edge) in self.gaps(&edges).iter().zip(&edges[1..]) {
            into.push_str(gap);
            if let Some(slot) = edge {
                slot.piece.write(chosen, into);
            }
        }
    }

    fn gaps(&self, edges: &[Edge<'_, 't>]) -> Vec<String> {
        if let Some(gaps) = self.whole_old_layout(edges) {
            return gaps;
        }
        let mut gaps = Vec::new();
        let mut start = 0;
        for end in 1..edges.len() {
            let is_restored = edges[end].is_some_and(|slot| slot.new.is_none());
            if !is_restored {
                gaps.extend(self.gaps_of_run(&edges[start..=end]));
                start = end;
            }
        }
        gaps
    }

    /// A formatter joins or splits the lines of a list when an item goes or comes. That is undone with the item.
    fn whole_old_layout(&self, edges: &[Edge<'_, 't>]) -> Option<Vec<String>> {
        let is_relaid = self.style == Style::Commas
            && self.old.has_brackets == self.new.has_brackets
            && self.old.indent.is_some() != self.new.indent.is_some()
            && self.old.item_count() != self.new.item_count();
        if !is_relaid || !has_comments_of(&self.old.texts, &self.new.texts) {
            return None;
        }
        Some(self.old_gaps(edges)?.into_iter().map(str::to_owned).collect())
    }

    fn old_gaps(&self, run: &[Edge<'_, 't>]) -> Option<Vec<&'t str>> {
        run.windows(2).map(|pair| self.old.between([pair[0], pair[1]], |slot| slot.old)).collect()
    }

    fn has_same_layout(&self) -> bool {
        let is_free = self.style == Style::Joined || self.new.item_count() == 0 || self.old.item_count() == 0;
        self.old.has_brackets == self.new.has_brackets && (is_free || self.old.indent == self.new.indent)
    }

    /// `run` goes from one item of the new side to the next, over the restored ones between them.
    fn gaps_of_run(&self, run: &[Edge<'_, 't>]) -> Vec<String> {
        let (first, last) = (run[0], run[run.len() - 1]);
        if run.len() == 2
            && let Some(gap) = self.new.between([first, last], |slot| slot.new)
        {
            return vec![gap.to_owned()];
        }
        let after_first = self.new.texts[first.and_then(|slot| slot.new).map_or(0, |position| position + 1)];
        let before_last = self.new.texts[last.and_then(|slot| slot.new).unwrap_or(self.new.item_count())];
        let kept = [split_gap(after_first).0, split_gap(before_last).1];
        if self.has_same_layout()
            && let Some(gaps) = self.old_gaps(run)
            && has_comments_of(&gaps, &kept)
        {
            return gaps.into_iter().map(str::to_owned).collect();
        }
        run.windows(2).map(|pair| self.made_gap(pair[0], pair[1])).collect()
    }

    /// The side that an item is taken from, and its position there.
    fn source_of(&self, slot: &Slot<'t>) -> (&Gaps<'t>, usize) {
        match slot.new {
            Some(position) => (&self.new, position),
            None => (&self.old, slot.old.unwrap_or(0)),
        }
    }

    /// The side that shows how the list opens and closes.
    fn model(&self) -> &Gaps<'t> {
        let has_comment = self.new.texts.iter().any(|gap| comments(gap).next().is_some());
        if self.new.item_count() == 0 && !has_comment { &self.old } else { &self.new }
    }

    fn line_break(&self) -> String {
        format!("\n{}", self.model().indent.unwrap_or("    "))
    }

    /// The white space that parts two items.
    fn usual_space(&self) -> String {
        let side = if self.new.item_count() < 2 && self.has_same_layout() { &self.old } else { &self.new };
        if side.item_count() >= 2 {
            return split_space(split_gap(side.texts[1]).1).0.to_owned();
        }
        if self.model().indent.is_some() { self.line_break() } else { " ".to_owned() }
    }

    /// What follows an item on its line.
    fn tail(&self, slot: &Slot<'t>, is_last: bool) -> String {
        let (side, position) = self.source_of(slot);
        let tail = split_gap(side.texts[position + 1]).0;
        if self.style != Style::Commas {
            return tail.to_owned();
        }
        let closing = self.model().texts[self.model().item_count()];
        let comma = if !is_last || closing.trim_start().starts_with(',') { "," } else { "" };
        format!("{comma}{}", tail.trim_start().strip_prefix(',').unwrap_or(tail))
    }

    /// The white space before an item, and the comments above it.
    fn lead(&self, slot: &Slot<'t>) -> (String, &'t str) {
        let (side, position) = self.source_of(slot);
        // The comments at the top of a file stay there.
        if position == 0 && !side.has_brackets {
            return (self.usual_space(), "");
        }
        let (space, mut above) = split_space(split_gap(side.texts[position]).1);
        if slot.new.is_none() && has_comments_of(&self.new.texts, &[above]) {
            above = "";
        }
        let is_own_space_right = position > 0 && (slot.new.is_some() || self.has_same_layout());
        (if is_own_space_right { space.to_owned() } else { self.usual_space() }, above)
    }

    /// For two items that are neighbours on neither side.
    fn made_gap(&self, before: Edge<'_, 't>, after: Edge<'_, 't>) -> String {
        let model = self.model();
        let (mut space, above) = match after {
            Some(slot) => self.lead(slot),
            // The comments of an empty list are written with its opening.
            None if model.item_count() == 0 => (String::new(), ""),
            None => (String::new(), split_gap(model.texts[model.item_count()]).1),
        };
        let tail = match before {
            Some(slot) => self.tail(slot, after.is_none()),
            None if !model.has_brackets || model.item_count() == 0 => {
                return [model.texts[0], above].concat();
            }
            None => {
                let (tail, lead) = split_gap(model.texts[0]);
                space = if after.is_some() { split_space(lead).0.to_owned() } else { String::new() };
                tail.to_owned()
            }
        };
        let starts_line = [space.as_str(), above].concat().starts_with(['\r', '\n']);
        if comments(&tail).next().is_some() && !starts_line {
            space = self.line_break();
        }
        [tail.as_str(), &space, above].concat()
    }
}
