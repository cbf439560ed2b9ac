//! What one version of one file holds.

use std::sync::Arc;

use super::{ToolFile, may_hold_tools, shows_signs_of_tools};
use crate::contract::referenced_path;
use crate::error::{Error, ErrorKind};
use crate::files::{Source, is_data_file};

#[derive(Clone)]
pub enum ParseOutcome {
    NoTools,
    /// It has tools, or refers to a list of them.
    Tools(Arc<ToolFile>),
    /// It may hold tools, and they are not judged. The text says why.
    Unread(String),
    /// It is meant to hold tools, and cannot be read.
    Broken(Error),
}

impl ParseOutcome {
    /// `is_included` is whether the settings' `include` names the file.
    pub fn of(source: &Source, is_included: bool) -> Self {
        // Source code has signs of tools and does not parse, so under any other extension a file must parse.
        let is_data = is_data_file(source.path());
        let read = may_hold_tools(source.text()).then(|| ToolFile::read(source, is_included));
        match (read, source.defect()) {
            (Some(Ok(file)), _) => {
                let refers =
                    || file.references.iter().any(|&id| referenced_path(file.node(id).text()).is_some());
                if !file.tools.is_empty() || refers() { Self::Tools(Arc::new(file)) } else { Self::NoTools }
            }
            // Other people's templates are left alone.
            (Some(Err(error)), _)
                if is_data && (error.kind == ErrorKind::Ambiguous || shows_signs_of_tools(source.text())) =>
            {
                Self::Broken(error)
            }
            (_, Some(defect)) if is_data && (defect.kind != ErrorKind::Limit || source.text().is_empty()) => {
                Self::Unread(defect.message.clone())
            }
            _ => Self::NoTools,
        }
    }
}
