//! The units and formats that prose names.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::words::{Word, has_any, keyword_at, keyword_before};

#[derive(Clone, Copy)]
pub struct Unit {
    pub name: &'static str,
    pub measures: &'static str,
    /// In a base unit of its kind. Units with no fixed ratio, such as currencies, have sizes that only differ.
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

static UNITS_BY_SPELLING: LazyLock<FxHashMap<&str, Unit>> = LazyLock::new(|| {
    let mut units = FxHashMap::default();
    for (measures, size, spellings) in UNITS {
        let name = spellings.split(' ').next().unwrap_or(spellings);
        for spelling in spellings.split(' ') {
            units.entry(spelling).or_insert(Unit { name, measures, size });
        }
    }
    units
});

pub fn unit_of(word: &str) -> Option<Unit> {
    UNITS_BY_SPELLING.get(word).copied()
}

/// Two formats are compared only if they have the same aspect.
pub struct Format {
    /// What it decides, such as "date" or "separator".
    pub aspect: &'static str,
    /// Such as "ISO 8601" or "comma".
    pub name: String,
}

/// The name of a pattern such as `yyyy-mm-dd`. All that ISO 8601 allows is one format.
fn date_pattern(word: &str) -> Option<&'static str> {
    let (year, month, day) = (word.find("yy")?, word.find("mm")?, word.find("dd")?);
    if month < year {
        return Some(if month < day { "month first" } else { "day first" });
    }
    if word.contains('-') {
        Some("ISO 8601")
    } else if word.contains('/') {
        Some("YYYY/MM/DD")
    } else {
        Some("YYYYMMDD")
    }
}

fn is_near_word_for_path(words: &[Word<'_>], index: usize) -> bool {
    let start = index.saturating_sub(4);
    has_any(&words[start..words.len().min(start + 9)], &["path", "paths", "url", "directory"])
}

/// The format that the word at `index` names.
pub fn format_at(words: &[Word<'_>], index: usize) -> Option<Format> {
    if let Some(pattern) = date_pattern(&words[index].lower) {
        return Some(Format { aspect: "date", name: pattern.to_owned() });
    }
    let previous = keyword_before(words, index, 1);
    // "comma-separated" is read as "comma separated".
    let word = keyword_at(words, index);
    let (word, next) = word.split_once('-').unwrap_or((word, keyword_at(words, index + 1)));
    let is_called_format =
        matches!(previous, "in" | "as") || matches!(next, "format" | "formatted" | "encoded" | "string");
    let (aspect, name) = match (word, next) {
        _ if matches!(previous, "not" | "no") => return None,
        ("iso8601" | "rfc3339", _) | ("iso", "8601" | "format" | "date" | "timestamp") | ("rfc", "3339") => {
            ("date", "ISO 8601")
        }
        ("epoch", _) | ("unix", "time" | "timestamp" | "seconds" | "milliseconds") => ("date", "Unix time"),
        ("absolute" | "relative", _) if is_near_word_for_path(words, index) => ("path", word),
        ("0" | "zero", "based" | "indexed") => ("counting", "from 0"),
        ("1" | "one", "based" | "indexed") => ("counting", "from 1"),
        ("comma" | "space" | "semicolon" | "newline" | "pipe" | "tab", "separated" | "delimited") => {
            ("separator", word)
        }
        ("commas" | "spaces" | "semicolons" | "newlines", _) if previous == "by" => {
            ("separator", word.trim_end_matches('s'))
        }
        ("base64" | "hex", _) => ("encoding", word),
        ("json" | "yaml" | "xml" | "csv" | "toml" | "markdown" | "html", _) if is_called_format => {
            ("syntax", word)
        }
        ("plain", "text") => ("syntax", "plain text"),
        ("utc", _) | ("local", "time" | "timezone") => ("time zone", word),
        ("celsius" | "fahrenheit" | "kelvin", _) => ("temperature", word),
        ("inclusive" | "exclusive", _) if previous != "mutually" => ("end", word),
        ("lowercase" | "uppercase", _) => ("case", word),
        _ => return None,
    };
    Some(Format { aspect, name: name.to_owned() })
}
