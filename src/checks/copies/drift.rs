//! The ways in which a copy differs from the tool that it should follow.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use crate::diff::{Fact, Step, Wording, dotted};
use crate::index::{Outline, Part, PartPath, STRUCTURAL_KEYWORDS, Section};
use crate::rules::Rule;
use crate::text::clip;

/// How one part of a copy differs. With the path of [`Section::Tool`], it is about the whole tool.
#[derive(Clone)]
pub struct Drift {
    pub path: PartPath,
    pub kind: DriftKind,
}

#[derive(Clone)]
pub enum DriftKind {
    /// The copy does not have the part.
    Missing,
    /// Only the copy has it.
    Extra,
    /// It now has this name.
    Renamed(String),
    Keywords(Vec<KeywordDrift>),
}

#[derive(Clone)]
pub struct KeywordDrift {
    pub keyword: &'static str,
    pub in_copy: Value,
    pub wanted: Value,
}

/// A tool in the baseline and now. A new tool's old outline is empty.
#[derive(Clone, Copy)]
pub(super) struct Versions<'o> {
    pub old: &'o Outline,
    pub new: &'o Outline,
}

/// An edited tool and a copy of it.
pub(super) struct Drifts<'o> {
    pub edited: Versions<'o>,
    pub copy: Versions<'o>,
    /// The old path and the new name of each parameter that the edit renamed.
    pub renames: &'o [(PartPath, String)],
    /// Whether the copy is the one to be marked where the two were edited in different ways.
    pub copy_gives_way: bool,
}

impl Drifts<'_> {
    /// Only what the edit brought about: a difference that the baseline has too is left out.
    pub fn find(&self) -> Vec<Drift> {
        let mut drifts = Vec::new();
        let mut new_paths_of_renamed = Vec::new();
        for part in &self.edited.old.parts {
            if !self.edited.new.lacks(&part.path) || self.copy.new.part(&part.path).is_none() {
                continue;
            }
            let mut kind = DriftKind::Extra;
            if let Some((_, name)) = self.renames.iter().find(|(path, _)| *path == part.path)
                && let Some(new_path) =
                    part.path.parent().map(|parent| parent.child(Step::Name(name.clone())))
                && self.copy.new.lacks(&new_path)
            {
                kind = DriftKind::Renamed(name.clone());
                new_paths_of_renamed.push(new_path);
            }
            drifts.push(Drift { path: part.path.clone(), kind });
        }
        for part in &self.edited.new.parts {
            let path = part.path.clone();
            if let Some(in_copy) = self.copy.new.part(&path) {
                let keywords = self.keywords(part, in_copy);
                if !keywords.is_empty() {
                    drifts.push(Drift { path, kind: DriftKind::Keywords(keywords) });
                }
            } else if self.edited.old.part(&path).is_none()
                && self.copy.new.lacks(&path)
                && !new_paths_of_renamed.contains(&path)
            {
                drifts.push(Drift { path, kind: DriftKind::Missing });
            }
        }
        drifts
    }

    fn keywords(&self, edited: &Part, in_copy: &Part) -> Vec<KeywordDrift> {
        let stated: BTreeSet<&'static str> =
            edited.keywords.keys().chain(in_copy.keywords.keys()).copied().collect();
        let mut drifts = Vec::new();
        for keyword in stated {
            if let (Some(wanted), Some(found)) = (edited.get(keyword), in_copy.get(keyword))
                && wanted != found
                && self.is_left_behind_in(keyword, edited, in_copy)
            {
                drifts.push(KeywordDrift { keyword, in_copy: found.clone(), wanted: wanted.clone() });
            }
        }
        drifts
    }

    fn is_left_behind_in(&self, keyword: &str, edited: &Part, in_copy: &Part) -> bool {
        let (edited_before, copy_before) =
            match (self.edited.old.part(&edited.path), self.copy.old.part(&edited.path)) {
                (Some(edited), Some(copy)) => (edited.get(keyword), copy.get(keyword)),
                // Each may word a new part in its own way, as long as both take the same calls.
                (None, None) => return self.copy_gives_way && STRUCTURAL_KEYWORDS.contains(&keyword),
                _ => return false,
            };
        let agreed = edited_before.is_some() && edited_before == copy_before;
        let is_copy_unedited = copy_before == in_copy.get(keyword);
        agreed && edited_before != edited.get(keyword) && (is_copy_unedited || self.copy_gives_way)
    }
}

/// The value of one keyword, or a mapping of several.
fn shown_values(keywords: &[KeywordDrift], value_of: fn(&KeywordDrift) -> &Value) -> Value {
    if let [only] = keywords {
        return value_of(only).clone();
    }
    Map::from_iter(keywords.iter().map(|drift| (drift.keyword.to_owned(), value_of(drift).clone()))).into()
}

impl Drift {
    pub(super) fn of_tool(kind: DriftKind) -> Self {
        Self { path: PartPath::root(Section::Tool), kind }
    }

    pub(super) fn param(&self) -> Option<String> {
        if self.path.steps.is_empty() { None } else { Some(dotted(self.path.steps.iter())) }
    }

    /// `original` is the path of the file that the copy should follow. The values are the copy's, then the original's.
    pub(super) fn fact(&self, tool: &str, original: &str) -> Fact {
        let name = self.param().unwrap_or_else(|| tool.to_owned());
        let subject = match self.path.section {
            Section::Tool => "the tool".to_owned(),
            Section::Input => format!("parameter `{}`", clip(&name, 200)),
            Section::Output => format!("output `{}`", clip(&name, 200)),
        };
        let (summary, before, after) = match &self.kind {
            DriftKind::Missing if self.path.section == Section::Tool => {
                (format!("this list lacks the tool, which {original} has"), Value::Null, name.into())
            }
            DriftKind::Missing => {
                (format!("this copy lacks {subject}, which {original} has"), Value::Null, name.into())
            }
            DriftKind::Extra => (
                format!("this copy still has {subject}, which {original} does not"),
                name.into(),
                Value::Null,
            ),
            DriftKind::Renamed(new_name) => (
                format!(
                    "this copy still has the old name of {subject}, which is `{}` in {original}",
                    clip(new_name, 200)
                ),
                name.into(),
                new_name.as_str().into(),
            ),
            DriftKind::Keywords(keywords) => {
                let listed: Vec<String> =
                    keywords.iter().map(|drift| format!("`{}`", drift.keyword)).collect();
                (
                    format!("this copy of {subject} differs from {original} in {}", listed.join(", ")),
                    shown_values(keywords, |drift| &drift.in_copy),
                    shown_values(keywords, |drift| &drift.wanted),
                )
            }
        };
        Fact::new(Rule::CopyDiffers, Wording::Whole(summary))
            .values(before, after)
            .detail("original", original)
    }
}
