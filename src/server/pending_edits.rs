//! How a text has moved since it last parsed, so that its findings can follow.

use crate::text::{Span, edits_between};

/// Past this many edits, comparing the two texts is cheaper than keeping count.
const MAX_SPLICES: usize = 2000;

#[derive(Clone, Copy)]
pub(super) struct Splice {
    pub span: Span,
    pub inserted: usize,
}

/// Edits in the order that they were made. `None` once they are not all known.
#[derive(Clone)]
pub(super) struct PendingEdits(Option<Vec<Splice>>);

impl Default for PendingEdits {
    fn default() -> Self {
        Self(Some(Vec::new()))
    }
}

impl PendingEdits {
    /// `None` is an edit that replaced the whole text.
    pub fn push(&mut self, splice: Option<Splice>) {
        self.append(Self(splice.map(|splice| vec![splice])));
    }

    pub fn append(&mut self, later: PendingEdits) {
        self.0 = self.0.take().zip(later.0).and_then(|(mut splices, later)| {
            splices.extend(later);
            (splices.len() <= MAX_SPLICES).then_some(splices)
        });
    }

    /// The same, with what is not known worked out from the texts.
    pub fn between(&self, from: &str, to: &str) -> Self {
        let compared = || {
            let last_first = edits_between(from, to).into_iter().rev();
            last_first.map(|edit| Splice { span: edit.span, inserted: edit.text.len() }).collect()
        };
        Self(Some(self.0.clone().unwrap_or_else(compared)))
    }

    pub fn carry(&self, span: Span) -> Span {
        self.0.iter().flatten().fold(span, |span, &Splice { span: cut, inserted }| {
            let after = |offset: usize| offset - cut.end + cut.start + inserted;
            let start = if span.start >= cut.end { after(span.start) } else { span.start.min(cut.start) };
            let end = if span.end <= cut.start { span.end } else { after(span.end.max(cut.end)) };
            Span::new(start, end)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_span_follows_edits_before_and_inside_it() {
        for (cut, inserted, carried) in [
            ((0, 0), 3, (13, 18)),
            ((10, 10), 1, (11, 16)),
            ((12, 13), 0, (10, 14)),
            ((15, 15), 4, (10, 15)),
            ((5, 20), 0, (5, 5)),
        ] {
            let pending_edits = PendingEdits(Some(vec![Splice { span: Span::new(cut.0, cut.1), inserted }]));
            assert_eq!(pending_edits.carry(Span::new(10, 15)), Span::new(carried.0, carried.1), "{cut:?}");
        }
    }

    #[test]
    fn a_replaced_text_is_compared() {
        let pending_edits = PendingEdits(None).between("a\nkey\nz\n", "a\nnew\nkey\nzz\n");
        assert_eq!(pending_edits.carry(Span::new(2, 5)), Span::new(6, 9));
    }
}
