//! The settings in force for one file.

use std::collections::{BTreeMap, BTreeSet};

use super::{Patterns, Provider, Settings};
use crate::rules::{Rule, Severity};

/// `None` switches a rule off.
pub(super) type Severities = BTreeMap<Rule, Option<Severity>>;

/// An entry of `overrides:`.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Override {
    pub paths: Patterns,
    pub rules: Severities,
    pub providers: Option<BTreeSet<Provider>>,
}

/// The severities and providers of one file, after `overrides:`.
#[derive(Clone, Debug, PartialEq)]
pub struct FileSettings {
    rules: Severities,
    /// Those that the settings name.
    pub providers: BTreeSet<Provider>,
    /// No `providers:` key covers the file, so a tool's wrapper names its provider.
    pub infers_providers: bool,
}

impl FileSettings {
    /// The rule's severity, or `None` if it is switched off.
    pub fn severity(&self, rule: Rule) -> Option<Severity> {
        self.rules.get(&rule).copied().unwrap_or(Some(rule.default_severity()))
    }

    /// Whether the settings give the rule a severity, or switch it off.
    pub fn sets(&self, rule: Rule) -> bool {
        self.rules.contains_key(&rule)
    }

    /// The higher severity of each rule, and the providers of both.
    fn strictest(&self, other: &Self) -> Self {
        let mut rules = Severities::new();
        for &rule in self.rules.keys().chain(other.rules.keys()) {
            let severity = self.severity(rule).max(other.severity(rule));
            // Where the default is the stricter, the rule stays unset.
            if (self.sets(rule) && other.sets(rule)) || severity > Some(rule.default_severity()) {
                rules.insert(rule, severity);
            }
        }
        Self {
            rules,
            providers: &self.providers | &other.providers,
            infers_providers: self.infers_providers || other.infers_providers,
        }
    }
}

impl Settings {
    /// What holds for the file at `path`. Later overrides win.
    pub(crate) fn for_file(&self, path: &str) -> FileSettings {
        let (mut rules, mut providers) = (self.rules.clone(), self.providers.as_ref());
        for entry in self.overrides.iter().filter(|entry| entry.paths.matches(path)) {
            rules.extend(&entry.rules);
            providers = entry.providers.as_ref().or(providers);
        }
        FileSettings {
            rules,
            providers: providers.cloned().unwrap_or_default(),
            infers_providers: providers.is_none(),
        }
    }

    /// What holds for a file or a tool that went from `old` to `new`: the stricter of the two, so that
    /// a rename escapes no override.
    pub(crate) fn for_renamed(&self, old: &str, new: &str) -> FileSettings {
        if old == new {
            return self.for_file(new);
        }
        self.for_file(old).strictest(&self.for_file(new))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "
rules: {tool-added: neutral}
providers: [openai]
overrides:
  - {paths: [vendor/**], rules: {tool-added: risky, tool-removed: off}, providers: [mcp]}
  - {paths: [vendor/own], rules: {tool-added: off}}
  - {paths: [drafts], providers: []}
";

    #[test]
    fn later_overrides_win_key_by_key() {
        let settings = Settings::parse(TEXT).unwrap();
        for (path, added, removed, providers) in [
            ("a.yaml", Some(Severity::Neutral), Some(Severity::Breaking), &[Provider::OpenAi][..]),
            ("vendor/a.yaml", Some(Severity::Risky), None, &[Provider::Mcp]),
            ("vendor/own/a.yaml", None, None, &[Provider::Mcp]),
            ("x/drafts/a.yaml", Some(Severity::Neutral), Some(Severity::Breaking), &[]),
        ] {
            let file = settings.for_file(path);
            assert_eq!(
                [Rule::ToolAdded, Rule::ToolRemoved].map(|rule| file.severity(rule)),
                [added, removed]
            );
            assert!(file.providers.iter().eq(providers) && !file.infers_providers, "{path}");
        }
        assert!(Settings::default().for_file("a.yaml").infers_providers);
    }

    #[test]
    fn a_rename_escapes_no_override() {
        let settings = Settings::parse(TEXT).unwrap();
        for (old, new) in [("a.yaml", "vendor/a.yaml"), ("vendor/a.yaml", "a.yaml")] {
            let file = settings.for_renamed(old, new);
            assert_eq!(file.severity(Rule::ToolAdded), Some(Severity::Risky));
            assert_eq!(file.severity(Rule::ToolRemoved), Some(Severity::Breaking));
            assert!(file.providers.iter().eq(&[Provider::OpenAi, Provider::Mcp]));
        }
    }
}
