//! Names that neither side declares. Someone renames `a` to `b` with its mentions, and then types `c` as the
//! tool's name. Only the lines in which `b` took the place of `a` show that `b` was ever its name.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use rustc_hash::FxHashMap;
use similar::DiffTag;

use super::Gone;
use super::repository::GoneIn;
use crate::calls::without_prefix;
use crate::checks::{Context, FileAnalysis};
use crate::files::Source;
use crate::index::{Searcher, Symbol, is_name_char, is_searched, whole_words};
use crate::text::{Span, diff};

/// For each rename in `gone`, a copy for each other name that the change put in the old name's place.
pub(super) fn find(gone: &[GoneIn], analyses: &[FileAnalysis], context: &Context<'_>) -> Vec<GoneIn> {
    let mut renames: FxHashMap<&str, Vec<&GoneIn>> = FxHashMap::default();
    // A rename that is not recognised shows as one removed and one added tool.
    let has_added_tool: Vec<bool> =
        analyses.iter().map(|analysis| !analysis.pairing.added.is_empty()).collect();
    let may_be_renamed = |(analysis, gone): &&GoneIn| {
        gone.new_name.is_some() || (gone.symbol.path.is_empty() && has_added_tool[*analysis])
    };
    for entry in gone.iter().filter(may_be_renamed) {
        renames.entry(entry.1.symbol.name()).or_default().push(entry);
    }
    if renames.is_empty() {
        return Vec::new();
    }
    let old_names = Searcher::new(renames.keys().map(|name| Symbol::tool(name)).collect());
    let mut old_sources: Vec<Arc<Source>> = Vec::new();
    let mut replacements = BTreeSet::new();
    for path in context.paths.iter().filter(|path| is_searched(path, &context.policy.settings)) {
        let Ok(Some(old)) = context.old.read(path) else { continue };
        if old_names.may_match(old.text().as_bytes())
            && let Ok(Some(new)) = context.new.read(path)
        {
            add_replacements(old.text(), new.text(), &|word| renames.contains_key(word), &mut replacements);
        }
        old_sources.push(old);
    }

    let mut found = Vec::new();
    for (old_name, other_name) in replacements {
        let renames = &renames[old_name.as_str()];
        if renames.iter().any(|(_, gone)| gone.new_name.as_ref() == Some(&other_name)) {
            continue;
        }
        // A name that the baseline has too means something else. An ordinary word may be there by chance.
        let is_compound = other_name.contains(['_', '-']);
        if is_compound && old_sources.iter().any(|old| has_word(old.text(), &other_name)) {
            continue;
        }
        for (analysis, gone) in renames {
            found.push((*analysis, Gone { interim_name: Some(other_name.clone()), ..gone.clone() }));
        }
    }
    found
}

/// Adds the old and the new word from each line that changed only in words for which `is_renamed` holds.
fn add_replacements(
    old: &str,
    new: &str,
    is_renamed: &dyn Fn(&str) -> bool,
    found: &mut BTreeSet<(String, String)>,
) {
    let (old_lines, new_lines): (Vec<&str>, Vec<&str>) = (old.lines().collect(), new.lines().collect());
    for hunk in diff(&old_lines, &new_lines, Duration::from_millis(200)) {
        if hunk.tag() != DiffTag::Replace {
            continue;
        }
        for (old_line, new_line) in old_lines[hunk.old_range()].iter().zip(&new_lines[hunk.new_range()]) {
            let (old_words, new_words) = (words(old_line), words(new_line));
            if old_words.len() != new_words.len() {
                continue;
            }
            let changed: Vec<_> =
                old_words.into_iter().zip(new_words).filter(|(old, new)| old != new).collect();
            if changed.iter().all(|(old, _)| is_renamed(old)) {
                found.extend(changed.into_iter().map(|(old, new)| (old.to_owned(), new.to_owned())));
            }
        }
    }
}

fn words(line: &str) -> Vec<&str> {
    line.split(|c| !is_name_char(c)).filter(|word| !word.is_empty()).map(without_prefix).collect()
}

fn has_word(text: &str, word: &str) -> bool {
    whole_words(text, Span::new(0, text.len()), word).next().is_some()
}
