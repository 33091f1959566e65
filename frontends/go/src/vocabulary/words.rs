//! How Go spells what the evaluator looks for.

use testaudit_analysis::language::{Size, TypeKind, Words};

pub(super) const WORDS: Words = Words {
    types: &[
        (TypeKind::Integer, &["int", "int8", "int16", "int32", "int64", "uint", "uint8", "uint16", "uint32", "uint64"]),
        (TypeKind::Integer, &["byte", "rune", "Duration"]),
        (TypeKind::Float, &["float32", "float64"]),
        (TypeKind::Text, &["string"]),
        (TypeKind::Boolean, &["bool"]),
        (TypeKind::Error, &["error"]),
    ],
    any_types: &["any"],
    outcome_members: testaudit_syntax::outcomes::MEMBERS,
    error_endings: &["Error", "Exception"],
    error_constants: &["Err", "EOF"],
    failure_texts: &["NaN"],
    size: Some(Size::Function("len")),
    ..Words::NONE
};
