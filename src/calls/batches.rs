//! The records of a JSON log in batches, so that one is parsed on a second thread while the one before is searched.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

use super::Finder;
use super::position::Record;
use super::records::UnreadableLines;
use crate::limits::STACK_BYTES;
use crate::syntax::{self, Tree};

/// Small enough for its trees to stay in the processor's cache.
const BATCH_BYTES: usize = if cfg!(test) { 1 << 10 } else { 256 << 10 };

/// A record, with the arguments of [`Record::new`].
pub(super) struct Piece {
    pub text: Arc<String>,
    pub prefix_len: usize,
    pub offset: usize,
    pub line: usize,
    /// Whether it could name a tool that is looked for.
    pub may_matter: bool,
    /// `None` until it is parsed, and if it cannot be.
    pub tree: Option<Tree>,
}

impl Piece {
    fn parse(&mut self) {
        if self.tree.is_none() {
            self.tree = syntax::parse_json(self.text.clone()).ok();
        }
    }
}

struct ParserJob {
    to_parse: Vec<Piece>,
    /// The thread that made a tree also frees it, or the two threads would wait for each other's allocator.
    to_free: Vec<Piece>,
}

/// The second thread, which gives each job back when it is done.
struct Parser {
    jobs: Sender<ParserJob>,
    results: Receiver<ParserJob>,
}

impl Parser {
    fn start() -> Option<Self> {
        let (jobs, inbox) = channel::<ParserJob>();
        let (outbox, results) = channel();
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
            for mut job in inbox {
                job.to_free.iter_mut().for_each(|piece| piece.tree = None);
                job.to_parse.iter_mut().filter(|piece| piece.may_matter).for_each(Piece::parse);
                let _ = outbox.send(job);
            }
        });
        thread.is_ok().then_some(Self { jobs, results })
    }
}

pub(super) struct Batches<'f, 'v> {
    finder: &'f mut Finder<'v>,
    pub unreadable: UnreadableLines,
    /// Started for the first full batch. From then on it has one in hand.
    parser: Option<Parser>,
    /// The batch that is being filled.
    open: Vec<Piece>,
    open_bytes: usize,
    /// The last batch that was searched, for the parser to free.
    searched: Vec<Piece>,
}

impl<'f, 'v> Batches<'f, 'v> {
    pub fn new(finder: &'f mut Finder<'v>) -> Self {
        let unreadable = UnreadableLines::default();
        Self { finder, unreadable, parser: None, open: Vec::new(), open_bytes: 0, searched: Vec::new() }
    }

    pub fn push(&mut self, piece: Piece) {
        self.open_bytes += piece.text.len() + size_of::<Piece>();
        self.open.push(piece);
        if self.open_bytes < BATCH_BYTES {
            return;
        }
        let parsed = self.wait_for_parser();
        let full = std::mem::take(&mut self.open);
        self.open_bytes = 0;
        if self.parser.is_none() {
            self.parser = Parser::start();
        }
        let Some(parser) = &self.parser else { return self.search(full) };
        let _ = parser.jobs.send(ParserJob { to_parse: full, to_free: std::mem::take(&mut self.searched) });
        self.search(parsed);
    }

    /// The batch that the parser has in hand, if there is a parser.
    fn wait_for_parser(&self) -> Vec<Piece> {
        match &self.parser {
            Some(parser) => parser.results.recv().expect("the parser answers each job").to_parse,
            None => Vec::new(),
        }
    }

    fn search(&mut self, mut batch: Vec<Piece>) {
        for piece in &mut batch {
            if !piece.may_matter && self.finder.may_skip() {
                continue;
            }
            piece.parse();
            match &piece.tree {
                Some(tree) => self
                    .finder
                    .read(tree, &Record::new(&piece.text, piece.prefix_len, piece.offset, piece.line)),
                None => self.unreadable.add(piece.line, 1),
            }
        }
        self.searched = batch;
    }

    pub fn finish(mut self) -> UnreadableLines {
        for batch in [self.wait_for_parser(), std::mem::take(&mut self.open)] {
            self.search(batch);
        }
        self.unreadable
    }
}
