//! What each provider refuses. A row is in the provider's documents or code, or in an error that someone reported.

use super::requirements::SchemaRequirement::{self, *};
use super::requirements::ToolRequirement::{self, *};
use super::requirements::{Counted, Draft, OpenAiApi};
use crate::settings::Provider::{self, *};

pub struct Row {
    pub id: &'static str,
    pub providers: &'static [Provider],
    /// Completes "Refused when".
    pub when: &'static str,
    /// `owner/repo#N` is an issue or a pull request on GitHub.
    pub source: &'static str,
    /// The day on which the source was read.
    pub read: &'static str,
    /// The APIs of OpenAI that have this limit. Empty if it does not depend on the API.
    pub(super) apis: &'static [OpenAiApi],
    pub(super) tool: &'static [ToolRequirement],
    /// For every schema in the input.
    pub(super) schema: &'static [SchemaRequirement],
    /// The most that one list of tools may have.
    pub(super) totals: &'static [(Counted, usize)],
}

const DEFAULT_ROW: Row = Row {
    id: "",
    providers: &[],
    when: "",
    source: "",
    read: "2026-12-26",
    apis: &[],
    tool: &[],
    schema: &[],
    totals: &[],
};

const OPENAI_FORMATS: &[&str] =
    &["date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"];

#[rustfmt::skip]
const REFUSED_BY_OPENAI_STRICT: &[&str] = &[
    "allOf", "oneOf", "not", "if", "then", "else", "dependentRequired", "dependentSchemas", "dependencies",
    "propertyNames", "minProperties", "maxProperties", "uniqueItems", "contains", "minContains", "maxContains",
    "prefixItems", "additionalItems", "unevaluatedItems", "unevaluatedProperties", "contentEncoding",
    "contentMediaType", "contentSchema", "$anchor", "$dynamicAnchor", "$dynamicRef", "$recursiveAnchor",
    "$recursiveRef", "patternProperties",
];

#[rustfmt::skip]
const BOUNDS: &[&str] = &[
    "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minLength", "maxLength",
    "maxItems", "uniqueItems", "contains", "minContains", "maxContains",
];

/// The fields of Gemini's `Schema`. Those on the last line are taken by only some of its APIs, and are let through.
#[rustfmt::skip]
const GEMINI_FIELDS: &[&str] = &[
    "type", "format", "title", "description", "nullable", "default", "example", "enum", "items", "properties",
    "required", "anyOf", "any_of", "pattern", "minimum", "maximum", "minItems", "min_items", "maxItems",
    "max_items", "minLength", "min_length", "maxLength", "max_length", "minProperties", "min_properties",
    "maxProperties", "max_properties", "propertyOrdering", "property_ordering",
    "additionalProperties", "additional_properties", "$ref", "$defs", "ref", "defs", "oneOf", "allOf",
];

/// Each row is written as: id, providers, "refused when", source, optionally the day it was read, and requirements.
macro_rules! rows {
    ($($id:ident $providers:tt $when:literal $source:literal $(read $read:literal)? {$($field:ident: $value:expr),+})+) => {
        pub const ROWS: &[Row] = &[$(
            Row { id: stringify!($id), providers: &$providers, when: $when, source: $source, $(read: $read,)? $($field: &$value,)+ ..DEFAULT_ROW },
        )+];
    };
}

