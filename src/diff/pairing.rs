//! Which old tool is which new one.

use rustc_hash::{FxHashMap, FxHashSet};

use super::matching::Matcher;
use super::names::Name;
use super::{Comparison, Side, access};
use crate::dialects::{Tool, ToolFile, scope_of};
use crate::syntax::{NodeMatcher, canonical};

#[derive(Clone, Default)]
pub struct Pairing {
    /// Each old tool with its new version.
    pub pairs: Vec<(Tool, Tool)>,
    pub removed: Vec<Tool>,
    pub added: Vec<Tool>,
}

/// What two tools of one name must also share to be paired, strongest evidence first.
#[derive(Clone, Copy)]
enum NamesakeEvidence {
    Scope,
    Content,
    /// They are paired in the order of their files.
    Nothing,
}

/// What two tools of different names must share to be paired, strongest evidence first.
#[derive(Clone, Copy)]
enum RenameEvidence {
    DescriptionAndParameters,
    Description,
    /// The same parameters, and a description in which the new name took the place of the old.
    DescriptionWithOwnName,
    Parameters,
    /// Each is the only tool of its file, and the root of it.
    WholeFile,
}

impl Pairing {
    /// Pairs the tools that have the same name on both sides.
    pub fn by_name(comparison: &Comparison) -> Self {
        let (old, new) = (&*comparison.old.file, &*comparison.new.file);
        let repeated = repeated_names(old, new);
        let old_names = old.tools.iter().map(|tool| old.name_of(tool));
        if repeated.is_empty() && old_names.eq(new.tools.iter().map(|tool| new.name_of(tool))) {
            let pairs = old.tools.iter().copied().zip(new.tools.iter().copied()).collect();
            return Self { pairs, ..Self::default() };
        }

        let mut unpaired = Matcher::new(old.tools.iter().copied(), new.tools.iter().copied());
        let mut pairs = Vec::new();
        for evidence in [NamesakeEvidence::Scope, NamesakeEvidence::Content, NamesakeEvidence::Nothing] {
            pairs.extend(unpaired.by_key(|tool, version| {
                let file = version.of(old, new);
                let name = file.name_of(&tool);
                let shared = match evidence {
                    NamesakeEvidence::Nothing => String::new(),
                    _ if !repeated.contains(name) => return None,
                    NamesakeEvidence::Scope => scope_of(file.node(tool.via)),
                    NamesakeEvidence::Content => canonical(&file.node(tool.entry).to_value()),
                };
                Some((name, shared))
            }));
        }
        let Matcher { old: mut removed, new: mut added } = unpaired;
        pairs.extend(take_with_schemaless_namesake(&mut removed, old, new));
        pairs.extend(
            take_with_schemaless_namesake(&mut added, new, old).into_iter().map(|(is, was)| (was, is)),
        );
        Self { pairs, removed, added }
    }

    /// Pairs the removed and added tools that are one tool under two names.
    pub fn find_renames(&mut self, comparison: &Comparison) {
        if self.removed.is_empty() || self.added.is_empty() {
            return;
        }
        // A tool that was only switched off or on still has its name on the other side.
        let switched_off = access::take_switched(&mut self.removed, &comparison.old, &comparison.new);
        let switched_on = access::take_switched(&mut self.added, &comparison.new, &comparison.old);
        self.pair_renamed(comparison);
        self.removed.extend(switched_off);
        self.added.extend(switched_on);
    }

    fn pair_renamed(&mut self, comparison: &Comparison) {
        use RenameEvidence::{
            Description, DescriptionAndParameters, DescriptionWithOwnName, Parameters, WholeFile,
        };

        let removed: Vec<_> = self.removed.iter().map(|tool| ToolTraits::of(tool, &comparison.old)).collect();
        let added: Vec<_> = self.added.iter().map(|tool| ToolTraits::of(tool, &comparison.new)).collect();
        let mut unpaired = Matcher::new(&removed, &added);
        for evidence in [DescriptionAndParameters, Description, DescriptionWithOwnName, Parameters, WholeFile]
        {
            let pairs = if unpaired.are_few() {
                // Among several that share the evidence, the closest name wins.
                unpaired.by_score(|old, new| {
                    let shares_evidence = old.key(evidence)? == new.key(evidence)?;
                    shares_evidence.then(|| old.name.closeness(&new.name))
                })
            } else {
                unpaired.by_key(|traits, _| traits.key(evidence))
            };
            self.pairs.extend(pairs.into_iter().map(|(old, new)| (old.tool, new.tool)));
        }
        self.removed = unpaired.old.iter().map(|traits| traits.tool).collect();
        self.added = unpaired.new.iter().map(|traits| traits.tool).collect();
    }
}

