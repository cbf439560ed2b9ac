//! What a comparison finds.

use std::fmt::Write;
use std::sync::Arc;

use serde_json::{Map, Value};

use crate::contract::{Property, SchemaId, Shape};
use crate::dialects::Tool;
use crate::primitive::Primitive;
use crate::rules::Rule;
use crate::syntax::{Node, NodeId};
use crate::text::{FileRange, clip};

/// From a value to one inside it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// A parameter, by its old name.
    Name(String),
    /// Any item of an array, after those that have a schema by position.
    Items,
    Index(usize),
    /// The value of any key that is not declared.
    Rest,
}

/// A step on the way to a difference, and the pair of schemas that it leads to.
#[derive(Clone, Debug)]
pub struct PathSegment {
    /// `None` for the root. Else the step, and the old shape that it is taken in.
    pub step: Option<(Step, Arc<Shape>)>,
    pub old: SchemaId,
    pub new: SchemaId,
}

/// What a fact's summary is made from. It lacks the path, which differs for each use of a shared definition.
#[derive(Clone, Debug, PartialEq)]
pub enum Wording {
    /// Follows "parameter `a.b`".
    Subject(String),
    /// Follows "description of `a.b`".
    Description(String),
    /// The parameter has a new name.
    Renamed {
        to: String,
        /// The old name, if `required` still lists it.
        still_required: Option<String>,
    },
    /// These annotations, such as `title`, were edited.
    Metadata(Vec<String>),
    /// A summary that needs no path.
    Whole(String),
    /// Several facts that are reported as one finding. The first gives the subject.
    Joined(Vec<Wording>),
}

impl Wording {
    /// Adds what another fact about the same subject says, unless that is said already.
    pub fn join(&mut self, other: Wording) {
        match self {
            Self::Joined(parts) if parts.contains(&other) => {}
            Self::Joined(parts) => parts.push(other),
            _ if *self == other => {}
            _ => *self = Self::Joined(vec![self.clone(), other]),
        }
    }

    /// The words that follow the subject.
    fn predicate(&self) -> String {
        /// No further part is added to a text of this length.
        const FULL_BYTES: usize = 200;
        match self {
            Self::Subject(text) | Self::Description(text) | Self::Whole(text) => text.clone(),
            Self::Renamed { to, still_required: None } => format!("→ `{}`", clip(to, 200)),
            Self::Renamed { to, still_required: Some(old) } => {
                format!("→ `{}` (`required` still lists `{}`)", clip(to, 200), clip(old, 200))
            }
            Self::Metadata(keys) => metadata_edit_text(keys),
            Self::Joined(parts) => {
                let mut text = parts[0].predicate();
                for part in &parts[1..] {
                    if text.len() < FULL_BYTES {
                        text += &format!("; {}", part.predicate());
                    }
                }
                text
            }
        }
    }
}

/// `metadata edited: title, examples`.
pub fn metadata_edit_text(keys: &[String]) -> String {
    let named: Vec<String> = keys.iter().take(4).map(|key| clip(key, 40)).collect();
    format!("metadata edited: {}", named.join(", "))
}

/// The mappings on each side that state a schema, in the same order where they can be.
#[derive(Clone, Debug, Default)]
pub struct Holders {
    pub old: Vec<NodeId>,
    pub new: Vec<NodeId>,
}

impl Holders {
    pub fn of(old: &Shape, new: &Shape) -> Self {
        Self { old: old.sources.clone(), new: new.sources.clone() }
    }

    /// The old mapping that holds `node`, and the new one that stands for it.
    pub fn around<'o, 'n>(&self, node: Node<'o>, new: &'n super::Side) -> Option<(Node<'o>, Node<'n>)> {
        for outer in node.ancestors() {
            for (index, &holder) in self.old.iter().enumerate() {
                let Some(counterpart) = self.new_counterpart(index).map(|id| new.node(id)) else { continue };
                if holder == outer.id {
                    return Some((outer, counterpart));
                }
                // The holder may take `node` from another mapping, through `<<`.
                if holder.file == node.file()
                    && let Some(nth) =
                        node.tree.node(holder).merge_sources().iter().position(|&map| map == outer)
                {
                    return Some((
                        outer,
                        counterpart.merge_sources().get(nth).copied().unwrap_or(counterpart),
                    ));
                }
            }
        }
        None
    }

