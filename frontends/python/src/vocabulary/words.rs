//! How Python, and Sphinx, Google, NumPy and Epytext docstrings, spell what the evaluator looks for.

use testaudit_analysis::language::{Ignores, TypeKind, Words};
use testaudit_syntax::{http, outcomes};

#[rustfmt::skip]
const STATUS_SENDERS: &[&str] = &[
    "abort", "make_response", "JSONResponse", "Response", "HTMLResponse", "PlainTextResponse", "HttpResponseBadRequest",
    "HttpResponseForbidden", "HttpResponseGone", "HttpResponseNotAllowed", "HttpResponseNotFound", "HttpResponseServerError",
];

pub(super) const WORDS: Words = Words {
    types: &[
        (TypeKind::Integer, &["int", "IntRange", "StrictInt", "PositiveInt", "NonNegativeInt", "conint", "INT"]),
        (TypeKind::Integer, &["Int", "Integer", "IntegerField", "BigIntegerField", "SmallIntegerField"]),
        (TypeKind::Integer, &["PositiveIntegerField", "PositiveBigIntegerField", "PositiveSmallIntegerField"]),
        (TypeKind::Float, &["float", "FloatRange", "Decimal", "Fraction", "PositiveFloat", "NonNegativeFloat"]),
        (TypeKind::Float, &["confloat", "StrictFloat", "FLOAT", "Float", "FloatField", "DecimalField"]),
        (TypeKind::Text, &["str", "bytes", "StrictStr", "constr", "Str", "String", "CharField", "TextField"]),
        (TypeKind::Text, &["EmailField", "RegexField", "SlugField", "URLField", "ChoiceField"]),
        (TypeKind::Boolean, &["bool", "Bool", "Boolean", "BooleanField"]),
    ],
    any_types: &["Any", "object"],
    optional_types: &["Optional", "Annotated"],
    outcome_members: outcomes::MEMBERS,
    path_variable: http::path_variable,
    skip_marks: &["skip", "xfail", "importorskip"],
    wildcards: &["ANY"],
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
    error_bases: &[
        ("", &["BaseException"]),
        ("BaseException", &["Exception", "KeyboardInterrupt", "SystemExit", "GeneratorExit"]),
        (
            "Exception",
            &[
                "ArithmeticError",
                "AssertionError",
                "AttributeError",
                "EOFError",
                "ImportError",
                "LookupError",
                "NameError",
                "OSError",
                "RuntimeError",
                "StopIteration",
                "SyntaxError",
                "TypeError",
                "ValueError",
            ],
        ),
        ("ArithmeticError", &["OverflowError", "ZeroDivisionError"]),
        ("ImportError", &["ModuleNotFoundError"]),
        ("LookupError", &["IndexError", "KeyError"]),
        (
            "OSError",
            &[
                "ConnectionError",
                "FileExistsError",
                "FileNotFoundError",
                "IsADirectoryError",
                "NotADirectoryError",
                "PermissionError",
                "TimeoutError",
            ],
        ),
        ("RuntimeError", &["NotImplementedError", "RecursionError"]),
        ("ValueError", &["UnicodeError"]),
    ],
    impossible_errors: &["AssertionError", "assert_never"],
    failure_marks: &["xfail", "expectedFailure"],
    entering_methods: &["__enter__", "__aenter__"],
    swallowing_managers: &["suppress", "raises"],
    tool_decorators: &["tool"],
    tool_calls: &["call_tool", "call_tool_mcp", "_call_tool", "_call_tool_mcp", "_mcp_call_tool"],
    tool_handles: &["fn", "tools/call"],
    wrapped_members: &["fn", "callback", "__wrapped__"],
    truth_methods: &["__bool__", "__len__"],
    status_named,
    status_senders: STATUS_SENDERS,
    program_marks: &["__main__"],
    coverage_pragmas: &[(Ignores::ThisClause, &["pragma: no cover", "pragma: nocover", "pragma:no cover"])],
    ..Words::NONE
};

/// Django names a class of responses after its status.
pub(super) fn status_named(name: &str) -> Option<u16> {
    match name.strip_prefix("HttpResponse") {
        Some("NotAllowed") => Some(405),
        Some("ServerError") => Some(500),
        rest => http::status(rest.unwrap_or(name)),
    }
}
