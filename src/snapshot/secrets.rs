//! Keeps what the user gave a server out of what toolwatch writes, even if the server echoes it.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use reqwest::Url;
use serde_json::Value;

const REDACTED: &str = "[redacted]";
const ESCAPED_IN_URLS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
const CREDENTIAL_WORDS: [&str; 8] =
    ["auth", "cookie", "credential", "key", "passphrase", "passw", "secret", "token"];
/// Too short to look for inside a word: `pat` is in `PATH`.
const CREDENTIAL_ENDINGS: [&str; 3] = ["pass", "pat", "pwd"];
/// Stricter, for variables that nobody meant for the server: `GIT_AUTHOR_NAME` has `auth` in it.
const INHERITED_ENDINGS: [&str; 5] = ["KEY", "_PAT", "PASSWORD", "SECRET", "TOKEN"];

/// Longest first, so that a secret is not split by a shorter one inside it.
#[derive(Default)]
pub(super) struct Secrets {
    values: Vec<String>,
    /// `X-Tenant: billing` must not blank that word in descriptions, so a file loses only these.
    credentials: Vec<String>,
}

/// Also as a server would write it into JSON or a URL.
fn insert(list: &mut Vec<String>, secret: &str) {
    let quoted = Value::from(secret).to_string();
    let in_url = utf8_percent_encode(secret, ESCAPED_IN_URLS).to_string();
    for form in [secret, &quoted[1..quoted.len() - 1], &in_url] {
        if !list.iter().any(|known| known == form) {
            list.insert(list.partition_point(|other| other.len() > form.len()), form.to_owned());
        }
    }
}

fn has_digit(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit())
}

fn looks_random(text: &str) -> bool {
    text.len() >= 16 && has_digit(text)
}

/// `AUTH_MODE=oauth` and `MAX_TOKENS=100000` are settings.
fn could_be_password(text: &str) -> bool {
    text.len() >= 8 || (text.len() >= 6 && has_digit(text) && text.contains(char::is_alphabetic))
}

fn names_credential(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let last_word = name.rsplit(['_', '-']).next().unwrap_or_default();
    CREDENTIAL_WORDS.iter().any(|word| name.contains(word))
        || (name != "pwd" && CREDENTIAL_ENDINGS.contains(&last_word))
}

fn hide(secrets: &[String], text: &str) -> String {
    secrets.iter().fold(text.to_owned(), |text, secret| text.replace(secret, REDACTED))
}

impl Secrets {
    /// A header or a query parameter: the value, and the token in a `Bearer TOKEN` or `name=TOKEN; …`.
    pub fn add(&mut self, name: &str, value: &str) {
        let tokens = value.split(';').filter_map(|part| Some(part.trim().split_once([' ', '='])?.1.trim()));
        for secret in std::iter::once(value).chain(tokens).filter(|secret| secret.len() >= 4) {
            insert(&mut self.values, secret);
            if looks_random(secret) || (names_credential(name) && could_be_password(secret)) {
                insert(&mut self.credentials, secret);
            }
        }
    }

    pub fn add_url(&mut self, url: &Url) {
        for (name, part) in [("password", url.password().unwrap_or_default()), ("user", url.username())] {
            if name == "password" || looks_random(part) {
                self.add(name, &percent_decode_str(part).decode_utf8_lossy());
                self.add(name, part);
            }
        }
        url.query_pairs().for_each(|(name, value)| self.add(&name, &value));
        // Some hosts put the token in the path, which a 404 page tends to repeat.
        let segments = url.path().split('/').filter(|segment| looks_random(segment));
        segments.for_each(|segment| self.add("path", segment));
    }

    /// Most variables are plain settings, and hiding `LOG_LEVEL=info` would garble the server's log.
    pub fn add_variable(&mut self, name: &str, value: &str) {
        self.add_if_url(value);
        if names_credential(name) || looks_random(value) {
            self.add(name, value);
            // A private key may be logged a line at a time.
            value.lines().filter(|line| looks_random(line)).for_each(|line| self.add(name, line.trim()));
        }
        // Such as headers, which some servers take as one JSON object.
        if let Ok(Value::Object(fields)) = serde_json::from_str(value) {
            let texts = fields.iter().filter_map(|(name, value)| Some((name, value.as_str()?)));
            texts.for_each(|(name, text)| self.add_variable(name, text));
        }
    }

