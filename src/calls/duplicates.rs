//! Tells a call from its copies: an answer is repeated in the history of each later request.

use std::hash::{DefaultHasher, Hash, Hasher};

use rustc_hash::FxHashSet;
use serde_json::Value;

use super::Call;

/// A set that grows holds its old and its new table at once, so many small ones take less memory than one.
const SHARDS: usize = 1024;

/// A hash of each call so far. Two of its bytes choose a shard, which keeps the other six.
pub struct SeenCalls(Vec<FxHashSet<[u8; 6]>>);

impl Default for SeenCalls {
    fn default() -> Self {
        Self(vec![FxHashSet::default(); SHARDS])
    }
}

/// Equal for equal values, whatever the order of their keys.
fn hash_value(value: &Value, hasher: &mut DefaultHasher) {
    match value {
        Value::Object(entries) => {
            let mut sum: u64 = 0;
            for (key, value) in entries {
                let mut entry_hasher = DefaultHasher::new();
                key.hash(&mut entry_hasher);
                hash_value(value, &mut entry_hasher);
                sum = sum.wrapping_add(entry_hasher.finish());
            }
            hasher.write_u64(sum);
        }
        Value::Array(items) => items.iter().for_each(|item| hash_value(item, hasher)),
        Value::Number(number) => number.as_f64().map(f64::to_bits).hash(hasher),
        _ => value.hash(hasher),
    }
}

impl SeenCalls {
    /// Ids start again in each session of some clients, so a copy has the same arguments too. A
    /// call without an id can only be known as a copy where it stands in a history.
    pub fn is_new(&mut self, call: &Call<'_>, tool: &str, arguments: &Value) -> bool {
        let mut hasher = DefaultHasher::new();
        (tool, call.namespace, call.id).hash(&mut hasher);
        hash_value(arguments, &mut hasher);
        let [a, b, rest @ ..] = hasher.finish().to_le_bytes();
        let shard = usize::from(u16::from_le_bytes([a, b])) % SHARDS;
        let is_first = self.0[shard].insert(rest);
        let can_be_known_as_copy = call.id.is_some() || call.is_history;
        is_first || !can_be_known_as_copy
    }
}
