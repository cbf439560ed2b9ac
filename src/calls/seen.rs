//! Tells a call from its copies: an answer is repeated in the history of each later request.

use std::hash::{DefaultHasher, Hash, Hasher};

use rustc_hash::FxHashSet;
use serde_json::Value;

use super::Call;

/// Seven bytes a call. A set that grows holds its old and its new table, so there are many small ones.
pub struct Seen(Vec<FxHashSet<[u8; 6]>>);

impl Default for Seen {
    fn default() -> Self {
        Self(vec![FxHashSet::default(); 1024])
    }
}

/// Equal for equal values, whatever the order of their keys.
fn hash_value(value: &Value, hasher: &mut DefaultHasher) {
    match value {
        Value::Object(entries) => {
            let of_entry = |(key, value): (&String, &Value)| {
                let mut hasher = DefaultHasher::new();
                key.hash(&mut hasher);
                hash_value(value, &mut hasher);
                hasher.finish()
            };
            hasher.write_u64(entries.iter().map(of_entry).fold(0, u64::wrapping_add));
        }
        Value::Array(items) => items.iter().for_each(|item| hash_value(item, hasher)),
        Value::Number(number) => number.as_f64().map(f64::to_bits).hash(hasher),
        _ => value.hash(hasher),
    }
}

impl Seen {
    /// Ids start again in each session of some clients, so a copy has the same arguments too. A
    /// call without an id can only be known as a copy where it stands in a history.
    pub fn is_new(&mut self, call: &Call<'_>, tool: &str, arguments: &Value) -> bool {
        let mut hasher = DefaultHasher::new();
        (tool, call.id).hash(&mut hasher);
        hash_value(arguments, &mut hasher);
        let [a, b, rest @ ..] = hasher.finish().to_le_bytes();
        let shard = usize::from(u16::from_le_bytes([a, b])) % self.0.len();
        self.0[shard].insert(rest) || (call.id.is_none() && !call.is_history)
    }
}
