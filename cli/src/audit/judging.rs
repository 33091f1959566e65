//! Judges facts under the settings.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use testaudit_core::link::Source;
use testaudit_core::rules::Severity;
use testaudit_core::verdicts::{Outcome, Verdicts};
use testaudit_core::{coverage, judge, path};

use super::circles::{Circle, Circles};
use super::held::{Held, OfFile};
use super::merge::merge;
use super::reader::not_audited;
use super::retain::{Kept, retain};
use crate::settings::Settings;
use crate::snapshot::Snapshot;

const CONVENTIONS: &str = "docs/test-conventions.md";

/// If the file holds conventions, the folder that they are for.
pub(super) fn conventions_folder(file: &str) -> Option<&str> {
    if file == CONVENTIONS { Some("") } else { file.strip_suffix(CONVENTIONS)?.strip_suffix('/') }
}

#[derive(Clone, Copy)]
pub(super) enum Side<'a> {
    Base,
    /// It is judged last, and frees the facts. Where there is a choice, findings point at the sorted `blamed` files.
    Head {
        blamed: &'a [String],
    },
}

pub(super) fn judge(circles: &Circles<'_>, snapshot: &Snapshot, settings: &Settings, side: Side<'_>) -> Verdicts {
    let changed = if let Side::Head { blamed } = side { blamed } else { &[] };
    let facts = circles.facts;
    let mut diagnostics = facts.diagnostics.clone();
    let mut conventions = Vec::new();
    for file in snapshot.files().named(path::file_name(CONVENTIONS)) {
        match conventions_folder(file).map(|folder| (folder, snapshot.read(file))) {
            Some((folder, Ok(text))) => conventions.push((folder.to_owned(), text.to_string())),
            Some((_, Err(cause))) => diagnostics.push(not_audited(file, &cause)),
            None => {}
        }
    }
    let options = judge::Options {
        only: settings.only,
        is_enabled: &|rule| settings.is_enabled(rule),
        is_changed: &|file| changed.binary_search_by(|known| known.as_str().cmp(file)).is_ok(),
        is_integration: &|file, marker| settings.is_integration(file, marker),
        coverage: coverage::Settings {
            boundary_level: settings.boundary_level,
            conventions,
            contracts_only: settings.contracts_only,
        },
    };
    let alone = |circle: &Circle| {
        let (tests, sources) = (decode(&facts.tests, &circle.tests), decode(&facts.sources, &circle.sources));
        if matches!(side, Side::Head { .. }) {
            circle.members(facts).for_each(Held::release);
        }
        judge::judge(&tests, &sources, &options)
    };
    let mut verdicts = merge(circles.judged.par_iter().with_max_len(1).map(alone).collect(), &circles.judged);
    verdicts.diagnostics.extend(diagnostics.into_iter().chain(snapshot.diagnostics().iter().cloned()));
    verdicts.diagnostics.retain(|diagnostic| !settings.excludes(&diagnostic.file));
    for finding in &mut verdicts.findings {
        finding.severity = settings.severity(finding.rule, &finding.place.file, finding.severity);
    }
    verdicts.findings.retain(|finding| finding.severity != Severity::Off);
    drop_excluded(&mut verdicts, settings);
    verdicts
}

fn decode<F: OfFile>(files: &[Arc<Held>], positions: &[usize]) -> Vec<F> {
    positions.par_iter().with_min_len(4).map(|&position| files[position].decode()).collect()
}

fn drop_excluded(verdicts: &mut Verdicts, settings: &Settings) {
    let entry_points: Vec<bool> =
        verdicts.entry_points.iter().map(|entry| !settings.excludes(&entry.place.file)).collect();
    if !entry_points.contains(&false) {
        return;
    }
    let findings = verdicts.findings.iter().map(|finding| finding.entry_point.is_none_or(|entry| entry_points[entry]));
    let kept = Kept { test_files: vec![true; verdicts.test_files.len()], findings: findings.collect(), entry_points };
    retain(verdicts, kept);
    let shallow = verdicts.entry_points.iter().filter(|entry| entry.verdict == Outcome::Shallow);
    let uncleared: FxHashSet<&usize> =
        shallow.flat_map(|entry| &entry.tests).flat_map(|&test| &verdicts.tests[test].run_by).collect();
    for (position, file) in verdicts.test_files.iter_mut().enumerate() {
        file.cleared |= !uncleared.contains(&position);
    }
}
