//! The credentials that a text gives away by its form.

use std::ops::Range;

use super::guess::{could_be_password, is_credential_name};

/// The `user:password` of a URL, as ranges of the text around it.
pub(super) struct Login {
    pub user: Range<usize>,
    pub password: Range<usize>,
}

/// Not by a URL parser, which refuses a URL with several hosts and finds none inside a sentence.
pub(super) fn logins_in(text: &str) -> Vec<Login> {
    let mut logins = Vec::new();
    for (at, separator) in text.match_indices("://") {
        let start = at + separator.len();
        let rest = &text[start..];
        let length = rest.find(|c: char| c.is_whitespace() || "/\"".contains(c)).unwrap_or(rest.len());
        let Some((login, _host)) = rest[..length].rsplit_once('@') else { continue };
        let Some((user, password)) = login.split_once(':') else { continue };
        if !password.is_empty() {
            let end = start + login.len();
            logins.push(Login { user: start..start + user.len(), password: end - password.len()..end });
        }
    }
    logins
}

/// A value that stands after the name of a credential.
pub(super) struct Assignment<'a> {
    pub name: &'a str,
    pub value: Range<usize>,
}

fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '-'
}

/// The range of the value that starts at `start`, or after the spaces, quotes and `Bearer` that stand there.
fn value_at(text: &str, start: usize) -> Range<usize> {
    let mut rest = text[start..].trim_start_matches([' ', '"', '\'']);
    for scheme in ["Bearer ", "Basic "] {
        rest = rest.strip_prefix(scheme).unwrap_or(rest);
    }
    let length = rest.find(|c: char| c.is_whitespace() || "\"',;&".contains(c)).unwrap_or(rest.len());
    let start = text.len() - rest.len();
    start..start + length
}

/// Finds `Password=x;`, `?token=x`, `"api_key": "x"` and `Authorization: Bearer x`.
pub(super) fn assignments_in(text: &str) -> Vec<Assignment<'_>> {
    let mut assignments: Vec<Assignment<'_>> = Vec::new();
    for (at, sign) in text.match_indices(['=', ':']) {
        if assignments.last().is_some_and(|last| at < last.value.end) {
            continue;
        }
        let before = text[..at].trim_end_matches(['"', '\'', ' ']);
        let name = &before[before.trim_end_matches(is_in_name).len()..];
        if !is_credential_name(name) {
            continue;
        }
        let value = value_at(text, at + sign.len());
        // In "invalid token: Unauthorized", what follows the colon is the rest of a sentence.
        let is_sentence = sign == ":"
            && &text[at + sign.len()..value.start] == " "
            && text[value.clone()].chars().all(|c| c.is_alphabetic() || "._".contains(c))
            && !name.to_ascii_lowercase().contains("pass");
        if could_be_password(&text[value.clone()]) && !is_sentence {
            assignments.push(Assignment { name, value });
        }
    }
    assignments
}
