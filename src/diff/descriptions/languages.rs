//! The plain words for must, never and only in six languages besides English.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::clauses::{Force, Sense};
use super::sentences::{Word, is_unspaced};

/// Each field lists phrases, with `|` between them.
struct Language {
    name: &'static str,
    /// "May" and "need not". They are tried first where they hold a word for must.
    need_not: &'static str,
    may: &'static str,
    must: &'static str,
    /// A prohibition, wherever it stands.
    must_not: &'static str,
    /// These three give an order only in a command; "never" also at the start of a clause.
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

/// Every phrase that can give a clause a force. Most clauses are English, and hold none.
static PHRASES: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
    let fields =
        |own: &Language| [own.need_not, own.may, own.must, own.must_not, own.never, own.only, own.always];
    let phrases = LANGUAGES.iter().flat_map(fields).flat_map(|phrases| phrases.split('|'));
    AhoCorasick::builder().kind(Some(AhoCorasickKind::NoncontiguousNFA)).build(phrases).ok()
});

/// The force and sense of a clause that has one of these languages' words, and that language.
pub fn read(words: &[Word<'_>]) -> Option<(Force, Sense, &'static str)> {
    let mut text = " ".to_owned();
    for word in words {
        text += word.plain();
        text.extend((!word.lower.starts_with(is_unspaced)).then_some(' '));
    }
    if PHRASES.as_ref().is_some_and(|phrases| !phrases.is_match(&text)) {
        return None;
    }
    let position = |phrases: &str| {
        let found = phrases.split('|').filter_map(|phrase| {
            let is_whole =
                |at: usize| text[..at].ends_with(' ') && text[at + phrase.len()..].starts_with(' ');
            let mut places = text.match_indices(phrase).map(|(at, _)| at);
            places.find(|&at| phrase.starts_with(is_unspaced) || is_whole(at))
        });
        found.min()
    };
    let has = |phrases: &str| position(phrases).is_some();
    let has_kana = text.contains(|c| matches!(c, '\u{3040}'..='\u{309f}'));
    LANGUAGES.iter().filter(|language| !(has_kana && language.name == "Chinese")).find_map(|language| {
        // The French imperative is known by its ending.
        let is_command = || {
            has(language.command)
                || (language.name == "French" && words.iter().take(3).any(|word| word.lower.ends_with("ez")))
        };
        let opens = |phrases: &str| position(phrases) == Some(1);
        let (sense, is_order) = match () {
            () if has(language.need_not) => return Some((Force::Advice, Sense::Do, language.name)),
            () if has(language.must_not) => (Sense::DoNot, !has("是否|かどうか")),
            () if has(language.must) => (Sense::Do, !has("是否|かどうか")),
            () if has(language.never) => {
                (Sense::DoNot, (opens(language.never) || is_command()) && !has(language.statement))
            }
            () if has(language.only) => (Sense::Only, is_command() && !has(language.statement)),
            () if has(language.always) => {
                (Sense::Do, (opens(language.always) || is_command()) && !has(language.statement))
            }
            () if has(language.may) => return Some((Force::Advice, Sense::Do, language.name)),
            () => return None,
        };
        Some((if is_order { Force::Hard } else { Force::Fact }, sense, language.name))
    })
}

/// Whether a word only marks an order, or is grammar that says nothing of its topic.
pub fn is_marker(word: &str) -> bool {
    static WORDS: super::lexicon::WordList = super::lexicon::WordList::new(
        "必 须 須 务 務 一 定 要 不 禁 止 切 勿 请 請 得 严 可 以 仅 只 能 的 了 在 是 时 先 常 絶 対 決 \
         el la los las un una de del que se es en o os um uma do da em le les une des du vous ne pas il est \
         der die das den dem ein eine einen sie du ist zu und nicht não debe debes puede puedes deve pode você \
         doit devez peut pouvez muss musst müssen kann kannst können nunca jamás jamais nie niemals siempre \
         sempre toujours immer solo sólo solamente somente apenas uniquement seulement nur",
    );
    WORDS.has(word) || word.starts_with(|c| matches!(c, '\u{3040}'..='\u{309f}'))
}
