//! TOML's four kinds of collection as one list of entries, to be taken apart and put together again.

use toml_edit::{Array, Decor, Item, Key, RawString, Value};

pub(super) struct Entry {
    /// `None` in an array.
    key: Option<Key>,
    pub item: Item,
    is_inserted: bool,
}

/// The white space between the brackets of an inline table or an array, as it was before the edit.
#[derive(Default)]
pub(super) struct Spacing {
    before_first: Option<String>,
    before_others: Option<String>,
    after_last: Option<String>,
}

fn text_of(raw: Option<&RawString>) -> Option<&str> {
    raw?.as_str()
}

impl Entry {
    pub fn inserted(key: Option<Key>, item: Item) -> Self {
        Self { key, item, is_inserted: true }
    }

    pub fn rename(&mut self, name: &str) {
        if let Some(key) = &mut self.key {
            *key = Key::new(name)
                .with_leaf_decor(key.leaf_decor().clone())
                .with_dotted_decor(key.dotted_decor().clone());
        }
    }

    pub fn set_item(&mut self, item: Item) {
        // A key is spaced in one way before `=`, and in another in a header.
        if item.is_value() != self.item.is_value()
            && let Some(key) = &mut self.key
        {
            key.leaf_decor_mut().clear();
        }
        self.item = item;
    }

    /// Where the comments and the white space before the entry are kept.
    fn leading_decor(&mut self) -> Option<&mut Decor> {
        match (&mut self.key, &mut self.item) {
            (_, Item::Table(table)) => Some(table.decor_mut()),
            (_, Item::ArrayOfTables(tables)) => Some(tables.get_mut(0)?.decor_mut()),
            (Some(key), _) => Some(key.leaf_decor_mut()),
            (None, Item::Value(value)) => Some(value.decor_mut()),
            (None, Item::None) => None,
        }
    }

    fn text_before(&mut self) -> Option<String> {
        text_of(self.leading_decor()?.prefix()).map(str::to_owned)
    }

    pub fn drop_comments_above(&mut self, is_dropped: impl Fn(&str) -> bool) {
        let (Some(before), Some(decor)) = (self.text_before(), self.leading_decor()) else { return };
        let lines = before.split_inclusive('\n');
        let kept = lines.filter(|line| !(line.trim().starts_with('#') && is_dropped(line.trim())));
        decor.set_prefix(kept.collect::<String>());
    }
}

/// The line break and the indentation of a gap, without its comments.
fn without_comments(gap: &str) -> String {
    gap[gap.rfind('\n').unwrap_or(0)..].to_owned()
}

/// Empties a collection.
pub(super) fn take(collection: &mut Item) -> (Vec<Entry>, Spacing) {
    let mut entries = Vec::new();
    let mut push = |key, item| entries.push(Entry { key, item, is_inserted: false });
    match collection {
        Item::ArrayOfTables(tables) => {
            for table in std::mem::take(tables) {
                push(None, Item::Table(table));
            }
        }
        Item::Value(Value::Array(items)) => {
            for value in items.iter() {
                push(None, Item::Value(value.clone()));
            }
            items.clear();
        }
        _ => {
            if let Some(table) = collection.as_table_like_mut() {
                for (name, item) in table.iter() {
                    push(table.key(name).cloned(), item.clone());
                }
                table.clear();
            }
        }
    }
    let mut gaps = entries.iter_mut().map(|entry| entry.text_before().map(|gap| without_comments(&gap)));
    let before_first = gaps.next().flatten();
    let before_others = gaps.next().flatten().or(before_first.clone().filter(|gap| gap.contains('\n')));
    let last = entries.last().and_then(|entry| entry.item.as_value());
    let after_last = last.and_then(|value| text_of(value.decor().suffix())).map(without_comments);
    (entries, Spacing { before_first, before_others, after_last })
}

/// Fills a collection that [`take`] has emptied. `None` if an entry cannot stand in it.
pub(super) fn put(collection: Item, mut entries: Vec<Entry>, spacing: &Spacing) -> Option<Item> {
    if collection.is_value() {
        for entry in &mut entries {
            let value = entry.item.clone().into_value().ok()?;
            entry.set_item(Item::Value(value));
        }
        respace(&mut entries, spacing);
    }
    match collection {
        Item::Table(mut table) => {
            // An empty table is there only if it has a header.
            if entries.is_empty() {
                table.set_implicit(false);
                table.set_dotted(false);
            }
            for entry in entries {
                table.insert_formatted(&entry.key?, entry.item);
            }
            Some(Item::Table(table))
        }
        Item::ArrayOfTables(_) if entries.is_empty() => Some(Item::Value(Array::new().into())),
        Item::ArrayOfTables(mut tables) => {
            let mut follows_inserted = false;
            for entry in entries {
                let mut table = entry.item.into_table().ok()?;
                // A table that opened the file has no blank line above it.
                if follows_inserted && text_of(table.decor().prefix()) == Some("") {
                    table.decor_mut().set_prefix("\n");
                }
                follows_inserted = entry.is_inserted;
                tables.push(table);
            }
            Some(Item::ArrayOfTables(tables))
        }
        Item::Value(Value::InlineTable(mut table)) => {
            for entry in entries {
                table.insert_formatted(&entry.key?, entry.item.into_value().ok()?);
            }
            Some(Item::Value(table.into()))
        }
        Item::Value(Value::Array(mut items)) => {
            for entry in entries {
                items.push_formatted(entry.item.into_value().ok()?);
            }
            Some(Item::Value(items.into()))
        }
        _ => None,
    }
}

/// Gives each entry between brackets the white space of its new position. A gap with a comment stays as it is.
fn respace(entries: &mut [Entry], spacing: &Spacing) {
    let count = entries.len();
    for (position, entry) in entries.iter_mut().enumerate() {
        let (is_first, is_last) = (position == 0, position + 1 == count);
        if !entry.text_before().is_some_and(|gap| gap.contains('#')) {
            let in_array = entry.key.is_none();
            let usual = if is_first && in_array { "" } else { " " };
            let gap = if is_first { &spacing.before_first } else { &spacing.before_others };
            if let Some(decor) = entry.leading_decor() {
                decor.set_prefix(gap.as_deref().unwrap_or(usual));
            }
        }
        if let Some(value) = entry.item.as_value_mut()
            && !text_of(value.decor().suffix()).is_some_and(|gap| gap.contains('#'))
        {
            let gap = if is_last { spacing.after_last.as_deref() } else { None };
            value.decor_mut().set_suffix(gap.unwrap_or(""));
        }
    }
}

/// `item`, in the form and with the comments of the one that it replaces.
pub(super) fn in_place_of(item: Item, replaced: &Item) -> Option<Item> {
    match replaced {
        Item::Value(replaced) => {
            let mut value = item.into_value().ok()?;
            *value.decor_mut() = replaced.decor().clone();
            Some(Item::Value(value))
        }
        Item::Table(replaced) if item.is_table_like() => {
            let mut table = item.into_table().ok()?;
            table.set_position(replaced.position());
            *table.decor_mut() = replaced.decor().clone();
            Some(Item::Table(table))
        }
        _ => Some(item),
    }
}
