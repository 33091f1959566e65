//! The Parquet dataset. `.ci/reports` reads it with other engines.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use arrow_array::cast::AsArray;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;

use super::sample::{Sample, sources};
use crate::report::{self, Format};

const TABLES: [&str; 7] = ["runs", "tests", "findings", "finding_tests", "entry_points", "axes", "parameters"];

fn save(sample: &Sample, folder: &Path) -> anyhow::Result<()> {
    report::save(Format::Parquet, &sample.report(), &sources(), folder)
}

fn files(folder: &Path, table: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder.join("v1").join(table).join("date=1970-01-01")).into_iter().flatten();
    entries.map(|entry| entry.unwrap().path()).collect()
}

fn open(file: &Path) -> ParquetRecordBatchReaderBuilder<File> {
    ParquetRecordBatchReaderBuilder::try_new(File::open(file).unwrap()).unwrap()
}

fn rows(folder: &Path, table: &str) -> i64 {
    files(folder, table).iter().map(|file| open(file).metadata().file_metadata().num_rows()).sum()
}

#[test]
fn runs_of_the_same_moment_lie_side_by_side() {
    let folder = tempfile::tempdir().unwrap();
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| save(&Sample::shop(), folder.path()).unwrap());
        }
    });
    assert_eq!(TABLES.map(|table| rows(folder.path(), table)), [1, 6, 6, 11, 1, 3, 1].map(|rows| 3 * rows));
}

#[test]
fn rows_carry_their_owner_and_their_bounds() {
    let folder = tempfile::tempdir().unwrap();
    save(&Sample::shop(), folder.path()).unwrap();
    let batch = |table| open(&files(folder.path(), table)[0]).build().unwrap().next().unwrap().unwrap();
    let parameters = batch("parameters");
    assert_eq!(parameters["owner"].as_string::<i32>().value(0), "@acme/cart");
    assert_eq!(parameters["bounds_missed"].as_list::<i32>().value(0).as_string::<i32>().value(0), "max 99");
    assert!(batch("tests")["owner"].is_null(0));
}

#[test]
fn no_findings_gives_a_table_with_no_rows() {
    let (folder, mut sample) = (tempfile::tempdir().unwrap(), Sample::shop());
    sample.verdicts.findings.clear();
    save(&sample, folder.path()).unwrap();
    assert_eq!((files(folder.path(), "findings").len(), rows(folder.path(), "findings")), (1, 0));
}

#[test]
fn files_are_staged_outside_every_table() {
    let folder = tempfile::tempdir().unwrap();
    let staging = folder.path().join("_staging");
    fs::write(&staging, "in the way").unwrap();
    assert!(save(&Sample::shop(), folder.path()).is_err());
    fs::remove_file(&staging).unwrap();
    save(&Sample::shop(), folder.path()).unwrap();
    assert_eq!(fs::read_dir(staging).unwrap().count(), 0);
    assert_eq!(TABLES.map(|table| files(folder.path(), table).len()), [1; 7]);
}

#[test]
fn a_table_that_cannot_be_written_leaves_no_trace_of_the_run() {
    let folder = tempfile::tempdir().unwrap();
    save(&Sample::shop(), folder.path()).unwrap();
    let last = folder.path().join("v1/parameters");
    fs::remove_dir_all(&last).unwrap();
    fs::write(&last, "in the way").unwrap();
    assert!(save(&Sample::shop(), folder.path()).unwrap_err().to_string().starts_with("cannot write"));
    assert_eq!(TABLES.map(|table| files(folder.path(), table).len()), [1, 1, 1, 1, 1, 1, 0]);
}
