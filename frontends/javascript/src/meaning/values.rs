//! Arguments that are keys and no values.

use testaudit_ir::Node;
use testaudit_ir::meaning::Meaning;

/// Functions that take the name of a member or variable, with its position.
const SELECTORS: &[(&str, usize)] =
    &[("spyOn", 1), ("replaceProperty", 1), ("stub", 1), ("stubEnv", 0), ("stubGlobal", 0), ("defineProperty", 1)];

pub(super) fn meaning(call: Node<'_>) -> Option<Meaning<'_>> {
    let &(_, position) = SELECTORS.iter().find(|(selector, _)| call.name() == Some(selector))?;
    Some(Meaning::Selects(vec![call.argument(position)?]))
}
