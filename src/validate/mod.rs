//! Judges a call against a tool's schema, and searches for calls that prove a break.

mod export;
mod sampler;
mod strings;
mod validator;
mod variety;
mod witness;

pub use export::input_schema;
pub use validator::{compile, lenient_validator};
pub use witness::Witnesses;