rows! {
    O1 [OpenAi] "the name is not 1 to 64 letters, digits, `_` and `-`, except in the Responses API"
        "openai-python 3.76.1, `function_definition.py`"
        {apis: [OpenAiApi::ChatCompletions], tool: [Name { marks: "_-", longest: 64 }]}
    O2 [OpenAi] "the root lacks `type: object`"
        "nspady/google-calendar-mcp#39; vercel/ai#7005"
        {tool: [ObjectRoot]}
    O3 [OpenAi] "the root has `oneOf`, `anyOf`, `allOf`, `enum` or `not`"
        "nspady/google-calendar-mcp#39; langchain-ai/langchainjs#9804"
        {tool: [RootWithout(&["oneOf", "anyOf", "allOf", "enum", "not"])]}
    O4 [OpenAi] "the root has no `properties`"
        "github/github-mcp-server#1548; github/copilot-cli#2223"
        {tool: [RootProperties]}
    O5 [OpenAi] "an array has no `items`, also beside `prefixItems`"
        "streamnative/streamnative-mcp-server#26; PrefectHQ/fastmcp#2464"
        {schema: [Items]}
    O8 [OpenAi] "a list has more than 128 tools, except in the Responses API"
        "Upsonic/Upsonic#176; zed-industries/zed#42393"
        {apis: [OpenAiApi::ChatCompletions], totals: [(Counted::Tools, 128)]}
    O9 [OpenAi] "a `pattern` has a lookaround"
        "vercel/ai#21037; tombii/better-ccflare#357" read "2027-01-01"
        {schema: [NoLookaround]}
    O10 [OpenAi] "in the Responses API, the name is not 1 to 128 letters, digits, `_` and `-`"
        "openai/openai-openapi@f85dbe2, `FunctionToolParam`" read "2027-01-01"
        {apis: [OpenAiApi::Responses], tool: [Name { marks: "_-", longest: 128 }]}

    OS1 [OpenAiStrict] "a property is not in `required`, or `required` has a name with no property"
        "OpenAI's Structured Outputs guide; openai-node 6.49.0, `transform.js`"
        {schema: [AllRequired, RequiredDeclared]}
    OS2 [OpenAiStrict] "an object lacks `additionalProperties: false`"
        "OpenAI's Structured Outputs guide; github/github-mcp-server#2011"
        {schema: [Closed]}
    OS3 [OpenAiStrict] "a schema is `true` or `false`, or has `allOf`, `oneOf`, `not`, a condition, a dependency, a tuple, \
            `uniqueItems`, `contains`, `propertyNames`, `patternProperties`, a count of properties, `unevaluated*`, \
            `content*` or an anchor"
        "openai-node 7.5.0, `transform.ts`; for `oneOf` and `allOf`, OpenAI's Structured Outputs guide" read "2027-01-01"
        {schema: [Without(REFUSED_BY_OPENAI_STRICT), NoTuple, NoBoolean]}
    OS4 [OpenAiStrict] "`format` is none of date-time, time, date, duration, email, hostname, ipv4, ipv6 and uuid"
        "cyanheads/git-mcp-server#47; tailcallhq/forgecode#2974"
        {schema: [Formats(&[OPENAI_FORMATS])]}
    OS5 [OpenAiStrict] "a `$ref` below the root has a sibling, or points outside the schema"
        "pydantic/pydantic-ai#1488; vectorize-io/hindsight#3944; openai-node 6.49.0, `transform.js`"
        {schema: [LoneRef, LocalRef]}
    OS6 [OpenAiStrict] "a schema has over 5,000 properties, 10 levels of objects below its root, 1,000 enum values or \
            120,000 characters of names and values; or an enum of over 250 strings has over 15,000 characters"
        "OpenAI's Structured Outputs guide"
        {
            tool: [Size { properties: 5_000, levels: 10, values: 1_000, characters: 120_000 }],
            schema: [EnumSize { values: 250, characters: 15_000 }]
        }
    OS7 [OpenAiStrict] "a schema below the root that is no union and no reference has no `type`"
        "can1357/oh-my-pi#210" read "2027-01-01"
        {schema: [TypedBelowRoot]}

    A1 [Anthropic] "the name is not 1 to 128 letters, digits, `_` and `-`"
        "Anthropic's guide \"Define tools\""
        {tool: [Name { marks: "_-", longest: 128 }]}
    A2 [Anthropic] "a top-level parameter's name is not 1 to 64 letters, digits, `_`, `.` and `-`"
        "beautyfree/appstore-connect-mcp#1; decocms/studio#6874"
        {tool: [ParameterNames { marks: "_.-", longest: 64 }]}
    A3 [Anthropic] "the root lacks `type: object`"
        "anthropic-sdk-python 2.25.0, `tool_param.py`"
        {tool: [ObjectRoot]}
    A4 [Anthropic] "the root has `oneOf`, `allOf` or `anyOf`"
        "nspady/google-calendar-mcp#39; makenotion/notion-mcp-server#341"
        {tool: [RootWithout(&["oneOf", "allOf", "anyOf"])]}
    A5 [Anthropic] "the schema fails the meta-schema of 2020-12"
        "hyperdxio/hyperdx#2925; Dokploy/mcp#74"
        {tool: [MetaSchema(Draft::V2020)]}
    A6 [Anthropic] "an entry of `input_examples` does not fit the schema"
        "Anthropic's guide \"Define tools\""
        {tool: [ValidExamples]}

    AS1 [AnthropicStrict] "an object lacks `additionalProperties: false`"
        "Anthropic's \"Structured outputs schema rules\""
        {schema: [Closed]}
    AS2 [AnthropicStrict] "a schema is recursive, or has a `$ref` outside itself, `oneOf`, `not`, `anyOf` beside `type` or \
            `properties`, an `allOf` that conflicts or nests, or an object or a list in an enum"
        "Anthropic's \"Structured outputs schema rules\""
        {tool: [NoRecursion], schema: [LocalRef, Without(&["oneOf", "not"]), LoneAnyOf, FlatAllOf, ScalarEnum]}
    AS3 [AnthropicStrict] "a number, a string or an array has a bound, but for `minItems` of 0 or 1"
        "Anthropic's \"Structured outputs schema rules\""
        {schema: [Without(BOUNDS), MinItems(1)]}
    AS4 [AnthropicStrict] "`format` is none of date-time, time, date, duration, email, hostname, uri, ipv4, ipv6 and uuid"
        "Anthropic's \"Structured outputs schema rules\""
        {schema: [Formats(&[OPENAI_FORMATS, &["uri"]])]}
    AS5 [AnthropicStrict] "a `pattern` has a backreference, a lookaround or a word boundary"
        "Anthropic's \"Structured outputs schema rules\""
        {schema: [RegularPattern]}
    AS6 [AnthropicStrict] "a list has over 20 strict tools, or those have over 24 optional parameters or over 16 with a union"
        "Anthropic's structured outputs guide; elie222/inbox-zero#2323; elizaOS/eliza#16516"
        {totals: [(Counted::StrictTools, 20), (Counted::OptionalParameters, 24), (Counted::Unions, 16)]}

    G1 [Gemini, GeminiJson] "the name is not 1 to 128 letters, digits, `_`, `.`, `:` and `-`, or starts with neither a letter nor `_`"
        "google-genai 3.12.0, `types.py`"
        {tool: [Name { marks: "_.:-", longest: 128 }, NameStart]}
    G3 [Gemini] "a schema has a key that Gemini's own `Schema` lacks, such as `$schema`, `const` or `exclusiveMinimum`"
        "google-genai 3.12.0, `types.py`; zed-industries/zed#44875; thClaws/thClaws#172"
        {schema: [Only(GEMINI_FIELDS)]}
    G4 [Gemini] "`type` is a list"
        "zed-industries/zed#53919"
        {schema: [OneType]}
    G5 [Gemini] "a schema that is no union and no reference has no `type`"
        "google-gemini/gemini-cli#4400; decolua/9router#380"
        {schema: [Typed]}
    G6 [Gemini] "an array has no `items`"
        "spiritledsoftware/caplets#178"
        {schema: [Items]}
    G7 [Gemini] "an enum value is not a string, or is empty"
        "microsoft/azure-devops-mcp#139; sbroenne/mcp-server-excel#607"
        {schema: [TextEnum]}
    G8 [Gemini] "`required` has a name that the same schema's `properties` lacks"
        "iBUHub/AIStudioToAPI#154"
        {schema: [RequiredDeclared]}
    G9 [Gemini] "`properties` stands on a type other than object"
        "anomalyco/opencode#11888"
        {schema: [PropertiesOnObject]}
    G13 [Gemini, GeminiJson] "a list has more than 512 declarations"
        "google-genai 3.12.0, `types.py`"
        {totals: [(Counted::Tools, 512)]}
    GJ1 [GeminiJson] "the root is not an object, or `parameters` is set as well"
        "google-genai 3.12.0, `types.py`"
        {tool: [NoOtherRoot, OneSchemaKey]}

    B1 [Bedrock] "the name is not 1 to 64 letters, digits, `_` and `-`"
        "botocore 1.45.8, bedrock-runtime, `ToolName`"
        {tool: [Name { marks: "_-", longest: 64 }]}
    B2 [Bedrock] "the description is there and empty"
        "botocore 1.45.8, bedrock-runtime, `NonEmptyString`"
        {tool: [NoEmptyDescription]}
    B3 [Bedrock] "the root lacks `type: object`"
        "botocore 1.45.8, bedrock-runtime, `ToolInputSchema`"
        {tool: [ObjectRoot]}

    M1 [Mcp] "`inputSchema` lacks `type: object`"
        "MCP 2025-11-25, `schema.ts`; @modelcontextprotocol/sdk 1.32.3"
        {tool: [ObjectRoot]}
    M2 [Mcp] "a top-level property's schema is `true` or `false`"
        "MCP 2025-11-25, `schema.ts`; @modelcontextprotocol/sdk 1.32.3"
        {tool: [NoTopLevelBoolean]}
    M5 [Mcp] "`x-mcp-header` is no HTTP token, is used twice, is on anything but a string, an integer or a boolean, or is \
            not reached through `properties` alone"
        "MCP 2026-07-28, \"Tools\" and \"Streamable HTTP\""
        {tool: [ValidHeaders]}
    M6 [Mcp] "an input or output schema is invalid in the draft that its `$schema` names, or else in 2020-12"
        "MCP 2026-07-28, \"JSON Schema Usage\""
        {tool: [DeclaredMetaSchema]}

    V1 [VsCode] "the name of an entry of `languageModelTools` has more than letters, digits, `_` and `-`, or starts with \
            `copilot_` or `vscode_` without the `chatParticipantPrivate` proposal"
        "microsoft/vscode@01b4e45, `languageModelToolsContribution.ts`"
        {tool: [ManifestName]}
    V2 [VsCode] "such an entry lacks `displayName` or `modelDescription`, or can be referenced and has no `toolReferenceName`"
        "microsoft/vscode@01b4e45, `languageModelToolsContribution.ts`"
        {tool: [ManifestKeys]}
    V3 [VsCode] "a schema with `type: array` has no `items`, but under `$defs`"
        "microsoft/vscode-copilot-chat@31acd00, `toolSchemaNormalizer.ts`"
        {schema: [ItemsForVsCode]}
    V4 [VsCode] "the schema fails the meta-schema of draft 7, with scalars cast to the type that it asks for"
        "microsoft/vscode-copilot-chat@31acd00, `toolSchemaNormalizer.ts`"
        {tool: [MetaSchema(Draft::V7Casting)]}
}
