//! A rename changes no other tool's contract and no data, and renaming back restores every byte. The repositories
//! draw all names from one small set, so tools, parameters and columns are often namesakes.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::{Map, Value, json};

use super::{pick, seeds};
use crate::support::repo::Repo;

const NAMES: [&str; 5] = ["order_status", "find_user", "max_rows", "search", "user_id"];
const SERVERS: [&str; 2] = ["shop", "crm"];
const NEW_NAME: &str = "fresh_name";

struct Tool {
    server: &'static str,
    name: &'static str,
    params: Vec<&'static str>,
    /// Whether its schema is in a file of its own.
    has_schema_file: bool,
}

fn some_names(rng: &mut Rng) -> Vec<&'static str> {
    let mut names = NAMES.to_vec();
    rng.shuffle(&mut names);
    names.truncate(rng.usize(1..=3));
    names
}

fn random_tools(rng: &mut Rng) -> Vec<Tool> {
    let mut tools = Vec::new();
    for server in SERVERS {
        for name in some_names(rng) {
            tools.push(Tool { server, name, params: some_names(rng), has_schema_file: rng.bool() });
        }
    }
    tools
}

fn by_name(names: &[&str], value: Value) -> Map<String, Value> {
    names.iter().map(|name| ((*name).to_owned(), value.clone())).collect()
}

impl Tool {
    fn schema(&self) -> Value {
        let properties = by_name(&self.params, json!({"enum": NAMES}));
        json!({"type": "object", "properties": properties, "required": self.params})
    }

    fn schema_path(&self) -> String {
        format!("schemas/{}-{}.json", self.server, NAMES.iter().position(|name| *name == self.name).unwrap())
    }

    fn call(&self) -> Value {
        let name = format!("mcp__{}__{}", self.server, self.name);
        json!({"type": "tool_use", "id": "1", "name": name, "input": by_name(&self.params, json!(self.name))})
    }

    fn example(&self) -> String {
        let param = self.params[0];
        format!(
            "```yaml\n{}:\n  statement: SELECT a FROM t WHERE b = :{param}\n  parameters:\n    - name: {param}\n```\n",
            self.name
        )
    }
}

fn random_files(rng: &mut Rng, tools: &[Tool]) -> BTreeMap<String, String> {
    let mut files = BTreeMap::new();
    for server in SERVERS {
        let mut entries = Vec::new();
        for tool in tools.iter().filter(|tool| tool.server == server) {
            let mut schema = tool.schema();
            if tool.has_schema_file {
                files.insert(tool.schema_path(), format!("{schema:#}\n"));
                schema = json!({"$ref": format!("../{}", tool.schema_path())});
            }
            let description =
                format!("Call `{}` first; `{}` limits this.", pick(rng, &NAMES), tool.params[0]);
            entries.push(json!({"name": tool.name, "description": description, "inputSchema": schema}));
        }
        let document = json!({"tools": entries});
        let text =
            if rng.bool() { serde_yaml::to_string(&document).unwrap() } else { format!("{document:#}") };
        files.insert(format!("tools/{server}.yaml"), text);
    }
    let mut readme = String::new();
    for tool in tools {
        readme += &format!("Call `{}` with `{}`.\n\n{}\n", tool.name, tool.params[0], tool.example());
    }
    files.insert("README.md".to_owned(), if rng.bool() { readme.replace('\n', "\r\n") } else { readme });
    let allowed: Vec<Value> = tools.iter().map(|tool| tool.call()["name"].clone()).collect();
    files.insert("settings.json".to_owned(), json!({"permissions": {"allow": allowed}}).to_string());
    files.insert(
        "evals/calls.jsonl".to_owned(),
        tools.iter().map(|tool| format!("{}\n", tool.call())).collect(),
    );
    files.insert("data/rows.csv".to_owned(), format!("{}\n1,2,3,4,5\n", NAMES.join(",")));
    files.insert("data/rows.json".to_owned(), json!([by_name(&NAMES, json!(1))]).to_string());
    files.insert(
        "data/app.toml".to_owned(),
        NAMES.map(|name| format!("{name} = \"app.main:{name}\"\n")).concat(),
    );
    files
}

/// Each tool as it is on disk now, with its schema in place, by a reader that is not toolwatch's own.
fn read_tools(repo: &Repo) -> Vec<Value> {
    let mut tools = Vec::new();
    for server in SERVERS {
        let document: Value = serde_yaml::from_str(&repo.read(&format!("tools/{server}.yaml"))).unwrap();
        for mut tool in document["tools"].as_array().unwrap().clone() {
            if let Some(path) = tool["inputSchema"]["$ref"].as_str() {
                tool["inputSchema"] = serde_json::from_str(&repo.read(&path[3..])).unwrap();
            }
            tools.push(tool);
        }
    }
    tools
}

/// `renamed` are the tools as they should be after the rename.
fn assert_only_meant_places_changed(
    repo: &Repo,
    renamed: &[Tool],
    original: &[Tool],
    meant: usize,
    context: &str,
) {
    let calls = repo.read("evals/calls.jsonl");
    for (index, (found, call)) in read_tools(repo).iter().zip(calls.lines()).enumerate() {
        let tool = &renamed[index];
        assert_eq!((&found["name"], &found["inputSchema"]), (&json!(tool.name), &tool.schema()), "{context}");
        let mut expected_call = tool.call();
        // An argument's value is data, though it spells the tool's name.
        expected_call["input"] = by_name(&tool.params, json!(original[index].name)).into();
        assert_eq!(serde_json::from_str::<Value>(call).unwrap(), expected_call, "{context}");
        if index != meant {
            let own_param = format!("`{}` limits this.", tool.params[0]);
            assert!(found["description"].as_str().unwrap().ends_with(&own_param), "{context}\n{found}");
        }
    }
    for example in repo.read("README.md").split("```yaml").skip(1) {
        assert_eq!(
            example.contains(&format!(":{NEW_NAME}")),
            example.contains(&format!("name: {NEW_NAME}")),
            "{context}"
        );
    }
}

#[test]
fn a_rename_changes_no_other_contract_and_renaming_back_restores_every_byte() {
    for (seed, mut rng) in seeds(40) {
        let original = random_tools(&mut rng.clone());
        let mut renamed = random_tools(&mut rng);
        let files = random_files(&mut rng, &original);
        let repo =
            Repo::with(&Vec::from_iter(files.iter().map(|(path, text)| (path.as_str(), text.as_str()))));

        let meant = rng.usize(..original.len());
        let Tool { server, name, params, .. } = &original[meant];
        let (forth, back) = if rng.bool() {
            renamed[meant].name = NEW_NAME;
            (format!("{name} --to {NEW_NAME}"), format!("{NEW_NAME} --to {name}"))
        } else {
            renamed[meant].params[0] = NEW_NAME;
            (format!("{name} {} --to {NEW_NAME}", params[0]), format!("{name} {NEW_NAME} --to {}", params[0]))
        };
        let run = repo.run(&format!("rename {forth} --file tools/{server}.yaml"));
        let context = format!("seed {seed}: {server} {forth}\n{}{}", run.stdout, run.stderr);
        assert_eq!(run.status, 0, "{context}");
        assert_only_meant_places_changed(&repo, &renamed, &original, meant, &context);
        for (path, text) in files.iter().filter(|(path, _)| path.starts_with("data/")) {
            assert_eq!(&repo.read(path), text, "{context}");
        }

        let run = repo.run(&format!("rename {back} --file tools/{server}.yaml"));
        for (path, text) in &files {
            assert_eq!(&repo.read(path), text, "{context}\n{}{}", run.stdout, run.stderr);
        }
    }
}
