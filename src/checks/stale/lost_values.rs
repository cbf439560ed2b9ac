//! Values that an enum lost, and that a prompt or a skill still tells the model to use.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::repository::FindingIn;
use super::source_code::CurrentCode;
use super::{Stale, namesakes};
use crate::acceptance::Target;
use crate::checks::copies::LeftBehind;
use crate::checks::{Context, FileAnalysis, Finding};
use crate::diff::{Fact, Side, Step, Wording};
use crate::error::Error;
use crate::files::{Source, SourceKind};
use crate::index::{
    Certainty, Mention, MentionKind, Outline, ParameterValue, Searcher, Symbol, is_fixture, scan, side_of,
    tools_in, whole_words,
};
use crate::rules::Rule;
use crate::text::{Span, clip, line_end, line_start};

/// The values that one parameter lost.
struct Loss<'a> {
    analysis: usize,
    finding: &'a Finding,
    /// The tool's current name.
    tool: &'a str,
    parameter: &'a str,
    values: Vec<&'a str>,
}

fn loss_of<'a>(position: usize, analysis: &'a FileAnalysis, finding: &'a Finding) -> Option<Loss<'a>> {
    let difference = finding.difference()?;
    // A change that is only neutral is to a sample, or is one that the settings call harmless.
    if finding.rule() != Rule::EnumNarrowed || difference.in_output || !finding.is_harm() {
        return None;
    }
    let (old, new) = (difference.fact.before.as_array()?, difference.fact.after.as_array()?);
    let kept: FxHashSet<&str> = new.iter().filter_map(|value| value.as_str()).collect();
    let values = old.iter().filter_map(|value| value.as_str());
    let names =
        difference.steps().filter_map(|step| if let Step::Name(name) = step { Some(name) } else { None });
    Some(Loss {
        analysis: position,
        finding,
        tool: analysis.comparisons[finding.comparison].new.name_of(&finding.new_tool?),
        parameter: names.last()?,
        values: values.filter(|value| !value.is_empty() && !kept.contains(value)).collect(),
    })
}

pub(super) fn find(
    analyses: &[FileAnalysis],
    left_behind: &LeftBehind,
    context: &Context<'_>,
) -> Result<Vec<FindingIn>, Error> {
    let mut losses = Vec::new();
    for (position, analysis) in analyses.iter().enumerate() {
        if analysis.settings.severity(Rule::StaleReference).is_some() {
            losses
                .extend(analysis.findings.iter().filter_map(|finding| loss_of(position, analysis, finding)));
        }
    }
    if losses.is_empty() {
        return Ok(Vec::new());
    }
    let settings = &context.policy.settings;
    let searcher = Searcher::new(losses.iter().map(|loss| Symbol::tool(loss.tool)).collect());
    let values = losses.iter().flat_map(|loss| &loss.values);
    let value_searcher = Searcher::new(values.map(|value| Symbol::tool(value)).collect());
    let (files, _) =
        scan(context.new, &|bytes| value_searcher.may_match(bytes), &context.searched_paths(), &|source| {
            let is_code = SourceKind::of(source.path()).language().is_some();
            Some((source.clone(), if is_code { None } else { tools_in(source, settings) }))
        })?;
    let code = CurrentCode::for_search(files.iter().map(|(source, _)| &**source), analyses, context)?;
    let tool_files = files.iter().filter_map(|(_, tools)| tools.as_ref()).chain(&code.offered.files);
    let in_use = tool_files.filter(|file| !is_fixture(file.tree.file().path()));
    let sides: Vec<Side> = in_use.map(|file| side_of(file, context.new)).collect();

    let mut findings = Vec::new();
    for (source, tools) in &files {
        let mentions = match SourceKind::of(source.path()) {
            SourceKind::Code(_) => code.mentions(&searcher, source, context.new),
            _ => searcher.mentions(source, tools.as_deref()),
        };
        for of_tool in mentions.chunk_by(|a, b| a.0 == b.0) {
            let loss = &losses[of_tool[0].0];
            let analysis = &analyses[loss.analysis];
            let is_of_namesake = source.file != analysis.pair.file
                && tools.as_ref().is_some_and(|tools| tools.has_tool(loss.tool));
            if is_of_namesake || namesakes::is_outside_example(analysis.pair.path(), source) {
                continue;
            }
            let mut of_tool: Vec<Mention> = of_tool.iter().map(|(_, mention)| *mention).collect();
            of_tool.retain(|mention| mention.certainty != Certainty::Possible);
            for &value in &loss.values {
                let mut uses = ParameterValue { parameter: loss.parameter, value }.mentions(source, &of_tool);
                uses.retain(|mention| {
                    !is_in_call(mention, &of_tool, source) && !change_wrote(mention, source, context)
                });
                if !uses.is_empty() && !is_still_in_use(value, source, &sides, left_behind) {
                    let stale = uses
                        .into_iter()
                        .filter_map(|mention| loss.finding_at(value, mention, analysis, context));
                    findings.extend(stale.map(|finding| (loss.analysis, finding)));
                }
            }
        }
    }
    Ok(findings)
}

