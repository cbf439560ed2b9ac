//! The major version of a library that a project uses, where that changes what a model is sent.

use super::node::{read_json, root_of};
use crate::code::project::{Project, join};
use crate::files::{Language, SourceKind};
use crate::text::FileId;

/// What the manifests in `folder` say. `file` tells the language.
pub(super) fn stated_in(project: &Project<'_>, folder: &str, file: FileId, package: &str) -> Option<u32> {
    if SourceKind::of(file.path()).language() == Some(Language::TypeScript) {
        return in_package_json(project, folder, package).or_else(|| in_node_lock(project, folder, package));
    }
    for name in ["uv.lock", "poetry.lock", "pyproject.toml", "requirements.txt"] {
        let path = join(folder, name);
        if !project.has_file(&path) {
            continue;
        }
        let Ok(Some(source)) = project.files.read(&path) else { continue };
        let version = if name.ends_with(".lock") {
            locked(source.text(), package)
        } else {
            required(source.text(), package)
        };
        if version.is_some() {
            return version;
        }
    }
    None
}

fn in_package_json(project: &Project<'_>, folder: &str, package: &str) -> Option<u32> {
    let tree = read_json(project, &join(folder, "package.json"))?;
    let root = root_of(&tree)?;
    let lists = ["dependencies", "devDependencies", "peerDependencies", "catalog"];
    let range = lists.into_iter().find_map(|key| root.map(key)?.str(package))?;
    first_number(range.rsplit("||").next()?)
}

/// For a package that comes with another, or whose version is in a catalogue of pnpm.
fn in_node_lock(project: &Project<'_>, folder: &str, package: &str) -> Option<u32> {
    if !project.has_file(&join(folder, "package.json")) {
        return None;
    }
    // Each file, with the text that comes before the version.
    let places = [
        ("package-lock.json", format!("\"node_modules/{package}\": {{")),
        ("pnpm-workspace.yaml", format!("\n  {package}:")),
        ("pnpm-lock.yaml", format!("\n  {package}@")),
        ("bun.lock", format!("\"{package}\": [\"{package}@")),
        ("yarn.lock", format!("\n{package}@")),
    ];
    for (name, before) in places {
        if let Ok(Some(source)) = project.files.read(&join(folder, name))
            && let Some((_, rest)) = source.text().split_once(&before)
        {
            return first_number(rest);
        }
    }
    None
}

fn first_number(text: &str) -> Option<u32> {
    text.split(|character: char| !character.is_ascii_digit()).find(|digits| !digits.is_empty())?.parse().ok()
}

fn locked(lock: &str, package: &str) -> Option<u32> {
    let name = format!("name = \"{package}\"");
    first_number(lock.lines().skip_while(|line| *line != name).nth(1)?)
}

/// The newest version that a requirement allows. `None` if it has no upper limit.
fn required(manifest: &str, package: &str) -> Option<u32> {
    let pattern = format!(r#"(?m)(?:^|["']){package}(?:\[[^\]]*\])?\s*((?:=\s*["'])?[=~^<>][^"'\n;#]*)"#);
    let requirement = regex::Regex::new(&pattern).ok()?.captures(manifest)?.get(1)?.as_str();
    if let Some((_, limit)) = requirement.split_once('<') {
        let major = first_number(limit)?;
        let is_whole = !limit.starts_with('=') && limit.trim().split('.').skip(1).all(|part| part == "0");
        return Some(if is_whole { major.saturating_sub(1) } else { major });
    }
    if requirement.contains('>') { None } else { first_number(requirement) }
}
