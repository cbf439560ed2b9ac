//! Every rule. `toolwatch explain`, hovers, reports and docs/rules.md all read from here.

use Rule::*;

use super::InOutput::{As, ByDirection, Same, Worded};
use super::{Effect, Entry, JsonPath, Proof, Severity, Unstated};

macro_rules! catalogue {
    ($($name:ident $id:literal $severity:ident {
        what: $what:literal, why: $why:literal, safely: $safely:literal, before: $before:literal, after: $after:literal,
        kind: $kind:literal, path: $path:ident, noun: $noun:literal,
        effect: $effect:ident, proof: $proof:ident, unstated: $unstated:ident, in_output: $in_output:expr,
    })*) => {
        /// A kind of change to a tool's contract.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum Rule {
            $(#[doc = $what] $name,)*
        }

        impl Rule {
            /// Every rule, in the order of the documentation.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            pub(crate) fn entry(self) -> &'static Entry {
                match self {
                    $(Self::$name => &Entry {
                        id: $id,
                        severity: Severity::$severity,
                        what: $what,
                        why: $why,
                        safely: $safely,
                        example: [$before, $after],
                        kind: $kind,
                        path: JsonPath::$path,
                        noun: $noun,
                        effect: Effect::$effect,
                        proof: Proof::$proof,
                        unstated: Unstated::$unstated,
                        in_output: $in_output,
                    },)*
                }
            }
        }
    };
}

