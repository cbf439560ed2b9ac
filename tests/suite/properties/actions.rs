//! No fix changes more than it names, in files with anchors, tags and several unrelated edits.

use serde_json::{Value, json};

use super::{schemas, seeds};
use crate::support::{actions, assert_none};

fn text(tools: &[Value]) -> String {
    let tools = serde_yaml::to_string(&json!({"tools": tools})).unwrap();
    let tools = tools.replace("TAGGED", "!secret token").replace("OCTAL", "0644").replace("ALIAS", "*page");
    format!("page: &page {{type: integer, default: !env PAGE}}\n{tools}")
}

#[test]
fn each_fix_changes_only_what_it_names() {
    let (mut failures, mut applied) = (Vec::new(), 0);
    for (seed, mut rng) in seeds(150) {
        let mut tool = |n: u8| {
            let mut schema = schemas::input(&mut rng);
            schema["properties"]["page"] = json!("ALIAS");
            schema["properties"]["key"] = json!({"type": "string", "default": "TAGGED"});
            json!({"name": format!("job_{n}"), "description": format!("Does job {n}."), "input_schema": schema, "auth": "TAGGED", "mode": "OCTAL"})
        };
        let old = [0, 1, 2].map(&mut tool);
        let mut new = old.to_vec();
        for _ in 0..rng.u8(2..6) {
            let index = rng.usize(..new.len());
            match rng.u8(..8) {
                0 if new.len() > 1 => _ = new.remove(index),
                1 => new[index]["name"] = json!(format!("task_{}", rng.u16(..))),
                2 => new[index]["mode"] = json!("other"),
                _ => schemas::edit(&mut rng, &mut new[index]["input_schema"]),
            }
        }
        applied +=
            actions::try_each(&format!("seed-{seed}.yaml"), [&text(&old), &text(&new)], true, &mut failures);
    }
    println!("{applied} fixes were applied");
    assert_none(&failures);
    assert!(applied > 400, "{applied}");
}
