//! VS Code's `when`, the condition under which a tool is offered.

use std::collections::BTreeSet;

/// Whether the new condition holds wherever the old one did. `None` is no condition. False if that is not known.
pub(super) fn is_wider(old: Option<&str>, new: Option<&str>) -> bool {
    let Some(new) = new else { return true };
    let (Some(old), Some(new)) = (old.and_then(alternatives), alternatives(new)) else { return false };
    old.iter().all(|old_terms| new.iter().any(|new_terms| new_terms.is_subset(old_terms)))
}

/// `a && b || c` as `[{a, b}, {c}]`. `None` where brackets, a string or a pattern may give `&&` another meaning.
fn alternatives(condition: &str) -> Option<Vec<BTreeSet<&str>>> {
    if condition.contains(['(', ')']) || condition.contains("=~") {
        return None;
    }
    let mut found = Vec::new();
    for alternative in condition.split("||") {
        let terms: BTreeSet<&str> = alternative.split("&&").map(str::trim).collect();
        if terms.iter().any(|term| term.matches('\'').count() % 2 == 1) {
            return None;
        }
        found.push(terms);
    }
    Some(found)
}
