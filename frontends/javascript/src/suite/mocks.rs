//! The recorded calls and the behaviour of a mock function: state that outlives a test unless it is set anew.

use testaudit_ir::link::Link;
use testaudit_ir::meaning::{Check, Meaning};
use testaudit_ir::suite::{Context, Lifetime, Phase, TestRun};
use testaudit_ir::{Kind, Module, Node, Role};

use crate::nodes::{external_path, root_name, unawaited, uncast};

/// The runner's functions, and a mock's own methods, that forget the recorded calls.
const CLEAR_ALL: &[&str] = &["clearAllMocks", "resetAllMocks"];
const CLEAR_ONE: &[&str] = &["mockClear", "mockReset"];

/// Those that also forget its behaviour.
const RESETS: &[&str] = &["resetAllMocks", "mockReset"];
const RESTORES: &[&str] = &["restoreAllMocks", "mockRestore"];
/// The methods that give a mock a behaviour in place of its last one.
const PROGRAMS: &[&str] = &["mockImplementation", "mockReturnValue", "mockResolvedValue", "mockRejectedValue"];
/// The ends of the paths of the functions that make a mock.
const MAKERS: &[&str] = &["vi.fn", "jest.fn", "bun:test.mock"];

pub(super) struct Mocks<'l, 'w> {
    link: &'l Link<'w>,
    /// The variables that hold a mock.
    variables: Vec<Node<'w>>,
    /// Each test with a mock from outside whose calls it counts.
    counted: Vec<(Node<'w>, Node<'w>)>,
    /// Whether the runner's settings clear every mock between tests.
    are_always_cleared: bool,
}

impl<'l, 'w> Mocks<'l, 'w> {
    pub fn of(link: &'l Link<'w>, module: &'w Module, runs: &[TestRun<'w>], are_always_cleared: bool) -> Self {
        let makers =
            module.root().subtree().filter(|node| node.role() == Role::Callee && matches!(node.text(), "fn" | "mock"));
        let tests = runs.iter().filter_map(|run| run.function);
        let counts = |test: Node<'w>| test.subtree().filter_map(move |node| Some((test, counted_mock(link, node)?)));
        Mocks {
            link,
            variables: makers.filter_map(|maker| mock_variable(link, maker)).collect(),
            counted: tests.flat_map(counts).collect(),
            are_always_cleared,
        }
    }

    /// What the mocks add to the context of one test.
    pub fn context(&self, run: &TestRun<'w>) -> Vec<Context<'w>> {
        let Some(test) = run.function else { return Vec::new() };
        let used = self
            .variables
            .iter()
            .filter(|&&mock| !test.contains(mock) && self.is_cleared(mock, run) && self.has_own_behaviour(mock, run));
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
        let clears = |call| {
            method_for(mock, call).is_some_and(|method| CLEAR_ALL.contains(&method) || CLEAR_ONE.contains(&method))
        };
        // A hook that runs afterwards helps only if it follows every test that can see the mock.
        let covers = |hook: Node<'w>, phase| {
            phase == Phase::Before
                || mock.binding() != Some(mock)
                || hook.enclosing(Kind::Function).is_none_or(|group| group.contains(mock))
        };
        self.are_always_cleared || self.steps_of_hooks(run, covers).any(clears)
    }

    /// Whether a run finds the same behaviour in a mock, whichever tests ran before it.
    fn has_own_behaviour(&self, mock: Node<'w>, run: &TestRun<'w>) -> bool {
        let has_step = |methods: &[&str]| {
            self.steps_of_hooks(run, |_, phase| phase == Phase::Before)
                .any(|call| method_for(mock, call).is_some_and(|method| methods.contains(&method)))
        };
        let programs: Vec<_> = mock.occurrences().filter_map(programming).collect();
        let may_lose_its_first = || {
            mock.only_value().is_some_and(|made| made.argument(0).is_some())
                && mock
                    .module()
                    .root()
                    .subtree()
                    .any(|it| it.is(Kind::Member) && (RESETS.contains(&it.text()) || RESTORES.contains(&it.text())))
        };
        if programs.is_empty() && !may_lose_its_first() || has_step(RESETS) {
            return true;
        }
        // An answer that is queued once and never asked for waits for the next test.
        let is_lasting = |program: &Node<'w>| {
            let links = std::iter::successors(Some(*program), |member| {
                member.parent()?.parent().filter(|it| it.is(Kind::Member))
            });
            links.into_iter().all(|member| PROGRAMS.contains(&member.text()))
        };
        let is_set_up = |step: &Node<'w>| {
            !step.subtree().any(|it| it.is(Kind::Call)) || step.name().is_some_and(|name| PROGRAMS.contains(&name))
        };
        let mut first_steps = run.function.into_iter().flat_map(Node::statements).take_while(is_set_up);
        programs.iter().all(is_lasting)
            && (has_step(PROGRAMS) || first_steps.any(|step| method_for(mock, step).is_some()))
    }

    fn steps_of_hooks(
        &self,
        run: &TestRun<'w>,
        counts: impl Fn(Node<'w>, Phase) -> bool,
    ) -> impl Iterator<Item = Node<'w>> {
        let hooks = hooks(run).filter(move |&(hook, phase)| counts(hook, phase));
        hooks.flat_map(|(hook, _)| self.link.value_of(hook).statements()).map(unawaited)
    }
}

/// The method that a call applies to this mock, or to all mocks.
fn method_for<'w>(mock: Node<'w>, call: Node<'w>) -> Option<&'w str> {
    let (method, receiver) = (call.name().filter(|_| call.is(Kind::Call))?, unwrapped(call.receiver()?));
    (CLEAR_ALL.contains(&method) || receiver.text() == mock.text() && receiver.binding() == mock.binding())
        .then_some(method)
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

/// For the `fn` of `const send = vi.fn()`, the variable.
fn mock_variable<'w>(link: &Link<'w>, maker: Node<'w>) -> Option<Node<'w>> {
    let call = maker.parent().filter(|call| call.is(Kind::Call))?;
    let variable = call.parent()?.child(Role::Target).filter(|variable| variable.only_value() == Some(call))?;
    external_path(link, maker).filter(|path| MAKERS.iter().any(|end| path.ends_with(end))).map(|_| variable)
}

/// The member by which this use of a mock gives it a behaviour, unless it only calls, hands on, checks or clears it.
fn programming(used: Node<'_>) -> Option<Node<'_>> {
    let wrapped = used.parent().filter(|outer| outer.name() == Some("mocked") || uncast(*outer) == used);
    let member = wrapped.unwrap_or(used).parent().filter(|outer| outer.is(Kind::Member));
    member.filter(|member| member.text() != "mock" && !CLEAR_ONE.contains(&member.text()))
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
