//! What the compared tools cost in each request, and the words for it.

use crate::diff::Outline;

pub(crate) const TOKENIZER: &str = "o200k_base";

/// Each tool on the two sides of the compared files.
#[derive(Clone, Debug, Default)]
pub(crate) struct CountedTools {
    pub old: Vec<CountedTool>,
    pub new: Vec<CountedTool>,
}

#[derive(Clone, Debug)]
pub(crate) struct CountedTool {
    /// The file's path on the new side.
    pub file: String,
    pub name: String,
    pub tokens: usize,
    /// Only for the HTML report.
    pub outline: Option<Outline>,
}

impl CountedTools {
    /// The tokens of the old and of the new side.
    pub fn totals(&self) -> [usize; 2] {
        [&self.old, &self.new].map(|tools| tools.iter().map(|tool| tool.tokens).sum())
    }

    /// `Tokens in each request: 1,200 → 2,400 (+1,200, +100%), estimated with o200k_base.` `None` if the two are equal.
    pub fn sentence(&self) -> Option<String> {
        let [old, new] = self.totals();
        if old == new {
            return None;
        }
        let (from, to, growth) = (with_commas(old), with_commas(new), growth(old, new));
        Some(format!("Tokens in each request: {from} → {to} ({growth}), estimated with {TOKENIZER}."))
    }
}

/// `12,345`.
pub(crate) fn with_commas(number: usize) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", with_commas(number / 1000), number % 1000)
    }
}

/// `+1,200` or `-3`.
pub(crate) fn difference(old: usize, new: usize) -> String {
    format!("{}{}", if new < old { '-' } else { '+' }, with_commas(old.abs_diff(new)))
}

/// `+1,200, +100%`. A share of less than one percent is left out.
pub(super) fn growth(old: usize, new: usize) -> String {
    let percent = (new as f64 - old as f64) * 100.0 / old as f64;
    if old == 0 || percent.abs() < 1.0 {
        return difference(old, new);
    }
    format!("{}, {percent:+.0}%", difference(old, new))
}

/// `~52 tokens (+3)`, for one tool. `old` is `None` for a new tool.
pub(crate) fn label(old: Option<usize>, new: usize) -> String {
    match old {
        Some(old) if old != new => format!("~{} tokens ({})", with_commas(new), difference(old, new)),
        _ => format!("~{} tokens", with_commas(new)),
    }
}
