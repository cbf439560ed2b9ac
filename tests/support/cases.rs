//! Reads the files in tests/cases. Their format is in the README there.

#[derive(Clone, Default)]
pub struct Case {
    pub name: String,
    /// `tools.yaml` or `tools.json`, by the extension of the `before` section.
    pub file: String,
    pub before: String,
    pub after: String,
    pub expected: Vec<String>,
    pub optional: Vec<String>,
}

pub fn edited(before: &str, edit: &str) -> String {
    let mut hunks: Vec<(String, String)> = Vec::new();
    let mut previous = "@";
    for (sign, text) in edit.lines().filter(|line| !line.is_empty()).map(|line| line.split_at(1)) {
        if sign == "-" && previous != "-" {
            hunks.push(Default::default());
        }
        match (sign, hunks.last_mut()) {
            ("-", Some(hunk)) => hunk.0 += &format!("{text}\n"),
            ("+", Some(hunk)) => hunk.1 += &format!("{text}\n"),
            _ => {}
        }
        previous = sign;
    }
    hunks.iter().fold(before.to_owned(), |text, (old, new)| {
        assert!(text.contains(old), "no such text:\n{old}");
        text.replacen(old, new, 1)
    })
}

fn read(text: &str) -> Case {
    let (name, rest) = text.split_once('\n').unwrap();
    let mut case = Case { name: name.to_owned(), ..Case::default() };
    for section in format!("\n{rest}").split("\n--- ").skip(1) {
        let (title, body) = section.split_once('\n').unwrap_or((section, ""));
        let body = if body.is_empty() { String::new() } else { format!("{body}\n") };
        match title.split_once('.').unwrap_or((title, "")) {
            ("before", extension) => (case.file, case.before) = (format!("tools.{extension}"), body),
            ("after", _) => case.after = body,
            ("edit", _) => case.after = edited(&case.before, &body),
            ("expect", _) => {
                for line in body.lines().filter(|line| !line.is_empty()) {
                    match line.strip_prefix("? ") {
                        Some(optional) => case.optional.push(optional.to_owned()),
                        None => case.expected.push(line.to_owned()),
                    }
                }
            }
            _ => panic!("{name}: unknown section {title}"),
        }
    }
    case
}

pub fn all() -> Vec<Case> {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases")).unwrap();
    let mut files: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "txt"));
    files.sort();
    let texts = files.iter().map(|file| format!("\n{}", std::fs::read_to_string(file).unwrap()));
    let cases: Vec<Case> =
        texts.flat_map(|text| text.split("\n=== ").skip(1).map(read).collect::<Vec<_>>()).collect();
    assert!(cases.len() > 80);
    cases
}

impl Case {
    /// What is wrong with these findings, if anything is.
    pub fn judge(&self, found: &[String]) -> Option<String> {
        let mut left = found.to_vec();
        let mut take =
            |line: &String| left.iter().position(|own| own == line).map(|at| left.remove(at)).is_some();
        let missing: Vec<&String> = self.expected.iter().filter(|line| !take(line)).collect();
        self.optional.iter().for_each(|line| _ = take(line));
        (!missing.is_empty() || !left.is_empty())
            .then(|| format!("{}: missing {missing:?}, extra {left:?}", self.name))
    }
}
