//! Templates, and the methods of strings.

use super::value::{Arguments, Data, TermKind, Value};
use super::{At, Evaluator};
use crate::files::Language;

/// Removes the indent that all lines share.
pub fn dedent(text: &str) -> String {
    let indent_of = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let shared = text.lines().filter(|line| !line.trim().is_empty()).map(indent_of).min().unwrap_or(0);
    let lines: Vec<&str> = text.split('\n').map(|line| &line[shared.min(indent_of(line))..]).collect();
    lines.join("\n")
}

/// A docstring as Python's `inspect.cleandoc` gives it.
pub fn clean_docstring(text: &str) -> String {
    match text.split_once('\n') {
        Some((first, rest)) => format!("{}\n{}", first.trim_start(), dedent(rest)).trim().to_owned(),
        None => text.trim().to_owned(),
    }
}

/// How a value is written into a text, if that is known.
fn written(value: Value<'_>, language: Language) -> Option<String> {
    let is_python = language == Language::Python;
    Some(match value.data {
        Data::Text(text) => text.to_owned(),
        Data::Number(number) => number.to_string(),
        Data::Bool(flag) if is_python => if flag { "True" } else { "False" }.to_owned(),
        Data::Bool(flag) => flag.to_string(),
        Data::Null if is_python => "None".to_owned(),
        Data::Null => "null".to_owned(),
        Data::List(list) => {
            let mut items = Vec::new();
            for &item in list.items.borrow().iter() {
                items.push(match item.data {
                    Data::Text(text) if is_python => format!("'{text}'"),
                    Data::List(_) => return None,
                    _ => written(item, language)?,
                });
            }
            if is_python { format!("[{}]", items.join(", ")) } else { items.join(",") }
        }
        _ => return None,
    })
}

impl<'a> Evaluator<'a> {
    /// Joins the parts. With an unknown one, the result is a template that keeps the known ones.
    pub fn template(&self, parts: &[Value<'a>], language: Language, at: At<'a>) -> Value<'a> {
        let origin = self.computed(at, parts);
        let (mut pieces, mut text) = (Vec::new(), String::new());
        for &part in parts {
            let inner = match part.as_term() {
                Some(TermKind::Template(inner)) => inner.as_slice(),
                _ => std::slice::from_ref(&part),
            };
            self.spend(inner.len());
            for &piece in inner {
                match written(piece, language) {
                    Some(known) => {
                        self.spend(known.len() / 256);
                        text += &known;
                    }
                    None => pieces.extend([self.text(&std::mem::take(&mut text), origin), piece]),
                }
            }
            if self.is_exhausted() {
                return self.operation("template", parts.to_vec(), at);
            }
        }
        let last = self.text(&text, origin);
        if pieces.is_empty() {
            return last;
        }
        pieces.push(last);
        self.unknown(TermKind::Template(pieces), origin)
    }

