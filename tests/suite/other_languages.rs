//! Source that registers MCP tools in a language that is not read.

use crate::support::repo::Repo;

const JAVA: &str = "import io.quarkiverse.mcp.server.Tool;\n\nclass Library {\n    @Tool\n    String findBooks(Query query) { return \"\"; }\n}\n";
const QUERY: &str = "record Query(String title) {}\n";
const POM: &str = "<project><artifactId>quarkus-mcp-server-stdio</artifactId></project>\n";

fn snapshot_of(tool: &str) -> String {
    format!("toolwatchSnapshot: 1\ntools:\n  - name: {tool}\n    inputSchema: {{type: object}}\n")
}

/// The files that `check` names as unread once a line is added to each of `edited`. It must pass.
fn unread_after_editing(files: &[(&str, &str)], edited: &[&str]) -> Vec<String> {
    let repo = Repo::with(files);
    for path in edited {
        repo.write(path, repo.read(path) + "\n");
    }
    let run = repo.run("check --fail-on risky -f json");
    assert_eq!(run.status, 0, "{}", run.stdout);
    let report = run.json();
    report["unread"]
        .as_array()
        .unwrap()
        .iter()
        .map(|file| file["file"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn each_language_is_named_with_the_command_that_covers_it() {
    let sources = [
        ("Java", "Library.java", JAVA),
        (
            "Kotlin",
            "Main.kt",
            "import io.modelcontextprotocol.kotlin.sdk.*\nfun main() { server.addTool(\"find\") }\n",
        ),
        (
            "C#",
            "Library.cs",
            "class Library {\n  [McpServerTool, Description(\"Find.\")]\n  static void Find() {}\n}\n",
        ),
        (
            "Rust",
            "main.rs",
            "use rmcp::tool;\nimpl Library {\n    #[tool(description = \"Find.\")]\n    fn find() {}\n}\n",
        ),
        ("Ruby", "find.rb", "class Find < MCP::Tool\nend\n"),
        ("PHP", "Find.php", "<?php\nclass Library {\n    #[McpTool]\n    function find() {}\n}\n"),
    ];
    for (language, path, text) in sources {
        let repo = Repo::with(&[(path, text)]);
        repo.write(path, format!("{text}\n"));
        for command in ["check", "list"] {
            let run = repo.run(command);
            let said = run.stdout.split_whitespace().collect::<Vec<_>>().join(" ");
            assert_eq!(run.status, 0, "{said}");
            assert!(said.contains(&format!("does not read {language}")), "{said}");
            assert!(said.contains("toolwatch snapshot") && !said.contains("No contract changes"), "{said}");
        }
    }
}

#[test]
fn an_edit_to_other_files_of_the_project_gives_one_notice() {
    let files =
        [("pom.xml", POM), ("src/Library.java", JAVA), ("src/Query.java", QUERY), ("src/Shelf.java", QUERY)];
    assert_eq!(unread_after_editing(&files, &["src/Query.java", "src/Shelf.java"]), ["src/Query.java"]);
}

#[test]
fn a_project_file_of_any_name_is_found() {
    let files = [
        ("Desk.csproj", "<PackageReference Include=\"ModelContextProtocol\" />\n"),
        ("Library.cs", "[McpServerTool]\n"),
        ("Query.cs", "record Query;\n"),
    ];
    assert_eq!(unread_after_editing(&files, &["Query.cs"]), ["Query.cs"]);
}

#[test]
fn a_client_a_test_and_an_excluded_file_give_none() {
    let client = [("pom.xml", POM), ("Query.java", QUERY), ("src/test/Library.java", JAVA)];
    assert!(unread_after_editing(&client, &["Query.java", "src/test/Library.java"]).is_empty());
    let excluded = [(".toolwatch.yaml", "exclude: [Library.java]\n"), ("Library.java", JAVA)];
    assert!(unread_after_editing(&excluded, &["Library.java"]).is_empty());
}

#[test]
fn only_a_snapshot_of_this_server_ends_the_notice() {
    let (own, other) = (snapshot_of("find_books"), snapshot_of("send_parcel"));
    assert!(
        unread_after_editing(&[("Library.java", JAVA), ("tools.yaml", &own)], &["Library.java"]).is_empty()
    );
    let files = [("Library.java", JAVA), ("tools.yaml", &other)];
    assert_eq!(unread_after_editing(&files, &["Library.java"]), ["Library.java"]);
}
