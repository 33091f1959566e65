//! How far pytest keeps tests apart.

use testaudit_analysis::language::Isolation;

pub(super) const ISOLATION: Isolation = Isolation {
    keeps_source_order: true,
    temporary_places: &[
        "NamedTemporaryFile",
        "TemporaryDirectory",
        "isolated_filesystem",
        "mkdtemp",
        "mkstemp",
        "mktemp",
        "tmp_path",
        "tmpdir",
    ],
    ..Isolation::NONE
};
