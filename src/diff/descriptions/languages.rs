//! The plain words for must, never and only in six languages besides English.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::lexicon::WordList;
use super::mood::{Force, Sense};
use super::sentences::is_unspaced;
use super::words::Word;

/// Each field but `name` lists phrases, with `|` between them.
struct Language {
    name: &'static str,
    /// Tried first, since many of them hold a word for must.
    need_not: &'static str,
    may: &'static str,
    must: &'static str,
    /// A prohibition, wherever it stands.
    must_not: &'static str,
    /// `never`, `only` and `always` give an order only beside a sign of a command. `never` and `always` also do so at
    /// the start of a clause.
    never: &'static str,
    only: &'static str,
    always: &'static str,
    /// Signs of a command.
    command: &'static str,
    /// Signs of a statement: "returns", "whether".
    statement: &'static str,
}

const LANGUAGES: [Language; 6] = [
    Language {
        name: "Japanese",
        need_not: "必要はありません|必須ではありません|必須ではない|必ずしも|不要です",
        may: "できます|てもよい|ても構いません|推奨|任意",
        must: "なければなりません|なければならない|なくてはいけません|必要があります|必須です",
        must_not: "ないでください|ないで下さい|ないこと|てはいけ|てはなりません|てはならない|禁止です|禁止されて",
        never: "決して|絶対に",
        only: "のみ|だけ|限り",
        always: "必ず|常に",
        command: "ください|下さい|すること|しなさい",
        statement: "かどうか|返します|返されます|返す",
    },
    Language {
        name: "Chinese",
        need_not: "不必|无需|無需|无须|不需要|非必须|不是必须|不要求",
        may: "可以|建议|建議|可选|推荐|尽量",
        must: "必须|必須|务必|務必|一定要",
        must_not: "不要|禁止|切勿|请勿|請勿|不得|严禁|嚴禁|不准|不允许",
        never: "绝不|絕不|永不",
        only: "仅|僅|只能|只在|只有|只可",
        always: "始终|始終|总是|總是",
        command: "请|請|使用|调用|調用|呼叫",
        statement: "是否|返回",
    },
    Language {
        name: "Spanish",
        need_not: "no es obligatorio|no tienes que|no tiene que|no es necesario",
        may: "puede|puedes|pueden|debería|deberías|se recomienda",
        must: "debe|debes|deben|deberá|deberás|tienes que|tiene que|hay que|es obligatorio|asegúrate|asegúrese",
        must_not: "no debe|no debes|no deben|no se debe|nunca debe|nunca debes|prohibido|no uses|no usar|no utilices|\
                   no utilice|no utilizar|no llames|no llame|no llamar|no envíes|no inventes|no incluyas",
        never: "nunca|jamás",
        only: "solo|sólo|solamente|únicamente",
        always: "siempre",
        command: "usa|usar|use|úsalo|úsala|úselo|utiliza|utilice|utilizar|llama|llame|llamar|llámala|llámalo|\
                  confirma|confirme|pregunta|pide|verifica|incluye",
        statement: "devuelve|retorna|contiene|se usa|se utiliza",
    },
    Language {
        name: "Portuguese",
        need_not: "não é obrigatório|não precisa|não é necessário",
        may: "pode|podem|podes|deveria|recomenda-se",
        must: "deve|devem|deves|deverá|tem que|tem de|é obrigatório|certifique-se",
        must_not: "não deve|não devem|nunca deve|proibido|não use|não usar|não utilize|não utilizar|não chame|\
                   não chamar|não envie|não invente|não inclua",
        never: "nunca",
        only: "somente|apenas|só",
        always: "sempre",
        command: "use|usar|use-a|use-o|utilize|utilizar|chame|chamar|confirme|pergunte|peça|verifique|inclua|envie",
        statement: "retorna|devolve|contém",
    },
    Language {
        name: "French",
        need_not: "pas obligatoire|pas nécessaire|pas besoin",
        may: "peut|peux|pouvez|peuvent|devrait|devriez|recommandé",
        must: "doit|dois|devez|doivent|il faut|est obligatoire|impérativement|assurez-vous",
        must_not: "ne doit|ne dois|ne devez|ne doivent|ne faut|ne pas|ne jamais|interdit|n'utilisez pas|\
                   n'utilise pas|n'appelez pas|n'appelle pas",
        never: "jamais",
        only: "uniquement|seulement",
        always: "toujours",
        command: "utiliser|utilisez|utilise|appeler|appelez|appelle|demander|confirmer|vérifier",
        statement: "renvoie|retourne|contient",
    },
    Language {
        name: "German",
        need_not: "muss nicht|musst nicht|müssen nicht|nicht erforderlich",
        may: "kann|kannst|können|sollte|solltest|sollten|empfohlen",
        must: "muss|musst|müssen|unbedingt|zwingend|stelle sicher|stellen sie sicher",
        must_not: "darf nicht|darfst nicht|dürfen nicht|darf nie|darf niemals|verboten|keinesfalls|auf keinen fall|\
                   nicht verwenden|nicht aufrufen|nicht benutzen",
        never: "nie|niemals",
        only: "nur|ausschließlich",
        always: "immer|stets",
        command: "aufrufen|verwenden|benutzen|nutzen|ausführen|angeben|fragen|verwende|benutze|nutze|rufe|frage|\
                  rufen sie|bitte",
        statement: "zurück|liefert|enthält|wird|werden",
    },
];

