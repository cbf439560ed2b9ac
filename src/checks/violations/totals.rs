//! Limits on one list of tools, which stands for a request.

use rustc_hash::FxHashMap;

use super::fault::Fault;
use super::rows::{ROWS, Row};
use super::subject::{InForce, Subject};
use crate::dialects::Tool;
use crate::diff::Side;
use crate::syntax::NodeId;

#[derive(Clone, Copy, PartialEq)]
pub enum Counted {
    Tools,
    StrictTools,
    OptionalParameters,
    Unions,
}

/// The list or map that holds a tool, and the alias through which that copy of it is reached.
pub type ListId = (Option<NodeId>, Option<NodeId>);

pub fn list_of(side: &Side, tool: &Tool) -> ListId {
    (side.node(tool.entry).parent().map(|list| list.id), (tool.via != tool.entry).then_some(tool.via))
}

/// The tool at which a list's running total first passes a limit.
pub struct Crossing {
    pub row: &'static Row,
    pub counted: Counted,
    most: usize,
    pub list: ListId,
    pub tool: Tool,
}

impl Counted {
    fn in_tool(self, side: &Side, tool: Tool, in_force: InForce) -> usize {
        if matches!(self, Self::Tools | Self::StrictTools) {
            return 1;
        }
        let subject = Subject::new(side, tool, in_force);
        let count = subject.outline.of(false).map(|(index, place)| match self {
            Self::OptionalParameters => subject.optional_properties(index).count(),
            _ => usize::from(
                place.via == "properties"
                    && (place.has("anyOf") || place.get("type").is_some_and(|types| types.is_list())),
            ),
        });
        count.sum()
    }
}

impl Crossing {
    pub fn fault<'t>(&self, subject: &Subject<'t>) -> Fault<'t> {
        let noun = match self.counted {
            Counted::Tools => "tools",
            Counted::StrictTools => "strict tools",
            Counted::OptionalParameters => "optional parameters in strict tools",
            Counted::Unions => "parameters with a union in strict tools",
        };
        let problem = format!("with this tool, the list has more than {} {noun}", self.most);
        Fault { row: Some(self.row), ..Fault::on(subject.body(), "", problem).pointing_at(subject.name()) }
    }
}

pub fn crossings(side: &Side, in_force: impl Fn(&Tool) -> InForce) -> Vec<Crossing> {
    let sent = Vec::from_iter(
        side.file.tools.iter().map(|tool| (*tool, in_force(tool))).filter(|sent| !sent.1.is_empty()),
    );
    let mut found = Vec::new();
    for row in ROWS {
        for &(counted, most) in row.totals {
            let mut totals: FxHashMap<ListId, usize> = FxHashMap::default();
            for &(tool, in_force) in sent.iter().filter(|(_, in_force)| in_force.refuser(row).is_some()) {
                let list = list_of(side, &tool);
                let total = totals.entry(list).or_default();
                if *total <= most {
                    *total += counted.in_tool(side, tool, in_force);
                    found.extend((*total > most).then_some(Crossing { row, counted, most, list, tool }));
                }
            }
        }
    }
    found
}
