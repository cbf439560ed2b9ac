//! The parts of Go's standard library that code uses to put tools together.

use super::collections::SEQUENCE;
use super::json::ENCODED;
use super::types::GoType;
use crate::code::eval::collections::View;
use crate::code::eval::{Arguments, At, BUILTINS, Data, Evaluator, TermKind, Value};
use crate::files::Language;

/// The entry of a `strings.Builder` that holds what was written to it.
const WRITTEN: &str = "%written";

/// What many packages call a function that gives a pointer to its argument.
const POINTER_HELPERS: &[&str] =
    &["Ptr", "ToPtr", "To", "ToBoolPtr", "BoolPtr", "String", "Bool", "Int", "Int64", "Float", "Float64"];

fn is_bytes(value: Value<'_>) -> bool {
    value.as_text().is_some() || matches!(value.as_term(), Some(TermKind::Operation(ENCODED, _)))
}

impl<'a> Evaluator<'a> {
    pub(super) fn call_standard(
        &mut self,
        callee: Value<'a>,
        arguments: &[Value<'a>],
        at: At<'a>,
    ) -> Option<Value<'a>> {
        let (external, type_argument) = match callee.as_term() {
            Some(TermKind::Index(generic, types)) => {
                (generic.as_external()?, types.as_items()?.first().copied())
            }
            _ => (callee.as_external()?, None),
        };
        match (external.package, external.path, arguments) {
            (BUILTINS, name, _) => self.call_predeclared(name, arguments, at),
            ("bytes" | "slices", "Clone", &[bytes]) if is_bytes(bytes) => Some(bytes),
            ("strings", name, _) => self.call_strings(name, arguments, at),
            ("slices" | "golang.org/x/exp/slices", name, _) => self.call_slices(name, arguments, at),
            ("maps" | "golang.org/x/exp/maps", name, _) => self.call_maps(name, arguments, at),
            ("fmt", "Sprintf", &[format, ref values @ ..]) => self.sprintf(format, values, at),
            ("fmt", "Fprintf", &[builder, format, ref values @ ..]) => {
                let text = self.sprintf(format, values, at)?;
                self.call_standard_method(builder, "WriteString", &[text], at)
            }
            ("fmt", "Sprint", &[value]) | ("strconv", "Itoa", &[value]) => {
                Some(self.template(&[value], Language::Go, at))
            }
            ("encoding/json", "RawMessage", &[json]) if json.is_nullish() => Some(json),
            ("encoding/json", "RawMessage", &[json]) => {
                let value = self.decode_json(json)?;
                Some(self.operation(ENCODED, vec![value], at))
            }
            ("github.com/invopop/jsonschema", "NewProperties", []) => Some(self.object(&[], at)),
            (package, "New", []) if package.contains("ordered-map") => Some(self.object(&[], at)),
            ("k8s.io/utils/ptr", "Deref", &[pointer, default]) if !pointer.is_unknown() => {
                Some(if pointer.is_nullish() { default } else { pointer })
            }
            // A `reflect.Type` is the type itself.
            ("reflect", "TypeFor", []) => type_argument,
            ("reflect", "TypeOf", &[value]) => self.type_of(value),
            (_, name, &[value]) if POINTER_HELPERS.contains(&name) => match value.data {
                Data::Text(_) if matches!(name, "Ptr" | "ToPtr" | "To" | "String") => Some(value),
                Data::Bool(_) | Data::Number(_) => Some(value),
                _ => None,
            },
            _ => None,
        }
    }

    fn sprintf(&mut self, format: Value<'a>, values: &[Value<'a>], at: At<'a>) -> Option<Value<'a>> {
        format.as_text()?;
        let values = self.list(values.to_vec(), at);
        Some(self.percent_format(format, values, at))
    }

    fn call_predeclared(&mut self, name: &str, arguments: &[Value<'a>], at: At<'a>) -> Option<Value<'a>> {
        match (name, arguments) {
            // `append([]byte(nil), json...)` is how bytes are copied.
            ("append", &[slice, added])
                if self.is_nil(slice) == Some(true) && added.as_spread().is_some_and(is_bytes) =>
            {
                added.as_spread()
            }
            ("append", &[slice, ref added @ ..]) => Some(self.append(slice, added, at)),
            ("len", &[value]) if value.is_nullish() => Some(value.with(Data::Number(0.0))),
            ("len", &[value]) => self.length(value),
            ("make", &[of_type, ..]) => match GoType::of(of_type) {
                GoType::Slice(_) | GoType::Map(_) => Some(self.zero(of_type, at)),
                _ => None,
            },
            ("new", &[of_type]) => {
                // Since Go 1.26 it also takes a value.
                let is_type = !matches!(GoType::of(of_type), GoType::Unknown);
                let value = if is_type { self.zero(of_type, at) } else { of_type };
                Some(self.address_of(value))
            }
            ("copy", &[target, source]) if target.as_items().is_some() => {
                Some(self.store_through(target, source))
            }
            ("delete", &[map, key]) => self.remove(map.as_object()?, key.as_text()?),
            _ => None,
        }
    }

