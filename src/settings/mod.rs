//! `.toolwatch.yaml`.

mod overrides;
mod patterns;
mod provider;
mod scalars;
#[cfg(test)]
mod schema;
mod servers;
mod stored;

use std::collections::BTreeSet;

pub use overrides::FileSettings;
use overrides::{Override, Severities};
pub use patterns::Patterns;
pub use provider::Provider;
pub use servers::Server;

use crate::acceptance::Acceptance;
use crate::error::Error;
use crate::files::Log;
use crate::rules::{Rule, Severity};

pub const FILE_NAME: &str = ".toolwatch.yaml";
pub const DEFAULT_RENAME_CONFIDENCE: f64 = 0.6;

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
    rules: Severities,
    providers: Option<BTreeSet<Provider>>,
    overrides: Vec<Override>,
    exclude: Patterns,
    include: Patterns,
    /// The files that say which tools of the snapshots the agent uses.
    pub(crate) uses: Patterns,
    pub(crate) calls: Patterns,
    /// What each `--calls` names, and its files.
    pub(crate) named_logs: Vec<(String, Vec<Log>)>,
    pub(crate) servers: Vec<Server>,
    /// Each acceptance with the path of its file.
    pub(crate) accept: Vec<(String, Acceptance)>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            base: Default::default(),
            rename_confidence: DEFAULT_RENAME_CONFIDENCE,
            rules: Default::default(),
            exclude: Default::default(),
            providers: Default::default(),
            overrides: Default::default(),
            include: Default::default(),
            uses: Default::default(),
            calls: Default::default(),
            named_logs: Default::default(),
            servers: Default::default(),
            accept: Default::default(),
        }
    }
}

impl Settings {
    /// Reads the text of a `.toolwatch.yaml`.
    ///
    /// # Errors
    /// An unknown key, rule, severity or provider, with its line and the nearest right name.
    pub fn parse(text: &str) -> Result<Self, Error> {
        stored::parse(text)
    }

    /// Gives a rule another severity, or with `None` switches it off.
    #[must_use]
    pub fn with_rule(mut self, rule: Rule, severity: Option<Severity>) -> Self {
        self.rules.insert(rule, severity);
        self
    }

    /// Names who is sent the tools. Without it, each tool's wrapper decides.
    #[must_use]
    pub fn with_providers(self, providers: impl IntoIterator<Item = Provider>) -> Self {
        Self { providers: Some(providers.into_iter().collect()), ..self }
    }

    /// Sets the confidence, from 0 to 1, at which a removed and an added parameter are one rename.
    #[must_use]
    pub fn with_rename_confidence(self, confidence: f64) -> Self {
        Self { rename_confidence: confidence, ..self }
    }

    /// The rule's severity where no override applies, or `None` if it is switched off.
    pub fn severity(&self, rule: Rule) -> Option<Severity> {
        self.rules.get(&rule).copied().unwrap_or(Some(rule.default_severity()))
    }

    /// Whether `exclude` covers this path, which starts at the repository's root and has `/` between its parts.
    pub fn excludes(&self, path: &str) -> bool {
        self.exclude.matches(path)
    }

    /// Whether `include` says that the file at this path holds tools.
    pub fn includes(&self, path: &str) -> bool {
        self.include.matches(path)
    }

    /// Whether `include` names this very file, and not a folder or a pattern that it falls under.
    pub(crate) fn includes_by_name(&self, path: &str) -> bool {
        self.includes(path) && self.include.globs().any(|glob| path.ends_with(glob.trim_start_matches("**/")))
    }

    /// Those for one file, by its new or its old path.
    pub(crate) fn acceptances<'a>(&'a self, paths: [&'a str; 2]) -> impl Iterator<Item = &'a Acceptance> {
        self.accept.iter().filter(move |(path, _)| paths.contains(&path.as_str())).map(|entry| &entry.1)
    }

    /// For a baseline whose settings, `text`, are not valid: the defaults, with those of these acceptances whose
    /// words stand in it. They then still count as old.
    pub(crate) fn acceptances_in(&self, text: &str) -> Self {
        let text = bare_words(text);
        let mut accept = self.accept.clone();
        accept.retain(|(path, acceptance)| {
            text.contains(&bare_words(&format!("{path} {}", acceptance.target)))
        });
        Self { accept, ..Self::default() }
    }

    /// Takes from `baseline` all that could switch a gate off, and names the keys that differed.
    #[cfg(feature = "cli")]
    pub(crate) fn overrule_with(&mut self, baseline: &Settings) -> Vec<&'static str> {
        let differences = [
            ("rules", self.rules != baseline.rules),
            ("exclude", self.exclude != baseline.exclude),
            ("include", self.include != baseline.include),
            ("providers", self.providers != baseline.providers),
            ("overrides", self.overrides != baseline.overrides),
            ("uses", self.uses != baseline.uses),
            ("calls", self.calls != baseline.calls),
            ("rename-confidence", self.rename_confidence != baseline.rename_confidence),
        ];
        let own = std::mem::take(self);
        *self = Self { accept: own.accept, servers: own.servers, ..baseline.clone() };
        differences.into_iter().filter(|(_, differs)| *differs).map(|(key, _)| key).collect()
    }
}

/// The words without YAML's quotes and brackets, with one space before and after each.
fn bare_words(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || "\"',\\[]".contains(c));
    format!(" {} ", Vec::from_iter(words.filter(|word| !word.is_empty())).join(" "))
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
            ("providers:\n  - mcp\n  - open-ai\n", 3, "`openai`"),
            ("providers: openai\n", 1, "expected a list"),
            ("overrides:\n  - paths: [a]\n    rule: {}\n", 3, "did you mean `rules`"),
            ("overrides:\n  - paths: [a]\n  - providers: [mcp]\n", 3, "missing key `paths`"),
            ("servers:\n  - {from: a, into: b}\n  - {command: [a]}\n", 3, "needs `snapshot`"),
            ("servers:\n  - {command: [a], url: b, snapshot: c}\n", 2, "exactly one"),
            ("servers:\n  - url: a\n    snapshot: ../c.yaml\n", 3, "inside the repository"),
            ("servers:\n  - url: a\n    snapshots: c.yaml\n", 3, "did you mean `snapshot`"),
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
    #[cfg(feature = "cli")]
    fn the_baseline_overrules_every_key_of_the_gate() {
        let text = "include: [a]\nproviders: [mcp]\noverrides: [{paths: [b], providers: []}]\ncalls: [c]";
        let baseline = Settings::parse(text).unwrap();
        let mut settings = Settings::parse("servers: [{from: .mcp.json, into: ./tools/}]").unwrap();
        assert_eq!(settings.overrule_with(&baseline), ["include", "providers", "overrides", "calls"]);
        assert!(settings.includes("a") && settings.calls.matches("c"));
        assert_eq!(["a", "b"].map(|path| settings.for_file(path).providers.len()), [1, 0]);
        assert_eq!(
            settings.servers,
            [Server::Config { from: ".mcp.json".into(), into: "tools".into(), skip: vec![] }]
        );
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
