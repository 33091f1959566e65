//! The object that a runner hands to a test or hook: its title, its subtests, and skipping.

use testaudit_ir::link::Link;
use testaudit_ir::meaning::Meaning;
use testaudit_ir::suite::Lifetime;
use testaudit_ir::{Kind, Node, Role};

use super::expect::is_expect;
use crate::nodes::external_path;
use crate::settings::{self, Runner};
use crate::suite::{Api, Chain};

/// The members of a context that tell which test is running.
const TITLE_MEMBERS: &[&str] = &["task", "name", "fullName", "title", "filePath", "filepath", "file", "suite"];

/// Globals and destructured properties that hold the running test, by whatever way they were reached.
const CURRENT_TEST: &[&str] = &["currentTest", "currentTestName", "currentSpec", "__vitest_worker__"];

/// The parts of `expect.getState()` that say nothing of which test is running.
const COUNTERS: &[&str] = &["assertionCalls", "expectedAssertionsNumber", "isExpectingAssertions", "numPassingAsserts"];

const THROUGH_CONTEXT: &str = "it reads the running test from its context";

pub(super) fn meaning<'w>(link: &Link<'w>, node: Node<'w>) -> Option<Meaning<'w>> {
    match node.kind() {
        Kind::Call => call(link, node),
        Kind::Member => member(link, node).map(Meaning::ReadsTitle),
        Kind::Name if node.role() != Role::Target => name(link, node).map(Meaning::ReadsTitle),
        _ => None,
    }
}

fn call<'w>(link: &Link<'w>, call: Node<'w>) -> Option<Meaning<'w>> {
    let on_context = || call.receiver().is_some_and(|receiver| chain_of_context(link, receiver).is_some());
    match call.name()? {
        // With a condition, or in `node:test`, the test may go on.
        "skip" if call.positional().all(|reason| reason.is(Kind::Text)) => {
            let by_receiver = call
                .receiver()
                .is_some_and(|receiver| receiver.is(Kind::This) && receiver.enclosing(Kind::Class).is_none());
            let by_key = call.child(Role::Callee).and_then(|callee| context_key(link, callee)) == Some("skip");
            (by_receiver || by_key || on_context()).then(|| Meaning::Skip(call.positional().collect()))
        }
        "pending" if call.child(Role::Callee).and_then(|it| external_path(link, it)).as_deref() == Some("pending") => {
            Some(Meaning::Skip(call.positional().collect()))
        }
        "test" | "step" if on_context() => {
            let body = call.positional().find(|argument| argument.is(Kind::Function))?;
            Some(Meaning::Subtest {
                titles: call.argument(0).filter(|title| *title != body).into_iter().collect(),
                body,
            })
        }
        _ => None,
    }
}

fn member<'w>(link: &Link<'w>, member: Node<'w>) -> Option<&'static str> {
    let object = member.child(Role::Object)?;
    let reads = match member.text() {
        "getState" => {
            let part = member.parent().and_then(Node::parent).filter(|part| part.is(Kind::Member));
            is_expect(link, object) && part.is_none_or(|part| !COUNTERS.contains(&part.text()))
        }
        "stack" if object.is(Kind::Construct) => return Some("it reads its own position"),
        word if CURRENT_TEST.contains(&word) => true,
        "test" | "runnable" => object.is(Kind::This) && object.enclosing(Kind::Class).is_none(),
        word => TITLE_MEMBERS.contains(&word) && chain_of_context(link, object).is_some(),
    };
    reads.then_some(THROUGH_CONTEXT)
}

fn name<'w>(link: &Link<'w>, name: Node<'w>) -> Option<&'static str> {
    if matches!(name.text(), "getCurrentTest" | "getCurrentSuite") && name.role() == Role::Callee {
        return external_path(link, name).map(|_| "it asks the runner for the running test");
    }
    let is_unpacked = || name.binding().is_none_or(|binding| binding.parent().is_some_and(|it| it.is(Kind::Entry)));
    if CURRENT_TEST.contains(&name.text()) && is_unpacked() {
        return Some(THROUGH_CONTEXT);
    }
    if let Some(key) = context_key(link, name) {
        return (key != "skip").then_some(THROUGH_CONTEXT);
    }
    // Whatever gets the whole context may read the title from it. Jest and Mocha pass only `done`.
    let chain = chain_of_context(link, name).filter(|_| !matches!(name.role(), Role::Object | Role::Callee))?;
    let has_context = match chain.package.as_str() {
        "" => settings::runner(link, name.path()) == Some(Runner::Vitest),
        package => !matches!(package, "@jest/globals" | "mocha"),
    };
    has_context.then_some("it hands on its context, which holds its title")
}

/// For a name that is a whole context parameter, the function that declared its test or hook.
pub(super) fn chain_of_context<'w>(link: &Link<'w>, name: Node<'w>) -> Option<Chain<'w>> {
    declaring_chain(link, name.binding()?.parent()?)
}

/// For a name destructured from a context parameter, its key.
fn context_key<'w>(link: &Link<'w>, name: Node<'w>) -> Option<&'w str> {
    let binding = name.binding()?;
    let parameter = binding.writer().filter(|writer| writer.is(Kind::Parameter))?;
    let pattern = parameter.child(Role::Target).filter(|pattern| pattern.is(Kind::Record))?;
    let key = pattern.children().find(|entry| entry.contains(binding))?.name()?;
    let is_fixture = || parameter.enclosing(Kind::Call).is_some_and(|call| call.name() == Some("extend"));
    // A hook that runs once gets the group itself. Anywhere else, these other keys would name fixtures.
    let gets_group = |chain: Chain<'w>| matches!(chain.api, Api::Hook(_, Lifetime::Shared));
    let is_built_in = match key {
        "task" | "skip" => declaring_chain(link, parameter).is_some() || is_fixture(),
        _ => TITLE_MEMBERS.contains(&key) && declaring_chain(link, parameter).is_some_and(gets_group),
    };
    is_built_in.then_some(key)
}

fn declaring_chain<'w>(link: &Link<'w>, parameter: Node<'w>) -> Option<Chain<'w>> {
    let function = parameter.parent().filter(|_| parameter.is(Kind::Parameter))?;
    let name = function.child(Role::Name).or_else(|| function.parent()?.child(Role::Target));
    let mut uses = [function].into_iter().chain(name.into_iter().flat_map(Node::occurrences));
    let chain = uses.find_map(|used| {
        let call = used.parent().filter(|_| used.role() == Role::Argument)?;
        let of_subtest =
            || chain_of_context(link, call.receiver().filter(|_| used == function && call.name() == Some("test"))?);
        Chain::of_call(link, call).or_else(of_subtest)
    })?;
    let position = usize::from(chain.step("for").is_some() || chain.step("around").is_some());
    let takes_context = chain.api != Api::Group && chain.step("each").or(chain.step("prop")).is_none();
    // After its context, a hook gets the group around it.
    let count = if matches!(chain.api, Api::Hook(..)) { 2 } else { 1 };
    let is_context = function.all(Role::Parameter).skip(position).take(count).any(|own| own == parameter);
    (takes_context && is_context).then_some(chain)
}
