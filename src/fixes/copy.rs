//! Brings a copy of a tool in a data file up to date. Only what was left behind is written, in the copy's spelling.

use serde_json::{Map, Value};

use super::copy_values::{ReadTool, SchemaStyle, is_required};
use super::patch::Patch;
use super::{Fix, name};
use crate::analysis::Workspace;
use crate::checks::{Drift, DriftKind, Finding, KeywordDrift, StaleCopy};
use crate::contract::{Declaration, Property, Types};
use crate::diff::{Side, Step};
use crate::index::{Outline, Part, PartPath, STRUCTURAL_KEYWORDS, Section, side_of, tools_in};
use crate::syntax::edit::{Content, Script};
use crate::syntax::{Node, NodeId};
use crate::text::{Edit, FileId};

pub(super) fn title(finding: &Finding, stale: &StaleCopy) -> String {
    format!("Update this copy of {} from {}", name(&finding.target.tool), name(stale.original_file.path()))
}

/// Mends all that `all` finds in this copy of this tool. `None` for source code, and if the result is not right.
pub fn update_copy(workspace: &Workspace, all: &[Finding], finding: &Finding) -> Option<Fix> {
    let stale = finding.copy()?;
    let tree = &stale.file.tree;
    if stale.file.code.is_some() || workspace.source(tree.file())?.text() != tree.text() {
        return None;
    }
    let of_same_tool =
        all.iter().filter(|other| other.target.tool == finding.target.tool && other.accepted.is_none());
    let copies = of_same_tool.filter_map(Finding::copy).filter(|other| other.tool.entry == stale.tool.entry);
    let drifts: Vec<&Drift> = copies.map(|other| &other.drift).collect();

    let files = &**workspace.files();
    let copy_side = side_of(&stale.file, files);
    let copy = ReadTool::new(&copy_side, stale.tool);
    let original_side = stale.original.as_ref().map(|(file, tool)| (side_of(file, files), *tool));
    let original = original_side.as_ref().map(|(side, tool)| ReadTool::new(side, *tool));
    let script = match &original {
        Some(original) => Update::script(&copy, original, &drifts)?,
        None => Script { removals: [stale.tool.via].into_iter().collect(), ..Script::default() },
    };
    // A part that stands in another file may belong to other tools too.
    let mut edited = script.insertions.keys().chain(script.replacements.keys()).chain(&script.removals);
    if edited.any(|id| id.file != tree.file()) {
        return None;
    }
    let mut patch = Patch::default();
    patch.write(&script, tree, tree)?;

    let patched = workspace.with_sources(patch.sources.values().cloned());
    let result = Outcome {
        before: &copy_side,
        after: current_side(&patched, tree.file()),
        tool: &finding.target.tool,
    };
    let is_right = !patch.change.is_empty()
        && result.follows(original.as_ref(), &drifts)
        && result.leaves_other_tools(original.as_ref())
        && count_violations(&patched, tree.file())? <= count_violations(workspace, tree.file())?;
    if is_right { Some(Fix::new(title(finding, stale), patch)) } else { None }
}

/// The script for one copy, as it is put together.
struct Update<'a, 's> {
    copy: &'a ReadTool<'s>,
    original: &'a ReadTool<'s>,
    style: SchemaStyle,
    script: Script<'s>,
    /// The keys that a mapping has yet to get, such as `properties`, each with its whole value.
    new_keys: Vec<(NodeId, &'static str, Value)>,
}

impl<'a, 's> Update<'a, 's> {
    fn script(copy: &'a ReadTool<'s>, original: &'a ReadTool<'s>, drifts: &[&Drift]) -> Option<Script<'s>> {
        let style = SchemaStyle::of(copy, original);
        let mut update = Self { copy, original, style, script: Script::default(), new_keys: Vec::new() };
        for Drift { path, kind } in drifts {
            match (kind, path.section) {
                (DriftKind::Missing, Section::Tool) => update.add_tool()?,
                (DriftKind::Renamed(name), Section::Tool) => update.rename(copy.tool.name, name)?,
                (DriftKind::Missing, _) => update.add_parameter(path)?,
                (DriftKind::Extra, _) => update.remove_parameter(copy.outline.part(path)?.property.as_ref()?),
                (DriftKind::Renamed(name), _) => {
                    update.rename_parameter(copy.outline.part(path)?.property.as_ref()?, name)?;
                }
                (DriftKind::Keywords(keywords), _) => update.set_keywords(path, keywords)?,
            }
        }
        for (map, key, value) in update.new_keys {
            update.script.put(copy.side.node(map), key, value);
        }
        Some(update.script)
    }

