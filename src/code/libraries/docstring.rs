//! Python docstrings in the Google, NumPy and Sphinx styles.

use crate::code::eval::clean_docstring;

const PARAMETER_HEADINGS: &[&str] = &[
    "args",
    "arguments",
    "parameters",
    "params",
    "keyword args",
    "keyword arguments",
    "other args",
    "other parameters",
];
const NOTE_HEADINGS: &[&str] = &[
    "attention",
    "caution",
    "danger",
    "error",
    "example",
    "hint",
    "important",
    "note",
    "notes",
    "raise",
    "references",
    "return",
    "see also",
    "tip",
    "todo",
    "warning",
    "warnings",
    "yield",
];
const OTHER_HEADINGS: &[&str] =
    &["raises", "exceptions", "yields", "receives", "examples", "attributes", "methods", "warns"];

/// Which part of a docstring describes the tool.
#[derive(Clone, Copy, PartialEq)]
pub enum Description {
    Absent,
    Whole,
    /// The text before the first section.
    Summary,
    /// As `Summary`, where any heading with an indented block opens a section.
    FirstText,
    /// All text and notes, with the Returns section in XML tags.
    NotesAndReturns,
    /// The text before the first line that starts with one of these.
    Before(&'static [&'static str]),
    /// All but Google's section of parameters.
    WithoutArgs,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Text,
    /// Google's `name: text`.
    Parameters,
    /// NumPy's `name : type`, with the text below.
    UnderlinedParameters,
    /// Sphinx's `:param name: text`.
    Field,
    Returns,
    Note,
    Other,
}

struct Section {
    kind: Kind,
    /// Empty for plain text.
    heading: String,
    lines: Vec<String>,
}

pub struct Docstring {
    whole: String,
    sections: Vec<Section>,
    parameters: Vec<(String, String)>,
}

