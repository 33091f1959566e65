//! How Go and its libraries describe a value, and ask for a key.

use testaudit_analysis::language::{Idioms, WordList};
use testaudit_syntax::idioms::COMMON;

pub(super) const IDIOMS: Idioms = Idioms {
    describers: WordList("Sprintf String TypeFor TypeOf format print"),
    length_functions: WordList("len"),
    ..COMMON
};
