//! A Python MCP server holds one tool under each name. This finds the offers that it drops.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::code::eval::{Evaluator, Value};

#[derive(Clone, Copy)]
struct Holder {
    offer: usize,
    run: usize,
}

#[derive(Default)]
pub struct ServerNames<'a> {
    /// By the identity of the server, and the name.
    holders: RefCell<FxHashMap<(usize, &'a str), Holder>>,
    dropped: RefCell<FxHashSet<usize>>,
}

impl<'a> ServerNames<'a> {
    pub(super) fn add(
        &self,
        evaluator: &Evaluator<'a>,
        server: Value<'a>,
        name: &'a str,
        offer: usize,
        keeps_first: bool,
    ) {
        let Some(server) = server.identity() else { return };
        if !evaluator.surely_runs() {
            return;
        }
        let mut holders = self.holders.borrow_mut();
        // Of two modules that register one name, a program may import either.
        let earlier = holders.get(&(server, name)).filter(|earlier| earlier.run == evaluator.run);
        if let Some(earlier) = earlier {
            self.dropped.borrow_mut().insert(if keeps_first { offer } else { earlier.offer });
            if keeps_first {
                return;
            }
        }
        holders.insert((server, name), Holder { offer, run: evaluator.run });
    }

    pub(super) fn remove(&self, evaluator: &Evaluator<'a>, server: Value<'a>, name: &'a str) {
        if let Some(server) = server.identity()
            && evaluator.surely_runs()
            && let Some(holder) = self.holders.borrow_mut().remove(&(server, name))
        {
            self.dropped.borrow_mut().insert(holder.offer);
        }
    }

    pub fn is_dropped(&self, offer: usize) -> bool {
        self.dropped.borrow().contains(&offer)
    }
}
