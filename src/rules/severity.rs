//! The four severities.

use std::fmt;

/// How much a change matters. Greater is worse: `Breaking > Risky > Additive > Neutral`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Severity {
    /// Only wording changed.
    Neutral,
    /// More is allowed.
    Additive,
    /// Calls still pass, but behaviour may change; or safety could not be shown.
    Risky,
    /// A call or a consumer that worked now fails.
    Breaking,
}

impl Severity {
    /// Every severity, worst first.
    pub const ALL: &[Self] = &[Self::Breaking, Self::Risky, Self::Additive, Self::Neutral];

    /// The name used in reports and settings, such as `breaking`.
    pub fn id(self) -> &'static str {
        match self {
            Self::Breaking => "breaking",
            Self::Risky => "risky",
            Self::Additive => "additive",
            Self::Neutral => "neutral",
        }
    }

    pub(crate) fn icon(self) -> char {
        match self {
            Self::Breaking => '✖',
            Self::Risky => '!',
            Self::Additive => '+',
            Self::Neutral => '·',
        }
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.id())
    }
}
