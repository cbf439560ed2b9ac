//! The catalogue: each rule's id, severity, rationale and example, stated once.

mod catalogue;
mod columns;
mod severity;

use std::fmt;
use std::str::FromStr;

pub use catalogue::Rule;
pub(crate) use columns::{Effect, Entry, InOutput, JsonPath, Proof, Unstated};
pub use severity::Severity;

use crate::error::{Error, ErrorKind};
use crate::text::{clip, nearest};

impl Rule {
    /// The name used in reports, settings and acceptances, such as `param-renamed`.
    pub fn id(self) -> &'static str {
        self.entry().id
    }

    /// The severity when no setting changes it.
    pub fn default_severity(self) -> Severity {
        self.entry().severity
    }

    /// When the rule applies.
    pub fn description(self) -> &'static str {
        self.entry().what
    }

    /// Why such a change matters.
    pub fn rationale(self) -> &'static str {
        self.entry().why
    }

    /// How to reach the same end without the harm.
    pub fn advice(self) -> &'static str {
        self.entry().safely
    }

    /// A YAML fragment before and after a change that the rule reports.
    pub fn example(self) -> (&'static str, &'static str) {
        self.entry().example.into()
    }

    /// The rule's `kind` in JSON reports: Shadow's name where it has one, else the id in snake case.
    pub fn kind(self) -> String {
        self.entry().kind.to_owned()
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.id())
    }
}

impl FromStr for Rule {
    type Err = Error;

    /// The error names the nearest rule.
    fn from_str(id: &str) -> Result<Self, Error> {
        Self::ALL.iter().copied().find(|rule| rule.id() == id).ok_or_else(|| {
            let meant = nearest(id, Self::ALL.iter().map(|rule| rule.id())).unwrap_or_default();
            Error::new(
                ErrorKind::Settings,
                format!("unknown rule `{}`; did you mean `{meant}`?", clip(id, 60)),
            )
        })
    }
}
