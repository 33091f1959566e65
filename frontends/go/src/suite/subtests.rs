//! Subtests with a literal name, which are tests of their own.
//!
//! All else that a parent does is their context: what comes before a subtest prepares it, and what
//! comes after may check it or, for a parallel subtest, run before it.

use std::rc::Rc;

use testaudit_ir::link::Link;
use testaudit_ir::meaning::Meaning;
use testaudit_ir::suite::{Context, Group, Lifetime, Status, TestRun};
use testaudit_ir::{Kind, Node, Role};

use super::{add_with_subtests, always_skips, is_inert, is_skip};

/// Adds the subtests that are written inside `parent`.
pub(super) fn add<'w>(link: &Link<'w>, parent: &TestRun<'w>, runs: &mut Vec<TestRun<'w>>) {
    let function = parent.function.filter(|function| parent.declaration.contains(*function));
    let Some(body) = function.and_then(|function| function.child(Role::Body)) else { return };
    let calls: Vec<_> = body.subtree().filter(|node| named_subtest(link, *node).is_some()).collect();
    if calls.is_empty() {
        return;
    }
    let context = parent.context.iter().map(shared_by_subtests).collect();
    let group = Rc::new(Group { parent: parent.group.clone(), title: Some(parent.title.clone()), context });
    let place = Place { group, is_skipped: parent.status == Status::Skipped };
    Search { link, calls, class: parent.class, runs }.visit(body, &place);
}

/// A hook that runs for each test runs only once for all of that test's subtests.
fn shared_by_subtests<'w>(context: &Context<'w>) -> Context<'w> {
    match *context {
        Context::Hook { code, phase, .. } => Context::Hook { code, phase, lifetime: Lifetime::Shared },
        _ => context.clone(),
    }
}

/// The title and function of `t.Run("title", function)`.
fn named_subtest<'w>(link: &Link<'w>, node: Node<'w>) -> Option<(&'w str, Node<'w>)> {
    let call = Some(node).filter(|node| node.is(Kind::Call) && node.name() == Some("Run"))?;
    let Meaning::Subtest { titles, body } = &*link.meaning(call)? else { return None };
    Some((titles.first()?.string()?, *body))
}

#[derive(Clone)]
struct Place<'w> {
    group: Rc<Group<'w>>,
    is_skipped: bool,
}

impl<'w> Place<'w> {
    fn with(&self, context: Vec<Context<'w>>) -> Place<'w> {
        if context.is_empty() {
            return self.clone();
        }
        Place { group: Rc::new(Group { parent: Some(Rc::clone(&self.group)), title: None, context }), ..*self }
    }
}

struct Search<'a, 'w> {
    link: &'a Link<'w>,
    /// The subtests at any depth, in order.
    calls: Vec<Node<'w>>,
    class: Option<Node<'w>>,
    runs: &'a mut Vec<TestRun<'w>>,
}

impl<'w> Search<'_, 'w> {
    fn holds_subtest(&self, node: Node<'w>) -> bool {
        let next = self.calls.partition_point(|call| call.id() < node.id());
        self.calls.get(next).is_some_and(|call| node.contains(*call))
    }

    fn visit(&mut self, node: Node<'w>, place: &Place<'w>) {
        if let Some((title, body)) = named_subtest(self.link, node) {
            return self.add_run(node, title, body, place);
        }
        if node.is(Kind::Block) {
            return self.visit_block(node, place);
        }
        // The statement around this node is context already; this says which of its arms is meant.
        for (position, child) in node.children().enumerate() {
            if self.holds_subtest(child) {
                let arm = Context::Token(format!("part {position} of a {:?}", node.kind()).to_lowercase());
                self.visit(child, &place.with(vec![arm]));
            }
        }
    }

    fn visit_block(&mut self, block: Node<'w>, place: &Place<'w>) {
        let link = self.link;
        let is_step = |statement: Node<'w>| named_subtest(link, statement).is_none() && !is_inert(link, statement);
        // A closure that holds subtests is only declared, but where it is called is unknown.
        let steps = block.statements().filter(|it| is_step(*it) || it.is(Kind::Assign) && self.holds_subtest(*it));
        let steps: Vec<_> = steps.collect();
        let mut place = place.with(steps.iter().copied().map(Context::Modifier).collect());
        let mut steps = steps.into_iter().peekable();
        let mut done = Vec::new();
        for statement in block.statements() {
            if self.holds_subtest(statement) {
                place = place.with(std::mem::take(&mut done));
                self.visit(statement, &place);
            }
            if steps.next_if_eq(&statement).is_some() {
                done.push(Context::SetUp(statement));
                place.is_skipped |= is_skip(link, statement);
            }
        }
    }

    fn add_run(&mut self, call: Node<'w>, title: &str, body: Node<'w>, place: &Place<'w>) {
        let function = self.link.follow(body).function();
        let is_skipped = place.is_skipped || function.is_some_and(|function| always_skips(self.link, function));
        let run = TestRun {
            status: if is_skipped { Status::Skipped } else { Status::Runs },
            group: Some(Rc::clone(&place.group)),
            class: self.class,
            ..TestRun::new(call, function, title)
        };
        add_with_subtests(self.link, run, self.runs);
    }
}
