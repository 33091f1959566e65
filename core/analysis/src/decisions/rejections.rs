//! Recognises the statements that reject, and describes their failures.

use testaudit_ir::link::{Definition, Link};
use testaudit_ir::{Kind, Node, Role};

use super::{Channel, Failure, messages};
use crate::evaluate::{Builtin, FAILURE_STATUSES, Machine, last_name};
use crate::language::{self, OutcomeMember};

/// Whether a call, a `return` or an assignment rejects whenever it runs with an error.
pub(super) fn rejects<'w>(link: &Link<'w>, node: Node<'w>) -> bool {
    let may_reject = matches!(node.kind(), Kind::Return | Kind::Assign)
        || is_whole_statement(node)
        || node.name().is_some_and(|it| it.contains("eject"));
    if !may_reject {
        return false;
    }
    let machine = &mut Machine::new(link);
    // What was not evaluated to its end may reject, and a test that runs it must count.
    !is_precondition(machine, node) && (failure_at(machine, node).is_some() || machine.has_met_a_limit())
}

pub(super) fn is_precondition<'w>(machine: &Machine<'_, 'w>, node: Node<'w>) -> bool {
    let of_method = || machine.method_builtin(node.receiver().and(node.name())?).filter(|_| node.argument(0).is_some());
    let builtin = node.is(Kind::Call).then(|| machine.builtin_called(node).or_else(of_method)).flatten();
    node.is(Kind::Assert)
        || matches!(
            builtin,
            Some(Builtin::Require | Builtin::RequireNotNull | Builtin::RequireNotBlank | Builtin::Unwrap)
        )
}

/// The failure of a node, if it is a rejection.
pub(super) fn failure_at<'w>(machine: &mut Machine<'_, 'w>, node: Node<'w>) -> Option<Failure> {
    let (channel, error) = match node.kind() {
        Kind::Throw => (Some(Channel::Thrown), node.child(Role::Value)),
        Kind::Return if node.enclosing(Kind::Function).is_some_and(|it| gives_the_exit_code(machine.link(), it)) => {
            return is_failing_exit(machine, node.child(Role::Value)).then(Failure::default);
        }
        Kind::Return if let Some(error) = returned_error(machine, node) => (Some(Channel::Returned), Some(error)),
        Kind::Return | Kind::Call if let Some(status) = status_sent(machine, node) => {
            let fragments = messages::fragments(machine.link(), node);
            let wraps = names_an_error(machine.link(), node);
            return Some(Failure {
                channel: Some(Channel::Reported),
                status: Some(status),
                fragments,
                wording: messages::wording(machine.link(), node),
                wraps,
                ..Failure::default()
            });
        }
        _ if is_precondition(machine, node) => {
            let fragments =
                messages::fragments(machine.link(), node.child(Role::Message).or(node.argument(1)).unwrap_or(node));
            return Some(Failure { channel: Some(Channel::Thrown), fragments, ..Failure::default() });
        }
        Kind::Assign if machine.is_exit_code(node.child(Role::Target)?) => {
            return is_failing_exit(machine, node.child(Role::Value)).then(Failure::default);
        }
        Kind::Call => match machine.builtin_called(node)? {
            Builtin::Exit if is_failing_exit(machine, node.argument(0)) => return Some(Failure::default()),
            Builtin::Reject => (Some(Channel::Thrown), node.argument(0)),
            _ => return None,
        },
        _ => return None,
    };
    Some(Failure {
        channel,
        ..error.map_or(Failure { is_same: true, wraps: true, ..Failure::default() }, |it| of_error(machine, it))
    })
}

fn gives_the_exit_code<'w>(link: &Link<'w>, function: Node<'w>) -> bool {
    language::of(link).holds_exit_code(link, function)
}

fn is_failing_exit<'w>(machine: &mut Machine<'_, 'w>, code: Option<Node<'w>>) -> bool {
    let code = code.map(|code| machine.evaluate(code));
    code.is_some_and(|code| code.integer().is_some_and(|code| code != 0) || code.string().is_some())
}

