//! Edits to the lists of a schema: its types, its values and its required names.

use serde_json::{Value, json};

use super::plan::Plan;
use crate::syntax::Node;
use crate::syntax::edit::{Content, Fresh};

impl<'t> Plan<'_, 't> {
    /// Adds items to a list. An alias gives way to a list of its own, so that its anchor's other uses stay.
    pub fn edit_list(&mut self, list: Node<'t>, dropped: &[Node<'t>], added: Vec<Content<'t>>) {
        if !list.is_alias() {
            dropped.iter().for_each(|&item| self.remove(item));
            return added.into_iter().for_each(|item| self.insert(list, item));
        }
        let kept = list.items().filter(|item| !dropped.contains(item)).map(Fresh::Copy);
        let items: Vec<_> = kept.chain(added.into_iter().map(Content::into_value)).collect();
        if items.is_empty() {
            return self.remove(list);
        }
        let own = Content::Made { key: None, value: Fresh::List(items), after: None };
        self.script.replacements.insert(list.id, own);
    }

    pub fn allow_null(&mut self, schema: Node<'t>) {
        let has_null =
            |list: Node<'_>| list.one_or_many().any(|item| item.is_null() || item.text() == "null");
        let null = json!({"type": "null"});
        match (schema.get("type").filter(|_| !schema.has("const")), schema.list("anyOf")) {
            (Some(stated), _) if has_null(stated) => {}
            (Some(stated), _) if stated.is_list() => {
                self.edit_list(stated, &[], vec![Content::made(None, "null")])
            }
            (Some(stated), _) => self.script.put(schema, "type", json!([stated.text(), "null"])),
            (None, Some(union)) if union.items().any(|branch| branch.get("type").is_some_and(has_null)) => {}
            (None, Some(union)) => self.edit_list(union, &[], vec![Content::made(None, null)]),
            (None, None) if schema.has("enum") => {}
            (None, None) => {
                let branches = Fresh::List(vec![Fresh::Copy(schema), Fresh::Value(null)]);
                let value = Fresh::Map(vec![("anyOf".to_owned(), branches)]);
                self.script.replacements.insert(schema.id, Content::Made { key: None, value, after: None });
                return;
            }
        }
        if let Some(values) = schema.list("enum").filter(|&values| !has_null(values)) {
            self.edit_list(values, &[], vec![Content::made(None, Value::Null)]);
        }
    }
}
