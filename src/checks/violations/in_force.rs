//! Which providers a tool is sent to.

use super::requirements::OpenAiApi;
use super::rows::Row;
use crate::dialects::Tool;
use crate::diff::Side;
use crate::settings::{FileSettings, Provider};
use crate::syntax::Node;

/// Each strict provider, with the plain one that it includes.
const STRICT_AND_PLAIN: [(Provider, Provider); 2] =
    [(Provider::OpenAiStrict, Provider::OpenAi), (Provider::AnthropicStrict, Provider::Anthropic)];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct ProviderSet(u16);

impl ProviderSet {
    fn has(self, provider: Provider) -> bool {
        self.0 & (1 << provider as u16) != 0
    }

    fn add(&mut self, provider: Provider) {
        self.0 |= 1 << provider as u16;
    }
}

/// The providers in force for one tool.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct InForce {
    /// Named in the settings, or by the tool's `strict: true`.
    stated: ProviderSet,
    /// Guessed from the way in which the tool is written.
    inferred: ProviderSet,
    openai_api: OpenAiApi,
    /// The tool is an entry of `languageModelTools` in the manifest of a VS Code extension.
    pub is_in_manifest: bool,
    /// That extension may use the prefixes that VS Code reserves.
    pub has_private_api: bool,
}

impl InForce {
    pub fn of(side: &Side, tool: &Tool, settings: &FileSettings) -> Self {
        let body = side.node(tool.body);
        let written_for: Option<Provider> = tool.provider.and_then(|id| id.parse().ok());
        let mut in_force = Self::default();
        if is_flat_function(body) {
            in_force.openai_api = OpenAiApi::Responses;
        }
        for &provider in &settings.providers {
            in_force.stated.add(variant_for(provider, body));
        }
        if let Some(provider) = written_for
            && settings.infers_providers
        {
            in_force.inferred.add(variant_for(provider, body));
        }

        let is_flagged = tool.strict(body).and_then(Node::as_bool) == Some(true);
        let flagged = if is_flagged { in_force.meaning_of_strict_flag(written_for, body) } else { None };
        for (strict, plain) in STRICT_AND_PLAIN {
            if in_force.stated.has(strict) {
                in_force.stated.add(plain);
            } else if flagged == Some(strict) {
                in_force.stated.add(strict);
                in_force.inferred.add(plain);
            }
        }

        if written_for == Some(Provider::VsCode) {
            let mut proposals = side.node(tool.entry).document().items_of("enabledApiProposals");
            in_force.is_in_manifest = true;
            in_force.has_private_api =
                proposals.any(|proposal| proposal.text().split('@').next() == Some("chatParticipantPrivate"));
        }
        in_force
    }

    /// The provider whose strict mode `strict: true` asks for.
    fn meaning_of_strict_flag(self, written_for: Option<Provider>, body: Node<'_>) -> Option<Provider> {
        if written_for == Some(Provider::Bedrock) {
            // What Bedrock's strict mode refuses depends on the model.
            self.has(Provider::Anthropic).then_some(Provider::AnthropicStrict)
        } else if body.has("input_schema") {
            Some(Provider::AnthropicStrict)
        } else {
            Some(Provider::OpenAiStrict)
        }
    }

    pub fn has(self, provider: Provider) -> bool {
        self.stated.has(provider) || self.inferred.has(provider)
    }

    pub fn is_empty(self) -> bool {
        self.stated == ProviderSet::default() && self.inferred == ProviderSet::default()
    }

    /// The provider in force that has this row. `None` if the row does not apply to the tool.
    pub fn refuser(self, row: &Row) -> Option<Provider> {
        if !row.apis.is_empty() && !row.apis.contains(&self.openai_api) {
            return None;
        }
        row.providers.iter().copied().find(|&provider| self.has(provider))
    }

    /// Whether none of the row's providers is stated.
    pub fn only_infers(self, row: &Row) -> bool {
        !row.providers.iter().any(|&provider| self.stated.has(provider))
    }
}

/// `{type: function, name, parameters}`, as in OpenAI's Responses API and Gemini's Interactions API.
fn is_flat_function(body: Node<'_>) -> bool {
    body.str("type") == Some("function")
}

pub fn has_gemini_json_schema(body: Node<'_>) -> bool {
    body.has("parametersJsonSchema") || body.has("parameters_json_schema")
}

/// Gemini takes two kinds of schema, and the tool shows which one it has.
fn variant_for(provider: Provider, body: Node<'_>) -> Provider {
    if provider == Provider::Gemini && (is_flat_function(body) || has_gemini_json_schema(body)) {
        return Provider::GeminiJson;
    }
    provider
}

pub fn is_openai_strict(side: &Side, tool: &Tool, settings: &FileSettings) -> bool {
    InForce::of(side, tool, settings).has(Provider::OpenAiStrict)
}
