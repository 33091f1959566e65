//! How Ruby and its libraries describe a value, and ask for a key.

use testaudit_analysis::language::{Idioms, KeyIdioms, WordList};
use testaudit_syntax::idioms::COMMON;

pub(super) const IDIOMS: Idioms = Idioms {
    exit_statuses: WordList("exitstatus"),
    keys: KeyIdioms { tests: &[(WordList("has_key? key?"), 0)], map_types: WordList("*Map"), ..COMMON.keys },
    ..COMMON
};
