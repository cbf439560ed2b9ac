//! `toolwatch snapshot` against mock servers. The stdio mock is a POSIX shell script.
#![cfg(unix)]

mod all;
mod baseline;
mod check;
mod client_configs;
mod failures;
mod files;
mod handshake;
mod http;
mod http_mock;
mod lists;
mod project;
mod secrets;
mod stored;
mod unrefreshed;
mod writing;