    fn replace(&mut self, node: NodeId, value: Value) {
        self.script.replacements.insert(node, Content::made(None, value));
    }

    /// Keeps the quotes of the key or the value.
    fn rename(&mut self, id: NodeId, name: &str) -> Option<()> {
        let node = self.copy.side.node(id);
        if id.file != self.copy.side.file.tree.file() {
            return None;
        }
        let start = node.span().start + node.source().find(node.text())?;
        self.script.splices.push(Edit::new(start, start + node.text().len(), name));
        Some(())
    }

    fn insert(&mut self, collection: Node<'s>, key: &str, value: Value) {
        let key = if collection.is_map() { Some(key) } else { None };
        self.script.insertions.entry(collection.target().id).or_default().push(Content::made(key, value));
    }

    /// Adds to the collection under `key` of `map`, which is made like `empty` if it is not there.
    fn insert_under(&mut self, map: Node<'s>, (key, empty): (&'static str, Value), name: &str, value: Value) {
        if let Some(collection) = map.get(key).filter(|collection| !collection.is_null()) {
            return self.insert(collection, name, value);
        }
        let known = self.new_keys.iter().position(|(id, known, _)| (*id, *known) == (map.id, key));
        let position = known.unwrap_or(self.new_keys.len());
        if known.is_none() {
            self.new_keys.push((map.id, key, empty));
        }
        match &mut self.new_keys[position].2 {
            Value::Array(items) => items.push(value),
            collection => collection[name] = value,
        }
    }

    /// The mapping that states a part of the copy. In a union with null, that is the other branch.
    fn mapping_of(&self, part: &Part) -> Option<Node<'s>> {
        if part.path.section == Section::Tool {
            return Some(self.copy.side.node(self.copy.tool.body));
        }
        let schema = self.copy.side.schemas.get(part.schema);
        let shape = schema.shapes.iter().find(|shape| shape.types != Types::NULL)?;
        let node = self.copy.side.node(shape.sources.last().copied().or(schema.node)?);
        if node.is_map() { Some(node) } else { None }
    }

    fn require(&mut self, path: &PartPath) -> Option<()> {
        let Some(Step::Name(name)) = path.steps.last() else { return None };
        let object = self.mapping_of(self.copy.outline.part(&path.parent()?)?)?;
        self.insert_under(object, ("required", Value::Array(Vec::new())), name, name.as_str().into());
        Some(())
    }

    fn add_parameter(&mut self, path: &PartPath) -> Option<()> {
        let (part, parent) = (self.original.outline.part(path)?, path.parent()?);
        let name = &part.property.as_ref()?.name;
        let sibling = self.copy.members(&parent).find_map(|member| member.property.as_ref());
        if let Some(sibling) = sibling.filter(|sibling| sibling.declaration == Declaration::Entry) {
            let sibling = self.copy.side.node(sibling.node);
            self.insert(sibling.parent()?, name, self.style.entry(self.original, part, sibling)?);
            return Some(());
        }
        let object = self.mapping_of(self.copy.outline.part(&parent)?)?;
        self.insert_under(
            object,
            ("properties", Map::new().into()),
            name,
            self.style.schema(self.original, part)?,
        );
        if self.style.is_strict || is_required(part) {
            self.require(path)?;
        }
        Some(())
    }

    fn remove_parameter(&mut self, property: &Property) {
        self.script.removals.insert(property.node);
        if property.declaration == Declaration::Schema {
            self.script.removals.extend(&property.required_sites);
        }
    }

    fn rename_parameter(&mut self, property: &Property, name: &str) -> Option<()> {
        self.rename(property.name_node, name)?;
        if property.declaration == Declaration::Schema {
            for &site in &property.required_sites {
                self.rename(site, name)?;
            }
        }
        Some(())
    }

    fn set_required(&mut self, in_copy: &Part, wanted: &Part) -> Option<()> {
        let property = in_copy.property.as_ref()?;
        if property.declaration == Declaration::Entry {
            self.script.put(self.copy.side.node(property.node), "required", is_required(wanted));
        } else if self.style.is_strict {
            let types = self.style.type_value(wanted.keywords.get("type")?, !is_required(wanted));
            self.script.put(self.mapping_of(in_copy)?, "type", types);
        } else if is_required(wanted) {
            self.require(&in_copy.path)?;
        } else {
            self.script.removals.extend(&property.required_sites);
        }
        Some(())
    }

    fn set_keywords(&mut self, path: &PartPath, keywords: &[KeywordDrift]) -> Option<()> {
        let (in_copy, wanted) = (self.copy.outline.part(path)?, self.original.outline.part(path)?);
        let (mapping, schema) = (self.mapping_of(in_copy)?, self.copy.side.schemas.get(in_copy.schema));
        for &KeywordDrift { keyword, .. } in keywords {
            // These two often stand beside a union or a `$ref`, and not in it.
            let stated = match keyword {
                "description" => self.copy.description_node(in_copy),
                "default" => schema.notes.default.map(|id| self.copy.side.node(id)),
                _ => mapping.get(keyword),
            };
            let mut value = self.original.written(wanted, keyword)?;
            match (keyword, stated) {
                ("required", _) => self.set_required(in_copy, wanted)?,
                ("type", _) => self.set_type(mapping, wanted)?,
                (_, Some(stated)) if value.is_null() => _ = self.script.removals.insert(stated.id),
                (_, Some(stated)) => {
                    if let Value::Array(values) = &mut value
                        && keyword == "enum"
                        && stated.items().any(Node::is_null)
                    {
                        values.push(Value::Null);
                    }
                    self.replace(stated.id, value);
                }
                (_, None) => self.script.put(mapping, keyword, value),
            }
        }
        Some(())
    }

    /// What an array or an object holds comes and goes with its type.
    fn set_type(&mut self, mapping: Node<'s>, wanted: &Part) -> Option<()> {
        let may_be_null = mapping.items_of("type").any(|name| name.text() == "null") && !is_required(wanted);
        let types = self
            .style
            .type_value(wanted.keywords.get("type")?, may_be_null || self.style.adds_null_to(wanted));
        self.script.put(mapping, "type", types);
        let has_members = self.original.members(&wanted.path).next().is_some();
        let schema = if has_members { self.style.schema(self.original, wanted)? } else { Value::Null };
        for key in ["items", "properties", "required", "additionalProperties"] {
            // A parameter's own `required: true` says nothing of what it holds.
            let stated = mapping.get(key).filter(|stated| key != "required" || stated.is_list());
            match (schema.get(key), stated) {
                (Some(value), _) => self.script.put(mapping, key, value.clone()),
                (None, Some(stated)) => _ = self.script.removals.insert(stated.id),
                (None, None) => {}
            }
        }
        Some(())
    }

    /// The copy stands for its list here, and shows how a tool is written in it.
    fn add_tool(&mut self) -> Option<()> {
        let (copy, original) = (self.copy, self.original);
        let (own, name) = (PartPath::root(Section::Tool), original.side.name_of(&original.tool));
        let mut values: Vec<(NodeId, Value)> = vec![(copy.tool.name, name.into())];
        if let Some(description) = copy.description_node(copy.outline.part(&own)?) {
            values.push((description.id, original.written(original.outline.part(&own)?, "description")?));
        }
        let input = PartPath::root(Section::Input);
        if let Some(schema) = copy.side.contract(&copy.tool).input_node {
            values.push((schema, self.style.schema(original, original.outline.part(&input)?)?));
        } else if let Some(sibling) = copy.members(&input).find_map(|member| member.property.as_ref()) {
            let sibling = copy.side.node(sibling.node);
            values.push((sibling.parent()?.id, self.parameter_entries(sibling)?));
        }
        let entry = copy.side.node(copy.tool.entry);
        self.insert(entry.parent()?, name, with_values(entry, &values)?);
        Some(())
    }

    fn parameter_entries(&self, sibling: Node<'_>) -> Option<Value> {
        let mut entries = Map::new();
        for part in self.original.members(&PartPath::root(Section::Input)) {
            entries.insert(
                part.property.as_ref()?.name.clone(),
                self.style.entry(self.original, part, sibling)?,
            );
        }
        Some(if sibling.key().is_some() { entries.into() } else { entries.into_values().collect() })
    }
}

