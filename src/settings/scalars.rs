//! The values that are written as one scalar. Each is checked while it is read, so that its error has a line.

use std::fmt;
use std::marker::PhantomData;

use globset::{Glob, GlobBuilder};
use serde::Deserialize;
use serde::de::{self, Deserializer, Visitor};

use super::Provider;
use crate::acceptance::{Acceptance, split_word};
use crate::error::Error;
use crate::rules::{Rule, Severity};
use crate::text::{clip, nearest};

/// Has serde read a `T` through [`Scalar::read`].
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Checked<T>(pub T);

/// A path that cannot leave the repository, without `./` or a last `/`.
pub(super) struct InnerPath(pub String);

pub(super) trait Scalar: Sized {
    const EXPECTED: &str;
    fn read(text: &str) -> Result<Self, String>;
}

impl Scalar for Rule {
    const EXPECTED: &str = "a rule";
    fn read(text: &str) -> Result<Self, String> {
        text.parse().map_err(|error: Error| error.message)
    }
}

impl Scalar for Provider {
    const EXPECTED: &str = "a provider";
    fn read(text: &str) -> Result<Self, String> {
        text.parse().map_err(|error: Error| error.message)
    }
}

impl Scalar for InnerPath {
    const EXPECTED: &str = "a path inside the repository";
    fn read(text: &str) -> Result<Self, String> {
        let parts = Vec::from_iter(text.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")));
        let leaves = |part: &&str| *part == ".." || part.eq_ignore_ascii_case(".git");
        if text.starts_with(['/', '\\', '~']) || text.contains(':') || parts.iter().any(leaves) {
            return Err(format!("`{}` is not {}", clip(text, 60), Self::EXPECTED));
        }
        Ok(Self(parts.join("/")))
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
        let pattern = if pattern.contains('/') {
            pattern.trim_start_matches("./").trim_start_matches('/').to_owned()
        } else {
            format!("**/{pattern}")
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

/// The message for a misspelt name, with the nearest of the right `names`.
pub(super) fn unknown<'a>(what: &str, name: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    format!(
        "unknown {what} `{}`; did you mean `{}`?",
        clip(name, 60),
        nearest(name, names).unwrap_or_default()
    )
}
