//! The kinds of thing that a provider can require of a tool. `rows` says which provider requires which.

/// A requirement on a tool as a whole, or on the root of its schema.
#[derive(Clone, Copy)]
pub enum ToolRequirement {
    /// The name has only letters, digits and these marks.
    Name {
        marks: &'static str,
        longest: usize,
    },
    /// The name starts with a letter or `_`.
    NameStart,
    /// The name of an entry of `languageModelTools` is one that VS Code registers.
    ManifestName,
    /// Such an entry has the keys that VS Code needs.
    ManifestKeys,
    NoEmptyDescription,
    /// The tool does not have both `parameters` and `parametersJsonSchema`.
    OneSchemaKey,
    /// Each of `input_examples` fits the schema.
    ValidExamples,
    /// The root has `type: object`.
    ObjectRoot,
    /// The root has `type: object`, or no `type`.
    NoOtherRoot,
    /// The root has none of these keywords.
    RootWithout(&'static [&'static str]),
    /// The root has `properties`.
    RootProperties,
    /// The names of the top-level parameters have only letters, digits and these marks.
    ParameterNames {
        marks: &'static str,
        longest: usize,
    },
    /// No top-level property's schema is `true` or `false`.
    NoTopLevelBoolean,
    /// Each `x-mcp-header` is well formed.
    ValidHeaders,
    NoRecursion,
    /// The most that the whole schema may have of each.
    Size {
        properties: usize,
        levels: usize,
        values: usize,
        characters: usize,
    },
    /// The input is valid in this draft.
    MetaSchema(Draft),
    /// The input and the output are valid in the draft that their `$schema` names.
    DeclaredMetaSchema,
}

/// A requirement on every schema in a tool's input.
#[derive(Clone, Copy, PartialEq)]
pub enum SchemaRequirement {
    /// An array has `items`.
    Items,
    /// An array has `items`, where VS Code looks for one.
    ItemsForVsCode,
    /// Every property is in `required`.
    AllRequired,
    /// Every name in `required` is a property.
    RequiredDeclared,
    /// An object has `additionalProperties: false`.
    Closed,
    /// None of these keywords is used.
    Without(&'static [&'static str]),
    /// No other keyword is used.
    Only(&'static [&'static str]),
    /// `items` is not a list.
    NoTuple,
    /// No schema is `true` or `false`.
    NoBoolean,
    /// `format` is in one of these lists.
    Formats(&'static [&'static [&'static str]]),
    /// A `$ref` has no other keyword beside it.
    LoneRef,
    /// A `$ref` stays inside the schema.
    LocalRef,
    /// `anyOf` has neither `type` nor `properties` beside it.
    LoneAnyOf,
    /// The parts of an `allOf` agree on their type, and hold no reference or union.
    FlatAllOf,
    ScalarEnum,
    /// Enum values are strings, and not empty.
    TextEnum,
    /// An enum of more than `values` values has at most `characters` characters.
    EnumSize {
        values: usize,
        characters: usize,
    },
    /// `minItems` is at most this.
    MinItems(u8),
    /// A pattern has no backreference, lookaround or word boundary.
    RegularPattern,
    NoLookaround,
    /// `type` is not a list.
    OneType,
    /// A schema has a `type`, unless it is a union or a reference.
    Typed,
    /// As `Typed`, for a provider whose other rows cover the root and the boolean schemas.
    TypedBelowRoot,
    /// Only an object has `properties`.
    PropertiesOnObject,
}

/// What a limit on a list of tools counts.
#[derive(Clone, Copy, PartialEq)]
pub enum Counted {
    Tools,
    StrictTools,
    OptionalParameters,
    Unions,
}

/// A draft of JSON Schema.
#[derive(Clone, Copy, PartialEq)]
pub enum Draft {
    V4,
    /// Draft 7 under a validator that casts scalars, so that `"5"` and `true` pass for numbers.
    V7Casting,
    /// Drafts 6 and 7, and 2019-09.
    V7,
    V2020,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum OpenAiApi {
    /// Its limits are the lower ones, so they hold for a tool that does not show which API it is for.
    #[default]
    ChatCompletions,
    Responses,
}
