//! Calls whose result cannot change, and arguments that are keys and no values.

use testaudit_ir::link::Link;
use testaudit_ir::meaning::Meaning;
use testaudit_ir::{Node, Role};

use crate::nodes::{external_path, is_listed};

const IMMUTABLE: &[&str] = &[
    "BigInt",
    "Date.UTC",
    "Date.parse",
    "JSON.stringify",
    "Math.",
    "Number",
    "Number.",
    "Object.freeze",
    "String",
    "String.",
    "Symbol",
    "Symbol.",
    "path.",
    "url.fileURLToPath",
];

/// Methods that give a string or number, whatever built-in value they are called on.
const GIVE_SCALARS: &[&str] =
    &["repeat", "join", "padStart", "padEnd", "trim", "toUpperCase", "toLowerCase", "toFixed"];

/// Functions that take the name of a member or variable, with its position.
const SELECTORS: &[(&str, usize)] =
    &[("spyOn", 1), ("replaceProperty", 1), ("stub", 1), ("stubEnv", 0), ("stubGlobal", 0), ("defineProperty", 1)];

pub(super) fn meaning<'w>(link: &Link<'w>, call: Node<'w>) -> Option<Meaning<'w>> {
    let name = call.name()?;
    if let Some(&(_, position)) = SELECTORS.iter().find(|(selector, _)| *selector == name) {
        return Some(Meaning::Selects(vec![call.argument(position)?]));
    }
    let gives_scalar = call.receiver().is_some() && GIVE_SCALARS.contains(&name);
    let is_immutable = gives_scalar || is_listed(IMMUTABLE, &external_path(link, call.child(Role::Callee)?)?);
    is_immutable.then_some(Meaning::Immutable)
}
