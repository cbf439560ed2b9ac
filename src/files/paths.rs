//! Paths in a file tree. They start at its root, and have `/` between their parts.

const DATA_EXTENSIONS: [&str; 4] = ["yaml", "yml", "json", "jsonc"];

pub fn has_extension(path: &str, extensions: &[&str]) -> bool {
    path.rsplit_once('.')
        .is_some_and(|(_, own)| extensions.iter().any(|known| own.eq_ignore_ascii_case(known)))
}

/// Whether the name says YAML or JSON.
pub fn is_data_file(path: &str) -> bool {
    has_extension(path, &DATA_EXTENSIONS)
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
