//! Real files from public history. They belong to their authors and are not in this repository:
//! `TOOLWATCH_CORPUS=DIR cargo test --test corpus`. See docs/testing.md for the layout.

mod support;

use std::path::{Path, PathBuf};

use support::editor::{Editor, codes};
use support::repo::Repo;
use support::{BINARY, Run, assert_none, isolated, line_of, read_back, sorted};
use toolwatch::unstable::Baseline;
use toolwatch::{Rule, Severity};

fn corpus() -> PathBuf {
    std::env::var_os("TOOLWATCH_CORPUS").expect("TOOLWATCH_CORPUS must name the corpus folder").into()
}

fn inside(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        folder.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

struct Pair {
    name: String,
    sides: [PathBuf; 2],
    labels: String,
}

impl Pair {
    fn texts(&self) -> [String; 2] {
        self.sides.each_ref().map(|side| std::fs::read_to_string(side).unwrap())
    }

    fn file(&self) -> String {
        format!("{}/tools.{}", self.name, self.sides[1].extension().unwrap().display())
    }
}

fn pairs() -> Vec<Pair> {
    let read = |folder: PathBuf| {
        let side = |stem: &str| inside(&folder).into_iter().find(|file| file.file_stem().unwrap() == stem);
        Some(Pair {
            name: folder.strip_prefix(corpus()).unwrap().display().to_string(),
            sides: [side("before")?, side("after")?],
            labels: std::fs::read_to_string(folder.join("expect")).ok()?,
        })
    };
    let pairs: Vec<Pair> =
        inside(&corpus()).iter().flat_map(|dialect| inside(dialect)).filter_map(read).collect();
    assert!(pairs.len() >= 100, "only {} pairs", pairs.len());
    pairs
}

const UNLABELLED: [&str; 11] = [
    "stale-reference",
    "tool-moved",
    "access-narrowed",
    "strict-disabled",
    "provider-rejects",
    "invalid-schema",
    "suspect-schema",
    "imperative-removed",
    "imperative-added",
    "stated-value-changed",
    "hidden-text-added",
];

/// The labels do not tell a rename from a removal, and speak only of what a tool takes and gives.
fn comparable(lines: impl Iterator<Item = String>) -> Vec<String> {
    let is_labelled = |line: &String| {
        (line.starts_with("breaking") || line.starts_with("risky"))
            && !UNLABELLED.iter().any(|rule| line.contains(rule))
    };
    sorted(lines.filter(is_labelled).map(|line| line.replacen("-renamed", "-removed", 1)))
}

/// Right findings that a pair's labels lack. Saved workflows may hold the options that this setting lost.
const MISSING_LABELS: [(&str, &str); 1] =
    [("dify/df-9acc2c5-perplexity-search", "? risky unproven-change perplexity model")];

#[test]
fn every_pair_gives_its_labels() {
    let judge = |pair: &Pair| {
        let run = Run::of(isolated(BINARY, &corpus()).args(["diff", "-f", "json"]).args(&pair.sides));
        let missing = MISSING_LABELS.iter().filter(|(name, _)| *name == pair.name).map(|(_, label)| *label);
        let labels: Vec<&str> = pair.labels.lines().chain(missing).collect();
        let lines = || labels.iter().map(|line| line.split(" #").next().unwrap().trim());
        let case = support::cases::Case {
            name: pair.name.clone(),
            expected: comparable(lines().map(str::to_owned)),
            optional: comparable(lines().filter_map(|line| line.strip_prefix("? ")).map(str::to_owned)),
            ..Default::default()
        };
        match (lines().any(|line| line == "error"), run.status == 2) {
            (true, true) => None,
            (false, false) => case.judge(&comparable(run.findings().into_iter())),
            _ => Some(format!("{}: {run:?}", pair.name)),
        }
    };
    assert_none(&pairs().iter().filter_map(judge).collect::<Vec<_>>());
}

#[test]
fn files_that_only_look_alike_hold_no_tools() {
    let files = inside(&corpus().join("not-tools"));
    assert!(!files.is_empty());
    for file in files.iter().filter(|file| file.is_file()) {
        let outcome = Baseline::new(&file.to_string_lossy(), std::fs::read(file).unwrap()).review("");
        // One of them has an MCP server's resource template, whose loss is reported.
        let Some(review) = outcome.unwrap() else { continue };
        let rules: Vec<Rule> = review.changes(false).iter().map(|change| change.rule).collect();
        assert_eq!(rules, [Rule::ResourceRemoved], "{}", file.display());
    }
}

#[test]
fn revert_all_leaves_no_problem_in_either_direction() {
    let (mut failures, mut reverted) = (Vec::new(), 0);
    for pair in pairs() {
        let [before, after] = pair.texts();
        for (direction, old, new) in [("forward", &before, &after), ("backward", &after, &before)] {
            let baseline = Baseline::new(&pair.file(), old.as_str());
            let problems = |text: &str| {
                let changes = baseline.review(text).ok()??.changes(false);
                Some(
                    changes
                        .iter()
                        .filter(|change| change.severity >= Severity::Risky)
                        .map(line_of)
                        .collect::<Vec<_>>(),
                )
            };
            let Some(found) = problems(new).filter(|found| !found.is_empty()) else { continue };
            reverted += 1;
            let fault = match baseline.review(new).unwrap().unwrap().revert_all() {
                None => format!("not offered for {found:?}"),
                Some(text) if read_back(&text).is_err() && read_back(new).is_ok() => {
                    format!("{:?}", read_back(&text))
                }
                Some(text) if problems(&text) != Some(Vec::new()) => format!("leaves {:?}", problems(&text)),
                Some(_) => continue,
            };
            failures.push(format!("{} {direction}: {fault}", pair.name));
        }
    }
    println!("{reverted} files reverted");
    assert_none(&failures);
}

#[test]
fn every_problem_has_a_revert_of_its_own() {
    let (mut failures, mut offered) = (Vec::new(), 0);
    for pair in pairs() {
        let [before, after] = pair.texts();
        let Ok(Some(review)) = Baseline::new(&pair.file(), before).review(&after) else { continue };
        let changes = review.changes(false).into_iter().enumerate();
        for (index, change) in
            changes.filter(|(_, one)| one.severity >= Severity::Risky && one.rule != Rule::StaleReference)
        {
            match review.revert(index).filter(|text| read_back(text).is_ok() || read_back(&after).is_err()) {
                Some(_) => offered += 1,
                None => failures.push(format!("{}: {}", pair.name, line_of(&change))),
            }
        }
    }
    println!("{offered} reverts offered");
    assert!(offered > 0, "the corpus gave no problem to revert");
    assert_none(&failures);
}

#[test]
fn each_fix_leaves_the_other_tools_alone() {
    let (mut failures, mut applied) = (Vec::new(), 0);
    for pair in pairs() {
        let [before, after] = pair.texts();
        applied += support::actions::try_each(&pair.file(), [&before, &after], false, &mut failures);
    }
    println!("{applied} fixes applied");
    assert_none(&failures);
    assert!(applied > 400);
}

#[test]
fn a_slip_in_a_real_file_is_reverted() {
    let (mut tally, mut rng) = (support::slips::Tally::default(), fastrand::Rng::with_seed(1));
    pairs().iter().for_each(|pair| tally.try_slips(&pair.file(), &pair.texts()[1], 100, &mut rng));
    tally.assert_reverted();
}

#[test]
fn the_editor_shows_the_renames_and_lost_imperatives_of_two_real_agents() {
    for (name, renames, imperatives) in [("shadow-devops-agent", 8, 2), ("shadow-customer-support", 1, 1)] {
        let [before, after] = pairs().iter().find(|pair| pair.name.ends_with(name)).unwrap().texts();
        let repo = Repo::with(&[("agent.yaml", &before)]);
        let codes = codes(&Editor::start().open(&repo.uri("agent.yaml"), &after));
        let count = |code: &str| codes.iter().filter(|own| *own == code).count();
        assert_eq!((count("param-renamed"), count("imperative-removed")), (renames, imperatives), "{name}");
    }
}
