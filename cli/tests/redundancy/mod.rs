//! The redundancy audit beyond the conformance cases.

#[cfg(feature = "python")]
mod advice;
#[cfg(feature = "python")]
mod explain;
#[cfg(feature = "python")]
mod findings;
mod manual;
mod properties;

use testaudit_analysis::facts;
use testaudit_ir::link::{Frontend, InMemory, Source, Workspace};
use testaudit_rules::verdicts::{Finding, Verdicts};
use testaudit_rules::{Audit, judge};

/// Audits (path, text) pairs with every redundancy rule on.
fn audit(frontend: &dyn Frontend, files: &[(&str, &str)]) -> Verdicts {
    let source = InMemory::new(files.iter().copied());
    let workspace = Workspace::new(&source, frontend);
    let is_test = |path: &&String| frontend.language(path).is_some() && frontend.is_test_file(&workspace.link(), path);
    let only = Some(Audit::Redundancy);
    let tests: Vec<_> =
        source.files().paths().iter().filter(is_test).map(|path| facts::of_test_file(&workspace, path, only)).collect();
    let options = judge::Options {
        only,
        is_enabled: &|_| true,
        is_integration: &|_, _| false,
        is_changed: &|_| false,
        coverage: Default::default(),
    };
    judge::judge(&tests, &[], &options)
}

fn of_rule<'v>(verdicts: &'v Verdicts, rule: &str) -> Vec<&'v Finding> {
    verdicts.findings.iter().filter(|finding| finding.rule.id == rule).collect()
}
