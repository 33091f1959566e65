//! The folders that hold tests, whatever the language.

use testaudit_ir::path;

/// Whether a file lies in a folder that, in any language, holds only tests and their support.
/// Folders above `project` do not count.
pub fn in_test_folder(project: &str, file: &str) -> bool {
    const FOLDERS: &[&str] = &["test", "tests", "spec", "specs", "__tests__", "__mocks__", "__fixtures__", "testdata"];
    let inside = path::below(project, file).unwrap_or(file);
    path::folder(inside).split('/').any(|folder| FOLDERS.contains(&folder))
}
