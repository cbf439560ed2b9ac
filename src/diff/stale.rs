//! Names that an edit took away and that descriptions or prompts still use.

use aho_corasick::AhoCorasick;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Comparison, Delta, Difference, Step, Undo, Wording};
use crate::rules::Rule;
use crate::syntax::Node;
use crate::text::{FileId, Span, clip};

/// A key that holds text for a model has one of these in it.
const PROSE_KEYS: [&str; 11] = [
    "desc",
    "prompt",
    "instruction",
    "system",
    "docstring",
    "llm",
    "message",
    "content",
    "guid",
    "persona",
    "backstory",
];
/// And one that holds text for people has one of these.
const HUMAN_KEYS: [&str; 4] = ["human", "userdescription", "user_description", "label"];

fn is_prose(node: Node<'_>) -> bool {
    if node.is_key() || node.is_alias() || node.as_str().is_none_or(|text| !text.contains([' ', '\n', '`'])) {
        return false;
    }
    let keys: Vec<String> = std::iter::once(node)
        .chain(node.ancestors())
        .filter_map(Node::key)
        .take(2)
        .map(|key| key.text().to_lowercase())
        .collect();
    let has = |key: &String, words: &[&str]| words.iter().any(|word| key.contains(word));
    let inherits = keys
        .first()
        .is_some_and(|own| matches!(own.as_str(), "text" | "template" | "raw" | "user" | "value"));
    let in_prompts = keys.get(1).is_some_and(|outer| {
        matches!(outer.as_str(), "prompt" | "prompts" | "instructions")
            || (inherits && has(outer, &PROSE_KEYS))
    });
    (keys.first().is_some_and(|own| has(own, &PROSE_KEYS)) || in_prompts || node.is_anchored())
        && !keys.iter().any(|key| has(key, &HUMAN_KEYS))
}

fn cannot_be_a_word(name: &str) -> bool {
    let inner_capital = name.chars().skip(1).any(char::is_uppercase) && name.contains(char::is_lowercase);
    name.contains(['_', '-']) || inner_capital
}

/// Where `names` stand in the prose under `scope`, as whole names.
fn mentions<'a>(scope: impl Iterator<Item = Node<'a>>, names: &[&str]) -> FxHashMap<usize, Vec<Span>> {
    let mut found: FxHashMap<usize, Vec<Span>> = FxHashMap::default();
    let Ok(finder) =
        AhoCorasick::builder().kind(Some(aho_corasick::AhoCorasickKind::NoncontiguousNFA)).build(names)
    else {
        return found;
    };
    let joins = |c: char| (c.is_alphanumeric() && c < '\u{2e80}') || matches!(c, '_' | '-');
    for node in scope.filter(|node| node.as_str().is_some() && !node.is_key()) {
        let source = node.source();
        let mut prose = None;
        for hit in finder.find_overlapping_iter(source) {
            let (before, after) = (&source[..hit.start()], &source[hit.end()..]);
            let after_escape = ["\\n", "\\t"].iter().any(|escape| before.ends_with(escape));
            let whole = (!before.ends_with(joins) || after_escape) && !after.starts_with(joins);
            let quoted = before.ends_with('`') && after.starts_with(['`', '(']);
            if whole
                && (quoted || cannot_be_a_word(names[hit.pattern()]))
                && *prose.get_or_insert_with(|| is_prose(node))
            {
                let start = node.span().start;
                found
                    .entry(hit.pattern().as_usize())
                    .or_default()
                    .push(Span::new(start + hit.start(), start + hit.end()));
            }
        }
    }
    found
}

/// The keys of every mapping and the `name` of every entry: all that could be a parameter.
fn names_in(entry: Node<'_>) -> impl Iterator<Item = &str> {
    let declares = |node: &Node<'_>| match node.parent() {
        Some(parent) if node.is_key() => matches!(parent.key_text(), "properties" | "parameters"),
        Some(parent) => {
            node.key_text() == "name"
                && parent.parent().is_some_and(Node::is_list)
                && !matches!(parent.str("form"), Some("form" | "schema"))
        }
        None => false,
    };
    entry.descendants().skip(1).filter(declares).map(Node::text)
}

fn stale(of: &Difference, name: &str, file: FileId, mut spans: Vec<Span>) -> Difference {
    spans.sort();
    let new_name = of.delta.after.as_str().map(str::to_owned);
    let fate =
        new_name.as_ref().map_or("was removed".to_owned(), |new| format!("is now `{}`", clip(new, 200)));
    let delta = Delta::new(
        Rule::StaleReference,
        Wording::Whole(format!("text still names `{}`, which {fate}", clip(name, 200))),
    );
    let delta = Delta {
        step: of.delta.step.clone(),
        at: spans.first().map(|&span| file.range(span)),
        ..delta.values(name, new_name.clone())
    };
    Difference { delta: delta.undone_by(Undo::Mentions { spans, new_name }).into(), ..of.clone() }
}

/// One difference for each name that is gone and still used.
pub fn stale_references(comparison: &Comparison, differences: &[Difference]) -> Vec<Difference> {
    let new = &comparison.new.file;
    let mut tools: FxHashMap<&str, &Difference> = FxHashMap::default();
    let mut params: FxHashMap<_, FxHashMap<&str, &Difference>> = FxHashMap::default();
    for difference in differences {
        match (difference.delta.rule, &difference.delta.step, difference.old_tool, difference.new_tool) {
            (Rule::ToolRemoved | Rule::ToolRenamed, _, Some(tool), _) => {
                _ = tools.entry(comparison.old.name_of(&tool)).or_insert(difference)
            }
            (Rule::ParamRemoved | Rule::ParamRenamed, Some(Step::Name(name)), _, Some(tool))
                if !name.is_empty() =>
            {
                params.entry(tool.entry).or_default().entry(name).or_insert(difference);
            }
            _ => {}
        }
    }
    let mut found = Vec::new();
    let mut search = |gone: FxHashMap<&str, &Difference>,
                      scope: Node<'_>,
                      still_declared: &dyn Fn() -> FxHashSet<String>| {
        let names: Vec<&str> = gone.keys().copied().collect();
        // Most names are mentioned nowhere, and that is the cheapest thing to find out.
        if names.is_empty() || (names.len() <= 4 && !names.iter().any(|name| scope.source().contains(name))) {
            return;
        }
        let mentioned = mentions(scope.descendants(), &names);
        let alive = if mentioned.is_empty() { FxHashSet::default() } else { still_declared() };
        let dead = mentioned.into_iter().filter(|(index, _)| !alive.contains(names[*index]));
        found.extend(dead.map(|(index, spans)| stale(gone[names[index]], names[index], scope.file(), spans)));
    };
    search(tools, new.tree.stream(), &|| {
        let names =
            new.tools.iter().flat_map(|tool| names_in(new.node(tool.entry)).chain([new.name_of(tool)]));
        names.map(str::to_owned).collect()
    });
    for (entry, gone) in params {
        let entry = comparison.new.node(entry).target();
        search(gone, entry, &|| names_in(entry).map(str::to_owned).collect());
    }
    found
}
