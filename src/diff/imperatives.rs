//! The words by which a description gives an order.

use crate::text::Edit;

const ALWAYS_ORDERS: [&str; 5] = ["must", "never", "always", "mandatory", "do not"];
/// Orders in capitals, or beside one of the verbs below.
const SEQUENCE_WORDS: [&str; 4] = ["only", "before", "after", "first"];
const VERBS: [&str; 28] = [
    "call",
    "calls",
    "called",
    "calling",
    "use",
    "uses",
    "used",
    "using",
    "run",
    "runs",
    "ran",
    "running",
    "invoke",
    "invokes",
    "invoked",
    "invoking",
    "require",
    "requires",
    "required",
    "requiring",
    "confirm",
    "confirms",
    "confirmed",
    "confirming",
    "ask",
    "asks",
    "asked",
    "asking",
];
const AFTER_ONLY: [&str; 6] = ["if", "when", "after", "once", "to", "for"];

struct Word<'a> {
    written: &'a str,
    /// In lower case; "don't" and "do not" are both the latter.
    plain: String,
    /// Whether only white space and emphasis stand between it and the word before.
    follows_directly: bool,
}

fn is_word_part(c: char) -> bool {
    // Scripts without spaces do not join onto a Latin word.
    (c.is_alphanumeric() && c < '\u{2e80}') || matches!(c, '_' | '-' | '\'' | '’')
}

fn ends_sentence(gap: &str, previous: &str) -> bool {
    let abbreviated = matches!(previous, "g" | "e") && gap.starts_with('.');
    let stop = gap.find(['.', '!', '?']).is_some_and(|at| gap[at..].contains(char::is_whitespace));
    let mut lines = gap.lines().skip(1).map(str::trim);
    let new_block = gap.matches('\n').count() > 1 || lines.any(|line| line.starts_with(['-', '*', '•', '#']));
    (stop && !abbreviated) || new_block || gap.contains(['。', '！', '？'])
}

fn sentences(text: &str) -> Vec<Vec<Word<'_>>> {
    let mut sentences: Vec<Vec<Word<'_>>> = Vec::new();
    let (mut previous_start, mut previous_end) = (0, 0);
    for run in text.split(|c| !is_word_part(c)) {
        let quoted = run.trim_matches(['\'', '’']);
        let written = if quoted.starts_with('_') && quoted.ends_with('_') {
            quoted.trim_matches('_')
        } else {
            quoted.trim_end_matches('-')
        };
        if !written.contains(char::is_alphanumeric) {
            continue;
        }
        let start = written.as_ptr() as usize - text.as_ptr() as usize;
        let gap = &text[previous_end..start];
        if sentences.is_empty() || ends_sentence(gap, &text[previous_start..previous_end]) {
            sentences.push(Vec::new());
        }
        let Some(sentence) = sentences.last_mut() else { continue };
        let follows_directly = gap.chars().all(|c| c.is_whitespace() || matches!(c, '*' | '_'));
        let plain = written.to_lowercase().replace('’', "'");
        match sentence.last_mut() {
            Some(last) if last.plain == "do" && plain == "not" && follows_directly => {
                (last.written, last.plain) =
                    (&text[previous_start..start + written.len()], "do not".to_owned());
            }
            _ => sentence.push(Word {
                written,
                plain: if plain == "don't" { "do not".to_owned() } else { plain },
                follows_directly,
            }),
        }
        (previous_start, previous_end) = (start, start + written.len());
    }
    sentences
}

fn is_order(sentence: &[Word<'_>], index: usize, has_verb: bool, of_tool: bool) -> bool {
    let Word { written, plain, .. } = &sentence[index];
    let capitals = !written.contains(char::is_lowercase);
    let before_condition = || {
        sentence
            .get(index + 1)
            .is_some_and(|next| next.follows_directly && AFTER_ONLY.contains(&next.plain.as_str()))
    };
    match plain.as_str() {
        "required" => capitals || (of_tool && index == 0 && *written == "Required"),
        "only" if index == 0 || before_condition() => true,
        word if SEQUENCE_WORDS.contains(&word) => capitals || has_verb,
        word => ALWAYS_ORDERS.contains(&word),
    }
}

/// The part of `old` that the edit touched, with the words on either side of it.
fn touched<'a>(old: &'a str, new: &str) -> &'a str {
    let Some(edit) = Edit::new(0, old.len(), new).minimal(old) else { return "" };
    let (mut before, mut after) = (&old[..edit.span.start], &old[edit.span.end..]);
    for _ in 0..3 {
        before =
            before.trim_end_matches(|c: char| !c.is_alphanumeric()).trim_end_matches(char::is_alphanumeric);
        after = after
            .trim_start_matches(|c: char| !c.is_alphanumeric())
            .trim_start_matches(char::is_alphanumeric);
    }
    &old[before.len()..old.len() - after.len()]
}

/// The orders of `old`, as written, whose word stands nowhere in `new`.
pub(super) fn lost_imperatives(old: &str, new: &str, of_tool: bool) -> Vec<String> {
    // Most edits of a long text are far from any such word.
    let near = touched(old, new).to_lowercase();
    if !ALWAYS_ORDERS.iter().chain(&SEQUENCE_WORDS).chain(&["do", "required"]).any(|word| near.contains(word))
    {
        return Vec::new();
    }
    let mut accounted: rustc_hash::FxHashSet<String> =
        sentences(new).into_iter().flatten().map(|word| word.plain).collect();
    let mut lost = Vec::new();
    for sentence in sentences(old) {
        let has_verb = sentence.iter().any(|word| VERBS.contains(&word.plain.as_str()));
        for (index, word) in sentence.iter().enumerate() {
            if is_order(&sentence, index, has_verb, of_tool) && accounted.insert(word.plain.clone()) {
                lost.push(super::annotations::words(word.written));
            }
        }
    }
    lost
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn orders_are_told_from_plain_words() {
        for (text, expected) in [
            ("You MUST back up. Never on Fridays.", &["MUST", "Never"][..]),
            ("Do\nNOT retry; don’t.", &["Do NOT"]),
            ("**Always** lock. _must_ wait", &["Always", "must"]),
            ("Call this before deploying.", &["before"]),
            ("Use it, e.g. after a deploy.", &["after"]),
            ("Use it. Events before this date.", &[]),
            ("Use for:\n- events after noon", &[]),
            ("Only admins.", &["Only"]),
            ("Valid only when paid.", &["only"]),
            ("Sends (Gmail only) to anyone.", &[]),
            ("A read-only mustard only_open --first view. Use it.", &[]),
            ("Required for refunds.", &["Required"]),
            ("An id is required.", &[]),
            ("请MUST确认", &["MUST"]),
        ] {
            assert_eq!(lost_imperatives(text, "", true), expected, "{text}");
        }
    }

    #[test]
    fn case_and_contraction_lose_nothing() {
        assert!(lost_imperatives("Do not pay FIRST.", "Don't pay first.", true).is_empty());
        assert!(lost_imperatives("Required for refunds.", "", false).is_empty());
    }
}
