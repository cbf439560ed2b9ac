//! Runs every check on one version of a tool. A fault is a violation before it is compared with the baseline. A row is
//! one thing that some providers refuse, and it applies if the tool is meant for one of them.

use super::fault::Fault;
use super::rows::{ROWS, Row};
use super::written_tool::WrittenTool;
use super::{invalid, schema_refusals, suspect, tool_refusals};

pub fn of_tool<'t>(tool: &WrittenTool<'t>) -> Vec<Fault<'t>> {
    let mut faults = Vec::new();
    invalid::find(tool, &mut faults);
    suspect::find_misspelt_keys(tool, &mut faults);
    suspect::find_refused_defaults(tool, &mut faults);
    for row in ROWS {
        if tool.in_force.refuser(row).is_some() {
            faults.extend(of_row(tool, row));
        }
    }
    faults
}

/// What one row refuses in the tool. The row's limits on a whole list are checked in `totals`.
pub fn of_row<'t>(tool: &WrittenTool<'t>, row: &'static Row) -> Vec<Fault<'t>> {
    let mut faults = Vec::new();
    for &requirement in row.tool {
        tool_refusals::find(tool, requirement, &mut faults);
    }
    for &requirement in row.schema {
        schema_refusals::find(tool, requirement, &mut faults);
    }
    for fault in &mut faults {
        fault.row = Some(row);
    }
    faults
}
