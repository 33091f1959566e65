//! How JavaScript, TypeScript and JSDoc spell what the evaluator looks for.

use testaudit_analysis::language::{Size, TypeKind, Words};
use testaudit_syntax::{http, outcomes};

pub(super) const WORDS: Words = Words {
    types: &[
        (TypeKind::Integer, &["bigint"]),
        (TypeKind::Number, &["number", "Number"]),
        (TypeKind::Text, &["string", "String"]),
        (TypeKind::Boolean, &["boolean", "Boolean"]),
    ],
    any_types: &["any", "unknown", "Object", "object"],
    null_types: &["undefined", "null"],
    awaited_types: &["Promise"],
    outcome_members: outcomes::MEMBERS,
    path_variable: http::path_variable,
    error_endings: &["Error", "Exception"],
    failure_texts: &["Invalid Date", "NaN"],
    not_a_number: &["NaN"],
    abstract_modifiers: &["abstract"],
    main_exports: &["default", "exports"],
    error_tags: &["@throws", "@exception"],
    parameter_tags: &["@param", "@arg", "@argument"],
    field_modifiers: &["public", "protected", "private", "readonly"],
    size: Some(Size::Member("length")),
    identical_number_tags: &["number"],
    ..Words::NONE
};
