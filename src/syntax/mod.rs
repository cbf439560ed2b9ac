//! YAML and JSON as one tree with exact byte spans.

mod builder;
mod causes;
pub mod edit;
mod embedded;
mod json;
mod layout;
mod matcher;
mod meaning;
mod node;
mod reparse;
mod tree;
mod value;
mod yaml;

pub use matcher::NodeMatcher;
pub use node::Node;
#[cfg(feature = "cli")]
pub use reparse::is_local_edit;
pub use tree::{Format, Kind, NodeId, Style, Tree};
pub use value::{canonical, number, scalar_text};
pub use yaml::reads_as_string;

use std::sync::Arc;

use crate::error::Error;
use crate::limits;
use crate::text::FileId;

/// Parses `text` as what its content shows it to be. `name` is its path. It only settles whether text that opens
/// like JSON, and is not, gets a second try as YAML: half-typed JSON is often valid YAML.
pub fn parse(text: impl Into<Arc<String>>, name: &str) -> Result<Tree, Error> {
    let text = text.into();
    if text.len() > limits::MAX_FILE_BYTES {
        return Err(limits::too_large());
    }
    let parsed = if json::opens_like_json(&text) {
        json::parse(&text).or_else(|error| {
            let may_be_yaml = name.ends_with(".yaml")
                || name.ends_with(".yml")
                || !(name.ends_with(".json") || name.ends_with(".jsonc") || json::quotes_first_key(&text));
            if may_be_yaml { yaml::parse(&text) } else { Err(error) }
        })
    } else {
        yaml::parse(&text)
    };
    match parsed {
        Ok(tree) => {
            let mut tree = Tree { text, file: FileId::new(name), ..tree };
            tree.embed();
            Ok(tree)
        }
        Err(error) => Err(causes::explain(&text, name, error)),
    }
}

/// Parses JSON that is part of a file: a line of a log, or the value of a string.
pub fn parse_json(text: impl Into<Arc<String>>) -> Result<Tree, Error> {
    let text = text.into();
    if text.len() > limits::MAX_FILE_BYTES {
        return Err(limits::too_large());
    }
    json::parse(&text).map(|tree| Tree { text, ..tree })
}

#[cfg(test)]
mod tests;
