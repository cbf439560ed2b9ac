//! Whether a name or a value looks like that of a credential.

/// A word of a name that ends in one of these says that the value is a credential, as in `PGPASSWORD`.
const CREDENTIAL_ENDINGS: [&str; 10] = [
    "authorization",
    "cookie",
    "credential",
    "credentials",
    "key",
    "passphrase",
    "passwd",
    "password",
    "secret",
    "token",
];
/// These count only as whole words: `pat` ends `COMPAT`.
const CREDENTIAL_WORDS: [&str; 5] = ["auth", "pass", "pat", "pw", "pwd"];
/// A name that ends in one of these is a setting, whatever stands before: `AUTH_MODE`, `TOKEN_FILE`.
const SETTING_WORDS: [&str; 24] = [
    "dir", "domain", "enabled", "endpoint", "field", "file", "format", "host", "method", "mode", "model",
    "name", "path", "prefix", "provider", "region", "scheme", "scope", "sock", "type", "uri", "url", "user",
    "version",
];
/// The passwords that examples and local containers use. Descriptions have them as ordinary words.
const STOCK_PASSWORDS: [&str; 14] = [
    "administrator",
    "anonymous",
    "changeme",
    "clickhouse",
    "database",
    "development",
    "elasticsearch",
    "localhost",
    "minioadmin",
    "password",
    "placeholder",
    "postgres",
    "postgresql",
    "rabbitmq",
];
/// So many letters and digits in a row are no word, and no date.
const RANDOM_RUN: usize = 16;

fn words_of(name: &str) -> Vec<String> {
    let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.map(str::to_ascii_lowercase).collect()
}

pub(super) fn is_setting_name(name: &str) -> bool {
    words_of(name).last().is_some_and(|word| SETTING_WORDS.contains(&word.as_str()))
}

pub(super) fn is_credential_name(name: &str) -> bool {
    // The shell's working directory.
    if name == "PWD" || is_setting_name(name) {
        return false;
    }
    words_of(name).iter().any(|word| {
        CREDENTIAL_WORDS.contains(&word.as_str())
            || CREDENTIAL_ENDINGS.iter().any(|ending| word.ends_with(ending))
    })
}

fn has_letter_and_digit(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit()) && text.contains(char::is_alphabetic)
}

/// `true` and `100000` are too short to be one.
pub(super) fn could_be_password(value: &str) -> bool {
    value.len() >= 8 || (value.len() >= 6 && has_letter_and_digit(value))
}

/// True of every generated token, and also of `claude-sonnet-4-20250514`.
pub(super) fn could_be_token(value: &str) -> bool {
    value.len() >= RANDOM_RUN && value.contains(|c: char| c.is_ascii_digit())
}

/// Whether it has a long run of letters and digits, or is a UUID.
pub(super) fn looks_generated(value: &str) -> bool {
    let is_uuid = value.len() == 36 && value.chars().all(|c| c.is_ascii_hexdigit() || c == '-');
    let mut runs = value.split(|c: char| !c.is_ascii_alphanumeric());
    is_uuid || runs.any(|run| run.len() >= RANDOM_RUN && has_letter_and_digit(run))
}

/// Whether a person could have made it up as a name: `created_at`, `Postgres15`, `gpt-4.1`.
pub(super) fn looks_like_words(value: &str) -> bool {
    value.split(['-', '_', '.', ' ']).all(|word| {
        let letters = word.trim_matches(|c: char| c.is_ascii_digit());
        word.len() - letters.len() <= 4 && word.len() < 20 && letters.chars().all(char::is_alphabetic)
    })
}

/// A stock password, or one that only repeats a part of its own name.
pub(super) fn is_stock_password(name: &str, value: &str) -> bool {
    let value = value.to_lowercase();
    STOCK_PASSWORDS.contains(&value.as_str()) || name.to_lowercase().contains(&value)
}
