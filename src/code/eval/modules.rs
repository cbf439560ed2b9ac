//! Imports.

use std::cell::RefCell;

use super::entry_points::EntryPoint;
use super::scope::{Binding, LoadedModule};
use super::value::{Data, Object, Value};
use super::{At, Evaluator};
use crate::code::ast;
use crate::code::resolve::Resolution;
use crate::files::Language;
use crate::text::{FileId, Span};

impl<'a> Evaluator<'a> {
    /// Runs a file's top level, once.
    pub fn load(&mut self, file: FileId) -> Option<&'a LoadedModule<'a>> {
        if let Some(&module) = self.modules.get(&file) {
            return Some(module);
        }
        let source: &'a ast::Module = self.heap.sources.alloc(self.project.module(file)?);
        self.in_isolation(|evaluator| {
            let scope = evaluator.new_scope(None, source);
            let module = &*evaluator.heap.modules.alloc(LoadedModule {
                scope,
                exports: RefCell::default(),
                stars: RefCell::default(),
            });
            evaluator.modules.insert(file, module);
            if source.language == Language::TypeScript {
                let at = evaluator.origin(file.range(Span::default()));
                let exports = evaluator.object(&[], at);
                scope.bind("exports", Binding::Value(exports));
                scope.bind("module", Binding::Value(evaluator.object(&[("exports", exports)], at)));
            }
            evaluator.enter(EntryPoint::Module(file), file.range(Span::default()), |evaluator| {
                evaluator.run(&source.body, scope);
            });
            Some(module)
        })
    }

    /// Notes an import, and runs the module now if that may register tools. Others wait until they are used.
    pub(super) fn announce_import(&mut self, from: &'a ast::Module, specifier: &str, member: Option<&str>) {
        let mut resolutions = vec![self.project.resolve(from, specifier)];
        if let (Language::Python, Some(member)) = (from.language, member) {
            resolutions.push(self.project.resolve(from, &submodule(specifier, member)));
        }
        for resolution in resolutions {
            let Resolution::File(file) = resolution else { continue };
            if file != from.source.file {
                self.used.insert(EntryPoint::Module(file));
            }
            if self.project.runs_on_import(file) {
                self.load(file);
            }
        }
    }

