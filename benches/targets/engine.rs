//! What the server does after a keystroke, timed in this process against a bare parse.

use std::path::PathBuf;
use std::time::Duration;

use toolwatch::unstable::Baseline;

use crate::{Target, in_turns, inputs, needed, row};

/// A delay that nobody notices while typing.
const ONE_FRAME: Duration = Duration::from_millis(16);

fn against_parse(
    measure: &str,
    name: &str,
    [committed, buffer]: [&str; 2],
    holds_tools: bool,
    target: Target,
) {
    let baseline = Baseline::new(name, committed);
    let mut keystroke = || assert_eq!(baseline.keystroke(buffer).unwrap().is_some(), holds_tools);
    let rounds = (20_000_000 / buffer.len()).clamp(11, 501);
    row(measure, in_turns(rounds, [&mut keystroke, &mut || inputs::bare_parse(name, buffer)]), target);
}

/// The two largest `after` files with this extension.
fn largest(extension: &str) -> Vec<PathBuf> {
    let inside = |folder: PathBuf| folder.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path());
    let pairs = inside(needed("TOOLWATCH_CORPUS").into()).flat_map(inside);
    let mut files: Vec<_> =
        pairs.map(|pair| pair.join("after").with_extension(extension)).filter(|file| file.exists()).collect();
    files.sort_by_key(|file| std::cmp::Reverse(file.metadata().unwrap().len()));
    files.truncate(2);
    files
}

pub fn edit() {
    for tools in [50, 300, 3000] {
        let sides = [inputs::config(tools), inputs::edited(tools)];
        let measure = format!("edit → findings, {tools} tools, against a bare parse");
        against_parse(
            &measure,
            "tools.yaml",
            sides.each_ref().map(String::as_str),
            true,
            Target::AtMost(2.0),
        );
    }
    for file in ["yaml", "json"].into_iter().flat_map(largest) {
        let committed = std::fs::read_to_string(&file).unwrap();
        let baseline = Baseline::new(&file.to_string_lossy(), committed.as_str());
        let mut retyped = committed
            .match_indices("string")
            .map(|(at, _)| format!("{}boolean{}", &committed[..at], &committed[at + 6..]));
        let buffer = retyped.find(|buffer| matches!(baseline.keystroke(buffer), Ok(Some(1..)))).unwrap();
        let (name, kilobytes) = (file.to_string_lossy(), buffer.len() / 1000);
        let measure = format!(
            "the same, a real {kilobytes} kB {} file",
            file.extension().unwrap().to_ascii_uppercase().display()
        );
        against_parse(&measure, &name, [&committed, &buffer], true, Target::Within(ONE_FRAME));
    }
}

pub fn other_files() {
    for (what, name, text) in [
        ("Kubernetes manifests", "all.yaml", inputs::manifests()),
        ("OpenAPI", "api.yaml", inputs::open_api()),
        ("a JSON lock file", "lock.json", inputs::lock_file()),
    ] {
        against_parse(
            &format!("5 MB of {what}, against a bare parse"),
            name,
            [&text, &text],
            false,
            Target::AtMost(0.2),
        );
    }
}
