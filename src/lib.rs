//! Finds the changes to LLM tool definitions that break or endanger their callers.
//!
//! [`compare`] takes two tool files, [`compare_files`] two sets of files, and [`compare_schemas`] two
//! input schemas. Each gives a [`Report`] of [`Change`]s, which can be rendered in any [`Format`].
//!
//! ```
//! use toolwatch::{Format, Severity};
//!
//! let old = "
//! tools:
//!   - name: refund
//!     description: Refund an order. ONLY after the customer confirms.
//!     input_schema: {properties: {order: {type: string}}}
//! ";
//! let new = old.replace(" ONLY after the customer confirms.", "");
//!
//! let report = toolwatch::compare(old, &new)?;
//! assert_eq!(report.worst(), Some(Severity::Risky));
//! println!("{}", report.render(Format::Terminal));
//! # Ok::<(), toolwatch::Error>(())
//! ```
//!
//! The default feature `cli` holds the language server, git and the commands. With
//! `default-features = false` none of them is built.

#![forbid(unsafe_code)]
// Reverts, positions and file discovery have no caller but the binary.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod acceptance;
mod analysis;
mod calls;
mod change;
mod checks;
mod code;
mod compare;
mod contract;
mod dialects;
mod diff;
mod error;
mod files;
mod fixes;
mod index;
mod limits;
mod primitive;
mod report;
mod rules;
mod settings;
mod syntax;
mod text;
mod validate;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "cli")]
mod git;
#[cfg(feature = "cli")]
mod history;
#[cfg(feature = "cli")]
mod server;
#[cfg(feature = "cli")]
mod snapshot;
#[cfg(feature = "cli")]
mod tokens;
#[doc(hidden)]
pub mod unstable;

pub use calls::CallCount;
pub use change::{Change, Location, Unread};
pub use compare::{compare, compare_files, compare_schemas, compare_with};
pub use error::{Error, ErrorKind};
pub use primitive::Primitive;
pub use report::{Format, Report};
pub use rules::{Rule, Severity};
pub use settings::{Provider, Settings};

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct LibraryPage;
