//! The names that code binds and uses. The comparison of contracts does not see a function's body, which needs its
//! imports too.

use rustc_hash::FxHashSet;
use tree_sitter::Node;

use super::faults::descendants;
use super::items::{Item, Items, is_string, label, span};
use super::pieces::Binding;
use crate::code::parse;
use crate::files::SourceKind;
use crate::text::FileId;

const IMPORTS: &[&str] = &["import_statement", "import_from_statement", "import_declaration"];
const IMPORTED_NAMES: &[&str] = &["aliased_import", "dotted_name", "import_specifier", "import_spec"];

/// The names that an import, a part of one, or a top-level definition gives its file.
pub(super) fn binding(item: &Item<'_>, text: &str, is_top_level: bool) -> Option<Binding> {
    let &[node] = &item.nodes[..] else { return None };
    if IMPORTS.contains(&node.kind()) || IMPORTED_NAMES.contains(&node.kind()) {
        let mut names = Vec::new();
        add_imported_names(node, text, &mut names);
        return Some(Binding { names, is_import: true });
    }
    let is_call = node.kind() == "expression_statement" && node.named_child(0)?.kind() != "assignment";
    if !is_top_level || is_call {
        return None;
    }
    Some(Binding { names: vec![label(item, text).to_owned()], is_import: false })
}

fn add_imported_names(node: Node<'_>, text: &str, names: &mut Vec<String>) {
    let written = span(node).of(text);
    let given = node.child_by_field_name("alias").or(node.child_by_field_name("name"));
    match (node.kind(), given) {
        ("aliased_import" | "import_specifier" | "import_spec", Some(name)) => {
            names.push(span(name).of(text).to_owned())
        }
        ("import_spec", None) => {
            names.extend(written.trim_matches('"').rsplit('/').next().map(str::to_owned))
        }
        ("dotted_name" | "identifier", _) => names.extend(written.split('.').next().map(str::to_owned)),
        _ => {
            let module = node.child_by_field_name("module_name");
            for child in node.named_children(&mut node.walk()).filter(|&child| Some(child) != module) {
                add_imported_names(child, text, names);
            }
        }
    }
}

/// The names of the variables, types and packages that the code outside the imports has.
pub(super) fn uses(root: Node<'_>, text: &str) -> FxHashSet<String> {
    let mut names = FxHashSet::default();
    for statement in root.children(&mut root.walk()).filter(|node| !IMPORTS.contains(&node.kind())) {
        for node in descendants(statement) {
            let is_name = matches!(
                node.kind(),
                "identifier" | "type_identifier" | "package_identifier" | "shorthand_property_identifier"
            );
            // Python's grammar has one kind for a variable and an attribute.
            let before = &text[..node.start_byte()];
            let is_attribute = before.ends_with('.') && !before.ends_with("...");
            if is_name && !is_attribute {
                names.insert(span(node).of(text).to_owned());
            }
        }
    }
    names
}

/// The names that the file imports, or defines at its top level.
pub(super) fn bound(root: Node<'_>, text: &str) -> FxHashSet<String> {
    let statements = Items::of_file(root, text).items;
    statements.iter().filter_map(|item| binding(item, text, true)).flat_map(|binding| binding.names).collect()
}

/// How often `name` stands in the code: as a variable, as an attribute, or as all of a string.
pub(super) fn occurrences(name: &str, file: FileId, text: &str) -> usize {
    if !text.contains(name) {
        return 0;
    }
    let Some(tree) = parse_file(file, text) else { return 0 };
    let is_occurrence = |node: &Node<'_>| {
        let written = span(*node).of(text);
        if is_string(*node) {
            return written.trim_matches(['"', '\'', '`']) == name;
        }
        node.kind().contains("identifier") && written == name
    };
    descendants(tree.root_node()).filter(is_occurrence).count()
}

pub(super) fn parse_file(file: FileId, text: &str) -> Option<tree_sitter::Tree> {
    parse(text, SourceKind::of(file.path()).language()?, file.path())
}
