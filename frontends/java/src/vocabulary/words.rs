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
    error_bases: &[
        ("", &["Throwable"]),
        ("Throwable", &["Exception", "Error"]),
        ("Error", &["AssertionError"]),
        ("Exception", &["IOException", "InterruptedException", "ParseException", "RuntimeException"]),
        ("IOException", &["EOFException", "FileNotFoundException"]),
        (
            "RuntimeException",
            &[
                "ArithmeticException",
                "ClassCastException",
                "IllegalArgumentException",
                "IllegalStateException",
                "IndexOutOfBoundsException",
                "NoSuchElementException",
                "NullPointerException",
                "SecurityException",
                "UncheckedIOException",
                "UnsupportedOperationException",
                "ConcurrentModificationException",
            ],
        ),
        ("IllegalArgumentException", &["NumberFormatException"]),
        ("IndexOutOfBoundsException", &["ArrayIndexOutOfBoundsException", "StringIndexOutOfBoundsException"]),
    ],
    impossible_errors: &["AssertionError"],
    null_errors: &["NullPointerException", "requireNonNull", "checkNotNull"],
    status_named: |name| crate::http::status(name.trim_start_matches("SC_")),
    status_senders: &[
        "status",
        "setStatus",
        "sendError",
        "ResponseEntity",
        "badRequest",
        "notFound",
        "unprocessableEntity",
        "internalServerError",
    ],
    ..Words::NONE
};
