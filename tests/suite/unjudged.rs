//! What was not judged does not pass the default gate, and `accept` lets it through.

use crate::support::repo::Repo;
use crate::{TOOLS, renamed, without_refund};

const PATTERN: &str = "{name: find, inputSchema: {properties: {a: {}}, not: {required: [a, b]}}}\n";
const DOUBTFUL: &str = "title: Desk\ntools:\n  - {name: find, description: Find books.}\n";
const SCHEMA: &str = "type: object\nproperties: {author: {type: string}}\n";
const CHART: &str = "chart/templates/agent.yaml";

fn pointer(id: &str) -> String {
    format!("version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 9\n", id.repeat(64))
}

fn indented(text: &str, spaces: usize) -> String {
    text.lines().map(|line| format!("{}{line}\n", " ".repeat(spaces))).collect()
}

fn chart() -> String {
    let labels = "{{- if .Values.labels }}\n  labels: {}\n{{- end }}\n";
    format!("{{{{- if .Values.on }}}}\nspec:\n  replicas: 1\n{}{labels}{{{{- end }}}}\n", indented(TOOLS, 2))
}

fn config_map() -> String {
    format!("apiVersion: v1\nkind: ConfigMap\ndata:\n  level: debug\n  tools.yaml: |\n{}", indented(TOOLS, 4))
}

fn replace(repo: &Repo, path: &str, from: &str, to: &str) {
    let text = repo.read(path);
    assert!(text.contains(from), "{from} is not in {path}");
    repo.write(path, text.replace(from, to));
}

#[track_caller]
fn assert_fails_until_accepted(repo: &Repo) {
    let run = repo.run("check");
    assert!(run.status == 1 && run.stdout.contains("If these are intended"), "{run:?}");
    let levels = ["breaking", "unproven", "risky", "none"];
    assert_eq!(levels.map(|level| repo.run(&format!("check --fail-on {level}")).status), [0, 1, 1, 0]);
    assert_eq!(repo.run("accept --reason meant").status, 0);
    let run = repo.run("check");
    assert!(run.status == 0 && run.stdout.contains("meant") && !run.stdout.contains("note:"), "{run:?}");
}

#[track_caller]
fn assert_passes_as_unread(repo: &Repo) {
    let run = repo.run("check --fail-on risky");
    assert!(run.status == 0 && run.stdout.contains("not read:"), "{run:?}");
}

#[test]
fn an_unproven_change_fails_and_stays_risky() {
    let repo = Repo::with(&[("t.yaml", PATTERN)]);
    replace(&repo, "t.yaml", "[a, b]", "[a, c]");
    assert_eq!(repo.run("check -f json").findings(), ["risky unproven-change find"]);
    repo.git("add -A");
    assert_eq!(repo.run("check --staged").status, 1);
    assert_fails_until_accepted(&repo);
    replace(&repo, "t.yaml", "[a, c]", "[a]");
    assert_eq!(repo.run("check").status, 1);
}

#[test]
fn diff_has_the_same_default() {
    let folder = Repo::folder();
    folder.write("a.yaml", PATTERN);
    folder.write("b.yaml", PATTERN.replace("[a, b]", "[a, c]"));
    assert_eq!(folder.run("diff a.yaml b.yaml").status, 1);
    assert_eq!(folder.run("diff a.yaml b.yaml --fail-on breaking").status, 0);
}

#[test]
fn the_action_has_the_same_default() {
    let action: serde_json::Value = serde_yaml::from_str(include_str!("../../action.yml")).unwrap();
    assert_eq!(action["inputs"]["fail-on"]["default"], "unproven");
}

#[test]
fn a_severity_in_the_settings_wins() {
    for (severity, statuses) in
        [("breaking", [1, 1]), ("risky", [0, 1]), ("neutral", [0, 0]), ("off", [0, 0])]
    {
        for (text, from) in [(PATTERN, "b]"), (DOUBTFUL, "books")] {
            let settings = format!("rules: {{unproven-change: {severity}}}");
            let repo = Repo::with(&[("t.yaml", text), (".toolwatch.yaml", &settings)]);
            replace(&repo, "t.yaml", from, &format!("c{from}"));
            let found = ["check", "check --fail-on risky"].map(|command| repo.run(command).status);
            assert_eq!(found, statuses, "{severity}: {text}");
        }
    }
}

#[test]
fn an_edit_to_an_unread_file_fails_and_its_acceptance_covers_only_that_edit() {
    let repo = Repo::with(&[("t.yaml", DOUBTFUL)]);
    replace(&repo, "t.yaml", "name: find", "name: search");
    let json = repo.run("check -f json").json();
    assert_eq!(Vec::from_iter(json["unread"][0].as_object().unwrap().keys()), ["file", "message"]);
    assert!(repo.run("check -f github").stdout.contains("- t.yaml unproven-change t.yaml"));
    assert_fails_until_accepted(&repo);
    replace(&repo, "t.yaml", "Desk", "Front desk");
    assert_eq!(repo.run("check").status, 0);
    replace(&repo, "t.yaml", "name: search", "name: look");
    assert_eq!(repo.run("check").status, 1);
}

