//! The commits that lead to HEAD.

use rustc_hash::FxHashMap;

use super::Repo;
use crate::error::Error;

/// Keeps a command line within the limit of Windows.
const IDS_PER_COMMAND: usize = 400;

pub struct Commit {
    pub id: String,
    tree: String,
    /// Positions in the list that [`Repo::commits`] returns.
    pub parents: Vec<usize>,
}

impl Commit {
    pub fn short_id(&self) -> &str {
        self.id.get(..7).unwrap_or(&self.id)
    }
}

/// Who made a commit, when and why.
pub struct Authorship {
    pub author: String,
    /// In ISO 8601, in the author's time zone.
    pub date: String,
    pub subject: String,
}

impl Repo {
    /// `head` and its ancestors, newest first. No commit comes before its children.
    pub fn commits(&self, head: &str) -> Result<Vec<Commit>, Error> {
        let printed = self.log(&["--date-order", "--format=%H %T %P", head])?;
        let lines: Vec<Vec<&str>> = printed.lines().map(|line| line.split_whitespace().collect()).collect();
        let mut positions = FxHashMap::default();
        for (position, fields) in lines.iter().enumerate() {
            positions.insert(fields.first(), position);
        }
        let mut commits = Vec::with_capacity(lines.len());
        for fields in &lines {
            let [id, tree, parents @ ..] = &fields[..] else {
                return Err(super::io_error("git failed: its list of commits cannot be read"));
            };
            let parents = parents.iter().filter_map(|parent| positions.get(&Some(parent)).copied()).collect();
            commits.push(Commit { id: (*id).to_owned(), tree: (*tree).to_owned(), parents });
        }
        Ok(commits)
    }

    /// The id of what the commit has at each path. `None` where it has nothing.
    pub fn versions(&self, commit: &Commit, paths: &[String]) -> Result<Vec<Option<String>>, Error> {
        self.backends.objects.object_ids(&commit.tree, paths)
    }

    /// The commits that changed a line with `text`, newest first. This reads all of the history.
    pub fn commits_changing_lines_with(&self, head: &str, text: &str) -> Result<Vec<String>, Error> {
        let mut pattern = String::new();
        for c in text.chars() {
            if r"\.^$|?*+()[{".contains(c) {
                pattern.push('\\');
            }
            pattern.push(c);
        }
        let printed = self.log(&["--format=%H", "--no-textconv", "--no-renames", "-G", &pattern, head])?;
        Ok(printed.lines().map(str::to_owned).collect())
    }

    /// By the commit's id. Names are as `.mailmap` has them.
    pub fn authorships(&self, ids: &[&str]) -> Result<FxHashMap<String, Authorship>, Error> {
        let mut authorships = FxHashMap::default();
        for chunk in ids.chunks(IDS_PER_COMMAND) {
            let options = ["--no-walk", "--encoding=UTF-8", "--format=%H%x00%aN%x00%aI%x00%s"];
            for line in self.log(&[&options[..], chunk].concat())?.split('\n') {
                let mut fields = line.split('\0').map(str::to_owned);
                let [id, author, date, subject] = std::array::from_fn(|_| fields.next().unwrap_or_default());
                authorships.insert(id, Authorship { author, date, subject });
            }
        }
        Ok(authorships)
    }

    pub fn is_shallow(&self) -> bool {
        self.git_dirs.shared.join("shallow").exists()
    }

    fn log(&self, arguments: &[&str]) -> Result<String, Error> {
        self.program.text(&[&["log", "--no-show-signature", "--no-color"], arguments, &["--"]].concat())
    }
}
