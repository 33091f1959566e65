//! Mockito's verifications.

use testaudit_ir::link::Link;
use testaudit_ir::meaning::{Assertion, Check};
use testaudit_ir::{Kind, Node, Role};

use super::receiver_type;

pub(super) fn assertion<'w>(link: &Link<'w>, call: Node<'w>, path: &str) -> Option<Assertion<'w>> {
    let is_mockito = |path: &str| path.starts_with("org.mockito.");
    if is_mockito(path) && path.ends_with("Interactions") {
        return Some(Assertion { negated: true, ..Assertion::new(Check::Called, call.argument(0)) });
    }
    let verification = call.receiver().filter(|object| object.is(Kind::Call))?;
    let (start, mode) = match verification.name()? {
        "verify" => (verification, verification.argument(1)),
        "should" => (verification.receiver()?, verification.argument(0)),
        _ => return None,
    };
    let is_static = link.resolve(start.child(Role::Callee)?).external_path().is_some_and(is_mockito);
    (is_static || receiver_type(link, start).is_some_and(|path| is_mockito(&path))).then(|| Assertion {
        negated: mode.and_then(Node::name) == Some("never"),
        expected: call.positional().collect(),
        ..Assertion::new(Check::Called, start.argument(0))
    })
}
