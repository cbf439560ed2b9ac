//! What a search of the whole repository knows: which files refer to which.

mod referrers;

pub use referrers::Referrers;
