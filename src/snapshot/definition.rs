//! A server as the settings or a client's config write it down, with its variables still in it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::http::parse_header;
use super::pins::{pins_of_command, pins_of_url};
use super::variables::{Input, Variables};
use super::{ConfigFiles, Endpoint, Launch, Server, Transport};
use crate::text::clip;

#[derive(Clone, Default, PartialEq)]
pub(super) struct Definition {
    /// The program and its arguments. Without them, `url` applies.
    pub command: Vec<String>,
    /// `None` removes a variable.
    pub env: Vec<(String, Option<String>)>,
    pub env_file: Option<String>,
    pub cwd: Option<String>,
    pub url: String,
    pub headers: Vec<(String, String)>,
    /// The folder that a client would have open.
    pub workspace: PathBuf,
    pub inputs: BTreeMap<String, Input>,
}

impl Definition {
    /// The versions that it names.
    pub fn pins(&self) -> Vec<String> {
        if self.command.is_empty() { pins_of_url(&self.url) } else { pins_of_command(&self.command) }
    }

    /// Fills in the variables. The error is a cause for the user.
    pub fn resolve(&self, files: &ConfigFiles<'_>) -> Result<Server, String> {
        let mut variables = Variables::new(&self.workspace, &self.inputs);
        let transport = match self.command.split_first() {
            Some((program, arguments)) => {
                Transport::Stdio(self.launch(program, arguments, &mut variables, files)?)
            }
            None => Transport::Http(self.endpoint(&mut variables)?),
        };
        Ok(Server::declared(transport, variables.secrets, self.pins()))
    }

    fn endpoint(&self, variables: &mut Variables<'_>) -> Result<Endpoint, String> {
        let mut headers = Vec::new();
        for (name, value) in &self.headers {
            let header = format!("{name}: {}", variables.expand(value)?);
            if parse_header(&header).is_none() {
                return Err(format!(
                    "HTTP does not allow the name or value of the header `{}`",
                    clip(name, 60)
                ));
            }
            headers.push(header);
        }
        Endpoint::new(&variables.expand(&self.url)?, &headers)
    }

    fn launch(
        &self,
        program: &str,
        arguments: &[String],
        variables: &mut Variables<'_>,
        files: &ConfigFiles<'_>,
    ) -> Result<Launch, String> {
        let cwd = self.cwd.as_deref().unwrap_or(".");
        let folder = self.workspace.join(variables.expand(cwd)?).components().collect::<PathBuf>();
        if !folder.is_dir() {
            return Err(format!("its working directory `{cwd}` does not exist"));
        }
        let mut env = self.read_env_file(variables, files)?;
        for (name, value) in &self.env {
            env.push((name.clone(), value.as_deref().map(|value| variables.expand(value)).transpose()?));
        }
        let mut launch = Launch {
            program: variables.expand(program)?.into(),
            arguments: Vec::new(),
            folder: Some(folder),
            env,
        };
        for argument in arguments {
            launch.arguments.push(variables.expand(argument)?.into());
        }
        Ok(launch)
    }

    /// Such a file is seldom committed. Where it is absent, as in CI, the environment stands in for it.
    fn read_env_file(
        &self,
        variables: &mut Variables<'_>,
        files: &ConfigFiles<'_>,
    ) -> Result<Vec<(String, Option<String>)>, String> {
        let Some(name) = &self.env_file else { return Ok(Vec::new()) };
        let text = files.read(&self.workspace.join(variables.expand(name)?));
        let text = text.map_err(|error| error.in_file(name).to_string())?.unwrap_or_default();
        let mut env = Vec::new();
        for entry in dotenvy::from_read_iter(text.as_bytes()) {
            // The parser's own message quotes the line, which may hold a secret.
            let (key, value) = entry.map_err(|_| {
                format!(
                    "{name}: entry number {} is not of the form NAME=value or NAME='value'",
                    env.len() + 1
                )
            })?;
            env.push((key, Some(value)));
        }
        Ok(env)
    }
}
