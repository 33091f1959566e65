//! The baseline file: JSON with one finding a line, sorted, so that two branches' edits merge.

use std::io::ErrorKind;
use std::path::Path;

use anyhow::Result;
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Deserialize;
use testaudit_rules::verdicts::{Standing, Verdicts};

use super::Record;
use super::unseen::Unseen;
use crate::failure::failure;
use crate::session::Session;
use crate::{files, snapshot};

const VERSION: u64 = 1;

/// The findings that stay visible and do not gate. `--update-baseline` writes it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "testaudit baseline")]
pub(crate) struct BaselineFile {
    /// The version of this format.
    #[schemars(extend("const" = VERSION))]
    #[expect(dead_code, reason = "`parse` checks it before the other fields are read")]
    version: u64,
    /// Sorted by file, rule and fingerprint.
    findings: Vec<Record>,
}

pub(crate) fn read(file: &Path) -> Result<Vec<Record>> {
    read_if_present(file)?.ok_or_else(|| {
        failure(format!("there is no baseline {}", file.display()), "record one by adding --update-baseline")
    })
}

pub(crate) fn read_if_present(file: &Path) -> Result<Option<Vec<Record>>> {
    let unreadable =
        |cause: String, help| failure(format!("cannot read the baseline {}: {cause}", file.display()), help);
    let bytes = match std::fs::metadata(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        Ok(metadata) if !metadata.is_file() => Err("it is not a regular file".to_owned()),
        _ => std::fs::read(file).map_err(|error| error.to_string()),
    };
    let bytes = bytes.map_err(|cause| unreadable(cause, "check the path given to --baseline"))?;
    let help = "restore it from git, or delete it and record it again with --update-baseline";
    parse(&bytes).map(Some).map_err(|cause| unreadable(cause, help))
}

pub(crate) fn parse(bytes: &[u8]) -> Result<Vec<Record>, String> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u64,
    }
    let text = snapshot::decode(bytes)?;
    if let Some(line) = text.lines().position(|line| line.starts_with("<<<<<<<")) {
        return Err(format!("it has an unresolved merge conflict at line {}", line + 1));
    }
    match serde_json::from_str(&text).map_err(|error| error.to_string())? {
        Versioned { version: VERSION } => {}
        Versioned { version } => {
            return Err(format!(
                "it has version {version} and this testaudit reads version {VERSION}; upgrade testaudit"
            ));
        }
    }
    Ok(serde_json::from_str::<BaselineFile>(&text).map_err(|error| error.to_string())?.findings)
}

/// Records the open findings, which are then baselined. What this run could not have seen stays recorded.
pub(crate) fn update(file: &Path, old: Vec<Record>, verdicts: &mut Verdicts, session: &Session<'_>) -> Result<()> {
    let open = verdicts.findings.iter_mut().filter(|finding| !matches!(finding.standing, Standing::Suppressed(_)));
    let mut records = Vec::new();
    for finding in open {
        finding.standing = Standing::Baselined;
        records.push(Record::of(finding));
    }
    let renewed: FxHashSet<_> =
        records.iter().map(|record| (record.file.clone(), record.fingerprint.clone())).collect();
    let unseen = Unseen::new(session, verdicts);
    let is_renewed = |record: &Record| renewed.contains(&(record.file.clone(), record.fingerprint.clone()));
    records.extend(old.into_iter().filter(|record| !is_renewed(record) && unseen.holds(record)));
    records.sort();

    let lines = records.iter().map(|record| Ok(format!("\n    {}", serde_json::to_string(record)?)));
    let lines = lines.collect::<Result<Vec<_>>>()?.join(",");
    let text = format!("{{\n  \"version\": {VERSION},\n  \"findings\": [{lines}\n  ]\n}}\n");
    files::replace(file, text.as_bytes()).map_err(|error| {
        failure(
            format!("cannot write the baseline {}: {error}", file.display()),
            "check that its folder can be written",
        )
    })
}
