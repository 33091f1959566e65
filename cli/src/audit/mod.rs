//! From a snapshot to verdicts.

use std::collections::BTreeMap;

use rayon::prelude::*;
use testaudit_core::link::{Source, Workspace};
use testaudit_core::rules::Severity;
use testaudit_core::verdicts::Verdicts;
use testaudit_core::{coverage, facts, judge};

use crate::session::Session;
use crate::snapshot::Snapshot;

pub(crate) fn run(session: &Session<'_>, snapshot: &Snapshot) -> Verdicts {
    let settings = &session.settings;
    let (mut tests, mut sources) = (Vec::new(), Vec::new());
    for &frontend in session.frontends {
        let mut projects: BTreeMap<String, Vec<&str>> = BTreeMap::new();
        let workspace = Workspace::new(snapshot, frontend);
        for path in snapshot.files().paths().iter().filter(|path| frontend.language(path).is_some()) {
            let link = workspace.link();
            if settings.audits_test_file(path) && frontend.is_test_file(&link, path) {
                projects.entry(link.project_of(path).to_string()).or_default().push(path);
            }
        }
        let mut reached = Vec::new();
        for files in projects.values() {
            let workspace = Workspace::new(snapshot, frontend);
            let found: Vec<_> =
                files.par_iter().map(|path| facts::of_test_file(&workspace, path, settings.only)).collect();
            loop {
                let wanted = coverage::wanted_sources(&found, &reached);
                if wanted.is_empty() {
                    break;
                }
                reached.par_extend(wanted.par_iter().map(|path| facts::of_source_file(&workspace, path)));
            }
            tests.extend(found);
        }
        sources.extend(reached);
    }
    tests.sort_by(|a, b| a.about.file.cmp(&b.about.file));
    sources.sort_by(|a, b| a.about.file.cmp(&b.about.file));
    let conventions = snapshot.files().named("test-conventions.md").into_iter().filter_map(|path| {
        let folder = path.strip_suffix("docs/test-conventions.md")?.trim_end_matches('/');
        Some((folder.to_owned(), snapshot.read(path).ok()?.to_string()))
    });
    let options = judge::Options {
        only: settings.only,
        is_enabled: &|rule| settings.is_enabled(rule),
        is_integration: &|file, marker| settings.is_integration(file, marker),
        coverage: coverage::Settings {
            boundary_level: settings.boundary_level,
            conventions: conventions.collect(),
            contracts_only: settings.contracts_only,
        },
    };
    let mut verdicts = judge::judge(&tests, &sources, &options);
    for finding in &mut verdicts.findings {
        finding.severity = settings.severity(finding.rule, &finding.place.file, finding.severity);
    }
    verdicts.findings.retain(|finding| finding.severity != Severity::Off);
    verdicts
}
