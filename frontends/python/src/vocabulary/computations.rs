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
    ],
    number_methods: &[(&["quantize"], Rescale), (&["is_integer"], IsWhole), (&["is_finite"], IsFinite)],
    list_methods: &[
        (&["popleft"], TakeFirst),
        (&["pop"], TakeLast),
        (&["remove"], Remove),
        (&["discard"], Discard),
        (&["clear"], Clear),
        (&["update"], Changes),
    ],
    map_methods: &[(&["pop"], Remove), (&["clear"], Clear)],
    removals: &[(&["delete_statement"], Remove)],
    ..Computations::NONE
};

pub(super) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    match call.path {
        "dataclasses.field" => Some(match call.arguments.keyword("default_factory") {
            Some(factory) => machine.call(factory, Arguments::default(), call.node),
            None => call.arguments.keyword("default").cloned().unwrap_or(Data::Missing.into()),
        }),
        _ => standard::call(machine, call),
    }
}
