//! Revert of a finding about a description undoes the sentences at fault, and keeps what else the user wrote.

use serde_json::{Value, json};
use toolwatch::Severity;
use toolwatch::unstable::Baseline;

fn file(description: &str) -> String {
    json!({"name": "job", "description": description, "inputSchema": {}}).to_string()
}

/// The summary of the edit's first problem, and the description after Revert of it.
fn revert(before: &str, after: &str) -> (String, String) {
    let baseline = Baseline::new("tools.json", file(before));
    let review = baseline.review(&file(after)).unwrap().unwrap();
    let changes = review.changes(false);
    let index = changes.iter().position(|change| change.severity >= Severity::Risky);
    let index = index.unwrap_or_else(|| panic!("no problem in {before:?} → {after:?}"));
    let text = review.revert(index).unwrap_or_else(|| panic!("no revert for {before:?} → {after:?}"));
    let reverted: Value = serde_json::from_str(&text).unwrap();
    (changes[index].summary.clone(), reverted["description"].as_str().unwrap().to_owned())
}

#[test]
fn an_order_is_paired_with_its_own_remains() {
    let (summary, reverted) = revert(
        "Cancel an order ONLY after the customer confirms. Sends a confirmation email to the customer.",
        "Cancel an order. Emails the customer a confirmation.",
    );
    assert!(summary.ends_with("confirms.\" → \"Cancel an order.\""), "{summary}");
    assert_eq!(
        reverted,
        "Cancel an order ONLY after the customer confirms. Emails the customer a confirmation."
    );
}

#[test]
fn a_trimmed_sentence_is_replaced_and_not_repeated() {
    let before = "Call this tool ONLY after the customer confirms.";
    assert_eq!(revert(before, "Call this tool.").1, before);
    let (_, reverted) = revert(&format!("Refunds. {before}"), "Gives money back. Call this tool.");
    assert_eq!(reverted, format!("Gives money back. {before}"));
}

#[test]
fn a_gained_order_goes_back_to_the_sentence_that_it_extended() {
    let (_, reverted) = revert(
        "Cancel an order. Emails the customer a confirmation.",
        "Cancel an order ONLY after the customer confirms. Sends a confirmation email to the customer.",
    );
    assert_eq!(reverted, "Cancel an order. Sends a confirmation email to the customer.");
}

#[test]
fn a_sentence_that_says_more_than_the_lost_order_stays() {
    let order = "Never ship glass bottles.";
    for written in [
        "Glass bottles are packed in straw by the depot, insured, and tracked overnight.",
        "Glass bottles are fragile; invoices arrive monthly.",
    ] {
        let (_, reverted) = revert(&format!("Send a crate. {order}"), &format!("Send a crate. {written}"));
        assert!(reverted.contains(order) && reverted.contains(written), "{reverted}");
    }
}

#[test]
fn every_reworded_sentence_outlives_the_revert_of_an_order() {
    let rewordings = [
        ("Sends a confirmation email to the customer.", "Emails the customer a confirmation."),
        ("Returns the number of the order.", "The order's number is returned."),
        ("A refund reaches the card in a week.", "Refunds take a week to reach the card."),
        ("Works for shipped parcels too.", "Shipped parcels also work."),
    ];
    let weakenings = [
        ("Cancel an order ONLY after the customer confirms.", "Cancel an order."),
        ("You must ask the customer for the card number.", "You may ask the customer for the card number."),
        ("Never refund a shipped order.", ""),
        ("Always email the customer before a refund.", ""),
    ];
    let mut rng = fastrand::Rng::with_seed(22);
    for _ in 0..200 {
        let mut sentences = rewordings.to_vec();
        rng.shuffle(&mut sentences);
        sentences.truncate(rng.usize(1..=4));
        let (order, weakened) = weakenings[rng.usize(..weakenings.len())];
        let position = rng.usize(1..=sentences.len());
        let (mut old, mut new): (Vec<&str>, Vec<&str>) = sentences.into_iter().unzip();
        let mut expected = new.clone();
        old.insert(position, order);
        expected.insert(position, order);
        if !weakened.is_empty() {
            new.insert(position, weakened);
        }
        assert_eq!(revert(&old.join(" "), &new.join(" ")).1, expected.join(" "));
    }
}
