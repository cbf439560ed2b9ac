//! The imports of TypeScript and JavaScript: relative paths, a tsconfig's `paths`, and a workspace's packages.
//!
//! A repository has no `node_modules` and no build output, so packages are found by name and lead to their sources.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Resolver;
use crate::code::project::{Project, folders_of, join};
use crate::code::signs;
use crate::files::{SourceKind, beside, file_name, folder_of};
use crate::syntax::{Node, Tree};

const EXTENSIONS: [&str; 8] = ["ts", "tsx", "mts", "cts", "js", "jsx", "mjs", "cjs"];
/// How many tsconfig files may extend each other.
const MAX_EXTENDS: usize = 8;

pub(super) fn read_json(project: &Project<'_>, path: &str) -> Option<Arc<Tree>> {
    if !project.has_file(path) {
        return None;
    }
    project.files.read(path).ok()??.tree().ok()
}

pub(super) fn root_of(tree: &Tree) -> Option<Node<'_>> {
    tree.stream().items().next()
}

/// The source file that a path stands for. `./x.js` may mean `x.ts`.
fn source_at(project: &Project<'_>, path: &str) -> Option<String> {
    if SourceKind::of(path) == SourceKind::Json && matches!(project.files.read(path), Ok(Some(_))) {
        return Some(path.to_owned());
    }
    let stem = match path.rsplit_once('.') {
        Some((stem, extension)) if EXTENSIONS.contains(&extension) => stem.trim_end_matches(".d"),
        _ => path,
    };
    let stems = [stem.to_owned(), join(path, "index")];
    let mut candidates =
        stems.iter().flat_map(|stem| EXTENSIONS.map(|extension| format!("{stem}.{extension}")));
    candidates.find(|candidate| project.has_file(candidate))
}

/// What the `*` of a pattern stands for in `specifier`.
fn match_pattern<'s>(pattern: &str, specifier: &'s str) -> Option<&'s str> {
    match pattern.split_once('*') {
        Some((before, after)) => specifier.strip_prefix(before)?.strip_suffix(after),
        None => (pattern == specifier).then_some(""),
    }
}

fn through_tsconfig(project: &Project<'_>, from: &str, specifier: &str) -> Option<String> {
    let mut configs =
        folders_of(from).flat_map(|folder| ["tsconfig.json", "jsconfig.json"].map(|name| join(folder, name)));
    let mut path = configs.find(|path| project.has_file(path))?;
    for _ in 0..MAX_EXTENDS {
        let tree = read_json(project, &path)?;
        let root = root_of(&tree)?;
        let options = root.map("compilerOptions");
        let base_url = options.and_then(|options| options.str("baseUrl"));
        let under_base = |target: &str| {
            source_at(project, &beside(&path, &format!("{}/{target}", base_url.unwrap_or(".")))?)
        };
        for (pattern, targets) in
            options.and_then(|options| options.map("paths")).into_iter().flat_map(Node::entries)
        {
            let Some(matched) = match_pattern(pattern, specifier) else { continue };
            if let Some(found) =
                targets.items().find_map(|target| under_base(&target.text().replace('*', matched)))
            {
                return Some(found);
            }
        }
        if base_url.is_some()
            && let Some(found) = under_base(specifier)
        {
            return Some(found);
        }
        let parent =
            root.get("extends")?.one_or_many().map(Node::text).find(|parent| parent.starts_with('.'))?;
        path = beside(&path, &format!("{}.json", parent.trim_end_matches(".json")))?;
    }
    None
}

/// The files that a package's `exports` or `imports` give for a key, under any condition.
fn mapped_files(map: Node<'_>, key: &str) -> Vec<String> {
    let has_keys = map.entries().any(|(pattern, _)| pattern.starts_with(['.', '#']));
    let mut targets: Vec<(Node<'_>, &str)> = Vec::new();
    if !has_keys && key == "." {
        targets.push((map, ""));
    }
    targets
        .extend(map.entries().filter_map(|(pattern, target)| Some((target, match_pattern(pattern, key)?))));
    let mut files = Vec::new();
    for (target, matched) in targets {
        let names = target.descendants().filter(|node| node.is_scalar() && !node.is_key());
        files.extend(names.map(|name| name.text().replace('*', matched)));
    }
    files
}

/// `key` is `.`, `./sub/path` or `#alias`.
fn in_package(project: &Project<'_>, folder: &str, key: &str) -> Option<String> {
    let manifest = join(folder, "package.json");
    let tree = read_json(project, &manifest)?;
    let root = root_of(&tree)?;
    let map = root.get(if key.starts_with('#') { "imports" } else { "exports" });
    let mut files = map.map(|map| mapped_files(map, key)).unwrap_or_default();
    if key == "." {
        files.extend(
            ["source", "module", "main"].iter().filter_map(|field| root.str(field)).map(str::to_owned),
        );
    }
    files.extend([key.to_owned(), format!("src/{key}")]);
    for file in files {
        let built = file
            .trim_start_matches("./")
            .split_once('/')
            .filter(|(top, _)| ["dist", "build", "lib", "out"].contains(top));
        let source = built.map(|(_, rest)| {
            format!(
                "src/{}",
                rest.trim_start_matches("esm/").trim_start_matches("cjs/").trim_start_matches("src/")
            )
        });
        for candidate in source.iter().chain([&file]) {
            if let Some(found) = beside(&manifest, candidate).and_then(|path| source_at(project, &path)) {
                return Some(found);
            }
        }
    }
    None
}

fn workspace_packages(project: &Project<'_>) -> FxHashMap<String, String> {
    /// A repository that holds one of these libraries is still read by what is known of the library.
    const LIBRARIES: &[&str] = &[
        "zod",
        "ai",
        "fastmcp",
        "@langchain/core",
        "@openai/agents",
        "@modelcontextprotocol/sdk",
        "@modelcontextprotocol/server",
    ];
    let mut packages = FxHashMap::default();
    for path in project.paths_under("") {
        if file_name(path) != "package.json" || signs::declares_no_tools(path) {
            continue;
        }
        if let Some(tree) = read_json(project, path)
            && let Some(name) = root_of(&tree).and_then(|root| root.str("name"))
            && !LIBRARIES.contains(&name)
        {
            packages.insert(name.to_owned(), folder_of(path).to_owned());
        }
    }
    packages
}

impl Resolver {
    pub(super) fn resolve_node(
        &mut self,
        project: &Project<'_>,
        from: &str,
        specifier: &str,
    ) -> Option<String> {
        if specifier.starts_with('.') {
            return source_at(project, &beside(from, specifier)?);
        }
        if let Some(found) = through_tsconfig(project, from, specifier) {
            return Some(found);
        }
        if specifier.starts_with('#') {
            return in_package(project, project.package_of(from), specifier);
        }
        let parts = if specifier.starts_with('@') { 2 } else { 1 };
        let end = specifier.match_indices('/').nth(parts - 1).map_or(specifier.len(), |(end, _)| end);
        let packages = self.node_packages.get_or_insert_with(|| workspace_packages(project));
        in_package(project, packages.get(&specifier[..end])?, &format!(".{}", &specifier[end..]))
    }
}
