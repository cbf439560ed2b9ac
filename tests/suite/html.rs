//! `-f html`. tests/browser opens the pages in Chromium.

use toolwatch::Format;

use crate::support::repo::Repo;
use crate::{TOOLS, renamed, without_refund};

fn page_after(text: &str) -> (i32, String) {
    let repo = Repo::with(&[("tools.yaml", TOOLS)]);
    repo.write("tools.yaml", text);
    let run = repo.run("check -f html");
    (run.status, run.stdout)
}

#[test]
fn a_card_has_the_changed_words_the_failing_call_and_the_tokens() {
    let (status, page) = page_after(&renamed().replace(" ONLY after the customer confirms.", ""));
    assert_eq!(status, 1);
    for part in [
        "The check fails",
        "<h2>refund</h2>",
        "Refund an order. <del>ONLY after the customer confirms.</del>",
        "<code>execute_sql({&quot;database&quot;",
        "<code><ins>db</ins></code>",
        "Tokens in each request",
    ] {
        assert!(page.contains(part), "{part}\n{page}");
    }
}

#[test]
fn a_removed_tool_is_shown_as_it_was() {
    let (_, page) = page_after(without_refund());
    assert!(
        page.contains("one of: &quot;damaged&quot;, &quot;late&quot;") && page.contains("was ~"),
        "{page}"
    );
}

#[test]
fn what_could_not_be_compared_does_not_look_unchanged() {
    let (status, page) = page_after(&format!("{TOOLS}  - [\n"));
    assert!(status == 2 && page.contains("Not compared:") && !page.contains("No contract changes"), "{page}");
    assert!(page_after(TOOLS).1.contains("No contract changes"));
}

#[test]
fn markup_in_a_tool_stays_text_on_every_page() {
    let tools = |values: &str| {
        let schema = format!("{{properties: {{'<x>': {{enum: [{values}], description: '`<x>`'}}}}}}");
        format!(
            "tools:\n  - {{name: '\"<x>', description: '<x>\u{200b} &amp; {values}', input_schema: {schema}}}\n"
        )
    };
    let (old, new) = (tools("<x>a, <x>b"), tools("<x>a"));
    let repo = Repo::with(&[("tools.yaml", &old)]);
    repo.write("tools.yaml", &new);
    let mut pages = Vec::from(
        ["check --after-label <x>", "audit", "list"]
            .map(|command| repo.run(&format!("{command} -f html")).stdout),
    );
    pages.push(toolwatch::compare(&old, &new).unwrap().render(Format::Html));
    for page in pages {
        assert!(page.contains("&quot;&lt;x&gt;") && !page.contains("<x"), "{page}");
    }
}
