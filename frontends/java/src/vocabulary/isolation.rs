//! How far JUnit keeps tests apart.

use testaudit_analysis::language::Isolation;

pub(super) const ISOLATION: Isolation = Isolation {
    temporary_places: &["TempDir", "TemporaryFolder", "createTempDirectory", "createTempFile", "newFile", "newFolder"],
    ..Isolation::NONE
};
