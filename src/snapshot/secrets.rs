//! Keeps what the user sent to a server out of what toolwatch writes, even if the server echoes it.

use reqwest::Url;
use serde_json::Value;

const REDACTED: &str = "[redacted]";
const CREDENTIAL_WORDS: [&str; 6] = ["auth", "cookie", "key", "password", "secret", "token"];

/// Longest first, so that a secret is not split by a shorter one inside it.
#[derive(Default)]
pub(super) struct Secrets {
    values: Vec<String>,
    /// `X-Tenant: billing` must not blank that word in descriptions, so a file loses only these.
    credentials: Vec<String>,
}

fn insert(list: &mut Vec<String>, secret: &str) {
    list.insert(list.partition_point(|other| other.len() > secret.len()), secret.to_owned());
}

fn looks_random(text: &str) -> bool {
    text.len() >= 16 && text.contains(|c: char| c.is_ascii_digit())
}

fn hide(secrets: &[String], text: &str) -> String {
    secrets.iter().fold(text.to_owned(), |text, secret| text.replace(secret, REDACTED))
}

impl Secrets {
    /// The value, and the token in a `Bearer TOKEN` or `name=TOKEN; …`.
    pub fn add(&mut self, name: &str, value: &str) {
        let name = name.to_ascii_lowercase();
        let is_credential = CREDENTIAL_WORDS.iter().any(|word| name.contains(word));
        let tokens = value.split(';').filter_map(|part| Some(part.trim().split_once([' ', '='])?.1.trim()));
        for secret in std::iter::once(value).chain(tokens).filter(|secret| secret.len() >= 4) {
            insert(&mut self.values, secret);
            if looks_random(secret) || (is_credential && secret.len() >= 8) {
                insert(&mut self.credentials, secret);
            }
        }
    }

    pub fn add_url(&mut self, url: &Url) {
        url.password().into_iter().for_each(|password| self.add("password", password));
        url.query_pairs().for_each(|(name, value)| self.add(&name, &value));
        // Some hosts put the token in the path, which a 404 page tends to repeat.
        let segments = url.path().split('/').filter(|segment| looks_random(segment));
        segments.for_each(|segment| self.add("path", segment));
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
