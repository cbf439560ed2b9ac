//! The parts of a file that are data: all of it, its lines, its front matter or its fenced blocks.

use std::sync::Arc;

use crate::files::{Source, SourceKind};
use crate::syntax::{self, Node, Tree};
use crate::text::{Span, next_line_start, split_lines};

pub(super) struct Region {
    pub span: Span,
    /// `None` for a fenced block that is not YAML or JSON.
    pub tree: Option<Arc<Tree>>,
    pub is_fenced: bool,
}

impl Region {
    /// The scalar that holds `word`, and the word's span in that node's tree.
    pub fn scalar_at(&self, word: Span) -> Option<(Node<'_>, Span)> {
        let inner = Span::new(word.start - self.span.start, word.end - self.span.start);
        Some((self.tree.as_ref()?.scalar_at(inner.start)?, inner))
    }
}

pub(super) struct Regions {
    /// In order.
    pub parts: Vec<Region>,
    /// Whether the file is a series of JSON values, or too large for one tree.
    pub is_log: bool,
}

/// The front matter and the fenced blocks of a text, each with whether it is fenced and could be data.
fn blocks(text: &str) -> Vec<(Span, bool, bool)> {
    let mut blocks = Vec::new();
    let mut open: Option<(usize, &str, bool)> = None;
    for (start, line) in split_lines(text) {
        let line = line.trim();
        match open {
            Some((from, fence, is_data))
                if line.starts_with(fence) && line.trim_matches(['`', '~', '-']).is_empty() =>
            {
                blocks.push((Span::new(from, start), fence != "---", is_data));
                open = None;
            }
            None if (start == 0 && line == "---") || line.starts_with("```") || line.starts_with("~~~") => {
                let language = line.trim_start_matches(['`', '~', '-']).trim_start();
                let is_data =
                    language.is_empty() || ["json", "yaml", "yml"].iter().any(|l| language.starts_with(l));
                let is_inline = language.contains("```");
                open = (!is_inline).then(|| (next_line_start(text, start), &line[..3], is_data));
            }
            _ => {}
        }
    }
    blocks
}

impl Regions {
    /// Only parts that hold one of `words` are parsed.
    pub fn new(source: &Source, holds_tools: bool, words: &[Span]) -> Self {
        let text = source.text();
        let opens_like_json = text.trim_start().starts_with(['{', '[']);
        let is_data = SourceKind::of(source.path()).is_data() || (holds_tools && !text.starts_with("---"));
        let whole = (is_data || opens_like_json).then(|| source.tree().ok()).flatten();
        if let Some(tree) = whole.filter(|tree| is_data || tree.format() == syntax::Format::Json) {
            let parts = vec![Region { span: Span::new(0, text.len()), tree: Some(tree), is_fenced: false }];
            return Self { parts, is_log: false };
        }
        let is_log = SourceKind::of(source.path()).may_hold_calls() || text.trim_start().starts_with("{\"");
        let lines = || {
            split_lines(text)
                .map(|(start, line)| (Span::new(start, start + line.len()), false, line.starts_with('{')))
        };
        let holds_word = |span: &Span| {
            words
                .get(words.partition_point(|word| word.start < span.start))
                .is_some_and(|word| word.end <= span.end)
        };
        let region = |(span, is_fenced, is_data): (Span, bool, bool)| {
            let tree = is_data.then(|| syntax::parse(span.of(text).to_owned(), "").ok()).flatten();
            let tree = tree.filter(|tree| tree.stream().items().all(|root| !root.is_scalar()));
            Region { span, tree: tree.map(Arc::new), is_fenced }
        };
        let parts = if is_log { lines().filter(|part| holds_word(&part.0)).collect() } else { blocks(text) };
        Self { parts: parts.into_iter().filter(|part| holds_word(&part.0)).map(region).collect(), is_log }
    }

    pub fn around(&self, word: Span) -> Option<&Region> {
        let next = self.parts.get(self.parts.partition_point(|part| part.span.end < word.end))?;
        (next.span.start <= word.start).then_some(next)
    }
}
