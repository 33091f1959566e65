//! The specs of Ginkgo, with the containers, hooks and decorators around them.

mod collector;
mod nodes;

use std::rc::Rc;

use testaudit_ir::link::Link;
use testaudit_ir::suite::{Context, Group, Phase, Status, TestRun};
use testaudit_ir::{Module, Node};

use self::nodes::Declaration;
use super::always_skips;
use crate::dot_imports::GINKGO;
use crate::packages;

/// A container, or code around specs that only adds to their context.
#[derive(Default)]
struct Scope<'w> {
    title: Option<String>,
    context: Vec<Context<'w>>,
    /// `JustBeforeEach` and `JustAfterEach`.
    inner_hooks: Vec<Context<'w>>,
    /// The spec that it stands for, if it is no container.
    spec: Option<TestRun<'w>>,
    children: Vec<Scope<'w>>,
    is_focused: bool,
    /// What all of its specs become.
    status: Option<Status<'w>>,
}

fn uses_ginkgo(module: &Module) -> bool {
    packages::imports(module).any(|import| import.text().starts_with(GINKGO))
}

/// The specs of a file. The hooks at the top of any file of the package are around all of them.
pub(super) fn runs<'w>(link: &Link<'w>, module: &'w Module, file: &Rc<Group<'w>>) -> Vec<TestRun<'w>> {
    if !uses_ginkgo(module) {
        return Vec::new();
    }
    let files: Vec<_> = packages::test_modules_beside(link, module).into_iter().filter(|it| uses_ginkgo(it)).collect();
    let has_focus = files.iter().any(|file| *link.shared(("focus in", file.id), |link| declares_focus(link, file)));
    let mut runs = Vec::new();
    let around = Around { group: Rc::clone(file), inner_hooks: Vec::new(), is_left_out: has_focus, status: None };
    collector::collect(link, &files, module).list(link, &around, &mut runs);
    runs.retain(|run| run.declaration.module().id == module.id);
    runs
}

fn declares_focus<'w>(link: &Link<'w>, module: &'w Module) -> bool {
    module.root().subtree().filter_map(|call| Declaration::of(link, call)).any(|it| it.is_focused() && !it.is_pending())
}

/// What the scopes around a spec have settled.
struct Around<'w> {
    group: Rc<Group<'w>>,
    inner_hooks: Vec<Context<'w>>,
    /// A focus elsewhere keeps it from running.
    is_left_out: bool,
    status: Option<Status<'w>>,
}

impl<'w> Scope<'w> {
    /// Lets a call stand for all of its specs. No single one of them can be deleted there, so they are not compared.
    fn list_at(&mut self, call: Node<'w>) {
        if let Some(run) = &mut self.spec {
            run.declaration = call;
            run.status = Status::Unresolved("a helper outside the test files declares it".to_owned());
        }
        self.children.iter_mut().for_each(|child| child.list_at(call));
    }

    fn holds_focus(&self) -> bool {
        self.children.iter().any(|child| child.is_focused || child.holds_focus())
    }

    fn list(self, link: &Link<'w>, outer: &Around<'w>, runs: &mut Vec<TestRun<'w>>) {
        // A focus within a container takes the container's own focus away.
        let is_left_out = outer.is_left_out && (!self.is_focused || self.holds_focus());
        let status = if outer.status == Some(Status::Skipped) { None } else { self.status }.or(outer.status.clone());
        let Some(mut run) = self.spec else {
            let group =
                Rc::new(Group { parent: Some(Rc::clone(&outer.group)), title: self.title, context: self.context });
            let around = Around {
                group,
                inner_hooks: [&outer.inner_hooks[..], &self.inner_hooks].concat(),
                is_left_out,
                status,
            };
            return self.children.into_iter().for_each(|child| child.list(link, &around, runs));
        };
        run.context = [&outer.inner_hooks[..], &self.context].concat();
        run.context.extend(is_left_out.then(|| Context::Token("beside a focused spec".to_owned())));
        (run.group, run.is_deselected) = (Some(Rc::clone(&outer.group)), is_left_out);
        let is_first_to_skip = |context: &Context<'w>| matches!(context, Context::Hook { code, phase: Phase::Before, .. } if always_skips(link, *code));
        let skips =
            run.function.is_some_and(|body| always_skips(link, body)) || run.full_context().any(is_first_to_skip);
        run.status = if skips { Status::Skipped } else { status.unwrap_or(run.status) };
        runs.push(run);
    }
}
