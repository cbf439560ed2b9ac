//! What the cases of Go cannot show.

use serde_json::{Value, json};

use crate::support::repo::Repo;

const IMPORTS: &str = "package main\n\nimport \"github.com/mark3labs/mcp-go/mcp\"\n\n";

#[test]
fn an_edit_to_an_embedded_schema_alone_is_found() {
    let code = "//go:embed label.json\nvar schema []byte\n\nvar label = mcp.NewToolWithRawSchema(\"label\", \"Print.\", schema)\n";
    let schema =
        |most: u32| json!({"type": "object", "properties": {"copies": {"maximum": most}}}).to_string();
    let repo = Repo::with(&[("main.go", &format!("{IMPORTS}{code}")), ("label.json", &schema(20))]);
    repo.write("label.json", schema(5));
    let change = &repo.run("check -f json").json()["changes"][0];
    assert_eq!([&change["rule"], &change["file"]], ["constraint-tightened", "label.json"]);
}

fn input_schema(version: &str, tag: &str) -> Value {
    let code = format!(
        "{IMPORTS}type args struct {{\n\tSize string `json:\"size,omitempty\" jsonschema:\"{tag}\"`\n}}\n\n\
         var order = mcp.NewTool(\"order\", mcp.WithInputSchema[args]())\n"
    );
    let manifest =
        format!("module example.com/cafe\n\nrequire (\n\tgithub.com/mark3labs/mcp-go {version}\n)\n");
    let repo = Repo::with(&[("go.mod", &manifest), ("main.go", &code)]);
    repo.run("list -f mcp").json()["tools"][0]["inputSchema"].clone()
}

#[test]
fn a_tag_is_read_as_the_version_of_mcp_go_reads_it() {
    let sizes = json!({"size": {"type": "string", "enum": ["s", "l"]}});
    assert_eq!(input_schema("v0.45.0", "enum=s,enum=l")["properties"], sizes);
    assert_eq!(input_schema("v0.46.0", "enum=s,enum=l")["properties"], json!({}));
    assert_eq!(input_schema("v0.57.0", "enum=s,enum=l")["properties"], sizes);
    assert_eq!(input_schema("v0.45.0", "required")["required"], json!(["size"]));
    assert_eq!(input_schema("v0.46.0", "required")["properties"]["size"]["description"], "required");
}

#[test]
fn no_half_typed_version_of_a_file_crashes() {
    let code = format!(
        "{IMPORTS}type Box[T any] struct {{ *Box[T]; é T `json:\"é` }}\nconst (A = iota; B)\n\
         func (b *Box[T]) Tool(xs ...int) (t mcp.Tool, err error) {{\n\
         \tfor i, x := range xs {{ switch v := any(x).(type) {{ case int: *b = b.é[i:] }} }}\n\
         \treturn mcp.NewTool(\"é\", mcp.WithInputSchema[Box[int]](), mcp.WithString(`a`, mcp.Enum(A, B))), nil\n}}\n"
    );
    // Each cut is a package of its own, so that one run reads them all.
    let repo = Repo::new();
    for (end, _) in code.char_indices().skip(IMPORTS.len()) {
        repo.write(&format!("p{end}/main.go"), &code[..end]);
        repo.write(
            &format!("p{end}/whole.go"),
            format!("{IMPORTS}var tool = mcp.NewTool(\"whole\", é, A)\n"),
        );
    }
    let run = repo.run("list");
    assert!(
        !run.stderr.contains("panicked") && !run.stderr.contains("could not be evaluated"),
        "{}",
        run.stderr
    );
    assert!(run.stdout.contains("whole("), "{}", run.stdout);
}
