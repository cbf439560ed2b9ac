//! What toolwatch refuses to read, so that no file can exhaust time, memory or the stack.

use crate::error::{Error, ErrorKind};

pub const MAX_FILE_BYTES: usize = 16 * 1024 * 1024;
pub const MAX_DEPTH: usize = 128;
pub const MAX_EXPANDED_NODES: usize = 2_000_000;
/// The limit on nesting is safe on this much, on every platform and in debug builds.
pub const STACK_BYTES: usize = 32 * 1024 * 1024;

pub fn too_large() -> Error {
    Error::new(ErrorKind::Limit, "the file is larger than the limit of 16 MiB")
}

pub fn too_large_together() -> Error {
    Error::new(
        ErrorKind::Limit,
        "with the files that refer to it, the file is larger than the limit of 16 MiB",
    )
}

pub fn too_deep() -> Error {
    Error::new(ErrorKind::Limit, "nesting is deeper than the limit of 128 levels")
}

/// `what` names the things that expand, in the plural.
pub fn expands_too_far(what: &str) -> Error {
    Error::new(ErrorKind::Limit, format!("{what} expand past the limit of 2 million nodes"))
}
