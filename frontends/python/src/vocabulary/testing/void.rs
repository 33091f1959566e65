//! Checks that are never finished, and the handlers that catch a failed one.

use testaudit_analysis::language::{Void, WordList};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role};

use crate::names::external_path;
use crate::settings::Settings;

/// The checks of a mock and of a test case, which do nothing until they are called.
const METHODS: WordList = WordList(
    "assert_any_call assert_awaited* assert_called* assert_has_calls assert_not_* assertEqual assertFalse assertRaises assertTrue",
);
/// A mock answers to these misspellings of its checks with another mock.
const MISSPELT: WordList = WordList("called_once called_once_with called_with");

pub(super) fn of<'w>(link: &Link<'w>, node: Node<'w>) -> Option<Void> {
    if node.is(Kind::Assert) && is_last_in_a_thread(link, node) {
        return Some(Void::InAnotherThread);
    }
    let check = if node.is(Kind::Assert) { node.child(Role::Condition)? } else { node };
    let name = check.name().filter(|_| node.role() == Role::Statement)?;
    let is_unfinished = match check.kind() {
        Kind::Member => METHODS.has(name),
        Kind::Call if check.receiver().is_some() && MISSPELT.has(name) => !is_declared(link, check, name),
        Kind::Call if is_never_awaited(link, node) => return Some(Void::NotAwaited),
        // With no function to call, these only give a context manager.
        Kind::Call if name == "assertRaises" || name == "raises" && is_of_pytest(link, check) => {
            check == node && check.positional().count() == 1 && !check.positional().any(|it| it.is(Kind::Spread))
        }
        _ => false,
    };
    is_unfinished.then_some(Void::NoMatcher)
}

/// A fake may have a real method of that name.
fn is_declared<'w>(link: &Link<'w>, call: Node<'w>, name: &str) -> bool {
    !link.files_containing(&link.project_of(call.path()), "py", &[&format!("def {name}(")]).is_empty()
}

/// pytest only warns of a thread's failure, unless its settings say otherwise. The last statement skips nothing.
fn is_last_in_a_thread<'w>(link: &Link<'w>, check: Node<'w>) -> bool {
    let task = check.enclosing(Kind::Function).filter(|task| task.statements().last() == Some(check));
    let Some(name) =
        task.filter(|task| task.enclosing(Kind::Function).is_some()).and_then(|task| task.child(Role::Name))
    else {
        return false;
    };
    let is_a_target = |used: Node<'w>| {
        let thread = used.parent().filter(|entry| entry.name() == Some("target")).and_then(Node::parent);
        thread.and_then(|thread| external_path(link, thread)).as_deref() == Some("threading.Thread")
    };
    let uses: Vec<_> = name.occurrences().filter(|used| *used != name).collect();
    let may_raise_warnings = || {
        let settings = Settings::of(link, check.path());
        let options = ["filterwarnings", "addopts"].into_iter().flat_map(|key| settings.words(key));
        options.into_iter().any(|word| word.contains("error"))
            || link.text(check.path()).is_some_and(|it| it.contains("filterwarnings") || it.contains("excepthook"))
    };
    !uses.is_empty() && uses.into_iter().all(is_a_target) && !may_raise_warnings()
}

/// Calling a coroutine function runs none of it.
fn is_never_awaited<'w>(link: &Link<'w>, statement: Node<'w>) -> bool {
    let helper = statement.child(Role::Callee).and_then(|callee| link.follow(callee).function());
    helper.is_some_and(|helper| {
        helper.tag() == "async"
            && helper.child(Role::Annotation).is_none()
            && link.is_test_code(helper)
            && helper.subtree().any(|node| node.is(Kind::Assert))
    })
}

fn is_of_pytest<'w>(link: &Link<'w>, call: Node<'w>) -> bool {
    external_path(link, call).is_some_and(|path| path.starts_with("pytest."))
}

/// pytest's own failures are no `Exception`, so that such a handler lets them through.
pub(super) fn catches<'w>(link: &Link<'w>, check: Node<'w>, error_type: Option<Node<'w>>) -> bool {
    let manager = check.child(Role::Initial).map(|initial| initial.child(Role::Value).unwrap_or(initial));
    let is_an_assertion_error = match check.child(Role::Value).filter(|_| check.is(Kind::Throw)) {
        Some(error) => error.name() == Some("AssertionError"),
        None => {
            !is_of_pytest(link, link.value_of(manager.unwrap_or(check)))
                && manager.is_none_or(|it| it.name().is_some_and(|name| name.starts_with("assert")))
        }
    };
    match error_type.map(|written| external_path(link, written).unwrap_or_default()).as_deref() {
        None | Some("BaseException") => true,
        Some("Exception") => is_an_assertion_error || check.is(Kind::Throw),
        Some("AssertionError") => is_an_assertion_error,
        _ => false,
    }
}
