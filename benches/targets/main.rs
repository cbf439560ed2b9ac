//! Prints a table of timings, some of which docs/performance.md quotes: `cargo bench --bench targets [-- PART…]`. Linux only.
//! Each row is a ratio of two things that are timed in turns, so that load falls on both alike.

#[path = "../../tests/support/mod.rs"]
mod support;

mod cliffs;
mod commands;
mod engine;
mod inputs;
mod search;
mod server;
mod snapshot;
mod source;

use std::time::{Duration, Instant};

const PARTS: [(&str, fn()); 17] = [
    ("edit", engine::edit),
    ("stdio", server::against_yaml_language_server),
    ("diff", commands::against_shadow),
    ("scale", commands::scale),
    ("other", engine::other_files),
    ("check", commands::check),
    ("log", commands::log),
    ("cliffs", cliffs::commands),
    ("actions", cliffs::server),
    ("search", search::names),
    ("calls", search::calls),
    ("snapshot", snapshot::repeated_list),
    ("source", source::keystrokes),
    ("source-scale", source::scale),
    ("ruff", source::against_ruff),
    ("start", source::against_starting_the_server),
    ("memory", server::memory),
];

/// The median time of each.
fn in_turns(rounds: usize, mut works: [&mut dyn FnMut(); 2]) -> [Duration; 2] {
    let mut times = [Vec::new(), Vec::new()];
    // The first round warms the caches.
    for _ in 0..=rounds {
        for (work, times) in works.iter_mut().zip(&mut times) {
            let started = Instant::now();
            work();
            times.push(started.elapsed());
        }
    }
    times.map(|mut times| *times[1..].select_nth_unstable(rounds / 2).1)
}

/// What toolwatch's time should be.
enum Target {
    /// At most this many times the other.
    AtMost(f64),
    /// At least this many times faster than the other.
    FasterBy(f64),
    Within(Duration),
    None,
}

fn print_row(measure: &str, [ours, theirs]: [String; 2], result: &str, target: &str, is_met: bool) {
    let verdict = match (target, is_met) {
        ("", _) => "",
        (_, true) => "met",
        (_, false) => "**missed**",
    };
    println!("| {measure} | {ours} | {theirs} | {result} | {target} | {verdict} |");
}

fn row(measure: &str, times: [Duration; 2], target: Target) {
    let shown = times.map(|time| format!("{:.2} ms", time.as_secs_f64() * 1000.0));
    let ratio = times[0].div_duration_f64(times[1]);
    let (slower, faster) = (format!("{ratio:.2}×"), format!("{:.0}× faster", 1.0 / ratio));
    match target {
        Target::AtMost(most) => print_row(measure, shown, &slower, &format!("≤ {most}×"), ratio <= most),
        Target::FasterBy(least) => {
            print_row(measure, shown, &faster, &format!("≥ {least}×"), 1.0 / ratio >= least)
        }
        Target::Within(most) => print_row(measure, shown, &slower, &format!("≤ {most:?}"), times[0] <= most),
        Target::None if ratio > 1.0 => print_row(measure, shown, &slower, "", true),
        Target::None => print_row(measure, shown, &faster, "", true),
    }
}

fn needed(variable: &str) -> String {
    std::env::var(variable).unwrap_or_else(|_| panic!("set {variable}; see docs/performance.md"))
}

fn main() {
    let chosen: Vec<String> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    println!("| Measure | toolwatch | Against | Result | Target | |\n|---|--:|--:|--:|--:|---|");
    for (name, print_rows) in PARTS {
        if chosen.is_empty() || chosen.iter().any(|wanted| wanted == name) {
            print_rows();
        }
    }
}
