pub mod contract;
pub mod dialects;
pub mod diff;
pub mod error;
pub mod limits;
pub mod rules;
pub mod syntax;
pub mod text;
