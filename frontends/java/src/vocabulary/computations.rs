//! What the standard library computes, for a replay.

use testaudit_analysis::evaluate::Builtin::*;
use testaudit_analysis::evaluate::{Computations, Data, LibraryCall, Machine, Unset, Value};
use testaudit_ir::Role;

use super::standard;

const PRIMITIVES: &[&str] = &["boolean", "byte", "short", "int", "long", "float", "double"];

pub(super) const COMPUTATIONS: Computations = Computations {
    functions: &[
        (&["java.lang.Math.round", "java.lang.Math.rint"], Round),
        (&["java.lang.Math.floor"], Floor),
        (&["java.lang.Math.ceil"], Ceiling),
        (&["java.lang.Math.clamp"], Clamp),
        (&["java.lang.Math.addExact", "java.math.BigDecimal.add"], Add),
        (&["java.lang.Integer.sum", "java.lang.Long.sum", "java.lang.Double.sum"], Add),
        (&["java.lang.Math.subtractExact"], Subtract),
        (&["java.lang.Math.multiplyExact"], Multiply),
        (&["java.lang.Integer.intValue", "java.lang.Long.longValue", "java.lang.Double.doubleValue"], Same),
        (&["java.lang.Double.isFinite"], IsFinite),
        (&["java.lang.Double.isInfinite"], IsInfinite),
        (&["java.lang.Math.pow", "java.lang.Math.sqrt", "java.lang.Math.log", "java.lang.Math.exp"], Computed),
    ],
    number_methods: &[
        (&["add"], Add),
        (&["subtract"], Subtract),
        (&["multiply"], Multiply),
        (&["divide"], Divide),
        (&["negate"], Negate),
        (&["abs"], Absolute),
        (&["min"], Minimum),
        (&["max"], Maximum),
        (&["setScale"], Rescale),
        (&["stripTrailingZeros"], Same),
    ],
    text_methods: &[
        (&["substring", "subSequence"], Slice),
        (&["charAt"], CharacterAt),
        (&["indexOf"], IndexOf),
        (&["replace"], Replace),
        (&["stripLeading"], TrimStart),
        (&["stripTrailing"], TrimEnd),
    ],
    list_methods: &[
        (&["sorted"], Reordered),
        (&["orElseThrow"], Unwrap),
        (&["mapToDouble"], Map),
        (&["sum"], Sum),
        (&["reduce"], Fold),
        (&["count"], Length),
        (&["filter"], Filter),
        (&["anyMatch"], Any),
        (&["allMatch"], All),
        (&["poll", "pollFirst", "removeFirst"], TakeFirst),
        (&["pollLast", "removeLast"], TakeLast),
        (&["remove"], Discard),
        (&["clear"], Clear),
    ],
    map_methods: &[(&["merge"], PutOrCombine), (&["remove"], Remove), (&["clear"], Clear)],
    locks: &["lock", "unlock"],
    types: &[
        (&["java.lang.String", "java.lang.CharSequence"], |value| Some(value.string().is_some())),
        (&["java.lang.Boolean"], |value| Some(matches!(value.data, Data::Boolean(_)))),
        (&["java.lang.Number"], |value| Some(value.number().is_some())),
    ],
    harmless: testaudit_syntax::outcomes::LOGGING,
    ..Computations::NONE
};

pub(super) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    match (call.receiver.map(|receiver| &receiver.data), call.name) {
        (Some(Data::Text(text)), "isBlank") => Some(Data::Boolean(text.trim().is_empty()).into()),
        _ => standard::call(machine, call),
    }
}

/// In an object that is made by `new`, no framework fills a field.
pub(super) fn unset<'w>(machine: &mut Machine<'_, 'w>, unset: Unset<'_, 'w>) -> Option<Value<'w>> {
    let field = match unset {
        Unset::Field(field) => field,
        Unset::Answer(method) => return super::mocks::empty_result(machine, method),
        _ => return None,
    };
    let primitive = field.child(Role::Type).filter(|written| PRIMITIVES.contains(&written.text()));
    Some(if primitive.is_some() { machine.zero_value(primitive) } else { Data::Null.into() })
}
