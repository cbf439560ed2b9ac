//! A conjunction is the mappings that must all hold for one value. It is gathered by following `$ref` and `allOf`.
//! At an `anyOf` or a `oneOf` it splits into one conjunction for each branch. Each of those becomes a shape.

use rustc_hash::FxHashSet;

use super::keywords::is_annotation;
use super::reader::annotations_of;
use super::{Choice, Keywords, SchemaBuilder, Schemas, Scoped, Shape, is_reference};
use crate::syntax::{Node, NodeId};

/// Unions multiply under `allOf`. Past this many mappings copied into branches, a schema's unions
/// are compared for equality only.
const MAX_SPLIT_WORK: usize = 60_000;

#[derive(Clone, Copy)]
struct PendingUnion {
    list: Scoped,
    exclusive: bool,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Mode {
    /// Leaves out the keywords that the stated draft ignores.
    pub by_draft: bool,
    /// Reads the schema as it applies to null: the mappings that have `nullable: true` are left out.
    pub for_null: bool,
}

/// One way through a schema's unions.
#[derive(Clone)]
pub(super) struct Conjunction<'s> {
    schemas: &'s Schemas,
    mode: Mode,
    pub parts: Vec<Keywords<'s>>,
    /// Strings that stand for a schema, as in `city: string`.
    pub shorthands: Vec<Node<'s>>,
    seen: FxHashSet<Scoped>,
    /// Unions at which no branch has been taken yet.
    unions: Vec<PendingUnion>,
    /// Unions that are not split.
    kept_whole: Vec<PendingUnion>,
    /// References that lead to no schema, each with the schema that holds it.
    unresolved: Vec<(Node<'s>, Scoped)>,
    /// The branches that were taken.
    choices: Vec<Choice>,
    allows_nothing: bool,
    /// The first `nullable` that stands beside a union or a `$ref`.
    pub nullable: Option<NodeId>,
    /// Whether the stated draft ignores some keyword.
    pub has_ignored: bool,
}

/// Each branch of a union, with its schema: the target if the branch is only a `$ref`, else the branch itself.
pub(super) fn resolved_branches(
    schemas: &Schemas,
    list: Scoped,
) -> impl Iterator<Item = (Node<'_>, Node<'_>)> {
    const MAX_CHAIN: usize = 8;
    schemas.node(list.node).items().map(move |branch| {
        let chain =
            std::iter::successors(Some(list.child(branch)), |&part| target_of_bare_ref(schemas, part));
        (branch, chain.take(MAX_CHAIN).last().map_or(branch, |target| schemas.node(target.node)))
    })
}

/// Where a schema leads, if it demands nothing but its `$ref`.
fn target_of_bare_ref(schemas: &Schemas, part: Scoped) -> Option<Scoped> {
    let map = schemas.keywords(part);
    let reference = map.get("$ref")?;
    if !map.entries().all(|(keyword, value)| keyword == "$ref" || demands_nothing((keyword, value))) {
        return None;
    }
    schemas.refs.follow(reference, map.part)
}

fn demands_nothing((keyword, value): (&str, Node<'_>)) -> bool {
    match (keyword, value.text()) {
        ("additionalProperties", "true") | ("minItems" | "minLength" | "minProperties", "0") => true,
        ("properties" | "required", _) if !value.is_scalar() => value.size() == 1,
        ("$id" | "$anchor" | "$dynamicAnchor" | "$comment", _) => true,
        _ => is_annotation(keyword, value),
    }
}

/// Whether every branch only says which keys must be there, as in `anyOf: [{required: [a]}, {required: [b]}]`.
/// Such a union is a rule about one object, and not a choice between variants, so it is not split.
fn only_lists_keys(schemas: &Schemas, list: Scoped) -> bool {
    let says_only_that = |branch: Node<'_>| {
        branch.entries().all(|(keyword, value)| {
            let is_object = keyword == "type" && value.text().eq_ignore_ascii_case("object");
            let keyword = super::standard_keyword(keyword, value);
            matches!(keyword, "required" | "not") || is_object || demands_nothing((keyword, value))
        })
    };
    let branches = || resolved_branches(schemas, list).map(|branch| branch.1);
    branches().all(says_only_that) && branches().any(|branch| branch.items_of("required").next().is_some())
}

fn allows_nothing(schema: Node<'_>) -> bool {
    let allows_all =
        |not: Node<'_>| not.as_bool() == Some(true) || (not.is_map() && not.entries().len() == 0);
    schema.as_bool() == Some(false)
        || (schema.entries().len() == 1 && schema.get("not").is_some_and(allows_all))
}

impl<'s> Conjunction<'s> {
    pub fn new(schemas: &'s Schemas, parts: &[Scoped], mode: Mode) -> Self {
        let mut all = Self {
            schemas,
            mode,
            parts: Vec::new(),
            shorthands: Vec::new(),
            seen: FxHashSet::default(),
            unions: Vec::new(),
            kept_whole: Vec::new(),
            unresolved: Vec::new(),
            choices: Vec::new(),
            allows_nothing: false,
            nullable: None,
            has_ignored: false,
        };
        for &part in parts {
            all.gather(part);
        }
        all
    }

