//! How JavaScript and its libraries describe a value, and ask for a key.

use testaudit_analysis::language::{Idioms, KeyIdioms, WordList};
use testaudit_syntax::idioms::COMMON;

pub(super) const IDIOMS: Idioms = Idioms {
    name_members: WordList("getName name"),
    constructed_class: WordList("new.target"),
    index_files: WordList("index"),
    keys: KeyIdioms {
        tests: &[(WordList("hasOwnProperty ownProperty property toHaveProperty"), 0), (WordList("hasOwn"), 1)],
        map_builders: WordList("of"),
        map_types: WordList("*Map"),
        ..COMMON.keys
    },
    ..COMMON
};
