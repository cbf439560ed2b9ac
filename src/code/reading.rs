//! The tools that one side's source code offers.

use rustc_hash::{FxHashMap, FxHashSet};

use super::eval::{EntryPoint, Evaluator, Heap, TermKind, Value};
use super::frameworks::{Definition, Frameworks, Layout, Offer, Server, Standing};
use super::json::{Exporter, Json, JsonKind, JsonObject};
use super::project::Project;
use super::{listed, signs};
use crate::files::{FileTree, SourceKind};
use crate::primitive::Primitive;
use crate::text::{FileId, FileRange, line_number, settings_line};

#[derive(Default)]
pub struct Reading {
    pub tools: Vec<CodeTool>,
    /// The prompts, resources and instructions of its servers.
    pub listed: Vec<CodeTool>,
    pub unreadable: Vec<Unreadable>,
    /// How often tools may have been registered by code that is not seen.
    pub unseen_uses: usize,
    /// The modules, functions and classes that other code uses.
    pub used: FxHashSet<EntryPoint>,
    /// The files that were evaluated.
    pub files: FxHashSet<FileId>,
}

#[derive(Clone)]
pub struct CodeTool {
    pub primitive: Primitive,
    pub name: String,
    /// In MCP's layout.
    pub json: Json,
    pub layout: Layout,
    pub provider: Option<&'static str>,
    /// The name of the server that offers it, if that is known.
    pub server: Option<String>,
    /// The nearest folder with a manifest.
    pub package: String,
    /// Where it is declared. It is reported as a tool of this file.
    pub site: FileRange,
    pub standing: Standing,
    /// Where the run that registered it began.
    pub entry: EntryPoint,
    /// Whether that run was handed its server, and did not make it.
    pub takes_server: bool,
}

/// A place that registers tools whose names are not known.
pub struct Unreadable {
    pub site: FileRange,
    pub fingerprint: u64,
    pub server: Option<String>,
    pub is_over_budget: bool,
}

impl Unreadable {
    /// Why the place is unread, and what to do about it.
    pub fn explain(&self, files: &dyn FileTree) -> String {
        let path = self.site.file.path();
        let source = files.read(path).ok().flatten();
        let line = source.map_or(1, |source| line_number(source.text(), self.site.span.start));
        let what = if self.is_over_budget {
            "has code that is too large or too deep to evaluate"
        } else {
            "registers tools that only running the code would give"
        };
        format!(
            "{path}:{line} {what}. To compare them, take a `toolwatch snapshot`; to end this notice, add `{}` to .toolwatch.yaml",
            settings_line("exclude", path)
        )
    }
}

impl Reading {
    /// Needs a large stack.
    pub fn of(project: &Project<'_>) -> Self {
        project.lower_roots();
        let (frameworks, heap) = (Frameworks::default(), Heap::default());
        let mut evaluator = Evaluator::new(&heap, project, &frameworks);
        for &root in &project.roots {
            evaluator.load(root);
        }
        while evaluator.run_entry_points()
            || frameworks.run_list_handlers(&mut evaluator)
            || frameworks.listings.run_handlers(&mut evaluator)
        {}

        let mut reading = Self { unseen_uses: frameworks.unseen_uses.get(), ..Self::default() };
        reading.used = evaluator.used.clone();
        let mut offers = frameworks.kept_offers();
        offers.retain(|offer| !evaluator.is_superseded(offer.run));
        for offer in &mut offers {
            if evaluator.runs[offer.run].entry == EntryPoint::SkippedCode {
                offer.standing = Standing::Declared;
            }
        }
        // The surest offer of a tool comes first, and of equally sure ones the last that was made.
        offers.reverse();
        offers.sort_by_key(|offer| std::cmp::Reverse(offer.standing));
        let mut taken = Taken::default();
        for offer in offers {
            evaluator.enter(EntryPoint::Handler, offer.at.range, |evaluator| {
                reading.add(offer, &frameworks, evaluator, &mut taken)
            });
        }
        reading.listed = listed::read(&frameworks, &mut evaluator);
        listed::mark_unlisted_links(&mut reading.tools, &reading.listed);
        reading.unreadable.retain(|place| project.is_watched(place.site.file));
        reading.tools.sort_by_cached_key(|tool| (tool.site.file.path(), tool.site.span, tool.name.clone()));
        for &site in &evaluator.cut_short {
            reading.unreadable.push(Unreadable { site, fingerprint: 0, server: None, is_over_budget: true });
        }
        reading.files = evaluator.loaded_files().collect();
        reading
    }

    /// The tools, and then all else that the servers offer.
    pub fn offered(&self) -> impl Iterator<Item = &CodeTool> {
        self.tools.iter().chain(&self.listed)
    }

