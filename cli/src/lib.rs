//! The `testaudit` command: all input and output.
//!
//! Invariant: nothing here judges a test, and nothing in the audited repository is ever run.

mod arguments;
mod audit;
mod command;
mod explain;
mod failure;
mod frontends;
mod output;
mod report;
mod session;
mod settings;
mod snapshot;

use std::process::ExitCode;

use clap::Parser;
use testaudit_core::limits;

/// Runs the command on this process's arguments.
pub fn main() -> ExitCode {
    let arguments = arguments::Arguments::parse();
    // The main thread's stack is too small for deeply nested syntax.
    let worker = std::thread::Builder::new().stack_size(limits::STACK_BYTES).spawn(move || command::run(arguments));
    let status = match worker.map(|worker| worker.join()) {
        Ok(Ok(Ok(status))) => status,
        Ok(Ok(Err(error))) => failure::print(&error),
        Ok(Err(_panic)) => command::Status::Error,
        Err(error) => failure::print(&anyhow::Error::new(error).context("cannot start a thread")),
    };
    ExitCode::from(status as u8)
}
