//! JSON Schema to a union of shapes: follows `$ref` and `allOf`, and splits at `anyOf` and `oneOf`.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Annotations, Choice, Opaque, Schema, SchemaBuilder, Schemas, Scoped, Types, is_reference};
use crate::syntax::{Node, NodeId};

/// Unions multiply under `allOf`. Past this many mappings copied into branches, a schema's unions
/// are compared for equality only.
const MAX_SPLIT_WORK: usize = 60_000;

#[derive(Clone, Copy)]
struct Union {
    list: Scoped,
    exclusive: bool,
}

/// The mappings that must all hold, for one way through the unions.
#[derive(Clone, Default)]
struct Conjunction {
    parts: Vec<Scoped>,
    seen: FxHashSet<NodeId>,
    /// Unions at which no branch has been taken yet.
    unions: Vec<Union>,
    /// Unions that are not split.
    kept_whole: Vec<Union>,
    /// References that lead to no schema.
    elsewhere: Vec<NodeId>,
    choices: Vec<Choice>,
    /// The `false` that allows no value.
    never: Option<NodeId>,
}

pub(super) fn read(schemas: &Schemas, parts: &[Scoped]) -> Schema {
    let mut common = Conjunction::default();
    parts.iter().for_each(|&part| common.gather(schemas, part));
    let shared = common.parts.len();
    let sources = common.parts.iter().map(|part| part.node).collect();
    let mut notes = notes_of(schemas, &common.parts);
    let ways = match common.unions.is_empty() {
        true => vec![common],
        false => split(schemas, common.clone()).unwrap_or_else(|| {
            common.kept_whole.append(&mut common.unions);
            vec![common]
        }),
    };
    let mut shapes: Vec<_> =
        ways.iter().filter(|way| way.never.is_none()).map(|way| way.shape(schemas, shared)).collect();
    // A branch that contradicts what stands beside the union allows nothing.
    if shapes.iter().any(|shape| !shape.live_types().is_empty()) {
        shapes.retain(|shape| !shape.live_types().is_empty());
    }
    // What an optional value's one real branch says is said of the value.
    let mut real = shapes.iter_mut().filter(|shape| shape.types != Types::NULL);
    if let (Some(only), None) = (real.next(), real.next()) {
        notes.inherit(&std::mem::take(&mut only.notes));
    }
    Schema {
        node: parts.first().map(|part| part.node),
        sources,
        shapes: shapes.into_iter().map(Arc::new).collect(),
        notes,
    }
}

fn split(schemas: &Schemas, common: Conjunction) -> Option<Vec<Conjunction>> {
    let (mut open, mut done, mut work) = (vec![common], Vec::new(), 0);
    while let Some(mut way) = open.pop() {
        let Some(Union { list, exclusive }) = way.unions.pop() else {
            done.push(way);
            continue;
        };
        for branch in schemas.node(list.node).items().rev() {
            work += way.parts.len() + way.choices.len() + 1;
            if work > MAX_SPLIT_WORK {
                return None;
            }
            let mut taken = way.clone();
            taken.choices.push(Choice { union: list.node, branch: branch.id, exclusive });
            taken.gather(schemas, Scoped::new(branch, list.root));
            open.push(taken);
        }
    }
    Some(done)
}

fn notes_of(schemas: &Schemas, parts: &[Scoped]) -> Annotations {
    let mut notes = Annotations::default();
    for (keyword, value) in parts.iter().flat_map(|part| schemas.node(part.node).entries()) {
        if !value.is_null() && SchemaBuilder::is_annotation(keyword, value) {
            notes.take(keyword, value);
        }
    }
    notes
}

/// The branches of a union, each behind any `$ref` that is all it says.
pub(super) fn resolved_branches(
    schemas: &Schemas,
    list: Scoped,
) -> impl Iterator<Item = (Node<'_>, Node<'_>)> {
    schemas.node(list.node).items().map(move |branch| {
        let targets = std::iter::successors(Some(branch), |node| {
            let reference = node
                .get("$ref")
                .filter(|_| node.entries().all(|entry| entry.0 == "$ref" || is_idle(entry)))?;
            Some(schemas.node(schemas.refs.resolve(reference, schemas.node(list.root))?.node))
        });
        (branch, targets.take(8).last().unwrap_or(branch))
    })
}

