//! Keeps what the user gave a server out of what toolwatch writes, even if the server echoes it.
//!
//! A message loses everything that may be a secret. A snapshot must not: hiding the value of `MODEL`, or of
//! `POSTGRES_PASSWORD=postgres`, would make its contracts depend on who took it.

mod guess;
mod patterns;

use std::ops::Range;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use reqwest::Url;
use serde_json::Value;

use guess::{
    could_be_password, could_be_token, is_credential_name, is_setting_name, is_stock_password,
    looks_generated, looks_like_words,
};
use patterns::{assignments_in, logins_in};

const REDACTED: &str = "[redacted]";
const ESCAPED_IN_URLS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
/// Hiding a shorter text would garble a message.
const MIN_SECRET_BYTES: usize = 4;
/// The keys whose strings a client or a call has to spell exactly.
const CONTRACT_KEYS: [&str; 10] =
    ["$ref", "const", "enum", "format", "name", "pattern", "required", "uri", "uriTemplate", "version"];

/// Where a secret is hidden. Each includes those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum HiddenIn {
    /// It is probably a setting, such as `X-Tenant: billing`.
    Messages,
    /// Also in the snapshot, unless a contract has it as a name or a value. Then it is no secret.
    SnapshotUnlessInContract,
    /// Also in a contract. Nothing but a credential looks like this.
    Everything,
}

struct Secret {
    text: String,
    hidden_in: HiddenIn,
}

#[derive(Default)]
pub(super) struct Secrets {
    /// Longest first, so that a secret is not split by a shorter one inside it.
    values: Vec<Secret>,
    /// The `user:password` of each URL that the server was given. There, even a stock password is hidden.
    logins: Vec<(String, String)>,
}

/// How far to hide `value`, which the server gets under `name`.
fn classify(name: &str, value: &str) -> HiddenIn {
    if !is_credential_name(name) {
        if looks_generated(value) && !is_setting_name(name) {
            return HiddenIn::SnapshotUnlessInContract;
        }
        return HiddenIn::Messages;
    }
    if !could_be_password(value) || is_stock_password(name, value) {
        return HiddenIn::Messages;
    }
    if looks_like_words(value) { HiddenIn::SnapshotUnlessInContract } else { HiddenIn::Everything }
}

/// Calls `edit` with each string and each key.
fn edit_texts(value: &mut Value, edit: &dyn Fn(&mut String)) {
    match value {
        Value::String(text) => edit(text),
        Value::Array(items) => items.iter_mut().for_each(|item| edit_texts(item, edit)),
        Value::Object(map) => {
            for (mut key, mut inner) in std::mem::take(map) {
                edit(&mut key);
                edit_texts(&mut inner, edit);
                map.insert(key, inner);
            }
        }
        _ => {}
    }
}

/// Whether `word` is in a key, or in a string under one of the `CONTRACT_KEYS`. `key` is that of `value`.
fn is_in_contract(word: &str, key: &str, value: &Value) -> bool {
    match value {
        // A URI's query is where a server would put a token.
        Value::String(text) if key.starts_with("uri") => {
            CONTRACT_KEYS.contains(&key) && text.split('?').next().is_some_and(|path| path.contains(word))
        }
        Value::String(text) => CONTRACT_KEYS.contains(&key) && text.contains(word),
        Value::Array(items) => items.iter().any(|item| is_in_contract(word, key, item)),
        Value::Object(map) => {
            map.iter().any(|(key, inner)| key.contains(word) || is_in_contract(word, key, inner))
        }
        _ => false,
    }
}

fn hide(text: &mut String, secret: &str, replacement: &str) {
    if text.contains(secret) {
        *text = text.replace(secret, replacement);
    }
}

/// `ranges` are in order, and do not overlap.
fn hide_ranges(text: &mut String, ranges: Vec<Range<usize>>) {
    for range in ranges.into_iter().rev() {
        text.replace_range(range, REDACTED);
    }
}

