//! Where to mark a definition that is gone from a file, while a `$ref` in another file still names it.

use percent_encoding::percent_decode_str;

use crate::syntax::Tree;
use crate::text::FileRange;

/// Follows `pointer` through the new file as far as it leads. Gives the key that has replaced the missing one,
/// or else the mapping that has lost it.
pub(super) fn range(old: &Tree, new: &Tree, pointer: &str) -> Option<FileRange> {
    let mut old_holder = old.stream().items().next()?;
    let mut new_holder = new.stream().items().next()?;
    for step in percent_decode_str(pointer).decode_utf8_lossy().split('/').skip(1) {
        let key = step.replace("~1", "/").replace("~0", "~");
        let Some(old_entry) = old_holder.get(&key) else { break };
        if let Some(new_entry) = new_holder.get(&key) {
            (old_holder, new_holder) = (old_entry, new_entry);
            continue;
        }
        let mut added = new_holder.entries().filter(|(key, _)| !old_holder.has(key));
        if let Some((_, renamed)) = added.find(|(_, entry)| entry.same_data(old_entry)) {
            return Some(renamed.label_range());
        }
        break;
    }
    Some(new_holder.label_range())
}