fn indent_of(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

fn is_underline(line: &str) -> bool {
    line.trim().len() >= 3 && line.trim().bytes().all(|byte| byte == b'-')
}

fn kind_of_heading(title: &str) -> Option<Kind> {
    let title = title.trim().to_ascii_lowercase();
    if PARAMETER_HEADINGS.contains(&title.as_str()) {
        Some(Kind::Parameters)
    } else if title == "returns" {
        Some(Kind::Returns)
    } else if NOTE_HEADINGS.contains(&title.as_str()) {
        Some(Kind::Note)
    } else if OTHER_HEADINGS.contains(&title.as_str()) {
        Some(Kind::Other)
    } else {
        None
    }
}

/// The section that a line such as `:param name: text` opens.
fn sphinx_field(line: &str) -> Option<Section> {
    let (field, text) = line.trim().strip_prefix(':')?.split_once(':')?;
    let words: Vec<&str> = field.split_whitespace().collect();
    let (kind, heading) = match words[..] {
        ["param" | "parameter" | "arg" | "argument" | "key" | "keyword", .., name] => (Kind::Field, name),
        ["return" | "returns"] => (Kind::Returns, ""),
        ["type" | "rtype" | "raises" | "raise" | "var", ..] => (Kind::Other, ""),
        _ => return None,
    };
    Some(Section { kind, heading: heading.to_owned(), lines: vec![text.to_owned()] })
}

/// See [`Docstring::parse`] for `is_strict`.
fn sections(text: &str, is_strict: bool) -> Vec<Section> {
    let lines: Vec<&str> = text.lines().collect();
    let mut sections = Vec::new();
    let mut current = Section { kind: Kind::Text, heading: String::new(), lines: Vec::new() };
    // A Google section ends at the first line that is not indented.
    let mut ends_with_indent = false;
    let mut position = 0;
    while let Some(&line) = lines.get(position) {
        let next = lines.get(position + 1).copied().unwrap_or("");
        let follows_blank = position == 0 || lines[position - 1].trim().is_empty();
        let is_well_formed = follows_blank && indent_of(line) == 0 && next.starts_with([' ', '\t']);
        let google = line.trim().strip_suffix(':').and_then(kind_of_heading);
        let heading = line.trim().to_owned();
        position += 1;

        let opened = if is_underline(next)
            && let Some(kind) = kind_of_heading(line)
        {
            position += 1;
            ends_with_indent = false;
            let kind = if kind == Kind::Parameters { Kind::UnderlinedParameters } else { kind };
            Section { kind, heading, lines: Vec::new() }
        } else if let Some(kind) = google
            && (is_well_formed || !is_strict)
        {
            ends_with_indent = next.starts_with([' ', '\t']);
            Section { kind, heading, lines: Vec::new() }
        } else if let Some(field) = sphinx_field(line) {
            ends_with_indent = false;
            field
        } else if ends_with_indent && !line.is_empty() && indent_of(line) == 0 {
            ends_with_indent = false;
            Section { kind: Kind::Text, heading: String::new(), lines: vec![line.to_owned()] }
        } else {
            current.lines.push(line.to_owned());
            continue;
        };
        sections.push(std::mem::replace(&mut current, opened));
    }
    sections.push(current);
    sections
}

impl Section {
    fn text(&self) -> String {
        clean_docstring(&self.lines.join("\n"))
    }

    fn before_any_heading(&self) -> String {
        let heading = self.lines.windows(3).position(|lines| {
            let title = lines[1].split_once(':').map_or("", |(title, _)| title);
            lines[0].trim().is_empty()
                && title.starts_with(char::is_alphanumeric)
                && title.chars().all(|letter| letter.is_alphanumeric() || " _-".contains(letter))
                && lines[2].starts_with(' ')
        });
        self.lines[..heading.unwrap_or(self.lines.len())].join("\n")
    }

    fn add_parameters(&self, parameters: &mut Vec<(String, String)>) {
        match self.kind {
            Kind::Field => return parameters.push((self.heading.clone(), self.text())),
            Kind::Parameters | Kind::UnderlinedParameters => {}
            _ => return,
        }
        let mut entry_indent = None;
        for line in &self.lines {
            let text = line.trim();
            if text.is_empty() {
                continue;
            }
            let is_outermost = indent_of(line) <= *entry_indent.get_or_insert(indent_of(line));
            let (head, rest) = text.split_once(':').unwrap_or((text, ""));
            let name = head.split(['(', ' ']).next().unwrap_or(head).trim_matches('*').to_owned();
            if is_outermost && self.kind == Kind::UnderlinedParameters {
                parameters.push((name, String::new()));
            } else if is_outermost && text.contains(':') {
                parameters.push((name, rest.trim().to_owned()));
            } else if let Some((_, description)) = parameters.last_mut() {
                description.push('\n');
                description.push_str(text);
            }
        }
    }
}

impl Docstring {
    /// With `is_strict`, a Google heading counts only after a blank line and before an indented one, as in griffe.
    pub fn parse(written: &str, is_strict: bool) -> Self {
        let whole = clean_docstring(written);
        let sections = sections(&whole, is_strict);
        let mut parameters = Vec::new();
        for section in &sections {
            section.add_parameters(&mut parameters);
        }
        Self { whole, sections, parameters }
    }

    pub fn parameter(&self, name: &str) -> Option<&str> {
        let (_, description) = self.parameters.iter().find(|(documented, _)| documented == name)?;
        let description = description.trim();
        if description.is_empty() { None } else { Some(description) }
    }

    pub fn description(&self, part: Description) -> Option<String> {
        let text = match part {
            Description::Absent => return None,
            Description::Whole => self.whole.clone(),
            Description::Summary => self.sections.first()?.lines.join("\n"),
            Description::FirstText => self.sections.first()?.before_any_heading(),
            Description::NotesAndReturns => self.notes_and_returns(),
            Description::Before(headings) => {
                let lines = self.whole.lines().take_while(|line| !starts_with_any(line.trim(), headings));
                lines.collect::<Vec<_>>().join("\n")
            }
            Description::WithoutArgs => self.without_args(),
        };
        Some(text.trim().to_owned())
    }

    fn notes_and_returns(&self) -> String {
        let mut parts = Vec::new();
        for section in &self.sections {
            match section.kind {
                Kind::Text => parts.push(section.lines.join("\n").trim().to_owned()),
                Kind::Note => parts.push(format!("{}\n{}", section.heading, section.text())),
                _ => {}
            }
        }
        let summary = parts.join("\n\n");
        match self.sections.iter().find(|section| section.kind == Kind::Returns) {
            Some(returns) => format!(
                "<summary>{summary}</summary>\n<returns>\n<description>{}</description>\n</returns>",
                returns.text()
            ),
            None => summary,
        }
    }

    /// Only a heading ends the parameters here, and text after them is lost.
    fn without_args(&self) -> String {
        let mut kept = Vec::new();
        let mut is_in_args = false;
        for line in self.whole.lines() {
            if let Some(kind) = line.split_once(':').and_then(|(title, _)| kind_of_heading(title)) {
                is_in_args = kind == Kind::Parameters;
            }
            if !is_in_args {
                kept.push(line);
            }
        }
        kept.join("\n")
    }
}

fn starts_with_any(line: &str, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| line.starts_with(prefix))
}