    /// Whether any part of a tool, or of anything else that is compared, comes from the file.
    pub fn depends_on(&self, file: FileId) -> bool {
        let mut compared = self.offered().filter(|tool| !tool.is_bare_server());
        compared.any(|tool| tool.site.file == file || tool.json.comes_from(file))
    }

    fn add<'a>(
        &mut self,
        offer: Offer<'a>,
        frameworks: &Frameworks<'a>,
        evaluator: &mut Evaluator<'a>,
        taken: &mut Taken,
    ) {
        if taken.has_surer(offer.tool.identity().map(Key::Value), offer.standing) {
            return;
        }
        let (server, prefix) = mounted(offer.server, frameworks, evaluator);
        let definition = Definition::of(evaluator, offer.tool);
        let stated =
            definition.as_ref().and_then(|definition| offer.name.or(definition.name).or(offer.variable));
        let (Some(definition), Some(name)) = (definition, stated.and_then(known_name)) else {
            let is_registration = offer.server.is_some() || offer.variable.is_none();
            let is_elsewhere = is_given_from_outside(stated.unwrap_or(offer.tool), &offer, evaluator);
            if is_registration && !is_elsewhere && !signs::declares_no_tools(offer.at.range.file.path()) {
                let fingerprint = evaluator.fingerprint_of_data(offer.tool);
                self.unreadable.push(Unreadable {
                    site: offer.at.range,
                    fingerprint,
                    server,
                    is_over_budget: false,
                });
            }
            return;
        };
        let mut exporter = Exporter::new(evaluator);
        let mut name_json = exporter.text(name);
        let text = format!("{prefix}{}", name_json.as_str().unwrap_or(""));
        name_json.kind = JsonKind::Scalar(text.as_str().into());
        // A wrapper's definition and the framework's call that it leads to have one name between them.
        let literal = name.origin.literal();
        if taken.has_surer(Some(Key::Name(literal)), offer.standing)
            || !taken.names.insert((literal, text.clone()))
        {
            return;
        }
        // One tool may be in the tables of several agents, under one key.
        if offer.name.is_some() && !taken.keyed.insert((offer.tool.identity(), text.clone())) {
            return;
        }
        for key in
            name_json.trail.iter().map(|&range| Key::Name(range)).chain(offer.tool.identity().map(Key::Value))
        {
            taken.standings.entry(key).or_insert(offer.standing);
        }

        let mut site = site_of(&offer, &definition, literal);
        if SourceKind::of(site.file.path()).is_data() {
            // A file of tools is judged as data. Any other JSON is a part of the code that reads it.
            if frameworks.has_declaration_in(site.file) {
                return;
            }
            site = offer.at.range;
        }
        if signs::declares_no_tools(site.file.path()) {
            return;
        }
        let json = tool_json(&mut exporter, name_json, &definition, offer.tool);
        let entry = evaluator.runs[offer.run].entry.clone();
        let takes_server = offer.server.is_some_and(|server| takes_server(evaluator, server, &entry));
        self.tools.push(CodeTool {
            primitive: Primitive::Tool,
            name: text,
            json,
            layout: if offer.server.is_some() { Layout::Mcp } else { definition.layout },
            provider: offer.provider,
            server,
            package: evaluator.project.package_of(site.file.path()).to_owned(),
            site,
            standing: offer.standing,
            entry,
            takes_server,
        });
    }
}

/// Whether the run that began at `entry` was handed the server, and did not make it.
pub(super) fn takes_server<'a>(evaluator: &Evaluator<'a>, server: Value<'a>, entry: &EntryPoint) -> bool {
    match entry {
        EntryPoint::Module(file) => {
            server.origin.literal().file != *file && Server::of(evaluator, server).is_some()
        }
        _ => matches!(server.as_term(), Some(TermKind::Parameter(..))),
    }
}

/// What the offers that are already read have used.
#[derive(Default)]
struct Taken {
    standings: FxHashMap<Key, Standing>,
    names: FxHashSet<(FileRange, String)>,
    /// The tools that go by a key, by identity, each with that key.
    keyed: FxHashSet<(Option<usize>, String)>,
}

#[derive(PartialEq, Eq, Hash)]
enum Key {
    /// A tool, by identity.
    Value(usize),
    /// A place that a name came from.
    Name(FileRange),
}

impl Taken {
    fn has_surer(&self, key: Option<Key>, standing: Standing) -> bool {
        key.and_then(|key| self.standings.get(&key)).is_some_and(|&known| known > standing)
    }
}

