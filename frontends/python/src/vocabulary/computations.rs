//! What the built-ins and the standard library compute, for a replay.

use testaudit_analysis::evaluate::Builtin::*;
use testaudit_analysis::evaluate::{Arguments, Computations, Data, LibraryCall, Machine, Value};

use super::standard;

pub(super) const COMPUTATIONS: Computations = Computations {
    functions: &[
        (&["round"], Round),
        (&["math.floor"], Floor),
        (&["math.ceil"], Ceiling),
        (&["math.trunc"], ToInteger),
        (&["math.isfinite"], IsFinite),
        (&["math.isinf"], IsInfinite),
        (&["math.isclose", "math.sqrt", "math.pow", "math.log", "math.exp", "pow"], Computed),
        (&["fractions.Fraction"], Computed),
        (&["operator.add"], Add),
        (&["operator.mul"], Multiply),
        (&["sum", "math.fsum"], Sum),
        (&["functools.reduce"], Fold),
        (&["filter"], Filter),
        (&["any"], Any),
        (&["all"], All),
        (&["isinstance"], HasType),
        (&["bool"], ToBoolean),
        (&["sorted"], Reordered),
        (&["reversed"], Reversed),
        (&["set", "frozenset"], Distinct),
        (&["ord"], CharacterCode),
        (&["copy.copy", "iter"], Computed),
    ],
    number_methods: &[(&["quantize"], Rescale), (&["is_integer"], IsWhole), (&["is_finite"], IsFinite)],
    text_methods: &[
        (&["lstrip"], TrimStart),
        (&["rstrip"], TrimEnd),
        (&["replace"], Replace),
        (&["find"], IndexOf),
        (&["removeprefix"], WithoutPrefix),
        (&["removesuffix"], WithoutSuffix),
        (&["encode"], Computed),
    ],
    list_methods: &[
        (&["popleft"], TakeFirst),
        (&["pop"], TakeLast),
        (&["remove"], Remove),
        (&["discard"], Discard),
        (&["add"], Include),
        (&["clear"], Clear),
        (&["update"], Changes),
    ],
    map_methods: &[(&["pop"], Remove), (&["clear"], Clear)],
    removals: &[(&["delete_statement"], Remove)],
    types: &[
        (&["str"], |value| Some(matches!(value.data, Data::Text(_)))),
        (&["bytes", "bytearray"], |_| Some(false)),
        (&["bool"], |value| Some(matches!(value.data, Data::Boolean(_)))),
        (&["int"], |value| Some(matches!(value.data, Data::Boolean(_) | Data::Integer(_)))),
        (&["float"], |value| Some(matches!(value.data, Data::Float(_)))),
        (&["dict", "collections.abc.Mapping"], |value| Some(matches!(value.data, Data::Object(_)))),
        // Lists, tuples and sets are one kind of value here. Where a list is asked for, it is taken to be one.
        (&["list"], |value| Some(matches!(value.data, Data::List(_)))),
        (&["tuple", "set", "frozenset"], |value| (!matches!(value.data, Data::List(_))).then_some(false)),
    ],
    harmless: testaudit_syntax::outcomes::LOGGING,
    ..Computations::NONE
};

pub(super) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    match call.path {
        "dataclasses.field" => Some(match call.arguments.keyword("default_factory") {
            Some(factory) => machine.call(factory, Arguments::default(), call.node),
            None => call.arguments.keyword("default").cloned().unwrap_or(Data::Missing.into()),
        }),
        "functools.wraps()" => call.argument(0).cloned(),
        "functools.wraps" => Some(machine.library("functools.wraps()", call.node)),
        _ => standard::call(machine, call),
    }
}
