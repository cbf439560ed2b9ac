//! `toolwatch explain`.

use super::{Status, output};
use crate::error::Error;
use crate::report::rule_text;

#[derive(clap::Args)]
pub(super) struct Args {
    /// A rule, such as param-renamed
    rule: Option<String>,
}

pub(super) fn run(args: &Args) -> Result<Status, Error> {
    let rule = args.rule.as_deref().map(str::parse).transpose()?;
    output::print(&rule.map_or_else(rule_text::listing, rule_text::explanation)).map(|()| Status::Passed)
}
