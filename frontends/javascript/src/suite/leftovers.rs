//! The stubs and fake timers that a test leaves in force for the tests after it.

use testaudit_ir::suite::{Context, TestRun};
use testaudit_ir::{Kind, Node};

use super::mocks::{hooks, is_imported_or_global};
use crate::nodes::uncast;

const RESETS: &[&str] = &["mockReset", "mockRestore", "resetAllMocks", "restoreAllMocks"];

/// Each method that stubs, with those that undo it.
const STUBBERS: &[(&str, &[&str])] = &[
    ("doMock", &["doUnmock", "dontMock"]),
    ("mockImplementation", RESETS),
    ("mockRejectedValue", RESETS),
    ("mockResolvedValue", RESETS),
    ("mockReturnValue", RESETS),
    ("setSystemTime", &["useRealTimers", "useFakeTimers"]),
    ("stubEnv", &["unstubAllEnvs"]),
    ("stubGlobal", &["unstubAllGlobals"]),
    ("useFakeTimers", &["useRealTimers"]),
];

#[derive(Clone, Copy)]
struct Stub<'w> {
    call: Node<'w>,
    /// The name of what is stubbed.
    target: &'w str,
    undoers: &'static [&'static str],
}

/// Tells each test of the last stub that it inherits. `runs` are in the order of their file.
pub(super) fn mark(runs: &mut [TestRun<'_>]) {
    let mut in_force: Vec<Stub<'_>> = Vec::new();
    for run in runs {
        let Some(test) = run.function else { continue };
        let own: Vec<_> = stubs(test).collect();
        if in_force.is_empty() && own.is_empty() {
            continue;
        }
        let around: Vec<_> = hooks(run).map(|(hook, _)| hook).collect();
        let code = || around.iter().copied().chain([test]);
        let is_undone = |stub: &Stub<'_>| {
            code().flat_map(Node::subtree).any(|node| node.is(Kind::Member) && stub.undoers.contains(&node.text()))
        };
        let replaced: Vec<_> = code().flat_map(stubs).map(|stub| stub.target).collect();
        in_force.retain(|stub| !is_undone(stub) && !replaced.contains(&stub.target));
        run.context.extend(in_force.last().map(|stub| Context::LeftBehind(stub.call)));
        in_force.extend(own.into_iter().filter(|stub| !is_undone(stub)));
    }
}

fn stubs(code: Node<'_>) -> impl Iterator<Item = Stub<'_>> {
    code.subtree().filter(|node| node.is(Kind::Call)).filter_map(move |call| {
        let &(method, undoers) = STUBBERS.iter().find(|(method, _)| call.name() == Some(method))?;
        let target = match method.starts_with("mock") {
            true => stubbed(call.receiver()?, code)?,
            false => call.argument(0).and_then(Node::string).filter(|_| method != "setSystemTime").unwrap_or(method),
        };
        Some(Stub { call, target, undoers })
    })
}

/// The name of an imported or global function that a mock stands for. A variable of the tests is
/// judged like any other.
fn stubbed<'w>(mock: Node<'w>, code: Node<'w>) -> Option<&'w str> {
    let mock = uncast(mock.only_value().filter(|value| code.contains(*value)).unwrap_or(mock));
    let (object, name) = match (mock.kind(), mock.name()?) {
        (Kind::Call, "spyOn") => (mock.argument(0)?, mock.argument(1)?.text()),
        (Kind::Call, "mocked") => (mock.argument(0)?, mock.argument(0)?.text()),
        (_, name) => (mock, name),
    };
    is_imported_or_global(uncast(object)).then_some(name)
}
