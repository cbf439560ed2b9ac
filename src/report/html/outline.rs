//! A whole tool: alone, or its old and its new version side by side.

use super::page::{escape, marked};
use crate::change::Change;
use crate::diff::{Outline, OutlinedParameter};
use crate::rules::Rule;

pub(super) const BEFORE_AND_AFTER: [&str; 2] = ["Before", "After"];
const CUT: &str = "<p class=\"quiet\">Further parameters are too many or too deep to list.</p>\n";

/// A parameter's name, type, description and constraints, as text or as HTML.
type Fields = [String; 4];

fn fields_of(parameter: &OutlinedParameter) -> Fields {
    let status = if parameter.is_required { "required" } else { "optional" };
    let kind = format!("{}, {status}", parameter.types);
    [parameter.path.clone(), kind, parameter.description.clone(), parameter.constraints.join(" · ")]
}

fn parameter_html([name, kind, description, constraints]: &Fields) -> String {
    let mut html = format!("<div><code>{name}</code> <span class=\"quiet\">{kind}</span></div> <div>");
    if !description.is_empty() {
        html += &format!("<p dir=\"auto\">{description}</p>");
    }
    if !constraints.is_empty() {
        html += &format!("<p class=\"constraints\">{constraints}</p>");
    }
    html + "</div>"
}

pub(super) fn alone(outline: &Outline) -> String {
    let mut html = String::new();
    if !outline.description.is_empty() {
        html += &format!("<p dir=\"auto\">{}</p>\n", escape(&outline.description));
    }
    if !outline.parameters.is_empty() {
        html += "<ul class=\"parameters\">\n";
        for parameter in &outline.parameters {
            html +=
                &format!("<li>{}</li>\n", parameter_html(&fields_of(parameter).map(|text| escape(&text))));
        }
        html += "</ul>\n";
    }
    if outline.is_cut {
        html += CUT;
    }
    if !outline.hints.is_empty() {
        html += &format!("<p class=\"constraints\">{}</p>\n", escape(&outline.hints.join(" · ")));
    }
    html
}

/// One row of the two columns. `old` and `new` are HTML, and are empty for what a side does not have.
pub(super) fn row(class: &str, [old_label, new_label]: [&str; 2], old: &str, new: &str) -> String {
    let cell = |side: &str, label: &str, html: &str| {
        let html = if html.is_empty() { "<span class=\"absent\">none</span>" } else { html };
        format!(
            "<div class=\"{side}\"><span class=\"label\">{label}</span> <div dir=\"auto\">{html}</div></div>"
        )
    };
    format!(
        "<div class=\"sides {class}\">{}{}</div>\n",
        cell("old", old_label, old),
        cell("new", new_label, new)
    )
}

fn row_of_texts(old: &str, new: &str) -> String {
    if old.is_empty() && new.is_empty() {
        return String::new();
    }
    let [old_html, new_html] = marked(old, new);
    row(if old == new { "same" } else { "" }, BEFORE_AND_AFTER, &old_html, &new_html)
}

fn row_of_parameters(old: Option<&OutlinedParameter>, new: Option<&OutlinedParameter>) -> String {
    let [old_fields, new_fields] = [old, new].map(|side| side.map(fields_of).unwrap_or_default());
    let (mut old_html, mut new_html) = (Fields::default(), Fields::default());
    for index in 0..old_fields.len() {
        [old_html[index], new_html[index]] = marked(&old_fields[index], &new_fields[index]);
    }
    let old_cell = if old.is_some() { parameter_html(&old_html) } else { String::new() };
    let new_cell = if new.is_some() { parameter_html(&new_html) } else { String::new() };
    row(if old == new { "same" } else { "" }, BEFORE_AND_AFTER, &old_cell, &new_cell)
}

/// The path that the parameter has after `changes`.
fn new_path(old_path: &str, changes: &[&Change]) -> String {
    let mut renames: Vec<_> = changes.iter().filter(|change| change.rule == Rule::ParamRenamed).collect();
    // Each rename goes by old names, so the innermost is applied first.
    renames.sort_by_key(|change| std::cmp::Reverse(change.param.as_ref().map(String::len)));
    let mut path = old_path.to_owned();
    for change in renames {
        if let (Some(renamed), Some(old), Some(new)) =
            (&change.param, change.before.as_str(), change.after.as_str())
            && let Some(holder) = renamed.strip_suffix(old)
            && let Some(rest) = path.strip_prefix(renamed)
            && (rest.is_empty() || rest.starts_with(['.', '[']))
        {
            path = format!("{holder}{new}{rest}");
        }
    }
    path
}

/// `changes` are those of the tool, and tell which parameters are renamed.
pub(super) fn side_by_side(old: &Outline, new: &Outline, changes: &[&Change]) -> String {
    let mut html = row_of_texts(&old.description, &new.description);
    let mut added: Vec<&OutlinedParameter> = new.parameters.iter().collect();
    for parameter in &old.parameters {
        let path = new_path(&parameter.path, changes);
        let position = added.iter().position(|other| other.path == path);
        html += &row_of_parameters(Some(parameter), position.map(|position| added.remove(position)));
    }
    for parameter in added {
        html += &row_of_parameters(None, Some(parameter));
    }
    html += &row_of_texts(&old.hints.join(" · "), &new.hints.join(" · "));
    if old.is_cut || new.is_cut {
        html += CUT;
    }
    html
}
