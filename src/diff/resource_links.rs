//! A tool's `_meta` may name the resource that holds its user interface. The server has to serve that.

use super::{Comparison, Difference, Fact, Holders, Pairing, Side, Undo};
use crate::code::UNLISTED_KEY;
use crate::dialects::Tool;
use crate::primitive::{Primitive, covers_uri};
use crate::rules::Rule;
use crate::syntax::Node;
use crate::text::clip;

/// The URI, in the spelling of MCP Apps, of its first draft, or of OpenAI's Apps SDK.
fn link_of<'s>(tool: &Tool, side: &'s Side) -> Option<Node<'s>> {
    let meta = side.node(tool.body).map("_meta")?;
    let nested = meta.map("ui").and_then(|ui| ui.get("resourceUri"));
    let link = nested.or(meta.get("ui/resourceUri")).or(meta.get("openai/outputTemplate"))?;
    link.as_str().is_some().then_some(link)
}

/// The `resources` that stands beside the tool's list.
fn resources_beside<'s>(tool: &Tool, side: &'s Side) -> Option<Node<'s>> {
    side.node(tool.entry).parent()?.parent()?.entry("resources")
}

fn resource_at<'s>(uri: &str, side: &'s Side) -> Option<&'s Tool> {
    let all = side.file.prompts_and_resources();
    let mut entries = all.listed.iter().chain(&all.doubtful);
    entries.find(|entry| entry.primitive == Primitive::Resource && covers_uri(side.name_of(entry), uri))
}

/// False also where the file does not say which resources there are.
fn has_unlisted_link(tool: &Tool, side: &Side) -> bool {
    let Some(link) = link_of(tool, side) else { return false };
    if side.file.code.is_some() {
        return side.node(tool.body).has(UNLISTED_KEY);
    }
    resources_beside(tool, side).is_some() && resource_at(link.text(), side).is_none()
}

impl Comparison {
    pub(super) fn unlisted_resources(&self, pairing: &Pairing) -> Vec<Difference> {
        let paired = pairing.pairs.iter().map(|&(old, new)| (Some(old), new));
        let mut tools = Vec::from_iter(paired.chain(pairing.added.iter().map(|&new| (None, new))));
        tools.retain(|(_, new)| has_unlisted_link(new, &self.new));
        if tools.is_empty() || !self.listed_its_interfaces() {
            return Vec::new();
        }
        let mut found = Vec::new();
        for (old, new) in tools {
            if let Some(fact) = self.unlisted_fact(old, &new) {
                found.push(Difference::of_tool(old, Some(new), fact));
            }
        }
        found
    }

    /// MCP Apps lets a server serve an interface and leave it out of its list. The baseline shows whether this one does.
    fn listed_its_interfaces(&self) -> bool {
        let old_tools = &self.old.file.tools;
        let states_resources = self.new.file.code.is_some()
            || old_tools.iter().any(|tool| resources_beside(tool, &self.old).is_some());
        states_resources && !old_tools.iter().any(|tool| has_unlisted_link(tool, &self.old))
    }

    fn unlisted_fact(&self, old: Option<Tool>, new: &Tool) -> Option<Fact> {
        let link = link_of(new, &self.new)?;
        let old_link = old.and_then(|old| link_of(&old, &self.old));
        let predicate =
            format!("points at the resource `{}`, which its server does not list", clip(link.text(), 200));
        let mut fact =
            Fact::says(Rule::ResourceUnlisted, predicate).values(old_link.map(Node::text), link.text());
        fact.at = Some(link.range());
        fact.undo.extend(match (old, old_link) {
            (None, _) => Some(Undo::ToolNew),
            (Some(_), Some(old_link)) if old_link.text() == link.text() => {
                self.undo_lost_resource(link.text(), new)
            }
            (Some(old), _) => {
                let [was, is] = [self.old.node(old.body), self.new.node(new.body)];
                let [old_meta, new_meta] = [was, is].map(|body| body.entry("_meta").map(|meta| meta.id));
                let holders = Holders { old: vec![was.id], new: vec![is.id] };
                Some(Undo::Entries { old: Vec::from_iter(old_meta), new: Vec::from_iter(new_meta), holders })
            }
        });
        Some(fact)
    }

    /// `None` if the resource was in another file.
    fn undo_lost_resource(&self, uri: &str, tool: &Tool) -> Option<Undo> {
        let lost = resource_at(uri, &self.old)?;
        let list = resources_beside(tool, &self.new)?;
        Some(Undo::Items { lost: vec![lost.entry], gained: Vec::new(), into: Some(list.id) })
    }
}
