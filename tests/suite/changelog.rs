//! `toolwatch changelog`.

use crate::support::repo::Repo;
use crate::{PROMPT, TOOLS, renamed, without_refund};

fn released(text: &str) -> Repo {
    let repo = Repo::with(&[("tools.yaml", text), ("prompt.md", PROMPT)]);
    repo.git("tag v1");
    repo
}

#[test]
fn the_notes_have_a_line_a_change_with_repeats_grouped_and_wording_counted() {
    let jobs = |parameters: &str| {
        String::from_iter(
            (0..5)
                .map(|n| format!("  - {{name: job_{n}, input_schema: {{properties: {{{parameters}}}}}}}\n")),
        )
    };
    let repo = released(&format!("{TOOLS}{}", jobs("")));
    let new_tool = "  - {name: ping, description: Ask <b>@all</b> for a pulse. Cheap., input_schema: {}}\n";
    let kept = without_refund().replace("database", "db").replace("Run a query", "Runs a query");
    repo.write("tools.yaml", format!("{kept}{}{new_tool}", jobs("page: {type: integer}")));
    repo.run("accept --reason unused --tool refund");
    repo.commit();
    insta::assert_snapshot!(repo.run("changelog v1..HEAD").stdout);
}

#[test]
fn the_bump_follows_the_worst_change_accepted_or_not() {
    let accepted = format!("# toolwatch: accept param-renamed execute_sql database -- short\n{}", renamed());
    for (text, bump) in [
        (accepted, "major"),
        (TOOLS.replace(" ONLY after the customer confirms.", ""), "minor"),
        (TOOLS.replace("late]", "late, lost]"), "minor"),
        (TOOLS.replace("Run a query", "Runs a query"), "patch"),
        (TOOLS.replace("# a replica", ""), "none"),
    ] {
        let repo = released(TOOLS);
        repo.write("tools.yaml", text);
        repo.commit();
        let run = repo.run("changelog v1.. -f json");
        assert_eq!((run.status, run.json()["bump"].as_str()), (0, Some(bump)));
    }
}

#[test]
fn a_reason_that_was_pruned_before_the_release_is_still_given() {
    let repo = released(TOOLS);
    repo.write("tools.yaml", renamed());
    for command in ["accept --reason shorter", "accept --prune"] {
        repo.run(command);
        repo.commit();
    }
    assert_eq!(repo.read("tools.yaml"), renamed());
    assert_eq!(repo.run("changelog v1..HEAD -f json").json()["changed"][0]["reason"], "shorter");
}

#[test]
fn what_cannot_be_compared_is_no_empty_release() {
    let repo = released(TOOLS);
    repo.write("tools.yaml", format!("{TOOLS}  - [\n"));
    repo.commit();
    let run = repo.run("changelog v1..HEAD");
    assert!(
        run.status == 2 && run.stdout.contains("Not compared") && !run.stdout.contains("No contract changes"),
        "{run:?}"
    );
    assert_eq!(["changelog v9..HEAD", "changelog ..HEAD"].map(|command| repo.run(command).status), [2, 2]);
}
