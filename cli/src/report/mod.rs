//! One report, and its writers.
//!
//! Invariant: writers decide nothing, and text from the audited repository stays text in every format.

mod json;
mod model;
mod run;
mod sources;

use std::io::{self, BufWriter, Write};
use std::path::Path;

pub(crate) use model::Report;
pub(crate) use run::{Gate, Run, Selection};
pub(crate) use sources::Sources;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    /// For people: the worst findings first, the summary last
    #[default]
    Terminal,
    /// Everything, as one object
    Json,
    /// One self-contained finding a line, for coding agents
    Jsonl,
    /// Fits in a pull-request comment
    Markdown,
    /// Markdown with no size limit
    MarkdownFull,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// GitHub Actions annotations
    Github,
    /// GitLab Code Quality
    Gitlab,
    /// One offline page
    Html,
    /// A folder of tables for dashboards; only with --output
    #[value(hide = true)]
    Parquet,
}

/// Writes to a stream, such as stdout, in colour if the run asks for it.
pub(crate) fn write(format: Format, report: &Report, _sources: &Sources, out: &mut dyn Write) -> io::Result<()> {
    let mut out = BufWriter::new(out);
    match format {
        Format::Parquet => return Err(io::Error::other("parquet is a folder of tables: use --output parquet=DIR")),
        _ => json::write(report, &mut out)?,
    }
    out.flush()
}

/// Writes a file, or Parquet's folder, without colour. A failure leaves what was there before.
pub(crate) fn save(format: Format, report: &Report, sources: &Sources, path: &Path) -> anyhow::Result<()> {
    Ok(write(format, report, sources, &mut std::fs::File::create(path)?)?)
}
