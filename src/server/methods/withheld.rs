//! Why a fix is not given, in words for the user.

use std::fmt;

use crate::error::Error;
use crate::text::FileId;

pub(super) enum Withheld {
    /// Every edit that was tried would change more than the finding, or would not clear it.
    NoSafeEdit,
    /// A file that the fix needs cannot be read: invalid settings, say, or text that is not UTF-8.
    Unreadable(Error),
    /// The buffer does not parse, so the findings are those of an earlier text.
    Unparsed(FileId),
    ChangedOnDisk(FileId),
    /// The client cannot create files.
    CannotCreate(FileId),
    /// A text edit cannot say that a restored file is UTF-16.
    WasUtf16(FileId),
}

impl fmt::Display for Withheld {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoSafeEdit => write!(f, "toolwatch has no safe edit for this; make it by hand"),
            Self::Unreadable(error) => write!(f, "{error}"),
            Self::Unparsed(file) => {
                write!(f, "{} cannot be compared as it is now; correct it first", file.path())
            }
            Self::ChangedOnDisk(file) => write!(f, "{} has just changed on disk; try again", file.path()),
            Self::CannotCreate(file) => {
                write!(
                    f,
                    "this editor cannot create {}; open an empty buffer of that name first",
                    file.path()
                )
            }
            Self::WasUtf16(file) => {
                write!(f, "{} was UTF-16, which an edit cannot bring back; use `git restore`", file.path())
            }
        }
    }
}
