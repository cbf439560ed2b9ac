//! A tool as it is written. A provider sees the text of a schema, and not the normal form that the diff compares.

use rustc_hash::FxHashMap;

use super::fault::Fault;
use super::in_force::InForce;
use super::keywords::is_placeholder;
use super::subschema::{Subschema, Target};
use super::subschemas::Subschemas;
use crate::contract::Contract;
use crate::dialects::Tool;
use crate::diff::{Side, Step};
use crate::syntax::{Node, NodeId};

pub struct WrittenTool<'t> {
    pub side: &'t Side,
    pub tool: Tool,
    pub in_force: InForce,
    /// Empty where the dialect has its own syntax, since the framework then writes the schema.
    pub schemas: Subschemas<'t>,
}

impl<'t> WrittenTool<'t> {
    pub fn new(side: &'t Side, tool: Tool, in_force: InForce) -> Self {
        let contract = side.contract(&tool);
        let input = input_node(side, &tool, &contract);
        let output = match (input, contract.output) {
            (Some(_), Some(output)) => side.schemas.get(output).node.map(|id| side.node(id)),
            _ => None,
        };
        Self { side, tool, in_force, schemas: Subschemas::new(&side.schemas.refs, input, output) }
    }

    pub fn body(&self) -> Node<'t> {
        self.side.node(self.tool.body)
    }

    pub fn name(&self) -> Node<'t> {
        self.side.node(self.tool.name)
    }

    /// The root of the input, if the file shows all of it.
    pub fn input_root(&self) -> Option<&Subschema<'t>> {
        self.visible_root(self.schemas.input?)
    }

    /// The root of the output, if the file shows all of it.
    pub fn output_root(&self) -> Option<&Subschema<'t>> {
        self.visible_root(self.schemas.output?)
    }

    fn visible_root(&self, index: usize) -> Option<&Subschema<'t>> {
        let root = &self.schemas.all[index];
        let stays_inside =
            root.reference.is_none_or(|reference| matches!(reference.target, Target::Inside(_)));
        (root.is_known() && stays_inside).then_some(root)
    }

    /// Whether the file shows that the root of the input does not have `type: object`.
    pub fn input_lacks_object_type(&self) -> bool {
        let Some(root) = self.input_root() else { return false };
        root.get("type").is_none_or(|name| name.as_str() != Some("object") && !is_placeholder(name))
    }

    /// The path to a fault. A parameter that is in `names` goes by the name that it has there.
    pub fn path_to(&self, fault: &Fault<'t>, names: &FxHashMap<NodeId, &str>) -> Vec<Step> {
        let mut steps = match fault.subschema {
            Some(index) => self.schemas.path_to(index, names),
            None => Vec::new(),
        };
        steps.extend(fault.name.clone().map(Step::Name));
        steps
    }
}

fn input_node<'t>(side: &'t Side, tool: &Tool, contract: &Contract) -> Option<Node<'t>> {
    if let Some(id) = contract.input_node {
        return Some(side.node(id));
    }
    // `parameters: {type: string}` is not read as the tool's schema, and is sent all the same.
    let root = side.node(tool.body).map("parameters")?;
    let is_mistyped = root.str("type").is_some() && side.schemas.get(contract.input).parameters().is_empty();
    is_mistyped.then_some(root)
}
