//! What declares or registers a tool in each framework. These files watch the evaluator, and note [`Offer`]s.
//!
//! A project's own wrapper needs no rule: it is evaluated down to a framework's call, or to a value that has a
//! name, a description and a schema.

mod agent_lists;
mod call;
mod go_listings;
mod go_sdk;
mod go_tools;
mod listings;
mod mcp_go;
mod offers;
mod python_agents;
mod python_listings;
mod python_mcp;
mod python_names;
mod python_outputs;
mod servers;
mod shapes;
mod typescript_agents;
mod typescript_listings;
mod typescript_mcp;
mod typescript_schemas;

pub use listings::Listing;
pub use offers::{Frameworks, Offer, Standing};
pub use servers::Server;
pub use shapes::{Definition, Layout};

use self::call::Call;
use super::eval::{Arguments, At, Evaluator, Observer, Value};
use super::libraries::{inspect, zod};
use crate::files::{Language, SourceKind};

/// Gives the call's result, if the call is one that it knows.
type Recogniser = for<'a> fn(&Frameworks<'a>, &mut Evaluator<'a>, &Call<'a>) -> Option<Value<'a>>;

fn recognisers(language: Language) -> &'static [Recogniser] {
    match language {
        Language::Python => {
            &[agent_lists::call, python_listings::call, python_mcp::call, python_agents::call, shapes::call]
        }
        Language::TypeScript => &[
            typescript_schemas::call,
            typescript_agents::call,
            agent_lists::call,
            typescript_listings::call,
            typescript_mcp::call,
        ],
        Language::Go => {
            &[go_tools::infer_schema, go_tools::marshal, go_listings::call, mcp_go::call, go_sdk::call]
        }
    }
}

impl<'a> Observer<'a> for Frameworks<'a> {
    fn call(
        &self,
        evaluator: &mut Evaluator<'a>,
        callee: Value<'a>,
        arguments: &Arguments<'a>,
        at: At<'a>,
    ) -> Option<Value<'a>> {
        if let Some(result) = inspect::call(evaluator, callee, arguments, at) {
            return Some(result);
        }
        let call = Call::of(callee, arguments, at);
        self.note_uncertainty(evaluator, &call);
        let language = SourceKind::of(at.range.file.path()).language()?;
        let result = recognisers(language).iter().find_map(|recognise| recognise(self, evaluator, &call));
        if result.is_none() {
            self.note_handover(&call);
        }
        result
    }

    fn attribute(
        &self,
        evaluator: &mut Evaluator<'a>,
        of: Value<'a>,
        name: &str,
        at: At<'a>,
    ) -> Option<Value<'a>> {
        zod::attribute(evaluator, of, name, at).or_else(|| inspect::attribute(evaluator, of, name, at))
    }

    fn is_instance(&self, evaluator: &mut Evaluator<'a>, value: Value<'a>, class: Value<'a>) -> Option<bool> {
        zod::is_instance(evaluator, value, class)
    }

    fn made(&self, evaluator: &mut Evaluator<'a>, value: Value<'a>) {
        let Some(object) = value.as_object() else { return };
        if object.class.is_some() && go_tools::is_from_go(value) {
            return go_tools::declare_struct(self, evaluator, value);
        }
        match object.class.and_then(Value::as_class) {
            Some(class) => {
                let tool = python_agents::instance(evaluator, value, class)
                    .or_else(|| shapes::instance(evaluator, value, class));
                if let Some(tool) = tool {
                    self.declare_instance(evaluator, value, tool);
                }
            }
            None => {
                shapes::literal(self, evaluator, value);
                self.note_keys(evaluator, object, Standing::Listed);
            }
        }
    }

    fn listed(&self, value: Value<'a>) {
        self.promote(value, Standing::Listed);
        go_tools::list_inner_tools(self, value);
    }

    fn named(&self, name: &'a str, value: Value<'a>, at: At<'a>) {
        self.note_variable(name, value, at);
    }

    fn is_object(&self, value: Value<'a>) -> bool {
        zod::is_schema(value)
            || servers::constructor_of(value).is_some()
            || self.is_declared(value)
            || go_tools::is_object_schema(value)
    }
}
