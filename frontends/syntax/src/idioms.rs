//! The idioms that the libraries of many languages share.

use testaudit_analysis::language::{Idioms, KeyIdioms, WordList};

/// The first five lists decide which tokens a test's fingerprint holds. A change to them makes baselines stale.
pub const COMMON: Idioms = Idioms {
    describers: WordList("String format formatted inspect print str toJson toString valueOf"),
    name_members: WordList("getName name parameters"),
    class_getters: WordList("class constructor getClass type"),
    formatting: WordList(
        "diff dump dumps errorf format hex inspect itoa join len of pformat quote repr round sprint sprintf sprintln \
         str string stringify type",
    ),
    tidying: WordList("base capitalize ext fields gsub lower name repeat replace s split strip title trim upper"),
    failure_types: WordList("*Assert* Error Throwable"),
    keys: KeyIdioms {
        map_methods: WordList("fetch get has put set"),
        map_sources: WordList("keys"),
        ..KeyIdioms::NONE
    },
    ..Idioms::NONE
};
