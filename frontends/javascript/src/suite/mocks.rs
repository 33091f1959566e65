//! The calls that a mock function has recorded: state that outlives a test unless a hook clears it.

use testaudit_ir::link::Link;
use testaudit_ir::meaning::{Check, Meaning};
use testaudit_ir::suite::{Context, Lifetime, Phase, TestRun};
use testaudit_ir::{Kind, Module, Node, Role};

use crate::nodes::{external_path, root_name, unawaited, uncast};

/// The runner's functions, and a mock's own methods, that forget the recorded calls.
const CLEAR_ALL: &[&str] = &["clearAllMocks", "resetAllMocks"];
const CLEAR_ONE: &[&str] = &["mockClear", "mockReset"];

pub(super) struct Mocks<'l, 'w> {
    link: &'l Link<'w>,
    /// The variables outside the tests that hold a mock to which no code gives a behaviour.
    plain: Vec<Node<'w>>,
    /// Each test with a mock from outside whose calls it counts.
    counted: Vec<(Node<'w>, Node<'w>)>,
    /// Whether the runner's settings clear every mock between tests.
    are_always_cleared: bool,
}

impl<'l, 'w> Mocks<'l, 'w> {
    pub fn of(link: &'l Link<'w>, module: &'w Module, runs: &[TestRun<'w>], are_always_cleared: bool) -> Self {
        let makers = module.root().subtree().filter(|node| node.is(Kind::Member) && node.text() == "fn");
        let tests = runs.iter().filter_map(|run| run.function);
        let counts = |test: Node<'w>| test.subtree().filter_map(move |node| Some((test, counted_mock(link, node)?)));
        Mocks {
            link,
            plain: makers.filter_map(|maker| plain_mock(link, maker)).collect(),
            counted: tests.flat_map(counts).collect(),
            are_always_cleared,
        }
    }

    /// What the mocks add to the context of one test.
    pub fn context(&self, run: &TestRun<'w>) -> Vec<Context<'w>> {
        let Some(test) = run.function else { return Vec::new() };
        let used = self.plain.iter().filter(|mock| !test.contains(**mock) && self.is_cleared(**mock, run));
        let mut context: Vec<_> = used.map(|mock| Context::Renewed(*mock)).collect();
        let mut own = self.counted.iter().filter(|(counter, _)| *counter == test).map(|(_, mock)| *mock);
        let is_counted_elsewhere = |mock: &Node<'w>| {
            self.counted.iter().any(|(counter, other)| *counter != test && other.text() == mock.text())
        };
        let lasting =
            own.find(|mock| is_counted_elsewhere(mock) && !self.is_cleared(*mock, run) && !is_renewed(*mock, run));
        context.extend(lasting.map(|mock| Context::SharedState(format!("the calls recorded by `{}`", mock.text()))));
        context
    }

    fn is_cleared(&self, mock: Node<'w>, run: &TestRun<'w>) -> bool {
        let clears = |call: Node<'w>| match (call.name(), call.receiver()) {
            (Some(method), Some(_)) if CLEAR_ALL.contains(&method) => true,
            (Some(method), Some(receiver)) if CLEAR_ONE.contains(&method) => {
                let receiver = unwrapped(receiver);
                receiver.text() == mock.text() && receiver.binding() == mock.binding()
            }
            _ => false,
        };
        // A hook that runs afterwards helps only if it follows every test that can see the mock.
        let covers = |&(hook, phase): &(Node<'w>, Phase)| {
            phase == Phase::Before
                || mock.binding() != Some(mock)
                || hook.enclosing(Kind::Function).is_none_or(|group| group.contains(mock))
        };
        let steps = hooks(run).filter(covers).flat_map(|(hook, _)| self.link.value_of(hook).statements());
        self.are_always_cleared || steps.map(unawaited).any(|step| step.is(Kind::Call) && clears(step))
    }
}

/// Those that run around each test.
pub(super) fn hooks<'r, 'w>(run: &'r TestRun<'w>) -> impl Iterator<Item = (Node<'w>, Phase)> + 'r {
    run.full_context().filter_map(|context| match context {
        Context::Hook { code, phase, lifetime: Lifetime::Test } => Some((*code, *phase)),
        _ => None,
    })
}

/// Whether the test or one of its hooks installs or clears the mock for itself.
fn is_renewed<'w>(mock: Node<'w>, run: &TestRun<'w>) -> bool {
    let renews = |node: Node<'w>| match node.kind() {
        Kind::Text => node.text() == mock.text(),
        Kind::Name | Kind::Member => {
            node.text() == mock.text() && node.writer().is_some()
                || CLEAR_ALL.iter().chain(CLEAR_ONE).any(|method| *method == node.text())
        }
        _ => false,
    };
    hooks(run).map(|(hook, _)| hook).chain(run.function).flat_map(Node::subtree).any(renews)
}

/// For the `fn` of `const send = vi.fn()`, the variable, if the file only calls it, hands it on,
/// checks it or clears it.
fn plain_mock<'w>(link: &Link<'w>, maker: Node<'w>) -> Option<Node<'w>> {
    let call = maker.parent().filter(|call| call.is(Kind::Call) && call.argument(0).is_none())?;
    let variable = call.parent()?.child(Role::Target).filter(|variable| variable.only_value() == Some(call))?;
    let is_programmed = |used: Node<'w>| {
        let wrapped = used.parent().filter(|outer| outer.name() == Some("mocked") || uncast(*outer) == used);
        let member = wrapped.unwrap_or(used).parent().filter(|outer| outer.is(Kind::Member));
        member.is_some_and(|member| member.text() != "mock" && !CLEAR_ONE.contains(&member.text()))
    };
    let is_of_runner =
        external_path(link, maker).is_some_and(|path| path.ends_with("vi.fn") || path.ends_with("jest.fn"));
    (is_of_runner && !variable.occurrences().any(is_programmed)).then_some(variable)
}

/// For a check of how often a mock was called, that mock, if it is imported or global. A variable
/// of the tests is judged like any other.
fn counted_mock<'w>(link: &Link<'w>, check: Node<'w>) -> Option<Node<'w>> {
    let mock = match check.kind() {
        Kind::Member if matches!(check.text(), "calls" | "results") => {
            check.child(Role::Object).filter(|record| record.text() == "mock")?.child(Role::Object)?
        }
        _ => counted_by_matcher(link, check)?,
    };
    Some(unwrapped(mock)).filter(|mock| is_imported_or_global(*mock))
}

/// Whether a name, or the first name of a chain of members, is no variable of the file.
pub(super) fn is_imported_or_global(value: Node<'_>) -> bool {
    root_name(value).is_some_and(|name| name.binding().and_then(Node::writer).is_none_or(|it| it.is(Kind::Imported)))
}

/// The `send` of `vi.mocked(send)` or `send as Mock`.
fn unwrapped(mock: Node<'_>) -> Node<'_> {
    uncast(mock.argument(0).filter(|_| mock.name() == Some("mocked")).unwrap_or(mock))
}

fn counted_by_matcher<'w>(link: &Link<'w>, check: Node<'w>) -> Option<Node<'w>> {
    let matcher = check.name().filter(|matcher| check.is(Kind::Call) && matcher.contains("Called"))?;
    let meaning = link.meaning(check)?;
    let Meaning::Assertion(assertion) = &*meaning else { return None };
    let counts = assertion.negated || ["Times", "Once", "Nth"].iter().any(|word| matcher.contains(word));
    assertion.subject.filter(|_| counts && assertion.check == Check::Called)
}
