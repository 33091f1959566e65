//! Settings that cannot be read, or that leave a project without any test. Neither may pass in silence.

use std::sync::Arc;

use serde_json::Value;
use testaudit_ir::link::Link;
use testaudit_ir::path;

use super::configuration::Settings;
use super::governing::governing;
use super::{has_default_name, may_drive_a_browser};
use crate::damage::Damage;
use crate::files::EXTENSIONS;

/// Reports the settings that may have given the wrong answer to whether `file` is a test, or to how it runs.
pub(crate) fn report_damage(link: &Link<'_>, file: &str) {
    let governing = governing(link, file);
    for damage in governing.damage.iter().filter(|it| governing.collects(file) || !it.may_be_on_purpose(link)) {
        damage.report(link);
    }
    if let Some(settings) = settings_without_tests(link, file) {
        let cause = "their patterns match no file, so files with the usual names of tests are audited instead";
        link.report_damaged_settings(&settings.file, cause);
    }
}

/// Package managers read a manifest as plain JSON, without comments.
pub(super) fn of_manifest(link: &Link<'_>, folder: &str) -> Option<Damage> {
    let file = Some(path::child(folder, "package.json")).filter(|file| link.exists(file))?;
    match link.text(&file).map(|text| serde_json::from_str::<Value>(&text)) {
        Some(Ok(Value::Object(_))) => None,
        Some(Err(error)) => Some(Damage::new(&file, error)),
        _ => Some(Damage::new(&file, "it holds no JSON object")),
    }
}

/// For a file that is named like a test, the settings that take neither it nor any other file.
pub(super) fn settings_without_tests(link: &Link<'_>, file: &str) -> Option<Arc<Settings>> {
    if !has_default_name(file) {
        return None;
    }
    let governing = governing(link, file);
    let settings = governing.nearest.clone()?;
    let is_left_out = governing.listing.iter().any(|configuration| configuration.excludes(file));
    if is_left_out || governing.collects(file) || may_drive_a_browser(link, file) {
        return None;
    }
    let has_tests = link.shared(format!("tests of {}", settings.file), |link| has_tests(link, &settings));
    (!*has_tests && !Damage::new(&settings.file, "").may_be_on_purpose(link)).then_some(settings)
}

fn has_tests(link: &Link<'_>, settings: &Settings) -> bool {
    let folder = path::folder(&settings.file);
    let is_own_test = |file: &str| {
        let governing = governing(link, file);
        let is_own = governing.nearest.as_ref().is_some_and(|nearest| nearest.file == settings.file);
        governing.collects(file) && (is_own || !settings.projects.is_empty())
    };
    // Settings whose root lies elsewhere have their tests there.
    settings.configurations.iter().any(|configuration| !path::is_within(folder, &configuration.root))
        || EXTENSIONS.iter().any(|extension| link.files_below(folder, extension).into_iter().any(is_own_test))
}