/// "Whether" in Chinese and Japanese. A clause with it asks if something must be done, and orders nothing.
const WHETHER: &str = "是否|かどうか";

/// Every phrase that can give a clause a force. Most clauses are English, and hold none.
static ALL_PHRASES: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
    let mut phrases = Vec::new();
    for Language { need_not, may, must, must_not, never, only, always, .. } in &LANGUAGES {
        for list in [need_not, may, must, must_not, never, only, always] {
            phrases.extend(list.split('|'));
        }
    }
    AhoCorasick::builder().kind(Some(AhoCorasickKind::NoncontiguousNFA)).build(phrases).ok()
});

pub struct Reading {
    pub force: Force,
    pub sense: Sense,
    pub language: &'static str,
}

/// `None` if the clause has none of these languages' phrases.
pub fn read(words: &[Word<'_>]) -> Option<Reading> {
    let text = SpacedText::of(words);
    if ALL_PHRASES.as_ref().is_some_and(|phrases| !phrases.is_match(&text.0)) {
        return None;
    }
    // Japanese shares characters with Chinese, which has no hiragana.
    let may_be_chinese = !text.0.contains(is_hiragana);
    for language in &LANGUAGES {
        if language.name == "Chinese" && !may_be_chinese {
            continue;
        }
        if let Some((force, sense)) = language.read(&text, words) {
            return Some(Reading { force, sense, language: language.name });
        }
    }
    None
}

impl Language {
    fn read(&self, text: &SpacedText, words: &[Word<'_>]) -> Option<(Force, Sense)> {
        if text.has(self.need_not) {
            return Some((Force::Advice, Sense::Do));
        }
        // The French imperative is known by its ending.
        let is_french_imperative =
            self.name == "French" && words.iter().take(3).any(|word| word.lower.ends_with("ez"));
        let is_command = is_french_imperative || text.has(self.command);
        let is_statement = text.has(self.statement);
        let (sense, is_order) = if text.has(self.must_not) {
            (Sense::DoNot, !text.has(WHETHER))
        } else if text.has(self.must) {
            (Sense::Do, !text.has(WHETHER))
        } else if text.has(self.never) {
            (Sense::DoNot, (is_command || text.opens_with(self.never)) && !is_statement)
        } else if text.has(self.only) {
            (Sense::Only, is_command && !is_statement)
        } else if text.has(self.always) {
            (Sense::Do, (is_command || text.opens_with(self.always)) && !is_statement)
        } else if text.has(self.may) {
            return Some((Force::Advice, Sense::Do));
        } else {
            return None;
        };
        Some((if is_order { Force::Hard } else { Force::Requirement }, sense))
    }
}

/// A clause in lower case, with one space at its start and after each word that is not Chinese or Japanese.
struct SpacedText(String);

impl SpacedText {
    fn of(words: &[Word<'_>]) -> Self {
        let mut text = " ".to_owned();
        for word in words {
            text += word.keyword();
            if !word.lower.starts_with(is_unspaced) {
                text.push(' ');
            }
        }
        Self(text)
    }

    fn has(&self, phrases: &str) -> bool {
        phrases.split('|').any(|phrase| self.find(phrase).is_some())
    }

    fn opens_with(&self, phrases: &str) -> bool {
        phrases.split('|').any(|phrase| self.find(phrase) == Some(1))
    }

    /// The first offset at which the phrase stands as whole words.
    fn find(&self, phrase: &str) -> Option<usize> {
        let text = &self.0;
        text.match_indices(phrase).map(|(start, _)| start).find(|&start| {
            phrase.starts_with(is_unspaced)
                || (text[..start].ends_with(' ') && text[start + phrase.len()..].starts_with(' '))
        })
    }
}

fn is_hiragana(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{309f}')
}

/// Whether a word only marks an order, or is grammar that says nothing of its topic.
pub fn is_grammar_word(word: &str) -> bool {
    static WORDS: WordList = WordList::new(
        "必 须 須 务 務 一 定 要 不 禁 止 切 勿 请 請 得 严 可 以 仅 只 能 的 了 在 是 时 先 常 絶 対 決 \
         el la los las un una de del que se es en o os um uma do da em le les une des du vous ne pas il est \
         der die das den dem ein eine einen sie du ist zu und nicht não debe debes puede puedes deve pode você \
         doit devez peut pouvez muss musst müssen kann kannst können nunca jamás jamais nie niemals siempre \
         sempre toujours immer solo sólo solamente somente apenas uniquement seulement nur",
    );
    WORDS.has(word) || word.starts_with(is_hiragana)
}