impl Secrets {
    /// Adds the secret, also as a server would write it into JSON or a URL.
    fn insert(&mut self, secret: &str, hidden_in: HiddenIn) {
        if secret.len() < MIN_SECRET_BYTES {
            return;
        }
        let quoted = Value::from(secret).to_string();
        let in_json = &quoted[1..quoted.len() - 1];
        let in_url = utf8_percent_encode(secret, ESCAPED_IN_URLS).to_string();
        for form in [secret, in_json, &in_url] {
            if let Some(known) = self.values.iter_mut().find(|known| known.text == form) {
                known.hidden_in = known.hidden_in.max(hidden_in);
                continue;
            }
            let position = self.values.partition_point(|other| other.text.len() > form.len());
            self.values.insert(position, Secret { text: form.to_owned(), hidden_in });
        }
    }

    /// A header or the like: the value, and the token in a `Bearer TOKEN` or `name=TOKEN; …`.
    pub fn add_field(&mut self, name: &str, value: &str) {
        self.insert(value, classify(name, value));
        for part in value.split(';') {
            if let Some((_, token)) = part.trim().split_once([' ', '=']) {
                self.insert(token.trim(), classify(name, token.trim()));
            }
        }
    }

    /// The address of the server itself, of which any part may be the token.
    pub fn add_url(&mut self, url: &Url) {
        self.add_credentials_inside(url.as_str());
        for (name, value) in url.query_pairs() {
            self.add_field(&name, &value);
        }
        self.add_tokens_in_path(url);
    }

    /// Some hosts put the token in the path or in the user's place, and a 404 page tends to repeat it.
    fn add_tokens_in_path(&mut self, url: &Url) {
        for part in url.path().split('/').chain([url.username()]) {
            if could_be_token(part) {
                self.insert(part, classify("", part));
            }
        }
    }

    /// The passwords in a URL, a connection string or a JSON object.
    fn add_credentials_inside(&mut self, text: &str) {
        for login in logins_in(text) {
            let user = &text[login.user];
            let encoded = &text[login.password];
            for password in [encoded, &percent_decode_str(encoded).decode_utf8_lossy()] {
                self.logins.push((user.to_owned(), password.to_owned()));
                // A password that repeats the user's name is a stock one.
                let hidden_in =
                    if password == user { HiddenIn::Messages } else { classify("password", password) };
                self.insert(password, hidden_in);
            }
        }
        for assignment in assignments_in(text) {
            self.add_field(assignment.name, &text[assignment.value]);
        }
    }

    /// A variable that is set for this server. Most are plain settings, and hiding `LOG_LEVEL=info` would
    /// garble the server's log.
    pub fn add_variable(&mut self, name: &str, value: &str) {
        self.add_credentials_inside(value);
        let url = Url::parse(value).ok().filter(Url::has_host);
        if let Some(url) = &url {
            self.add_url(url);
        }
        if is_credential_name(name) || (url.is_none() && could_be_token(value)) {
            self.add_field(name, value);
            // A private key may be logged a line at a time.
            for line in value.lines().filter(|line| could_be_token(line)) {
                self.add_field(name, line.trim());
            }
        }
        // Some servers take their headers as one JSON object.
        if let Ok(Value::Object(fields)) = serde_json::from_str(value) {
            for (name, field) in &fields {
                self.add_variable(name, field.as_str().unwrap_or_default());
            }
        }
    }

    /// A server inherits toolwatch's variables, and `docker run -e TOKEN` relies on it. Few are meant for the
    /// server, so a value that only looks random, such as `GITHUB_SHA`, does not count.
    pub fn add_inherited_variables(&mut self) {
        for (name, value) in std::env::vars_os() {
            let name = name.to_string_lossy();
            let value = value.to_string_lossy();
            self.add_credentials_inside(&value);
            if is_credential_name(&name) && could_be_password(&value) {
                self.add_variable(&name, &value);
            } else if let Ok(url) = Url::parse(&value)
                && url.has_host()
            {
                self.add_tokens_in_path(&url);
            }
        }
    }

