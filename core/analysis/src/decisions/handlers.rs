//! The code between a node and its function's caller that may take its failures.

use testaudit_ir::link::Link;
use testaudit_ir::meaning::{Check, Meaning};
use testaudit_ir::{Kind, Node, Role};

use super::rejections::{failure_at, names_an_error};
use super::{Channel, Failure, Handler, Tolerated, messages};
use crate::evaluate::{Machine, last_name};

const CATCHING_WORDS: &[&str] =
    &["retry", "backoff", "catch", "suppress", "ignore", "safe", "fallback", "circuit", "exception", "error", "task"];

/// The handlers around a call or a rejection, outermost first. They are found once for the whole workspace.
pub(super) fn around<'w>(link: &Link<'w>, site: Node<'w>) -> Vec<Handler> {
    let function = site.enclosing(Kind::Function);
    let mut handlers = function.map(|function| shared(link, function, of_function)).unwrap_or_default();
    let inner: Vec<_> = std::iter::once(site).chain(site.ancestors()).take_while(|it| Some(*it) != function).collect();
    for node in inner.into_iter().rev() {
        let Some(outer) = node.parent() else { continue };
        match (outer.kind(), node.role()) {
            (Kind::Try | Kind::With, Role::Body) | (Kind::Try, Role::Initial) => {
                handlers.extend(shared(link, outer, of_block))
            }
            (Kind::Member, Role::Object) if takes_rejections(link, outer) => handlers.push(swallowing(Channel::Thrown)),
            _ => {}
        }
    }
    if site.is(Kind::Call) {
        handlers.extend(of_result(link, site));
    }
    handlers
}

fn shared<'w>(
    link: &Link<'w>,
    node: Node<'w>,
    find: fn(&mut Machine<'_, 'w>, Node<'w>) -> Vec<Handler>,
) -> Vec<Handler> {
    link.shared(node.id(), |link| {
        link.node(node.id()).map(|node| find(&mut Machine::new(link), node)).unwrap_or_default()
    })
    .to_vec()
}

fn swallowing(channel: Channel) -> Handler {
    Handler { takes: Tolerated::on(channel), gives: None }
}

fn takes_rejections<'w>(link: &Link<'w>, method: Node<'w>) -> bool {
    let methods = crate::language::of(link).words().promise_methods.iter();
    let mut positions = methods.filter(|(name, ..)| *name == method.text()).filter_map(|(.., on_error)| *on_error);
    positions.any(|position| method.parent().is_some_and(|call| call.argument(position).is_some()))
}

/// A function's decorators and deferred calls stand around all of its body.
fn of_function<'w>(machine: &mut Machine<'_, 'w>, function: Node<'w>) -> Vec<Handler> {
    let mut handlers = Vec::from_iter(machine.recovers(function).then(|| swallowing(Channel::Thrown)));
    for (decorator, is_own) in machine.decorators(function) {
        if is_own {
            handlers.extend(within(machine, decorator));
        } else if may_catch(decorator.child(Role::Callee).unwrap_or(decorator)) {
            handlers.push(swallowing(Channel::Thrown));
        }
    }
    handlers
}

/// A library's decorator lets a failure through, unless its name says otherwise.
fn may_catch(name: Node<'_>) -> bool {
    let says_so = |part: Node<'_>| CATCHING_WORDS.iter().any(|word| part.text().to_lowercase().contains(word));
    name.subtree().any(says_so)
}

/// The handlers in the function that some code calls or names.
fn within<'w>(machine: &mut Machine<'_, 'w>, code: Node<'w>) -> Vec<Handler> {
    let function = machine.link().follow(code.child(Role::Callee).unwrap_or(code)).function();
    let catches = function.into_iter().flat_map(Node::subtree).filter(|node| node.is(Kind::Catch));
    catches.map(|catch| of_catch(machine, catch)).collect()
}

fn of_block<'w>(machine: &mut Machine<'_, 'w>, statement: Node<'w>) -> Vec<Handler> {
    let mut handlers: Vec<_> = statement.all(Role::Element).map(|catch| of_catch(machine, catch)).collect();
    // What a check waits for is known better than this.
    let is_plain = statement.is(Kind::With)
        && !(machine.link().is_test_code(statement) && machine.link().meaning(statement).is_some());
    for initial in statement.all(Role::Initial).filter(|_| is_plain) {
        let manager = initial.child(Role::Value).filter(|_| initial.is(Kind::Assign)).unwrap_or(initial);
        let swallows = manager.name().is_some_and(|name| machine.words.swallowing_managers.contains(&name));
        handlers.extend(if swallows { vec![swallowing(Channel::Thrown)] } else { within(machine, manager) });
    }
    handlers
}

fn of_catch<'w>(machine: &mut Machine<'_, 'w>, catch: Node<'w>) -> Handler {
    let link = machine.link();
    let named = |written: Node<'w>| {
        let definition = link.type_definition(written);
        let own = definition.class().and_then(Node::name).map(|name| (name.to_owned(), true));
        own.or_else(|| Some((last_name(definition.external_path()?).to_owned(), false)))
    };
    let types = catch.all(Role::Type).map(named).collect::<Option<_>>().unwrap_or_default();
    let takes = Tolerated { types, ..Tolerated::on(Channel::Thrown) };
    let own = catch.child(Role::Body).and_then(|body| failures_of(machine, body));
    Handler { takes, gives: own.or_else(|| link.is_test_code(catch).then(|| of_test_handler(link, catch))?) }
}

