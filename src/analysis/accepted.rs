//! Which findings are accepted. Only an acceptance that the baseline lacks counts, so that an old
//! one never hides a later break.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Analysis;
use crate::acceptance::{Target, in_comments};
use crate::text::{Span, clip};

/// A word on an acceptance that has no effect.
#[derive(Clone, Debug)]
pub struct Remark {
    /// `None` if the acceptance is in the settings.
    pub span: Option<Span>,
    pub message: String,
}

impl Analysis {
    pub(super) fn apply_acceptances(&mut self) {
        let paths = [self.versions.path.as_str(), self.versions.old_path.as_str()];
        let comments = in_comments(&self.versions.new.tree);
        let in_settings =
            self.policy.settings.acceptances(paths).map(|acceptance| (None, Ok(acceptance.clone())));
        let current: Vec<_> =
            comments.into_iter().map(|(span, read)| (Some(span), read)).chain(in_settings).collect();
        self.remarks.clear();
        if current.is_empty() {
            return;
        }
        // A tool that came from another file may have brought that file's old comments along.
        let mut old_files: Vec<_> = self.comparisons.iter().map(|comparison| &comparison.old.file).collect();
        old_files.sort_by_key(|file| std::sync::Arc::as_ptr(file));
        old_files.dedup_by_key(|file| std::sync::Arc::as_ptr(file));
        let mut committed: Vec<_> =
            old_files.iter().flat_map(|file| in_comments(&file.tree)).map(|(_, read)| read).collect();
        committed.extend(self.policy.baseline.acceptances(paths).cloned().map(Ok));

        let mut surplus: FxHashMap<Result<&Target, &String>, isize> = FxHashMap::default();
        for (read, step) in
            current.iter().map(|entry| (&entry.1, 1)).chain(committed.iter().map(|read| (read, -1)))
        {
            *surplus.entry(read.as_ref().map(|acceptance| &acceptance.target)).or_default() += step;
        }
        let old_reasons: FxHashSet<_> =
            committed.iter().flatten().map(|old| (&old.target, &old.reason)).collect();
        // Of several that name one finding, the one with a reason of its own is the new one.
        let mut fresh: Vec<_> = current.iter().rev().collect();
        fresh.sort_by_key(|(_, read)| {
            read.as_ref().is_ok_and(|a| old_reasons.contains(&(&a.target, &a.reason)))
        });
        fresh.retain(|(_, read)| {
            let left = surplus.entry(read.as_ref().map(|acceptance| &acceptance.target)).or_default();
            *left -= 1;
            *left >= 0
        });

        let reasons: FxHashMap<&Target, &String> = fresh
            .iter()
            .rev()
            .filter_map(|(_, read)| read.as_ref().ok())
            .map(|a| (&a.target, &a.reason))
            .collect();
        for finding in &mut self.findings {
            finding.accepted = reasons.get(&finding.target).map(|&reason| reason.clone());
        }
        let found: FxHashSet<&Target> = self.findings.iter().map(|finding| &finding.target).collect();
        for (span, read) in fresh {
            let message = match read {
                Ok(acceptance) if found.contains(&acceptance.target) => continue,
                Ok(acceptance) => {
                    format!(
                        "the acceptance `{}` matches no change",
                        clip(&acceptance.target.to_string(), 200)
                    )
                }
                Err(error) => error.clone(),
            };
            self.remarks.push(Remark { span: *span, message });
        }
    }
}
