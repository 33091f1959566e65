//! How Go spells what the evaluator looks for.

use testaudit_analysis::language::{Ignores, Size, TypeKind, Words};
use testaudit_syntax::{http, outcomes};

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
    outcome_members: outcomes::MEMBERS,
    path_variable: http::path_variable,
    path_ends: &["{$}"],
    skip_marks: &["Skip"],
    wildcards: &["Any", "Anything", "AnythingOfType"],
    error_endings: &["Error", "Exception"],
    error_constants: &["Err", "EOF"],
    failure_texts: &["NaN"],
    size: Some(Size::Function("len")),
    transparent_takers: &["HandleFunc", "HandlerFunc", "VisitAll", "Visit"],
    absence_matchers: &["Zero", "Zerof", "NotZero", "NotZerof", "BeZero"],
    jumps: &["goto_statement"],
    status_senders: &[
        "AbortWithError",
        "AbortWithStatus",
        "AbortWithStatusJSON",
        "Error",
        "IndentedJSON",
        "JSON",
        "NewError",
        "NewHTTPError",
        "NoContent",
        "SendStatus",
        "Status",
        "String",
        "WriteHeader",
    ],
    coverage_pragmas: &[(Ignores::ThisClause, &["coverage-ignore", "coverage:ignore"])],
    ..Words::NONE
};
