//! YAML, JSON, TOML and front matter as one tree with exact byte spans.

mod builder;
mod causes;
pub mod edit;
mod embedded;
mod front_matter;
mod json;
mod layout;
mod matcher;
mod meaning;
mod node;
mod toml;
mod tree;
mod value;
mod yaml;

pub use front_matter::{MARKDOWN_EXTENSIONS, front_matter};
pub use matcher::NodeMatcher;
pub use node::Node;
pub use tree::{Format, Kind, NodeId, Style, Tree};
pub use value::{canonical, number, scalar_text};
pub use yaml::reads_as_string;

use std::sync::Arc;

use crate::error::Error;
use crate::limits;
use crate::text::FileId;

/// `name` is the text's path. Its extension picks TOML or front matter. Any other text is JSON if it opens like JSON,
/// and else YAML.
pub fn parse(text: impl Into<Arc<String>>, name: &str) -> Result<Tree, Error> {
    let text = text.into();
    if text.len() > limits::MAX_FILE_BYTES {
        return Err(limits::too_large());
    }
    let tree = parse_by_name(&text, name).map_err(|error| causes::explain(&text, name, error))?;
    let mut tree = Tree { text, file: FileId::new(name), ..tree };
    tree.parse_embedded_schemas();
    Ok(tree)
}

fn parse_by_name(text: &str, name: &str) -> Result<Tree, Error> {
    let extension =
        name.rsplit_once('.').map_or(String::new(), |(_, extension)| extension.to_ascii_lowercase());
    if extension == "toml" {
        return toml::parse(text);
    }
    if MARKDOWN_EXTENSIONS.contains(&extension.as_str()) && !json::opens_like_json(text) {
        return yaml::parse(front_matter(text).unwrap_or(""));
    }
    parse_json_or_yaml(text, name)
}

fn parse_json_or_yaml(text: &str, name: &str) -> Result<Tree, Error> {
    if !json::opens_like_json(text) {
        return yaml::parse(text);
    }
    match json::parse(text) {
        Err(_) if may_be_flow_yaml(text, name) => yaml::parse(text),
        parsed => parsed,
    }
}

/// Whether a text that opens like JSON, and is not JSON, gets a second try as YAML. Half-typed JSON is often
/// valid YAML with another meaning, so a JSON file must not.
fn may_be_flow_yaml(text: &str, name: &str) -> bool {
    if name.ends_with(".yaml") || name.ends_with(".yml") {
        return true;
    }
    !(name.ends_with(".json") || name.ends_with(".jsonc") || json::quotes_first_key(text))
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
