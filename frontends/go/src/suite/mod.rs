//! The tests that `go test` runs in a file, and their contexts.

mod ginkgo;
mod selection;
mod subtests;
mod testify;

use std::rc::Rc;

use rustc_hash::FxHashSet;
use testaudit_ir::link::Link;
use testaudit_ir::meaning::Meaning;
use testaudit_ir::suite::{Context, Group, Lifetime, Phase, Status, Suite, TestRun};
use testaudit_ir::{Kind, Module, Node, Role, path};

use crate::constraints::Constraint;
use crate::lower::pragma;
use crate::packages;

const BROWSER_DRIVERS: &[(&str, &str)] = &[("/playwright-go", "Playwright"), ("/selenium", "Selenium")];
const INTEGRATION_TAGS: &[&str] = &["integration", "e2e"];

pub(crate) fn of<'w>(link: &Link<'w>, module: &'w Module) -> Suite<'w> {
    let drives = |import: Node<'w>| BROWSER_DRIVERS.iter().find(|(suffix, _)| import.text().ends_with(suffix));
    let browser = packages::imports(module).find_map(drives).map(|(_, driver)| *driver);
    let file = Rc::new(Group { context: file_context(link, module), ..Group::default() });
    let (mut suites, is_deselected) = (None, Constraint::of(module).needs_a_tag_of_its_own());
    let mut runs = Vec::new();
    for function in packages::declarations(module).filter(|declaration| declaration.is(Kind::Function)) {
        let run = TestRun { group: Some(Rc::clone(&file)), is_deselected, ..named_run(link, function) };
        if is_test(link, function) {
            add_with_subtests(link, with_title_uses(link, run), &mut runs);
        } else if testify::may_be_test(function) {
            let suites = suites.get_or_insert_with(|| testify::started_beside(link, module));
            testify::runs_of(link, suites, &run).into_iter().for_each(|run| add_with_subtests(link, run, &mut runs));
        } else if !is_named(function, "Benchmark") {
            // What a helper's subtests do depends on its callers, so they compare only with each other.
            let helper = Context::Token(format!("the helper at {}:{}", module.path, function.line()));
            subtests::add(link, &TestRun { context: vec![helper], ..run }, &mut runs);
        }
    }
    selection::add_context(link, &module.path, suites.as_deref().unwrap_or_default(), &mut runs);
    let mut specs = ginkgo::runs(link, module, &file);
    specs.iter_mut().for_each(|spec| spec.is_deselected |= is_deselected);
    selection::add_context_to_specs(link, &module.path, &mut specs);
    runs.append(&mut specs);
    Suite { runs, browser }
}

fn add_with_subtests<'w>(link: &Link<'w>, run: TestRun<'w>, runs: &mut Vec<TestRun<'w>>) {
    let mut listed = run.clone();
    listed.context.extend(run.function.into_iter().flat_map(|function| variables_as_keys(link, function)));
    runs.push(listed);
    subtests::add(link, &run, runs);
}

/// Lowering takes the key in `Prices{item: 3}` for a field's name unless its file shows a map. Where
/// it is a local variable after all, the test depends on which one.
fn variables_as_keys<'w>(link: &Link<'w>, function: Node<'w>) -> Vec<Context<'w>> {
    let is_of_map = |literal: Node<'w>| {
        let class = literal.child(Role::Callee).map(|callee| link.type_definition(callee).class());
        class.is_none_or(|class| class.is_some_and(|class| class.tag() == "alias"))
    };
    let keys = function.subtree().filter(|key| key.role() == Role::Key && key.tag() == "field");
    let keys: FxHashSet<_> = keys.filter(|key| key.ancestors().nth(1).is_some_and(is_of_map)).map(Node::text).collect();
    let locals = function.subtree().filter(|name| !keys.is_empty() && name.binding() == Some(*name)).enumerate();
    let used = locals.filter(|(_, local)| keys.contains(local.text()));
    used.map(|(number, local)| Context::Token(format!("the key {} is variable {number}", local.text()))).collect()
}

fn named_run<'w>(link: &Link<'w>, function: Node<'w>) -> TestRun<'w> {
    let mut run = TestRun::new(function, Some(function), function.name().unwrap_or_default());
    if function.child(Role::Body).is_none() || always_skips(link, function) {
        run.status = Status::Skipped;
    }
    run
}

/// `Test`, `Fuzz` and `Example` count as prefixes only where no lower-case letter follows.
fn is_named(function: Node<'_>, prefix: &str) -> bool {
    function.name().and_then(|name| name.strip_prefix(prefix)).is_some_and(|rest| !rest.starts_with(char::is_lowercase))
}