/// The node with `values` in the place of their nodes. Of the rest, only what says the format stays.
fn with_values(node: Node<'_>, values: &[(NodeId, Value)]) -> Option<Value> {
    if let Some((_, value)) = values.iter().find(|(id, _)| *id == node.id) {
        return if value.is_null() { None } else { Some(value.clone()) };
    }
    if node.is_scalar() && matches!(node.key_text(), "type" | "strict") {
        return Some(node.to_value());
    }
    if !values.iter().any(|(id, _)| id.file == node.file() && node.tree.node(*id).is_inside(node)) {
        return None;
    }
    Some(
        node.entries()
            .filter_map(|(key, value)| Some((key.to_owned(), with_values(value, values)?)))
            .collect(),
    )
}

fn current_side(workspace: &Workspace, file: FileId) -> Option<Side> {
    let tools = tools_in(&*workspace.source(file)?, &workspace.policy().settings)?;
    Some(side_of(&tools, &**workspace.files()))
}

/// `None` if the file cannot be compared.
fn count_violations(workspace: &Workspace, file: FileId) -> Option<usize> {
    let Some(analysis) = workspace.analyse(file).ok()? else { return Some(0) };
    Some(analysis.findings.iter().filter(|finding| finding.violation().is_some()).count())
}

/// The copy's file before and after the fix.
struct Outcome<'a> {
    before: &'a Side,
    /// `None` if no tool is left in it.
    after: Option<Side>,
    /// The tool's old name.
    tool: &'a str,
}