/// Whether an unknown name or tool is no tool of this repository that is missed: the argument of a function that
/// nothing calls, or a part of the list that the SDK made of the registered tools.
fn is_given_from_outside<'a>(unknown: Value<'a>, offer: &Offer<'a>, evaluator: &Evaluator<'a>) -> bool {
    let (mut value, mut is_computed) = (unknown, false);
    loop {
        value = match value.as_term() {
            Some(TermKind::Attribute(_, "_requestHandlers" | "_registeredTools")) => return true,
            Some(TermKind::Parameter(_)) => {
                let entry = &evaluator.runs[offer.run].entry;
                return !is_computed
                    && matches!(entry, EntryPoint::Definition(..))
                    && !evaluator.used.contains(entry);
            }
            Some(TermKind::Attribute(of, _) | TermKind::Index(of, _) | TermKind::Spread(of)) => *of,
            Some(TermKind::Operation("item", operands)) if !operands.is_empty() => operands[0],
            Some(TermKind::Call(callee, _)) => {
                is_computed = true;
                *callee
            }
            _ => return false,
        };
    }
}

/// A name counts if some of it is known. Of a name with a default, the default does.
fn known_name(name: Value<'_>) -> Option<Value<'_>> {
    let has_known_part = |option: &Value<'_>| match option.as_term() {
        Some(TermKind::Template(parts)) => {
            parts.iter().filter_map(|part| part.as_text()).any(|text| text.contains(char::is_alphabetic))
        }
        _ => option.as_text().is_some_and(|text| !text.is_empty()),
    };
    name.options().into_iter().find(has_known_part)
}

/// The name of the outermost server that offers this one's tools, and the prefix that it gives them.
fn mounted<'a>(
    server: Option<Value<'a>>,
    frameworks: &Frameworks<'a>,
    evaluator: &mut Evaluator<'a>,
) -> (Option<String>, String) {
    let Some(mut server) = server else { return (None, String::new()) };
    let (mounts, mut prefix) = (frameworks.mounts.borrow().clone(), String::new());
    // Servers may mount each other.
    for _ in 0..mounts.len() {
        let Some(mount) = mounts.iter().find(|mount| mount.child.is_same(server)) else { break };
        if let Some(stated) = mount.prefix.filter(|stated| stated.as_text() != Some("")) {
            prefix = format!("{}_{prefix}", Exporter::new(evaluator).text(stated).as_str().unwrap_or(""));
        }
        server = mount.parent;
    }
    (Server::of(evaluator, server).and_then(|server| server.name).map(str::to_owned), prefix)
}

/// The tool's own definition, unless a shared wrapper made that from a name and a description in another file.
fn site_of(offer: &Offer<'_>, definition: &Definition<'_>, name: FileRange) -> FileRange {
    let own = offer.tool.origin.literal();
    let description = definition.body.get("description").map(|description| description.origin.literal());
    let holds = |inner: FileRange| inner.file == own.file && own.span.contains(inner.span.start);
    let is_function = offer.name.is_some() || definition.input.is_some_and(|input| input.origin.range == own);
    if is_function || holds(name) || description.is_some_and(holds) {
        return own;
    }
    match description {
        Some(description) if description.file == name.file => name,
        _ if name.file == own.file => name,
        Some(description) if description.file == own.file => own,
        _ => name,
    }
}

fn tool_json<'a>(
    exporter: &mut Exporter<'_, 'a>,
    name: Json,
    definition: &Definition<'a>,
    tool: Value<'a>,
) -> Json {
    let mut object = JsonObject::default();
    object.push("name", name);
    for key in ["title", "description"] {
        if let Some(text) = definition.body.get(key) {
            object.push(key, exporter.text(text));
        }
    }
    let no_input = super::libraries::Schema::object(exporter.evaluator, tool.origin).value();
    let is_empty = |input: &Value<'a>| {
        input.as_object().is_some_and(|input| input.to_vec().is_empty() && !input.has_unknown_entries())
    };
    object.push(
        "inputSchema",
        exporter.schema(definition.input.filter(|input| !is_empty(input)).unwrap_or(no_input)),
    );
    if let Some(output) = definition.output {
        object.push("outputSchema", exporter.schema(output));
    }
    if let Some(annotations) =
        definition.body.get("annotations").and_then(|annotations| exporter.annotations(annotations))
    {
        object.push("annotations", annotations);
    }
    if let Some(strict) = definition
        .body
        .get("strict")
        .filter(|flag| flag.as_bool().is_some())
        .and_then(|flag| exporter.data(flag))
    {
        object.push("strict", strict);
    }
    if let Some(execution) = definition.body.get("execution").and_then(|execution| exporter.data(execution)) {
        object.push("execution", execution);
    }
    if let Some(link) = listed::interface_link(exporter, definition.body) {
        object.push("_meta", link);
    }
    Json { kind: JsonKind::Object(object), trail: tool.origin.trail() }
}
