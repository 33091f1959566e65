//! What testify does that only shows when a test is evaluated.

use testaudit_analysis::evaluate::{Arguments, Builtin, LibraryCall, Machine, Value};
use testaudit_ir::{Kind, Node, Role};

use crate::typing::{self, TESTIFY};

/// A matcher that is called through a variable, as the `assert.Error` in a table's `wantErr` column.
pub(super) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let (package, matcher) = call.path.strip_prefix(TESTIFY)?.split_once('.')?;
    let checked = call
        .arguments
        .positional
        .get(1..)
        .filter(|checked| !checked.is_empty() && matches!(package, "assert" | "require"))?;
    let subject = &checked[0];
    let null = machine.builtin(Builtin::IsNull, Some(subject), &Arguments::default(), call.node);
    let claimed = match matcher {
        "Error" | "NotNil" => Machine::negation(&null),
        "NoError" | "Nil" => null,
        "True" => machine.truth(subject),
        "False" => Machine::negation(&machine.truth(subject)),
        _ => Value::derived(checked),
    };
    machine.claim(&claimed, call.node);
    Some(Value::unknown())
}

/// A field of a suite starts with the value that `suite.Run(t, &S{field: value})` gives it.
pub(super) fn suite_field<'w>(machine: &mut Machine<'_, 'w>, field: Node<'w>) -> Option<Value<'w>> {
    let class = field.owner().filter(|class| machine.is_running_test() && typing::is_suite(machine.link(), *class))?;
    let literals =
        class.child(Role::Name)?.occurrences().filter_map(Node::parent).filter(|parent| parent.is(Kind::Construct));
    match literals.filter_map(|literal| literal.keyword(field.name()?)).collect::<Vec<_>>().as_slice() {
        [] => None,
        [only] => Some(machine.evaluate(*only)),
        _ => Some(Value::unknown()),
    }
}
