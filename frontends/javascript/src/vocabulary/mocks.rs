//! The mocks of Vitest, Jest and Bun, and Sinon's stubs, for a probe.

use testaudit_analysis::evaluate::{Answer, Arguments, Data, LibraryCall, Machine, Mocking, Unstubbed, Value};
use testaudit_ir::{Kind, Node};

use crate::nodes::external_path;
use crate::resolve::{REPLACED, locate};

pub(super) const MOCKING: Mocking = Mocking { records: &["mock", "call", "apply", "bind"], ..Mocking::NONE };

const RUNNERS: &[&str] = &["vi", "vitest", "jest", "mock", "bun:test", "sinon"];

pub(super) fn call<'w>(machine: &mut Machine<'_, 'w>, node: Node<'w>) -> Option<Value<'w>> {
    let name = node.name().filter(|_| node.is(Kind::Call))?;
    if let Some(method) = name.strip_prefix("mock").filter(|method| method.starts_with(char::is_uppercase)) {
        return program(machine, method, node);
    }
    if matches!(name, "importActual" | "requireActual") && !is_in_a_factory(node) {
        return original_module(machine, node);
    }
    let is_listed =
        matches!(name, "fn" | "mock" | "doMock" | "module" | "spyOn" | "stub" | "method" | "hoisted" | "mocked");
    let path = (is_listed || name.ends_with("AllMocks"))
        .then(|| external_path(machine.link(), node.child(testaudit_ir::Role::Callee)?))??;
    let owner = path.rsplit('.').nth(1).filter(|owner| RUNNERS.contains(owner))?;
    let first = |machine: &mut Machine<'_, 'w>| node.argument(0).map(|first| machine.evaluate(first));
    Some(match name {
        "mock" | "doMock" | "module" if owner != "bun:test" => mock_module(machine, node)?,
        "fn" | "mock" => {
            let answer = first(machine).map_or(Answer::Returns(Data::Missing.into()), Answer::Calls);
            machine.new_mock(Unstubbed::Answer(answer))
        }
        "spyOn" | "stub" | "method" => {
            let (object, member) = (first(machine)?, machine.evaluate(node.argument(1)?));
            let object = node
                .argument(0)?
                .child(testaudit_ir::Role::Object)
                .filter(|_| node.argument(0).is_some_and(|it| it.text() == "prototype"))
                .map_or(object, |class| machine.evaluate(class));
            let spy = machine.mocked_method(&object, member.string()?, node);
            // Sinon's answers, and those of a getter, are not followed.
            if name != "spyOn" || node.argument(2).is_some() {
                machine.replace_member(&object, member.string()?, Value::unknown());
            }
            spy
        }
        "hoisted" => {
            let function = first(machine)?;
            machine.call(&function, Arguments::default(), node)
        }
        "mocked" => first(machine)?,
        "clearAllMocks" => Value::unknown(),
        _ => {
            machine.reset_mocks(name.starts_with("reset"));
            Value::unknown()
        }
    })
}

/// A spy on `console.error`, a logger's `error` or `process.exit` shows a failure, whatever its variable is called.
pub(super) fn spy_on_an_outcome<'w>(call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let is_a_spy = matches!(call.name, "spyOn" | "spy" | "stub" | "method") && !call.path.is_empty();
    match call.argument(1).filter(|_| is_a_spy)?.string()? {
        "error" | "fatal" => Some(Value::opaque().as_error()),
        "exit" => Some(Value::opaque().as_exit_code()),
        _ => None,
    }
}

/// The module's mock has replaced its members by now, so the original is code out of sight, any of which may run.
fn original_module<'w>(machine: &mut Machine<'_, 'w>, call: Node<'w>) -> Option<Value<'w>> {
    let link = machine.link();
    let module = link.module(&locate(link, call.path(), call.argument(0)?.text())?)?;
    let is_code = |node: Node<'w>| matches!(node.kind(), Kind::Function | Kind::Class);
    let code: Vec<_> = module.root().pruned(is_code).filter(|it| is_code(*it)).map(|it| machine.evaluate(it)).collect();
    machine.release(&code);
    Some(Value::unknown())
}

fn is_in_a_factory(node: Node<'_>) -> bool {
    node.ancestors().any(|outer| outer.is(Kind::Call) && matches!(outer.name(), Some("mock" | "doMock")))
}

/// `mockReturnValue` and its kin, by their name without `mock`.
fn program<'w>(machine: &mut Machine<'_, 'w>, method: &str, node: Node<'w>) -> Option<Value<'w>> {
    let (kind, is_once) = method.strip_suffix("Once").map_or((method, false), |kind| (kind, true));
    let answer: fn(Value<'w>) -> Answer<'w> = match kind {
        "ReturnValue" | "ResolvedValue" => Answer::Returns,
        "RejectedValue" => Answer::Throws,
        "Implementation" => Answer::Calls,
        "Reset" | "Restore" | "ReturnThis" => |_| Answer::Unknown,
        "Clear" | "Name" => return Some(machine.evaluate(node.receiver()?)),
        _ => return None,
    };
    let mock = machine.evaluate(node.receiver()?);
    let answer = match node.argument(0) {
        None if kind == "Implementation" => Answer::Returns(Data::Missing.into()),
        given => answer(given.map_or(Data::Missing.into(), |given| machine.evaluate(given))),
    };
    if is_once {
        machine.stub_once(&mock, answer)
    } else {
        machine.stub(&mock, None, answer)
    }
    Some(mock)
}

fn mock_module<'w>(machine: &mut Machine<'_, 'w>, call: Node<'w>) -> Option<Value<'w>> {
    let specifier = call.argument(0)?.text();
    let module = match call.argument(1).map(|factory| machine.evaluate(factory)) {
        Some(factory) if matches!(factory.data, Data::Function(_)) => {
            machine.call(&factory, Arguments { open: true, ..Arguments::default() }, call)
        }
        // With `spy`, the module keeps its code.
        Some(_) => return Some(Value::unknown()),
        None => machine.new_mock(Unstubbed::Answer(Answer::Unknown)),
    };
    let keys = match locate(machine.link(), call.path(), specifier) {
        Some(file) => vec![format!("/{file}{REPLACED}"), file],
        None => vec![specifier.trim_start_matches("node:").to_owned()],
    };
    keys.iter().for_each(|key| machine.replace_module(key, module.clone()));
    Some(Value::unknown())
}
