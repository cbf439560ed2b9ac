//! The names and descriptions that a model is shown of a schema.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use crate::contract::SchemaId;
use crate::diff::Side;
use crate::syntax::Node;
use crate::text::clip;

const MAX_PATH: usize = 400;

pub struct Text<'t> {
    /// The dotted path of the parameter.
    pub path: String,
    pub node: Node<'t>,
    pub is_name: bool,
}

/// Those of a shared definition come once, at its shortest path.
pub fn texts_under<'t>(side: &'t Side, root: SchemaId, path: &str) -> Vec<Text<'t>> {
    let (mut found, mut seen) = (Vec::new(), FxHashSet::from_iter([root]));
    let mut open = VecDeque::from([(root, path.to_owned(), None)]);
    while let Some((id, path, name)) = open.pop_front() {
        let schema = side.schemas.get(id);
        let text = |id, is_name| Text { path: path.clone(), node: side.node(id), is_name };
        found.extend(name.map(|name| text(name, true)));
        let notes = std::iter::once(&schema.notes).chain(schema.shapes.iter().map(|shape| &shape.notes));
        found.extend(notes.flat_map(|notes| &notes.descriptions).map(|&id| text(id, false)));
        let dot = if path.is_empty() { "" } else { "." };
        for shape in &schema.shapes {
            for property in shape.properties.iter().filter(|property| property.is_declared()) {
                let path = clip(&format!("{path}{dot}{}", property.name), MAX_PATH);
                match seen.insert(property.schema) {
                    true => open.push_back((property.schema, path, Some(property.name_node))),
                    false => found.push(Text { path, node: side.node(property.name_node), is_name: true }),
                }
            }
            let items = shape.prefix.iter().chain([&shape.items]).map(|&id| (id, "[]".to_owned()));
            let inner = items.chain([(shape.rest, format!("{dot}*"))]).filter(|(id, _)| seen.insert(*id));
            open.extend(inner.map(|(id, step)| (id, clip(&format!("{path}{step}"), MAX_PATH), None)));
        }
    }
    found
}
