//! What the core library computes, for a replay.

use testaudit_analysis::evaluate::Builtin::*;
use testaudit_analysis::evaluate::{Computations, Data, LibraryCall, Machine, Unset, Value};

use super::standard;

pub(super) const COMPUTATIONS: Computations = Computations {
    number_methods: &[
        (&["round"], Round),
        (&["floor"], Floor),
        (&["ceil"], Ceiling),
        (&["clamp"], Clamp),
        (&["finite?"], IsFinite),
        (&["integer?", "fdiv"], Computed),
    ],
    text_methods: &[
        (&["gsub"], Replace),
        (&["sub"], ReplaceFirst),
        (&["lstrip"], TrimStart),
        (&["rstrip"], TrimEnd),
        (&["delete_prefix"], WithoutPrefix),
        (&["delete_suffix"], WithoutSuffix),
        (&["presence", "to_json"], Computed),
    ],
    list_methods: &[
        (&["reverse"], Reversed),
        (&["sort", "shuffle"], Reordered),
        (&["uniq", "to_set"], Distinct),
        (&["presence", "to_json"], Computed),
        (&["sum"], Sum),
        (&["reduce", "inject"], Fold),
        (&["select", "filter"], Filter),
        (&["reject"], Exclude),
        (&["find", "detect"], Find),
        (&["any?"], Any),
        (&["all?"], All),
        (&["count"], Count),
        (&["shift"], TakeFirst),
        (&["pop"], TakeLast),
        (&["clear"], Clear),
    ],
    map_methods: &[
        (&["presence", "to_json"], Computed),
        (&["sum"], Sum),
        (&["reduce", "inject"], Fold),
        (&["any?"], Any),
        (&["all?"], All),
        (&["count"], Count),
        (&["delete"], Remove),
        (&["clear"], Clear),
    ],
    // A float may be a decimal here, and a whole number a float, so only some answers are sure.
    types: &[
        (&["Integer"], |value| match value.data {
            Data::Float(number) => (number.fract() != 0.0).then_some(false),
            _ => Some(value.integer().is_some()),
        }),
        (&["Numeric"], |value| Some(value.number().is_some())),
        (&["String"], |value| Some(matches!(value.data, Data::Text(_)))),
        (&["Symbol"], |value| Some(matches!(value.data, Data::Symbol(_)))),
        (&["Array"], |value| Some(matches!(value.data, Data::List(_)))),
        (&["Hash"], |value| Some(matches!(value.data, Data::Object(_)))),
    ],
    harmless: testaudit_syntax::outcomes::LOGGING,
    ..Computations::NONE
};

pub(super) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    match (call.receiver, call.name) {
        (Some(value), "is_a?" | "kind_of?") => Some(machine.builtin(HasType, Some(value), call.arguments, call.node)),
        _ => standard::call(machine, call),
    }
}

/// An instance variable is nil until it is assigned.
pub(super) fn unset<'w>(unset: Unset<'_, 'w>) -> Option<Value<'w>> {
    matches!(unset, Unset::Member(name) if name.starts_with('@') && !name.starts_with("@@")).then(|| Data::Null.into())
}
