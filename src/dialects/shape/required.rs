//! Whether a parameter that does not say so is required. Frameworks disagree, so the file decides.

use super::forms::{Form, Member};
use super::parameters::Parameters;
use super::type_names;
use crate::dialects::Spelling;
use crate::dialects::convention::{Convention, Unmarked};
use crate::dialects::dialect::Syntax;
use crate::dialects::keys::{self, FLAGS};
use crate::dialects::tool::Tool;
use crate::syntax::{Node, Tree};

/// A parameter's `required: true`, `optional: true` or the like.
struct Flag<'t> {
    /// Its key's position in [`FLAGS`].
    position: u8,
    node: Node<'t>,
    says_required: bool,
}

fn flag_of(spec: Node<'_>) -> Option<Flag<'_>> {
    spec.entries().find_map(|(key, node)| {
        let position = FLAGS.iter().position(|&(known, _)| known == key)?;
        let (_, yes) = FLAGS[position];
        Some(Flag { position: position as u8, node, says_required: node.as_flag()? == yes })
    })
}

/// The node with which a parameter says whether it is required, and what it says.
pub(super) fn stated_status(member: Member<'_>) -> Option<(Node<'_>, bool)> {
    if let Some(flag) = flag_of(member.spec?) {
        return Some((flag.node, flag.says_required));
    }
    let type_node = member.type_node()?;
    Some((type_node, type_names::stated_status(type_node.text())?))
}

fn is_read_by_shape(tool: &Tool) -> bool {
    matches!(tool.dialect.syntax, Syntax::Shape)
}

/// Gives the convention of the file to each tool whose framework has none.
pub(in crate::dialects) fn infer_convention(tree: &Tree, tools: &mut [Tool]) {
    let (mut marks_required, mut marks_optional, mut first_flag) = (false, false, None);
    for tool in tools.iter().filter(|tool| is_read_by_shape(tool)) {
        let groups = Parameters::of(tree.node(tool.body)).groups;
        for group in groups.iter().filter(|group| group.form == Form::Members) {
            for member in group.members().flatten() {
                let status = stated_status(member).map(|(_, required)| required).or(group.required);
                // AgentSchema writes `kind` for `type`, and its parameters are optional unless they are marked.
                let is_agent_schema = member.spec.is_some_and(|spec| spec.has("kind") && !spec.has("type"));
                marks_required |= status == Some(true) || is_agent_schema;
                marks_optional |= status == Some(false);
                if first_flag.is_none() {
                    first_flag = member.spec.and_then(flag_of).map(|flag| flag.position);
                }
            }
        }
    }
    let unmarked = match (marks_required, marks_optional) {
        (true, _) => Unmarked::Optional,
        (false, true) => Unmarked::Required,
        (false, false) => Unmarked::Unknown,
    };
    for tool in tools.iter_mut().filter(|tool| is_read_by_shape(tool)) {
        tool.convention.flag = first_flag.unwrap_or(0);
        if tool.convention.unmarked == Unmarked::Unknown {
            tool.convention.unmarked = unmarked;
        }
    }
}

/// The keys that a parameter's entry uses, or else those of its file.
pub(in crate::dialects) fn spelling(convention: Convention, entry: Node<'_>) -> Spelling {
    let is_capitalised = entry.has("Type") || entry.has("Description");
    let required = match flag_of(entry) {
        Some(flag) => FLAGS[usize::from(flag.position)],
        None if is_capitalised => ("Required", true),
        None => FLAGS[usize::from(convention.flag)],
    };
    let description = match keys::DESCRIPTIONS.into_iter().find(|key| entry.has(key)) {
        Some(key) => key,
        None if is_capitalised => "Description",
        None => "description",
    };
    Spelling { required, description, ..Spelling::USUAL }
}
