//! Reviews the revisions of one document, and keeps what the next can use again.

use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;

use super::buffer::Buffer;
use super::document::Document;
use super::pending_edits::PendingEdits;
use super::project::{Project, RETRY_AFTER, Standing};
use super::review::Review;
use super::session::Session;
use crate::analysis::{Neighbours, Reading, Source, Versions, analyse};
use crate::error::Error;
use crate::git::Entry;
use crate::settings::Settings;

/// The baseline's copy of the file.
struct Origin {
    path: String,
    entry: Entry,
    source: Arc<Source>,
}

struct Lookup {
    standing: Arc<Standing>,
    origin: Result<Option<Arc<Origin>>, Error>,
    /// Whether it was looked for under another name too.
    is_thorough: bool,
    at: Instant,
}

#[derive(Default)]
pub(super) struct Reviewer {
    lookup: Option<Lookup>,
    /// The last text that could be compared, and the edits since.
    last_good: Option<Arc<Source>>,
    pending_edits: PendingEdits,
}

/// The changed files beside `path`: open ones as the editor has them, and the others as they are on disk.
pub(super) fn neighbours(
    session: &Session,
    project: &Project,
    standing: &Arc<Standing>,
    path: &str,
) -> Neighbours {
    let reviews = session.open_documents().into_iter().filter_map(|document| document.last_review());
    let open: Vec<Arc<Review>> = reviews.filter(|review| review.is_in(&project.root)).collect();
    let is_open = |other: &str| open.iter().any(|review| review.path == other && review.versions.is_some());
    let survey = project.surveyor.prompt(standing);
    let on_disk = survey.files.iter().flatten().filter(|file| file.path != path && !is_open(&file.path));
    let on_disk = on_disk.filter_map(|file| match file.reading() {
        Reading::Ready(versions) => Some(versions),
        _ => None,
    });
    let in_editor =
        open.iter().filter(|review| review.path != path).filter_map(|review| review.versions.clone());
    Neighbours::of(&on_disk.chain(in_editor).collect::<Vec<Versions>>(), true)
}

impl Reviewer {
    pub fn review(
        &mut self,
        session: &Session,
        document: &Document,
        buffer: Buffer,
        edits: PendingEdits,
    ) -> Review {
        self.pending_edits.append(edits);
        let mut review = Review::quiet(buffer);
        let Some(real) = document.real_path() else { return review };
        let Some(project) = session.project_of(&real) else { return review };
        let standing = session.standing(&project);
        review.standing = Some(standing.clone());
        review.path = project.relative(&real);
        let source = Arc::new(Source::new(review.buffer.text(), &review.path));
        #[cfg(test)]
        super::tests::panic_if_asked(source.text());
        if document.is_settings() {
            review.error = Settings::parse(source.text()).err();
        } else if !standing.policy.settings.excludes(&review.path) {
            let path = review.path.clone();
            let neighbours = || Arc::new(neighbours(session, &project, &standing, &path));
            // Source code has signs of tools and does not parse, so in other languages a side must parse.
            let is_ours =
                |side: &Source| if document.is_data { side.is_tool_file() } else { side.has_tools() };
            match self.origin(&project, &standing, &path, &source) {
                Err(error) => review.error = Some(Error { line: None, ..error }).filter(|_| is_ours(&source)),
                Ok(None) if source.has_tools() => {
                    review.versions = Some(Versions::new(&path, None, source.parsed().ok()));
                    review.has_strays = true;
                }
                Ok(Some(origin)) if is_ours(&origin.source) || is_ours(&source) => {
                    self.compare(&mut review, &origin, source, &standing, &neighbours);
                }
                Ok(_) => {}
            }
        }
        review
    }

    fn compare(
        &mut self,
        review: &mut Review,
        origin: &Origin,
        source: Arc<Source>,
        standing: &Standing,
        neighbours: &dyn Fn() -> Arc<Neighbours>,
    ) {
        let label = review.labels().0;
        let compare =
            |new: &Source| match Reading::of([&origin.path, &review.path], Some(&origin.source), Some(new)) {
                Reading::NoTools => Ok(None),
                Reading::Ready(versions) => analyse(versions, &standing.policy, neighbours).map(Some),
                Reading::Bad(error) => Err(error),
                Reading::BadBaseline(error, _) => {
                    Err(Error::new(error.kind, error.to_string()).in_baseline(&label))
                }
            };
        let analysis = match compare(&source) {
            Ok(analysis) => {
                (self.last_good, self.pending_edits) = (Some(source), PendingEdits::default());
                analysis
            }
            // The earlier text is compared afresh, since the baseline may have moved meanwhile.
            Err(error) => {
                review.error = Some(error);
                self.last_good.as_ref().and_then(|earlier| {
                    review.pending_edits = Some(self.pending_edits.between(earlier.text(), source.text()));
                    compare(earlier).ok().flatten()
                })
            }
        };
        review.old_path = Some(origin.path.clone());
        review.versions = analysis.as_ref().map(|analysis| analysis.versions.clone());
        review.has_strays = analysis.as_ref().is_some_and(|analysis| analysis.neighbours.is_some());
        review.analysis = analysis.map(Mutex::new);
    }

    /// `None` for a new file.
    fn origin(
        &mut self,
        project: &Project,
        standing: &Arc<Standing>,
        path: &str,
        buffer: &Source,
    ) -> Result<Option<Arc<Origin>>, Error> {
        let holds = |lookup: &&Lookup| {
            Arc::ptr_eq(&lookup.standing, standing)
                && match lookup.origin {
                    Ok(Some(_)) => true,
                    Ok(None) => lookup.is_thorough || !buffer.is_tool_file(),
                    Err(_) => lookup.at.elapsed() < RETRY_AFTER,
                }
        };
        if let Some(lookup) = self.lookup.as_ref().filter(holds) {
            return lookup.origin.clone();
        }
        let known = self.lookup.take().and_then(|lookup| lookup.origin.ok().flatten());
        let mut is_thorough = false;
        let origin = standing.git.as_ref().map_err(Error::clone).and_then(|(repo, baseline)| {
            let commit = baseline.commit.as_deref();
            let (mut old_path, mut entry) = (path.to_owned(), repo.entry(commit, path)?);
            if entry.is_none() && commit.is_some() && buffer.is_tool_file() {
                is_thorough = true;
                let survey = project.surveyor.fresh(standing);
                let renamed =
                    survey.files.as_ref().map_err(Error::clone)?.iter().find(|file| file.path == path);
                old_path = renamed.map_or(old_path, |file| file.old_path.clone());
                entry = repo.entry(commit, &old_path)?;
            }
            let Some(entry) = entry else { return Ok(None) };
            // Most commits leave this file alone, and its parse stays good.
            if let Some(same) =
                known.filter(|known| known.entry == entry && known.path == old_path && !entry.is_link)
            {
                return Ok(Some(same));
            }
            let source = repo.source(commit, &old_path, &entry)?;
            Ok(source.map(|source| Arc::new(Origin { path: old_path, entry, source: Arc::new(source) })))
        });
        let is_thorough =
            is_thorough || standing.baseline().is_some_and(|baseline| baseline.commit.is_none());
        self.lookup = Some(Lookup {
            standing: standing.clone(),
            origin: origin.clone(),
            is_thorough,
            at: Instant::now(),
        });
        origin
    }
}
