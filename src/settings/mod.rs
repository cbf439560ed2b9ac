//! `.toolwatch.yaml`.

mod stored;

use std::collections::BTreeMap;

use globset::GlobSet;

use crate::acceptance::Acceptance;
use crate::diff::DEFAULT_RENAME_CONFIDENCE;
use crate::error::Error;
use crate::rules::{Rule, Severity};

pub const FILE_NAME: &str = ".toolwatch.yaml";

/// What a team has chosen. The default needs no file.
///
/// ```
/// use toolwatch::{Rule, Settings, Severity};
///
/// let settings = Settings::parse("rules: {type-widened: additive, description-edited: off}")?;
/// assert_eq!(settings.severity(Rule::TypeWidened), Some(Severity::Additive));
/// assert_eq!(settings.severity(Rule::DescriptionEdited), None);
/// # Ok::<(), toolwatch::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Settings {
    pub(crate) base: Option<String>,
    pub(crate) rename_confidence: f64,
    rules: BTreeMap<Rule, Option<Severity>>,
    exclude: Vec<String>,
    excluded: GlobSet,
    /// Each acceptance with the path of its file.
    accept: Vec<(String, Acceptance)>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            base: Default::default(),
            rename_confidence: DEFAULT_RENAME_CONFIDENCE,
            rules: Default::default(),
            exclude: Default::default(),
            excluded: Default::default(),
            accept: Default::default(),
        }
    }
}

impl Settings {
    /// Reads the text of a `.toolwatch.yaml`.
    ///
    /// # Errors
    /// An unknown key, rule or severity, with its line and the nearest right name.
    pub fn parse(text: &str) -> Result<Self, Error> {
        stored::parse(text)
    }

    /// Gives a rule another severity, or with `None` switches it off.
    #[must_use]
    pub fn with_rule(mut self, rule: Rule, severity: Option<Severity>) -> Self {
        self.rules.insert(rule, severity);
        self
    }

    /// Sets the confidence, from 0 to 1, at which a removed and an added parameter are one rename.
    #[must_use]
    pub fn with_rename_confidence(self, confidence: f64) -> Self {
        Self { rename_confidence: confidence, ..self }
    }

    /// The rule's severity, or `None` if it is switched off.
    pub fn severity(&self, rule: Rule) -> Option<Severity> {
        self.rules.get(&rule).copied().unwrap_or(Some(rule.default_severity()))
    }

    /// Whether `exclude` covers this path, which starts at the repository's root and has `/` between its parts.
    pub fn excludes(&self, path: &str) -> bool {
        let folders = path.match_indices('/').map(|(end, _)| &path[..end]);
        !self.exclude.is_empty() && folders.chain([path]).any(|path| self.excluded.is_match(path))
    }

    pub(crate) fn acceptances<'a>(&'a self, paths: [&'a str; 2]) -> impl Iterator<Item = &'a Acceptance> {
        self.accept.iter().filter(move |(path, _)| paths.contains(&path.as_str())).map(|entry| &entry.1)
    }

    /// Takes from `baseline` all that could switch a gate off, and names the keys that differed.
    #[cfg(feature = "cli")]
    pub(crate) fn guarded_by(&mut self, baseline: &Settings) -> Vec<&'static str> {
        let differences = [
            ("rules", self.rules != baseline.rules),
            ("exclude", self.exclude != baseline.exclude),
            ("rename-confidence", self.rename_confidence != baseline.rename_confidence),
        ];
        *self = Self { accept: std::mem::take(&mut self.accept), ..baseline.clone() };
        differences.into_iter().filter(|(_, differs)| *differs).map(|(key, _)| key).collect()
    }
}

/// The settings in force, and the baseline's, which tell a new acceptance from an old one.
#[derive(Clone, Debug, Default)]
pub struct Policy {
    pub settings: Settings,
    pub baseline: Settings,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mistakes_name_their_line_and_the_nearest_right_name() {
        for (text, line, hint) in [
            ("base: main\nexcludes: [a]\n", 2, "`exclude`"),
            ("rules:\n  tool-added: off\n  type-widend: off\n", 3, "`type-widened`"),
            ("rules:\n  type-widened: aditive\n", 2, "`additive`"),
            ("\nrename-confidence: 60\n", 2, "from 0 to 1"),
            ("exclude:\n  - a\n  - 'b['\n", 3, "pattern"),
            ("accept:\n  - a.json tool-remove x\n", 2, "`tool-removed`"),
            ("accept:\n  - a.json tool-removed x -- why: because\n", 2, "quote"),
            ("base: a\nrules: [\n", 2, ""),
        ] {
            let error = Settings::parse(text).unwrap_err();
            assert_eq!(error.line, Some(line), "{text}: {error}");
            assert!(error.message.contains(hint), "{text}: {error}");
        }
    }

    #[test]
    fn an_empty_file_and_empty_keys_are_the_default() {
        for text in ["", "\u{feff}# nothing yet\n", "---\n", "accept:\nrules:\nexclude:\nbase:\n"] {
            assert_eq!(Settings::parse(text).unwrap().severity(Rule::ToolRemoved), Some(Severity::Breaking));
        }
    }

    #[test]
    fn exclude_reads_like_gitignore() {
        let settings =
            Settings::parse("exclude: [fixtures/**, '*.snap.json', vendor/, /top.yaml, a/*.yaml]").unwrap();
        for path in ["fixtures/a/b.yaml", "x/y.snap.json", "x/vendor/t.yaml", "top.yaml", "a/t.yaml"] {
            assert!(settings.excludes(path), "{path}");
        }
        for path in ["x/fixtures/b.yaml", "x/top.yaml", "a/b/t.yaml", "tools.yaml"] {
            assert!(!settings.excludes(path), "{path}");
        }
    }
}
