//! A JSON Schema that is written inside a string, as in `parameters: '{"type": "object"}'`. That string is the
//! schema's *host*. The schema's nodes are appended to the tree as children of the host, with the spans that
//! they have in the file.

use super::tree::flag;
use super::{Format, Node, Style, Tree, json};
use crate::text::line_end;

impl<'t> Node<'t> {
    /// The mapping that this string holds as JSON, if its key speaks of a schema or of parameters.
    pub fn embedded(self) -> Option<Node<'t>> {
        let hosts = &self.tree.embedded;
        let position = hosts.binary_search_by_key(&self.target().id.index, |&(host, _)| host).ok()?;
        Some(self.tree.at(hosts[position].1))
    }

    /// The string that this node is written in.
    pub fn host(self) -> Option<Node<'t>> {
        let hosts = &self.tree.embedded;
        let after = hosts.partition_point(|&(_, root)| root <= self.id.index);
        Some(self.tree.at(hosts[after.checked_sub(1)?].0))
    }
}

/// The length of the escape that `rest` opens with, in a string of this quote, and whether it is white space.
fn escape(rest: &str, quote: Option<char>) -> Option<(usize, bool)> {
    let is_space = |digits: Option<&str>| {
        digits
            .and_then(|digits| char::from_u32(u32::from_str_radix(digits, 16).ok()?))
            .is_some_and(char::is_whitespace)
    };
    match (quote?, rest.as_bytes()) {
        ('\'', [b'\'', b'\'', ..]) => Some((2, false)),
        ('"', [b'\\', b'u', b'd' | b'D', b'8' | b'9' | b'a' | b'b' | b'A' | b'B', ..]) => Some((12, false)),
        ('"', [b'\\', b'u', ..]) => Some((6, is_space(rest.get(2..6)))),
        ('"', [b'\\', b'x', ..]) => Some((4, is_space(rest.get(2..4)))),
        ('"', [b'\\', b'U', ..]) => Some((10, is_space(rest.get(2..10)))),
        ('"', [b'\\', next, ..]) => Some((2, b"ntrfvN_LP \t\r\n".contains(next))),
        _ => None,
    }
}

/// For each offset of a string's value at which a token may start or end, the offset in the file.
/// Folding and indentation change only white space, so the other characters pair up in order.
fn offsets(host: Node<'_>) -> Option<Vec<u32>> {
    let (text, value) = (host.tree.text(), host.text());
    let quote = if host.style() == Style::Quoted { host.source().chars().next() } else { None };
    let mut at = match host.style() {
        Style::Block => line_end(text, host.span().start),
        _ if host.tree.format() == Format::Toml && has_three_quotes(host.source()) => host.span().start + 3,
        _ => host.span().start + usize::from(quote.is_some()),
    };
    let mut offsets = vec![0; value.len() + 1];
    for (position, c) in value.char_indices().filter(|(_, c)| !c.is_whitespace()) {
        loop {
            let rest = text.get(at..host.span().end)?;
            let plain = || rest.chars().next().map(|c| (c.len_utf8(), c.is_whitespace()));
            let (length, is_space) = escape(rest, quote).or_else(plain)?;
            at += length;
            if !is_space {
                offsets[position] = (at - length) as u32;
                offsets[position + c.len_utf8()] = at as u32;
                break;
            }
        }
    }
    Some(offsets)
}

fn has_three_quotes(source: &str) -> bool {
    source.starts_with("\"\"\"") || source.starts_with("'''")
}

impl Tree {
    /// Parses each string that holds JSON and whose key speaks of a schema or of parameters.
    pub(super) fn parse_embedded_schemas(&mut self) {
        for host in std::mem::take(&mut self.embedding_candidates) {
            let node = self.at(host);
            let key = node.key_text().to_ascii_lowercase();
            if !["schema", "param", "input"].iter().any(|word| key.contains(word)) {
                continue;
            }
            if let Ok(inner) = json::parse(node.text())
                && inner.duplicates.is_empty()
                && let Some(offsets) = offsets(node)
            {
                self.append(host, Tree { text: node.text().to_owned().into(), ..inner }, &offsets);
            }
        }
    }

    /// Copies every node of `inner` but its stream into this tree, under `host`. `offsets` maps the offsets of
    /// `inner` to those of the file.
    fn append(&mut self, host: u32, inner: Tree, offsets: &[u32]) {
        let index_shift = self.nodes.len() as u32 - 1;
        let children_shift = self.children.len() as u32;
        self.embedded.push((host, index_shift + 1));
        self.children.extend(inner.children.iter().map(|child| child + index_shift));
        for node in inner.nodes().skip(1) {
            let mut data = *node.data();
            if node.is_scalar() {
                data.from = self.decoded.len() as u32;
                self.decoded.push_str(node.text());
                data.to = self.decoded.len() as u32;
                data.flags |= flag::DECODED;
            } else {
                data.from += children_shift;
                data.to += children_shift;
            }
            data.lead = offsets[data.lead as usize];
            data.start = offsets[data.start as usize];
            data.end = offsets[data.end as usize];
            data.parent = if data.parent == 0 { host } else { data.parent + index_shift };
            self.nodes.push(data);
        }
    }

    /// How many nodes the file has outside its strings.
    pub(super) fn outer_node_count(&self) -> usize {
        self.embedded.first().map_or(self.nodes.len(), |&(_, root)| root as usize)
    }
}
