//! Whether a parameter that does not say so is required. Frameworks disagree, so the file decides.

use super::forms::{Form, Member, Parameters};
use super::keys::{self, FLAGS};
use super::type_names;
use crate::dialects::registry::Syntax;
use crate::dialects::{Spelling, Tool};
use crate::syntax::{Node, Tree};

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Unmarked {
    #[default]
    Unknown,
    Optional,
    Required,
    /// The framework has no flag.
    RequiredWithoutDefault,
}

#[derive(Clone, Copy, Default)]
pub struct Convention {
    pub(super) unmarked: Unmarked,
    /// Whether a tool that states no parameters may still have some.
    pub(super) may_omit_parameters: bool,
    /// The position in [`FLAGS`] of the flag that the file uses.
    pub(super) flag: u8,
}

impl Convention {
    pub(super) const fn of(unmarked: Unmarked) -> Self {
        Self { unmarked, may_omit_parameters: false, flag: 0 }
    }
}

/// The position in [`FLAGS`] of a parameter's flag, the flag, and whether it says "required".
fn flag_of(spec: Node<'_>) -> Option<(u8, Node<'_>, bool)> {
    spec.entries().find_map(|(key, flag)| {
        let position = FLAGS.iter().position(|known| known.0 == key)?;
        Some((position as u8, flag, flag.as_flag()? == FLAGS[position].1))
    })
}

/// The node with which a parameter says whether it is required, and what it says.
pub(super) fn stated_status(member: Member<'_>) -> Option<(Node<'_>, bool)> {
    let in_type = || {
        let text = member.type_node()?;
        Some((text, type_names::stated_status(text.text())?))
    };
    flag_of(member.spec?).map(|(_, flag, required)| (flag, required)).or_else(in_type)
}

/// Gives each tool that no marker decides for the convention of its file.
pub(in crate::dialects) fn infer_convention(tree: &Tree, tools: &mut [Tool]) {
    let is_shaped = |tool: &Tool| matches!(tool.dialect.syntax, Syntax::Shape);
    let (mut says_required, mut says_optional, mut has_kinds, mut flag) = (false, false, false, None);
    for tool in tools.iter().filter(|tool| is_shaped(tool)) {
        let groups = Parameters::of(tree.node(tool.body)).groups;
        for group in groups.iter().filter(|group| group.form == Form::Members) {
            for member in group.members().flatten() {
                let status = stated_status(member).map(|(_, required)| required).or(group.required);
                says_required |= status == Some(true);
                says_optional |= status == Some(false);
                has_kinds |= member.spec.is_some_and(|spec| spec.has("kind") && !spec.has("type"));
                flag = flag.or_else(|| Some(flag_of(member.spec?)?.0));
            }
        }
    }
    let inferred = match (has_kinds || says_required, says_optional) {
        (true, _) => Unmarked::Optional,
        (false, true) => Unmarked::Required,
        (false, false) => Unmarked::Unknown,
    };
    for Tool { convention, .. } in tools.iter_mut().filter(|tool| is_shaped(tool)) {
        convention.flag = flag.unwrap_or(0);
        if convention.unmarked == Unmarked::Unknown {
            convention.unmarked = inferred;
        }
    }
}

/// The keys that a parameter's entry uses, or else those of its file.
pub(in crate::dialects) fn spelling(convention: Convention, entry: Node<'_>) -> Spelling {
    let is_capitalised = entry.has("Type") || entry.has("Description");
    let of_file = if is_capitalised { ("Required", true) } else { FLAGS[usize::from(convention.flag)] };
    let own = keys::DESCRIPTIONS.into_iter().find(|key| entry.has(key));
    Spelling {
        required: flag_of(entry).map_or(of_file, |(position, ..)| FLAGS[usize::from(position)]),
        description: own.unwrap_or(if is_capitalised { "Description" } else { "description" }),
        ..Spelling::USUAL
    }
}
