//! The settings file's own form. Values are checked while they are read, so that errors have a line.

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;

use globset::{Glob, GlobBuilder, GlobSetBuilder};
use serde::Deserialize;
use serde::de::{self, Deserializer, Visitor};

use super::Settings;
use crate::acceptance::{Acceptance, split_word};
use crate::diff::DEFAULT_RENAME_CONFIDENCE;
use crate::error::{Error, ErrorKind};
use crate::rules::{Rule, Severity};
use crate::text::{BOM, clip, line_number, nearest};

const KEYS: [&str; 6] = ["base", "exclude", "rules", "rename-confidence", "accept", "$schema"];
const MAX_BYTES: usize = 1024 * 1024;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case", expecting = "a mapping of settings")]
struct Stored {
    base: Option<String>,
    exclude: Option<Vec<Checked<Glob>>>,
    rules: Option<BTreeMap<Checked<Rule>, Checked<Option<Severity>>>>,
    rename_confidence: Option<Checked<f64>>,
    accept: Option<Vec<Checked<(String, Acceptance)>>>,
    #[serde(rename = "$schema")]
    _schema: Option<String>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Checked<T>(T);

/// A value that is written as one scalar.
trait Scalar: Sized {
    const EXPECTED: &str;
    fn read(text: &str) -> Result<Self, String>;
}

impl Scalar for Rule {
    const EXPECTED: &str = "a rule";
    fn read(text: &str) -> Result<Self, String> {
        text.parse().map_err(|error: Error| error.message)
    }
}

impl Scalar for Option<Severity> {
    const EXPECTED: &str = "a severity or `off`";
    fn read(text: &str) -> Result<Self, String> {
        // A YAML 1.1 formatter rewrites `off` as `false`.
        if matches!(text, "off" | "false") {
            return Ok(None);
        }
        Severity::ALL.iter().copied().find(|severity| severity.id() == text).map(Some).ok_or_else(|| {
            let names = Severity::ALL.iter().map(|severity| severity.id()).chain(["off"]);
            unknown("severity", text, names)
        })
    }
}

impl Scalar for f64 {
    const EXPECTED: &str = "a number from 0 to 1";
    fn read(text: &str) -> Result<Self, String> {
        let number = text.parse().ok().filter(|number| (0.0..=1.0).contains(number));
        number.ok_or_else(|| format!("`{}` is not {}", clip(text, 60), Self::EXPECTED))
    }
}

impl Scalar for Glob {
    const EXPECTED: &str = "a path pattern";
    /// As in `.gitignore`, a pattern without a `/` matches at any depth.
    fn read(text: &str) -> Result<Self, String> {
        let pattern = text.trim_end_matches('/');
        let pattern = match pattern.contains('/') {
            true => pattern.trim_start_matches("./").trim_start_matches('/').to_owned(),
            false => format!("**/{pattern}"),
        };
        let glob = GlobBuilder::new(&pattern).literal_separator(true).build();
        glob.map_err(|error| format!("`{}` is no path pattern: {}", clip(text, 60), error.kind()))
    }
}

impl Scalar for (String, Acceptance) {
    const EXPECTED: &str = "`FILE RULE TOOL [PARAM] -- reason` as one string (quote it if it holds `: `)";
    fn read(text: &str) -> Result<Self, String> {
        let (path, words) = split_word(text).ok_or_else(|| format!("expected {}", Self::EXPECTED))?;
        if path.parse::<Rule>().is_ok() {
            return Err("an acceptance in the settings starts with the path of its file".to_owned());
        }
        Ok((path.trim_start_matches("./").to_owned(), Acceptance::parse(words)?))
    }
}

impl<'de, T: Scalar> Deserialize<'de> for Checked<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Reader<T>(PhantomData<T>);
        impl<T: Scalar> Visitor<'_> for Reader<T> {
            type Value = T;
            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(T::EXPECTED)
            }
            fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
                T::read(text).map_err(E::custom)
            }
        }
        deserializer.deserialize_str(Reader(PhantomData)).map(Checked)
    }
}

fn unknown<'a>(what: &str, name: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    format!(
        "unknown {what} `{}`; did you mean `{}`?",
        clip(name, 60),
        nearest(name, names).unwrap_or_default()
    )
}

fn explain(text: &str, error: &serde_yaml::Error) -> Error {
    let message = error.to_string();
    let message = match message.strip_prefix("unknown field `").and_then(|rest| rest.split_once('`')) {
        Some((key, _)) => unknown("key", key, KEYS),
        None => message.split(" at line ").next().unwrap_or_default().to_owned(),
    };
    let last_line = line_number(text, text.trim_end().len());
    Error::new(ErrorKind::Settings, message)
        .on_line(error.location().map_or(1, |at| at.line().min(last_line)))
}

pub(super) fn parse(text: &str) -> Result<Settings, Error> {
    if text.len() > MAX_BYTES {
        return Err(Error::new(ErrorKind::Settings, "the settings are larger than the limit of 1 MiB"));
    }
    let text = text.trim_start_matches(BOM);
    let stored: Option<Stored> = serde_yaml::from_str(text).map_err(|error| explain(text, &error))?;
    let stored = stored.unwrap_or_default();
    let patterns: Vec<Glob> = stored.exclude.into_iter().flatten().map(|glob| glob.0).collect();
    let mut excluded = GlobSetBuilder::new();
    patterns.iter().for_each(|glob| _ = excluded.add(glob.clone()));
    Ok(Settings {
        base: stored.base.filter(|base| !base.is_empty()),
        rename_confidence: stored.rename_confidence.map_or(DEFAULT_RENAME_CONFIDENCE, |number| number.0),
        rules: stored.rules.into_iter().flatten().map(|(rule, severity)| (rule.0, severity.0)).collect(),
        exclude: patterns.iter().map(|glob| glob.glob().to_owned()).collect(),
        excluded: excluded.build().map_err(|error| Error::new(ErrorKind::Settings, error.to_string()))?,
        accept: stored.accept.into_iter().flatten().map(|entry| entry.0).collect(),
    })
}
