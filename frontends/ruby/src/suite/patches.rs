//! What a helper adds to the framework's test classes without opening them: `include`, `class_eval` and load hooks.

use testaudit_ir::{Kind, Module, Node, Role};
use testaudit_syntax::tables;

use super::classes::add_hook;
use super::groups::Body;
use super::walk::{Place, Walker};
use crate::minitest::framework_lineage;
use crate::nodes::block_of;

/// The names under which Rails announces that it has loaded a test class.
const LOAD_HOOKS: &[(&str, &str)] = &[
    ("action_controller_test_case", "ActionController.TestCase"),
    ("action_dispatch_integration_test", "ActionDispatch.IntegrationTest"),
    ("action_dispatch_system_test_case", "ActionDispatch.SystemTestCase"),
    ("action_mailer_test_case", "ActionMailer.TestCase"),
    ("action_view_test_case", "ActionView.TestCase"),
    ("active_job_test_case", "ActiveJob.TestCase"),
    ("active_support_test_case", "ActiveSupport.TestCase"),
];

#[derive(Clone, Copy)]
pub(super) struct Patch<'w> {
    /// The dotted path of the class that it changes.
    class: &'static str,
    call: Node<'w>,
}

pub(super) fn in_file(module: &Module) -> impl Iterator<Item = Patch<'_>> {
    let calls = module.root().pruned(|node| node.is(Kind::Function)).filter(|node| node.is(Kind::Call));
    calls.filter_map(|call| Some(Patch { class: patched_class(call)?, call }))
}

fn patched_class(call: Node<'_>) -> Option<&'static str> {
    match call.name()? {
        "on_load" => tables::find(LOAD_HOOKS, call.argument(0)?.string()?),
        "class_eval" | "class_exec" | "include" | "prepend" | "send" | "setup" | "teardown" => {
            framework_lineage(&call.receiver()?.text().trim_start_matches("::").replace("::", ".")).next()
        }
        _ => None,
    }
}

impl<'w> Walker<'_, 'w> {
    /// Reads into a group the patches of the classes that it inherits from.
    pub fn apply_patches(&mut self, bases: &[impl AsRef<str>], place: &mut Place<'w>, body: &mut Body<'w>) {
        let applies = |patch: &Patch<'w>| bases.iter().any(|base| base.as_ref() == patch.class);
        for Patch { call, .. } in self.configuration.patches.clone().into_iter().filter(applies) {
            let is_a_hook = |name: &&str| matches!(*name, "setup" | "teardown");
            match (call.name().filter(is_a_hook).and_then(super::dsl::word_of_minitest), block_of(call)) {
                (Some(hook), _) => self.read_word(call, hook, place, body),
                (None, Some(block)) => {
                    self.read_all(block, place, body);
                    let inclusions = block.statements().filter(|it| matches!(it.name(), Some("include" | "prepend")));
                    inclusions.for_each(|inclusion| self.add_hooks_of_modules(inclusion, body));
                }
                (None, None) => {
                    let modules = call.all(Role::Argument).filter(|it| it.string().is_none());
                    modules.for_each(|module| self.include_module(module, place, body));
                    self.add_hooks_of_modules(call, body);
                }
            }
        }
    }

    fn add_hooks_of_modules(&self, inclusion: Node<'w>, body: &mut Body<'w>) {
        let modules = inclusion.positional().filter_map(|name| self.link.follow(name).class());
        for member in modules.flat_map(|module| self.members_with_inherited(module)) {
            add_hook(member, body);
        }
    }
}
