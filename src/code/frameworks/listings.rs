//! What an MCP server offers besides tools: its prompts, its resources and its instructions.

use std::cell::RefCell;

use crate::code::eval::{At, EntryPoint, Evaluator, Value};
use crate::primitive::Primitive;

#[derive(Clone, Copy)]
pub struct Listing<'a> {
    pub primitive: Primitive,
    /// An object with MCP's keys, or an unknown value. A prompt may have an `inputSchema` in place of `arguments`.
    /// Instructions have the server's `name`, and their text as `description`.
    pub entry: Value<'a>,
    pub server: Option<Value<'a>>,
    pub at: At<'a>,
    /// The run of the evaluator that made it.
    pub run: usize,
}

/// One of the lists that a low-level server answers with a function.
#[derive(Clone, Copy)]
pub(super) enum List {
    Prompts,
    Resources,
    ResourceTemplates,
}

impl List {
    fn primitive(self) -> Primitive {
        match self {
            Self::Prompts => Primitive::Prompt,
            Self::Resources | Self::ResourceTemplates => Primitive::Resource,
        }
    }

    /// The keys under which an answer may hold it.
    fn keys(self) -> &'static [&'static str] {
        match self {
            Self::Prompts => &["prompts"],
            Self::Resources => &["resources"],
            Self::ResourceTemplates => &["resourceTemplates", "resource_templates"],
        }
    }
}

struct ListHandler<'a> {
    list: List,
    server: Value<'a>,
    function: Value<'a>,
}

#[derive(Default)]
pub struct Listings<'a> {
    pub all: RefCell<Vec<Listing<'a>>>,
    handlers: RefCell<Vec<ListHandler<'a>>>,
}

impl<'a> Listings<'a> {
    pub(super) fn add(
        &self,
        evaluator: &Evaluator<'a>,
        primitive: Primitive,
        server: Option<Value<'a>>,
        entry: Value<'a>,
        at: At<'a>,
    ) {
        for entry in entry.options() {
            if !entry.is_nullish() && entry.as_bool().is_none() {
                self.all.borrow_mut().push(Listing { primitive, entry, server, at, run: evaluator.run });
            }
        }
    }

    /// `text` is `None` for a server that has no instructions, since it may have had some.
    pub(super) fn add_instructions(
        &self,
        evaluator: &Evaluator<'a>,
        name: Option<Value<'a>>,
        text: Option<Value<'a>>,
        at: At<'a>,
    ) {
        let entry = super::offers::tool_object(evaluator, &[("name", name), ("description", text)], at);
        self.add(evaluator, Primitive::Instructions, None, entry, at);
    }

    pub(super) fn defer_handler(
        &self,
        evaluator: &mut Evaluator<'a>,
        list: List,
        server: Value<'a>,
        function: Value<'a>,
    ) {
        evaluator.mark_as_handler(function);
        self.handlers.borrow_mut().push(ListHandler { list, server, function });
    }

    /// Asks each low-level server for its lists, when the project's registries are full. Says whether there was any.
    pub fn run_handlers(&self, evaluator: &mut Evaluator<'a>) -> bool {
        let handlers = self.handlers.take();
        for handler in &handlers {
            let at = handler.function.origin;
            evaluator.enter(EntryPoint::Handler, at.range, |evaluator| {
                let function = handler.function.as_function();
                let arguments = function.map(|function| evaluator.unknown_arguments(function));
                let answer = evaluator.call(handler.function, arguments.unwrap_or_default(), at);
                for option in answer.options() {
                    for entry in entries_in(evaluator, option, handler.list) {
                        self.add(evaluator, handler.list.primitive(), Some(handler.server), entry, at);
                    }
                }
            });
        }
        !handlers.is_empty()
    }
}

/// An answer is the list itself, or an object that holds it.
fn entries_in<'a>(evaluator: &mut Evaluator<'a>, answer: Value<'a>, list: List) -> Vec<Value<'a>> {
    let Some(object) = answer.as_object() else { return evaluator.items(answer) };
    match list.keys().iter().find_map(|key| object.get(key)) {
        Some(entries) => evaluator.items(entries),
        None => object.unknown_entries.borrow().clone(),
    }
}
