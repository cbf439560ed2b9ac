//! The units and formats that prose names.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::sentences::Word;

#[derive(Clone, Copy)]
pub struct Unit {
    pub name: &'static str,
    pub measures: &'static str,
    /// In the smallest unit of its kind, where that is exact.
    pub size: f64,
}

/// What is measured, the size, and the spellings, of which the first is the name.
const UNITS: [(&str, f64, &str); 39] = [
    ("time", 1.0, "nanoseconds nanosecond nanos ns"),
    ("time", 1e3, "microseconds microsecond micros µs"),
    ("time", 1e6, "milliseconds millisecond millis msec ms"),
    ("time", 1e9, "seconds second secs sec s"),
    ("time", 6e10, "minutes minute mins min m"),
    ("time", 36e11, "hours hour hrs hr h"),
    ("time", 864e11, "days day d"),
    ("time", 6048e11, "weeks week"),
    ("time", 2592e12, "months month"),
    ("time", 31536e12, "years year"),
    ("size", 0.125, "bits"),
    ("size", 1.0, "bytes byte"),
    ("size", 1024.0, "kilobytes kb kib"),
    ("size", 1048576.0, "megabytes mb mib"),
    ("size", 1073741824.0, "gigabytes gb gib"),
    ("size", 1.0, "characters character chars"),
    ("size", 4.0, "tokens"),
    ("size", 6.0, "words"),
    ("money", 1.0, "cents"),
    ("money", 100.0, "dollars usd"),
    ("money", 101.0, "euros eur"),
    ("money", 102.0, "gbp"),
    ("money", 103.0, "yen jpy"),
    ("length", 1.0, "millimeters millimetres mm"),
    ("length", 10.0, "centimeters centimetres cm"),
    ("length", 1e3, "meters metres"),
    ("length", 1e6, "kilometers kilometres km"),
    ("length", 25.4, "inches"),
    ("length", 304.8, "feet ft"),
    ("length", 1609344.0, "miles"),
    ("length", 0.26, "pixels px"),
    ("mass", 1.0, "grams"),
    ("mass", 1e3, "kilograms kilos kg"),
    ("mass", 1e6, "tonnes tons"),
    ("mass", 453.6, "pounds lbs lb"),
    ("mass", 28.35, "ounces oz"),
    ("angle", 1.0, "degrees"),
    ("angle", 57.3, "radians"),
    ("ratio", 1.0, "percent"),
];

pub fn unit_of(word: &str) -> Option<Unit> {
    static BY_SPELLING: LazyLock<FxHashMap<&str, (&str, f64, &str)>> = LazyLock::new(|| {
        // Reversed, so that a spelling of two units is the first one's.
        UNITS.into_iter().rev().flat_map(|unit| unit.2.split(' ').map(move |word| (word, unit))).collect()
    });
    let &(measures, size, spellings) = BY_SPELLING.get(word)?;
    Some(Unit { name: spellings.split(' ').next()?, measures, size })
}

/// `YYYY-MM-DD` and the like. All that ISO 8601 allows is one format.
fn date_pattern(word: &str) -> Option<&'static str> {
    let [year, month, day] = ["yy", "mm", "dd"].map(|part| word.find(part));
    let (year, month, day) = (year?, month?, day?);
    Some(match (year < month, month < day) {
        (true, _) if word.contains('-') => "ISO 8601",
        (true, _) if word.contains('/') => "YYYY/MM/DD",
        (true, _) => "YYYYMMDD",
        (false, true) => "month first",
        (false, false) => "day first",
    })
}

/// The question that the word at `index` answers, and its answer.
pub fn format_at(words: &[Word<'_>], index: usize) -> Option<(&'static str, String)> {
    let at = |index: usize| words.get(index).map_or("", Word::plain);
    let (previous, word, next) = (at(index.wrapping_sub(1)), at(index), at(index + 1));
    if let Some(pattern) = date_pattern(&words[index].lower) {
        return Some(("date", pattern.to_owned()));
    }
    let (word, next) = word.split_once('-').unwrap_or((word, next));
    let is_named =
        matches!(previous, "in" | "as") || matches!(next, "format" | "formatted" | "encoded" | "string");
    let is_path = || {
        words
            .iter()
            .skip(index.saturating_sub(4))
            .take(9)
            .any(|near| matches!(near.plain(), "path" | "paths" | "url" | "directory"))
    };
    let (question, answer) = match (word, next) {
        _ if matches!(previous, "not" | "no") => return None,
        ("iso8601" | "rfc3339", _) | ("iso", "8601" | "format" | "date" | "timestamp") | ("rfc", "3339") => {
            ("date", "ISO 8601")
        }
        ("epoch", _) | ("unix", "time" | "timestamp" | "seconds" | "milliseconds") => ("date", "Unix time"),
        ("absolute" | "relative", _) if is_path() => ("path", word),
        ("0" | "zero", "based" | "indexed") => ("counting", "from 0"),
        ("1" | "one", "based" | "indexed") => ("counting", "from 1"),
        ("comma" | "space" | "semicolon" | "newline" | "pipe" | "tab", "separated" | "delimited") => {
            ("separator", word)
        }
        ("commas" | "spaces" | "semicolons" | "newlines", _) if previous == "by" => {
            ("separator", word.trim_end_matches('s'))
        }
        ("base64" | "hex", _) => ("encoding", word),
        ("json" | "yaml" | "xml" | "csv" | "toml" | "markdown" | "html", _) if is_named => ("syntax", word),
        ("plain", "text") => ("syntax", "plain text"),
        ("utc", _) | ("local", "time" | "timezone") => ("time zone", word),
        ("celsius" | "fahrenheit" | "kelvin", _) => ("temperature", word),
        ("inclusive" | "exclusive", _) if previous != "mutually" => ("end", word),
        ("lowercase" | "uppercase", _) => ("case", word),
        _ => return None,
    };
    Some((question, answer.to_owned()))
}
