//! The tests and assertions that a plugin named, on the IR.

use std::rc::Rc;

use testaudit_ir::meaning::{Assertion, Meaning};
use testaudit_ir::suite::{Context, Group, Lifetime, Phase, Rows, Status, Suite, Table, TestRun};
use testaudit_ir::{Module, Node};

use crate::wire;

pub(crate) fn suite<'w>(answer: &wire::Answer, module: &'w Module) -> Suite<'w> {
    let contexts = |listed: &[wire::Context]| listed.iter().filter_map(|listed| context(listed, module)).collect();
    let mut groups: Vec<Rc<Group<'w>>> = Vec::new();
    for group in &answer.groups {
        let parent = group.parent.and_then(|parent| groups.get(parent as usize)).cloned();
        groups.push(Rc::new(Group { parent, title: group.title.clone(), context: contexts(&group.context) }));
    }
    let run = |test: &wire::Test| {
        let mut run = TestRun::new(
            module.node(test.node)?,
            test.function.and_then(|function| module.node(function)),
            &test.title,
        );
        run.group = test.group.and_then(|group| groups.get(group as usize)).cloned();
        run.context = contexts(&test.context);
        if test.skipped {
            run.status = Status::Skipped;
        }
        Some(run)
    };
    Suite { runs: answer.tests.iter().filter_map(run).collect(), ..Suite::default() }
}

fn context<'w>(context: &wire::Context, module: &'w Module) -> Option<Context<'w>> {
    let hook = |code: &u32, phase, lifetime| Some(Context::Hook { code: module.node(*code)?, phase, lifetime });
    match context {
        wire::Context::BeforeEach(code) => hook(code, Phase::Before, Lifetime::Test),
        wire::Context::AfterEach(code) => hook(code, Phase::After, Lifetime::Test),
        wire::Context::BeforeAll(code) => hook(code, Phase::Before, Lifetime::Shared),
        wire::Context::AfterAll(code) => hook(code, Phase::After, Lifetime::Shared),
        wire::Context::SetUp(node) => module.node(*node).map(Context::SetUp),
        wire::Context::Modifier(node) => module.node(*node).map(Context::Modifier),
        wire::Context::Token(text) => Some(Context::Token(text.clone())),
        wire::Context::SharedState(text) => Some(Context::SharedState(text.clone())),
        wire::Context::Integration(text) => Some(Context::Integration(text.clone())),
        wire::Context::Table { targets, source } => {
            let rows = Rows::Computed { source: module.node(*source)?, spread: targets.len() > 1 };
            Some(Context::Table(Rc::new(Table { targets: nodes(targets, module), rows })))
        }
    }
}

pub(crate) fn nodes_of(context: &wire::Context) -> Vec<u32> {
    use wire::Context::*;
    match context {
        BeforeEach(node) | AfterEach(node) | BeforeAll(node) | AfterAll(node) | SetUp(node) | Modifier(node) => {
            vec![*node]
        }
        Table { targets, source } => [&targets[..], &[*source]].concat(),
        Token(_) | SharedState(_) | Integration(_) => Vec::new(),
    }
}

fn nodes<'w>(positions: &[u32], module: &'w Module) -> Vec<Node<'w>> {
    positions.iter().filter_map(|position| module.node(*position)).collect()
}

/// `answer.assertions` are sorted by node.
pub(crate) fn meaning<'w>(answer: &wire::Answer, node: Node<'w>) -> Option<Meaning<'w>> {
    let (position, module) = (node.index(), node.module());
    if answer.reflection.contains(&position) {
        return Some(Meaning::Reflection("code that reaches locals by name"));
    }
    if answer.reads_title.contains(&position) {
        return Some(Meaning::ReadsTitle("code that reads the test's title"));
    }
    let named =
        &answer.assertions[answer.assertions.binary_search_by_key(&position, |assertion| assertion.node).ok()?];
    // An operand outside the assertion could lead the evaluator in a circle.
    let inside = |positions: &[u32]| {
        nodes(positions, module)
            .into_iter()
            .filter(|operand| *operand != node && node.contains(*operand))
            .collect::<Vec<_>>()
    };
    let assertion = Assertion::new(named.check.into(), inside(named.subject.as_slice()).pop());
    Some(Meaning::Assertion(Assertion {
        negated: named.negated,
        expected: inside(&named.expected),
        messages: inside(&named.messages),
        ..assertion
    }))
}
