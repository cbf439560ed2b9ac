//! `${…}` in a server's definition, in the forms of Claude Code, VS Code and Cursor.

use std::collections::BTreeMap;
use std::path::{MAIN_SEPARATOR_STR, Path};

use super::secrets::Secrets;
use crate::text::clip;

/// How deep a default may hold further variables.
const MAX_NESTING: usize = 8;

/// A value that VS Code would ask the user for.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Input {
    pub default: Option<String>,
    pub is_password: bool,
}

pub(super) struct Variables<'a> {
    workspace: &'a Path,
    inputs: &'a BTreeMap<String, Input>,
    /// The secrets among the values that were filled in.
    pub secrets: Secrets,
}

fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// The offset of the `}` that ends a variable, given the text after its `${`.
fn closing_brace(text: &str) -> Option<usize> {
    let mut depth = 1;
    for (offset, c) in text.char_indices() {
        match c {
            '{' => depth += 1,
            '}' if depth == 1 => return Some(offset),
            '}' => depth -= 1,
            _ => {}
        }
    }
    None
}

impl<'a> Variables<'a> {
    pub fn new(workspace: &'a Path, inputs: &'a BTreeMap<String, Input>) -> Self {
        Self { workspace, inputs, secrets: Secrets::default() }
    }

    /// A variable with no value is an error: a server without its token may list fewer tools.
    pub fn expand(&mut self, text: &str) -> Result<String, String> {
        self.expand_within(text, MAX_NESTING)
    }

    fn expand_within(&mut self, mut text: &str, nesting: usize) -> Result<String, String> {
        if nesting == 0 {
            return Ok(text.to_owned());
        }
        let mut expanded = String::new();
        while let Some((before, rest)) = text.split_once("${")
            && let Some(end) = closing_brace(rest)
        {
            let variable = &rest[..end];
            expanded += before;
            // What is no variable of a client's, such as `${1}`, is left for a shell.
            expanded += &self.value(variable, nesting)?.unwrap_or_else(|| format!("${{{variable}}}"));
            text = &rest[end + 1..];
        }
        Ok(expanded + text)
    }

    /// `variable` is the text between the braces. `None` if no client knows it.
    fn value(&mut self, variable: &str, nesting: usize) -> Result<Option<String>, String> {
        let (name, default) = match variable.split_once(":-") {
            Some((name, default)) => (name, Some(default)),
            None => (variable, None),
        };
        let name = name.strip_prefix("env:").unwrap_or(name);
        let value = match name.split_once(':') {
            Some(("input", id)) => self.input(id)?,
            Some(("command" | "config" | "workspaceFolder", _)) => {
                return Err(format!("only an editor can fill in `${{{}}}`", clip(name, 60)));
            }
            _ => match self.predefined(name)? {
                Some(value) => value,
                None if is_name(name) => self.environment_variable(name, default, nesting)?,
                None => return Ok(None),
            },
        };
        Ok(Some(value))
    }

    /// The value of a variable that the clients define themselves.
    fn predefined(&self, name: &str) -> Result<Option<String>, String> {
        let path = match name {
            "workspaceFolder" | "workspaceRoot" | "cwd" | "CLAUDE_PROJECT_DIR" | "CLAUDE_PLUGIN_ROOT" => {
                self.workspace.to_owned()
            }
            "workspaceFolderBasename" => self.workspace.file_name().unwrap_or_default().into(),
            "userHome" => std::env::home_dir().ok_or("there is no home folder for `${userHome}`")?,
            "pathSeparator" | "/" => MAIN_SEPARATOR_STR.into(),
            _ => return Ok(None),
        };
        Ok(Some(path.to_string_lossy().into_owned()))
    }

    /// As in a shell, the default also stands in for an empty value.
    fn environment_variable(
        &mut self,
        name: &str,
        default: Option<&str>,
        nesting: usize,
    ) -> Result<String, String> {
        match (std::env::var(name), default) {
            (Ok(value), _) if default.is_none() || !value.is_empty() => {
                self.secrets.add_variable(name, &value);
                Ok(value)
            }
            (_, Some(default)) => self.expand_within(default, nesting - 1),
            (_, None) => Err(format!("the environment variable {} is not set", clip(name, 60))),
        }
    }

    fn input(&mut self, id: &str) -> Result<String, String> {
        let name = id.to_ascii_uppercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let name = format!("TOOLWATCH_INPUT_{name}");
        let input = self.inputs.get(id).cloned().unwrap_or_default();
        let value = std::env::var(&name).ok().or(input.default).ok_or_else(|| {
            format!("an editor would ask for `${{input:{}}}`; set {}", clip(id, 60), clip(&name, 80))
        })?;
        self.secrets.add_variable(if input.is_password { "password" } else { id }, &value);
        Ok(value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn expand(text: &str) -> Result<String, String> {
        let inputs = [("zone".to_owned(), Input { default: Some("eu".to_owned()), is_password: false })];
        Variables::new(Path::new("/work/shop"), &inputs.into()).expand(text)
    }

    #[test]
    fn each_clients_forms_are_filled_in() {
        for (text, expanded) in [
            ("${CARGO_PKG_NAME}/${env:CARGO_PKG_NAME}", "toolwatch/toolwatch"),
            ("${CARGO_PKG_NAME:-other} ${NOT_SET_HERE:-a:b} ${NOT_SET_HERE:-}.", "toolwatch a:b ."),
            ("${NOT_SET_HERE:-${CARGO_PKG_NAME}}", "toolwatch"),
            ("${workspaceFolder} ${workspaceFolderBasename} ${input:zone}", "/work/shop shop eu"),
            ("$HOME ${1} ${name#prefix} ${} ${open", "$HOME ${1} ${name#prefix} ${} ${open"),
        ] {
            assert_eq!(expand(text).as_deref(), Ok(expanded));
        }
    }

    #[test]
    fn a_missing_value_names_what_to_set() {
        for (text, cause) in [
            ("Bearer ${env:NOT_SET_HERE}", "NOT_SET_HERE is not set"),
            ("${input:api-key}", "set TOOLWATCH_INPUT_API_KEY"),
            ("${command:python.interpreterPath}", "only an editor"),
        ] {
            assert!(expand(text).unwrap_err().contains(cause), "{text}");
        }
    }
}
