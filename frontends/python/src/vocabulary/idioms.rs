//! How Python and its libraries describe a value, and ask for a key.

use testaudit_analysis::language::{Idioms, KeyIdioms, WordList};
use testaudit_syntax::idioms::COMMON;

pub(super) const IDIOMS: Idioms = Idioms {
    describers: WordList(
        "ascii create_autospec format get_type_hints getdoc getsource inspect pformat pprint print repr signature str",
    ),
    name_members: WordList("__annotations__ __code__ __doc__ __name__ __qualname__ name parameters"),
    class_getters: WordList("__class__ type"),
    member_getters: WordList("getattr"),
    index_files: WordList("index init"),
    exit_statuses: WordList("returncode"),
    keys: KeyIdioms {
        map_types: WordList("*Map"),
        map_sources: WordList("__dict__ dict dir keys vars"),
        ..COMMON.keys
    },
    ..COMMON
};
