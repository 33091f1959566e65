//! How JavaScript, TypeScript and JSDoc spell what the evaluator looks for.

use testaudit_analysis::language::{Ignores, PathVariable, Size, TypeKind, Words};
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
    path_variable,
    skip_marks: &["skip", "runIf"],
    wildcards: &["any", "anything"],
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
    error_bases: &[
        ("", &["Error"]),
        ("Error", &["RangeError", "ReferenceError", "SyntaxError", "TypeError", "URIError"]),
    ],
    failure_marks: &["fails", "failing", "failingIf"],
    promise_methods: &[("then", Some(0), Some(1)), ("catch", None, Some(0))],
    transparent_takers: &[
        "useCallback",
        "useEffect",
        "useLayoutEffect",
        "useMemo",
        "useState",
        "useReducer",
        "memo",
        "forwardRef",
        "action",
        "argParser",
        "option",
        "addEventListener",
        "on",
        "once",
        "setTimeout",
        "setInterval",
    ],
    status_named: http::status,
    status_senders: &["status", "sendStatus", "code", "writeHead", "throw", "json", "text", "Response", "NextResponse"],
    program_marks: &["main", "argv", "vitest"],
    coverage_pragmas: &[
        (
            Ignores::NextClause,
            &["istanbul ignore next", "istanbul ignore if", "c8 ignore next", "v8 ignore next", "v8 ignore if"],
        ),
        (Ignores::FromHere, &["c8 ignore start", "v8 ignore start", "node:coverage disable"]),
        (Ignores::UpToHere, &["c8 ignore stop", "v8 ignore stop", "node:coverage enable"]),
        (Ignores::File, &["istanbul ignore file", "v8 ignore file"]),
    ],
    ..Words::NONE
};

/// Routes that files declare have `[id]`, `[[optional]]` and `[...rest]`. Hapi has `{optional?}` and `{rest*}`.
fn path_variable(segment: &str) -> Option<PathVariable<'_>> {
    let in_braces = segment.strip_prefix('{').and_then(|inner| inner.strip_suffix('}'));
    if let Some((name, mark)) = in_braces.and_then(|inner| Some(inner.split_at(inner.find(['?', '*'])?))) {
        return Some(PathVariable { name, takes_the_rest: mark.starts_with('*'), is_optional: mark == "?" });
    }
    let Some(inner) = segment.strip_prefix('[') else { return http::path_variable(segment) };
    Some(PathVariable {
        name: inner.trim_start_matches(['[', '.']).split([']', '=']).next()?,
        takes_the_rest: inner.contains("..."),
        is_optional: inner.starts_with('['),
    })
}