    /// The new mapping for the old one at `index`. If their numbers differ, as when a `$ref` was written out, the
    /// outermost of several stays the outermost, and any other becomes the innermost.
    fn new_counterpart(&self, index: usize) -> Option<NodeId> {
        if self.old.len() == self.new.len() || (index == 0 && self.old.len() > 1) {
            self.new.get(index).copied()
        } else {
            self.new.last().copied()
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParamEdit {
    Removed,
    Added,
    Renamed,
    Required,
}

/// Which nodes make a difference: what a revert has to put right.
#[derive(Clone, Debug)]
pub enum Undo {
    /// These entries, matched by key, differ.
    Entries {
        old: Vec<NodeId>,
        new: Vec<NodeId>,
        holders: Holders,
    },
    /// These items are missing from the list `into`, and those should not be there.
    Items {
        lost: Vec<NodeId>,
        gained: Vec<NodeId>,
        into: Option<NodeId>,
    },
    /// The schema is arranged in another way, as a union for instance, so it can only be put back as a whole.
    Layout,
    Param {
        edit: ParamEdit,
        old: Option<Box<Property>>,
        new: Option<Box<Property>>,
        shapes: [Arc<Shape>; 2],
    },
    /// This scalar of the new side should have this text.
    Text {
        node: NodeId,
        value: String,
    },
    ToolGone,
    ToolNew,
    ToolName,
    /// It stands in another collection of its file.
    ToolMoved,
    /// A reference to tools in another file came, went or leads elsewhere.
    Reference {
        old: Option<NodeId>,
        new: Option<NodeId>,
    },
}

/// A difference at one level of a schema, or of a tool.
#[derive(Clone, Debug)]
pub struct Fact {
    pub rule: Rule,
    /// The child that it is about, if not the schema itself.
    pub step: Option<Step>,
    pub wording: Wording,
    pub note: Option<String>,
    pub before: Value,
    pub after: Value,
    pub details: Map<String, Value>,
    /// Where to point in the new text. `None` means the nearest thing that is left.
    pub at: Option<FileRange>,
    /// The old node that changed. With `at`, it tells one edit from another.
    pub origin: Option<NodeId>,
    pub undo: Vec<Undo>,
    /// The old and new shape that it was found in.
    pub shapes: Option<[Arc<Shape>; 2]>,
    /// Whether it also lets in values that were kept out.
    pub loosens: bool,
    /// A value that is known to be refused because of it, for the witness.
    pub example: Option<Value>,
}

impl Fact {
    pub fn new(rule: Rule, wording: Wording) -> Self {
        Self {
            rule,
            step: None,
            wording,
            note: None,
            before: Value::Null,
            after: Value::Null,
            details: Map::new(),
            at: None,
            origin: None,
            undo: Vec::new(),
            shapes: None,
            loosens: false,
            example: None,
        }
    }

    /// A fact whose summary is its subject followed by `predicate`: "parameter `a`" and "is now required".
    pub fn says(rule: Rule, predicate: impl Into<String>) -> Self {
        Self::new(rule, Wording::Subject(predicate.into()))
    }

    /// Whether a fact about limits is about this keyword. Its values map each changed keyword to its value.
    pub fn changes_keyword(&self, keyword: &str) -> bool {
        self.before.get(keyword).is_some() || self.after.get(keyword).is_some()
    }

    pub fn values(self, before: impl Into<Value>, after: impl Into<Value>) -> Self {
        Self { before: before.into(), after: after.into(), ..self }
    }

    pub fn detail(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.details.insert(key.to_owned(), value.into());
        self
    }

    pub fn undone_by(mut self, undo: Undo) -> Self {
        self.undo.push(undo);
        self
    }
}

/// A fact, placed in its tool.
#[derive(Clone)]
pub struct Difference {
    pub old_tool: Option<Tool>,
    pub new_tool: Option<Tool>,
    pub fact: Arc<Fact>,
    /// From the root of the schema to the one that the fact was found in. Empty for the tool itself.
    pub path: Vec<PathSegment>,
    pub in_output: bool,
}

impl Difference {
    pub fn of_tool(old_tool: Option<Tool>, new_tool: Option<Tool>, fact: Fact) -> Self {
        Self { old_tool, new_tool, fact: Arc::new(fact), path: Vec::new(), in_output: false }
    }

    pub fn primitive(&self) -> Primitive {
        self.old_tool.or(self.new_tool).map_or(Primitive::Tool, |tool| tool.primitive)
    }

    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.path.iter().filter_map(|segment| Some(&segment.step.as_ref()?.0)).chain(&self.fact.step)
    }

    /// The dotted path, or `None` for the tool and the root of its schema.
    pub fn param(&self) -> Option<String> {
        self.steps().next().map(|_| dotted(self.steps()))
    }

    /// The path of the object that holds the parameter.
    pub fn parent_path(&self) -> String {
        dotted(self.steps().take(self.steps().count().saturating_sub(1)))
    }

    pub fn summary(&self) -> String {
        let param = self.param().map(|param| clip(&param, 200));
        let subject = match (&param, self.in_output) {
            (Some(param), false) => format!("parameter `{param}`"),
            (Some(param), true) => format!("output `{param}`"),
            (None, true) => "output".to_owned(),
            (None, false) if self.path.is_empty() => self.primitive().noun().to_owned(),
            (None, false) => "input".to_owned(),
        };
        let predicate = self.fact.wording.predicate();
        let first = match &self.fact.wording {
            Wording::Joined(parts) => &parts[0],
            single => single,
        };
        match (first, &param) {
            (Wording::Whole(_), _) => predicate,
            (Wording::Subject(_) | Wording::Metadata(_) | Wording::Joined(_), _) => {
                format!("{subject} {predicate}")
            }
            (Wording::Description(_), Some(param)) if !self.in_output => {
                format!("description of `{param}` {predicate}")
            }
            (Wording::Description(_), _) if self.path.is_empty() => format!("description {predicate}"),
            (Wording::Description(_), _) => format!("description of the {subject} {predicate}"),
            (Wording::Renamed { .. }, _) => {
                format!("parameter renamed `{}` {predicate}", param.as_deref().unwrap_or(""))
            }
        }
    }
}

/// The steps as a path, such as `files[].name`.
pub fn dotted<'a>(steps: impl Iterator<Item = &'a Step>) -> String {
    let mut path = String::new();
    for (index, step) in steps.enumerate() {
        let dot = if index == 0 { "" } else { "." };
        // Writing to a string cannot fail.
        let _ = match step {
            Step::Name(name) => write!(path, "{dot}{name}"),
            Step::Items => write!(path, "[]"),
            Step::Index(position) => write!(path, "[{position}]"),
            Step::Rest => write!(path, "{dot}*"),
        };
    }
    path
}
