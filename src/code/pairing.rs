//! A file is not a server. The tools of two readings are paired by name and server, and each pair is put in the
//! file that has the tool now.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::frameworks::Standing;
use super::reading::{CodeTool, Reading};
use super::reconcile::reconcile_tools;
use crate::primitive::{Primitive, may_stand_for};

/// The tools that are reported as one file's.
#[derive(Default)]
pub struct FileTools {
    pub old: Vec<CodeTool>,
    pub new: Vec<CodeTool>,
}

impl FileTools {
    /// A server without instructions is kept only to be compared with a version that has some.
    fn drop_bare_servers(&mut self) {
        let has_instructions =
            |tool: &CodeTool| tool.primitive == Primitive::Instructions && !tool.is_bare_server();
        if !self.old.iter().chain(&self.new).any(has_instructions) {
            self.old.retain(|tool| !tool.is_bare_server());
            self.new.retain(|tool| !tool.is_bare_server());
        }
    }

    pub fn has_differences(&self) -> bool {
        let is_same = |old: &CodeTool, new: &CodeTool| {
            old.json == new.json && (old.layout, old.provider) == (new.layout, new.provider)
        };
        self.old.len() != self.new.len()
            || !self.old.iter().zip(&self.new).all(|(old, new)| is_same(old, new))
    }
}

struct Sides<'r> {
    old: &'r Reading,
    new: &'r Reading,
    /// The names of the old side's servers, and of the new side's.
    servers: [FxHashSet<&'r str>; 2],
}

impl Sides<'_> {
    fn is_same_server(&self, was: &CodeTool, is: &CodeTool) -> bool {
        match (was.server.as_deref(), is.server.as_deref()) {
            (Some(old), Some(new)) => {
                old == new || (!self.servers[1].contains(old) && !self.servers[0].contains(new))
            }
            _ => was.package == is.package || self.new.tools.iter().all(|tool| tool.package != was.package),
        }
    }

    /// Whether the new side may register tools in a way that the old one did not, and that is not seen.
    fn has_new_blind_spot(&self) -> bool {
        self.new.unseen_uses > self.old.unseen_uses || self.new.unreadable.len() > self.old.unreadable.len()
    }

    /// Whether a tool whose declaration stays is no longer registered.
    fn is_withdrawn(&self, was: &CodeTool, is: &CodeTool) -> bool {
        let has_sibling = |is_kept: &dyn Fn(&CodeTool) -> bool| {
            self.new.tools.iter().any(|tool| tool.package == is.package && is_kept(tool))
        };
        if self.has_new_blind_spot() || was.primitive == Primitive::Instructions {
            return false;
        }
        if is.standing < was.standing {
            return is.standing == Standing::Declared
                || has_sibling(&|tool| tool.standing == Standing::Registered);
        }
        let has_lost_its_caller = self.old.used.contains(&is.entry) && !self.new.used.contains(&is.entry);
        has_lost_its_caller
            && (is.takes_server
                || has_sibling(&|tool| {
                    tool.server.is_some() && tool.server == was.server && tool.entry != is.entry
                }))
    }

    /// Whether a tool that is gone may now be among those that cannot be read.
    fn may_be_unreadable(&self, was: &CodeTool) -> bool {
        self.new.unreadable.iter().any(|place| {
            let is_new = place.is_over_budget
                || !self.old.unreadable.iter().any(|old| old.fingerprint == place.fingerprint);
            let may_hide_it = was.primitive == Primitive::Tool || place.is_over_budget;
            is_new
                && may_hide_it
                && (place.server.is_none() || was.server.is_none() || place.server == was.server)
        })
    }
}

/// Whether an old and a new tool of one name are the same tool.
type PairingRule<'r> = &'r dyn Fn(&CodeTool, &CodeTool) -> bool;

/// By path.
pub fn pair_tools(old: &Reading, new: &Reading) -> BTreeMap<&'static str, FileTools> {
    let servers =
        [old, new].map(|reading| reading.tools.iter().filter_map(|tool| tool.server.as_deref()).collect());
    let sides = Sides { old, new, servers };
    let mut waiting: FxHashMap<(Primitive, &str), Vec<&CodeTool>> = FxHashMap::default();
    for tool in old.offered() {
        waiting.entry((tool.primitive, &tool.name)).or_default().push(tool);
    }
    let mut partners: Vec<Option<&CodeTool>> = vec![None; new.offered().count()];
    let passes: [PairingRule<'_>; 4] = [
        &|was, is| was.site.file == is.site.file && was.server == is.server,
        &|was, is| was.site.file == is.site.file && sides.is_same_server(was, is),
        &|was, is| was.server.is_some() && was.server == is.server,
        &|was, is| sides.is_same_server(was, is),
    ];
    for belong_together in passes {
        for (is, partner) in new.offered().zip(&mut partners).filter(|(_, partner)| partner.is_none()) {
            let Some(namesakes) = waiting.get_mut(&(is.primitive, is.name.as_str())) else { continue };
            let position = namesakes.iter().position(|was| belong_together(was, is));
            *partner = position.map(|position| namesakes.remove(position));
        }
    }

    let mut files: BTreeMap<&'static str, FileTools> = BTreeMap::new();
    let mut added: Vec<&CodeTool> = Vec::new();
    for (is, partner) in new.offered().zip(partners) {
        let file = files.entry(is.site.file.path()).or_default();
        let mut current = is.clone();
        match partner {
            Some(was) if sides.is_withdrawn(was, is) => {
                file.old.push(was.clone());
                continue;
            }
            Some(was) => {
                let mut earlier = was.clone();
                reconcile_tools(&mut earlier.json, &mut current.json);
                file.old.push(earlier);
            }
            None => added.push(is),
        }
        file.new.push(current);
    }
    for was in old.offered() {
        let is_gone =
            waiting[&(was.primitive, was.name.as_str())].iter().any(|left| std::ptr::eq(*left, was));
        if !is_gone || sides.may_be_unreadable(was) {
            continue;
        }
        // A tool that was renamed with its file is put beside its successor, where the rename is found.
        let is_successor = |is: &&&CodeTool| {
            let same = |key: &str| {
                was.json.as_object().and_then(|old| old.get(key))
                    == is.json.as_object().and_then(|new| new.get(key))
            };
            let is_alike = match was.primitive {
                Primitive::Prompt | Primitive::Resource => {
                    may_stand_for(&is.name, &was.name) || may_stand_for(&was.name, &is.name)
                }
                _ => same("description") && same("inputSchema"),
            };
            is.primitive == was.primitive && is.name != was.name && sides.is_same_server(was, is) && is_alike
        };
        let home = added.iter().find(is_successor).map_or(was.site.file, |is| is.site.file);
        files.entry(home.path()).or_default().old.push(was.clone());
    }
    files.values_mut().for_each(FileTools::drop_bare_servers);
    files.retain(|_, tools| !tools.old.is_empty() || !tools.new.is_empty());
    files
}
