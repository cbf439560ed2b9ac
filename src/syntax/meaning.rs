//! Equality as any loader sees it: with tags, through aliases, and in YAML 1.1 as in 1.2.

use rustc_hash::FxHashMap;

use super::{Kind, Node, Style};

/// Whether YAML 1.1 may read this plain scalar as a boolean, a number or a date.
fn has_type_in_yaml_1_1(plain: &str) -> bool {
    const WORDS: [&str; 8] = ["y", "n", "yes", "no", "on", "off", "=", "<<"];
    let unsigned = plain.trim_start_matches(['+', '-', '.']);
    let is_numeric = unsigned.starts_with(|c: char| c.is_ascii_digit())
        && unsigned.chars().all(|c| c.is_ascii_hexdigit() || "_.:+-xoTtZ ".contains(c));
    is_numeric
        || WORDS.iter().any(|word| plain.eq_ignore_ascii_case(word))
        || (plain.contains('.') && ["inf", "nan"].iter().any(|word| unsigned.eq_ignore_ascii_case(word)))
}

impl<'t> Node<'t> {
    /// The tag as it is written, such as `!secret` or `!!str`.
    pub fn tag(self) -> Option<&'t str> {
        let node = self.target();
        let before = node.tree.text().get(node.value_start()..node.span().start)?;
        before.split_whitespace().take_while(|word| !word.starts_with('#')).find(|word| word.starts_with('!'))
    }

    /// A block scalar at the very end of a file gains or loses its last line break with what follows it.
    fn ends_file_as_block(self) -> bool {
        self.style() == Style::Block && self.span().end == self.tree.text().len()
    }

    fn same_scalar(self, other: Node<'_>) -> bool {
        if self.tree.format() != other.tree.format() {
            return self.same_data(other);
        }
        match self.kind() {
            // YAML 1.1 reads `0644` and `644` as different numbers.
            Kind::Number => self.text() == other.text(),
            Kind::String if self.ends_file_as_block() || other.ends_file_as_block() => {
                self.text().trim_end_matches('\n') == other.text().trim_end_matches('\n')
            }
            Kind::String => {
                let differs_in_quoting = (self.style() == Style::Plain) != (other.style() == Style::Plain);
                let differs_in_yaml_1_1 =
                    differs_in_quoting && self.tag().is_none() && has_type_in_yaml_1_1(self.text());
                self.text() == other.text() && !differs_in_yaml_1_1
            }
            _ => self.same_data(other),
        }
    }

    /// Whether two nodes, of any trees, load as the same value. The order of keys does not count.
    pub fn same_meaning(self, other: Node<'_>) -> bool {
        self.same_meaning_without(other, &|_| false)
    }

    /// Like [`Self::same_meaning`], as if the entries of `self` that `is_omitted` picks were not there.
    pub(super) fn same_meaning_without(self, other: Node<'_>, is_omitted: &dyn Fn(Node<'t>) -> bool) -> bool {
        let (this, other) = (self.target(), other.target());
        if this.kind() != other.kind() || this.tag() != other.tag() {
            return false;
        }
        if this.is_scalar() {
            return this.same_scalar(other);
        }
        let values = this.entries().map(|(_, value)| value).chain(this.items());
        let values = values.filter(|&value| !is_omitted(value));
        let mut others = other.entries().map(|(_, value)| value).chain(other.items());
        let mut by_key: Option<FxHashMap<&str, Node<'_>>> = None;
        for value in values {
            // Keys mostly stand in the same order, so the index is built only when two differ.
            let counterpart = match others.next() {
                Some(next) if this.is_map() && next.key_text() != value.key_text() => {
                    by_key.get_or_insert_with(|| other.entries().collect()).get(value.key_text()).copied()
                }
                next => next,
            };
            let is_same = counterpart.is_some_and(|counterpart| {
                (!this.is_map() || value.has_same_key(counterpart))
                    && value.same_meaning_without(counterpart, is_omitted)
            });
            if !is_same {
                return false;
            }
        }
        others.next().is_none()
    }

    /// JSON has only strings for keys, so between formats the text decides.
    pub(super) fn has_same_key(self, other: Node<'_>) -> bool {
        let (Some(key), Some(other_key)) = (self.key(), other.key()) else { return false };
        if key.tree.format() == other_key.tree.format() {
            key.same_meaning(other_key)
        } else {
            key.text() == other_key.text()
        }
    }
}

#[cfg(test)]
mod tests {
    fn are_same(first: &str, second: &str) -> bool {
        let [first, second] =
            [first, second].map(|text| crate::syntax::parse(text.to_owned(), "a.yaml").unwrap());
        first.stream().same_meaning(second.stream())
    }

    #[test]
    fn spelling_that_no_loader_sees_does_not_count() {
        assert!(are_same("a: word\nb: [1, ~]", "{b: [1, null], 'a': \"word\"}"));
        assert!(are_same("a: &x {k: !t v}\nb: {<<: *x}", "a: {k: !t 'v'}\nb: {k: !t v}"));
    }

    #[test]
    fn tags_and_the_types_of_yaml_1_1_count() {
        for (first, second) in [
            ("!secret token", "token"),
            ("!a {k: v}", "!b {k: v}"),
            ("0644", "644"),
            ("yes", "'yes'"),
            ("1.10", "1.1"),
            ("12:30", "'12:30'"),
            ("2024-01-05", "'2024-01-05'"),
            ("{404: x}", "{'404': x}"),
            ("[&a 1, &b 2, *a]", "[&b 1, &a 2, *a]"),
            ("{k: 1}", "{k: 1, l: 2}"),
        ] {
            assert!(!are_same(&format!("a: {first}"), &format!("a: {second}")), "{first}");
        }
    }
}