    pub(super) fn join(
        &mut self,
        separator: Value<'a>,
        collection: Value<'a>,
        language: Language,
        at: At<'a>,
    ) -> Value<'a> {
        let mut parts = Vec::new();
        for item in self.items(collection) {
            if !parts.is_empty() {
                parts.push(separator);
            }
            parts.push(item);
        }
        let joined = self.template(&parts, language, at);
        Value { origin: self.computed(at, &[collection, joined]), ..joined }
    }

    /// Python's `"%s" % values`, and Go's `Sprintf`.
    pub fn percent_format(&mut self, format: Value<'a>, values: Value<'a>, at: At<'a>) -> Value<'a> {
        let mut given = values.as_items().unwrap_or(vec![values]).into_iter();
        let (mut parts, mut rest) = (Vec::new(), format.as_text().unwrap_or(""));
        while let Some((before, after)) = rest.split_once('%') {
            parts.push(format.with(Data::Text(before)));
            match (after.chars().next(), given.clone().next()) {
                (Some('%'), _) => parts.push(format.with(Data::Text("%"))),
                (Some('s' | 'd' | 'v'), Some(_)) => parts.extend(given.next()),
                (Some('q'), Some(_)) => {
                    let quote = format.with(Data::Text("\""));
                    parts.extend([Some(quote), given.next(), Some(quote)].into_iter().flatten());
                }
                _ => {
                    return self.unknown(
                        TermKind::Template(vec![format, values]),
                        self.computed(at, &[format, values]),
                    );
                }
            }
            rest = &after[1..];
        }
        parts.push(format.with(Data::Text(rest)));
        self.template(&parts, Language::Python, at)
    }

    /// Python's `"{name}".format(…)`.
    fn brace_format(
        &mut self,
        format: Value<'a>,
        arguments: &Arguments<'a>,
        at: At<'a>,
    ) -> Option<Value<'a>> {
        let (mut parts, mut rest, mut next) = (Vec::new(), format.as_text()?, 0);
        while let Some(start) = rest.find(['{', '}']) {
            let (before, from_brace) = rest.split_at(start);
            parts.push(format.with(Data::Text(before)));
            if from_brace.starts_with("{{") || from_brace.starts_with("}}") {
                parts.push(format.with(Data::Text(&from_brace[..1])));
                rest = &from_brace[2..];
                continue;
            }
            let (field, after) = from_brace[1..].split_once('}')?;
            let name = field.split([':', '!']).next()?;
            next += usize::from(name.is_empty());
            parts.push(match name.parse() {
                _ if name.is_empty() => arguments.at(next - 1)?,
                Ok(position) => arguments.at(position)?,
                Err(_) => arguments.stated(name)?,
            });
            rest = after;
        }
        parts.push(format.with(Data::Text(rest)));
        Some(self.template(&parts, Language::Python, at))
    }

    pub(super) fn call_string_method(
        &mut self,
        receiver: Value<'a>,
        name: &str,
        arguments: &Arguments<'a>,
        language: Language,
        at: At<'a>,
    ) -> Option<Value<'a>> {
        let text = receiver.as_text()?;
        let mut inputs = vec![receiver];
        inputs.extend(arguments.values());
        let origin = self.computed(at, &inputs);
        let flag = |holds: bool| Some(Value { data: Data::Bool(holds), origin });
        let argument = |position: usize| arguments.at(position)?.as_text();
        let has_arguments = !arguments.positional.is_empty();
        self.spend(text.len() / 64);
        let result = match name {
            "join" => return Some(self.join(receiver, arguments.at(0)?, language, at)),
            "format" => return self.brace_format(receiver, arguments, at),
            "concat" => return Some(self.template(&inputs, language, at)),
            "slice" | "substring" => return Some(self.slice(receiver, arguments.at(0), arguments.at(1), at)),
            "startswith" | "startsWith" => return flag(text.starts_with(argument(0)?)),
            "endswith" | "endsWith" => return flag(text.ends_with(argument(0)?)),
            "includes" => return flag(text.contains(argument(0)?)),
            "split" | "splitlines" if arguments.positional.len() < 2 => {
                let pieces: Vec<&str> = match name {
                    "splitlines" => text.lines().collect(),
                    _ if has_arguments => {
                        text.split(argument(0).filter(|separator| !separator.is_empty())?).collect()
                    }
                    _ => text.split_whitespace().collect(),
                };
                let items =
                    pieces.into_iter().map(|piece| Value { data: Data::Text(piece), origin }).collect();
                return Some(self.list(items, origin));
            }
            "strip" | "trim" if !has_arguments => text.trim().to_owned(),
            "lstrip" | "trimStart" if !has_arguments => text.trim_start().to_owned(),
            "rstrip" | "trimEnd" if !has_arguments => text.trim_end().to_owned(),
            "strip" | "lstrip" | "rstrip" => {
                let characters: Vec<char> = argument(0)?.chars().collect();
                let start = if name == "rstrip" { text } else { text.trim_start_matches(&characters[..]) };
                if name == "lstrip" { start } else { start.trim_end_matches(&characters[..]) }.to_owned()
            }
            "removeprefix" => text.strip_prefix(argument(0)?).unwrap_or(text).to_owned(),
            "removesuffix" => text.strip_suffix(argument(0)?).unwrap_or(text).to_owned(),
            "lower" | "toLowerCase" => text.to_lowercase(),
            "upper" | "toUpperCase" => text.to_uppercase(),
            "toString" => text.to_owned(),
            "replace" | "replaceAll" => {
                let (from, to) = (argument(0).filter(|from| !from.is_empty())?, argument(1)?);
                self.spend(text.len() / from.len() * to.len() / 64);
                let only_first = name == "replace" && language == Language::TypeScript;
                if self.is_exhausted() {
                    return None;
                }
                text.replacen(from, to, if only_first { 1 } else { usize::MAX })
            }
            _ => return None,
        };
        Some(self.text(&result, origin))
    }
}
