//! Production code that a test runs without calling it by name: decorators, class bodies, special methods.

use testaudit_analysis::evaluate::{Arguments, Data, LibraryCall, Machine, Value};
use testaudit_ir::link::Link;
use testaudit_ir::{Flags, Kind, Node, Role};

use crate::names::decorators;

/// `==` is not here: in an assertion it checks what made its operands.
const OPERATORS: &[(&str, &str)] = &[
    ("()", "__call__"),
    ("[]", "__getitem__"),
    ("[]=", "__setitem__"),
    ("in", "__contains__"),
    ("<", "__lt__"),
    ("<=", "__le__"),
    (">", "__gt__"),
    (">=", "__ge__"),
    ("+", "__add__"),
    ("-", "__sub__"),
    ("*", "__mul__"),
    ("/", "__truediv__"),
    ("//", "__floordiv__"),
    ("%", "__mod__"),
    ("**", "__pow__"),
    ("@", "__matmul__"),
    ("&", "__and__"),
    ("|", "__or__"),
    ("^", "__xor__"),
    ("<<", "__lshift__"),
    (">>", "__rshift__"),
];

pub(super) fn operator_method(operator: &str) -> Option<&'static str> {
    OPERATORS.iter().find(|(known, _)| *known == operator).map(|(_, method)| *method)
}

pub(super) fn setter<'w>(link: &Link<'w>, class: Node<'w>, name: &str) -> Option<Node<'w>> {
    let owner = link.class_member(class, name).filter(|getter| getter.has(Flags::GETTER))?.owner()?;
    link.own_members(owner, name)
        .into_iter()
        .find(|method| method.all(Role::Annotation).any(|it| it.name() == Some("setter")))
}

/// `len(x)`, `str(x)` and their kin, on an object whose class has the method behind them.
pub(super) fn call_special_method<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let object = call.argument(0)?;
    let class = machine.class_of(object)?;
    let name = format!("__{}__", if call.name == "list" { "iter" } else { call.name });
    machine.link().class_member(class, &name)?;
    let result = machine.call_method(object, &name, Arguments::default(), call.node);
    Some(result.traced_to(&Value::derived([object])))
}

/// Runs the body of a local class, and the decorators of a local class or function.
pub(super) fn run<'w>(machine: &mut Machine<'_, 'w>, definition: Node<'w>) {
    for member in definition.all(Role::Member) {
        match member.kind() {
            Kind::Function | Kind::Class => run(machine, member),
            Kind::Assign => {
                let has_a_call = |part: &Node<'w>| part.subtree().any(|node| node.is(Kind::Call));
                member.children().filter(has_a_call).for_each(|part| drop(machine.evaluate(part)));
            }
            _ => {}
        }
    }
    let Some(name) = definition.child(Role::Name) else { return };
    for written in decorators(definition) {
        let decorator = machine.evaluate(written);
        // What a factory such as `@retry(3)` does to the definition counts as the factory's own call.
        let is_callable_object =
            machine.class_of(&decorator).is_some_and(|class| machine.link().class_member(class, "__call__").is_some());
        if !is_callable_object
            && (written.is(Kind::Call) || !matches!(decorator.data, Data::Function(_) | Data::Class(_)))
        {
            continue;
        }
        // The function's body runs when the test calls it, and not now.
        let defined = if definition.is(Kind::Class) { Data::Class(definition).into() } else { Value::opaque() };
        let result = machine.call(&decorator, Arguments::of([defined]), written);
        if definition.is(Kind::Function) && machine.class_of(&result).is_some() {
            machine.assign(name, result);
        }
    }
}
