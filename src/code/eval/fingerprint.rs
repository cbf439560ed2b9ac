//! A hash of how a value is computed. It changes with the code that gives the value, and not with its layout.

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHasher};

use super::value::{Arguments, Data, TermKind, Value};
use super::{At, Evaluator};
use crate::code::ast::Expr;
use crate::text::FileRange;

/// A deeper term is hashed in a walk of its own. Objects and lists twice as deep count by their kind alone.
const MAX_DEPTH: usize = 200;
/// How far functions are followed into the variables that they use.
const MAX_CODE_DEPTH: usize = 3;

/// The state of one walk over a value.
#[derive(Default)]
struct Walk<'a> {
    /// The values whose walks met a term that was too deep, and wait for its hash.
    waiting: Vec<Value<'a>>,
    too_deep: Option<Value<'a>>,
    /// The objects and lists that it is inside, by identity.
    open: Vec<usize>,
    code_depth: usize,
    /// For a walk that leaves conditions out: the hashes of the terms that it has met, by identity.
    of_data: Option<FxHashMap<usize, u64>>,
}

impl Walk<'_> {
    fn known(&self, value: Value<'_>) -> Option<u64> {
        let Data::Unknown(term) = value.data else { return None };
        match &self.of_data {
            Some(terms) => terms.get(&value.identity()?).copied(),
            None => term.fingerprint.get(),
        }
    }

    fn remember(&mut self, value: Value<'_>, hash: u64) {
        let (Data::Unknown(term), Some(identity)) = (value.data, value.identity()) else { return };
        match &mut self.of_data {
            Some(terms) => _ = terms.insert(identity, hash),
            None => term.fingerprint.set(Some(hash)),
        }
    }
}

impl<'a> Evaluator<'a> {
    pub fn fingerprint(&mut self, value: Value<'a>) -> u64 {
        self.hash_at_any_depth(value, Walk::default())
    }

    /// Leaves out the conditions under which the value is made, and what its functions use through others.
    /// In a large program those depend on nearly everything.
    pub fn fingerprint_of_data(&mut self, value: Value<'a>) -> u64 {
        let of_data = Some(FxHashMap::default());
        self.hash_at_any_depth(value, Walk { code_depth: MAX_CODE_DEPTH - 1, of_data, ..Walk::default() })
    }

