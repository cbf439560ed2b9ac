//! Writes edits to the files of a work tree: to all of them or to none, and to no other byte.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempPath};

use crate::error::{Error, ErrorKind};
use crate::files::Source;
use crate::text::{BOM, Edit, FileId, SourceChange};

type Encoder = fn(&str) -> Vec<u8>;

/// The file's characters, each as its length in the decoded text and in `bytes`. A BOM has no
/// length in the text, and bytes that are not valid stand there as U+FFFD.
fn widths(bytes: &[u8]) -> (Box<dyn Iterator<Item = (usize, usize)> + '_>, Encoder) {
    const INVALID: usize = char::REPLACEMENT_CHARACTER.len_utf8();
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        let characters = char::decode_utf16(bytes[2..].as_chunks().0.iter().map(move |&pair| unit(pair)));
        let widths = characters.map(|c| c.map_or((INVALID, 2), |c| (c.len_utf8(), 2 * c.len_utf16())));
        Box::new([(0, 2)].into_iter().chain(widths))
    };
    match bytes {
        [0xff, 0xfe, ..] => {
            (utf16(u16::from_le_bytes), |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect())
        }
        [0xfe, 0xff, ..] => {
            (utf16(u16::from_be_bytes), |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect())
        }
        _ => {
            let body = bytes.strip_prefix(BOM.as_bytes()).unwrap_or(bytes);
            let widths = body.utf8_chunks().flat_map(|chunk| {
                let invalid = (!chunk.invalid().is_empty()).then_some((INVALID, chunk.invalid().len()));
                std::iter::repeat_n((1, 1), chunk.valid().len()).chain(invalid)
            });
            (Box::new([(0, bytes.len() - body.len())].into_iter().chain(widths)), |text| {
                text.as_bytes().to_vec()
            })
        }
    }
}

/// `edits` are in order, and count the bytes of the decoded text.
fn edit_bytes(bytes: &[u8], edits: &[Edit]) -> Vec<u8> {
    let (widths, encode) = widths(bytes);
    let (mut widths, mut decoded, mut raw) = (widths.peekable(), 0, 0);
    let mut in_file = |offset: usize| {
        while let Some((own, stored)) = widths.next_if(|(own, _)| decoded + own <= offset) {
            (decoded, raw) = (decoded + own, raw + stored);
        }
        raw
    };
    let (mut edited, mut copied) = (Vec::with_capacity(bytes.len()), 0);
    for edit in edits {
        edited.extend(&bytes[copied..in_file(edit.span.start)]);
        edited.extend(encode(&edit.text));
        copied = in_file(edit.span.end);
    }
    edited.extend(&bytes[copied..]);
    edited
}

/// New content in a temporary file beside `path`.
fn stage(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let permissions = path.metadata()?.permissions();
    if permissions.readonly() {
        return Err(io::Error::other("the file is read-only"));
    }
    let mut staged = NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    staged.write_all(bytes)?;
    staged.as_file().set_permissions(permissions)?;
    Ok(staged)
}

/// `text_of` gives the text that each file's edits were made for. A file that is absent has none, and is created.
pub(super) fn apply<'t>(
    root: &Path,
    change: &SourceChange,
    text_of: impl Fn(FileId) -> &'t str,
) -> Result<(), Error> {
    let failure = |file: FileId, cause: &dyn std::fmt::Display| {
        Error::new(ErrorKind::Io, format!("cannot write it, so no file was changed: {cause}"))
            .in_file(file.path())
    };
    let (mut staged, mut created) = (Vec::new(), Vec::new());
    for (&file, edits) in &change.edits {
        let mut prepare = || {
            // It is deleted again when this is dropped.
            if text_of(file).is_empty() && std::fs::File::create_new(root.join(file.path())).is_ok() {
                created.push(TempPath::try_from_path(root.join(file.path()))?);
            }
            let path = dunce::canonicalize(root.join(file.path()))?;
            let bytes = std::fs::read(&path)?;
            if Source::from_bytes(&bytes, file.path()).text() != text_of(file) {
                return Err(io::Error::other("it changed while it was being read"));
            }
            // Closed, since there may be more files than a process can hold open.
            Ok((file, stage(&path, &edit_bytes(&bytes, edits))?.into_temp_path(), path, bytes))
        };
        staged.push(prepare().map_err(|cause| failure(file, &cause))?);
    }
    let mut written: Vec<(PathBuf, Vec<u8>)> = Vec::new();
    for (file, new, path, old) in staged {
        if let Err(cause) = new.persist(&path) {
            let kept = written.iter().filter(|(path, old)| std::fs::write(path, old).is_err());
            let kept: String =
                kept.map(|(path, _)| format!("; only {} could not be put back", path.display())).collect();
            return Err(failure(file, &format!("{cause}{kept}")));
        }
        written.push((path, old));
    }
    created.iter_mut().for_each(|path| path.disable_cleanup(true));
    Ok(())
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
