//! The patterns of `include` that take no test file. A slip in one drops tests from every run.

use testaudit_ir::Diagnostic;
use testaudit_ir::link::Workspace;

use crate::projects::Projects;
use crate::request::Request;
use crate::settings;

pub(crate) fn unmatched(request: &Request<'_>, all: &[Projects<'_>]) -> Vec<Diagnostic> {
    let Request { settings, snapshot, watchdog, .. } = *request;
    let mut unmatched: Vec<_> = settings.include_patterns.iter().collect();
    for Projects { frontend, files } in all {
        if unmatched.is_empty() {
            break;
        }
        let workspace = Workspace::new(snapshot, *frontend);
        // The failure of a frontend is reported where the file is linked.
        let is_test = |file| watchdog.guard(file, || frontend.is_test_file(&workspace.link(), file)).unwrap_or(true);
        unmatched.retain(|(_, pattern)| !files.values().flatten().any(|&file| pattern.matches(file) && is_test(file)));
    }
    let file = settings.file.as_deref().unwrap_or(settings::FILE_NAME);
    let diagnostic = |written: &str| {
        let message = format!("`{written}` in `include` matches no test file that can be audited; mend or remove it");
        Diagnostic::incomplete(file, None, "unmatched-include", message)
    };
    unmatched.into_iter().map(|(written, _)| diagnostic(written)).collect()
}