#[test]
fn a_deleted_unread_file_fails_and_a_moved_one_passes() {
    for (path, text) in [("t.yaml", DOUBTFUL.to_owned()), (CHART, chart())] {
        let repo = Repo::with(&[(path, &text)]);
        repo.remove(path);
        repo.write(&format!("moved/{path}"), text);
        assert_eq!(repo.run("check").status, 0, "{path}");
        repo.remove(&format!("moved/{path}"));
        assert_fails_until_accepted(&repo);
    }
}

#[test]
fn a_new_unread_file_passes() {
    for (path, text) in
        [("t.yaml", DOUBTFUL.into()), (CHART, chart()), ("c.yaml", config_map()), ("t.json", pointer("a"))]
    {
        let repo = Repo::with(&[("README", "")]);
        repo.write(path, text);
        assert_passes_as_unread(&repo);
    }
}

#[test]
fn an_edit_that_cannot_have_touched_the_tools_passes() {
    for (path, text, from, to) in [
        ("t.yaml", DOUBTFUL.to_owned(), "Desk", "Front desk"),
        ("c.yaml", config_map(), "debug", "info"),
        (CHART, chart(), "replicas: 1", "replicas: 2"),
        (CHART, chart(), ".Values.labels", ".Values.tags"),
        ("t.yaml.j2", chart(), "replicas: 1", "replicas: 2"),
    ] {
        let repo = Repo::with(&[(path, &text)]);
        replace(&repo, path, from, to);
        assert_passes_as_unread(&repo);
    }
}

#[test]
fn an_edit_to_the_tools_of_a_template_or_a_config_map_fails() {
    let beside_tools = format!("{}---\n{PATTERN}", config_map());
    let with_alias = format!("{}limit: &limit 5\n", chart().replace("integer}", "integer, maximum: *limit}"));
    for (path, text, from, to) in [
        (CHART, chart(), "database", "db"),
        (CHART, chart(), ".Values.on", ".Values.off"),
        (CHART, chart(), "    - name: refund", "{{- if .Values.refunds }}\n    - name: refund"),
        (CHART, with_alias, "&limit 5", "&limit 4"),
        ("t.yaml.j2", chart(), "database", "db"),
        ("c.yaml", config_map(), "database", "db"),
        ("c.yaml", beside_tools, "database", "db"),
    ] {
        let repo = Repo::with(&[(path, &text)]);
        replace(&repo, path, from, to);
        assert_fails_until_accepted(&repo);
    }
}

#[test]
fn a_tool_file_that_becomes_a_template_is_an_error() {
    let repo = Repo::with(&[(CHART, TOOLS)]);
    repo.write(CHART, chart());
    assert_eq!(repo.run("check").status, 2);
}

#[test]
fn a_tool_file_that_becomes_utf_16_or_a_pointer_fails() {
    let wide = Vec::from_iter(TOOLS.encode_utf16().flat_map(u16::to_le_bytes));
    for content in [wide, pointer("a").into_bytes()] {
        let repo = Repo::with(&[("t.yaml", TOOLS)]);
        repo.write("t.yaml", content);
        assert_fails_until_accepted(&repo);
        repo.write("t.yaml", pointer("b"));
        assert_eq!(repo.run("check").status, 1);
    }
}

#[test]
fn an_edit_to_a_latin_1_file_with_no_sign_of_tools_passes() {
    let repo = Repo::new();
    repo.write("menu.yaml", b"drink: caf\xe9\n");
    repo.commit();
    repo.write("menu.yaml", b"drink: th\xe9\n");
    assert_passes_as_unread(&repo);
}

#[test]
#[cfg(unix)]
fn a_tool_file_that_becomes_a_link_out_of_the_repository_fails() {
    let repo = Repo::with(&[("t.yaml", TOOLS)]);
    repo.at("../outside").write("t.yaml", TOOLS);
    repo.remove("t.yaml");
    std::os::unix::fs::symlink("../outside/t.yaml", repo.path("t.yaml")).unwrap();
    assert_fails_until_accepted(&repo);
}

#[test]
fn a_tool_file_that_becomes_a_submodule_fails_and_a_bump_passes() {
    for (file, submodule) in [("api/t.yaml", "api"), ("t.yaml", "t.yaml")] {
        let (repo, inner) = (Repo::with(&[(file, TOOLS)]), Repo::with(&[("t.yaml", TOOLS)]));
        repo.git(&format!("rm -q {file}"));
        repo.git(&format!("submodule add -q {} {submodule}", inner.uri("")));
        assert_eq!(repo.run("check --staged").status, 1, "{file}");
        repo.commit();
        repo.at(submodule).commit();
        repo.git("add -A");
        let run = repo.run("check --staged");
        assert!(run.status == 0 && run.stdout.contains("1 file not read"), "{run:?}");
    }
}

