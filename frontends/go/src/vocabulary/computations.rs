//! What the built-in functions and the standard library compute, for a replay.

use testaudit_analysis::evaluate::Builtin::*;
use testaudit_analysis::evaluate::{Computations, Machine, Unset, Value};
use testaudit_ir::Role;

use super::standard;

pub(super) const COMPUTATIONS: Computations = Computations {
    functions: &[
        (&["math.Round", "math.RoundToEven"], Round),
        (&["math.Floor"], Floor),
        (&["math.Ceil"], Ceiling),
        (&["math.Trunc"], ToInteger),
        (&["math.IsInf"], IsInfinite),
        (&["math.Pow", "math.Sqrt", "math.Log", "math.Exp", "errors.Is", "slices.Index"], Computed),
        (&["slices.Min"], Minimum),
        (&["slices.Max"], Maximum),
        (&["slices.ContainsFunc"], Any),
        (&["maps.Keys"], Keys),
        (&["maps.Values"], Values),
        (&["delete"], Remove),
        (&["strings.Index"], IndexOf),
        (&["strings.ReplaceAll"], Replace),
        (&["strings.TrimPrefix"], WithoutPrefix),
        (&["strings.TrimSuffix"], WithoutSuffix),
        (&["strings.Trim"], Trim),
        (&["strings.TrimLeft"], TrimStart),
        (&["strings.TrimRight"], TrimEnd),
    ],
    locks: &["Lock", "Unlock", "RLock", "RUnlock"],
    harmless: testaudit_syntax::outcomes::LOGGING,
    ..Computations::NONE
};

/// A map gives the zero value of its elements for a key that it lacks.
pub(super) fn unset<'w>(machine: &mut Machine<'_, 'w>, unset: Unset<'_, 'w>) -> Option<Value<'w>> {
    let Unset::Element(map) = unset else { return None };
    let element = map.declared.and_then(|written| standard::underlying(machine, written).all(Role::Argument).nth(1));
    let zero =
        |element| standard::zero_value(machine, element, true).unwrap_or_else(|| machine.zero_value(Some(element)));
    Some(element.map(zero).unwrap_or_default())
}
