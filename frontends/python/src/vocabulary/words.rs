//! How Python, and Sphinx, Google, NumPy and Epytext docstrings, spell what the evaluator looks for.

use testaudit_analysis::language::{TypeKind, Words};
use testaudit_syntax::{http, outcomes};

pub(super) const WORDS: Words = Words {
    types: &[
        (TypeKind::Integer, &["int", "IntRange", "StrictInt", "PositiveInt", "NonNegativeInt"]),
        (TypeKind::Float, &["float", "FloatRange", "Decimal", "Fraction", "PositiveFloat", "NonNegativeFloat"]),
        (TypeKind::Text, &["str", "bytes", "StrictStr"]),
        (TypeKind::Boolean, &["bool"]),
    ],
    any_types: &["Any", "object"],
    optional_types: &["Optional", "Annotated"],
    outcome_members: outcomes::MEMBERS,
    path_variable: http::path_variable,
    error_endings: &["Error", "Exception"],
    error_tags: &[":raises", ":raise", ":except", ":exception", "@raise", "Raises"],
    parameter_tags: &[
        ":param",
        ":parameter",
        ":arg",
        ":argument",
        "@param",
        "Args",
        "Arguments",
        "Parameters",
        "Params",
        "Keyword Args",
    ],
    after_construction: Some("__post_init__"),
    ..Words::NONE
};