    /// One conjunction for each way through the unions. If there are too many, the unions are kept whole.
    pub fn split(mut self) -> Vec<Self> {
        if !self.unions.is_empty()
            && let Some(ways) = self.clone().split_within_limit()
        {
            return ways;
        }
        self.kept_whole.append(&mut self.unions);
        vec![self]
    }

    fn split_within_limit(self) -> Option<Vec<Self>> {
        let (mut open, mut done, mut work) = (vec![self], Vec::new(), 0);
        while let Some(mut way) = open.pop() {
            let Some(PendingUnion { list, exclusive }) = way.unions.pop() else {
                done.push(way);
                continue;
            };
            for branch in way.schemas.node(list.node).items().rev() {
                work += way.parts.len() + way.choices.len() + 1;
                if work > MAX_SPLIT_WORK {
                    return None;
                }
                let mut taken = way.clone();
                taken.choices.push(Choice { union: list.node, branch: branch.id, exclusive });
                taken.gather(list.child(branch));
                open.push(taken);
            }
        }
        Some(done)
    }

    /// Adds a schema and all that it brings in by `$ref` and `allOf`. Its unions are only noted.
    fn gather(&mut self, start: Scoped) {
        let mut open = vec![start];
        while let Some(part) = open.pop() {
            let mut map = self.schemas.keywords(part);
            if !self.seen.insert(map.part) {
                continue;
            }
            if allows_nothing(map.node) {
                self.allows_nothing = true;
            } else if is_reference(map.node) {
                self.follow(self.schemas.node(part.node), map.part, &mut open);
            } else if map.node.as_str().is_some() {
                self.shorthands.push(self.schemas.node(part.node));
            }
            let nullable = map.nullable_wrapper();
            self.nullable = self.nullable.or(nullable.map(|flag| flag.id));
            if !map.node.is_map() || (self.mode.for_null && nullable.is_some()) {
                continue;
            }
            self.has_ignored |= map.has_ignored();
            if self.mode.by_draft {
                map = map.by_draft();
            }
            self.parts.push(map);
            for (keyword, value) in map.entries().rev() {
                let inside = |child: Node<'_>| map.part.child(child);
                match keyword {
                    "$ref" | "$dynamicRef" | "$recursiveRef" if value.as_str().is_some() => {
                        self.follow(value, map.part, &mut open);
                    }
                    "allOf" => open.extend(value.items().rev().map(inside)),
                    "anyOf" | "oneOf" if value.is_list() => {
                        let union = PendingUnion { list: inside(value), exclusive: keyword == "oneOf" };
                        match value.items().len() {
                            1 => open.extend(value.items().map(inside)),
                            0 => self.kept_whole.push(union),
                            _ if only_lists_keys(self.schemas, union.list) => self.kept_whole.push(union),
                            _ => self.unions.push(union),
                        }
                    }
                    _ => {}
                }
            }
        }
    }

    fn follow(&mut self, reference: Node<'s>, from: Scoped, open: &mut Vec<Scoped>) {
        match self.schemas.refs.follow(reference, from) {
            Some(target) => open.push(target),
            None => self.unresolved.push((reference, from)),
        }
    }

    /// The first `shared` parts stand outside any union. `None` if no value fits.
    pub fn shape(&self, shared: usize) -> Option<Shape> {
        if self.allows_nothing {
            return None;
        }
        let mut builder = SchemaBuilder::blank(self.schemas);
        for (index, &map) in self.parts.iter().enumerate() {
            builder.include(map, index >= shared);
        }
        for &text in &self.shorthands {
            builder.shorthand(text);
        }
        for &(reference, from) in &self.unresolved {
            builder.unresolved(reference, from);
        }
        // Nothing else shows what the flag does to a schema that is not read.
        if let Some(flag) = self.nullable
            && !self.unresolved.is_empty()
        {
            builder.unreadable("nullable", super::Types::ANY, self.schemas.node(flag));
        }
        for union in &self.kept_whole {
            builder.whole_union(union.list, union.exclusive);
        }
        let mut shape = builder.into_shape();
        shape.choices.clone_from(&self.choices);
        shape.notes = annotations_of(&self.parts[shared..]);
        Some(shape)
    }
}
