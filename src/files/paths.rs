//! Paths in a file tree. They start at its root, and have `/` between their parts.

pub fn has_extension(path: &str, extensions: &[&str]) -> bool {
    path.rsplit_once('.')
        .is_some_and(|(_, own)| extensions.iter().any(|known| own.eq_ignore_ascii_case(known)))
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn is_under(path: &str, folder: &str) -> bool {
    folder.is_empty()
        || path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// `relative` as seen from the folder of `file`. `None` if it leads out of the tree.
pub fn beside(file: &str, relative: &str) -> Option<String> {
    let mut parts: Vec<&str> = file.split('/').collect();
    parts.pop();
    for part in relative.strip_prefix('/').is_none().then_some(relative)?.split('/') {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop()?,
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// Whether the file lies in a folder of tests or fixtures.
pub fn is_test_file(path: &str) -> bool {
    const FOLDERS: [&str; 6] = ["test", "tests", "testdata", "test_data", "fixture", "fixtures"];
    let mut folders = path.rsplit('/').skip(1);
    folders.any(|folder| FOLDERS.iter().any(|known| folder.trim_matches('_').eq_ignore_ascii_case(known)))
}
