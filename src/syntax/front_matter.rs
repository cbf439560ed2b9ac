//! The YAML between the two `---` lines at the top of a page of Markdown.

use crate::text::{BOM, split_lines};

/// The extensions of Markdown, and of the prompt files that are laid out like it.
pub const MARKDOWN_EXTENSIONS: [&str; 6] = ["md", "mdx", "markdown", "mdc", "prompt", "prompty"];

/// The text from the start of the file up to the closing line, so that offsets in it are those in the file.
pub fn front_matter(text: &str) -> Option<&str> {
    let mut lines = split_lines(text);
    let (_, first) = lines.next()?;
    if first.trim_start_matches(BOM).trim_end() != "---" {
        return None;
    }
    let (end, _) = lines.find(|(_, line)| matches!(line.trim_end(), "---" | "..."))?;
    Some(&text[..end])
}
