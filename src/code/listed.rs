//! The prompts, resources and instructions that the evaluator met, as JSON. Each is kept as a tool is.
//!
//! Servers often make these from files or from a database. One whose name is unknown therefore leaves no file
//! unread: its name holds [`UNKNOWN_IN_NAME`], and the comparison draws no conclusion from that part.

use rustc_hash::FxHashSet;

use super::eval::{Data, EntryPoint, Evaluator, Object, TermKind, Value};
use super::frameworks::{Frameworks, Layout, Listing, Server, Standing};
use super::json::{ANY_KEYWORD, Exporter, Json, JsonKind, JsonObject};
use super::libraries::Schema;
use super::reading::{CodeTool, takes_server};
use super::signs;
use crate::primitive::{Primitive, UNKNOWN_IN_NAME, covers_uri};
use crate::text::FileRange;

/// The key that marks a tool whose `_meta` names a resource that its package does not list.
pub const UNLISTED_KEY: &str = "x-toolwatch-unlisted";
/// The key of the known length of instructions, in UTF-16 code units.
pub const LENGTH_KEY: &str = "x-toolwatch-length";
/// What instructions go by when their server's name is unknown.
const UNNAMED_SERVER: &str = "server";
/// Texts that nest deeper have no known length.
const MAX_DEPTH: usize = 4;

/// In the order of their places.
pub(super) fn read<'a>(frameworks: &Frameworks<'a>, evaluator: &mut Evaluator<'a>) -> Vec<CodeTool> {
    let mut listings = frameworks.listings.all.borrow().clone();
    listings.retain(|listing| !evaluator.is_superseded(listing.run));
    // Of two registrations of one entry, the one that has a server and is not skipped counts.
    listings.sort_by_key(|listing| {
        (evaluator.runs[listing.run].entry == EntryPoint::SkippedCode, listing.server.is_none())
    });
    let (mut listed, mut seen_values) = (Vec::new(), FxHashSet::default());
    for listing in listings {
        let is_first = seen_values.insert(listing.entry.identity());
        if is_first || listing.server.is_some() {
            evaluator.enter(EntryPoint::Handler, listing.at.range, |evaluator| {
                listed.push(read_one(listing, frameworks, evaluator));
            });
        }
    }
    let mut seen = FxHashSet::default();
    listed.retain(|entry| {
        let owner = if entry.primitive == Primitive::Instructions { None } else { entry.server.clone() };
        !signs::declares_no_tools(entry.site.file.path())
            && seen.insert((
                entry.primitive,
                entry.name.clone(),
                owner,
                entry.site.file,
                entry.has_description(),
            ))
    });
    drop_repeated_servers(&mut listed);
    listed.sort_by_cached_key(|entry| (entry.site.file.path(), entry.site.span, entry.name.clone()));
    listed
}

/// A low-level server may be made without instructions, and be given them when it starts.
fn drop_repeated_servers(listed: &mut Vec<CodeTool>) {
    let mut instructed = FxHashSet::default();
    for entry in listed.iter().filter(|entry| entry.primitive == Primitive::Instructions) {
        if entry.has_description() {
            instructed.insert((entry.name.clone(), entry.package.clone()));
        }
    }
    listed.retain(|entry| {
        !entry.is_bare_server() || !instructed.contains(&(entry.name.clone(), entry.package.clone()))
    });
}

impl CodeTool {
    fn has_description(&self) -> bool {
        self.json.as_object().is_some_and(|object| object.get("description").is_some())
    }

    /// Whether it only says that a server has no instructions.
    pub fn is_bare_server(&self) -> bool {
        self.primitive == Primitive::Instructions && !self.has_description()
    }
}

fn read_one<'a>(
    listing: Listing<'a>,
    frameworks: &Frameworks<'a>,
    evaluator: &mut Evaluator<'a>,
) -> CodeTool {
    let body = evaluator.entries_of(listing.entry).unwrap_or(evaluator.new_object());
    let (server, prefixes) = mounted(listing.server, frameworks, evaluator);
    let stated = match listing.primitive {
        Primitive::Resource => ["uri", "uriTemplate", "uri_template"].iter().find_map(|key| body.get(key)),
        _ => body.get("name"),
    };
    let stated = stated.map(without_url_class);
    let name = full_name(listing.primitive, stated, &prefixes);
    let name_key = match listing.primitive {
        Primitive::Resource if name.replace(UNKNOWN_IN_NAME, "").contains('{') => "uriTemplate",
        Primitive::Resource => "uri",
        _ => "name",
    };

    let mut object = JsonObject::default();
    let trail = stated.map_or(vec![listing.at.range], |stated| stated.origin.trail());
    object.push(name_key, Json { kind: JsonKind::Scalar(name.as_str().into()), trail });
    push_details(&mut object, listing, body, evaluator);

    let site = site_of(listing, body, stated);
    let entry = evaluator.runs[listing.run].entry.clone();
    CodeTool {
        primitive: listing.primitive,
        server: if listing.primitive == Primitive::Instructions { Some(name.clone()) } else { server },
        name,
        json: Json { kind: JsonKind::Object(object), trail: listing.entry.origin.trail() },
        layout: Layout::Mcp,
        provider: None,
        package: evaluator.project.package_of(site.file.path()).to_owned(),
        site,
        standing: if entry == EntryPoint::SkippedCode { Standing::Declared } else { Standing::Registered },
        takes_server: listing.server.is_some_and(|server| takes_server(evaluator, server, &entry)),
        entry,
    }
}

