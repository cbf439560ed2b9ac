//! Where a difference is shown: at the edit that made it, which may be in a file that the tool refers to.

use crate::contract::{SchemaId, is_reference};
use crate::diff::{Comparison, Difference, ParamEdit, Side, Step, Undo};
use crate::syntax::Node;
use crate::text::{FileId, FileRange};

pub(super) fn of(
    difference: &Difference,
    comparison: &Comparison,
    is_edited: &dyn Fn(FileId) -> bool,
) -> FileRange {
    let range = difference.fact.at.unwrap_or_else(|| nearest_stated_place(difference, comparison));
    let refers_to_other_files = comparison.new.links().sources().next().is_some();
    if !refers_to_other_files {
        return range;
    }
    let schemas = schemas_on_path(difference, comparison);
    let range = match difference.fact.at {
        Some(_) => range,
        None => schemas.iter().rev().find_map(|&pair| edited_mapping(pair, comparison)).unwrap_or(range),
    };
    let mut repointed = schemas.iter().filter_map(|&pair| repointed_reference(pair, comparison));
    // Within one file, the definition that a reference now names shows the change better than the reference.
    if let Some(reference) = repointed.find(|reference| reference.file() != range.file) {
        return reference.range();
    }
    if is_edited(range.file) {
        return range;
    }
    // The edit was made further out, by a reference that now leads here.
    for &[_, schema] in schemas.iter().rev() {
        if let Some(mapping) =
            mappings(schema, &comparison.new).into_iter().rfind(|one| is_edited(one.file()))
        {
            return reference_in(mapping).map_or(mapping.label_range(), Node::range);
        }
    }
    range
}

/// The innermost schema on the way to the difference that the new text states, else the tool's name.
fn nearest_stated_place(difference: &Difference, comparison: &Comparison) -> FileRange {
    let new = &comparison.new;
    if let Some(id) = difference.path.iter().rev().find_map(|segment| new.schemas.get(segment.new).node) {
        return new.node(id).label_range();
    }
    match difference.new_tool {
        Some(tool) => new.node(tool.name).range(),
        None => new.file.tree.file().range(Default::default()),
    }
}

/// The whole entry of a tool or a parameter that the difference adds.
pub(super) fn new_entry(difference: &Difference, comparison: &Comparison) -> Option<FileRange> {
    let entry = match difference.fact.undo.first()? {
        Undo::ToolNew => difference.new_tool?.entry,
        Undo::Param { edit: ParamEdit::Added, new: Some(new), .. } => new.node,
        _ => return None,
    };
    Some(entry.file.range(comparison.new.node(entry).entry_span()))
}

/// The old and the new schema at each step, down to the parameter that the difference is about.
fn schemas_on_path(difference: &Difference, comparison: &Comparison) -> Vec<[SchemaId; 2]> {
    let mut schemas: Vec<_> = difference.path.iter().map(|segment| [segment.old, segment.new]).collect();
    if let (Some(Step::Name(name)), Some(&[old, new])) = (&difference.fact.step, schemas.last()) {
        let child =
            |side: &Side, id| side.schemas.get(id).shapes.iter().find_map(|s| Some(s.property(name)?.schema));
        schemas.extend(child(&comparison.old, old).zip(child(&comparison.new, new)).map(<[_; 2]>::from));
    }
    schemas
}

/// The nodes that state a schema, from the place of its use inwards.
fn mappings(id: SchemaId, side: &Side) -> Vec<Node<'_>> {
    let schema = side.schemas.get(id);
    let in_branches = schema.shapes.iter().flat_map(|shape| &shape.sources);
    let mut seen = rustc_hash::FxHashSet::default();
    let all = schema.node.iter().chain(&schema.sources).chain(in_branches);
    all.filter(|id| seen.insert(**id)).map(|&id| side.node(id)).collect()
}

fn reference_in(node: Node<'_>) -> Option<Node<'_>> {
    if is_reference(node) { Some(node) } else { node.get("$ref").filter(|value| value.as_str().is_some()) }
}

/// For something that is gone from a schema: the innermost of its mappings that the old one did not have.
fn edited_mapping([old, new]: [SchemaId; 2], comparison: &Comparison) -> Option<FileRange> {
    let old_mappings = mappings(old, &comparison.old);
    let is_edited = |mapping: &Node<'_>| !old_mappings.iter().any(|old| old.same_data(*mapping));
    mappings(new, &comparison.new).into_iter().rfind(is_edited).map(Node::label_range)
}

fn references_of(id: SchemaId, side: &Side) -> Vec<Node<'_>> {
    mappings(id, side).into_iter().filter_map(reference_in).collect()
}

/// A reference of the new schema that stands in place of another.
fn repointed_reference([old, new]: [SchemaId; 2], comparison: &Comparison) -> Option<Node<'_>> {
    let (old, new) = (references_of(old, &comparison.old), references_of(new, &comparison.new));
    let is_among = |all: &[Node<'_>], one: Node<'_>| all.iter().any(|other| other.text() == one.text());
    if old.iter().all(|&reference| is_among(&new, reference)) {
        return None;
    }
    new.into_iter().find(|&reference| !is_among(&old, reference))
}
