//! How Java and Javadoc spell what the evaluator looks for.

use testaudit_analysis::language::{Size, TypeKind, Words};
use testaudit_syntax::{http, outcomes};

pub(super) const WORDS: Words = Words {
    types: &[
        (TypeKind::Integer, &["int", "long", "short", "byte", "char"]),
        (TypeKind::Integer, &["Integer", "Long", "Short", "Byte", "Character", "Duration"]),
        (TypeKind::Float, &["float", "double", "Float", "Double"]),
        (TypeKind::Number, &["Number"]),
        (TypeKind::Text, &["String", "CharSequence"]),
        (TypeKind::Boolean, &["boolean", "Boolean"]),
    ],
    any_types: &["Object"],
    outcome_members: outcomes::MEMBERS,
    path_variable: http::path_variable,
    resource_folders: &["src/main/resources"],
    error_endings: &["Error", "Exception", "Throwable"],
    failure_texts: &["NaN"],
    not_a_number: &["NaN"],
    type_members: &["class"],
    constructing_method: Some("new"),
    abstract_modifiers: &["abstract"],
    error_tags: &["@throws", "@exception"],
    parameter_tags: &["@param"],
    size: Some(Size::Method("size")),
    ..Words::NONE
};
