//! The contract diff: the tools of a file in two versions, with what they refer to.

use std::sync::Arc;

use super::{
    Cause, Context, FileAnalysis, FilePair, Finding, Gone, digest, half_typed, place, registry, schema_key,
    violations,
};
use crate::acceptance::Target;
use crate::contract::Links;
use crate::dialects::ToolFile;
use crate::diff::{Comparison, Difference, Fact, Pairing, Side, Wording};
use crate::error::{Error, ErrorKind};
use crate::files::FileTree;
use crate::rules::Rule;
use crate::text::Span;

impl Context<'_> {
    pub(super) fn comparison(&self, old: &Arc<ToolFile>, new: &Arc<ToolFile>) -> Comparison {
        let side = |file: &Arc<ToolFile>, files: &dyn FileTree| {
            Side::new(file.clone(), Arc::new(Links::follow(file.tree.clone(), files)))
        };
        Comparison::new(side(old, self.old), side(new, self.new), self.policy.settings.rename_confidence)
    }
}

pub(super) fn compare(pair: &FilePair, context: &Context<'_>) -> Result<FileAnalysis, Error> {
    let mut pairing = pair.by_name().clone();
    let mut analysis = FileAnalysis {
        pair: pair.clone(),
        comparisons: vec![context.comparison(&pair.old, &pair.new)],
        pairing: Pairing::default(),
        arrivals: Vec::new(),
        gone: Vec::new(),
        findings: Vec::new(),
        tool_counts: [pairing.pairs.len() + pairing.removed.len(), pairing.pairs.len() + pairing.added.len()],
        settings: context.policy.settings.for_renamed(pair.old_file.path(), pair.path()),
        uses_moves: false,
    };
    if let Some(error) = &pair.old_error {
        analysis.record_repair(error, context);
        return Ok(analysis);
    }
    let imports = analysis.take_imports(&mut pairing, context);
    analysis.take_moves(&mut pairing, context)?;
    pairing.find_renames(analysis.own());
    let replaced = imports.take_replaced_tools(analysis.own(), &mut pairing);
    let mut differences = analysis.own().differences(&pairing)?;
    differences.extend(replaced);
    differences.extend(analysis.own().prompt_and_resource_differences()?);
    registry::doubt_removals(pair, &mut differences, context);
    schema_key::check(analysis.own(), &pairing.pairs, &mut differences);
    half_typed::check(analysis.own(), &differences)?;
    for comparison in &analysis.comparisons {
        check_readable(comparison, context)?;
    }
    analysis.record(0, differences, context);
    imports.finish(&mut analysis, &pairing, context);
    analysis.pairing = pairing;
    Ok(analysis)
}

/// A file that a reference needs and that this change broke stops the comparison. So does a limit or
/// a failure of git, since nothing is known of the file then.
fn check_readable(comparison: &Comparison, context: &Context<'_>) -> Result<(), Error> {
    for (file, error) in comparison.new.schemas.refs.unreadable() {
        if (context.is_edited)(file) || matches!(error.kind, ErrorKind::Limit | ErrorKind::Io) {
            return Err(error);
        }
    }
    Ok(())
}

impl FileAnalysis {
    /// Makes findings of the differences, which are those of the comparison at `index`.
    pub(super) fn record(&mut self, index: usize, differences: Vec<Difference>, context: &Context<'_>) {
        let comparison = &self.comparisons[index];
        // The search for stale names would take a prompt for the tool of its name.
        let of_tools =
            differences.iter().filter(|difference| !difference.primitive().is_prompt_or_resource());
        self.gone.extend(of_tools.filter_map(|difference| Gone::of(index, comparison, difference)));
        // A tool that came from another file is judged by the stricter of the two files' settings.
        let old_path = comparison.old.file.tree.file().path();
        let for_these_tools = context.policy.settings.for_renamed(old_path, self.pair.path());
        let for_file = std::mem::replace(&mut self.settings, for_these_tools);
        for difference in differences {
            if let Some(finding) = self.finding_of(index, difference, context) {
                self.findings.push(finding);
            }
        }
        self.settings = for_file;
    }

    /// `None` if the settings or the provider's strict mode leave nothing to report.
    fn finding_of(&self, index: usize, difference: Difference, context: &Context<'_>) -> Option<Finding> {
        let comparison = &self.comparisons[index];
        let difference = violations::reread_strict(comparison, &self.settings, difference)?;
        let (old_tool, new_tool) = (difference.old_tool, difference.new_tool);
        let tool = match &old_tool {
            Some(tool) => comparison.old.name_of(tool),
            None => comparison.new.name_of(new_tool.as_ref()?),
        };
        let target = Target { rule: difference.fact.rule, tool: tool.to_owned(), param: difference.param() };
        let range = place::of(&difference, comparison, context.is_edited);
        let new_entry = place::new_entry(&difference, comparison);
        let surroundings = digest::of_surroundings(&difference, comparison);
        let finding = self.finding(target, range, Cause::Difference(difference))?;
        Some(Finding { comparison: index, old_tool, new_tool, new_entry, surroundings, ..finding })
    }

    /// The baseline's copy could not be read, so nothing is known of any tool's past.
    fn record_repair(&mut self, error: &Error, context: &Context<'_>) {
        let line = error.line.map_or(String::new(), |line| format!("line {line}: "));
        let note = Some(format!("{line}{}", error.message));
        if self.pair.new.tools.is_empty() {
            let summary = "the old file could not be read, and whatever tools it held are gone".to_owned();
            let fact = Arc::new(Fact { note, ..Fact::new(Rule::UnprovenChange, Wording::Whole(summary)) });
            let target = Target::unknown_tools_of(self.pair.path());
            let cause = Cause::UnknownTools { reference: None, successor: None, fact };
            self.findings.extend(self.finding(target, self.pair.file.range(Span::default()), cause));
            return;
        }
        let fact = Fact {
            note,
            ..Fact::says(Rule::UnprovenChange, "has no baseline: the old file could not be read")
        };
        let tools = self.pair.new.tools.iter();
        let differences = tools.map(|tool| Difference::of_tool(None, Some(*tool), fact.clone())).collect();
        self.record(0, differences, context);
        // A file that did not parse served no caller, so its repair passes the default gate.
        for finding in &mut self.findings {
            finding.is_unproven = false;
        }
    }
}
