//! The calls of TypeScript that work on schemas: TypeBox's, and those that convert or inspect zod's.

use super::call::Call;
use super::offers::Frameworks;
use crate::code::eval::{Arguments, Evaluator, Value};
use crate::code::libraries::{typebox, zod};

pub(super) fn call<'a>(
    _: &Frameworks<'a>,
    evaluator: &mut Evaluator<'a>,
    call: &Call<'a>,
) -> Option<Value<'a>> {
    if let Some(external) = call.external {
        return typebox::call(evaluator, external, &call.arguments, call.at)
            .or_else(|| zod::call_converter(evaluator, external.package, call.name, &call.arguments));
    }
    let schema = call.receiver?;
    if call.name != "toJSONSchema" || !zod::is_schema(schema) {
        return zod::call_inspector(evaluator, schema, call.name);
    }
    let arguments = Arguments::of([&[schema], &call.arguments.positional[..]].concat());
    zod::call_converter(evaluator, "zod", call.name, &arguments)
}