/// The names that several tools of one file have.
fn repeated_names<'f>(old: &'f ToolFile, new: &'f ToolFile) -> FxHashSet<&'f str> {
    let mut counts: FxHashMap<&str, [u32; 2]> = FxHashMap::default();
    for (side, file) in [old, new].into_iter().enumerate() {
        for tool in &file.tools {
            counts.entry(file.name_of(tool)).or_default()[side] += 1;
        }
    }
    counts.into_iter().filter(|&(_, [old, new])| old > 1 || new > 1).map(|(name, _)| name).collect()
}

/// An entry with no schema is not recognised as a tool, so a tool that loses or gains its schema would seem removed
/// or added. Takes out each tool of `file` whose place in `other` has such an entry of the same name, and returns
/// it with that entry.
fn take_with_schemaless_namesake(
    unpaired: &mut Vec<Tool>,
    file: &ToolFile,
    other: &ToolFile,
) -> Vec<(Tool, Tool)> {
    if unpaired.is_empty() {
        return Vec::new();
    }
    let matcher = NodeMatcher::new(&other.tree);
    let withheld = other.withheld.iter().map(|withheld| &withheld.tool);
    let recognised: FxHashSet<_> = other.tools.iter().chain(withheld).map(|tool| tool.body).collect();
    let mut pairs = Vec::new();
    for tool in std::mem::take(unpaired) {
        if tool.via == tool.entry
            && let Some(entry) = matcher.find(file.node(tool.entry), &[])
            && let Some(namesake) = tool.dialect.tool_at(entry)
            && !recognised.contains(&namesake.body)
            && other.name_of(&namesake) == file.name_of(&tool)
        {
            pairs.push((tool, namesake));
        } else {
            unpaired.push(tool);
        }
    }
    pairs
}

/// What a tool can be recognised by after a rename.
struct ToolTraits {
    tool: Tool,
    name: Name,
    description: Option<String>,
    /// If the description has the tool's name: the rest of it, and the names of the parameters.
    description_without_name: Option<String>,
    /// The sorted names of its parameters, if it has two or more.
    parameters: Option<String>,
    is_whole_file: bool,
}

impl ToolTraits {
    fn of(tool: &Tool, side: &Side) -> Self {
        let contract = side.contract(tool);
        let description = side.description(&contract.notes);
        let input = side.schemas.get(contract.input);
        let mut names: Vec<&str> =
            input.parameters().into_iter().map(|property| property.name.as_str()).collect();
        names.sort_unstable();
        let entry = side.node(tool.entry);
        let rest = description.replace(side.name_of(tool), "");
        // A few words around the name, such as "Runs X.", may be a template that many tools share.
        let is_telling = rest.len() < description.len() && rest.split_whitespace().count() > 4;
        Self {
            tool: *tool,
            description_without_name: is_telling.then(|| format!("{rest}\n{}", names.join("\n"))),
            name: Name::new(side.name_of(tool)),
            description: (!description.is_empty()).then_some(description),
            parameters: (names.len() >= 2).then(|| names.join("\n")),
            is_whole_file: side.file.tools.len() == 1 && entry == entry.document(),
        }
    }

    /// Equal for two tools that share this evidence. `None` if the tool has none of that kind.
    fn key(&self, evidence: RenameEvidence) -> Option<(&str, &str)> {
        let (description, parameters) = (self.description.as_deref(), self.parameters.as_deref());
        match evidence {
            RenameEvidence::DescriptionAndParameters => Some((description?, parameters?)),
            RenameEvidence::Description => Some((description?, "")),
            RenameEvidence::DescriptionWithOwnName => Some((self.description_without_name.as_deref()?, "")),
            RenameEvidence::Parameters => Some(("", parameters?)),
            RenameEvidence::WholeFile => self.is_whole_file.then_some(("", "")),
        }
    }
}
