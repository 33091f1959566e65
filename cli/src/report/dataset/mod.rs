//! A run as Parquet tables, in a dataset that many jobs write to with no coordination.

mod columns;
mod owners;
mod tables;

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::path::Path;

use arrow_array::RecordBatch;
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;

use self::owners::Owners;
use super::{Report, Sources};
use crate::files::Staged;

/// Changes when a column does: engines drop or reject columns that differ between files.
const VERSION: &str = "v1";

/// Beside `VERSION`, since some engines refuse a table whose folder holds a killed job's unfinished file.
const STAGING: &str = "_staging";

pub(super) fn write(report: &Report, sources: &Sources, folder: &Path) -> io::Result<()> {
    let time = report.run.time;
    // The hasher's keys are random, which keeps apart two jobs that start in the same second.
    let run_id = format!("{}-{:016x}", time.strftime("%Y%m%dT%H%M%SZ"), RandomState::new().hash_one(time));
    let file = format!("date={}/{run_id}.parquet", time.strftime("%Y-%m-%d"));
    let mut staged = Vec::new();
    for table in tables::all(report, &run_id, &Owners::read(sources)) {
        let path = folder.join(VERSION).join(table.name).join(&file);
        let batch = table.into_batch().map_err(io::Error::other)?;
        staged.push(Staged::write_in(&folder.join(STAGING), &path, |file| write_batch(&batch, file).map_err(cause))?);
    }
    // `runs` is first in the list and appears last, so that its row vouches for the other tables.
    publish_all(staged.into_iter().rev())
}

fn publish_all(staged: impl Iterator<Item = Staged>) -> io::Result<()> {
    let mut published = Vec::new();
    for file in staged {
        match file.publish() {
            Ok(path) => published.push(path),
            Err(error) => {
                // A file that cannot be taken back is harmless: it has no row in `runs`.
                published.iter().for_each(|path| drop(fs::remove_file(path)));
                return Err(error);
            }
        }
    }
    Ok(())
}

fn write_batch(batch: &RecordBatch, file: &mut File) -> Result<(), ParquetError> {
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    let mut writer = ArrowWriter::try_new(file, batch.schema(), Some(properties))?;
    writer.write(batch)?;
    writer.close().map(drop)
}

/// Unwraps the operating system's error, so that a full disk is reported as one.
fn cause(error: ParquetError) -> io::Error {
    match error {
        ParquetError::External(inner) => inner.downcast().map_or_else(io::Error::other, |error| *error),
        other => io::Error::other(other),
    }
}

/// The content of `schemas/parquet.json`.
#[cfg(test)]
pub(super) fn description(report: &Report) -> serde_json::Value {
    let tables: Vec<_> = tables::all(report, "", &Owners::default()).iter().map(columns::Table::description).collect();
    serde_json::json!({ "layout": format!("{VERSION}/<table>/date=YYYY-MM-DD/<run_id>.parquet"), "tables": tables })
}
