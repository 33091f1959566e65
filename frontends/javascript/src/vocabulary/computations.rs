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
        (&["Math.pow", "Math.sqrt", "Math.log", "Math.exp", "Math.sign", "Object.hasOwn", "structuredClone"], Computed),
        (&["Boolean"], ToBoolean),
        (&["Set"], Distinct),
    ],
    number_methods: &[(&["toFixed"], RoundToText)],
    text_methods: &[
        (&["slice", "substring"], Slice),
        (&["substr"], SliceOfLength),
        (&["charAt"], CharacterAt),
        (&["charCodeAt", "codePointAt"], CharacterCode),
        (&["indexOf"], IndexOf),
        (&["replace"], ReplaceFirst),
        (&["replaceAll"], Replace),
        (&["match"], Groups),
        (&["trimStart"], TrimStart),
        (&["trimEnd"], TrimEnd),
        (&["toString"], Same),
    ],
    list_methods: &[
        (&["slice"], Slice),
        (&["indexOf"], IndexOf),
        (&["toReversed"], Reversed),
        (&["reduce"], Fold),
        (&["filter"], Filter),
        (&["find"], Find),
        (&["some"], Any),
        (&["every"], All),
        (&["findIndex"], Computed),
        (&["shift"], TakeFirst),
        (&["pop"], TakeLast),
        (&["delete"], Discard),
        (&["clear"], Clear),
        (&["unshift"], Prepend),
        (&["add"], Include),
        (&["splice"], Splice),
        (&["reverse"], Reverse),
        (&["fill", "sort"], Changes),
    ],
    map_methods: &[(&["delete"], Discard), (&["clear"], Clear)],
    removals: &[(&["delete"], Discard)],
    type_name,
    types: &[
        (&["Array"], |value| Some(matches!(value.data, Data::List(_)))),
        (&["Date", "Error", "RegExp", "String", "Number"], |_| Some(false)),
    ],
    harmless: testaudit_syntax::outcomes::LOGGING,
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
