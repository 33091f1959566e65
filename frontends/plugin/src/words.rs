//! The names of types and the doc tags that are understood in any external language.

use testaudit_core::evaluate::{TypeKind, Words};

pub(crate) const WORDS: Words = Words {
    types: &[
        (TypeKind::Integer, &["int", "long", "Integer"]),
        (TypeKind::Float, &["float", "double", "Float"]),
        (TypeKind::Number, &["number", "Number"]),
        (TypeKind::Text, &["string", "String"]),
        (TypeKind::Boolean, &["bool", "boolean", "Boolean"]),
        (TypeKind::Error, &["error"]),
    ],
    error_endings: &["Error", "Exception"],
    error_tags: &["@throws", "@exception", "@raise"],
    parameter_tags: &["@param"],
    ..Words::NONE
};