/// The error that a `return` gives, if it makes one or a condition leads to it. Any other only hands on a result.
fn returned_error<'w>(machine: &Machine<'_, 'w>, node: Node<'w>) -> Option<Node<'w>> {
    let function = node.enclosing(Kind::Function)?;
    let (position, results) = (machine.returns_error(function)?, node.child(Role::Value)?);
    let error = if function.all(Role::Type).count() > 1 { results.all(Role::Element).nth(position)? } else { results };
    let made = machine.link().value_of(error);
    let is_made = made.subtree().take(2).any(|part| part.is(Kind::Construct))
        || machine.builtin_called(made) == Some(Builtin::NewError);
    let is_sentinel = machine.words.is_error_constant(error.text());
    let is_checked = guard_of(node)
        .and_then(|guard| guard.child(Role::Condition))
        .is_some_and(|it| names_an_error(machine.link(), it));
    (!error.is(Kind::Null) && (is_made || is_sentinel || is_checked && names_an_error(machine.link(), error)))
        .then_some(error)
}

/// The branch, case or handler that leads to a node within its function.
pub(super) fn guard_of(node: Node<'_>) -> Option<Node<'_>> {
    let mut inner = std::iter::once(node).chain(node.ancestors()).take_while(|outer| !outer.is(Kind::Function));
    let is_arm = |it: &Node<'_>| {
        matches!(it.role(), Role::Then | Role::Else | Role::Body)
            && it.parent().is_some_and(|guard| matches!(guard.kind(), Kind::Branch | Kind::Case | Kind::Catch))
    };
    inner.find(is_arm)?.parent()
}

/// Whether some code names a value that holds an error, or that tells of one.
pub(super) fn names_an_error<'w>(link: &Link<'w>, code: Node<'w>) -> bool {
    let words = language::of(link).words();
    let returns_errors = words.has_an_error_type();
    let is_caught = |name: Node<'w>| name.binding().and_then(Node::writer).is_some_and(|writer| writer.is(Kind::Catch));
    let is_named_so = |name: &str| {
        let last_word = name.rfind(|it: char| it.is_uppercase() || it == '_').map_or(name, |start| &name[start..]);
        matches!(words.outcome_of(last_word), Some(OutcomeMember::Error))
    };
    let is_local = |name: &Node<'w>| name.binding().is_some_and(|binding| binding.enclosing(Kind::Function).is_some());
    code.subtree()
        .filter(|name| name.is(Kind::Name) && name.role() != Role::Callee && is_local(name))
        .any(|name| is_caught(name) || is_named_so(name.text()) || returns_errors && is_checked_result(name))
}

/// Whether a variable takes the last result of a call and is compared with null, as an error is.
fn is_checked_result(name: Node<'_>) -> bool {
    let is_last =
        |it: Node<'_>| it.parent().is_some_and(|list| list.is(Kind::Collection) && list.children().last() == Some(it));
    let is_returned_last = |it: Node<'_>| {
        (it.role() == Role::Value || is_last(it)) && it.ancestors().take(2).any(|outer| outer.is(Kind::Return))
    };
    let is_compared = |it: Node<'_>| {
        it.parent().is_some_and(|test| test.text() == "!=" && test.children().any(|other| other.is(Kind::Null)))
    };
    let is_from_a_call = |it: &Node<'_>| {
        it.writer().and_then(|writer| writer.child(Role::Value)).is_some_and(|value| value.is(Kind::Call))
    };
    let is_an_error =
        name.writes().filter(is_from_a_call).any(|write| is_last(write) || name.occurrences().any(is_returned_last));
    is_an_error && name.occurrences().any(is_compared)
}

fn of_error<'w>(machine: &mut Machine<'_, 'w>, written: Node<'w>) -> Failure {
    let link = machine.link();
    let error = Some(link.value_of(written)).filter(|value| !value.is(Kind::Class)).unwrap_or(written);
    let error = error.child(Role::Operand).filter(|_| error.text() == "&").unwrap_or(error);
    let wraps = names_an_error(link, error);
    let (types, has_unknown_base) = types_of(link, error).unwrap_or_default();
    let mut values = error.all(Role::Argument).map(|argument| argument.child(Role::Value).unwrap_or(argument));
    let status = values.find_map(|value| status_in(machine, value));
    let is_same = wraps && error.is(Kind::Name);
    let (fragments, wording) = (messages::fragments(link, error), messages::wording(link, error));
    Failure { channel: None, types, has_unknown_base, fragments, wording, status, wraps, is_same }
}

