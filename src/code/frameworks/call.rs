//! A call that leaves the project, in the one form that `f(g, option)` and `f(option)(g)` share.

use crate::code::eval::{Arguments, At, External, TermKind, Value};

pub struct Call<'a> {
    pub callee: Value<'a>,
    /// For a method of an unknown value.
    pub receiver: Option<Value<'a>>,
    pub external: Option<&'a External<'a>>,
    /// The method, or the last part of the external name.
    pub name: &'a str,
    /// For `f(option)(g)`, those of the first call.
    pub arguments: Arguments<'a>,
    /// The `g` of `f(option)(g)`.
    pub decorated: Option<Value<'a>>,
    pub at: At<'a>,
}

impl<'a> Call<'a> {
    pub fn of(callee: Value<'a>, arguments: &Arguments<'a>, at: At<'a>) -> Self {
        let (callee, arguments, decorated) = match (callee.as_term(), &arguments.positional[..]) {
            (Some(TermKind::Call(factory, options)), &[decorated]) => {
                (*factory, options.clone(), Some(decorated))
            }
            _ => (callee, arguments.clone(), None),
        };
        let external = callee.as_external();
        let (receiver, name) = match callee.as_term() {
            Some(TermKind::Attribute(receiver, name)) => (Some(*receiver), *name),
            _ => (None, external.map_or("", External::name)),
        };
        Self { callee, receiver, external, name, arguments, decorated, at }
    }

    pub fn package(&self) -> &'a str {
        self.external.map_or("", |external| external.package)
    }

    /// The Python function that the call makes a tool of, and the call's other arguments.
    pub fn function_and_options(&self) -> Option<(Value<'a>, Arguments<'a>)> {
        let mut options = self.arguments.clone();
        if let Some(decorated) = self.decorated {
            return Some((decorated, options));
        }
        if let Some(position) =
            options.positional.iter().position(|argument| argument.as_function().is_some())
        {
            return Some((options.positional.remove(position), options));
        }
        let function = ["fn", "func", "function", "coroutine", "name_or_fn"]
            .iter()
            .find_map(|keyword| options.keyword(keyword))?;
        Some((function, options))
    }
}