    /// What stands for an expression that the budget did not reach.
    pub(super) fn unevaluated(&self, expr: &Expr, at: At<'a>) -> Value<'a> {
        let mut hasher = FxHasher::default();
        expr.hash(&mut hasher);
        let hash = Value { data: Data::Number(hasher.finish() as u32 as f64), origin: at };
        self.operation("over the budget", vec![hash], at)
    }

    fn hash_at_any_depth(&mut self, value: Value<'a>, mut walk: Walk<'a>) -> u64 {
        let mut hash = 0;
        walk.waiting.push(value);
        while let Some(&next) = walk.waiting.last() {
            hash = self.hash_of(next, &mut walk);
            match walk.too_deep.take() {
                Some(term) if !self.is_exhausted() => walk.waiting.push(term),
                _ => _ = walk.waiting.pop(),
            }
        }
        hash
    }

    fn hash_of(&mut self, value: Value<'a>, walk: &mut Walk<'a>) -> u64 {
        if let Some(known) = walk.known(value) {
            return known;
        }
        let mut hasher = FxHasher::default();
        std::mem::discriminant(&value.data).hash(&mut hasher);
        let identity = value.identity().unwrap_or(0);
        self.spend(1);
        let is_cycle = identity != 0 && walk.open.contains(&identity);
        if is_cycle || walk.too_deep.is_some() || walk.open.len() >= 2 * MAX_DEPTH || self.is_exhausted() {
            return hasher.finish();
        }
        if walk.open.len() >= MAX_DEPTH && value.as_term().is_some() {
            if !walk.waiting.iter().any(|waiting| waiting.is_same(value)) {
                walk.too_deep = Some(value);
            }
            return hasher.finish();
        }
        walk.open.push(identity);
        for part in self.parts_of(value, &mut hasher, walk) {
            self.hash_of(part, walk).hash(&mut hasher);
        }
        walk.open.pop();
        if walk.too_deep.is_none() {
            walk.remember(value, hasher.finish());
        }
        hasher.finish()
    }

    /// Hashes what the value has of its own, and gives the values inside it.
    fn parts_of(&mut self, value: Value<'a>, hasher: &mut FxHasher, walk: &mut Walk<'a>) -> Vec<Value<'a>> {
        match value.data {
            Data::Undefined | Data::Null | Data::Module(_) => {}
            Data::Bool(flag) => flag.hash(hasher),
            Data::Number(number) => number.to_bits().hash(hasher),
            Data::Text(text) => text.hash(hasher),
            Data::External(external) => (external.package, external.name()).hash(hasher),
            Data::List(list) if walk.of_data.is_some() => return list.items.borrow().clone(),
            Data::Choice(choice) if walk.of_data.is_some() => return choice.options.clone(),
            Data::List(list) => return [list.items.borrow().as_slice(), &list.conditions.borrow()].concat(),
            Data::Object(object) => {
                let mut parts = object.unknown_entries.borrow().clone();
                for (key, entry) in object.to_vec() {
                    key.hash(hasher);
                    parts.push(entry.value);
                }
                return parts;
            }
            Data::Choice(choice) => return [&choice.options[..], &[choice.condition]].concat(),
            Data::Function(function) => {
                (&function.code.parameters, &function.code.body).hash(hasher);
                self.hash_variables(function.range, function.scope, hasher, walk);
            }
            Data::Class(class) => {
                (&class.code.bases, &class.code.members).hash(hasher);
                self.hash_variables(class.range, class.scope.parent.unwrap_or(class.scope), hasher, walk);
            }
            Data::Unknown(term) => return self.parts_of_term(&term.kind, hasher),
        }
        Vec::new()
    }

    fn parts_of_term(&self, term: &TermKind<'a>, hasher: &mut FxHasher) -> Vec<Value<'a>> {
        std::mem::discriminant(term).hash(hasher);
        match term {
            TermKind::Call(callee, Arguments { positional, keywords, unknown_keywords }) => {
                let mut keywords = keywords.clone();
                keywords.sort_by_key(|(name, _)| *name);
                let mut parts = [&[*callee], &positional[..], unknown_keywords.as_slice()].concat();
                for (name, entry) in keywords {
                    name.hash(hasher);
                    parts.push(entry.value);
                }
                parts
            }
            TermKind::Attribute(of, name) => {
                name.hash(hasher);
                // An unknown attribute of a settings object does not depend on the object's other attributes.
                match of.as_object() {
                    Some(object) => object.unknown_entries.borrow().clone(),
                    None => vec![*of],
                }
            }
            TermKind::Index(of, index) => vec![*of, *index],
            TermKind::Template(parts) => parts.clone(),
            TermKind::Spread(collection) => vec![*collection],
            TermKind::Parameter(..) => Vec::new(),
            TermKind::Operation(name, operands) => {
                name.hash(hasher);
                operands.clone()
            }
        }
    }

    /// The values of the outer variables that the code in `range` uses.
    fn hash_variables(
        &mut self,
        range: FileRange,
        scope: &'a super::Scope<'a>,
        hasher: &mut FxHasher,
        walk: &mut Walk<'a>,
    ) {
        if walk.code_depth >= MAX_CODE_DEPTH {
            return;
        }
        let mut names: Vec<&'a str> = scope.module.names_used_in(range.span).collect();
        names.sort_unstable();
        names.dedup();
        walk.code_depth += 1;
        let at = self.origin(range);
        for name in names {
            let value = self.look_up(name, scope, at);
            self.hash_of(value, walk).hash(hasher);
        }
        walk.code_depth -= 1;
    }
}
