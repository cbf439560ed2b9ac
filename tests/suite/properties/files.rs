//! Whole files: reformatting is no change, and reverts undo what they should and nothing else.

use fastrand::Rng;
use serde_json::{Value, json};
use toolwatch::unstable::Baseline;
use toolwatch::{Rule, Severity};

use super::styles::Style;
use super::{schemas, seeds};
use crate::support::slips::Tally;
use crate::support::{assert_none, cases, findings, line_of, text_diff};

fn file(rng: &mut Rng) -> Value {
    let tool = |index: u8| {
        let description = format!("Does job {index}. NEVER run it twice.");
        json!({"name": format!("tool_{index}"), "description": description, "input_schema": schemas::input(rng), "sql": "SELECT 1"})
    };
    json!({"model": "small", "tools": (0..3).map(tool).collect::<Vec<_>>(), "prompt": "Be brief."})
}

/// Leaves the first tool in place.
fn edit_contract(rng: &mut Rng, file: &mut Value) {
    let tools = file["tools"].as_array_mut().unwrap();
    let index = rng.usize(..tools.len());
    match rng.u8(..10) {
        0 if index > 0 => _ = tools.remove(index),
        1 if index > 0 => tools[index]["name"] = json!(format!("renamed_{}", rng.u16(..))),
        2 if index > 0 => {
            tools[index]["description"] =
                json!(tools[index]["description"].as_str().unwrap().replace(" NEVER run it twice.", ""))
        }
        _ => schemas::edit(rng, &mut tools[index]["input_schema"]),
    }
}

fn data(text: &str) -> Value {
    serde_yaml::from_str(text).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

#[test]
fn a_file_against_itself_or_a_reformatting_gives_nothing() {
    for (seed, mut rng) in seeds(200) {
        let file = file(&mut rng);
        let [old, new] = [(); 2].map(|()| Style::random(&mut rng).write(&file));
        assert_eq!(data(&new), file, "seed {seed}: the test's own writer is wrong");
        assert!(findings(&old, &old).is_empty() && findings(&old, &new).is_empty(), "seed {seed}");
    }
}

#[test]
fn revert_all_leaves_no_problem_and_keeps_every_other_edit() {
    let (mut failures, mut reverted) = (Vec::new(), 0);
    for (seed, mut rng) in seeds(200) {
        let (old, old_style) = (file(&mut rng), Style::random(&mut rng));
        let mut new = old.clone();
        (0..rng.u8(1..5)).for_each(|_| edit_contract(&mut rng, &mut new));
        new["prompt"] = json!("Be kind.");
        new["tools"][0]["sql"] = json!("SELECT 2");
        new["tools"][0]["description"] = json!("Does the first job. NEVER run it twice.");
        new["tools"].as_array_mut().unwrap().push(json!({"name": "ping", "input_schema": {}}));
        let mut styles = std::iter::repeat_with(|| Style::random(&mut rng))
            .filter(|style| style.is_json == old_style.is_json);
        let style = if seed % 2 == 0 { old_style } else { styles.next().unwrap() };
        let text = style.write(&new);

        let baseline = Baseline::new(style.name(), old_style.write(&old));
        let problems = |text: &str| -> Vec<String> {
            let changes = baseline.review(text).unwrap().unwrap().changes(false);
            changes.iter().filter(|change| change.severity >= Severity::Risky).map(line_of).collect()
        };
        if problems(&text).is_empty() {
            continue;
        }
        reverted += 1;
        let others = |file: &Value| {
            let (tools, first) = (file["tools"].as_array().unwrap(), &file["tools"][0]);
            json!([
                file["prompt"],
                first["sql"],
                first["description"],
                tools.iter().any(|tool| tool["name"] == "ping")
            ])
        };
        let fault = match baseline.review(&text).unwrap().unwrap().revert_all() {
            None => "is not offered".to_owned(),
            Some(result) if !problems(&result).is_empty() => format!("leaves {:?}", problems(&result)),
            Some(result) if others(&data(&result)) != others(&new) => {
                format!("undoes more:\n{}", text_diff(&text, &result))
            }
            Some(result)
                if result.matches('\r').count() != if style.crlf { result.lines().count() } else { 0 } =>
            {
                "mixes line ends".to_owned()
            }
            Some(_) => continue,
        };
        let edit = text_diff(&style.write(&old), &text);
        failures.push(format!("seed {seed}: Revert all of {:?} {fault}\n{edit}", problems(&text)));
    }
    println!("{reverted} files were reverted");
    assert_none(&failures);
}

#[test]
fn the_revert_of_a_removed_parameter_or_tool_gives_the_baseline_in_the_buffers_style() {
    let mut failures = Vec::new();
    for (seed, mut rng) in seeds(300) {
        let (old, style) = (file(&mut rng), Style::random(&mut rng));
        let (mut new, index) = (old.clone(), rng.usize(..3));
        let schema = &mut new["tools"][index]["input_schema"];
        let name = rng
            .choice(schema["properties"].as_object().unwrap().keys().cloned().collect::<Vec<_>>())
            .unwrap();
        schema["properties"].as_object_mut().unwrap().shift_remove(&name);
        schema
            .get_mut("required")
            .and_then(Value::as_array_mut)
            .into_iter()
            .for_each(|list| list.retain(|own| *own != name));
        if rng.u8(..3) == 0 {
            new["tools"].as_array_mut().unwrap().remove(index);
        }
        let mut styles = std::iter::repeat_with(|| Style::random(&mut rng));
        let other =
            styles.find(|other| (other.is_json, other.comments) == (style.is_json, style.comments)).unwrap();

        let (baseline, committed) = (Baseline::new(style.name(), style.write(&old)), style.write(&old));
        let revert = |style: Style| {
            let review = baseline.review(&style.write(&new)).unwrap().unwrap();
            let is_removal =
                |change: &toolwatch::Change| matches!(change.rule, Rule::ParamRemoved | Rule::ToolRemoved);
            Some(review.revert(review.changes(false).iter().position(is_removal)?).unwrap_or_default())
        };
        let Some((same, restyled)) = revert(style).zip(revert(other)) else { continue };
        failures
            .extend((same != committed).then(|| format!("seed {seed}:\n{}", text_diff(&committed, &same))));
        failures.extend(
            (data(&restyled) != old)
                .then(|| format!("seed {seed}, restyled:\n{}", text_diff(&other.write(&old), &restyled))),
        );
    }
    assert_none(&failures);
}

#[test]
fn a_slip_in_any_case_is_reverted() {
    let (mut tally, cases) = (Tally::default(), cases::all());
    for (seed, mut rng) in seeds(cases.len() as u64) {
        let case = &cases[seed as usize % cases.len()];
        tally.try_slips(&case.file, &case.before, 20, &mut rng);
    }
    tally.assert_reverted();
}
