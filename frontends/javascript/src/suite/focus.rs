//! `.only` and its kin, which keep the other tests of a file from running.

use std::ptr;
use std::rc::Rc;

use testaudit_ir::link::Link;
use testaudit_ir::suite::{Context, Group, TestRun};
use testaudit_ir::{Kind, Module, Node, Role};

use super::Chain;
use crate::nodes::{constant, is_false};

/// Tells each test that a focus may leave out from those that run, in this file and in any other.
pub(super) fn mark<'w>(link: &Link<'w>, module: &'w Module, runs: &mut [TestRun<'w>]) {
    let is_focused = |context: &[Context<'w>]| context.iter().any(|context| is_focus(link, context));
    let focused_groups = |run: &TestRun<'w>| -> Vec<*const Group<'w>> {
        run.groups().into_iter().filter(|group| is_focused(&group.context)).map(ptr::from_ref).collect()
    };
    let focuses: Vec<_> = runs.iter().map(|run| (focused_groups(run), is_focused(&run.context))).collect();
    let has_focus = focuses.iter().any(|(groups, is_own)| *is_own || !groups.is_empty());
    if !has_focus && !module.root().subtree().any(|node| declares_focus(link, node)) {
        return;
    }
    // Within a focused group, the runners differ on what a further focus leaves out.
    let is_narrowed =
        |group| focuses.iter().any(|(groups, is_own)| groups.first() == Some(group) && (*is_own || groups.len() > 1));
    let is_plain_focus = |context: &Context<'w>| matches!(context, Context::Token(word) if word == "only");
    let is_certain = runs.iter().any(|run| run.full_context().any(is_plain_focus));
    let mut parents = Vec::new();
    for (run, (groups, _)) in runs.iter_mut().zip(&focuses).filter(|(_, (_, is_own))| !is_own) {
        let mut token = format!("beside a focused test in {}", module.path);
        if let Some(outermost) = groups.first() {
            if !is_narrowed(outermost) {
                continue;
            }
            let parent = run.group.as_ref().map(Rc::as_ptr);
            parents.extend(Some(parent).filter(|parent| !parents.contains(parent)));
            token += &format!(", in focused group {}", parents.iter().take_while(|it| **it != parent).count() + 1);
        }
        run.context.push(Context::Token(token));
        run.is_deselected = is_certain && groups.is_empty();
    }
}

fn is_focus<'w>(link: &Link<'w>, context: &Context<'w>) -> bool {
    match context {
        Context::Token(word) => word == "only",
        Context::Modifier(choice) if choice.is(Kind::Branch) => {
            choice.subtree().any(|node| matches!(node.name(), Some("only" | "fit" | "fdescribe")))
        }
        Context::Modifier(option) if option.is(Kind::Entry) => {
            option.name() == Some("only") && !option.child(Role::Value).is_some_and(is_false)
        }
        Context::Modifier(options) => constant(link, *options).keyword("only").is_some_and(|only| !is_false(only)),
        _ => false,
    }
}

/// A focused group acts even if none of its tests can be seen, as when a library declares them.
fn declares_focus<'w>(link: &Link<'w>, node: Node<'w>) -> bool {
    let is_named = node.role() == Role::Callee && matches!(node.name(), Some("only" | "fdescribe"));
    is_named && node.parent().and_then(|call| Chain::of_call(link, call)).is_some()
}
