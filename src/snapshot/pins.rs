//! The versions that a server's declaration names, such as `server@1.2.0`.
//!
//! They are written to the snapshot, so nothing that could be a password or an address may count as one.

use std::net::Ipv4Addr;

const RELEASE_TAGS: [&str; 6] = ["beta", "canary", "latest", "main", "next", "stable"];
const CONTAINER_PROGRAMS: [&str; 3] = ["docker", "nerdctl", "podman"];
/// The options of `docker run` whose value has a colon and is no image.
const NOT_IMAGE_OPTIONS: [&str; 9] =
    ["-e", "-p", "-u", "-v", "--add-host", "--network", "--publish", "--user", "--volume"];

fn is_version(text: &str) -> bool {
    let number = text.trim_start_matches(['^', '~', 'v']);
    let is_number = number.starts_with(|c: char| c.is_ascii_digit())
        && number.chars().all(|c| c.is_ascii_alphanumeric() || ".-+_*".contains(c))
        && number.parse::<Ipv4Addr>().is_err();
    let is_commit = text.len() >= 7 && text.chars().all(|c| c.is_ascii_hexdigit());
    is_number || is_commit || text.starts_with("sha256:") || RELEASE_TAGS.contains(&text)
}

fn is_package_name(text: &str) -> bool {
    text.contains(char::is_alphabetic)
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "@/-_.[],".contains(c))
}

/// `name@1.2.0`, `name==1.2.0`, `image@sha256:…`, or a git URL with `@v1` or `#v1`.
fn package_pin(word: &str) -> Option<&str> {
    let mut spec = word;
    if spec.starts_with("--") {
        spec = spec.split_once('=')?.1;
    }
    // Only the end of a git URL is kept, since a token may stand before its host.
    if spec.starts_with("git+") || spec.starts_with("github:") {
        spec = spec.rsplit('/').next()?;
    }
    for separator in ["==", "~=", ">=", "@", "#"] {
        let Some((name, version)) = spec.rsplit_once(separator) else { continue };
        if is_package_name(name) && is_version(version) {
            return Some(spec);
        }
    }
    None
}

/// `image:1.2.0`, or `owner/image:TAG`, with or without a digest.
fn is_tagged_image(word: &str) -> bool {
    let without_digest = word.split_once("@sha256:").map_or(word, |(image, _)| image);
    let Some((image, tag)) = without_digest.rsplit_once(':') else { return false };
    let is_name = image.starts_with(|c: char| c.is_ascii_lowercase())
        && image.chars().all(|c| c.is_ascii_alphanumeric() || "/-_.:".contains(c))
        && !image.contains("://");
    let is_tag = !tag.is_empty() && tag.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    is_name && is_tag && (image.contains('/') || is_version(tag))
}

/// `${VERSION:-1.2.0}` pins its default.
fn with_default(word: &str) -> String {
    let Some((before, variable)) = word.split_once("${") else { return word.to_owned() };
    match variable.split_once(":-") {
        Some((_, default)) => format!("{before}{}", default.replacen('}', "", 1)),
        None => word.to_owned(),
    }
}

pub(super) fn pins_of_command(command: &[String]) -> Vec<String> {
    let mut pins = Vec::new();
    let mut runs_container = false;
    let mut previous = String::new();
    // One argument may be a whole command line, as after `sh -c`.
    for word in command.iter().flat_map(|argument| argument.split_whitespace()) {
        let word = with_default(word.trim_matches(['"', '\'']));
        let program = word.rsplit(['/', '\\']).next().unwrap_or_default().trim_end_matches(".exe");
        runs_container |= CONTAINER_PROGRAMS.contains(&program);
        if runs_container && !NOT_IMAGE_OPTIONS.contains(&previous.as_str()) && is_tagged_image(&word) {
            pins.push(word.clone());
        } else if let Some(pin) = package_pin(&word) {
            pins.push(pin.to_owned());
        }
        previous = word;
    }
    pins
}

/// The `v2` of `https://example.com/v2/mcp`.
pub(super) fn pins_of_url(url: &str) -> Vec<String> {
    let mut pins = Vec::new();
    for segment in url.split(['/', '?']).skip(3) {
        let Some(number) = segment.strip_prefix('v') else { continue };
        if !number.is_empty() && number.chars().all(|c| c.is_ascii_digit() || c == '.') {
            pins.push(segment.to_owned());
        }
    }
    pins
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_launchers_pins_are_found_and_nothing_else() {
        for (command, pins) in [
            ("npx -y @scope/server@2025.7.1 .", "@scope/server@2025.7.1"),
            ("npx --package=server@^2 run", "server@^2"),
            ("npx server@${VERSION:-1.2.0}", "server@1.2.0"),
            ("npx github:someone/server#v1", "server#v1"),
            ("uvx --from server[cli]==0.6.2 server", "server[cli]==0.6.2"),
            ("uvx --from git+https://me:hunter2@example.com/a/server@v3 server", "server@v3"),
            ("go run example.com/server@latest", "example.com/server@latest"),
            (
                "docker run -p 80:80 -v data/x:y --user app:1000 example.com/a/server:edge",
                "example.com/a/server:edge",
            ),
            ("docker run server@sha256:ab12", "server@sha256:ab12"),
            ("npx -y @scope/server postgres://app:pw@10.0.0.1:5432/db localhost:80", ""),
            ("ssh me@10.0.0.1 server --mail me@example.com", ""),
        ] {
            assert_eq!(pins_of_command(&[command.to_owned()]).join(" "), pins, "{command}");
        }
        assert_eq!(pins_of_url("https://v1/v2/very/mcp?key=3"), ["v2"]);
    }
}
