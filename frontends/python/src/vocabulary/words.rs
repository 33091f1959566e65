//! How Python, and Sphinx, Google, NumPy and Epytext docstrings, spell what the evaluator looks for.

use testaudit_analysis::language::{TypeKind, Words};

pub(super) const WORDS: Words = Words {
    types: &[
        (TypeKind::Integer, &["int", "IntRange", "StrictInt", "PositiveInt", "NonNegativeInt"]),
        (TypeKind::Float, &["float", "FloatRange", "Decimal", "Fraction", "PositiveFloat", "NonNegativeFloat"]),
        (TypeKind::Text, &["str", "bytes", "StrictStr"]),
        (TypeKind::Boolean, &["bool"]),
    ],
    any_types: &["Any", "object"],
    optional_types: &["Optional", "Annotated"],
    outcome_members: testaudit_syntax::outcomes::MEMBERS,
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
