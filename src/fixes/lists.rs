//! Plans edits to the lists of a schema: its types, its values and its required names.

use serde_json::{Value, json};

use super::plan::Plan;
use crate::syntax::Node;
use crate::syntax::edit::{Content, Fresh};

/// For the value of `type` or `enum`.
fn has_null(values: Node<'_>) -> bool {
    values.one_or_many().any(|item| item.is_null() || item.text() == "null")
}

impl<'t> Plan<'_, 't> {
    /// Takes items out of a list and adds others. An alias is replaced by an edited copy of its list, so that
    /// the other uses of its anchor stay as they are.
    pub fn edit_list(&mut self, list: Node<'t>, dropped: &[Node<'t>], added: Vec<Content<'t>>) {
        if !list.is_alias() {
            for &item in dropped {
                self.remove(item);
            }
            for item in added {
                self.insert(list, item);
            }
            return;
        }
        let kept = list.items().filter(|item| !dropped.contains(item)).map(Fresh::Copy);
        let items: Vec<_> = kept.chain(added.into_iter().map(Content::into_value)).collect();
        if items.is_empty() {
            self.remove(list);
        } else {
            self.script
                .replacements
                .insert(list.id, Content::Made { key: None, value: Fresh::List(items), after: None });
        }
    }

    /// Makes the schema accept null as well.
    pub fn allow_null(&mut self, schema: Node<'t>) {
        let null_branch = json!({"type": "null"});
        // Beside a `const`, a wider `type` would not let null in.
        let types = if schema.has("const") { None } else { schema.get("type") };
        if let Some(types) = types {
            self.add_null_type(schema, types);
        } else if let Some(union) = schema.list("anyOf") {
            if !union.items().any(|branch| branch.get("type").is_some_and(has_null)) {
                self.edit_list(union, &[], vec![Content::made(None, null_branch)]);
            }
        } else if !schema.has("enum") {
            let branches = Fresh::List(vec![Fresh::Copy(schema), Fresh::Value(null_branch)]);
            let value = Fresh::Map(vec![("anyOf".to_owned(), branches)]);
            self.script.replacements.insert(schema.id, Content::Made { key: None, value, after: None });
        }
        if let Some(values) = schema.list("enum")
            && !has_null(values)
        {
            self.edit_list(values, &[], vec![Content::made(None, Value::Null)]);
        }
    }

    fn add_null_type(&mut self, schema: Node<'t>, types: Node<'t>) {
        if has_null(types) {
            return;
        }
        if types.is_list() {
            self.edit_list(types, &[], vec![Content::made(None, "null")]);
        } else {
            self.script.put(schema, "type", json!([types.text(), "null"]));
        }
    }
}
