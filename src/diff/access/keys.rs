//! The keys of one tool that decide who can call it, and how.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::Value;

use crate::dialects::Tool;
use crate::diff::differ::SchemaDiffer;
use crate::diff::{Fact, Holders, Undo, Wording};
use crate::rules::Rule;
use crate::syntax::{Node, canonical};
use crate::text::clip;

/// One key on the old and on the new side.
type Values<'t> = [Option<Node<'t>>; 2];

/// The rule and the predicate for a change of one key.
type Judge = fn(Values<'_>) -> Option<(Rule, String)>;

fn names<'t>(list: Option<Node<'t>>) -> BTreeSet<&'t str> {
    list.into_iter().flat_map(Node::one_or_many).map(Node::text).collect()
}

fn listed<'a>(names: impl IntoIterator<Item = &'a &'a str>) -> String {
    clip(&Vec::from_iter(names.into_iter().map(|name| format!("`{name}`"))).join(", "), 200)
}

/// Any one of the services lets a caller in.
fn logins(values: Values<'_>) -> Option<(Rule, String)> {
    let [was, is] = values.map(names);
    if was == is {
        None
    } else if was.is_empty() {
        Some((Rule::AccessNarrowed, format!("now needs a login with {}", listed(&is))))
    } else if is.is_empty() {
        Some((Rule::ConstraintRelaxed, "no longer needs a login".to_owned()))
    } else if was.is_subset(&is) {
        Some((
            Rule::ConstraintRelaxed,
            format!("now also takes a login with {}", listed(is.difference(&was))),
        ))
    } else {
        Some((Rule::AccessNarrowed, format!("no longer takes a login with {}", listed(was.difference(&is)))))
    }
}

/// A caller needs all of the scopes.
fn scopes(values: Values<'_>) -> Option<(Rule, String)> {
    let [was, is] = values.map(names);
    if was == is {
        None
    } else if is.is_subset(&was) {
        Some((Rule::ConstraintRelaxed, format!("no longer needs the scope {}", listed(was.difference(&is)))))
    } else {
        Some((Rule::AccessNarrowed, format!("now needs the scope {}", listed(is.difference(&was)))))
    }
}

/// Who may call the tool: the model directly, or code that the model writes. A new version of the code
/// execution tool, as in `code_execution_20260120`, is the same caller.
fn callers(values: Values<'_>) -> Option<(Rule, String)> {
    let [was, is] = values.map(|list| match list {
        Some(_) => names(list).into_iter().map(without_date).collect(),
        None => BTreeSet::from(["direct"]),
    });
    if was == is {
        None
    } else if was.is_subset(&is) {
        Some((Rule::ConstraintRelaxed, format!("now also takes the caller {}", listed(is.difference(&was)))))
    } else {
        Some((Rule::AccessNarrowed, format!("no longer takes the caller {}", listed(was.difference(&is)))))
    }
}

fn without_date(caller: &str) -> &str {
    caller.trim_end_matches(|c: char| c.is_ascii_digit()).trim_end_matches('_')
}

fn tasks(values: Values<'_>) -> Option<(Rule, String)> {
    let (rule, predicate) = match values.map(|value| value.map_or("forbidden", Node::text)) {
        [was, is] if was == is => return None,
        [_, "required"] => (Rule::AccessNarrowed, "can now be called only as a task"),
        ["required", "optional"] => (Rule::ConstraintRelaxed, "no longer has to be called as a task"),
        ["required", _] => (Rule::ConstraintRelaxed, "is now called without a task"),
        _ => (Rule::MetadataEdited, "metadata edited: taskSupport"),
    };
    Some((rule, predicate.to_owned()))
}

/// VS Code lets people attach a tool with `#name`, and list it in a prompt file, only while this flag is true.
fn prompt_references(values: Values<'_>) -> Option<(Rule, String)> {
    match values.map(|flag| flag.and_then(Node::as_bool) == Some(true)) {
        [true, false] => Some((Rule::AccessNarrowed, "can no longer be referenced in a prompt".to_owned())),
        [false, true] => Some((Rule::ConstraintRelaxed, "can now be referenced in a prompt".to_owned())),
        _ => None,
    }
}

fn strictness(values: Values<'_>) -> Option<(Rule, String)> {
    match values.map(|flag| flag.and_then(Node::as_bool) == Some(true)) {
        [true, false] => Some((Rule::StrictDisabled, "is no longer strict".to_owned())),
        [false, true] => Some((Rule::MetadataEdited, "is now strict".to_owned())),
        _ => None,
    }
}

