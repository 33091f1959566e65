//! A settings file that cannot be read.

use testaudit_ir::link::Link;
use testaudit_ir::path;
use testaudit_syntax::folders::in_test_folder;

/// Parts of the names of folders whose files are data to some other program.
const DATA_FOLDERS: &[&str] = &["fixture", "template", "blueprint", "skeleton"];

/// What template engines leave in a file.
const PLACEHOLDERS: &[&str] = &["{{", "{%", "<%"];

#[derive(Clone)]
pub(crate) struct Damage {
    file: String,
    cause: String,
}

impl Damage {
    pub fn new(file: &str, cause: impl ToString) -> Damage {
        Damage { file: file.to_owned(), cause: cause.to_string() }
    }

    pub fn report(&self, link: &Link<'_>) {
        link.report_damaged_settings(&self.file, &self.cause);
    }

    /// Whether the file is a fixture or a template, which need not be valid.
    pub fn may_be_on_purpose(&self, link: &Link<'_>) -> bool {
        let folder = path::folder(&self.file).to_lowercase();
        in_test_folder("", path::folder(&self.file))
            || DATA_FOLDERS.iter().any(|word| folder.contains(word))
            || link.text(&self.file).is_some_and(|text| PLACEHOLDERS.iter().any(|mark| text.contains(mark)))
    }
}
