//! `toolwatch snapshot` against mock servers. The stdio mock is a POSIX shell script.
#![cfg(unix)]

mod check;
mod failures;
mod files;
mod http;
mod http_mock;
mod project;
mod stored;
mod writing;
