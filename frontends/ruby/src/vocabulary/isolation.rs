//! How far RSpec and Minitest keep tests apart.

use testaudit_analysis::language::Isolation;

pub(super) const ISOLATION: Isolation = Isolation {
    keeps_source_order: true,
    temporary_places: &["Tempfile", "mktmpdir"],
    singleton_bases: &["Singleton"],
    ..Isolation::NONE
};
