//! The kinds of thing that an MCP server offers.

/// What a change is about. MCP calls tools, prompts and resources a server's primitives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Primitive {
    /// A function that the model calls, by its name.
    #[default]
    Tool,
    /// A message template that people pick by its name, often as a slash command.
    Prompt,
    /// Content that a client reads by its URI, or a template of such URIs.
    Resource,
    /// The text that the model reads with the tools of a server, a toolset or a namespace. It goes by that one's name.
    Instructions,
}

impl Primitive {
    /// The value of `primitive` in JSON reports, such as `prompt`.
    pub fn id(self) -> &'static str {
        match self {
            Self::Tool => "tool",
            Self::Prompt => "prompt",
            Self::Resource => "resource",
            Self::Instructions => "instructions",
        }
    }

    /// What reports call the thing that has the name. The owner of instructions stands where a tool does.
    pub(crate) fn noun(self) -> &'static str {
        if self.is_prompt_or_resource() { self.id() } else { Self::Tool.id() }
    }

    pub(crate) fn is_prompt_or_resource(self) -> bool {
        matches!(self, Self::Prompt | Self::Resource)
    }
}

/// Stands in the name of a prompt or the URI of a resource for a part that only running the code would give.
pub(crate) const UNKNOWN_IN_NAME: &str = "{…}";

/// Whether the unknown parts of `pattern` can be filled in to give `name`.
pub(crate) fn may_stand_for(pattern: &str, name: &str) -> bool {
    matches_in_order(&Vec::from_iter(pattern.split(UNKNOWN_IN_NAME)), name)
}

/// Whether `uri` is `listed`, or has its form. Each `{variable}` of a template stands for any text.
pub(crate) fn covers_uri(listed: &str, uri: &str) -> bool {
    let mut fixed_parts = Vec::new();
    let mut rest = listed;
    while let Some((fixed, after_brace)) = rest.split_once('{')
        && let Some((_, after_variable)) = after_brace.split_once('}')
    {
        fixed_parts.push(fixed);
        rest = after_variable;
    }
    fixed_parts.push(rest);
    matches_in_order(&fixed_parts, uri)
}

/// Whether `text` is these parts, with any text between each and the next.
fn matches_in_order(parts: &[&str], text: &str) -> bool {
    let [first, middle @ .., last] = parts else { return parts == [text] };
    let Some(mut rest) = text.strip_prefix(first) else { return false };
    for part in middle {
        let Some((_, after)) = rest.split_once(part) else { return false };
        rest = after;
    }
    rest.ends_with(last)
}