impl Outcome<'_> {
    fn outline_after(&self, name: &str) -> Option<Outline> {
        let side = self.after.as_ref()?;
        Some(Outline::of(side, side.file.tools.iter().find(|tool| side.name_of(tool) == name)?))
    }

    /// Whether each of the drifts is gone.
    fn follows(&self, original: Option<&ReadTool<'_>>, drifts: &[&Drift]) -> bool {
        let Some(original) = original else { return self.outline_after(self.tool).is_none() };
        let name = original.side.name_of(&original.tool);
        let Some(copy) = self.outline_after(name).or_else(|| self.outline_after(self.tool)) else {
            return false;
        };
        let agrees =
            |path: &PartPath, keywords: &[&str]| !copy.conflicts_with(&original.outline, path, keywords);
        drifts.iter().all(|Drift { path, kind }| match (kind, path.section) {
            (DriftKind::Missing, Section::Tool) => {
                agrees(&PartPath::root(Section::Input), &STRUCTURAL_KEYWORDS)
            }
            (DriftKind::Renamed(_), Section::Tool) => self.outline_after(self.tool).is_none(),
            (DriftKind::Missing, _) => copy.part(path).is_some() && agrees(path, &STRUCTURAL_KEYWORDS),
            (DriftKind::Extra, _) => copy.part(path).is_none(),
            (DriftKind::Renamed(name), _) => path
                .parent()
                .is_some_and(|parent| copy.part(&parent.child(Step::Name(name.clone()))).is_some()),
            (DriftKind::Keywords(keywords), _) => copy.part(path).is_some_and(|part| {
                keywords.iter().all(|drift| part.get(drift.keyword) == Some(&drift.wanted))
            }),
        })
    }

    /// An anchor or a `$ref` could carry the edit to another tool.
    fn leaves_other_tools(&self, original: Option<&ReadTool<'_>>) -> bool {
        let new_name = original.map(|original| original.side.name_of(&original.tool));
        let said_by_others = |side: &Side| {
            let mut said = Vec::new();
            for tool in &side.file.tools {
                let name = side.name_of(tool);
                if name != self.tool && Some(name) != new_name {
                    let parts = Outline::of(side, tool).parts.into_iter();
                    said.extend(parts.map(|part| (name.to_owned(), part.path, part.keywords)));
                }
            }
            said
        };
        said_by_others(self.before) == self.after.as_ref().map(said_by_others).unwrap_or_default()
    }
}
