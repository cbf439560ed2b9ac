//! The tools that the evaluator met, and how sure it is that a model is offered each.

use std::cell::{Cell, RefCell};

use rustc_hash::{FxHashMap, FxHashSet};

use super::call::Call;
use super::listings::Listings;
use super::python_names::ServerNames;
use super::servers;
use crate::code::eval::{At, BUILTINS, Data, Evaluator, Object, TermKind, Value};
use crate::text::FileId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    /// It exists, and nothing was seen to use it.
    Declared,
    /// It is in a list or a table.
    Listed,
    /// A server, an agent or a request has it.
    Registered,
}

#[derive(Clone, Copy)]
pub struct Offer<'a> {
    /// An object with a name, a description and a schema, or an unknown value.
    pub tool: Value<'a>,
    /// The name that it is offered under, if that is not its own.
    pub name: Option<Value<'a>>,
    /// The variable that holds it, which names a tool that has no other name.
    pub variable: Option<Value<'a>>,
    pub server: Option<Value<'a>>,
    /// As the settings spell it, where the framework tells.
    pub provider: Option<&'static str>,
    pub standing: Standing,
    pub at: At<'a>,
    /// The run of the evaluator that made it.
    pub run: usize,
}

/// A server that offers the tools of another.
#[derive(Clone, Copy)]
pub struct Mount<'a> {
    pub parent: Value<'a>,
    pub child: Value<'a>,
    pub prefix: Option<Value<'a>>,
}

#[derive(Default)]
pub struct Frameworks<'a> {
    pub offers: RefCell<Vec<Offer<'a>>>,
    /// The offer that declared a tool, by the identity of each value that stands for the tool.
    declarations: RefCell<FxHashMap<usize, usize>>,
    declaring_files: RefCell<FxHashSet<FileId>>,
    pub(super) names: ServerNames<'a>,
    pub listings: Listings<'a>,
    pub mounts: RefCell<Vec<Mount<'a>>>,
    /// The servers, each with the function that answers its `tools/list`.
    list_handlers: RefCell<Vec<(Value<'a>, Value<'a>)>>,
    /// How often tools may have been registered by code that is not seen.
    pub unseen_uses: Cell<usize>,
    /// Whether a server of the `fastmcp` package was met. A server of unknown type is then taken for one.
    pub(super) has_met_fastmcp: Cell<bool>,
}

/// A tool as an object of the evaluator. It has a class, so that any other attribute is unknown and not absent.
pub(super) fn tool_object<'a>(
    evaluator: &Evaluator<'a>,
    entries: &[(&'a str, Option<Value<'a>>)],
    at: At<'a>,
) -> Value<'a> {
    let tool = evaluator.new_instance(Some(evaluator.external("framework", "Tool", at)));
    for &(key, value) in entries {
        if let Some(value) = value {
            tool.set(key, value);
        }
    }
    Value { data: Data::Object(tool), origin: at }
}

impl<'a> Frameworks<'a> {
    fn declaration(&self, value: Value<'a>) -> Option<usize> {
        self.declarations.borrow().get(&value.identity()?).copied()
    }

