//! A tool as it is written, and the providers that it is sent to.

use rustc_hash::FxHashMap;

use super::fault::Fault;
use super::outline::Outline;
use super::rows::{OpenAiApi, ROWS, Row};
use super::{invalid, suspect};
use crate::dialects::Tool;
use crate::diff::{Side, Step};
use crate::settings::{FileSettings, Provider};
use crate::syntax::{Node, NodeId};

/// Each strict provider, with the plain one that it includes.
const STRICT: [(Provider, Provider); 2] =
    [(Provider::OpenAiStrict, Provider::OpenAi), (Provider::AnthropicStrict, Provider::Anthropic)];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Providers(u16);

impl Providers {
    fn has(self, provider: Provider) -> bool {
        self.0 & 1 << provider as u16 != 0
    }

    fn add(&mut self, provider: Provider) {
        self.0 |= 1 << provider as u16;
    }
}

/// The providers in force for one tool.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct InForce {
    /// Named in the settings, or by the tool's own `strict`.
    stated: Providers,
    inferred: Providers,
    openai_api: OpenAiApi,
    /// The tool is an entry of `languageModelTools`.
    pub is_contributed: bool,
    /// Its extension may use VS Code's own prefixes.
    pub has_private_api: bool,
}

fn json_schema_key(body: Node<'_>) -> Option<Node<'_>> {
    body.get("parametersJsonSchema").or(body.get("parameters_json_schema"))
}

impl InForce {
    pub fn of(side: &Side, tool: &Tool, settings: &FileSettings) -> Self {
        let (entry, body) = (side.node(tool.entry), side.node(tool.body));
        let wrapper = tool.provider.and_then(|id| id.parse().ok());
        let mut own = Self { is_contributed: wrapper == Some(Provider::VsCode), ..Self::default() };
        let is_flat_function = body.str("type") == Some("function");
        if is_flat_function {
            own.openai_api = OpenAiApi::Responses;
        }
        let by_key = |provider| match provider {
            Provider::Gemini if is_flat_function || json_schema_key(body).is_some() => Provider::GeminiJson,
            _ => provider,
        };
        settings.providers.iter().for_each(|&provider| own.stated.add(by_key(provider)));
        if let Some(provider) = wrapper.filter(|_| settings.infers_providers) {
            own.inferred.add(by_key(provider));
        }
        let flagged = match wrapper {
            _ if tool.strict(body).and_then(Node::as_bool) != Some(true) => None,
            // What Bedrock's `strict` refuses depends on the model.
            Some(Provider::Bedrock) => own.has(Provider::Anthropic).then_some(Provider::AnthropicStrict),
            _ if body.has("input_schema") => Some(Provider::AnthropicStrict),
            _ => Some(Provider::OpenAiStrict),
        };
        for (strict, plain) in STRICT {
            if own.stated.has(strict) {
                own.stated.add(plain);
            } else if flagged == Some(strict) {
                own.stated.add(strict);
                own.inferred.add(plain);
            }
        }
        own.has_private_api = own.is_contributed
            && (entry.document().items_of("enabledApiProposals"))
                .any(|proposal| proposal.text().split('@').next() == Some("chatParticipantPrivate"));
        own
    }

    pub fn has(self, provider: Provider) -> bool {
        self.stated.has(provider) || self.inferred.has(provider)
    }

    pub fn is_empty(self) -> bool {
        (self.stated, self.inferred) == Default::default()
    }

    /// The provider in force that has this row.
    pub fn refuser(self, row: &Row) -> Option<Provider> {
        if !row.apis.is_empty() && !row.apis.contains(&self.openai_api) {
            return None;
        }
        row.providers.iter().copied().find(|&provider| self.has(provider))
    }

    pub fn only_infers(self, row: &Row) -> bool {
        !row.providers.iter().any(|&provider| self.stated.has(provider))
    }
}

pub fn is_openai_strict(side: &Side, tool: &Tool, settings: &FileSettings) -> bool {
    InForce::of(side, tool, settings).has(Provider::OpenAiStrict)
}

pub struct Subject<'t> {
    pub side: &'t Side,
    pub tool: Tool,
    pub in_force: InForce,
    /// Empty where the dialect has its own syntax, since the framework then writes the schema.
    pub outline: Outline<'t>,
}

impl<'t> Subject<'t> {
    pub fn new(side: &'t Side, tool: Tool, in_force: InForce) -> Self {
        let body = side.node(tool.body);
        let contract = side.contract(&tool);
        // A root of another type is not read as the tool's schema, and is sent all the same.
        let mistyped = || {
            body.map("parameters").filter(|root| {
                root.str("type").is_some()
                    && contract.input_node.is_none()
                    && side.schemas.get(contract.input).parameters().is_empty()
            })
        };
        let input = contract.input_node.map(|id| side.node(id)).or_else(mistyped);
        let output = contract.output.and_then(|id| side.schemas.get(id).node).map(|id| side.node(id));
        let output = output.filter(|_| input.is_some());
        Self { side, tool, in_force, outline: Outline::new(&side.schemas.refs, input, output) }
    }

    pub fn faults(&self) -> Vec<Fault<'t>> {
        let mut faults = Vec::new();
        invalid::find(self, &mut faults);
        suspect::find_keys(self, &mut faults);
        suspect::find_defaults(self, &mut faults);
        let in_force = ROWS.iter().filter(|row| self.in_force.refuser(row).is_some());
        faults.extend(in_force.flat_map(|row| self.refused_by(row)));
        faults
    }

    /// Its totals aside.
    pub fn refused_by(&self, row: &'static Row) -> Vec<Fault<'t>> {
        let mut faults = Vec::new();
        row.tool.iter().for_each(|&test| self.run(test, &mut faults));
        row.schema.iter().for_each(|&test| self.run_on_schemas(test, &mut faults));
        faults.iter_mut().for_each(|fault| fault.row = Some(row));
        faults
    }

    /// The path to a fault. The parameters in `names` go by those.
    pub fn steps(&self, fault: &Fault<'t>, names: &FxHashMap<NodeId, &str>) -> Vec<Step> {
        let mut steps = fault.place.map_or(Vec::new(), |place| self.outline.steps(place, names));
        steps.extend(fault.name.clone().map(Step::Name));
        steps
    }

    pub fn body(&self) -> Node<'t> {
        self.side.node(self.tool.body)
    }

    pub fn name(&self) -> Node<'t> {
        self.side.node(self.tool.name)
    }

    /// `parameters`, where Gemini's other schema key is set as well.
    pub fn second_schema(&self) -> Option<Node<'t>> {
        json_schema_key(self.body()).and(self.body().get("parameters"))
    }

    /// Gemini's own schemas write their counts as strings.
    pub fn quotes_counts(&self) -> bool {
        self.in_force.has(Provider::Gemini) || self.tool.dialect.name() == "gemini"
    }
}
