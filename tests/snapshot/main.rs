//! `toolwatch snapshot` against mock servers. The stdio mock is a POSIX shell script.
#![cfg(unix)]

mod all;
mod baseline;
mod check;
mod client_configs;
mod failures;
mod files;
mod http;
mod http_mock;
mod project;
mod stored;
mod writing;
