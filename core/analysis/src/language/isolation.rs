//! How far a language's test runners keep tests apart.

use testaudit_ir::link::Link;

pub struct Isolation {
    /// The tests of a file run in the order in which they are written, or in a new random order each time.
    pub keeps_source_order: bool,
    /// Whether the tests in this file get modules, globals and an environment of their own.
    pub isolates_file: fn(&Link<'_>, &str) -> bool,
    /// Functions, fixtures and annotations that give a test a new file or folder, by their last name.
    pub temporary_places: &'static [&'static str],
    /// The paths of the bases that leave a class with one object, which all tests share.
    pub singleton_bases: &'static [&'static str],
}

impl Isolation {
    pub const NONE: Isolation = Isolation {
        keeps_source_order: false,
        isolates_file: |_, _| false,
        temporary_places: &[],
        singleton_bases: &[],
    };
}
