//! A file of recorded calls. It may be too large to hold, and git may ignore it.

use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Log {
    /// What reports call it.
    pub path: String,
    pub content: LogContent,
}

#[derive(Clone, Debug)]
pub enum LogContent {
    OnDisk(PathBuf),
    Bytes(Arc<[u8]>),
}

impl Log {
    pub fn open(&self) -> io::Result<Box<dyn Read + '_>> {
        Ok(match &self.content {
            LogContent::OnDisk(path) => Box::new(std::fs::File::open(path)?),
            LogContent::Bytes(bytes) => Box::new(&bytes[..]),
        })
    }

    /// Equal for one file under two names.
    pub fn identity(&self) -> PathBuf {
        match &self.content {
            LogContent::OnDisk(path) => path.canonicalize().unwrap_or_else(|_| path.clone()),
            LogContent::Bytes(_) => PathBuf::from(&self.path),
        }
    }
}