/// Whether it stands in the fenced block of a recorded call, which is reported as a call that fails.
fn is_in_call(value: &Mention, tool_mentions: &[Mention], source: &Source) -> bool {
    tool_mentions.iter().filter(|tool| tool.kind == MentionKind::Call).any(|call| {
        let (call, value) = (call.range.span.start, value.range.span.start);
        source.text().get(call.min(value)..call.max(value)).is_some_and(|between| !between.contains("```"))
    })
}

/// Whether the change added this line about the value to a file, as in "no longer takes `old`".
fn change_wrote(mention: &Mention, source: &Source, context: &Context<'_>) -> bool {
    if !context.paths.contains(source.path()) {
        return false;
    }
    let (text, span) = (source.text(), mention.range.span);
    let line = text[line_start(text, span.start)..line_end(text, span.end)].trim();
    match context.old.read(source.path()) {
        Ok(Some(old)) => {
            !old.text().contains(line)
                && old.text().matches(span.of(text)).count() < text.matches(span.of(text)).count()
        }
        _ => false,
    }
}

/// Whether the word is the name of a tool, or a parameter or a value of some tool that the file names.
fn is_still_in_use(value: &str, source: &Source, sides: &[Side], left_behind: &LeftBehind) -> bool {
    let text = source.text();
    for side in sides {
        for tool in &side.file.tools {
            let name = side.name_of(tool);
            if left_behind.contains(&(side.file.tree.file(), name.to_owned())) {
                continue;
            }
            let is_named = text.contains(&format!("__{name}"))
                || whole_words(text, Span::new(0, text.len()), name).next().is_some();
            if name == value || (is_named && has_word(&Outline::of(side, tool), value)) {
                return true;
            }
        }
    }
    false
}

fn has_word(outline: &Outline, word: &str) -> bool {
    outline.parts.iter().any(|part| {
        let values = part.keywords.get("enum").and_then(|values| values.as_array());
        part.property.as_ref().is_some_and(|property| property.name == word)
            || values.is_some_and(|values| values.iter().any(|value| value == word))
    })
}

impl Loss<'_> {
    fn finding_at(
        &self,
        value: &str,
        mention: Mention,
        analysis: &FileAnalysis,
        context: &Context<'_>,
    ) -> Option<Finding> {
        let summary = format!(
            "text still uses `{}`, which `{}` no longer takes",
            clip(value, 200),
            clip(self.parameter, 200)
        );
        let fact = Fact::new(Rule::StaleReference, Wording::Whole(summary)).values(value, ());
        let target = Target { rule: Rule::StaleReference, ..self.finding.target.clone() };
        let stale = Stale { mention, fact: Arc::new(fact), is_from_search: true };
        let Finding { comparison, old_tool, new_tool, .. } = *self.finding;
        Some(Finding { comparison, old_tool, new_tool, ..analysis.stale_finding(target, stale, context)? })
    }
}
