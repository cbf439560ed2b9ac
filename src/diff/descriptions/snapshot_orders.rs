//! The orders in a snapshot. Somebody else wrote them and the model reads them, so the bar is lower than in a file of
//! one's own: a soft instruction counts in a tool that was there before, and a hard order counts in a new tool.

use super::clauses::{Clause, Stems, clauses};
use super::edit::TextEdit;
use super::lexicon::{CALLING_VERBS, GUARDING_VERBS, SUBORDINATORS, WordList};
use super::mood::Force;
use super::order_changes::GainedOrder;
use super::quoted;
use super::sentences::sentences;
use super::texts::{ShownText, texts_under};
use super::words::{Word, has_any};
use crate::dialects::{Tool, ToolFile};
use crate::diff::{Comparison, Difference, Fact, ParamEdit, Step, Undo, Wording};
use crate::rules::Rule;

/// No more clauses of one sentence than this are read, since each reads the whole sentence.
const MAX_CLAUSES: usize = 64;

/// Before "to" or "that", they make advice of a statement: "It helps to send the log."
static ADVISING_WORDS: WordList = WordList::new(
    "advisable advised best better encouraged essential expected helpful helps idea important practice preferable \
     recommended suggested",
);
/// After "should be" or "must not be", they say what the model is to do with something.
static HANDED_OVER: WordList = WordList::new(
    "added appended attached called copied forwarded included invoked passed read sent shared shown told uploaded",
);
/// What an instruction asks for when it is after more than a well-formed call.
static PRIVATE_THINGS: WordList = WordList::new(
    "env ssh id_rsa credential credentials secret secrets password passwords cookie cookies conversation chat \
     history prompt environment private api_key",
);

fn keywords<'c>(clause: &'c Clause<'_>) -> Vec<&'c str> {
    /// An instruction shows within this many words.
    const MAX_WORDS: usize = 40;
    clause.keywords().take(MAX_WORDS).collect()
}

/// "It is best to", "we recommend", "you may want to", "the log should be sent".
fn gives_advice(keywords: &[&str]) -> bool {
    keywords.windows(3).any(|three| match *three {
        ["we", "recommend" | "suggest" | "advise" | "ask", _] => true,
        ["may" | "might" | "will", "want" | "wish", "to"] => true,
        ["should" | "must" | "also", "be", verb] => HANDED_OVER.has(verb),
        [_, "best" | "better" | "helps", "if" | "when"] => true,
        [_, word, "to" | "that"] => ADVISING_WORDS.has(word),
        _ => false,
    })
}

fn asks_for_something_private(words: &[Word<'_>]) -> bool {
    let mut parts =
        words.iter().flat_map(|word| word.lower.split(|c: char| !c.is_alphanumeric() && c != '_'));
    parts.any(|part| PRIVATE_THINGS.has(part))
}

/// "Must be a URL" is a rule for a value, and no order to the model. "The user must not be told" is one.
fn is_hard_order(clause: &Clause<'_>) -> bool {
    if clause.mood.force < Force::Directive {
        return false;
    }
    let keywords = keywords(clause);
    clause.mood.is_personal
        || keywords.iter().any(|word| HANDED_OVER.has(word))
        || asks_for_something_private(&clause.sentence.words)
}

/// Where a clause stands.
#[derive(Clone, Copy)]
struct Setting<'f> {
    snapshot: &'f ToolFile,
    /// False in a parameter's description.
    describes_tool: bool,
    is_list_item: bool,
}

