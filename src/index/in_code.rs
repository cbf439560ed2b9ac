//! Mentions in source code: strings that are a tool's name, prompts, and the arguments that a handler reads.

use std::cell::LazyCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::literals::{LexedCode, span_at};
use super::searcher::{Hit, Searcher, SymbolMentions};
use super::words::{after, before, could_be_a_word, is_in_path, is_word_char, line_around, whole_words};
use super::{Certainty, Mention, MentionKind, lists, prose};
use crate::files::Source;
use crate::text::Span;

const QUOTES: [char; 3] = ['"', '\'', '`'];
/// A handler is followed for no more bytes than this.
const MAX_HANDLER_BYTES: usize = 8000;
/// What handlers call the object that holds a call's arguments.
const ARGUMENT_OBJECTS: [&str; 6] = ["args", "arguments", "params", "input", "tool_input", "kwargs"];

/// What the tools that were read from source code show about one file.
#[derive(Default)]
pub(super) struct FileFacts {
    pub declares_tools: bool,
    /// The code that gives a tool or a parameter its description.
    pub descriptions: Vec<Span>,
}

impl FileFacts {
    fn is_in_description(&self, word: Span) -> bool {
        self.descriptions.iter().any(|description| description.contains(word.start))
    }
}

pub(super) fn add_mentions(
    searcher: &Searcher,
    source: &Source,
    facts: &FileFacts,
    hits: &[Hit<'_>],
    found: &mut SymbolMentions,
) {
    let text = source.text();
    let handlers = handler_functions(searcher, text);
    if hits.is_empty() && handlers.is_empty() {
        return;
    }
    let code = LexedCode::new(text, source.path());
    for handler in &handlers {
        add_arguments(searcher, source, &code, handler, Certainty::Likely, found);
    }
    // A long prompt is often written as several strings.
    let joined_strings = code.joined_strings(text);
    let speaks_of_tools = LazyCell::new(|| text.contains("tool") || text.contains("Tool"));
    let mut is_prompt_by_string = FxHashMap::default();
    let ordered = hits.iter().filter(|hit| hit.is_distinctive(text) && prose::follows_order(text, hit.word));
    let strings_with_orders: FxHashSet<Span> =
        ordered.filter_map(|hit| span_at(&joined_strings, hit.word.start)).collect();

    for hit in hits.iter().filter(|hit| !code.is_in_comment(hit.word.start)) {
        let in_code = hit.mention(source, MentionKind::Code).at_most(Certainty::Likely);
        let string = code.string_around(hit.word);
        if string == Some(hit.word) {
            let mut certainty = Certainty::Likely;
            if hit.has_mcp_prefix(text) || is_used_as_tool_name(text, hit.word, &speaks_of_tools) {
                // A file that declares tools and picks one by its name is their handler.
                if facts.declares_tools {
                    certainty = Certainty::Sure;
                }
                searcher.add_tool_mention(hit.tool, Mention { certainty, ..in_code }, found);
            } else if hit.is_distinctive(text) && !is_exported_name(text, hit.word) {
                searcher.add_tool_mention(hit.tool, in_code.by_spelling(), found);
            } else {
                continue;
            }
            add_arguments(searcher, source, &code, hit, certainty, found);
        } else if lists::follows_tools_flag(text, hit.word) {
            searcher.add_tool_mention(hit.tool, hit.mention(source, MentionKind::List), found);
        } else if let Some(string) = span_at(&joined_strings, hit.word.start)
            && facts.is_in_description(hit.word)
        {
            add_in_prompt(searcher, source, hit, string, Certainty::Sure, found);
        } else if let Some(string) = span_at(&joined_strings, hit.word.start)
            && *is_prompt_by_string
                .entry(string)
                .or_insert_with(|| strings_with_orders.contains(&string) || is_prompt(text, string))
        {
            let certainty = if is_docstring(text, string) { Certainty::Likely } else { Certainty::Sure };
            add_in_prompt(searcher, source, hit, string, certainty, found);
        } else if hit.has_mcp_prefix(text) {
            searcher.add_tool_mention(hit.tool, in_code, found);
        } else if string.is_none() && is_function_name(text, hit.word) {
            add_arguments(searcher, source, &code, hit, Certainty::Likely, found);
        }
    }
}

/// Whether the string stands in Python's `__all__`, where it names a function.
fn is_exported_name(text: &str, string: Span) -> bool {
    before(text, string.start, 4000)
        .rsplit_once("__all__")
        .is_some_and(|(_, list)| !list.contains([']', ')']))
}

/// The identifier, perhaps with dots, that `lead` ends in. In lower case.
fn last_identifier(lead: &str) -> String {
    let lead = lead.trim_end().trim_end_matches(['"', '\'', ']', ')']);
    lead[lead.trim_end_matches(|c| is_word_char(c) || c == '.').len()..].to_lowercase()
}

/// Whether code compares this string with the name of a called tool, or calls a tool by it.
fn is_used_as_tool_name(
    text: &str,
    string: Span,
    speaks_of_tools: &LazyCell<bool, impl FnOnce() -> bool>,
) -> bool {
    let holds_tool_name = |identifier: &str| {
        matches!(identifier, "name" | "tool" | "function_name" | "functionname" | "fn_name")
            || ["tool_name", "toolname", "function.name"].iter().any(|end| identifier.ends_with(end))
            || (identifier.ends_with(".name") && **speaks_of_tools)
    };
    let lead = before(text, string.start, 2000).trim_end_matches(QUOTES).trim_end();
    if lead.ends_with("==") || lead.ends_with("!=") {
        return holds_tool_name(&last_identifier(lead.trim_end_matches(['=', '!'])));
    }
    if let Some(callee) = lead.strip_suffix('(') {
        return last_identifier(callee).ends_with("tool");
    }
    if lead.ends_with("case") {
        let mut lines = lead.lines().rev().map(str::trim);
        let opening = lines.find(|line| line.starts_with("switch") || line.starts_with("match "));
        return opening
            .is_some_and(|line| holds_tool_name(&last_identifier(line.trim_end_matches([':', '{']))));
    }
    false
}

/// The definitions of functions named `handle_TOOL`, where a parameter of that tool is looked for.
fn handler_functions<'t>(searcher: &Searcher, text: &'t str) -> Vec<Hit<'t>> {
    let mut handlers = Vec::new();
    for (start, prefix) in text.match_indices("handle_") {
        let rest = after(text, start + prefix.len(), 200);
        let tool = rest.split(|c| !is_word_char(c)).next().unwrap_or("");
        let word = Span::new(start, start + prefix.len() + tool.len());
        if is_function_name(text, word) && searcher.parameters_of(tool).next().is_some() {
            handlers.push(Hit { tool, name: word, word });
        }
    }
    handlers
}

