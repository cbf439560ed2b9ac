//! JSON files of the repository that code opens as it runs: `json.load(open(…))`, `JSON.parse(readFileSync(…))`.

use super::value::{Data, TermKind, Value};
use super::{At, Evaluator};
use crate::code::project::{folders_of, join};
use crate::code::survey::is_manifest;
use crate::files::beside;
use crate::text::FileId;

/// A path that is computed from a name with one of these may lead anywhere.
const OUTSIDE_WORDS: &[&str] = &["env", "home", "user", "argv", "tmp", "temp"];
/// A path is never computed from more values than this.
const MAX_PARTS: usize = 100;

/// The strings that a value is computed from, in order. `None` if it also depends on the machine or on a caller.
fn strings_in(value: Value<'_>) -> Option<Vec<&str>> {
    let (mut strings, mut open) = (Vec::new(), vec![value]);
    for _ in 0..MAX_PARTS {
        let Some(next) = open.pop() else { return Some(strings) };
        match (next.data, next.as_term()) {
            (Data::Text(text), _) => strings.push(text),
            (Data::External(external), _)
                if OUTSIDE_WORDS.iter().any(|word| external.path.contains(word)) =>
            {
                return None;
            }
            (Data::Choice(_), _) => return None,
            (_, Some(TermKind::Call(callee, arguments))) => {
                open.extend(arguments.positional.iter().rev().chain([callee]));
            }
            (_, Some(TermKind::Attribute(of, _) | TermKind::Index(of, _))) => open.push(*of),
            (_, Some(TermKind::Template(parts) | TermKind::Operation("Divide", parts))) => {
                open.extend(parts.iter().rev());
            }
            // `import.meta` is the only other operation that a path inside the repository comes from.
            (_, Some(TermKind::Operation("code", _))) | (_, None) => {}
            (_, Some(_)) => return None,
        }
    }
    None
}

impl<'a> Evaluator<'a> {
    /// The data of the file that `contents` reads, if the known parts of its path name one in the repository.
    pub(super) fn parse_json_file(&mut self, contents: Value<'a>, at: At<'a>) -> Option<Value<'a>> {
        // A string is the JSON itself, and no path.
        contents.as_term()?;
        let strings = strings_in(contents)?;
        let last = strings.iter().position(|text| text.ends_with(".json"))?;
        let parts: Vec<&str> = strings[..=last].iter().map(|text| text.trim_matches('/')).collect();
        let relative = parts.join("/");
        // The folder that the path starts from is not known, so those around the code are tried, nearest first.
        for folder in folders_of(at.range.file.path()) {
            let Some(path) = beside(&join(folder, "_"), relative.trim_start_matches('/')) else { continue };
            if !is_manifest(&path)
                && let Some(module) = self.load(FileId::new(&path))
            {
                let data = self.member(module, "default", at)?;
                return self.deep_copy(data);
            }
        }
        None
    }
}
