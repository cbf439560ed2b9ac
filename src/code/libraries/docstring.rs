//! Python docstrings in the Google, NumPy and Sphinx styles.

use crate::code::eval::clean_docstring;

const PARAMETER_HEADINGS: &[&str] =
    &["args", "arguments", "parameters", "params", "keyword args", "keyword arguments"];
const RETURN_HEADINGS: &[&str] = &["returns", "return"];
const OTHER_HEADINGS: &[&str] = &[
    "raises",
    "yields",
    "example",
    "examples",
    "note",
    "notes",
    "attributes",
    "warning",
    "warnings",
    "see also",
    "todo",
];

#[derive(Default)]
pub struct Docstring {
    pub whole: String,
    /// The text before the first section.
    pub summary: String,
    pub without_parameters: String,
    pub returns: String,
    parameters: Vec<(String, String)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Section {
    Summary,
    /// Google's `name: text`.
    Parameters,
    /// NumPy's `name : type`, with the text below.
    UnderlinedParameters,
    /// Sphinx's `:param name: text`.
    Field,
    Returns,
    Other,
}

fn indent_of(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

fn is_underline(line: &str) -> bool {
    line.trim().len() >= 3 && line.trim().bytes().all(|byte| byte == b'-')
}

/// The section that this line opens.
fn heading(line: &str, next: &str) -> Option<Section> {
    let is_underlined = is_underline(next);
    let title = if is_underlined { line.trim() } else { line.trim().strip_suffix(':')? }.to_ascii_lowercase();
    if PARAMETER_HEADINGS.contains(&title.as_str()) {
        Some(if is_underlined { Section::UnderlinedParameters } else { Section::Parameters })
    } else if RETURN_HEADINGS.contains(&title.as_str()) {
        Some(Section::Returns)
    } else {
        OTHER_HEADINGS.contains(&title.as_str()).then_some(Section::Other)
    }
}

impl Docstring {
    pub fn parse(written: &str) -> Self {
        let whole = clean_docstring(written);
        let mut docstring = Self::default();
        let lines: Vec<&str> = whole.lines().collect();
        let (mut section, mut entry_indent) = (Section::Summary, None);
        for (position, &line) in lines.iter().enumerate() {
            let opened = heading(line, lines.get(position + 1).unwrap_or(&""));
            if let Some(opened) = opened {
                (section, entry_indent) = (opened, None);
            } else if let Some((field, text)) =
                line.trim().strip_prefix(':').and_then(|rest| rest.split_once(':'))
            {
                section = docstring.add_field(field, text, section);
            } else if !is_underline(line) || section == Section::Summary {
                section = docstring.add_line(line, section, &mut entry_indent);
            }
            if !matches!(section, Section::Parameters | Section::UnderlinedParameters | Section::Field) {
                docstring.without_parameters += &format!("{line}\n");
            }
        }
        Self { whole, ..docstring }
    }

    /// A line of Sphinx. Gives the section that further lines belong to.
    fn add_field(&mut self, field: &str, text: &str, section: Section) -> Section {
        let words: Vec<&str> = field.split_whitespace().collect();
        match words[..] {
            ["param" | "parameter" | "arg" | "argument" | "key" | "keyword", .., name] => {
                self.parameters.push((name.to_owned(), text.trim().to_owned()));
                Section::Field
            }
            ["return" | "returns"] => {
                self.returns += text;
                Section::Returns
            }
            ["type" | "rtype" | "raises" | "raise" | "var", ..] => Section::Other,
            _ => self.add_line(&format!(":{field}:{text}"), section, &mut Some(0)),
        }
    }

    /// `entry_indent` is that of the section's first parameter. Gives the section that the line is in.
    fn add_line(&mut self, line: &str, section: Section, entry_indent: &mut Option<usize>) -> Section {
        let text = line.trim();
        match section {
            Section::Summary => self.summary += &format!("{line}\n"),
            Section::Returns => self.returns += &format!("\n{text}"),
            Section::Other => {}
            _ if text.is_empty() => {}
            Section::Field => self.continue_parameter(text),
            Section::Parameters | Section::UnderlinedParameters => {
                let indent = *entry_indent.get_or_insert(indent_of(line));
                if indent_of(line) < indent {
                    return Section::Other;
                }
                let (head, rest) = text.split_once(':').unwrap_or((text, ""));
                let is_entry = indent_of(line) == indent
                    && (text.contains(':') || section == Section::UnderlinedParameters);
                if !is_entry {
                    self.continue_parameter(text);
                    return section;
                }
                let name = head.split(['(', ' ']).next().unwrap_or(head).trim_matches('*');
                let description = if section == Section::Parameters { rest.trim() } else { "" };
                self.parameters.push((name.to_owned(), description.to_owned()));
            }
        }
        section
    }

    fn continue_parameter(&mut self, text: &str) {
        if let Some((_, description)) = self.parameters.last_mut() {
            *description += &format!("\n{text}");
        }
    }

    pub fn parameter(&self, name: &str) -> Option<&str> {
        let (_, description) = self.parameters.iter().find(|(documented, _)| documented == name)?;
        Some(description.trim()).filter(|text| !text.is_empty())
    }
}
