//! The methods of testify suites.

use testaudit_ir::link::Link;
use testaudit_ir::suite::{Context, Lifetime, Phase, TestRun};
use testaudit_ir::{Kind, Module, Node, Role};

use super::is_inert;
use crate::{packages, typing};

const RUN: &str = "github.com/stretchr/testify/suite.Run";

/// In the order in which they run.
const HOOKS: &[(&str, Phase, Lifetime)] = &[
    ("SetupSuite", Phase::Before, Lifetime::Shared),
    ("SetupTest", Phase::Before, Lifetime::Test),
    ("BeforeTest", Phase::Before, Lifetime::Test),
    ("AfterTest", Phase::After, Lifetime::Test),
    ("TearDownTest", Phase::After, Lifetime::Test),
    ("TearDownSuite", Phase::After, Lifetime::Shared),
];
const SUBTEST_HOOKS: &[&str] = &["SetupSubTest", "TearDownSubTest"];

/// A call of `suite.Run`.
pub(super) struct Start<'w> {
    call: Node<'w>,
    /// The suite's type, where it can be told.
    class: Option<Node<'w>>,
}

pub(super) fn may_be_test(function: Node<'_>) -> bool {
    let is_method = function.child(Role::Receiver).is_some() && function.child(Role::Parameter).is_none();
    is_method && function.name().is_some_and(|name| name.starts_with("Test"))
}

/// The suites that the test files of a package start.
pub(super) fn started_beside<'w>(link: &Link<'w>, module: &'w Module) -> Vec<Start<'w>> {
    let imports_suite = |module: &&Module| packages::imports(module).any(|import| RUN.starts_with(import.text()));
    let modules = packages::test_modules_beside(link, module).into_iter().filter(imports_suite);
    let calls = modules.flat_map(|module| module.root().subtree()).filter(|node| {
        let callee = node.child(Role::Callee).filter(|callee| node.is(Kind::Call) && callee.text() == "Run");
        callee.is_some_and(|callee| link.follow(callee).is_external(RUN))
    });
    let class =
        |call: Node<'w>| typing::type_of(link, call.argument(1)?).class().filter(|it| typing::is_suite(link, *it));
    calls.map(|call| Start { call, class: class(call) }).collect()
}

/// A run of a method for each start of a suite that has it.
pub(super) fn runs_of<'w>(link: &Link<'w>, starts: &[Start<'w>], method: &TestRun<'w>) -> Vec<TestRun<'w>> {
    let owner = packages::owner(link, method.declaration).filter(|owner| typing::is_suite(link, *owner));
    let run = |class: Node<'w>, start: &Start<'w>| {
        let context = start_context(link, start).into_iter().chain(class_context(link, class)).collect();
        TestRun { class: Some(class), context, ..method.clone() }
    };
    let has_method = |class: &Node<'w>| link.class_member(*class, &method.title) == Some(method.declaration);
    let runs = starts.iter().filter_map(|start| Some(run(start.class.or(owner).filter(has_method)?, start)));
    runs.collect()
}

/// The name of the function that starts the suite of this type.
pub(super) fn starter_of<'w>(starts: &[Start<'w>], class: Node<'w>) -> Option<&'w str> {
    let start = starts.iter().find(|start| start.class == Some(class))?;
    start.call.ancestors().filter(|ancestor| ancestor.is(Kind::Function)).last()?.name()
}

/// How the suite is made and started counts, unless that is a bare `suite.Run(t, new(S))`.
fn start_context<'w>(link: &Link<'w>, start: &Start<'w>) -> Option<Context<'w>> {
    let starter = start.call.ancestors().filter(|ancestor| ancestor.is(Kind::Function)).last()?;
    let is_blank = start.call.argument(1).is_some_and(|suite| match suite.child(Role::Operand) {
        Some(literal) => literal.is(Kind::Construct) && literal.child(Role::Argument).is_none(),
        None => suite.is(Kind::Call) && suite.name() == Some("new"),
    });
    let is_alone = starter.statements().all(|statement| statement == start.call || is_inert(link, statement));
    let place = || Context::Token(format!("the suite started at {}:{}", start.call.path(), start.call.line()));
    (!is_blank || !is_alone).then(place)
}

fn class_context<'w>(link: &Link<'w>, class: Node<'w>) -> Vec<Context<'w>> {
    let method = |name: &str| link.class_member(class, name).filter(|member| member.is(Kind::Function));
    // One value of the suite's type serves all of its tests.
    let mut context = vec![Context::SharedReceiver];
    for &(name, phase, lifetime) in HOOKS {
        let Some(code) = method(name) else { continue };
        context.push(Context::Hook { code, phase, lifetime });
        let test_name = code.all(Role::Parameter).nth(1).and_then(|parameter| parameter.child(Role::Target));
        if test_name.is_some_and(|name| name.text() != "_" && name.occurrences().nth(1).is_some()) {
            context.push(Context::TitleIsInput(format!("{name} uses its name")));
        }
    }
    context.extend(SUBTEST_HOOKS.iter().filter_map(|name| method(name)).map(Context::Modifier));
    context
}
