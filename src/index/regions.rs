//! The parts of a file that may be data: all of it, its lines, its front matter or its fenced blocks.

use std::sync::Arc;

use crate::calls;
use crate::files::{Source, SourceKind};
use crate::syntax::{self, Format, Node, Tree};
use crate::text::{Span, next_line_start, split_lines};

pub(super) struct Region {
    pub span: Span,
    /// `None` if it is no YAML or JSON. Its spans count from the start of the region.
    pub tree: Option<Arc<Tree>>,
    pub is_fenced: bool,
    /// The first word after a fence, in lower case.
    pub language: String,
}

impl Region {
    fn unfenced(span: Span) -> Self {
        Self { span, tree: None, is_fenced: false, language: String::new() }
    }

    /// The scalar that holds `word`, and the word's span in that node's tree.
    pub fn scalar_at(&self, word: Span) -> Option<(Node<'_>, Span)> {
        let inner = Span::new(word.start - self.span.start, word.end - self.span.start);
        Some((self.tree.as_ref()?.scalar_at(inner.start)?, inner))
    }

    /// Where a span of the region's tree is in the file.
    pub fn in_file(&self, span: Span) -> Span {
        Span::new(self.span.start + span.start, self.span.start + span.end)
    }

    /// Almost any text parses as one YAML scalar, so only collections count as data.
    fn parse(&mut self, text: &str) {
        if let Ok(tree) = syntax::parse(self.span.of(text).to_owned(), "")
            && tree.stream().items().all(|root| !root.is_scalar())
        {
            self.tree = Some(Arc::new(tree));
        }
    }
}

pub(super) struct Regions {
    /// In order.
    pub parts: Vec<Region>,
    /// Whether the file is a series of JSON values, or too large for one tree.
    pub is_log: bool,
}

/// The front matter and the fenced blocks of a text, not yet parsed.
fn blocks(text: &str) -> Vec<Region> {
    let mut blocks = Vec::new();
    let mut open: Option<(&str, Region)> = None;
    for (start, line) in split_lines(text) {
        let line = line.trim();
        let after_fence = line.trim_start_matches(['`', '~', '-']);
        if let Some((fence, _)) = &open {
            if line.starts_with(fence)
                && after_fence.is_empty()
                && let Some((_, block)) = open.take()
            {
                blocks.push(Region { span: Span::new(block.span.start, start), ..block });
            }
            continue;
        }
        let is_front_matter = start == 0 && line == "---";
        let is_fence = (line.starts_with("```") || line.starts_with("~~~")) && !after_fence.contains("```");
        if is_front_matter || is_fence {
            let language = after_fence.split_whitespace().next().unwrap_or("").to_lowercase();
            let span = Span::at(next_line_start(text, start));
            open = Some((&line[..3], Region { span, tree: None, is_fenced: is_fence, language }));
        }
    }
    blocks
}

impl Regions {
    /// Only the parts that hold one of `words` are kept and parsed. `words` are in order.
    pub fn new(source: &Source, holds_tools: bool, words: &[Span]) -> Self {
        let (text, kind) = (source.text(), SourceKind::of(source.path()));
        let is_data = kind.is_data() || (holds_tools && !text.starts_with("---"));
        if (is_data || text.trim_start().starts_with(['{', '[']))
            && let Ok(tree) = source.tree()
            && (is_data || tree.format() == Format::Json)
        {
            let whole = Region { tree: Some(tree), ..Region::unfenced(Span::new(0, text.len())) };
            return Self { parts: vec![whole], is_log: false };
        }
        let is_log = kind.may_hold_calls() || text.trim_start().starts_with("{\"");
        let holds_word = |region: &Region| {
            let first = words.partition_point(|word| word.start < region.span.start);
            words.get(first).is_some_and(|word| word.end <= region.span.end)
        };
        let mut parts: Vec<Region> = if is_log {
            let lines = split_lines(text).map(|(start, line)| Span::new(start, start + line.len()));
            lines.map(Region::unfenced).filter(holds_word).collect()
        } else {
            blocks(text).into_iter().filter(holds_word).collect()
        };
        for part in &mut parts {
            let may_be_data = if is_log {
                part.span.of(text).starts_with('{')
            } else {
                part.language.is_empty()
                    || ["json", "yaml", "yml"].iter().any(|name| part.language.starts_with(name))
            };
            if may_be_data {
                part.parse(text);
            }
        }
        Self { parts, is_log }
    }

    pub fn is_cassette(&self) -> bool {
        self.parts.iter().any(|part| !part.is_fenced && part.tree.as_deref().is_some_and(calls::is_cassette))
    }

    pub fn around(&self, word: Span) -> Option<&Region> {
        let next = self.parts.get(self.parts.partition_point(|part| part.span.end < word.end))?;
        (next.span.start <= word.start).then_some(next)
    }
}