    fn call_strings(&mut self, name: &str, arguments: &[Value<'a>], at: At<'a>) -> Option<Value<'a>> {
        let (&first, rest) = arguments.split_first()?;
        // The evaluator knows these by the names of Python's methods.
        let method = match name {
            "Join" => {
                let items = self.slice_items(first);
                return Some(self.join(*rest.first()?, self.list(items, first.origin), Language::Go, at));
            }
            "TrimSpace" if matches!(first.as_term(), Some(TermKind::Template(_))) => return Some(first),
            "TrimSpace" | "Trim" => "strip",
            "TrimLeft" => "lstrip",
            "TrimRight" => "rstrip",
            "TrimPrefix" => "removeprefix",
            "TrimSuffix" => "removesuffix",
            "ToLower" => "lower",
            "ToUpper" => "upper",
            "ReplaceAll" => "replace",
            "HasPrefix" => "startswith",
            "HasSuffix" => "endswith",
            "Contains" => "includes",
            "Split" | "Fields" => "split",
            _ => return None,
        };
        self.call_string_method(first, method, &Arguments::of(rest.to_vec()), Language::Go, at)
    }

    fn call_slices(&mut self, name: &str, arguments: &[Value<'a>], at: At<'a>) -> Option<Value<'a>> {
        let mut items = Vec::new();
        match (name, arguments) {
            // Order is no part of a contract.
            ("Clone" | "Collect" | "Sorted" | "SortedFunc" | "Compact" | "Clip", &[slice, ..]) => {
                items = self.slice_items(slice);
            }
            ("Concat", _) => {
                for &slice in arguments {
                    items.extend(self.slice_items(slice));
                }
            }
            ("DeleteFunc", &[slice, is_unwanted]) => {
                for item in self.slice_items(slice) {
                    let answer = self.call_go_value(is_unwanted, &[item], at);
                    if self.truth(answer) != Some(true) {
                        items.push(item);
                    }
                }
            }
            ("Contains", &[slice, item]) => return Some(item.with(Data::Bool(self.contains(slice, item)?))),
            _ => return None,
        }
        Some(self.list(items, self.computed(at, arguments)))
    }

    fn call_maps(&mut self, name: &str, arguments: &[Value<'a>], at: At<'a>) -> Option<Value<'a>> {
        match (name, arguments) {
            ("Clone", &[map]) => {
                let copy = self.new_object();
                self.spread_into(copy, map);
                Some(map.with(Data::Object(copy)))
            }
            ("Copy", &[target, source]) => {
                self.spread_into(target.as_object()?, source);
                Some(target)
            }
            ("Keys" | "Values", &[map]) => {
                let items = self.map_view(map, if name == "Keys" { View::Keys } else { View::Values })?;
                Some(self.operation(SEQUENCE, vec![self.list(items, at)], at))
            }
            _ => None,
        }
    }

    pub(super) fn call_standard_method(
        &mut self,
        receiver: Value<'a>,
        name: &str,
        arguments: &[Value<'a>],
        at: At<'a>,
    ) -> Option<Value<'a>> {
        if let Some(object) = receiver.as_object()
            && let Some(class) = object.class.and_then(Value::as_external)
            && matches!((class.package, class.path), ("strings", "Builder") | ("bytes", "Buffer"))
        {
            let written = object.get(WRITTEN).unwrap_or(Value { data: Data::Text(""), origin: at });
            if let Some(&added) = arguments.first() {
                object.set(WRITTEN, self.template(&[written, added], Language::Go, at));
            }
            return if name == "Len" { None } else { Some(written) };
        }
        match (name, arguments) {
            // A named string type, whose method nearly always gives the string.
            ("String", []) if receiver.as_text().is_some() => Some(receiver),
            ("CloneSchemas", []) => self.deep_copy(receiver),

            _ if receiver.as_object().is_some() => self.call_map_method(receiver, name, arguments, at),
            _ => self.call_reflection(receiver, name, arguments),
        }
    }

    /// The methods of `reflect.Type` and `reflect.Value` that lead from a handler to the type of its arguments.
    fn call_reflection(
        &mut self,
        receiver: Value<'a>,
        name: &str,
        arguments: &[Value<'a>],
    ) -> Option<Value<'a>> {
        match (GoType::of(receiver), name, arguments) {
            (GoType::Function(parameters, _), "In", &[position]) => {
                parameters.as_items()?.get(position.as_number()? as usize).copied()
            }
            (GoType::Function(_, results), "Out", &[position]) => {
                results.as_items()?.get(position.as_number()? as usize).copied()
            }
            (GoType::Pointer(inner) | GoType::Slice(inner) | GoType::Map(inner), "Elem", []) => Some(inner),
            // The type of a pointer to a struct is the struct's already.
            (GoType::Struct(_), "Elem", []) => Some(receiver),
            (_, "Type", []) => match receiver.as_external_call()? {
                (external, given) if (external.package, external.path) == ("reflect", "ValueOf") => {
                    self.type_of(given.at(0)?)
                }
                _ => None,
            },
            _ => None,
        }
    }
}
