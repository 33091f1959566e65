//! The `testaudit` command: all input and output.
//!
//! The library exists for the command and its tests, and has no stable API.
//!
//! Invariant: nothing here judges a test, and nothing in the audited repository is ever run.

mod arguments;
mod baseline;
mod cache;
mod command;
mod explain;
mod failure;
mod files;
mod fix;
mod frontends;
#[cfg(test)]
mod fuzz;
mod git;
mod hook;
mod limits;
mod output;
mod plugins;
mod progress;
mod recognizer;
mod report;
mod root;
#[cfg(test)]
mod schemas;
mod session;
mod settings;
mod snapshot;
mod status;
mod text;
mod watchdog;

use std::process::ExitCode;

use clap::Parser;

use crate::status::Status;

/// Runs the command on this process's arguments.
#[doc(hidden)]
pub fn main() -> ExitCode {
    let arguments = arguments::Arguments::parse();
    let outcome = watchdog::supervise(limits::PATIENCE, move || command::run(&arguments));
    ExitCode::from(outcome.flatten().inspect_err(failure::print).unwrap_or(Status::Error) as u8)
}
