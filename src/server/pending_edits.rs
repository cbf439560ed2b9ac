//! The edits to a buffer since it last parsed, so that the ranges of its findings can follow them.

use crate::text::{Span, edits_between};

/// Past this many edits, comparing the two texts is cheaper than keeping them all.
const MAX_SPLICES: usize = 2000;

/// One edit: the bytes in `span` were replaced by `inserted` bytes.
#[derive(Clone, Copy)]
pub(super) struct Splice {
    pub span: Span,
    pub inserted: usize,
}

impl Splice {
    fn move_span(self, span: Span) -> Span {
        let removed = self.span;
        let shifted = |offset: usize| offset - removed.end + removed.start + self.inserted;
        let start =
            if span.start >= removed.end { shifted(span.start) } else { span.start.min(removed.start) };
        let end = if span.end <= removed.start { span.end } else { shifted(span.end.max(removed.end)) };
        Span::new(start, end)
    }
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
        match (&mut self.0, later.0) {
            (Some(splices), Some(later)) if splices.len() + later.len() <= MAX_SPLICES => {
                splices.extend(later)
            }
            _ => self.0 = None,
        }
    }

    /// These edits if they are all known, or else edits that are worked out from the two texts.
    pub fn or_diff(&self, from: &str, to: &str) -> Self {
        if self.0.is_some() {
            return self.clone();
        }
        // From the end, so that no edit moves the offsets of the next.
        let edits = edits_between(from, to).into_iter().rev();
        Self(Some(edits.map(|edit| Splice { span: edit.span, inserted: edit.text.len() }).collect()))
    }

    /// Where a span of the text before the edits is after them.
    pub fn move_span(&self, span: Span) -> Span {
        self.0.iter().flatten().fold(span, |span, splice| splice.move_span(span))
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
            assert_eq!(
                pending_edits.move_span(Span::new(10, 15)),
                Span::new(carried.0, carried.1),
                "{cut:?}"
            );
        }
    }

    #[test]
    fn a_replaced_text_is_compared() {
        let pending_edits = PendingEdits(None).or_diff("a\nkey\nz\n", "a\nnew\nkey\nzz\n");
        assert_eq!(pending_edits.move_span(Span::new(2, 5)), Span::new(6, 9));
    }
}
