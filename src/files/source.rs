//! One version of one file. It is parsed when that is first asked for, and once.

use std::sync::{Arc, OnceLock};

use encoding_rs::Encoding;

use crate::error::{Error, ErrorKind};
use crate::limits;
use crate::syntax::{self, Tree};
use crate::text::FileId;

/// What stands in a repository for a file that a filter stores elsewhere or encrypts.
const FILTERED: [&[u8]; 2] = [b"version https://git-lfs", b"\0GITCRYPT"];
const IS_FILTERED: &str =
    "git stores this file through a filter (LFS or git-crypt), so its text is not at hand";

pub struct Source {
    pub file: FileId,
    text: Arc<String>,
    /// Why `text` is not the file's whole content.
    defect: Option<Error>,
    /// The encoding that the file's BOM names, if it has one. `text` is without the BOM.
    bom: Option<&'static Encoding>,
    tree: OnceLock<Result<Arc<Tree>, Error>>,
}

impl Source {
    pub fn new(text: String, path: &str) -> Self {
        let defect = (text.len() > limits::MAX_FILE_BYTES).then(limits::too_large);
        Self { file: FileId::new(path), text: Arc::new(text), defect, bom: None, tree: OnceLock::new() }
    }

    /// UTF-8, or UTF-16 with a BOM.
    pub fn from_bytes(bytes: &[u8], path: &str) -> Self {
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
        if FILTERED.iter().any(|opening| bytes.starts_with(opening)) {
            return Self::with_defect(text.into_owned(), Error::new(ErrorKind::Io, IS_FILTERED), path);
        }
        let first_bad_byte = if is_malformed {
            text.find(['\0', char::REPLACEMENT_CHARACTER])
        } else {
            memchr::memchr(0, text.as_bytes())
        };
        let mut source = Self::new(text.into_owned(), path);
        source.bom = Encoding::for_bom(bytes).map(|(encoding, _)| encoding);
        if let (None, Some(offset)) = (&source.defect, first_bad_byte) {
            let cause = "the file is not UTF-8 text, or UTF-16 with a BOM; save it as UTF-8";
            source.defect = Some(Error::new(ErrorKind::Syntax, cause).at(&source.text, offset));
        }
        source
    }

    /// A file that is already parsed.
    pub fn of_tree(tree: &Arc<Tree>) -> Self {
        Self {
            file: tree.file(),
            text: tree.shared_text(),
            defect: None,
            bom: None,
            tree: Ok(tree.clone()).into(),
        }
    }

    pub fn unreadable(error: Error, path: &str) -> Self {
        Self::with_defect(String::new(), error, path)
    }

    /// `text` stands for the content, as a pointer to it does, and tells one version of the file from another.
    pub fn with_defect(text: String, defect: Error, path: &str) -> Self {
        Self { defect: Some(defect), ..Self::new(text, path) }
    }

    pub fn path(&self) -> &'static str {
        self.file.path()
    }

    /// With a defect, as much as could be made out.
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn defect(&self) -> Option<&Error> {
        self.defect.as_ref()
    }

    pub fn bom(&self) -> Option<&'static Encoding> {
        self.bom
    }

    pub fn tree(&self) -> Result<Arc<Tree>, Error> {
        let parse = || match &self.defect {
            Some(defect) => Err(defect.clone()),
            None => syntax::parse(self.text.clone(), self.path()).map(Arc::new),
        };
        self.tree.get_or_init(parse).clone()
    }

    /// The same content under another path, as a link gives it.
    pub fn seen_at(&self, path: &str) -> Self {
        Self { defect: self.defect.clone(), text: self.text.clone(), ..Self::new(String::new(), path) }
    }

    /// A file with a defect is like no other, since not all of it is known.
    pub fn has_same_text(&self, other: &Source) -> bool {
        std::ptr::eq(self, other)
            || (self.defect.is_none() && other.defect.is_none() && self.text == other.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn utf16_needs_its_bom() {
        for order in [u16::to_le_bytes, u16::to_be_bytes] {
            let read =
                |text: &str| Source::from_bytes(&Vec::from_iter(text.encode_utf16().flat_map(order)), "");
            assert_eq!((read("\u{feff}a: 天😀").text(), read("\u{feff}a: 天😀").defect()), ("a: 天😀", None));
            assert!(read("a: 1").defect().unwrap().message.contains("BOM"));
        }
    }

    #[test]
    fn other_encodings_name_their_line() {
        assert_eq!(Source::from_bytes(b"a: 1\nb: caf\xe9\n", "").defect().unwrap().line, Some(2));
    }
}
