//! What the built-in objects compute, for a replay.

use testaudit_analysis::evaluate::Builtin::*;
use testaudit_analysis::evaluate::{Computations, Data, Unset, Value};

pub(super) const COMPUTATIONS: Computations = Computations {
    functions: &[
        (&["Math.round"], Round),
        (&["Math.floor"], Floor),
        (&["Math.ceil"], Ceiling),
        (&["Math.trunc"], ToInteger),
        (&["Math.abs"], Absolute),
        (&["Number.isInteger", "Number.isSafeInteger"], IsWhole),
        (&["Number.isFinite", "isFinite"], IsFinite),
        (
            &[
                "Math.pow",
                "Math.sqrt",
                "Math.log",
                "Math.exp",
                "Math.sign",
                "Array.isArray",
                "Object.hasOwn",
                "Boolean",
            ],
            Computed,
        ),
    ],
    number_methods: &[(&["toFixed"], RoundToText)],
    list_methods: &[
        (&["reduce"], Fold),
        (&["filter"], Filter),
        (&["find"], Find),
        (&["some"], Any),
        (&["every"], All),
        (&["indexOf", "findIndex"], Computed),
        (&["shift"], TakeFirst),
        (&["pop"], TakeLast),
        (&["delete"], Discard),
        (&["clear"], Clear),
        (&["fill", "unshift", "splice", "sort", "reverse"], Changes),
    ],
    map_methods: &[(&["delete"], Discard), (&["clear"], Clear)],
    removals: &[(&["delete"], Discard)],
    type_name,
    ..Computations::NONE
};

fn type_name(value: &Value<'_>) -> Option<&'static str> {
    Some(match value.plain().data {
        Data::Missing => "undefined",
        Data::Boolean(_) => "boolean",
        Data::Integer(_) | Data::Float(_) => "number",
        Data::Text(_) | Data::Sketch(_) => "string",
        Data::Function(_) | Data::Class(_) => "function",
        Data::Null | Data::List(_) | Data::Object(_) if value.is_known() => "object",
        _ => return None,
    })
}

pub(super) fn unset<'w>(unset: Unset<'_, 'w>) -> Option<Value<'w>> {
    matches!(unset, Unset::Field(_)).then(|| Data::Missing.into())
}