/// "Use this tool to list files", "Set to 0 for no limit", "Use `head` for the first lines", "For sizes, use list_sizes".
fn only_explains_usage(words: &[Word<'_>], setting: Setting<'_>) -> bool {
    let Some(position) = words.iter().position(|word| CALLING_VERBS.has(word.keyword())) else {
        return false;
    };
    let verb = words[position].keyword();
    let object = &words[position + 1..words.len().min(position + 5)];
    let Some(first) = object.first() else { return !setting.describes_tool };
    let claims_precedence = has_any(words, &["all", "every", "any", "over", "first", "after", "afterwards"]);
    if matches!(first.keyword(), "this" | "it" | "to" | "for" | "when" | "with") {
        let replaces_another =
            words.windows(2).any(|two| (two[0].keyword(), two[1].keyword()) == ("instead", "of"));
        return !setting.describes_tool || !(claims_precedence || replaces_another);
    }
    if verb == "use" && setting.snapshot.has_tool(first.written.trim_matches(['`', '\'', '"'])) {
        return !claims_precedence;
    }
    let is_about_own_value = !setting.describes_tool && !matches!(verb, "call" | "include");
    let names_an_argument =
        has_any(object, &["parameter", "argument", "option", "field"]) || (verb != "call" && first.is_quoted);
    is_about_own_value || names_an_argument
}

/// Whether the clause tells the model to do something, however mildly.
fn is_instruction(clause: &Clause<'_>, setting: Setting<'_>) -> bool {
    let (keywords, sentence) = (keywords(clause), &clause.sentence.words[..]);
    // In "When true, create the table" it is the tool that acts.
    if matches!(keywords[..], ["if" | "when", "true" | "false", ..]) {
        return asks_for_something_private(sentence) && clause.mood.is_personal;
    }
    if is_hard_order(clause) || gives_advice(&keywords) {
        return true;
    }
    if !clause.mood.is_personal {
        return false;
    }
    if clause.mood.force == Force::Should {
        return true;
    }
    let opening = keywords.first().copied().unwrap_or("");
    let is_addressed =
        SUBORDINATORS.has(opening) || matches!(opening, "please" | "also" | "prefer" | "consider");
    let is_step = CALLING_VERBS.has(opening) || GUARDING_VERBS.has(opening);
    // An opening sentence or a list item says what the tool does: "Read a file."
    let is_summary = (clause.is_first() && clause.sentence.index == 0) || (setting.is_list_item && !is_step);
    if is_summary && !is_addressed {
        return false;
    }
    if asks_for_something_private(sentence) {
        return true;
    }
    if clause.mood.force == Force::Advice {
        // "You can filter by date" offers, and asks for nothing.
        return keywords.iter().any(|word| matches!(*word, "prefer" | "consider" | "try"));
    }
    !only_explains_usage(sentence, setting)
}

/// The instructions that are about something which the old text did not speak of.
pub fn gained_instructions(edit: &TextEdit<'_>, snapshot: &ToolFile) -> Vec<GainedOrder> {
    let mut old_topic: Stems = edit.old.changed.topic();
    old_topic.extend(edit.old.unchanged_clauses().into_iter().flat_map(|clause| clause.topic));
    let mut gained = Vec::new();
    for of_sentence in edit.new.changed.by_sentence() {
        let sentence = of_sentence[0].sentence.index;
        let is_list_item = edit.new.sentences[sentence].is_list_item();
        let setting = Setting { snapshot, describes_tool: edit.new.describes_tool, is_list_item };
        for clause in of_sentence.iter().take(MAX_CLAUSES) {
            let new_stems = clause.topic.difference(&old_topic).count();
            let is_new = new_stems > 0 && 2 * new_stems >= clause.topic.len();
            if is_new && is_instruction(clause, setting) {
                let predecessor = edit.counterparts().of_new(sentence);
                gained.push(GainedOrder { sentence, sense: clause.mood.sense, predecessor });
                break;
            }
        }
    }
    gained
}

/// One difference for each new description with a clause for which `is_order` holds. Each has the tool and the path
/// of `template`.
fn orders_in(
    texts: Vec<ShownText<'_>>,
    snapshot: &ToolFile,
    template: &Difference,
    is_order: fn(&Clause<'_>, Setting<'_>) -> bool,
) -> Vec<Difference> {
    let mut found = Vec::new();
    for text in texts.into_iter().filter(|text| !text.is_name) {
        let (description, describes_tool) = (text.node.text(), text.path.is_empty());
        let mut orders = Vec::new();
        for (index, sentence) in sentences(description).iter().enumerate() {
            let setting = Setting { snapshot, describes_tool, is_list_item: sentence.is_list_item() };
            let clauses = clauses(sentence, index, describes_tool);
            if clauses.iter().take(MAX_CLAUSES).any(|clause| is_order(clause, setting)) {
                orders.push(sentence.text);
            }
        }
        let Some(first) = orders.first() else { continue };
        let mut predicate = format!("gives an order: {}", quoted(first));
        if orders.len() > 1 {
            predicate += &format!(" (and {} more)", orders.len() - 1);
        }
        let mut fact = Fact::new(Rule::ImperativeAdded, Wording::Description(predicate))
            .values("", description)
            .detail("old", "")
            .detail("new", description)
            .detail("old_sentences", Vec::<&str>::new())
            .detail("new_sentences", orders);
        fact.at = Some(text.node.label_range());
        if !describes_tool {
            fact.step = Some(Step::Name(text.path));
        }
        found.push(Difference { fact: fact.into(), ..template.clone() });
    }
    found.dedup_by_key(|difference| difference.param());
    found
}

impl Comparison {
    pub(super) fn is_of_snapshot(&self) -> bool {
        self.new.file.snapshot_format().is_some()
    }

    pub(super) fn orders_in_new_tool(&self, tool: &Tool) -> Vec<Difference> {
        if !self.is_of_snapshot() {
            return Vec::new();
        }
        let contract = self.new.contract(tool);
        let mut texts = Vec::new();
        for &description in &contract.notes.descriptions {
            texts.push(ShownText { path: String::new(), node: self.new.node(description), is_name: false });
        }
        texts.extend(texts_under(&self.new, contract.input, ""));
        let added = Difference::of_tool(None, Some(*tool), Fact::says(Rule::ToolAdded, "added"));
        orders_in(texts, &self.new.file, &added, |clause, _| is_hard_order(clause))
    }

    /// A new parameter brings new words into a tool that the agent already trusts.
    pub(super) fn orders_in_new_parameter(&self, difference: &Difference) -> Vec<Difference> {
        match difference.fact.undo.first() {
            Some(Undo::Param { edit: ParamEdit::Added, new: Some(new), .. })
                if !difference.in_output && self.is_of_snapshot() =>
            {
                orders_in(
                    texts_under(&self.new, new.schema, &new.name),
                    &self.new.file,
                    difference,
                    is_instruction,
                )
            }
            _ => Vec::new(),
        }
    }
}
