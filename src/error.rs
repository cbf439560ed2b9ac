//! Why something could not be compared.

use crate::text::line_number;

/// The class of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The text is not YAML or JSON.
    Syntax,
    /// The text parses, but could mean several things: a duplicate key, say.
    Ambiguous,
    /// The text is too large, too deep, or expands too far.
    Limit,
    /// Neither side holds a tool.
    NoTools,
    /// The settings are wrong.
    Settings,
    /// A file or a repository could not be read or written.
    Io,
    /// A bug in toolwatch.
    Internal,
    /// The command line asks for something that cannot be done.
    Usage,
    /// An MCP server could not be started, or gave no whole answer.
    Server,
}

/// Why something could not be compared. It never means "no changes".
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{message}", self.place())]
#[non_exhaustive]
pub struct Error {
    /// The class of the error.
    pub kind: ErrorKind,
    /// The file at fault, where one is.
    pub file: Option<String>,
    /// The line at fault, counted from 1.
    pub line: Option<usize>,
    /// The cause, for people.
    pub message: String,
}

impl Error {
    /// An error with no file or line.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, file: None, line: None, message: message.into() }
    }

    pub(crate) fn on_line(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }

    /// Puts the error on the line of `text` that holds the byte `offset`.
    pub(crate) fn at(self, text: &str, offset: usize) -> Self {
        self.on_line(line_number(text, offset))
    }

    /// Names the file at fault. An error that already names a file keeps it.
    pub(crate) fn in_file(mut self, file: &str) -> Self {
        if self.file.is_none() && !file.is_empty() {
            self.file = Some(file.to_owned());
        }
        self
    }

    /// Says that the fault is in the baseline's copy of the file.
    pub(crate) fn in_baseline(self, baseline: &str) -> Self {
        Self { message: format!("in the baseline ({baseline}): {}", self.message), ..self }
    }

    fn place(&self) -> String {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => format!("{file}:{line}: "),
            (Some(file), None) => format!("{file}: "),
            (None, Some(line)) => format!("line {line}: "),
            (None, None) => String::new(),
        }
    }
}