    /// Without those that their server dropped.
    pub fn kept_offers(&self) -> Vec<Offer<'a>> {
        let mut kept = Vec::new();
        for (position, &offer) in self.offers.borrow().iter().enumerate() {
            if !self.names.is_dropped(position) {
                kept.push(offer);
            }
        }
        kept
    }

    pub(super) fn is_declared(&self, value: Value<'a>) -> bool {
        self.declaration(value).is_some()
    }

    pub fn has_declaration_in(&self, file: FileId) -> bool {
        self.declaring_files.borrow().contains(&file)
    }

    /// Gives the tool back.
    pub(super) fn declare(
        &self,
        evaluator: &Evaluator<'a>,
        tool: Value<'a>,
        provider: Option<&'static str>,
    ) -> Value<'a> {
        let mut offers = self.offers.borrow_mut();
        self.declarations.borrow_mut().extend(tool.identity().map(|identity| (identity, offers.len())));
        self.declaring_files.borrow_mut().insert(tool.origin.range.file);
        let (standing, at, run) = (Standing::Declared, tool.origin, evaluator.run);
        offers.push(Offer { tool, name: None, variable: None, server: None, provider, standing, at, run });
        tool
    }

    /// Declares the tool that a framework makes of `config`, which may itself have been taken for a tool.
    pub(super) fn declare_in_place_of(
        &self,
        evaluator: &Evaluator<'a>,
        config: Value<'a>,
        tool: Value<'a>,
        provider: Option<&'static str>,
    ) -> Value<'a> {
        let position = self.declaration(config).unwrap_or_else(|| {
            self.declare(evaluator, tool, provider);
            self.offers.borrow().len() - 1
        });
        let offer = &mut self.offers.borrow_mut()[position];
        (offer.tool, offer.provider) = (tool, provider);
        for identity in [config, tool].into_iter().filter_map(Value::identity) {
            self.declarations.borrow_mut().insert(identity, position);
        }
        tool
    }

    /// Declares `tool`, for which the project's code holds `instance`.
    pub(super) fn declare_instance(&self, evaluator: &Evaluator<'a>, instance: Value<'a>, tool: Value<'a>) {
        let position = self.offers.borrow().len();
        self.declare(evaluator, tool, None);
        self.declarations.borrow_mut().extend(instance.identity().map(|identity| (identity, position)));
    }

    /// Notes a use of a declared tool. Says whether the value is one.
    pub(super) fn promote(&self, value: Value<'a>, standing: Standing) -> bool {
        let mut is_tool = false;
        for position in value.options().into_iter().filter_map(|option| self.declaration(option)) {
            let offer = &mut self.offers.borrow_mut()[position];
            offer.standing = offer.standing.max(standing);
            is_tool = true;
        }
        is_tool
    }

    /// An MCP server offers the tool.
    pub(super) fn register(&self, evaluator: &Evaluator<'a>, server: Value<'a>, tool: Value<'a>, at: At<'a>) {
        for option in
            tool.options().into_iter().filter(|option| !option.is_nullish() && option.as_bool().is_none())
        {
            let tool =
                self.declaration(option).map_or(option, |position| self.offers.borrow()[position].tool);
            let (server, provider, standing, run) =
                (Some(server), Some("mcp"), Standing::Registered, evaluator.run);
            self.offers.borrow_mut().push(Offer {
                tool,
                name: None,
                variable: None,
                server,
                provider,
                standing,
                at,
                run,
            });
        }
    }

    /// A tool with no name of its own goes by its key in a table.
    pub(super) fn note_keys(&self, evaluator: &Evaluator<'a>, table: &Object<'a>, standing: Standing) {
        if self.declarations.borrow().is_empty() {
            return;
        }
        for (key, entry) in table.to_vec() {
            for option in entry.value.options() {
                let Some(position) = self.declaration(option) else { continue };
                let declared = self.offers.borrow()[position];
                if declared.tool.as_object().is_some_and(|tool| tool.has("name")) {
                    self.promote(option, standing);
                    continue;
                }
                let name = Some(Value { data: Data::Text(key), origin: entry.key });
                self.offers.borrow_mut().push(Offer { name, standing, run: evaluator.run, ..declared });
            }
        }
    }

    pub(super) fn note_variable(&self, name: &'a str, value: Value<'a>, at: At<'a>) {
        if let Some(position) = self.declaration(value) {
            self.offers.borrow_mut()[position]
                .variable
                .get_or_insert(Value { data: Data::Text(name), origin: at });
        }
    }

    /// Counts the calls that may register tools unseen: an import by a computed name, or an unknown function
    /// that is given a server.
    pub(super) fn note_uncertainty(&self, evaluator: &Evaluator<'a>, call: &Call<'a>) {
        let imports = matches!(call.package(), "importlib" | "pkgutil")
            || matches!(call.name, "__import__" | "require");
        let is_computed = match call.receiver.unwrap_or(call.callee).as_term() {
            Some(TermKind::Operation(..) | TermKind::Index(..)) => true,
            Some(TermKind::Call(callee, _)) => {
                matches!(callee.external_name(), Some("import_module" | "require" | "getattr"))
            }
            _ => false,
        };
        if imports
            || (is_computed
                && call.arguments.values().any(|argument| servers::Server::of(evaluator, argument).is_some()))
        {
            self.unseen_uses.set(self.unseen_uses.get() + 1);
        }
    }

    /// A package that is not known may register a tool that it is given.
    pub(super) fn note_handover(&self, call: &Call<'a>) {
        if matches!(call.package(), "" | BUILTINS) {
            return;
        }
        for position in call.arguments.values().filter_map(|argument| self.declaration(argument)) {
            if self.offers.borrow()[position].standing == Standing::Declared {
                self.unseen_uses.set(self.unseen_uses.get() + 1);
            }
        }
    }

    pub(super) fn defer_list_handler(
        &self,
        evaluator: &mut Evaluator<'a>,
        server: Value<'a>,
        handler: Value<'a>,
    ) {
        evaluator.mark_as_handler(handler);
        self.list_handlers.borrow_mut().push((server, handler));
    }

    /// Asks each low-level server for its tools. That comes last, when the project's registries are full.
    /// Says whether there was any.
    pub fn run_list_handlers(&self, evaluator: &mut Evaluator<'a>) -> bool {
        let handlers = self.list_handlers.take();
        for &(server, handler) in &handlers {
            let at = handler.origin;
            evaluator.enter(crate::code::eval::EntryPoint::Handler, at.range, |evaluator| {
                let arguments = handler.as_function().map(|function| evaluator.unknown_arguments(function));
                let answer = evaluator.call(handler, arguments.unwrap_or_default(), at);
                for option in answer.options() {
                    let tools = if option.as_object().is_some() {
                        evaluator.attribute(option, "tools", at)
                    } else {
                        option
                    };
                    for tool in evaluator.items(tools) {
                        self.register(evaluator, server, tool, at);
                    }
                }
            });
        }
        !handlers.is_empty()
    }
}