    /// A server inherits these, and `docker run -e TOKEN` relies on it.
    pub fn add_inherited_variables(&mut self) {
        for (name, value) in std::env::vars_os() {
            let name = name.to_string_lossy().to_ascii_uppercase();
            let value = value.to_string_lossy();
            if INHERITED_ENDINGS.iter().any(|ending| name.ends_with(ending)) && could_be_password(&value) {
                self.add_variable(&name, &value);
            }
        }
    }

    /// `--token VALUE`, `--token=VALUE`, `TOKEN=VALUE`, `Authorization: VALUE`, and URLs.
    pub fn add_arguments(&mut self, arguments: &[String]) {
        let mut previous = "";
        for argument in arguments {
            self.add_if_url(argument);
            if previous.starts_with('-') && !previous.contains('=') && names_credential(previous) {
                self.add_variable(previous, argument);
            }
            if let Some((name, value)) = argument.split_once(['=', ':']) {
                match names_credential(name) {
                    true => self.add_variable(name, value.trim()),
                    false => self.add_if_url(value),
                }
            }
            previous = argument;
        }
    }

    fn add_if_url(&mut self, text: &str) {
        Url::parse(text).iter().filter(|url| url.has_host()).for_each(|url| self.add_url(url));
    }

    pub fn hide_in_message(&self, message: &str) -> String {
        hide(&self.values, message)
    }

    pub fn hide_in_answer(&self, value: &mut Value) {
        match value {
            _ if self.credentials.is_empty() => {}
            Value::String(text) => *text = hide(&self.credentials, text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.hide_in_answer(item)),
            Value::Object(map) => {
                map.values_mut().for_each(|value| self.hide_in_answer(value));
                let entries = std::mem::take(map).into_iter();
                map.extend(entries.map(|(key, value)| (hide(&self.credentials, &key), value)));
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn in_file(secrets: &Secrets, text: &str) -> Value {
        let mut value = Value::from(text);
        secrets.hide_in_answer(&mut value);
        value
    }

    #[test]
    fn a_secret_is_found_wherever_a_config_puts_it() {
        for (name, value, echo) in [
            ("API_KEY", "open sesame", "open%20sesame"),
            ("DB_PASS", "hunter2", "hunter2"),
            ("GITHUB_PAT", "say \"friend\"", "say \\\"friend\\\""),
            ("DATABASE_URL", "postgres://app:p%40ss-word@db/app", "p@ss-word"),
            ("HEADERS", r#"{"Authorization": "Bearer opensesame"}"#, "opensesame"),
            ("PEM", "-----BEGIN-----\nMIIEvQIBADANBgkqhkiG9w0\n-----END-----", "MIIEvQIBADANBgkqhkiG9w0"),
        ] {
            let mut secrets = Secrets::default();
            secrets.add_variable(name, value);
            assert_eq!(in_file(&secrets, echo), REDACTED, "{name}");
        }
        for arguments in [
            ["--api-key", "opensesame"],
            ["-v", "--token=opensesame"],
            ["-e", "TOKEN=opensesame"],
            ["--header", "Authorization: Bearer opensesame"],
            ["-v", "--db=mysql://app:opensesame@db"],
        ] {
            let mut secrets = Secrets::default();
            secrets.add_arguments(&arguments.map(str::to_owned));
            assert_eq!(in_file(&secrets, "opensesame"), REDACTED, "{arguments:?}");
        }
    }

    #[test]
    fn plain_settings_stay_in_the_file() {
        let mut secrets = Secrets::default();
        let settings =
            [("AUTH_MODE", "oauth"), ("MAX_TOKENS", "100000"), ("PATH", "/usr/local"), ("ZONE", "us-east-1")];
        settings.iter().for_each(|(name, value)| secrets.add_variable(name, value));
        secrets.add_arguments(&["-y", "@scope/server-filesystem@2025.7.1"].map(str::to_owned));
        let text = "oauth 100000 /usr/local us-east-1 @scope/server-filesystem@2025.7.1";
        assert_eq!(in_file(&secrets, text), text);
    }
}
