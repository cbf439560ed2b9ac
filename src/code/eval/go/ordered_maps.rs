//! The ordered maps in which `invopop/jsonschema` keeps a schema's properties. Each is a plain map here.

use crate::code::eval::{At, Data, Evaluator, Value};

/// The entry of a pair that holds the pair after it.
const NEXT: &str = "%next";

impl<'a> Evaluator<'a> {
    pub(super) fn call_map_method(
        &mut self,
        receiver: Value<'a>,
        name: &str,
        arguments: &[Value<'a>],
        at: At<'a>,
    ) -> Option<Value<'a>> {
        let map = receiver.as_object().filter(|map| map.class.is_none())?;
        match (name, arguments) {
            ("Len", []) => self.length(receiver),
            ("Value", &[key]) => Some(self.go_index(receiver, &[key], at)),
            ("Get", &[key])
                if map.stated(key.as_text()?).is_some_and(|value| value.as_object().is_some()) =>
            {
                let found = self.value_and_presence(receiver, key, at).as_items()?;
                Some(self.tuple(found, at))
            }
            ("Set", &[key, value]) => {
                self.store(receiver, key, value);
                Some(value)
            }
            ("Delete", &[key]) => self.remove(map, key.as_text()?),
            ("Next", []) => map.stated(NEXT),
            ("Oldest", []) => {
                let mut next = Value { data: Data::Null, origin: at };
                for unknown in map.unknown_entries.borrow().clone() {
                    next = self.object(&[("Key", unknown), ("Value", unknown), (NEXT, next)], at);
                }
                for (key, entry) in map.to_vec().into_iter().rev() {
                    let key = Value { data: Data::Text(key), origin: entry.key };
                    next = self.object(&[("Key", key), ("Value", entry.value), (NEXT, next)], at);
                }
                Some(next)
            }
            _ => None,
        }
    }
}
