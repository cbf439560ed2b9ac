//! Writes edits to the files of a work tree: to all of them or to none, and to no other byte.

mod interrupts;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempPath};

use self::interrupts::Interrupts;
use crate::error::{Error, ErrorKind};
use crate::files::Source;
use crate::text::{BOM, Edit, FileId, SourceChange};

#[derive(Clone, Copy)]
enum FileEncoding {
    /// Also any encoding of single bytes, whose other characters are kept as they are.
    Utf8,
    Utf16Le,
    Utf16Be,
}

/// How many bytes a piece of a file takes in the decoded text, and in the file.
struct Width {
    decoded: usize,
    stored: usize,
}

/// Bytes that are not valid stand in the decoded text as U+FFFD.
const INVALID_WIDTH: usize = char::REPLACEMENT_CHARACTER.len_utf8();

impl FileEncoding {
    /// Also gives the length of the BOM.
    fn of(bytes: &[u8]) -> (Self, usize) {
        match bytes {
            [0xff, 0xfe, ..] => (Self::Utf16Le, 2),
            [0xfe, 0xff, ..] => (Self::Utf16Be, 2),
            _ if bytes.starts_with(BOM.as_bytes()) => (Self::Utf8, BOM.len()),
            _ => (Self::Utf8, 0),
        }
    }

    fn encode(self, text: &str) -> Vec<u8> {
        match self {
            Self::Utf8 => text.as_bytes().to_vec(),
            Self::Utf16Le => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Self::Utf16Be => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }

    /// The smallest pieces of `body`, which is a file without its BOM.
    fn widths(self, body: &[u8]) -> Box<dyn Iterator<Item = Width> + '_> {
        match self {
            Self::Utf8 => Box::new(utf8_widths(body)),
            Self::Utf16Le => Box::new(utf16_widths(body, u16::from_le_bytes)),
            Self::Utf16Be => Box::new(utf16_widths(body, u16::from_be_bytes)),
        }
    }
}

fn utf8_widths(body: &[u8]) -> impl Iterator<Item = Width> {
    body.utf8_chunks().flat_map(|chunk| {
        let valid = chunk.valid().bytes().map(|_| Width { decoded: 1, stored: 1 });
        let stored = chunk.invalid().len();
        valid.chain((stored > 0).then_some(Width { decoded: INVALID_WIDTH, stored }))
    })
}

fn utf16_widths(body: &[u8], read_unit: fn([u8; 2]) -> u16) -> impl Iterator<Item = Width> {
    let units = body.as_chunks().0.iter().map(move |&pair| read_unit(pair));
    char::decode_utf16(units).map(|character| match character {
        Ok(character) => Width { decoded: character.len_utf8(), stored: 2 * character.len_utf16() },
        Err(_) => Width { decoded: INVALID_WIDTH, stored: 2 },
    })
}

/// `edits` are in order, and count the bytes of the decoded text.
fn edit_bytes(bytes: &[u8], edits: &[Edit]) -> Vec<u8> {
    let (encoding, bom_length) = FileEncoding::of(bytes);
    let mut widths = encoding.widths(&bytes[bom_length..]);
    let (mut decoded, mut stored) = (0, bom_length);
    // It only moves forward.
    let mut stored_offset = |offset: usize| {
        while decoded < offset
            && let Some(width) = widths.next()
        {
            decoded += width.decoded;
            stored += width.stored;
        }
        stored
    };
    let (mut edited, mut copied) = (Vec::with_capacity(bytes.len()), 0);
    for edit in edits {
        edited.extend(&bytes[copied..stored_offset(edit.span.start)]);
        edited.extend(encoding.encode(&edit.text));
        copied = stored_offset(edit.span.end);
    }
    edited.extend(&bytes[copied..]);
    edited
}

/// A file whose new content is written, and not yet in its place. Dropping it leaves no trace on disk.
struct StagedFile {
    file: FileId,
    path: PathBuf,
    old_bytes: Vec<u8>,
    /// Closed, since there may be more files than a process can hold open.
    new_content: TempPath,
    /// Present if the file did not exist, and was created empty.
    created: Option<TempPath>,
}

