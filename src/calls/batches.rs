//! The records of a JSON log in batches, so that one is parsed on a second thread while the one before is searched.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

use super::Finder;
use super::call::Record;
use super::records::Unreadable;
use crate::limits::STACK_BYTES;
use crate::syntax::{self, Tree};

/// Small enough for its trees to stay in the processor's cache.
const BATCH_BYTES: usize = if cfg!(test) { 1 << 10 } else { 256 << 10 };

/// A record, with the arguments of [`Record::new`].
pub(super) struct Piece {
    pub text: Arc<String>,
    pub lead: usize,
    pub offset: usize,
    pub line: usize,
    /// Whether it could name a tool that is looked for.
    pub may_matter: bool,
    /// `None` until it is parsed, and if it cannot be.
    pub tree: Option<Tree>,
}

impl Piece {
    fn parse(&mut self) {
        self.tree = self.tree.take().or_else(|| syntax::parse_json(self.text.clone()).ok());
    }
}

/// A batch to parse, and one that has been searched. The thread that made a tree drops it, or the two threads
/// would wait for each other's allocator.
type Job = (Vec<Piece>, Vec<Piece>);

fn start_parser() -> Option<(Sender<Job>, Receiver<Job>)> {
    let ((jobs, inbox), (outbox, results)) = (channel::<Job>(), channel());
    let work = move || {
        for (mut fresh, mut searched) in inbox {
            searched.iter_mut().for_each(|piece| piece.tree = None);
            fresh.iter_mut().filter(|piece| piece.may_matter).for_each(Piece::parse);
            _ = outbox.send((fresh, searched));
        }
    };
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(work).ok().map(|_| (jobs, results))
}

pub(super) struct Batches<'f, 'v> {
    finder: &'f mut Finder<'v>,
    pub unreadable: Unreadable,
    /// Started for the first full batch. From then on it has one in hand.
    parser: Option<(Sender<Job>, Receiver<Job>)>,
    open: Vec<Piece>,
    open_bytes: usize,
    searched: Vec<Piece>,
}

impl<'f, 'v> Batches<'f, 'v> {
    pub fn new(finder: &'f mut Finder<'v>) -> Self {
        let unreadable = Unreadable::default();
        Self { finder, unreadable, parser: None, open: Vec::new(), open_bytes: 0, searched: Vec::new() }
    }

    pub fn push(&mut self, piece: Piece) {
        self.open_bytes += piece.text.len() + size_of::<Piece>();
        self.open.push(piece);
        if self.open_bytes < BATCH_BYTES {
            return;
        }
        let (parsed, full) = (self.parsed(), std::mem::take(&mut self.open));
        self.open_bytes = 0;
        self.parser = self.parser.take().or_else(start_parser);
        let Some((jobs, _)) = &self.parser else { return self.search(full) };
        _ = jobs.send((full, std::mem::take(&mut self.searched)));
        self.search(parsed);
    }

    /// Waits for the batch that the parser has in hand.
    fn parsed(&self) -> Vec<Piece> {
        let results = self.parser.as_ref().map(|(_, results)| results);
        results.map_or_else(Vec::new, |results| results.recv().expect("the parser answers each job").0)
    }

    fn search(&mut self, mut batch: Vec<Piece>) {
        for piece in &mut batch {
            if !piece.may_matter && self.finder.may_skip() {
                continue;
            }
            piece.parse();
            match &piece.tree {
                Some(tree) => {
                    self.finder.read(tree, &Record::new(&piece.text, piece.lead, piece.offset, piece.line))
                }
                None => self.unreadable.add(piece.line, 1),
            }
        }
        self.searched = batch;
    }

    pub fn finish(mut self) -> Unreadable {
        for batch in [self.parsed(), std::mem::take(&mut self.open)] {
            self.search(batch);
        }
        self.unreadable
    }
}
