//! Packages. The files of a folder share their names, and a file is parsed only when it may declare one that is used.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::code::ast::{self, ExprKind, StatementKind};
use crate::code::eval::{At, Evaluator, Scope, TermKind, Value};
use crate::code::go_forms::GoForm;
use crate::code::resolve::Resolution;
use crate::files::Source;
use crate::text::FileId;

/// The operation that stands for a package of the project. Its operand is the folder.
const PACKAGE: &str = "Go package";

const PREDECLARED: &[&str] = &[
    "any",
    "append",
    "bool",
    "byte",
    "cap",
    "clear",
    "close",
    "comparable",
    "copy",
    "delete",
    "error",
    "float32",
    "float64",
    "int",
    "int8",
    "int16",
    "int32",
    "int64",
    "len",
    "make",
    "new",
    "panic",
    "recover",
    "rune",
    "string",
    "uint",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "uintptr",
];

pub(super) struct Package<'a> {
    files: Vec<(FileId, Arc<Source>)>,
    /// The scope of the file that declares each name that was looked for.
    holders: FxHashMap<&'a str, Option<&'a Scope<'a>>>,
}

pub(super) fn folder_of(file: FileId) -> &'static str {
    crate::files::folder_of(file.path())
}

pub(super) fn as_package(value: Value<'_>) -> Option<&str> {
    match value.as_term()? {
        TermKind::Operation(PACKAGE, operands) => operands.first()?.as_text(),
        _ => None,
    }
}

/// Whether a line of the text has the word where a declaration of a package would have it.
fn may_declare(text: &str, word: &str) -> bool {
    let is_word = |character: char| character.is_alphanumeric() || character == '_';
    for start in memchr::memmem::find_iter(text.as_bytes(), word) {
        let (before, after) = (&text[..start], &text[start + word.len()..]);
        if before.ends_with(is_word) || after.starts_with(is_word) {
            continue;
        }
        let before = before.trim_end_matches([' ', '\t']);
        let follows_keyword =
            ["func", "type", "var", "const"].iter().any(|keyword| before.ends_with(keyword));
        // An entry of a group starts its line, a method follows its receiver, and a comma parts several names.
        if follows_keyword || before.ends_with(['\n', ')', ';']) {
            return true;
        }
        let ends_in_assignment = after.trim_start_matches([' ', '\t']).starts_with(['=', ',']);
        let is_first_of_group =
            ["var (", "const (", "type ("].iter().any(|opening| before.ends_with(opening));
        if is_first_of_group || (before.ends_with(',') && (ends_in_assignment || after.starts_with(' '))) {
            return true;
        }
    }
    false
}

fn import_paths(module: &ast::Module) -> Vec<&str> {
    let mut paths = Vec::new();
    for statement in &module.body {
        if let StatementKind::Define { value, .. } = &statement.kind
            && let ExprKind::Go(GoForm::Package, operands) = &value.kind
            && let Some(ExprKind::Text(path)) = operands.first().map(|path| &path.kind)
        {
            paths.push(&**path);
        }
    }
    paths
}

impl<'a> Evaluator<'a> {
    pub(super) fn go_import(&mut self, from: &'a ast::Module, path: &'a str, at: At<'a>) -> Value<'a> {
        match self.project.resolve(from, path) {
            Resolution::Folder(folder) => self.operation(PACKAGE, vec![self.text(&folder, at)], at),
            Resolution::File(_) | Resolution::External => self.external(path, "", at),
        }
    }

    fn package(&mut self, folder: &'a str) -> &mut Package<'a> {
        let project = self.project;
        self.go.packages.entry(folder).or_insert_with(|| {
            let mut files = Vec::new();
            for file in project.go_files_in(folder) {
                if let Ok(Some(source)) = project.files.read(file.path()) {
                    files.push((file, source));
                }
            }
            Package { files, holders: FxHashMap::default() }
        })
    }

    /// The scope of the file that declares a name of the package. A method's name is `Type.Method`.
    fn holder_in(&mut self, folder: &'a str, name: &'a str) -> Option<&'a Scope<'a>> {
        if let Some(&known) = self.package(folder).holders.get(name) {
            return known;
        }
        let word = name.rsplit('.').next().unwrap_or(name);
        if word.is_empty() {
            return None;
        }
        let files = self.package(folder).files.clone();
        self.spend(files.len());
        let mut holder = None;
        for (file, source) in files {
            if !self.modules.contains_key(&file) && !may_declare(source.text(), word) {
                continue;
            }
            let Some(module) = self.load(file) else { continue };
            if declares(module.scope.module, name) {
                holder = Some(module.scope);
                break;
            }
        }
        self.package(folder).holders.insert(name, holder);
        holder
    }

    pub(super) fn package_variable(&mut self, folder: &'a str, name: &'a str) -> Option<Value<'a>> {
        let holder = self.holder_in(folder, name)?;
        self.variable(holder, name)
    }

    /// The scope of another file of the package, if that declares the variable.
    pub(in crate::code::eval) fn go_holder(
        &mut self,
        from: &Scope<'a>,
        name: &'a str,
    ) -> Option<&'a Scope<'a>> {
        self.holder_in(folder_of(from.file()), name)
    }

    /// A name that no scope of the file has.
    pub(in crate::code::eval) fn go_variable(
        &mut self,
        module: &'a ast::Module,
        name: &'a str,
        at: At<'a>,
    ) -> Option<Value<'a>> {
        if PREDECLARED.contains(&name) {
            return None;
        }
        if let Some(value) = self.package_variable(folder_of(module.source.file), name) {
            return Some(value);
        }
        // A package need not have the name of its folder.
        for path in import_paths(module) {
            let package = self.go_import(module, path, at);
            if as_package(package).is_some_and(|folder| self.is_package_named(folder, name)) {
                return Some(package);
            }
        }
        self.dot_imported(module, name, at)
    }

    fn is_package_named(&mut self, folder: &'a str, name: &str) -> bool {
        let Some((_, source)) = self.package(folder).files.first() else { return false };
        let clause = source.text().lines().find_map(|line| line.strip_prefix("package "));
        clause.and_then(|rest| rest.split_whitespace().next()) == Some(name)
    }

    fn dot_imported(&mut self, module: &'a ast::Module, name: &'a str, at: At<'a>) -> Option<Value<'a>> {
        let paths = self.modules.get(&module.source.file)?.stars.borrow().clone();
        let mut external = None;
        for path in paths {
            let package = self.go_import(module, path, at);
            match as_package(package) {
                Some(folder) => {
                    if let Some(value) = self.package_variable(folder, name) {
                        return Some(value);
                    }
                }
                None => external = Some(self.external(path, name, at)),
            }
        }
        external
    }
}

/// Whether the file gives the name to its package. The names of its imports are its own.
fn declares(module: &ast::Module, wanted: &str) -> bool {
    module.body.iter().any(|statement| match &statement.kind {
        StatementKind::Define { name, value } => {
            **name == *wanted && !matches!(value.kind, ExprKind::Go(GoForm::Package, _))
        }
        _ => false,
    })
}