    /// `--token VALUE`, `--token=VALUE`, `TOKEN=VALUE`, `Authorization: VALUE`, and URLs.
    pub fn add_arguments(&mut self, arguments: &[String]) {
        let mut previous = "";
        for argument in arguments {
            self.add_credentials_inside(argument);
            self.add_if_url(argument);
            if previous.starts_with('-') && !previous.contains('=') && is_credential_name(previous) {
                self.add_variable(previous, argument);
            }
            match argument.split_once(['=', ':']) {
                Some((name, value)) if is_credential_name(name) => self.add_variable(name, value.trim()),
                Some((_, value)) => self.add_if_url(value),
                None => {}
            }
            previous = argument;
        }
    }

    fn add_if_url(&mut self, text: &str) {
        if let Ok(url) = Url::parse(text)
            && url.has_host()
        {
            self.add_url(&url);
        }
    }

    /// Also hides what has the form of a credential, since a server may read its own from a file.
    pub fn hide_in_message(&self, message: &str) -> String {
        let mut message = message.to_owned();
        for secret in &self.values {
            hide(&mut message, &secret.text, REDACTED);
        }
        let passwords = logins_in(&message).into_iter().map(|login| login.password).collect();
        hide_ranges(&mut message, passwords);
        let assigned = assignments_in(&message).into_iter().map(|assignment| assignment.value).collect();
        hide_ranges(&mut message, assigned);
        message
    }

    pub fn hide_in_snapshot(&self, document: &mut Value) {
        for (user, password) in &self.logins {
            let login = format!("//{user}:{password}@");
            let hidden = format!("//{user}:{REDACTED}@");
            edit_texts(document, &|text| hide(text, &login, &hidden));
        }
        // The certain ones go first, so that a part of one is not taken for a word of a contract.
        for hidden_in in [HiddenIn::Everything, HiddenIn::SnapshotUnlessInContract] {
            for secret in self.values.iter().filter(|secret| secret.hidden_in == hidden_in) {
                if hidden_in == HiddenIn::Everything || !is_in_contract(&secret.text, "", document) {
                    edit_texts(document, &|text| hide(text, &secret.text, REDACTED));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn in_file(secrets: &Secrets, text: &str) -> Value {
        let mut value = Value::from(text);
        secrets.hide_in_snapshot(&mut value);
        value
    }

    #[test]
    fn a_secret_is_found_wherever_a_config_puts_it() {
        for (name, value, echo) in [
            ("API_KEY", "open sesame", "open%20sesame"),
            ("DB_PASS", "hunter2", "hunter2"),
            ("GITHUB_PAT", "say \"friend\"", "say \\\"friend\\\""),
            ("DATABASE_URL", "postgres://app:p%40ss-word@db/app", "p@ss-word"),
            ("MONGO", "mongodb://app:opensesame@one:1,two:2/app", "opensesame"),
            ("CONNECTION", "Server=db;Password=opensesame;", "opensesame"),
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
        let settings = [
            ("AUTH_MODE", "device-flow"),
            ("MAX_TOKENS", "100000"),
            ("PATH", "/usr/local"),
            ("TOKENIZER", "cl100k_base"),
            ("ZONE", "us-east-1"),
        ];
        settings.iter().for_each(|(name, value)| secrets.add_variable(name, value));
        secrets.add_arguments(&["-y", "@scope/server-filesystem@2025.7.1"].map(str::to_owned));
        let text = "device-flow 100000 /usr/local cl100k_base us-east-1 @scope/server-filesystem@2025.7.1";
        assert_eq!(in_file(&secrets, text), text);
    }

    #[test]
    fn no_message_causes_a_panic() {
        const PIECES: [&str; 14] = [
            "://", ":", "@", "=", "token", "password", " ", "\"", "é", "Bearer ", "abcd1234", "/", ";", "\n",
        ];
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..3000 {
            let text: String =
                (0..random.usize(..16)).map(|_| PIECES[random.usize(..PIECES.len())]).collect();
            let mut secrets = Secrets::default();
            secrets.add_variable("URL", &text);
            assert!(
                !secrets.hide_in_message(&format!("{text} a://b:swordfish@c")).contains("swordfish"),
                "{text}"
            );
        }
    }
}
