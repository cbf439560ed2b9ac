//! The names and descriptions that a model is shown of a schema.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use crate::contract::SchemaId;
use crate::diff::Side;
use crate::syntax::Node;
use crate::text::clip;

const MAX_PATH_CHARS: usize = 400;

pub struct ShownText<'t> {
    /// The dotted path of the parameter. Empty for the tool itself.
    pub path: String,
    pub node: Node<'t>,
    /// False for a description.
    pub is_name: bool,
}

/// The texts of `root`, which is at `root_path`, and of all that is inside it. Those of a shared definition come once,
/// at its shortest path.
pub fn texts_under<'t>(side: &'t Side, root: SchemaId, root_path: &str) -> Vec<ShownText<'t>> {
    let mut found = Vec::new();
    let mut seen = FxHashSet::from_iter([root]);
    // Each schema to visit, with its path and the node of its name.
    let mut queue = VecDeque::from([(root, root_path.to_owned(), None)]);
    while let Some((id, path, name)) = queue.pop_front() {
        let schema = side.schemas.get(id);
        if let Some(name) = name {
            found.push(ShownText { path: path.clone(), node: side.node(name), is_name: true });
        }
        let of_shapes = schema.shapes.iter().flat_map(|shape| &shape.notes.descriptions);
        for &description in schema.notes.descriptions.iter().chain(of_shapes) {
            found.push(ShownText { path: path.clone(), node: side.node(description), is_name: false });
        }

        let dot = if path.is_empty() { "" } else { "." };
        for shape in &schema.shapes {
            for property in shape.properties.iter().filter(|property| property.is_declared()) {
                let path = clip(&format!("{path}{dot}{}", property.name), MAX_PATH_CHARS);
                if seen.insert(property.schema) {
                    queue.push_back((property.schema, path, Some(property.name_node)));
                } else {
                    found.push(ShownText { path, node: side.node(property.name_node), is_name: true });
                }
            }
            for &item in shape.prefix.iter().chain([&shape.items]) {
                if seen.insert(item) {
                    queue.push_back((item, clip(&format!("{path}[]"), MAX_PATH_CHARS), None));
                }
            }
            if seen.insert(shape.rest) {
                queue.push_back((shape.rest, clip(&format!("{path}{dot}*"), MAX_PATH_CHARS), None));
            }
        }
    }
    found
}
