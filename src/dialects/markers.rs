//! What shows a framework that needs no reader of its own.

use super::convention::{Convention, Unmarked};
use super::dialect::Sign;
use super::{gemini, keys, openai, vscode};
use crate::syntax::Node;

pub(super) struct Marker {
    /// The keys that its tools stand under. The empty key is a document that is one tool.
    keys: &'static [&'static str],
    /// Whether the mapping with that key, or the document, is the framework's.
    applies: fn(Node<'_>) -> bool,
    pub sign: Sign,
    /// Whether each named entry is a tool, with no description or parameters too.
    pub is_certain: bool,
    pub convention: Convention,
}

const OPTIONAL: Convention = Convention::of(Unmarked::Optional);
const UNDECIDED: Convention = Convention::of(Unmarked::Unknown);

pub(super) static MARKERS: [Marker; 8] = [
    // Bedrock Agents
    Marker {
        keys: &["Functions", "functions"],
        applies: |holder| keys::normalised(holder.key_text()) == "functionschema",
        sign: &["functions:"],
        is_certain: true,
        convention: OPTIONAL,
    },
    // MXCP
    Marker {
        keys: &["tool"],
        applies: |root| root.has("mxcp"),
        sign: &["mxcp:"],
        is_certain: true,
        convention: Convention::of(Unmarked::RequiredWithoutDefault),
    },
    // MCPShell
    Marker {
        keys: &["tools"],
        applies: |holder| holder.key_text() == "mcp",
        sign: &["mcp:", "tools:"],
        is_certain: false,
        convention: OPTIONAL,
    },
    // TaskWeaver
    Marker {
        keys: &[""],
        applies: |root| {
            let is_list = |key| root.entry(key).is_some_and(|value| value.is_list() || value.is_null());
            is_list("returns") && is_list("parameters") && root.has("name") && keys::is_described(root)
        },
        sign: &["returns", "parameters", "name:", "description:|desc:"],
        is_certain: true,
        convention: OPTIONAL,
    },
    // An MCPB manifest
    Marker {
        keys: &["tools"],
        applies: |root| (root.has("manifest_version") || root.has("dxt_version")) && root.has("server"),
        sign: &["server:", "tools:"],
        is_certain: true,
        convention: Convention::MANIFEST,
    },
    // A Copilot API plugin
    Marker {
        keys: &["functions"],
        applies: |root| {
            root.get("schema_version")
                .is_some_and(|version| version.text().starts_with('v') || root.has("runtimes"))
        },
        sign: &["schema_version:", "functions:"],
        is_certain: true,
        convention: Convention::MANIFEST,
    },
    // An OpenAI namespace
    Marker {
        keys: &["tools"],
        applies: |holder| openai::namespace_name(holder).is_some(),
        sign: &["namespace", "tools:"],
        is_certain: true,
        convention: UNDECIDED,
    },
    // Gemini and VS Code
    Marker {
        keys: &[gemini::LISTS[0], gemini::LISTS[1], vscode::LIST],
        applies: |_| true,
        sign: &["declarations:|languagemodeltools:"],
        is_certain: true,
        convention: UNDECIDED,
    },
];

pub(super) fn is_marked_key(key: &str) -> bool {
    MARKERS.iter().any(|marker| marker.keys.contains(&key))
}

/// The marker of the collection under `key`, or with an empty key that of a document.
pub(super) fn marker_of(key: &str, value: Node<'_>) -> Option<&'static Marker> {
    let holder = if key.is_empty() { value } else { value.parent()? };
    MARKERS.iter().find(|marker| marker.keys.contains(&key) && (marker.applies)(holder))
}
