//! Errors that end the run: each names the cause and the way out.

use std::fmt;

use anstyle::{AnsiColor, Style};

use crate::output;
use crate::text::plain;

#[derive(Debug)]
struct Failure {
    cause: String,
    help: String,
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.cause)
    }
}

impl std::error::Error for Failure {}

/// An error that prints as `error: cause` and `help: help`.
pub(crate) fn failure(cause: impl Into<String>, help: impl Into<String>) -> anyhow::Error {
    Failure { cause: cause.into(), help: help.into() }.into()
}

pub(crate) fn print(error: &anyhow::Error) {
    say("error", AnsiColor::Red, &format!("{error:#}"));
    if let Some(failure) = error.downcast_ref::<Failure>() {
        say("help", AnsiColor::Cyan, &failure.help);
    }
}

fn say(label: &str, colour: AnsiColor, text: &str) {
    let style = Style::new().bold().fg_color(Some(colour.into()));
    // The text may quote the audited repository, which must not steer a terminal or a CI runner.
    let lines: Vec<String> = text.lines().map(plain).collect();
    output::to_stderr(|out| writeln!(out, "{style}{label}:{style:#} {}", lines.join("\n  | ")));
}
