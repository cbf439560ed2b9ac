//! Single edits of the kind that people make by hand, to any text, and whether a revert undoes them.

use fastrand::Rng;
use toolwatch::unstable::Baseline;
use toolwatch::{Rule, Severity};

use super::{line_of, read_back, text_diff};

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// The index after the last line of the entry that starts at `first`.
fn entry_end(lines: &[&str], first: usize) -> usize {
    let (own, is_item) = (indent(lines[first]), lines[first].trim_start().starts_with('-'));
    let is_inside = |line: &&&str| {
        let (depth, text) = (indent(line), line.trim());
        text.is_empty()
            || depth > own
            || (depth == own && (text.starts_with(['}', ']']) || (!is_item && text.starts_with("- "))))
    };
    let end = first + 1 + lines[first + 1..].iter().take_while(is_inside).count();
    end - lines[first + 1..end].iter().rev().take_while(|line| line.trim().is_empty()).count()
}

/// Deletes an entry, renames a key or a name, or swaps one word for another.
pub fn slip(text: &str, rng: &mut Rng) -> String {
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let at = rng.usize(..lines.len());
    let line = lines[at];
    let with = |new: &str| [&lines[..at].concat(), new, &lines[at + 1..].concat()].concat();
    let swaps = [
        ("string", "integer"),
        ("integer", "string"),
        ("number", "boolean"),
        ("true", "false"),
        ("false", "true"),
    ];
    match rng.u8(..4) {
        0 => swaps
            .iter()
            .find(|swap| line.contains(swap.0))
            .map_or(text.to_owned(), |swap| with(&line.replacen(swap.0, swap.1, 1))),
        1 => {
            let word_ends = line
                .char_indices()
                .filter(|&(end, c)| !c.is_alphanumeric() && line[..end].ends_with(char::is_alphanumeric));
            let end = rng.choice(word_ends.map(|(end, _)| end).collect::<Vec<_>>());
            let is_name = |end: usize| {
                line[end..].trim_start_matches('"').starts_with(':') == line.trim_end().ends_with([':', '{'])
            };
            end.filter(|&end| is_name(end))
                .map_or(text.to_owned(), |end| with(&format!("{}2{}", &line[..end], &line[end..])))
        }
        _ => {
            let (mut above, below) = (lines[..at].concat(), lines[entry_end(&lines, at)..].concat());
            if below.trim_start().starts_with(['}', ']']) && above.trim_end().ends_with(',') {
                above.remove(above.trim_end().len() - 1);
            }
            above + &below
        }
    }
}

#[derive(Debug, Default)]
pub struct Tally {
    /// Edits that gave exactly one finding, and how many of their reverts gave the baseline's bytes.
    pub single: usize,
    pub exact: usize,
    pub inexact: Vec<String>,
    pub failures: Vec<String>,
}

impl Tally {
    /// Every slip has a revert, and at least 98% of those give the baseline's bytes.
    pub fn assert_reverted(&self) {
        let (exact, single) = (self.exact, self.single);
        println!("{}\n{exact} of {single} single edits reverted byte for byte", self.inexact.join("\n"));
        super::assert_none(&self.failures);
        assert!(exact * 100 >= single * 98, "{exact} of {single}");
    }

    pub fn try_slips(&mut self, name: &str, text: &str, count: usize, rng: &mut Rng) {
        let baseline = Baseline::new(name, text);
        for edited in std::iter::repeat_with(|| slip(text, rng)).take(count).filter(|edited| edited != text) {
            let Ok(Some(review)) = baseline.review(&edited) else { continue };
            let changes = review.changes(false);
            let mut own =
                changes.iter().enumerate().filter(|(_, change)| change.rule != Rule::StaleReference);
            let story = |what: &str| {
                format!(
                    "{name}: {what} {:?}\n{}",
                    changes.iter().map(line_of).collect::<Vec<_>>(),
                    text_diff(text, &edited)
                )
            };
            if changes.iter().any(|change| change.severity >= Severity::Risky) {
                let is_clean = |reverted: String| {
                    let left = baseline.review(&reverted).ok().flatten().map(|review| review.changes(false));
                    (read_back(&reverted).is_ok() || read_back(&edited).is_err() || read_back(text).is_err())
                        && left
                            .is_some_and(|left| left.iter().all(|change| change.severity < Severity::Risky))
                };
                self.failures
                    .extend((!review.revert_all().is_some_and(is_clean)).then(|| story("Revert all fails")));
            }
            let (Some((index, _)), None) = (own.next(), own.next()) else { continue };
            self.single += 1;
            match review.revert(index) {
                Some(reverted) if reverted == text => self.exact += 1,
                Some(reverted) => {
                    self.inexact.push(story("inexact") + "reverted:\n" + &text_diff(text, &reverted))
                }
                None => self.failures.push(story("no revert")),
            }
        }
    }
}
