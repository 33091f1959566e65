//! What the core library computes, for a replay.

use testaudit_analysis::evaluate::Builtin::*;
use testaudit_analysis::evaluate::{Computations, Data, Unset, Value};

pub(super) const COMPUTATIONS: Computations = Computations {
    number_methods: &[
        (&["round"], Round),
        (&["floor"], Floor),
        (&["ceil"], Ceiling),
        (&["clamp"], Clamp),
        (&["finite?"], IsFinite),
        (&["is_a?", "kind_of?", "instance_of?", "integer?", "fdiv"], Computed),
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

/// An instance variable is nil until it is assigned.
pub(super) fn unset<'w>(unset: Unset<'_, 'w>) -> Option<Value<'w>> {
    matches!(unset, Unset::Member(name) if name.starts_with('@') && !name.starts_with("@@")).then(|| Data::Null.into())
}