/// The names of an error's type and its bases, and whether it may have further ones.
fn types_of<'w>(link: &Link<'w>, error: Node<'w>) -> Option<(Vec<String>, bool)> {
    let words = language::of(link).words();
    let lineage = match link.type_definition(error.child(Role::Callee).unwrap_or(error)) {
        _ if matches!(error.kind(), Kind::Text | Kind::Template) => vec![Definition::external(words.plain_error?)],
        Definition::Node(class) if class.is(Kind::Class) => link.lineage(class).to_vec(),
        Definition::External(path) if words.is_error_type(last_name(&path)) => vec![Definition::External(path)],
        _ => return None,
    };
    let (mut names, mut has_unknown_base) = (Vec::new(), false);
    for base in &lineage {
        let name = base.class().and_then(Node::name).or(base.external_path().map(last_name));
        let known = base.external_path().and(name).and_then(|name| words.error_lineage(name));
        has_unknown_base |= base.class().is_none() && known.is_none();
        names.extend(name.into_iter().chain(known.into_iter().flatten()).map(str::to_owned));
    }
    names.dedup();
    Some((names, has_unknown_base))
}

fn is_whole_statement(call: Node<'_>) -> bool {
    let user = call.ancestors().find(|outer| outer.text() != "await");
    matches!(call.role(), Role::Statement | Role::Then | Role::Else | Role::Body)
        || user.is_some_and(|it| it.is(Kind::Return))
}

/// The failure status that a statement sends: as an argument of its calls, or as the last of the results it returns.
fn status_sent<'w>(machine: &mut Machine<'_, 'w>, node: Node<'w>) -> Option<u16> {
    if node.is(Kind::Return) {
        let results = node.child(Role::Value)?;
        let is_pair = results.tag() == "tuple"
            && results.children().count() == 2
            && node.enclosing(Kind::Function)?.all(Role::Type).count() < 2;
        let status = if results.is(Kind::Construct) { status_given(machine, results) } else { None };
        return status.or_else(|| status_in(machine, results.children().last().filter(|_| is_pair)?));
    }
    let is_call = |step: &Node<'w>| matches!(step.kind(), Kind::Call | Kind::Construct);
    let chain =
        std::iter::successors(Some(node).filter(|_| is_whole_statement(node)), |call| call.receiver().filter(is_call));
    chain.collect::<Vec<_>>().into_iter().find_map(|call| status_given(machine, call))
}

fn status_given<'w>(machine: &mut Machine<'_, 'w>, call: Node<'w>) -> Option<u16> {
    let (link, words, name) = (machine.link(), machine.words, call.name()?);
    let is_status = |name: &str| matches!(words.outcome_of(name), Some(OutcomeMember::Status));
    let own = link.follow(call.child(Role::Callee)?).function();
    let is_sender = own.is_none() && words.status_senders.contains(&name);
    if is_sender && let Some(status) = (words.status_named)(name) {
        return Some(status).filter(|status| FAILURE_STATUSES.contains(&i128::from(*status)));
    }
    let takes_a_status = |argument: Node<'w>| {
        let parameter = own.and_then(|own| crate::calls::parameter_for(link, own, call, argument));
        let is_constant = argument.is(Kind::Member)
            && link.resolve(argument).external_path().is_some_and(|it| it.to_lowercase().contains("status"));
        is_sender || is_constant || parameter.and_then(Node::name).is_some_and(is_status)
    };
    let options = call.all(Role::Argument).flat_map(|it| it.all(Role::Element).filter(move |_| is_sender).chain([it]));
    let named = options.filter(|entry| entry.is(Kind::Entry) && entry.name().is_some_and(is_status));
    let named = named.filter(|_| is_sender || name.ends_with("Response")).filter_map(|entry| entry.child(Role::Value));
    let candidates: Vec<_> = call.positional().filter(|it| takes_a_status(*it)).chain(named).collect();
    candidates.into_iter().find_map(|candidate| status_in(machine, candidate))
}

fn status_in<'w>(machine: &mut Machine<'_, 'w>, written: Node<'w>) -> Option<u16> {
    let value = matches!(written.kind(), Kind::Integer | Kind::Symbol | Kind::Name | Kind::Member)
        .then(|| machine.evaluate(written))?;
    let name = value.library().map(|library| library.name()).or(written.is(Kind::Symbol).then(|| written.text()));
    let status = value.integer().or_else(|| (machine.words.status_named)(name?).map(i128::from))?;
    FAILURE_STATUSES.contains(&status).then_some(status as u16)
}
