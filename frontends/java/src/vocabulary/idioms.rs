//! How Java and its libraries describe a value, and ask for a key.

use testaudit_analysis::language::{Idioms, KeyIdioms, WordList};
use testaudit_syntax::idioms::COMMON;

pub(super) const IDIOMS: Idioms = Idioms {
    describers: WordList("format formatted hasToString inspect print toJson toString valueOf writeValueAsString"),
    name_members: WordList("getName getSimpleName name parameters"),
    // Unlike a decorator, an annotation is data: it is given no class, and returns none.
    marking_annotations: WordList("*"),
    keys: KeyIdioms {
        tests: &[(WordList("containsEntry containsKey doesNotContainKey hasEntry hasKey property"), 0)],
        map_builders: WordList("entry of"),
        map_types: WordList("*Map"),
        ..COMMON.keys
    },
    ..COMMON
};