/// `text` is what the edits were made for.
fn stage(root: &Path, file: FileId, edits: &[Edit], text: &str) -> io::Result<StagedFile> {
    let path = root.join(file.path());
    let mut created = None;
    if text.is_empty() && std::fs::File::create_new(&path).is_ok() {
        created = Some(TempPath::try_from_path(&path)?);
    }
    let path = dunce::canonicalize(path)?;
    let old_bytes = std::fs::read(&path)?;
    if Source::from_bytes(&old_bytes, file.path()).text() != text {
        return Err(io::Error::other("it changed while it was being read"));
    }
    let permissions = path.metadata()?.permissions();
    if permissions.readonly() {
        return Err(io::Error::other("the file is read-only"));
    }
    let mut temporary = NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
    temporary.write_all(&edit_bytes(&old_bytes, edits))?;
    temporary.as_file().set_permissions(permissions)?;
    Ok(StagedFile { file, path, old_bytes, new_content: temporary.into_temp_path(), created })
}

fn cannot_write(file: FileId, cause: &dyn std::fmt::Display) -> Error {
    Error::new(ErrorKind::Io, format!("cannot write it, so no file was changed: {cause}"))
        .in_file(file.path())
}

/// Moves each file into its place. If one cannot be moved, the earlier ones get their old bytes back.
fn commit(staged: Vec<StagedFile>) -> Result<(), Error> {
    let mut replaced: Vec<(PathBuf, Vec<u8>)> = Vec::new();
    let mut created_files = Vec::new();
    for StagedFile { file, path, old_bytes, new_content, created } in staged {
        created_files.extend(created);
        if let Err(error) = new_content.persist(&path) {
            let mut cause = error.to_string();
            for (path, old_bytes) in &replaced {
                if std::fs::write(path, old_bytes).is_err() {
                    cause += &format!("; only {} could not be put back", path.display());
                }
            }
            return Err(cannot_write(file, &cause));
        }
        replaced.push((path, old_bytes));
    }
    for path in &mut created_files {
        path.disable_cleanup(true);
    }
    Ok(())
}

/// `text_of` gives the text that each file's edits were made for. A file that is absent has none, and is created.
/// Ctrl-C stops it until the first file is replaced. After that it finishes.
pub(super) fn apply<'t>(
    root: &Path,
    change: &SourceChange,
    text_of: impl Fn(FileId) -> &'t str,
) -> Result<(), Error> {
    let mut interrupts = Interrupts::hold_back()
        .map_err(|error| Error::new(ErrorKind::Io, format!("cannot watch for signals: {error}")))?;
    let mut staged = Vec::new();
    for (&file, edits) in &change.edits {
        staged.push(stage(root, file, edits, text_of(file)).map_err(|cause| cannot_write(file, &cause))?);
        if interrupts.was_received() {
            return Err(Error::new(ErrorKind::Io, "interrupted, so no file was changed"));
        }
    }
    commit(staged)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_edited_bytes_change() {
        let utf16 =
            |text: &str, order: fn(u16) -> [u8; 2]| Vec::from_iter(text.encode_utf16().flat_map(order));
        type Form<'a> = &'a dyn Fn(&str) -> Vec<u8>;
        let forms: [Form<'_>; 5] = [
            &|name| format!("{name} 😀\r\n{name}").into_bytes(),
            &|name| format!("\u{feff}{name} é\n").into_bytes(),
            &|name| [b"caf\xe9 \xf0\x9f ", name.as_bytes(), b" \xff"].concat(),
            &|name| utf16(&format!("\u{feff}{name} 😀 {name}\r\n"), u16::to_le_bytes),
            &|name| utf16(&format!("\u{feff}天 {name}"), u16::to_be_bytes),
        ];
        for form in forms {
            let source = Source::from_bytes(&form("old"), "");
            let edits = source.text().match_indices("old").map(|(at, _)| Edit::new(at, at + 3, "newer"));
            assert_eq!(edit_bytes(&form("old"), &edits.collect::<Vec<_>>()), form("newer"));
        }
    }
}