/// A key that affects calls in a way that toolwatch cannot work out.
fn unjudged([was, is]: Values<'_>) -> Option<(Rule, String)> {
    let [before, after] = [was, is].map(|value| value.map(|value| canonical(&value.to_value())));
    if before == after {
        return None;
    }
    let (verb, key) = match (was, is) {
        (None, Some(is)) => ("has a new", is),
        (Some(was), None) => ("lost its", was),
        (_, is) => ("has a changed", is?),
    };
    if key.key_text() == "when" && super::when::is_wider(was.map(Node::text), is.map(Node::text)) {
        return Some((Rule::ConstraintRelaxed, format!("{verb} `when`, and is offered wherever it was")));
    }
    Some((Rule::UnprovenChange, format!("{verb} `{}`", key.key_text())))
}

impl SchemaDiffer<'_> {
    pub(in crate::diff) fn compare_access(&mut self, old: &Tool, new: &Tool) {
        let (was, is) = (self.old_side.node(old.body), self.new_side.node(new.body));
        let under = |keys: &[&str]| [was, is].map(|body| keys.iter().find_map(|key| body.get(key)));
        let in_dialect = [old.dialect.unjudged(was), new.dialect.unjudged(is)];
        // A change of dialect drops the old one's keys, and parameters that become built in have their own finding.
        let is_comparable = old.dialect.name() == new.dialect.name()
            && (in_dialect.iter().all(Option::is_some) || !old.dialect.relayout_moves_tools());
        let judges: [(Values<'_>, Judge); 7] = [
            (under(&["allowed_callers"]), callers),
            (under(&["authRequired"]), logins),
            (under(&["requiredScopes", "scopesRequired"]), scopes),
            ([was, is].map(|body| body.map("execution")?.get("taskSupport")), tasks),
            (if is_comparable { under(&["canBeReferencedInPrompt"]) } else { [None; 2] }, prompt_references),
            ([old.strict(was), new.strict(is)], strictness),
            (if is_comparable { in_dialect } else { [None; 2] }, unjudged),
        ];
        for (values, judge) in judges {
            if let Some((rule, predicate)) = judge(values) {
                self.report_key(Fact::says(rule, predicate), values, [old, new]);
            }
        }
        self.compare_reference_names(under(&["toolReferenceName"]), [old, new]);
    }

    /// Prompt files name a VS Code tool by this key.
    fn compare_reference_names(&mut self, values: Values<'_>, [old, new]: [&Tool; 2]) {
        let [was, is] = values.map(|name| name.map(Node::text));
        let Some(was) = was else { return };
        if Some(was) == is || old.dialect.name() != new.dialect.name() {
            return;
        }
        let mut legacy_names = self.new_side.node(new.body).items_of("legacyToolReferenceFullNames");
        let old_name_still_works = legacy_names.any(|name| name.text().rsplit('/').next() == Some(was));
        let fact = match is {
            _ if old_name_still_works => {
                Fact::new(Rule::MetadataEdited, Wording::Metadata(vec!["toolReferenceName".to_owned()]))
            }
            Some(is) => {
                let summary = format!("reference name changed `{}` → `{}`", clip(was, 200), clip(is, 200));
                Fact::new(Rule::ToolRenamed, Wording::Whole(summary))
                    .detail("old_name", was)
                    .detail("new_name", is)
            }
            None => Fact::says(Rule::ToolRenamed, format!("lost its reference name `{}`", clip(was, 200))),
        };
        self.report_key(fact, values, [old, new]);
    }

    /// A tool has one finding of a rule, so a second key joins the first.
    fn report_key(&mut self, fact: Fact, values: Values<'_>, [old, new]: [&Tool; 2]) {
        let [was, is] = values.map(|value| Vec::from_iter(value.map(|value| value.id)));
        let undo = Undo::Entries {
            old: was,
            new: is,
            holders: Holders { old: vec![old.body], new: vec![new.body] },
        };
        let Some(earlier) = self.found.facts.iter_mut().find(|earlier| earlier.rule == fact.rule) else {
            let [before, after] = values.map(|value| value.map_or(Value::Null, Node::to_value));
            return self.report(self.located(fact.values(before, after).undone_by(undo)));
        };
        let earlier = Arc::make_mut(earlier);
        earlier.wording.join(fact.wording);
        earlier.undo.push(undo);
    }
}
