//! The settings file's own form. The comments on fields go into its JSON Schema, and are what an editor shows.

use std::collections::{BTreeMap, BTreeSet};

use globset::Glob;
use serde::Deserialize;

use super::overrides::{Override, Severities};
use super::scalars::{Checked, unknown};
use super::{DEFAULT_RENAME_CONFIDENCE, Patterns, Provider, Server, Settings};
use crate::acceptance::Acceptance;
use crate::error::{Error, ErrorKind};
use crate::rules::{Rule, Severity};
use crate::text::{BOM, line_number};

const MAX_BYTES: usize = 1024 * 1024;

/// .toolwatch.yaml, at the root of a repository.
#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, rename_all = "kebab-case", expecting = "a mapping of settings")]
#[cfg_attr(test, schemars(title = "toolwatch settings", extend("type" = ["object", "null"])))]
pub(super) struct Stored {
    #[serde(rename = "$schema")]
    _schema: Option<String>,
    /// Compare with the merge base of this revision and HEAD, such as origin/main.
    base: Option<String>,
    /// Files and folders to leave alone, as patterns in the style of .gitignore.
    exclude: Option<Vec<Checked<Glob>>>,
    /// Files that hold tools, whatever their shape suggests.
    include: Option<Vec<Checked<Glob>>>,
    /// Another severity for a rule, or off.
    rules: Option<StoredRules>,
    /// Who is sent the tools. Without this key, each tool's wrapper decides.
    providers: Option<Vec<Checked<Provider>>>,
    /// Other rules or providers for some paths. Later entries win.
    overrides: Option<Vec<StoredOverride>>,
    /// The confidence at which a removed and an added parameter are one rename.
    #[cfg_attr(test, schemars(extend("default" = DEFAULT_RENAME_CONFIDENCE)))]
    rename_confidence: Option<Checked<f64>>,
    /// The allow-lists and prompts that say which tools of the snapshots the agent uses.
    uses: Option<Vec<Checked<Glob>>>,
    /// Files of recorded calls to replay, also those that git ignores.
    calls: Option<Vec<Checked<Glob>>>,
    /// The servers of `toolwatch snapshot --all`.
    #[cfg_attr(test, schemars(with = "Option<Vec<super::servers::StoredServer>>"))]
    servers: Option<Vec<Server>>,
    /// Intended changes, each as `FILE RULE TOOL [PARAM] -- reason`.
    accept: Option<Vec<Checked<(String, Acceptance)>>>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a mapping with `paths`, and `rules` or `providers`")]
#[cfg_attr(test, schemars(rename = "override"))]
struct StoredOverride {
    /// Files and folders, as patterns in the style of .gitignore.
    paths: Vec<Checked<Glob>>,
    /// Another severity for a rule in these paths, or off.
    rules: Option<StoredRules>,
    /// Who is sent the tools of these paths. It replaces the general list.
    providers: Option<Vec<Checked<Provider>>>,
}

#[derive(Deserialize)]
#[serde(transparent)]
pub(super) struct StoredRules(BTreeMap<Checked<Rule>, Checked<Option<Severity>>>);

/// serde's error in the words of the manual. serde gives the unknown key and the known ones only in its message.
fn explain(text: &str, error: &serde_yaml::Error) -> Error {
    let message = error.to_string();
    let message = message.split(" at line ").next().unwrap_or_default();
    let message =
        match message.split_once("unknown field `").and_then(|(_, rest)| rest.split_once("`, expected ")) {
            Some((key, known)) => unknown("key", key, known.split('`').skip(1).step_by(2)),
            None => message
                .replace("missing field `", "missing key `")
                .replace("expected a sequence", "expected a list"),
        };
    let last_line = line_number(text, text.trim_end().len());
    Error::new(ErrorKind::Settings, message)
        .on_line(error.location().map_or(1, |at| at.line().min(last_line)))
}

fn patterns(globs: Option<Vec<Checked<Glob>>>) -> Result<Patterns, Error> {
    Patterns::new(globs.into_iter().flatten().map(|glob| glob.0).collect())
        .map_err(|error| Error::new(ErrorKind::Settings, error.to_string()))
}

fn severities(rules: Option<StoredRules>) -> Severities {
    rules.into_iter().flat_map(|rules| rules.0).map(|(rule, severity)| (rule.0, severity.0)).collect()
}

fn providers(list: Option<Vec<Checked<Provider>>>) -> Option<BTreeSet<Provider>> {
    list.map(|list| list.into_iter().map(|provider| provider.0).collect())
}

pub(super) fn parse(text: &str) -> Result<Settings, Error> {
    if text.len() > MAX_BYTES {
        return Err(Error::new(ErrorKind::Settings, "the settings are larger than the limit of 1 MiB"));
    }
    let text = text.trim_start_matches(BOM);
    let stored: Option<Stored> = serde_yaml::from_str(text).map_err(|error| explain(text, &error))?;
    let stored = stored.unwrap_or_default();
    let overrides = stored.overrides.into_iter().flatten().map(|entry| {
        let paths = patterns(Some(entry.paths))?;
        Ok(Override { paths, rules: severities(entry.rules), providers: providers(entry.providers) })
    });
    Ok(Settings {
        named_logs: Vec::new(),
        base: stored.base.filter(|base| !base.is_empty()),
        rename_confidence: stored.rename_confidence.map_or(DEFAULT_RENAME_CONFIDENCE, |number| number.0),
        rules: severities(stored.rules),
        providers: providers(stored.providers),
        overrides: overrides.collect::<Result<_, Error>>()?,
        exclude: patterns(stored.exclude)?,
        include: patterns(stored.include)?,
        uses: patterns(stored.uses)?,
        calls: patterns(stored.calls)?,
        servers: stored.servers.unwrap_or_default(),
        accept: stored.accept.into_iter().flatten().map(|entry| entry.0).collect(),
    })
}
