//! Parsing only what an edit changed. A whole parse of 2,000 lines takes 10 ms, which is half of a keystroke.

use std::sync::Arc;

use tree_sitter::{InputEdit, Parser, Point, Tree};

use super::grammar;
use crate::files::{Language, Source};
use crate::text::{common_prefix, common_suffix};

/// A version of a file that parsed without an error.
#[derive(Clone)]
pub struct CleanParse {
    source: Arc<Source>,
    pub tree: Tree,
}

impl CleanParse {
    /// `None` if the text has an error. How the parser recovers from one may depend on the earlier tree.
    pub fn of(source: &Arc<Source>, language: Language, earlier: Option<CleanParse>) -> Option<Self> {
        let mut edited = None;
        if let Some(mut earlier) = earlier
            && earlier.source.file == source.file
        {
            earlier.tree.edit(&edit_between(earlier.source.text().as_bytes(), source.text().as_bytes()));
            edited = Some(earlier.tree);
        }
        let mut parser = Parser::new();
        parser.set_language(&grammar(language, source.path())).ok()?;
        let tree = parser.parse(source.text(), edited.as_ref())?;
        if tree.root_node().has_error() { None } else { Some(Self { source: source.clone(), tree }) }
    }
}

/// One edit that covers all that differs.
fn edit_between(old: &[u8], new: &[u8]) -> InputEdit {
    let start_byte = common_prefix(old, new);
    let kept = common_suffix(&old[start_byte..], &new[start_byte..]);
    let (old_end_byte, new_end_byte) = (old.len() - kept, new.len() - kept);
    InputEdit {
        start_byte,
        old_end_byte,
        new_end_byte,
        start_position: end_of(&old[..start_byte]),
        old_end_position: end_of(&old[..old_end_byte]),
        new_end_position: end_of(&new[..new_end_byte]),
    }
}

fn end_of(text: &[u8]) -> Point {
    let line_start = memchr::memrchr(b'\n', text).map_or(0, |at| at + 1);
    Point::new(memchr::memchr_iter(b'\n', text).count(), text.len() - line_start)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_gives_the_tree_of_a_whole_parse() {
        let python = "class A:\n    x: int = 1\n\n@tool\ndef f(a: str, b=[1, 2]):\n    \"\"\"Süß.\"\"\"\n    return a\n";
        let typescript = "const a = z.object({ b: `é ${c}` })\nfunction f(x: number) {\n  return x / 2\n}\n";
        let pieces = ["", "", "a", " ", "    ", "\n", ", c", "é", "\"", "(", "#", "\n    y = 2"];
        let mut random = fastrand::Rng::with_seed(1);
        for (start, path, language) in
            [(python, "a.py", Language::Python), (typescript, "a.ts", Language::TypeScript)]
        {
            let source = |text: &str| Arc::new(Source::new(text.to_owned(), path));
            let mut last = CleanParse::of(&source(start), language, None).unwrap();
            let mut compared = 0;
            for _ in 0..1000 {
                let mut letters: Vec<char> = last.source.text().chars().collect();
                let at = random.usize(..=letters.len());
                let end = (at + random.usize(..2)).min(letters.len());
                letters.splice(at..end, random.choice(pieces).unwrap().chars());
                let edited = source(&String::from_iter(letters));
                let Some(next) = CleanParse::of(&edited, language, Some(last.clone())) else { continue };
                let whole =
                    CleanParse::of(&edited, language, None).map(|whole| whole.tree.root_node().to_sexp());
                assert_eq!(Some(next.tree.root_node().to_sexp()), whole, "{}", edited.text());
                compared += 1;
                last = if compared % 10 == 0 {
                    CleanParse::of(&source(start), language, Some(next)).unwrap()
                } else {
                    next
                };
            }
            assert!(compared > 100);
        }
    }
}