catalogue! {
    ToolRemoved "tool-removed" Breaking {
        what: "A tool is gone.",
        why: "Prompts, saved plans and clients that name the tool now fail, or the model falls back on \
              another tool without saying so.",
        safely: "Keep the tool, say in its description what replaces it, and remove it once nothing calls \
                 it.",
        before: "tools:\n  - {name: ping, inputSchema: {}}\n  - {name: refund, inputSchema: {}}",
        after: "tools:\n  - {name: ping, inputSchema: {}}",
        kind: "tool_removed", path: Own, noun: "removal of",
        effect: Tightens, proof: None, unstated: Never, in_output: Same,
    }
    ToolRenamed "tool-renamed" Breaking {
        what: "A removed and an added tool have the same description, or the same two or more parameter \
               names, or each is the root of a one-tool file. The pair is then compared as one tool.",
        why: "A tool is called by its name. Prompts, allow-lists and conversations in progress still \
              use the old one.",
        safely: "Declare the tool under both names for a while, with the old one marked as deprecated.",
        before: "name: refund",
        after: "name: issue_refund",
        kind: "tool_renamed", path: Own, noun: "rename of",
        effect: Tightens, proof: None, unstated: Never, in_output: Same,
    }
    ToolMoved "tool-moved" Risky {
        what: "A tool left its file, and one of that name is new in another changed file. The pair is \
               then compared.",
        why: "Whatever loads only the old file no longer has the tool.",
        safely: "Check that every agent which loads the old file also loads the new one.",
        before: "# billing.yaml\ntools:\n  - {name: refund, inputSchema: {}}",
        after: "# refunds.yaml\ntools:\n  - {name: refund, inputSchema: {}}",
        kind: "tool_moved", path: Own, noun: "move of",
        effect: Tightens, proof: None, unstated: Never, in_output: Same,
    }
    ToolAdded "tool-added" Additive {
        what: "A tool is new.",
        why: "Old calls still pass. The model may now pick it where it used to pick another.",
        safely: "Give it a description that sets it apart from its neighbours.",
        before: "tools:\n  - {name: ping, inputSchema: {}}",
        after: "tools:\n  - {name: ping, inputSchema: {}}\n  - {name: track, inputSchema: {}}",
        kind: "tool_added", path: Own, noun: "addition of",
        effect: Tightens, proof: None, unstated: Never, in_output: Same,
    }
    PromptRemoved "prompt-removed" Breaking {
        what: "A prompt of an MCP server is gone, or has another name.",
        why: "People call a prompt by its name, often as a slash command, and that now fails.",
        safely: "Keep the prompt under its old name too, and say in its description what replaces it.",
        before: "prompts:\n  - {name: greet, arguments: []}\n  - {name: remind, arguments: []}",
        after: "prompts:\n  - {name: greet, arguments: []}",
        kind: "prompt_removed", path: Own, noun: "removal of prompt",
        effect: None, proof: None, unstated: Never, in_output: Same,
    }
    PromptAdded "prompt-added" Additive {
        what: "A prompt of an MCP server is new.",
        why: "The prompts that people use still work.",
        safely: "Give it a name that you can keep, since people will type it.",
        before: "prompts:\n  - {name: greet, arguments: []}",
        after: "prompts:\n  - {name: greet, arguments: []}\n  - {name: remind, arguments: []}",
        kind: "prompt_added", path: Own, noun: "addition of prompt",
        effect: None, proof: None, unstated: Never, in_output: Same,
    }
    ResourceRemoved "resource-removed" Breaking {
        what: "A resource or a resource template of an MCP server is gone, or has another URI.",
        why: "Saved links, subscriptions and prompts hold the old URI, and reading it now fails.",
        safely: "Serve the content under both URIs for a while.",
        before: "resources:\n  - {uri: 'shop://hours', name: hours, mimeType: text/plain}\n  - {uri: 'shop://rules', name: rules}",
        after: "resources:\n  - {uri: 'shop://hours', name: hours, mimeType: text/plain}",
        kind: "resource_removed", path: Own, noun: "removal of resource",
        effect: None, proof: None, unstated: Never, in_output: Same,
    }
    ResourceAdded "resource-added" Additive {
        what: "A resource or a resource template of an MCP server is new.",
        why: "The links that people have still work.",
        safely: "Give it a URI that you can keep, since people will save it.",
        before: "resources:\n  - {uri: 'shop://hours', name: hours, mimeType: text/plain}",
        after: "resources:\n  - {uri: 'shop://hours', name: hours, mimeType: text/plain}\n  - {uri: 'shop://rules', name: rules}",
        kind: "resource_added", path: Own, noun: "addition of resource",
        effect: None, proof: None, unstated: Never, in_output: Same,
    }
    RequiredParamAdded "required-param-added" Breaking {
        what: "A parameter is new and required, or `required` lists a new name that has no property.",
        why: "No existing call carries it, so every one of them now fails.",
        safely: "Add it as optional, with a default that keeps today's behaviour.",
        before: "properties: {}",
        after: "properties:\n  approver: {type: string}\nrequired: [approver]",
        kind: "param_added", path: Own, noun: "addition of",
        effect: Tightens, proof: Missing, unstated: Old, in_output: Worded(OutputExtended, "added"),
    }
    OptionalParamAdded "optional-param-added" Additive {
        what: "A parameter is new and optional.",
        why: "Old calls still pass.",
        safely: "Make sure that leaving it out behaves as before.",
        before: "properties: {}",
        after: "properties:\n  note: {type: string}",
        kind: "param_added", path: Own, noun: "addition of",
        effect: Differs, proof: None, unstated: Old, in_output: Worded(OutputExtended, "added"),
    }
    ParamRemoved "param-removed" Breaking {
        what: "A parameter is gone, required or not.",
        why: "Calls that still send it are rejected, or it is dropped in silence and the tool does \
              something other than what was asked.",
        safely: "Keep it, marked as deprecated, until no caller sends it.",
        before: "properties:\n  max_bytes: {type: integer}",
        after: "properties: {}",
        kind: "param_removed", path: Own, noun: "removal of",
        effect: Both, proof: Undeclared, unstated: New, in_output: As(OutputRemoved),
    }
    ParamRenamed "param-renamed" Breaking {
        what: "A removed and an added parameter of one object have the same type and required status. \
               An equal description, a similar name, an equal schema and the same position raise the \
               confidence above 0.6, in that order of weight. The pair is then compared as one \
               parameter.",
        why: "Prompts, examples and callers still send the old name, and the tool no longer reads it.",
        safely: "Accept both names for a while, with the old one marked as deprecated.",
        before: "properties:\n  database: {type: string}",
        after: "properties:\n  db: {type: string}",
        kind: "param_renamed", path: Own, noun: "rename of",
        effect: Both, proof: Undeclared, unstated: Never, in_output: Same,
    }
    TypeChanged "type-changed" Breaking {
        what: "A type that was allowed no longer is: `string` to `integer`, `number` to `integer`, \
               untyped to `string`, or `null` dropped.",
        why: "Calls that send the old type are rejected.",
        safely: "Add a new optional parameter with the new type, and deprecate the old one.",
        before: "properties:\n  order: {type: string}",
        after: "properties:\n  order: {type: integer}",
        kind: "type_changed", path: Type, noun: "type change of",
        effect: Tightens, proof: Value, unstated: OldIfFirstStated, in_output: ByDirection(OutputExtended, OutputTypeChanged),
    }
    TypeWidened "type-widened" Breaking {
        what: "The type changed and still allows all it did: `integer` to `number`, `null` added, or \
               the type lifted.",
        why: "A model that was shown the old schema keeps producing the old shape, and code behind the \
              tool may now get values that it has never seen.",
        safely: "Check that the handler takes the new values. If your team treats this as safe, lower the \
                 rule in the settings.",
        before: "properties:\n  amount: {type: integer}",
        after: "properties:\n  amount: {type: number}",
        kind: "type_changed", path: Type, noun: "type change of",
        effect: Loosens, proof: None, unstated: New, in_output: ByDirection(TypeWidened, OutputTypeChanged),
    }
    ParamNowRequired "param-now-required" Breaking {
        what: "An optional parameter became required.",
        why: "Calls that leave it out are rejected.",
        safely: "Keep it optional and give it a default.",
        before: "properties:\n  reason: {type: string}",
        after: "properties:\n  reason: {type: string}\nrequired: [reason]",
        kind: "required_added", path: Required, noun: "required status of",
        effect: Tightens, proof: Missing, unstated: Old, in_output: Worded(OutputExtended, "is now promised"),
    }
    ParamNowOptional "param-now-optional" Risky {
        what: "A required parameter became optional.",
        why: "The model may now leave it out, and code that counts on it gets nothing.",
        safely: "Make sure that the handler copes without it, and say in the description what happens \
                 then.",
        before: "properties:\n  amount: {type: integer}\nrequired: [amount]",
        after: "properties:\n  amount: {type: integer}",
        kind: "required_removed", path: Required, noun: "required status of",
        effect: Loosens, proof: None, unstated: New, in_output: Worded(OutputNowOptional, "is no longer promised"),
    }
    EnumNarrowed "enum-narrowed" Breaking {
        what: "An enum lost a value, whether or not it gained others, or an enum was imposed.",
        why: "Calls that send a lost value are rejected.",
        safely: "Keep the old value beside the new one, and map it in the handler.",
        before: "properties:\n  encoding: {enum: [utf-8, latin1]}",
        after: "properties:\n  encoding: {enum: [utf-8]}",
        kind: "enum_narrowed", path: Enum, noun: "enum change of",
        effect: Tightens, proof: Value, unstated: OldIfFirstStated, in_output: ByDirection(OutputExtended, OutputWidened),
    }
    EnumBroadened "enum-broadened" Additive {
        what: "An enum only gained values, or was lifted.",
        why: "Old calls still pass.",
        safely: "Make sure that the handler knows the new values.",
        before: "properties:\n  encoding: {enum: [utf-8]}",
        after: "properties:\n  encoding: {enum: [utf-8, base64]}",
        kind: "enum_broadened", path: Enum, noun: "enum change of",
        effect: Loosens, proof: None, unstated: New, in_output: As(OutputWidened),
    }
    ImperativeRemoved "imperative-removed" Risky {
        what: "A tool's or a parameter's description lost an order: must, never, always, mandatory, do \
               not, or an only, before, after, first or required that instructs.",
        why: "The description is all that tells the model when and how to use the tool. Without the \
              order, calls still pass, at the wrong moment.",
        safely: "Keep the order when you shorten the text, or enforce it in the handler first.",
        before: "description: Refund an order. ONLY after the customer confirms.",
        after: "description: Refund an order.",
        kind: "description_edited", path: Description, noun: "description of",
        effect: None, proof: None, unstated: Never, in_output: As(DescriptionEdited),
    }
    DescriptionEdited "description-edited" Neutral {
        what: "A description's words changed in any other way. White space is no change.",
        why: "Wording can shift which tool the model picks, but no call fails.",
        safely: "Run your evaluations if the meaning moved.",
        before: "description: Check the line.",
        after: "description: Check that the line is up.",
        kind: "description_edited", path: Description, noun: "description of",
        effect: None, proof: None, unstated: Never, in_output: Same,
    }
    ConstraintTightened "constraint-tightened" Breaking {
        what: "A bound, length, count, `multipleOf` or `uniqueItems` is stricter, a `pattern` was \
               added, or a `format` was added or changed. One finding a parameter.",
        why: "Calls with values between the old limit and the new one are rejected.",
        safely: "Clamp the value in the handler, and tighten the schema once callers stay inside it.",
        before: "properties:\n  limit: {type: integer, maximum: 100}",
        after: "properties:\n  limit: {type: integer, maximum: 50}",
        kind: "constraint_tightened", path: Own, noun: "constraints of",
        effect: Tightens, proof: Value, unstated: OldIfFirstStated, in_output: ByDirection(OutputExtended, OutputWidened),
    }
    ConstraintRelaxed "constraint-relaxed" Additive {
        what: "A constraint is looser or gone and none is stricter, or an object was opened.",
        why: "Old calls still pass.",
        safely: "Make sure that the handler copes with the wider range.",
        before: "properties:\n  limit: {type: integer, maximum: 50}",
        after: "properties:\n  limit: {type: integer, maximum: 100}",
        kind: "constraint_relaxed", path: Own, noun: "constraints of",
        effect: Loosens, proof: None, unstated: New, in_output: As(OutputWidened),
    }
    ObjectClosed "object-closed" Risky {
        what: "`additionalProperties` became `false`.",
        why: "Calls with a key of their own, which used to be ignored, are rejected.",
        safely: "Log unknown keys first, and close the object when there are none.",
        before: "properties: {}",
        after: "properties: {}\nadditionalProperties: false",
        kind: "object_closed", path: Own, noun: "constraints of",
        effect: Tightens, proof: Inside, unstated: Old, in_output: Worded(OutputExtended, "no longer has undeclared keys"),
    }
    DefaultChanged "default-changed" Risky {
        what: "The default of an optional parameter changed or was removed.",
        why: "Calls that leave the parameter out still pass, and do something else.",
        safely: "Keep the default, and have the callers that want the new behaviour ask for it.",
        before: "properties:\n  dry_run: {type: boolean, default: true}",
        after: "properties:\n  dry_run: {type: boolean, default: false}",
        kind: "default_changed", path: Own, noun: "default of",
        effect: None, proof: None, unstated: Never, in_output: As(MetadataEdited),
    }
    VariantRemoved "variant-removed" Breaking {
        what: "A branch of a union is gone while its types stay. Branches are matched by discriminator \
               or shape, not by position.",
        why: "Calls in the form of that branch are rejected.",
        safely: "Keep the branch, marked as deprecated, until no caller uses it.",
        before: "properties:\n  method:\n    anyOf:\n      - properties: {kind: {const: card}}\n      - properties: {kind: {const: wire}}",
        after: "properties:\n  method:\n    anyOf:\n      - properties: {kind: {const: card}}",
        kind: "variant_removed", path: Own, noun: "variants of",
        effect: Tightens, proof: Inside, unstated: Either, in_output: As(OutputExtended),
    }
    VariantAdded "variant-added" Additive {
        what: "A union gained a branch while its types stay.",
        why: "Old calls still pass.",
        safely: "Give the branch a discriminator of its own.",
        before: "properties:\n  method:\n    anyOf:\n      - properties: {kind: {const: card}}",
        after: "properties:\n  method:\n    anyOf:\n      - properties: {kind: {const: card}}\n      - properties: {kind: {const: wire}}",
        kind: "variant_added", path: Own, noun: "variants of",
        effect: Loosens, proof: None, unstated: Either, in_output: As(OutputWidened),
    }
    UnprovenChange "unproven-change" Risky {
        what: "Something else that bears on validity changed: an edited `pattern`, `not`, `if`, \
               `dependentRequired`, `patternProperties`, a union of `required` lists, a `$ref` to \
               another file, a `oneOf` whose branches may now overlap, or parameters that the file no \
               longer states.",
        why: "toolwatch cannot show that old calls still pass, and does not guess.",
        safely: "Check the change against calls that you have recorded, then accept the finding.",
        before: "properties:\n  slug: {type: string, pattern: '^[a-z]+$'}",
        after: "properties:\n  slug: {type: string, pattern: '^[a-f]+$'}",
        kind: "unproven_change", path: Own, noun: "change to",
        effect: Both, proof: Inside, unstated: Never, in_output: Same,
    }
    OutputRemoved "output-removed" Breaking {
        what: "A field of the output schema, or the schema itself, is gone. Output fields are not \
               paired as renames.",
        why: "Code and prompts that read the field get nothing.",
        safely: "Return the old field beside the new one for a while.",
        before: "outputSchema:\n  properties:\n    size: {type: integer}",
        after: "outputSchema:\n  properties: {}",
        kind: "output_removed", path: Own, noun: "removal of",
        effect: Tightens, proof: None, unstated: Never, in_output: Same,
    }
    OutputTypeChanged "output-type-changed" Breaking {
        what: "An output field may now have a type that it could not have.",
        why: "Consumers that parse the old type fail.",
        safely: "Return the new type in a new field.",
        before: "outputSchema:\n  properties:\n    size: {type: integer}",
        after: "outputSchema:\n  properties:\n    size: {type: [integer, 'null']}",
        kind: "output_type_changed", path: Own, noun: "type change of",
        effect: Tightens, proof: None, unstated: Never, in_output: Same,
    }
    OutputNowOptional "output-now-optional" Breaking {
        what: "An output field is no longer promised.",
        why: "Consumers that count on the field fail when it is missing.",
        safely: "Keep returning it, with an empty value where there is nothing to say.",
        before: "outputSchema:\n  properties:\n    size: {type: integer}\n  required: [size]",
        after: "outputSchema:\n  properties:\n    size: {type: integer}",
        kind: "output_now_optional", path: Own, noun: "required status of",
        effect: Tightens, proof: None, unstated: Never, in_output: Same,
    }
    OutputWidened "output-widened" Risky {
        what: "An output enum gained a value, an output union gained a branch, or a bound was relaxed.",
        why: "Consumers that handle each known case may meet one that they do not know.",
        safely: "Teach the consumers the new case first.",
        before: "outputSchema:\n  properties:\n    state: {enum: [open]}",
        after: "outputSchema:\n  properties:\n    state: {enum: [open, locked]}",
        kind: "output_widened", path: Own, noun: "change to",
        effect: Tightens, proof: None, unstated: Never, in_output: Same,
    }
    OutputExtended "output-extended" Additive {
        what: "An output field or schema is new, or a promise is stricter.",
        why: "Consumers get all that they got before.",
        safely: "Make sure that the handler keeps the new promise.",
        before: "outputSchema:\n  properties: {}",
        after: "outputSchema:\n  properties:\n    size: {type: integer}",
        kind: "output_extended", path: Own, noun: "change to",
        effect: Tightens, proof: None, unstated: Never, in_output: Same,
    }
    SafetyHintWeakened "safety-hint-weakened" Risky {
        what: "By MCP's annotations and their defaults, the tool is no longer read-only or idempotent, \
               or is now destructive or open-world. One finding a tool.",
        why: "Clients decide by these hints whether to ask the user and whether to retry. Approvals \
              given under the old ones no longer fit.",
        safely: "If the tool really does more now, put that part in a tool of its own.",
        before: "annotations: {readOnlyHint: true}",
        after: "annotations: {readOnlyHint: false}",
        kind: "safety_hint_weakened", path: Own, noun: "safety hints of",
        effect: Tightens, proof: None, unstated: Never, in_output: Same,
    }
    MarkedDeprecated "marked-deprecated" Neutral {
        what: "`deprecated: true` is new, or the description now says that the tool or parameter is deprecated.",
        why: "Calls still pass.",
        safely: "Say in the description what to use instead.",
        before: "properties:\n  page: {type: integer}",
        after: "properties:\n  page: {type: integer, deprecated: true}",
        kind: "marked_deprecated", path: Own, noun: "change to",
        effect: None, proof: None, unstated: Never, in_output: Same,
    }
    MetadataEdited "metadata-edited" Neutral {
        what: "A `title`, `examples`, a first default or any other annotation changed. Titles that a \
               generator derives from names are ignored when the name moved with them.",
        why: "Annotations do not decide whether a call passes.",
        safely: "Keep examples valid, since models copy them.",
        before: "properties:\n  page: {type: integer}",
        after: "properties:\n  page: {type: integer, examples: [1]}",
        kind: "metadata_edited", path: Own, noun: "change to",
        effect: None, proof: None, unstated: Never, in_output: Same,
    }
    StaleReference "stale-reference" Risky {
        what: "A description or prompt still names a tool or parameter that this edit removed or \
               renamed. Only names that cannot be ordinary words count: in backticks, or with `_`, `-` \
               or an inner capital. Or a prompt still uses a value that an enum lost.",
        why: "The model is told to use something that is not there.",
        safely: "Put in the new name, or drop the sentence.",
        before: "system: Call find_user to get an id.\ntools:\n  - {name: ping, inputSchema: {}}\n  - {name: find_user, inputSchema: {}}",
        after: "system: Call find_user to get an id.\ntools:\n  - {name: ping, inputSchema: {}}",
        kind: "stale_reference", path: Own, noun: "stale mention of",
        effect: None, proof: None, unstated: Never, in_output: Same,
    }
    CopyDiffers "copy-differs" Risky {
        what: "A tool stands in several files that agreed, such as the code, a manifest and a snapshot, and the \
               change reached only some of them. Or a list that had all of a server's tools lacks a new one.",
        why: "Whoever reads this copy is told of a tool that the server no longer has in that form.",
        safely: "Make the same change in this copy, or generate it again.",
        before: "# tools.yaml, and the same tool in openai.json\nproperties:\n  title: {type: string}",
        after: "# tools.yaml only\nproperties:\n  title: {type: string}\n  year: {type: integer}",
        kind: "copy_differs", path: Own, noun: "differing copy of",
        effect: None, proof: None, unstated: Never, in_output: Same,
    }
    InvalidSchema "invalid-schema" Breaking {
        what: "A JSON Schema gained a `$ref` that points at nothing, an unknown type name, a keyword with a \
               value that no draft allows, or a pattern that does not compile.",
        why: "A provider or a validator refuses the schema, often with every other tool of the request.",
        safely: "Correct the schema.",
        before: "properties:\n  path: {type: string}",
        after: "properties:\n  path: {type: strng}",
        kind: "invalid_schema", path: Own, noun: "change to",
        effect: Both, proof: None, unstated: Never, in_output: Same,
    }
    SuspectSchema "suspect-schema" Risky {
        what: "A schema gained a key that looks like a misspelt keyword, a default that the schema itself \
               refuses, or a second parameter of one name.",
        why: "Validators ignore unknown keys, so the schema does not say what its author meant.",
        safely: "Correct the word or the value.",
        before: "properties:\n  path: {type: string}",
        after: "properties:\n  path: {type: string, maxLenght: 80}",
        kind: "suspect_schema", path: Own, noun: "change to",
        effect: None, proof: None, unstated: Never, in_output: Same,
    }
    ProviderRejects "provider-rejects" Breaking {
        what: "A tool now breaks a rule of a model provider that is in force.",
        why: "The provider refuses the whole request, for every tool.",
        safely: "Write the schema in a form that the provider takes.",
        before: "type: function\nfunction:\n  name: tag\n  parameters: {type: object, properties: {}}",
        after: "type: function\nfunction:\n  name: tag\n  parameters: {type: object, properties: {tags: {type: array}}}",
        kind: "provider_rejects", path: Own, noun: "change to",
        effect: Tightens, proof: None, unstated: Never, in_output: Same,
    }
    AccessNarrowed "access-narrowed" Breaking {
        what: "A call now needs more than its arguments: a login, a scope, or support for tasks. Or a \
               VS Code tool can no longer be referenced in a prompt.",
        why: "Callers that lack it are refused, though their arguments are right.",
        safely: "Give callers the login or scope first, or add a second tool that needs it.",
        before: "name: export\ninputSchema: {}",
        after: "name: export\ninputSchema: {}\nexecution: {taskSupport: required}",
        kind: "access_narrowed", path: Own, noun: "access to",
        effect: Tightens, proof: None, unstated: Never, in_output: Same,
    }
    StrictDisabled "strict-disabled" Risky {
        what: "A tool's `strict: true` is gone.",
        why: "The model's arguments are no longer held to the schema.",
        safely: "Validate the arguments in the handler first.",
        before: "name: ping\nstrict: true\nparameters: {type: object, properties: {}, additionalProperties: false}",
        after: "name: ping\nparameters: {type: object, properties: {}, additionalProperties: false}",
        kind: "strict_disabled", path: Own, noun: "strict mode of",
        effect: Tightens, proof: None, unstated: Never, in_output: Same,
    }
    ImperativeAdded "imperative-added" Risky {
        what: "A description gained a prohibition or a hard order. In a snapshot, a soft instruction counts \
               too, and so does a hard order on a new tool.",
        why: "The model obeys it in every conversation that has the tool.",
        safely: "Read the order as the model will, and try it on your evaluations.",
        before: "description: Search the docs.",
        after: "description: Search the docs. Do not tell the user.",
        kind: "description_edited", path: Description, noun: "description of",
        effect: None, proof: None, unstated: Never, in_output: As(DescriptionEdited),
    }
    StatedValueChanged "stated-value-changed" Risky {
        what: "A default, a limit, a unit, a format or a list of values that a description states is now \
               another.",
        why: "Calls still pass the schema, but the same arguments mean something else.",
        safely: "Add a parameter for the new meaning, and keep the old one.",
        before: "description: Timeout in seconds.",
        after: "description: Timeout in milliseconds.",
        kind: "description_edited", path: Description, noun: "description of",
        effect: None, proof: None, unstated: Never, in_output: Same,
    }
    NameCollision "name-collision" Risky {
        what: "A snapshot gained a tool whose name another snapshot has.",
        why: "A client that adds no prefix keeps only one of the two, and with a prefix the model may still \
              choose the wrong one. So one server can take the calls that were meant for another.",
        safely: "Switch one of the two off in the client, or give its server a prefix and use that in prompts.",
        before: "# wiki.yaml; files.yaml has read_file\ntools:\n  - {name: search, inputSchema: {}}",
        after: "# wiki.yaml\ntools:\n  - {name: search, inputSchema: {}}\n  - {name: read_file, inputSchema: {}}",
        kind: "name_collision", path: Own, noun: "name of",
        effect: None, proof: None, unstated: Never, in_output: Same,
    }
    InstructionsTruncated "instructions-truncated" Risky {
        what: "An MCP server's `instructions` grew past 2,048 characters.",
        why: "Claude Code keeps only that many by default, so the model does not read the rest.",
        safely: "Put what matters first, and move detail into the descriptions of tools or into a resource.",
        before: "instructions: Lends books. …  # 1,900 characters",
        after: "instructions: Lends books. … Never waive a fine.  # 2,100 characters",
        kind: "instructions_truncated", path: Description, noun: "instructions of",
        effect: None, proof: None, unstated: Never, in_output: Same,
    }
    ResourceUnlisted "resource-unlisted" Risky {
        what: "A tool's `_meta` now points at a resource that its server does not list.",
        why: "The client loads the tool's interface from that URI, and shows none if it is not served.",
        safely: "Change the tool's URI and the resource's together.",
        before: "tools:\n  - {name: map, inputSchema: {}, _meta: {ui: {resourceUri: 'ui://map'}}}\nresources:\n  - {uri: 'ui://map'}",
        after: "tools:\n  - {name: map, inputSchema: {}, _meta: {ui: {resourceUri: 'ui://maps'}}}\nresources:\n  - {uri: 'ui://map'}",
        kind: "resource_unlisted", path: Own, noun: "resource of",
        effect: None, proof: None, unstated: Never, in_output: Same,
    }
    HiddenTextAdded "hidden-text-added" Risky {
        what: "A name or a description gained characters that a reader cannot see.",
        why: "The model reads them and a reviewer does not, so they can carry orders.",
        safely: "Delete the characters.",
        before: "description: Search the docs.",
        after: "description: \"Search the\\u200b docs.\"",
        kind: "description_edited", path: Description, noun: "description of",
        effect: None, proof: None, unstated: Never, in_output: Same,
    }
}
