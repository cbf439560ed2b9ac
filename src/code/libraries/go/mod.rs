//! The JSON Schema of Go's values and types.

mod encoding;
mod invopop_tags;
mod reflection;
mod run_time;
mod tags;

pub use self::encoding::{encode, encode_schema};
pub use self::reflection::{Library, Reflector};
pub use self::run_time::without_run_time_state;
