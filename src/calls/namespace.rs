//! Tells apart tools of one name in different OpenAI namespaces.

use super::Call;
use crate::dialects::{Tool, namespace_name};
use crate::diff::Side;

/// The namespaces of a tool and of the tools of the same name in its file. `None` is outside any namespace.
pub(super) struct Namespaces {
    of_tool: Option<String>,
    of_namesakes: Vec<Option<String>>,
}

fn namespace_of(side: &Side, tool: &Tool) -> Option<String> {
    // The tool stands in a list, and the list in the namespace's mapping.
    let holder = side.node(tool.via).ancestors().nth(1)?;
    Some(namespace_name(holder)?.text().to_owned())
}

impl Namespaces {
    pub fn of(side: &Side, tool: &Tool) -> Self {
        let namesakes = side.file.tools.iter().filter(|other| side.name_of(other) == side.name_of(tool));
        Self {
            of_tool: namespace_of(side, tool),
            of_namesakes: namesakes.map(|other| namespace_of(side, other)).collect(),
        }
    }

    /// Whether a call with the tool's name is a call of this tool.
    pub fn is_target_of(&self, call: &Call<'_>) -> bool {
        if self.of_tool.as_deref() == call.namespace {
            return true;
        }
        if self.of_namesakes.iter().any(|other| other.as_deref() == call.namespace) {
            return false;
        }
        // A log may leave the namespace out, and code may add one that the file does not have.
        self.of_tool.is_none() || call.namespace.is_none()
    }
}
