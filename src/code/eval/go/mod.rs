//! The forms that only Go has: packages, types, structs, several results, and its standard library.
//!
//! A pointer is the value that it points to. A struct is an object whose class is its type.

mod calls;
mod collections;
mod generics;
mod json;
mod ordered_maps;
mod packages;
mod standard;
mod structs;
mod types;

use rustc_hash::{FxHashMap, FxHashSet};

pub use self::json::ENCODED;
use self::packages::Package;
pub use self::structs::lower_first;
pub use self::types::GoType;
use super::{At, Data, Evaluator, Scope, Value};
use crate::code::ast::{Expr, ExprKind};
use crate::code::go_forms::GoForm;

#[derive(Default)]
pub(super) struct GoState<'a> {
    /// By folder.
    packages: FxHashMap<&'a str, Package<'a>>,
    /// The structs whose address was taken, by identity. An assignment does not copy them.
    pointed_to: FxHashSet<usize>,
}

impl<'a> Evaluator<'a> {
    pub(super) fn go_form(
        &mut self,
        form: GoForm,
        operands: &'a [Expr],
        scope: &'a Scope<'a>,
        at: At<'a>,
    ) -> Value<'a> {
        // These decide themselves what is evaluated.
        match (form, operands) {
            (GoForm::Call, [callee, arguments @ ..]) => return self.go_call(callee, arguments, scope, at),
            (GoForm::Composite, [of_type, elements @ ..]) => {
                let of_type = self.eval(of_type, scope);
                return self.composite(of_type, elements, scope, at);
            }
            (GoForm::Method, [receiver, Expr { kind: ExprKind::Function(code), .. }]) => {
                return self.define_method(receiver, code, scope, at);
            }
            _ => {}
        }
        let values: Vec<Value<'a>> = operands.iter().map(|operand| self.eval(operand, scope)).collect();
        let result = match (form, &values[..]) {
            (GoForm::Package, &[path]) => self.go_import(scope.module, path.as_text().unwrap_or(""), at),
            (GoForm::NamedType, &[name, underlying]) => self.named_type(name, underlying, scope, at),
            (GoForm::Select, &[of, name]) => self.select(of, name.as_text().unwrap_or(""), at),
            (GoForm::Index, &[of, ref indices @ ..]) => self.go_index(of, indices, at),
            (GoForm::Tuple, _) => return self.tuple(values, at),
            (GoForm::Results, &[call]) => return self.results(call, at),
            (GoForm::LookUp, &[table, key]) => return self.value_and_presence(table, key, at),
            (GoForm::HasType, &[value, of_type]) => {
                return self.answer(self.has_type(value, of_type), "has type", values, at);
            }
            (GoForm::IsNil, &[value]) => return self.answer(self.is_nil(value), "is nil", values, at),
            (GoForm::Address, &[value]) => self.address_of(value),
            (GoForm::Dereference, &[pointer]) => self.dereference(pointer, at),
            (GoForm::StoreThrough, &[pointer, value]) => self.store_through(pointer, value),
            (GoForm::Copy, &[value]) => return self.assigned_copy(value),
            (GoForm::Zero, &[of_type]) => self.zero(of_type, at),
            (GoForm::Unset, &[of_type]) => self.unset_variable(of_type, at),
            (GoForm::EmbeddedFile, &[name]) => self.embedded_file(name, scope, at),
            (GoForm::Values, &[collection]) => self.range_values(collection, at),
            (GoForm::Pairs, &[collection]) => self.range_pairs(collection, at),
            _ => return self.operation("malformed", values, at),
        };
        self.via(result, at)
    }

    /// The answer to a question about `operands`, or the open question.
    fn answer(
        &self,
        holds: Option<bool>,
        question: &'a str,
        operands: Vec<Value<'a>>,
        at: At<'a>,
    ) -> Value<'a> {
        match holds {
            Some(holds) => Value { data: Data::Bool(holds), origin: self.computed(at, &operands) },
            None => self.operation(question, operands, at),
        }
    }
}