/// Adds all but the name or URI.
fn push_details<'a>(
    object: &mut JsonObject,
    listing: Listing<'a>,
    body: &Object<'a>,
    evaluator: &mut Evaluator<'a>,
) {
    let mut texts = vec![("title", body.get("title")), ("description", body.get("description"))];
    if listing.primitive == Primitive::Resource {
        texts.push(("name", body.get("name")));
        texts.push(("mimeType", body.get("mimeType").or(body.get("mime_type"))));
    }
    for (key, text) in texts {
        if let Some(text) = text {
            object.push(key, Exporter::new(evaluator).text(text));
        }
    }
    if listing.primitive == Primitive::Prompt {
        let schema = body.get("inputSchema").unwrap_or_else(|| schema_of_arguments(listing, body, evaluator));
        let mut input = Exporter::new(evaluator).schema(schema);
        keep_what_is_listed(&mut input);
        object.push("inputSchema", input);
    }
    if listing.primitive == Primitive::Instructions
        && let Some(text) = body.get("description")
    {
        object.push(LENGTH_KEY, scalar(known_length(text, MAX_DEPTH)));
    }
}

fn scalar(value: impl Into<serde_json::Value>) -> Json {
    Json { kind: JsonKind::Scalar(value.into()), trail: Vec::new() }
}

/// The length of the longest text that the value may be, without its unknown parts.
fn known_length(text: Value<'_>, depth: usize) -> usize {
    let inner = |part: &Value<'_>| known_length(*part, depth - 1);
    match (text.data, text.as_term()) {
        (Data::Text(text), _) => text.encode_utf16().count(),
        _ if depth == 0 => 0,
        (Data::Choice(choice), _) => choice.options.iter().map(inner).max().unwrap_or(0),
        (_, Some(TermKind::Template(parts))) => parts.iter().map(inner).sum(),
        _ => 0,
    }
}

/// The text in `AnyUrl(text)` or in `new ResourceTemplate(text, …)`.
fn without_url_class(uri: Value<'_>) -> Value<'_> {
    const CLASSES: [&str; 6] = ["AnyUrl", "FileUrl", "Url", "URL", "ResourceTemplate", "UriTemplate"];
    let mut inner = uri;
    while let Some((class, arguments)) = inner.as_external_call()
        && CLASSES.contains(&class.name())
        && let Some(text) = arguments.keyword_or_at("url", 0)
    {
        inner = text;
    }
    inner
}

/// The name with a mark for each unknown part. Of a name with a default, the default counts.
fn written_name(name: Value<'_>) -> String {
    for option in name.options() {
        let parts = match option.as_term() {
            Some(TermKind::Template(parts)) => parts.clone(),
            _ => vec![option],
        };
        if parts.iter().filter_map(|part| part.as_text()).any(|text| text.contains(char::is_alphanumeric)) {
            return parts.iter().map(|part| part.as_text().unwrap_or(UNKNOWN_IN_NAME)).collect();
        }
    }
    UNKNOWN_IN_NAME.to_owned()
}

/// As a client sees it. `fastmcp` puts a mount's prefix before a name, and after the scheme of a URI.
fn full_name(primitive: Primitive, stated: Option<Value<'_>>, prefixes: &[String]) -> String {
    let mut name = stated.map_or(UNKNOWN_IN_NAME.to_owned(), written_name);
    if name == UNKNOWN_IN_NAME {
        return if primitive == Primitive::Instructions { UNNAMED_SERVER.to_owned() } else { name };
    }
    for prefix in prefixes {
        name = match (primitive, name.split_once("://")) {
            (Primitive::Resource, Some((scheme, path))) => format!("{scheme}://{prefix}/{path}"),
            (Primitive::Resource, None) => continue,
            _ => format!("{prefix}_{name}"),
        };
    }
    name
}

/// The name of the outermost server that offers this one's entries, and the prefixes on the way, innermost first.
fn mounted<'a>(
    server: Option<Value<'a>>,
    frameworks: &Frameworks<'a>,
    evaluator: &Evaluator<'a>,
) -> (Option<String>, Vec<String>) {
    let Some(mut server) = server else { return (None, Vec::new()) };
    let (mounts, mut prefixes) = (frameworks.mounts.borrow(), Vec::new());
    // Servers may mount each other.
    for _ in 0..mounts.len() {
        let Some(mount) = mounts.iter().find(|mount| mount.child.is_same(server)) else { break };
        if let Some(prefix) = mount.prefix.filter(|prefix| prefix.as_text() != Some("")) {
            prefixes.push(written_name(prefix));
        }
        server = mount.parent;
    }
    (Server::of(evaluator, server).and_then(|server| server.name).map(str::to_owned), prefixes)
}