/// A test's handler may fail the test, or keep the error for a later check. Either way it swallows nothing.
fn of_test_handler<'w>(link: &Link<'w>, catch: Node<'w>) -> Option<Vec<Failure>> {
    let is_a_failure = |it: Node<'w>| matches!(link.meaning(it).as_deref(), Some(Meaning::Assertion(check)) if check.check == Check::Fail);
    let statements: Vec<_> = catch.child(Role::Body)?.statements().collect();
    if statements.iter().copied().any(is_a_failure) {
        return Some(Vec::new());
    }
    let is_the_error = |name: Node<'w>| {
        name.binding().and_then(Node::writer) == Some(catch)
            || name.binding().is_some_and(|it| catch.child(Role::Target).is_some_and(|target| target.contains(it)))
    };
    let [only] = statements[..] else { return None };
    let is_into_a_variable = only.is(Kind::Assign) || only.receiver().is_some_and(|it| it.binding().is_some());
    let keeps = is_into_a_variable && only.child(Role::Value).or(only.argument(0)).is_some_and(is_the_error);
    keeps.then(|| vec![Failure { wraps: true, ..Failure::default() }])
}

/// The failures of a block, if it cannot end without one.
fn failures_of<'w>(machine: &mut Machine<'_, 'w>, block: Node<'w>) -> Option<Vec<Failure>> {
    let mut failures = Vec::new();
    for node in block.pruned(|node| node.is(Kind::Function)) {
        failures.extend(failure_at(machine, node).or_else(|| failure_of_helper(machine, node)));
        let leaves = matches!(node.kind(), Kind::Return | Kind::Jump);
        if leaves && !fails(machine, node.parent().filter(|parent| parent.is(Kind::Block)).unwrap_or(node)) {
            return None;
        }
    }
    // An exit has no message but what the block prints.
    let link = machine.link();
    for exit in failures.iter_mut().filter(|failure| failure.channel.is_none() && !failure.wraps) {
        (exit.fragments, exit.wraps) = (messages::fragments(link, block), names_an_error(link, block));
    }
    fails(machine, block).then_some(failures)
}

/// The failure of a call whose function ends in a rejection, and has no other way out. It may be worded in any way.
fn failure_of_helper<'w>(machine: &mut Machine<'_, 'w>, call: Node<'w>) -> Option<Failure> {
    let helper = machine.link().follow(call.child(Role::Callee).filter(|_| call.is(Kind::Call))?).function()?;
    let last = helper.statements().last().filter(|_| !helper.subtree().any(|it| it.is(Kind::Return)))?;
    Some(Failure { wraps: true, is_same: false, types: Vec::new(), ..failure_at(machine, last)? })
}

/// Whether some statement of a block rejects on every path.
fn fails<'w>(machine: &mut Machine<'_, 'w>, block: Node<'w>) -> bool {
    block.statements().any(|statement| match statement.kind() {
        Kind::Branch => {
            [Role::Then, Role::Else].iter().all(|role| statement.child(*role).is_some_and(|side| fails(machine, side)))
        }
        Kind::Assert => false,
        _ => statement
            .child(Role::Value)
            .filter(|_| statement.is(Kind::Return))
            .into_iter()
            .chain([statement])
            .any(|it| failure_at(machine, it).or_else(|| failure_of_helper(machine, it)).is_some()),
    })
}

/// What becomes of the error that a call returns, or of the promise that it gives. `None` if it goes up unchanged.
fn of_result<'w>(link: &Link<'w>, call: Node<'w>) -> Option<Handler> {
    let words = crate::language::of(link).words();
    let user = call.parent()?;
    if user.is(Kind::Return) || link.is_test_code(call) {
        return None;
    }
    if !words.has_an_error_type() {
        let is_pending = |function: &Node<'w>| function.tag().contains("async");
        let is_kept = user.text() != "await" && !matches!(call.role(), Role::Body | Role::Object);
        let may_be_pending = || is_kept && crate::calls::callees(link, call).functions.iter().any(is_pending);
        return (!words.entering_methods.is_empty() || !words.promise_methods.is_empty())
            .then(may_be_pending)?
            .then(|| swallowing(Channel::Thrown));
    }
    let gives = checked_by(link, user).and_then(|block| failures_of(&mut Machine::new(link), block));
    Some(Handler { takes: Tolerated::on(Channel::Returned), gives })
}

/// For the assignment of a call's results, the block that runs if and only if there was an error.
fn checked_by<'w>(link: &Link<'w>, assignment: Node<'w>) -> Option<Node<'w>> {
    let holder = assignment.parent().filter(|_| assignment.is(Kind::Assign))?;
    let next = || holder.statements().skip_while(|statement| *statement != assignment).nth(1);
    let branch = if assignment.role() == Role::Initial { Some(holder) } else { next() }?;
    let condition = branch.child(Role::Condition).filter(|it| branch.is(Kind::Branch) && it.text() == "!=")?;
    let error = condition.child(Role::Operand).filter(|error| error.is(Kind::Name) && names_an_error(link, *error))?;
    assignment
        .child(Role::Target)?
        .subtree()
        .any(|target| target.binding() == error.binding())
        .then(|| branch.child(Role::Then))?
}