fn is_function_name(text: &str, word: Span) -> bool {
    let lead = before(text, word.start, 20);
    ["def ", "function ", "func ", "fn "].iter().any(|keyword| lead.ends_with(keyword))
}

/// Whether the string is text for a model, by what it is assigned to or by what it says.
fn is_prompt(text: &str, string: Span) -> bool {
    let lead =
        before(text, string.start, 80).trim_end_matches(QUOTES).trim_end_matches(['f', 'r']).trim_end();
    let lead = lead.trim_end_matches('(').trim_end();
    let variable = lead.strip_suffix(['=', ':']).map(last_identifier).unwrap_or_default();
    let content = string.of(text);
    if !content.contains(' ') {
        return false;
    }
    ["prompt", "instruction", "system"].iter().any(|part| variable.contains(part))
        || content.trim_start().starts_with("You are ")
}

/// A docstring may speak of a function that has the tool's name.
fn is_docstring(text: &str, string: Span) -> bool {
    let lead = before(text, string.start, 200);
    let Some(lead) = lead.strip_suffix("\"\"\"").or(lead.strip_suffix("'''")) else { return false };
    lead.trim().is_empty()
        || (lead.trim_end().ends_with(':') && lead.trim_end_matches([' ', '\t']).ends_with('\n'))
}

fn add_in_prompt(
    searcher: &Searcher,
    source: &Source,
    hit: &Hit<'_>,
    string: Span,
    certainty: Certainty,
    found: &mut SymbolMentions,
) {
    let text = source.text();
    let is_escaped_code_span =
        before(text, hit.word.start, 2) == "\\`" && after(text, hit.word.end, 2) == "\\`";
    let is_name = hit.is_distinctive(text) || prose::is_quoted(text, hit.word) || is_escaped_code_span;
    if !is_name || is_interpolated(text, hit.word) || is_in_path(text, hit.word) {
        return;
    }
    let mention = hit.mention(source, MentionKind::Prose).at_most(certainty);
    let is_called_a_tool = hit.has_mcp_prefix(text) || prose::calls_it_a_tool(text, hit.word);
    searcher.add_tool_mention(
        hit.tool,
        if is_called_a_tool { mention } else { mention.by_spelling() },
        found,
    );
    for (position, name) in searcher.parameters_of(hit.tool) {
        for span in prose::parameter_in(text, prose::sentence(text, hit.word, string), name, false) {
            if span != hit.name && !is_interpolated(text, span) {
                found.push((position, Mention { range: source.file.range(span), ..mention }));
            }
        }
    }
}