/// The entry's own definition, unless a shared wrapper made that from a name and a description in another file.
fn site_of(listing: Listing<'_>, body: &Object<'_>, name: Option<Value<'_>>) -> FileRange {
    let Some(name) = name.map(|name| name.origin.literal()) else { return listing.at.range };
    let own = listing.entry.origin.literal();
    let description = body.get("description").map(|description| description.origin.literal());
    let is_from_wrapper =
        name.file != own.file && description.is_some_and(|description| description.file == name.file);
    let site = if is_from_wrapper && listing.primitive != Primitive::Instructions { name } else { own };
    let is_code = crate::files::SourceKind::of(site.file.path()).language().is_some();
    if is_code { site } else { listing.at.range }
}

/// The schema that a list of `{name, description, required}` stands for.
fn schema_of_arguments<'a>(
    listing: Listing<'a>,
    prompt: &Object<'a>,
    evaluator: &mut Evaluator<'a>,
) -> Value<'a> {
    let input = Schema::object(evaluator, listing.entry.origin);
    let list = prompt.get("arguments").or(prompt.unknown_entries.borrow().first().copied());
    for item in list.map(|list| evaluator.items(list)).unwrap_or_default() {
        let argument = evaluator.entries_of(item);
        let Some((argument, name)) = argument.and_then(|argument| Some((argument, argument.get("name")?)))
        else {
            input.add_unknown_properties(item);
            continue;
        };
        let schema = Schema::any(evaluator, item.origin);
        if let Some(description) = argument.get("description") {
            schema.keywords.set("description", description);
        }
        let required = argument.get("required");
        if let Some(unknown) = required.filter(|flag| flag.as_bool().is_none()) {
            schema.keywords.add_unknown(unknown);
        }
        let name = evaluator.via(name, item.origin);
        input.add_property(name, schema, required.and_then(Value::as_bool) == Some(true));
    }
    input.value()
}

/// A server lists only the name and the description of a prompt's argument, and whether it is required.
fn keep_what_is_listed(input: &mut Json) {
    let Some(input) = input.as_object_mut() else { return };
    input.fields.retain(|field| matches!(field.key.as_str(), "type" | "properties" | "required"));
    let Some(properties) = input.get_mut("properties").and_then(Json::as_object_mut) else { return };
    for argument in properties.fields.iter_mut().filter_map(|field| field.value.as_object_mut()) {
        argument.fields.retain(|field| field.key == "description");
        argument.unknown.retain(|part| part.keyword == ANY_KEYWORD);
        argument.push("type", scalar("string"));
    }
}

/// The part of a tool's `_meta` that names the resource of its interface, if that URI is known.
pub(super) fn interface_link<'a>(exporter: &mut Exporter<'_, 'a>, tool: &Object<'a>) -> Option<Json> {
    let meta = exporter.evaluator.entries_of(tool.get("_meta").or(tool.get("meta"))?)?;
    let ui = meta.get("ui").and_then(|ui| exporter.evaluator.entries_of(ui));
    let uri = ui
        .and_then(|ui| ui.get("resourceUri"))
        .or(meta.get("ui/resourceUri"))
        .or(meta.get("openai/outputTemplate"))?;
    uri.as_text()?;
    let mut link = exporter.text(uri);
    for key in ["resourceUri", "ui"] {
        let (mut holder, trail) = (JsonObject::default(), link.trail.clone());
        holder.push(key, link);
        link = Json { kind: JsonKind::Object(holder), trail };
    }
    Some(link)
}

/// Marks each tool whose interface is none of its package's resources. Of a package with none, nothing is known.
pub(super) fn mark_unlisted_links(tools: &mut [CodeTool], listed: &[CodeTool]) {
    for tool in tools {
        let Some(object) = tool.json.as_object_mut() else { continue };
        let Some(uri) = linked_uri(object) else { continue };
        let in_package =
            |entry: &&CodeTool| entry.primitive == Primitive::Resource && entry.package == tool.package;
        let resources = Vec::from_iter(listed.iter().filter(in_package));
        if !resources.is_empty() && !resources.iter().any(|resource| covers_uri(&resource.name, uri)) {
            object.push(UNLISTED_KEY, scalar(true));
        }
    }
}

fn linked_uri(tool: &JsonObject) -> Option<&str> {
    tool.get("_meta")?.as_object()?.get("ui")?.as_object()?.get("resourceUri")?.as_str()
}