    pub(super) fn import(
        &mut self,
        from: &'a ast::Module,
        specifier: &'a str,
        member: Option<&'a str>,
        at: At<'a>,
    ) -> Value<'a> {
        let module = match self.project.resolve(from, specifier) {
            Resolution::File(file) => self.load(file),
            Resolution::Folder(folder) => {
                let folder = self.text(&folder, at);
                let package = self.operation(PACKAGE, vec![folder], at);
                return member.and_then(|member| self.package_member(package, member, at)).unwrap_or_else(
                    || {
                        if member.is_some() {
                            self.external_member(from.language, specifier, member, at)
                        } else {
                            package
                        }
                    },
                );
            }
            Resolution::External => None,
        };
        let found = match (module, member) {
            (Some(module), Some(member)) => self.member(module, member, at),
            (Some(module), None) => Some(Value { data: Data::Module(module), origin: at }),
            (None, _) => None,
        };
        // A folder of the project may have the name of a package, such as `agents`.
        found.unwrap_or_else(|| self.external_member(from.language, specifier, member, at))
    }

    fn external_member(
        &self,
        language: Language,
        specifier: &'a str,
        member: Option<&'a str>,
        at: At<'a>,
    ) -> Value<'a> {
        let (package, path) = match language {
            Language::Python => specifier.split_once('.').unwrap_or((specifier, "")),
            Language::TypeScript | Language::Go => (specifier, ""),
        };
        match member {
            None | Some("default") => self.external(package, path, at),
            Some(member) if path.is_empty() => self.external(package, member, at),
            Some(member) => self.external(package, self.keep(&format!("{path}.{member}")), at),
        }
    }

    /// What `require` gives.
    pub(super) fn require(&mut self, from: &'a ast::Module, specifier: &'a str, at: At<'a>) -> Value<'a> {
        self.announce_import(from, specifier, None);
        let value = self.import(from, specifier, None, at);
        match value.data {
            Data::Module(module)
                if module.exports.borrow().is_empty() && module.stars.borrow().is_empty() =>
            {
                self.common_js_exports(module).unwrap_or(value)
            }
            _ => value,
        }
    }

    fn common_js_exports(&mut self, module: &'a LoadedModule<'a>) -> Option<Value<'a>> {
        self.variable(module.scope, "module")?.as_object()?.get("exports")
    }

    /// A module of a Python package that has no `__init__.py`.
    pub(super) fn package_member(&mut self, package: Value<'a>, name: &str, at: At<'a>) -> Option<Value<'a>> {
        let super::TermKind::Operation(PACKAGE, operands) = package.as_term()? else { return None };
        self.module_in(operands.first()?.as_text()?, name, at)
    }

    fn module_in(&mut self, folder: &str, name: &str, at: At<'a>) -> Option<Value<'a>> {
        match self.project.python_module_in(folder, name) {
            Resolution::File(file) => Some(Value { data: Data::Module(self.load(file)?), origin: at }),
            Resolution::Folder(folder) => Some(self.operation(PACKAGE, vec![self.text(&folder, at)], at)),
            Resolution::External => None,
        }
    }

    pub(super) fn member(
        &mut self,
        module: &'a LoadedModule<'a>,
        name: &'a str,
        at: At<'a>,
    ) -> Option<Value<'a>> {
        let scope = module.scope;
        let variable = match scope.language() {
            Language::TypeScript => {
                module.exports.borrow().iter().find(|export| export.0 == name).map(|export| export.1)
            }
            Language::Python | Language::Go => Some(name),
        };
        if let Some(value) = variable.and_then(|variable| self.variable(scope, variable)) {
            return Some(value);
        }
        if let Some(value) = self.member_through_stars(module, name, at) {
            return Some(value);
        }
        if scope.language() == Language::TypeScript {
            let exports = self.common_js_exports(module)?;
            let stated = exports.as_object().and_then(|exports| exports.stated(name));
            return stated.or((name == "default").then_some(exports));
        }
        let folder = scope.file().path().strip_suffix("__init__.py")?;
        self.module_in(folder.trim_end_matches('/'), name, at)
    }

    /// A name that no scope has may come from `import *`, or from another file of a Go package.
    pub(super) fn implicit_variable(
        &mut self,
        module: &'a ast::Module,
        name: &'a str,
        at: At<'a>,
    ) -> Option<Value<'a>> {
        if module.language == Language::Go {
            return self.go_variable(module, name, at);
        }
        if module.language != Language::Python {
            return None;
        }
        let loaded = *self.modules.get(&module.source.file)?;
        self.member_through_stars(loaded, name, at)
    }

    fn member_through_stars(
        &mut self,
        module: &'a LoadedModule<'a>,
        name: &'a str,
        at: At<'a>,
    ) -> Option<Value<'a>> {
        // The list is taken out meanwhile, so that modules which import each other end.
        let stars = module.stars.take();
        let (mut found, mut external) = (None, None);
        for &specifier in &stars {
            match self.import(module.scope.module, specifier, None, at).data {
                Data::Module(other) => found = self.member(other, name, at),
                Data::External(_) => external = external.or(Some(specifier)),
                _ => {}
            }
            if found.is_some() {
                break;
            }
        }
        module.stars.replace(stars);
        // Only a class is taken to come from an external `*`, since a name in lower case may be built in.
        let language = module.scope.language();
        let may_be_external = language == Language::TypeScript || name.starts_with(char::is_uppercase);
        match (found, external) {
            (None, Some(specifier)) if may_be_external => {
                Some(self.external_member(language, specifier, Some(name), at))
            }
            _ => found,
        }
    }

    /// All that a TypeScript module exports, as `import * as all` gives it.
    pub(super) fn exports_of(&mut self, module: &'a LoadedModule<'a>, at: At<'a>) -> &'a Object<'a> {
        let all = self.new_object();
        let stars = module.stars.take();
        for &specifier in &stars {
            if let Data::Module(other) = self.import(module.scope.module, specifier, None, at).data {
                all.extend(self.exports_of(other, at));
            }
        }
        module.stars.replace(stars);
        let exports = module.exports.borrow().clone();
        for (name, variable) in exports {
            // A name that is only a type has no value.
            if let Some(value) = self.variable(module.scope, variable)
                && value.as_external().is_none()
            {
                all.set(name, value);
            }
        }
        all
    }
}

/// The operation that stands for a folder of Python modules.
const PACKAGE: &str = "package";

fn submodule(specifier: &str, member: &str) -> String {
    if specifier.ends_with('.') { format!("{specifier}{member}") } else { format!("{specifier}.{member}") }
}
