//! The files of test conventions, which exempt entry points.

use testaudit_ir::{Diagnostic, path};
use testaudit_rules::coverage::Exemption;
use testaudit_rules::verdicts::EntryPoint;

use crate::facts::not_audited;
use crate::host::Snapshot;

const CONVENTIONS: &str = "docs/test-conventions.md";

/// If the file holds conventions, the folder that they are for.
pub(crate) fn conventions_folder(file: &str) -> Option<&str> {
    if file == CONVENTIONS { Some("") } else { file.strip_suffix(CONVENTIONS)?.strip_suffix('/') }
}

/// Each exemption, with the file that makes it.
pub(crate) fn read<'s>(snapshot: &'s dyn Snapshot, diagnostics: &mut Vec<Diagnostic>) -> Vec<(&'s str, Exemption)> {
    let mut exemptions = Vec::new();
    for file in snapshot.files().named(path::file_name(CONVENTIONS)) {
        match conventions_folder(file).map(|folder| (folder, snapshot.read(file))) {
            Some((folder, Ok(text))) => {
                exemptions.extend(Exemption::read_all(folder, &text).into_iter().map(|exemption| (file, exemption)));
            }
            Some((_, Err(cause))) => diagnostics.push(not_audited(file, &cause)),
            None => {}
        }
    }
    exemptions
}

/// A note if the exemption applies to none of `entry_points`, which must be all those that `file` governs.
pub(crate) fn unused(file: &str, exemption: &Exemption, entry_points: &[EntryPoint]) -> Option<Diagnostic> {
    let message = format!("`{}` names no entry point that a test acts on; mend or remove it", exemption.name);
    let note = Diagnostic::note(file, Some(exemption.line), "unused-exemption", message);
    (!entry_points.iter().any(|entry| exemption.applies_to(entry))).then_some(note)
}