fn takes_only<'w>(link: &Link<'w>, function: Node<'w>, wanted: &str) -> bool {
    let mut parameters = function.all(Role::Parameter);
    let written = parameters.next().filter(|_| parameters.next().is_none()).and_then(|only| only.child(Role::Type));
    // The runner itself only looks at the type's last name, which helps where an import is unreadable.
    let is_wanted = |written: Node<'w>| match link.type_definition(written).external_path() {
        Some(path) => path == wanted,
        None => written.child(Role::Operand).and_then(Node::name) == wanted.rsplit('.').next(),
    };
    written.is_some_and(is_wanted)
}

fn is_test<'w>(link: &Link<'w>, function: Node<'w>) -> bool {
    function.child(Role::Receiver).is_none()
        && (is_named(function, "Test") && takes_only(link, function, "testing.T")
            || is_named(function, "Fuzz") && takes_only(link, function, "testing.F")
            || is_named(function, "Example")
                && function.child(Role::Parameter).is_none()
                && expected_output(function).is_some())
}

/// The output comment of an example. Without one, the example is compiled and never run.
pub(crate) fn expected_output(function: Node<'_>) -> Option<Node<'_>> {
    function.name().filter(|name| name.starts_with("Example"))?;
    function.statements().find(|statement| statement.is(Kind::Pragma) && statement.tag() == pragma::OUTPUT)
}

/// A fuzz target also runs the inputs in a folder that is named after it, and an example's name
/// says which page of the documentation shows it.
fn with_title_uses<'w>(link: &Link<'w>, mut run: TestRun<'w>) -> TestRun<'w> {
    let seeds = || path::child(path::folder(run.declaration.path()), &format!("testdata/fuzz/{}", run.title));
    if run.title.starts_with("Fuzz") && link.folder_exists(&seeds()) {
        run.context.push(Context::TitleIsInput(format!("it runs the inputs in {}", seeds())));
    }
    if run.title.starts_with("Example") {
        run.context.push(Context::TitleIsInput("an example's name places it in the documentation".to_owned()));
    }
    run
}

/// Whether a function skips before it has done anything that could fail.
fn always_skips<'w>(link: &Link<'w>, function: Node<'w>) -> bool {
    let is_preamble = |statement: &Node<'w>| statement.name() == Some("Parallel") || is_inert(link, *statement);
    function.statements().find(|statement| !is_preamble(statement)).is_some_and(|first| is_skip(link, first))
}

fn is_skip<'w>(link: &Link<'w>, statement: Node<'w>) -> bool {
    matches!(link.meaning(statement).as_deref(), Some(Meaning::Skip(_)))
}

/// Whether a statement only logs, or declares something without running any code.
fn is_inert<'w>(link: &Link<'w>, statement: Node<'w>) -> bool {
    match statement.kind() {
        Kind::Class => true,
        Kind::Call => {
            matches!(link.meaning(statement).as_deref(), Some(Meaning::Message(texts)) if texts.iter().copied().all(runs_nothing))
        }
        Kind::Assign => {
            let is_new = statement.child(Role::Target).is_some_and(|target| target.binding() == Some(target));
            is_new && statement.child(Role::Value).is_none_or(runs_nothing)
        }
        _ => false,
    }
}

fn runs_nothing(value: Node<'_>) -> bool {
    match value.kind() {
        Kind::Function | Kind::Class => true,
        Kind::Call | Kind::Error => false,
        _ => !(value.is(Kind::Operator) && value.text() == "<-") && value.children().all(runs_nothing),
    }
}

/// One binary runs all the tests of a folder, in that folder, after every `init` and inside `TestMain`.
fn file_context<'w>(link: &Link<'w>, module: &'w Module) -> Vec<Context<'w>> {
    let mut context = vec![Context::Token(format!("working folder ./{}", path::folder(&module.path)))];
    let beside = link.files_within(path::folder(&module.path)).into_iter();
    context.push(Context::Neighbours(beside.filter(|file| crate::packages::is_test_file_name(file)).collect()));
    let constraint = Constraint::of(module);
    if !constraint.text().is_empty() {
        context.push(Context::Token(format!("build constraint {}", constraint.text())));
    }
    let marks_integration = |tag: &&str| tag.split('_').any(|word| INTEGRATION_TAGS.contains(&word));
    context.extend(
        constraint.needed_tags().into_iter().find(marks_integration).map(|tag| Context::Integration(tag.into())),
    );
    context
        .extend(packages::imports(module).filter(|import| import.child(Role::Element).is_none()).map(Context::SetUp));

    let beside = packages::test_modules_beside(link, module).into_iter().flat_map(packages::declarations);
    let functions = beside.filter(|function| function.is(Kind::Function) && function.child(Role::Receiver).is_none());
    let mut hooks: Vec<_> = functions.filter(|function| matches!(function.name(), Some("init" | "TestMain"))).collect();
    hooks.retain(|hook| !is_test(link, *hook));
    hooks.sort_by_key(|hook| hook.name() != Some("init"));
    context.extend(hooks.into_iter().map(|code| Context::Hook {
        code,
        phase: Phase::Before,
        lifetime: Lifetime::Shared,
    }));
    context
}
