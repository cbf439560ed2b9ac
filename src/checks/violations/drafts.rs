//! What the meta-schema of one draft refuses.

use rustc_hash::FxHashSet;

use super::fault::{Fault, Repair, quoted, shown};
use super::keywords::{self, Holds, TYPE_NAMES, as_flag, is_placeholder, standard_type};
use super::place::Place;
use super::subject::Subject;
use crate::syntax::{Kind, Node};

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Draft {
    V4,
    /// Draft 7 under a validator that casts scalars, so that `"5"` and `true` pass for numbers.
    V7Casting,
    /// Drafts 6 and 7, and 2019-09.
    V7,
    V2020,
}

impl Draft {
    /// The draft that a root's `$schema` names, else 2020-12. `None` for one that is not known.
    pub fn named_by(root: &Place<'_>) -> Option<Self> {
        let known = [
            ("draft-04", Self::V4),
            ("draft-06", Self::V7),
            ("draft-07", Self::V7),
            ("2019-09", Self::V7),
            ("2020-12", Self::V2020),
        ];
        let Some(stated) = root.get("$schema") else { return Some(Self::V2020) };
        known.into_iter().find(|(name, _)| stated.text().contains(name)).map(|known| known.1)
    }

    fn knows(self, keyword: &str) -> bool {
        let since_2019 =
            ["$defs", "prefixItems", "deprecated", "minContains", "maxContains", "contentSchema"];
        let is_recent = since_2019.contains(&keyword)
            || keyword.starts_with("unevaluated")
            || keyword.starts_with("dependent");
        match self {
            _ if matches!(keyword, "any_of" | "defs" | "nullable") => false,
            Self::V2020 => keyword != "additionalItems",
            Self::V4 => !is_recent && !keywords::is_later_annotation(keyword),
            Self::V7 | Self::V7Casting => !is_recent,
        }
    }

    fn casts(self, holds: Holds, value: Node<'_>) -> bool {
        let is_number = value.kind() != Kind::String || value.text().parse::<f64>().is_ok();
        self == Self::V7Casting
            && value.is_scalar()
            && match holds {
                Holds::Number | Holds::Exclusive | Holds::Count | Holds::Positive => is_number,
                Holds::Flag | Holds::Schema | Holds::Items => {
                    value.is_null() || matches!(value.text(), "true" | "false")
                }
                Holds::Text | Holds::Pattern => true,
                _ => false,
            }
    }
}

pub fn find<'t>(subject: &Subject<'t>, draft: Draft, in_output: bool, faults: &mut Vec<Fault<'t>>) {
    let outline = &subject.outline;
    for (index, place) in outline.of(in_output) {
        let content = place.content();
        let is_flag =
            as_flag(content).is_some() && (draft != Draft::V4 || place.via.starts_with("additional"));
        if !(content.is_map() || is_flag || draft.casts(Holds::Schema, content)) {
            let stated =
                content.as_str().and_then(standard_type).map(|name| serde_json::json!({"type": name}));
            let fault = Fault::at(index, place, "", format!("is {}, which is no schema", shown(content)));
            faults.push(fault.repaired_by(stated.map(|schema| Repair::Replace(content.id, schema))));
        }
        for (keyword, value) in
            place.entries().filter(|&(keyword, value)| draft.knows(keyword) && !is_placeholder(value))
        {
            let Some(holds) = keywords::holds(keyword).filter(|&holds| !draft.casts(holds, value)) else {
                continue;
            };
            let object =
                place.parent.filter(|_| place.via == "properties").map(|parent| &outline.places[parent]);
            if let Some((problem, repair)) = refusal(draft, holds, (keyword, value), object) {
                faults.push(Fault::at(index, place, keyword, problem).repaired_by(repair));
            }
        }
    }
}

fn repeated<'t>(list: Node<'t>) -> Option<Node<'t>> {
    let mut seen = FxHashSet::default();
    list.items().find(|item| !seen.insert(item.text()))
}

/// `object` is the schema that has this one among its `properties`.
fn refusal(
    draft: Draft,
    holds: Holds,
    (keyword, value): (&str, Node<'_>),
    object: Option<&Place<'_>>,
) -> Option<(String, Option<Repair>)> {
    let is_not = |expected: &str| format!("has `{keyword}` set to {}, which is not {expected}", shown(value));
    let flag = as_flag(value);
    Some(match holds {
        _ if !holds.allows(value) => (is_not(holds.expected()), value.is_null().then_some(Repair::Remove)),
        Holds::Items if value.is_list() && draft == Draft::V2020 => (
            "has a list under `items`, which 2020-12 writes as `prefixItems`".to_owned(),
            Some(Repair::Respell("prefixItems")),
        ),
        Holds::Exclusive if draft == Draft::V4 => {
            return flag.is_none().then(|| (is_not("true or false in draft 4"), None));
        }
        Holds::Exclusive if flag.is_some() => (is_not("a number"), Some(Repair::ExclusiveAsNumber)),
        Holds::Required if flag.is_some() => {
            let listed = object.map(|object| Repair::RequireInParent(object.content().id));
            (is_not("a list of names"), if flag == Some(true) { listed } else { Some(Repair::Remove) })
        }
        Holds::Required if draft == Draft::V4 && value.items().len() == 0 => {
            ("has an empty `required`, which draft 4 refuses".to_owned(), Some(Repair::Remove))
        }
        Holds::Required | Holds::TypeNames if repeated(value).is_some() => {
            let twice = repeated(value)?;
            (format!("has {} twice in `{keyword}`", quoted(twice.text())), Some(Repair::Unlist(twice.id)))
        }
        Holds::TypeNames => {
            let is_standard = |name: Node<'_>| name.as_str().is_some_and(|name| TYPE_NAMES.contains(&name));
            let name = value.one_or_many().find(|&name| !is_standard(name) && !is_placeholder(name))?;
            let meant = standard_type(name.text()).filter(|_| !name.text().contains('['));
            let problem = format!("has the type {}, which JSON Schema does not have", shown(name));
            (problem, meant.map(|meant| Repair::Replace(name.id, meant.into())))
        }
        _ => return None,
    })
}