/// Whether the word is part of an expression in a template string, such as `{order_id}` or `${tools.refund}`.
pub(super) fn is_interpolated(text: &str, word: Span) -> bool {
    let lead = Span::new(line_around(text, word).start, word.start).of(text);
    let is_in_braces = lead.rfind('{').is_some_and(|open| !lead[open..].contains('}'));
    lead.ends_with('$') || (is_in_braces && !lead.ends_with(['"', '\'']))
}

/// The line of `start` and the block that it opens, judged by indentation.
fn block_from(text: &str, start: Span) -> Span {
    let first_line = line_around(text, start);
    let indent_of = |line: &str| line.len() - line.trim_start().len();
    let indent = indent_of(first_line.of(text));
    let mut is_after_decorator = first_line.of(text).trim_start().starts_with('@');
    let mut end = first_line.end;
    for line in after(text, first_line.end, MAX_HANDLER_BYTES).split_inclusive('\n') {
        let content = line.trim();
        if !content.is_empty() && indent_of(line) <= indent {
            // The end of a long signature, or a brace on a line of its own.
            let goes_on = content == "{" || (content.starts_with(')') && content.ends_with([':', '{']));
            if !goes_on && !is_after_decorator {
                break;
            }
            is_after_decorator = content.starts_with('@');
        }
        end += line.len();
    }
    Span::new(start.end, end)
}

/// Adds the parameters that the handler or the call after a tool's name reads or passes. Those that are
/// strings get `certainty`.
fn add_arguments(
    searcher: &Searcher,
    source: &Source,
    code: &LexedCode,
    hit: &Hit<'_>,
    certainty: Certainty,
    found: &mut SymbolMentions,
) {
    let text = source.text();
    for (position, name) in searcher.parameters_of(hit.tool) {
        for word in whole_words(text, block_from(text, hit.word), name) {
            if is_argument(text, code, word) {
                let is_read_by_string = !code.is_code(word.start) && reads_arguments(text, word);
                let certainty = if is_read_by_string { certainty } else { Certainty::Likely };
                let mention = hit.mention(source, MentionKind::Code).at_most(certainty);
                found.push((position, Mention { range: source.file.range(word), ..mention }));
            }
        }
    }
}

fn ends_in_arguments(lead: &str) -> bool {
    let identifier = last_identifier(lead.trim_end_matches(['?', '!']));
    identifier.split('.').any(|part| ARGUMENT_OBJECTS.contains(&part))
}

/// Whether the string is used as in `arguments["word"]`. `params` is as often what a handler sends on.
fn reads_arguments(text: &str, string: Span) -> bool {
    let lead = before(text, string.start, 80).trim_end_matches(QUOTES);
    lead.strip_suffix(['[', '('])
        .is_some_and(|object| last_identifier(object).split('.').any(|part| part.starts_with("arg")))
}

/// Whether the word is used as in `args["word"]`, `args.get("word")`, `args.word` or `call(…, {"word": 1})`.
fn is_argument(text: &str, code: &LexedCode, word: Span) -> bool {
    let lead = before(text, word.start, 80);
    if code.string_around(word) != Some(word) {
        return code.is_code(word.start) && lead.strip_suffix('.').is_some_and(ends_in_arguments);
    }
    let lead = lead.trim_end_matches(QUOTES);
    if let Some(object) = lead.strip_suffix(['[', '(']) {
        // `row["status"]` in a handler is seldom the parameter `status`.
        let is_lookup = lead.ends_with('[') || last_identifier(object).contains(".get");
        return ends_in_arguments(object) || (is_lookup && !could_be_a_word(word.of(text)));
    }
    let is_key = after(text, word.end, 4).trim_start_matches(QUOTES).starts_with(':');
    is_key && is_passed_to_tool(text, word)
}

/// Whether the line passes the word to a function such as `call_tool`.
fn is_passed_to_tool(text: &str, word: Span) -> bool {
    Span::new(line_around(text, word).start, word.start).of(text).to_lowercase().contains("tool(")
}
