//! Reports of many changes, and of new tools.

use toolwatch::{Format, Report, Severity, compare};

use crate::support::repo::Repo;

fn tools(count: usize, tool: impl Fn(usize) -> String) -> String {
    format!(
        "tools:\n{}",
        String::from_iter((0..count).map(|n| format!("  - {{name: job_{n}, {}}}\n", tool(n))))
    )
}

#[test]
fn one_change_to_many_tools_is_one_entry_that_names_them() {
    let titled = |title: &str| {
        tools(12, |n| format!("inputSchema: {{properties: {{key_{n}: {{title: {title}{n}}}}}}}"))
    };
    let report = compare(&titled("Old"), &titled("New")).unwrap();
    for format in [Format::Terminal, Format::Markdown] {
        let text = report.render(format);
        assert_eq!(text.matches("metadata edited: title").count(), 1, "{text}");
        assert!((0..12).all(|n| text.contains(&format!("job_{n}"))) && text.contains("12 neutral"), "{text}");
    }
    assert_eq!(report.render(Format::Json).matches("\"metadata-edited\"").count(), 12);
}

#[test]
fn a_new_tool_shows_its_description_parameters_and_hints() {
    let new = "{name: wipe, description: Erase a <b>disk</b>., annotations: {destructiveHint: true}, \
               inputSchema: {properties: {disk: {type: string, description: Its label.}}, required: [disk]}}";
    let report = compare("tools: []", &format!("tools: [{new}]")).unwrap();
    for format in [Format::Terminal, Format::Markdown] {
        let text = report.render(format);
        assert!(
            ["Erase a", "`disk` (string, required) Its label.", "destructiveHint: true"]
                .iter()
                .all(|part| text.contains(part)),
            "{text}"
        );
    }
    assert!(!report.render(Format::Markdown).contains("<b>"));
}

fn with_narrowed_enums(count: usize) -> Report {
    let file = |more: &str| {
        tools(count, |n| format!("inputSchema: {{properties: {{key_{n}: {{enum: [a{more}]}}}}}}"))
    };
    let mut report =
        compare(&format!("{}  - {{name: last, inputSchema: {{}}}}\n", file(", b")), &file("")).unwrap();
    report.fail_on = Some(Severity::Breaking);
    report
}

#[test]
fn markdown_stays_under_what_github_takes_and_says_that_it_is_cut() {
    let mut report = with_narrowed_enums(100);
    let own = report.changes[0].clone();
    report.changes.extend((0..6000).map(|n| {
        let mut change = own.clone();
        change.summary = format!("change {n}");
        change
    }));
    let text = report.render(Format::Markdown);
    assert!(
        text.len() < 1024 * 1024
            && text.contains("6101 breaking")
            && text.contains("Too long to show in full")
    );
}

#[test]
fn annotations_put_the_worst_first_and_say_how_many_are_not_shown() {
    let text = with_narrowed_enums(14).render(Format::Github);
    assert!(text.lines().next().unwrap().contains("have 5 more errors"), "{text}");
    assert!(text.lines().nth(1).unwrap().contains("tool-removed"), "{text}");
    assert!(!with_narrowed_enums(9).render(Format::Github).contains("more error"));
}

#[test]
fn tools_that_had_one_schema_each_get_a_witness_of_their_own() {
    let file = |limits: [usize; 4]| {
        tools(4, |n| {
            format!("inputSchema: {{properties: {{rows: {{type: integer, maximum: {}}}}}}}", limits[n])
        })
    };
    let limits = [3, 3, 80, 20];
    let report = compare(&file([100; 4]), &file(limits)).unwrap();
    assert_eq!(report.changes.len(), 4);
    for (change, limit) in report.changes.iter().zip(limits) {
        let rows = change.witness.as_ref().unwrap()["rows"].as_u64().unwrap() as usize;
        assert!(limit < rows && rows <= 100, "{change:?}");
    }
}

#[test]
fn one_change_to_the_copies_of_a_tool_is_one_entry_that_names_the_files() {
    let file = |key: &str| tools(1, |_| format!("inputSchema: {{properties: {{{key}: {{type: string}}}}}}"));
    let paths = Vec::from_iter((0..5).map(|n| format!("testdata/tools-{n}.yaml")));
    let repo = Repo::new();
    for path in &paths {
        repo.write(path, file("node"));
    }
    repo.commit();
    for path in &paths {
        repo.write(path, file("node_name"));
    }
    for format in ["terminal", "markdown"] {
        let text = repo.run(&format!("check -f {format}")).stdout;
        assert_eq!(text.matches("parameter renamed").count(), 1, "{text}");
        assert!(paths.iter().all(|path| text.contains(path.as_str())), "{text}");
    }
    assert_eq!(repo.run("check -f json").findings().len(), 5);
}