#[test]
fn a_schema_that_loses_its_indent_or_its_spelling_fails() {
    let tool = |key: &str, spaces| {
        format!("tools:\n  - name: find\n    description: Find.\n    {key}:\n{}", indented(SCHEMA, spaces))
    };
    let misspelt = ["input_shema", "inputschema", "input-schema", "Input_Schema"].map(|key| tool(key, 6));
    for text in misspelt.into_iter().chain([tool("input_schema", 4)]) {
        let repo = Repo::with(&[("t.yaml", &tool("input_schema", 6))]);
        repo.write("t.yaml", &text);
        assert_eq!(repo.run("check -f json").findings(), ["risky unproven-change find"], "{text}");
        assert_fails_until_accepted(&repo);
    }
    let repo = Repo::with(&[("t.yaml", &tool("input_schema", 6))]);
    repo.write("t.yaml", tool("inputSchema", 6));
    assert!(repo.run("check").stdout.contains("No contract changes"));
}

#[test]
fn an_edit_behind_a_reference_that_is_not_followed_fails() {
    let tool = |schema: &str| {
        format!("tools:\n  - name: find\n    description: Find.\n    input_schema: {schema}\n")
    };
    let template = format!("{{% if on %}}\n{}{{% endif %}}\n", tool("{$ref: schemas/s.yaml}"));
    for (path, text) in [
        ("t.yaml", tool("!include schemas/s.yaml")),
        ("t.yaml", tool("!include schemas/outer.yaml")),
        ("t.yaml", tool("{$ref: schemas/outer.yaml}")),
        ("conf/t.yaml", tool("!include schemas/s.yaml")),
        ("t.yaml.j2", template),
    ] {
        let outer = ("schemas/outer.yaml", "properties: {book: !include s.yaml}\n");
        let repo = Repo::with(&[(path, &text), ("schemas/s.yaml", SCHEMA), outer]);
        repo.write("schemas/s.yaml", format!("# A book.\n{SCHEMA}"));
        assert_eq!(repo.run("check").status, 0, "{text}");
        replace(&repo, "schemas/s.yaml", "author", "writer");
        assert_fails_until_accepted(&repo);
    }
}

#[test]
fn an_include_outside_the_tools_is_left_alone() {
    let repo =
        Repo::with(&[("t.yaml", &format!("{TOOLS}log: !include log.yaml\n")), ("log.yaml", "level: 1")]);
    repo.write("log.yaml", "level: 2");
    assert!(repo.run("check").stdout.contains("No contract changes"));
}

#[test]
fn the_ref_target_of_a_template_that_parses_is_judged() {
    let repo = Repo::with(&[("t.yaml.j2", "name: find\ninput_schema: {$ref: s.yaml}\n"), ("s.yaml", SCHEMA)]);
    replace(&repo, "s.yaml", "string", "integer");
    assert_eq!(repo.run("check -f json").findings(), ["breaking type-changed find author"]);
}

#[test]
fn a_backup_or_a_fixture_does_not_hide_a_deleted_tool() {
    for copy in ["t.yaml.orig", "tests/fixtures/t.yaml", "old/t.yaml", "t.bak.yaml"] {
        let repo = Repo::with(&[("t.yaml", TOOLS)]);
        repo.write(copy, TOOLS);
        repo.write("t.yaml", without_refund());
        let run = repo.run("check -f json");
        assert!(
            run.status == 1 && run.findings().contains(&"breaking tool-removed refund".into()),
            "{run:?}"
        );
        repo.remove("t.yaml");
        assert_fails_until_accepted(&repo);
    }
}

#[test]
fn a_kept_copy_does_not_hide_a_break_in_a_moved_or_converted_file() {
    let as_json = serde_yaml::from_str::<serde_json::Value>(&renamed()).unwrap().to_string();
    for copy in ["old/t.yaml", "a/t.yaml", "z/t.yaml"] {
        for (path, text) in [("new/t.yaml", renamed()), ("t.json", as_json.clone())] {
            let repo = Repo::with(&[("t.yaml", TOOLS)]);
            repo.remove("t.yaml");
            repo.write(copy, TOOLS);
            repo.write(path, text);
            let run = repo.run("check -f json");
            let rename = "breaking param-renamed execute_sql database".to_owned();
            assert!(run.status == 1 && run.findings().contains(&rename), "{copy}, {path}: {run:?}");
        }
    }
}

#[test]
fn a_tool_that_went_to_several_files_is_compared_with_each() {
    let refund = format!("tools:\n{}", &TOOLS[without_refund().len()..]);
    for (intact, broken) in [("a.yaml", "b.yaml"), ("b.yaml", "a.yaml")] {
        let repo = Repo::with(&[("t.yaml", TOOLS)]);
        repo.write("t.yaml", without_refund());
        repo.write(intact, &refund);
        repo.write(broken, refund.replace("integer", "string"));
        let expected = ["breaking type-changed refund order", "risky tool-moved refund"];
        assert_eq!(repo.run("check -f json").findings(), expected);
    }
}

#[test]
fn many_moved_copies_of_one_file_are_renames() {
    let repo = Repo::new();
    for n in 0..120 {
        repo.write(&format!("from/{n}/t.yaml"), TOOLS);
    }
    repo.commit();
    repo.git("mv from to");
    repo.write("to/7/t.yaml", renamed());
    assert_eq!(repo.run("check -f json").findings(), ["breaking param-renamed execute_sql database"]);
}
