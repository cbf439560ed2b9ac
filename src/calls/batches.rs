//! The records of a JSON log in batches, so that one is parsed on a second thread while the one before is searched.

use std::sync::Arc;

use super::Finder;
use super::call::Record;
use super::records::Unreadable;
use crate::limits::STACK_BYTES;
use crate::syntax::{self, Tree};

/// Small enough for its trees to stay in the processor's cache.
const BATCH_BYTES: usize = if cfg!(test) { 1 << 10 } else { 512 << 10 };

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
        self.tree = self.tree.take().or_else(|| syntax::parse_shared_json(self.text.clone()).ok());
    }
}

pub(super) struct Batches<'f, 'v> {
    finder: &'f mut Finder<'v>,
    pub unreadable: Unreadable,
    parsed: Vec<Piece>,
    open: Vec<Piece>,
    open_bytes: usize,
}

impl<'f, 'v> Batches<'f, 'v> {
    pub fn new(finder: &'f mut Finder<'v>) -> Self {
        Self {
            finder,
            unreadable: Unreadable::default(),
            parsed: Vec::new(),
            open: Vec::new(),
            open_bytes: 0,
        }
    }

    pub fn push(&mut self, piece: Piece) {
        self.open_bytes += piece.text.len() + size_of::<Piece>();
        self.open.push(piece);
        if self.open_bytes < BATCH_BYTES {
            return;
        }
        let (parsed, mut full) = (std::mem::take(&mut self.parsed), std::mem::take(&mut self.open));
        std::thread::scope(|scope| {
            // Without a thread, each is parsed when it is searched.
            let parse = || full.iter_mut().filter(|piece| piece.may_matter).for_each(Piece::parse);
            let _ = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, parse);
            self.search(parsed);
        });
        (self.parsed, self.open_bytes) = (full, 0);
    }

    fn search(&mut self, batch: Vec<Piece>) {
        for mut piece in batch {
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
    }

    pub fn finish(mut self) -> Unreadable {
        for batch in [std::mem::take(&mut self.parsed), std::mem::take(&mut self.open)] {
            self.search(batch);
        }
        self.unreadable
    }
}
