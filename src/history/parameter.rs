//! One parameter among the changes of its tool. It goes by its path, such as `files[].path`.

use std::sync::Arc;

use crate::analysis::Workspace;
use crate::change::Change;
use crate::checks::FilePair;
use crate::contract::SchemaId;
use crate::dialects::ToolFile;
use crate::diff::Side;
use crate::files::FileTree;
use crate::rules::Rule;

/// What follows `outer` in `path`, if `path` is that parameter or lies inside it.
fn rest_after<'p>(path: &'p str, outer: &str) -> Option<&'p str> {
    let rest = path.strip_prefix(outer)?;
    if rest.is_empty() || rest.starts_with(['.', '[']) { Some(rest) } else { None }
}

/// The path that the parameter had before `changes`, which may have renamed it or the objects around it.
pub(super) fn before(path: &str, changes: &[Change]) -> String {
    // The path of the holder, the old name and the new name.
    let mut renames = Vec::new();
    for change in changes.iter().filter(|change| change.rule == Rule::ParamRenamed && !change.in_output) {
        if let (Some(old_path), Some(old), Some(new)) =
            (&change.param, change.before.as_str(), change.after.as_str())
            && let Some(holder) = old_path.strip_suffix(old)
        {
            renames.push((holder, old, new));
        }
    }
    // A holder goes by its old names, so the outer renames are undone first.
    renames.sort_by_key(|(holder, ..)| holder.len());
    let mut path = path.to_owned();
    for (holder, old, new) in renames {
        if let Some(rest) = rest_after(&path, &format!("{holder}{new}")) {
            path = format!("{holder}{old}{rest}");
        }
    }
    path
}

/// `path` is the parameter's path on the old side of `pair`.
pub(super) fn is_changed_by(path: &str, change: &Change, pair: &FilePair, workspace: &Workspace) -> bool {
    let new_name = change.new_tool.as_ref().unwrap_or(&change.tool);
    let was_declared = || declares(&pair.old, &*workspace.old().files, &change.tool, path);
    let is_declared = || declares(&pair.new, &**workspace.files(), new_name, path);
    let Some(changed) = &change.param else {
        return match change.rule {
            Rule::ToolAdded => is_declared(),
            Rule::ToolRemoved => was_declared(),
            _ => false,
        };
    };
    if rest_after(changed, path).is_some() {
        return true;
    }
    // The parameter may have come, gone or been renamed with an object around it.
    rest_after(path, changed).is_some() && !change.in_output && was_declared() != is_declared()
}

fn declares(file: &Arc<ToolFile>, files: &dyn FileTree, tool: &str, path: &str) -> bool {
    let side = Side::in_tree(file, files);
    let mut namesakes = file.tools.iter().filter(|other| file.name_of(other) == tool);
    namesakes.any(|tool| has_path(&side, side.contract(tool).input, path))
}

fn has_path(side: &Side, schema: SchemaId, path: &str) -> bool {
    if path.is_empty() {
        return true;
    }
    let schema = side.schemas.get(schema);
    if let Some(rest) = path.strip_prefix("[]") {
        return schema.shapes.iter().any(|shape| has_path(side, shape.items, rest));
    }
    let path = path.strip_prefix('.').unwrap_or(path);
    for parameter in schema.parameters() {
        if !parameter.name.is_empty()
            && let Some(rest) = rest_after(path, &parameter.name)
            && has_path(side, parameter.schema, rest)
        {
            return true;
        }
    }
    false
}
