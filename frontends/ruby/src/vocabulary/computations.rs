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
    list_methods: &[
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
        (&["sum"], Sum),
        (&["reduce", "inject"], Fold),
        (&["any?"], Any),
        (&["all?"], All),
        (&["count"], Count),
        (&["delete"], Remove),
        (&["clear"], Clear),
    ],
    ..Computations::NONE
};

pub(super) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    match (call.receiver, call.name) {
        (Some(value), "is_a?" | "kind_of?") => {
            Some(is_a(value, call.argument(0)?).map_or_else(|| Value::derived([value]), |is| Data::Boolean(is).into()))
        }
        _ => standard::call(machine, call),
    }
}

/// A float may be a decimal here, and a whole number a float, so only some answers are sure.
fn is_a(value: &Value<'_>, class: &Value<'_>) -> Option<bool> {
    let class = &*class.library()?.path;
    let own = match value.data {
        Data::Integer(_) => ["Integer", "Numeric"],
        Data::Float(_) => ["Numeric"; 2],
        Data::Text(_) => ["String"; 2],
        Data::Symbol(_) => ["Symbol"; 2],
        Data::Null => ["NilClass"; 2],
        _ => return None,
    };
    ["Integer", "Numeric", "String", "Symbol", "NilClass"].contains(&class).then(|| own.contains(&class))
}

/// An instance variable is nil until it is assigned.
pub(super) fn unset<'w>(unset: Unset<'_, 'w>) -> Option<Value<'w>> {
    matches!(unset, Unset::Member(name) if name.starts_with('@') && !name.starts_with("@@")).then(|| Data::Null.into())
}