/// Whether a keyword demands nothing.
fn is_idle((keyword, value): (&str, Node<'_>)) -> bool {
    match (keyword, value.text()) {
        ("additionalProperties", "true") | ("minItems" | "minLength" | "minProperties", "0") => true,
        ("properties" | "required", _) if !value.is_scalar() => value.size() == 1,
        _ => SchemaBuilder::is_annotation(keyword, value),
    }
}

/// Whether every branch only says which keys must be there, or must not.
fn only_lists_keys(schemas: &Schemas, list: Scoped) -> bool {
    let says_only_that = |branch: Node<'_>| {
        branch.entries().all(|(keyword, value)| {
            let is_object = keyword == "type" && value.text().eq_ignore_ascii_case("object");
            matches!(keyword, "required" | "not") || is_object || is_idle((keyword, value))
        })
    };
    let branches = || resolved_branches(schemas, list).map(|branch| branch.1);
    branches().all(says_only_that) && branches().any(|branch| branch.items_of("required").next().is_some())
}

impl Conjunction {
    fn gather(&mut self, schemas: &Schemas, start: Scoped) {
        let mut open = vec![start];
        while let Some(part) = open.pop() {
            let node = schemas.node(part.node).target();
            let inside = |child: Node<'_>| Scoped::new(child, part.root);
            if !self.seen.insert(node.id) {
                continue;
            }
            let negates_all =
                |not: Node<'_>| not.as_bool() == Some(true) || (not.is_map() && not.entries().len() == 0);
            if node.as_bool() == Some(false)
                || (node.entries().len() == 1 && node.get("not").is_some_and(negates_all))
            {
                self.never = Some(node.id);
            } else if is_reference(node) {
                match schemas.refs.resolve(node, schemas.node(part.root)) {
                    Some(target) => open.push(target),
                    None => self.elsewhere.push(part.node),
                }
            }
            if !node.is_map() {
                continue;
            }
            self.parts.push(inside(node));
            for (keyword, value) in node.entries().rev() {
                match keyword {
                    "$ref" | "$dynamicRef" | "$recursiveRef" if value.as_str().is_some() => {
                        match schemas.refs.resolve(value, schemas.node(part.root)) {
                            Some(target) => open.push(target),
                            None => self.elsewhere.push(value.id),
                        }
                    }
                    "allOf" => open.extend(value.items().rev().map(inside)),
                    "anyOf" | "oneOf" if value.is_list() => {
                        let union = Union { list: inside(value), exclusive: keyword == "oneOf" };
                        match value.items().len() {
                            1 => open.extend(value.items().map(inside)),
                            0 => self.kept_whole.push(union),
                            _ if only_lists_keys(schemas, union.list) => self.kept_whole.push(union),
                            _ => self.unions.push(union),
                        }
                    }
                    _ => {}
                }
            }
        }
    }

    /// `shared` counts the parts that every branch has.
    fn shape(&self, schemas: &Schemas, shared: usize) -> super::Shape {
        let mut builder = SchemaBuilder::blank(schemas);
        for (index, part) in self.parts.iter().enumerate() {
            builder.include(*part, index >= shared, !self.choices.is_empty() || !self.kept_whole.is_empty());
        }
        for &reference in &self.elsewhere {
            builder.elsewhere(Opaque::ELSEWHERE, schemas.node(reference).text(), vec![reference]);
        }
        for union in &self.kept_whole {
            builder.whole_union(union.list, union.exclusive);
        }
        let mut shape = builder.into_shape();
        shape.choices.clone_from(&self.choices);
        shape.notes = notes_of(schemas, &self.parts[shared..]);
        shape
    }
}
