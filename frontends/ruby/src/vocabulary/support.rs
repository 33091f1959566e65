//! What Rails and Minitest give a test to reach its subject by: helpers, fixtures, jobs and mailers.

use testaudit_analysis::evaluate::{Arguments, Data, LibraryCall, Machine, Value};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, path};

use super::models::is_record;
use super::{descends_from, is_bare};
use crate::resolve::{class_named, full_name};
use crate::spelling::{camel_case, singular};

/// The blocks within which a job runs as soon as it is enqueued.
const PERFORMING: &[&str] = &["perform_enqueued_jobs", "assert_performed_jobs", "assert_performed_with", "inline!"];

pub(super) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    match (call.receiver, call.name) {
        (Some(job), "perform_now" | "perform_inline" | "perform_sync") => perform(machine, job, call),
        _ if !machine.is_running_test() => None,
        (Some(job), "perform_later" | "perform_async") if is_performed_at_once(call.node) => {
            perform(machine, job, call)
        }
        (Some(mailer), "with") if let Data::Class(class) = mailer.data => {
            descends_from(machine.link(), class, "ActionMailer").then(|| mailer.clone())
        }
        // The block runs once, with the method replaced.
        (Some(_), "stub") if let Some(block) = &call.arguments.block => {
            Some(machine.call(block, Arguments::of(call.receiver.cloned()), call.node))
        }
        _ if is_bare(call) => of_the_test(machine, call),
        _ => None,
    }
}

fn of_the_test<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let link = machine.link();
    if let Some(class) = fixture_class(link, call) {
        return Some(Value::instance(class));
    }
    let helper = helper_module(link, call.node)?;
    match call.name {
        "helper" => Some(Value::instance(helper)),
        name => link
            .class_member(helper, name)
            .map(|_| machine.call_method(&Value::instance(helper), name, call.arguments.clone(), call.node)),
    }
}

fn perform<'w>(machine: &mut Machine<'_, 'w>, job: &Value<'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let (class, arguments) = match job.data {
        Data::Class(class) => (class, call.arguments.clone()),
        // A job that is built first has the arguments that it was built with.
        _ => (machine.class_of(job)?, Arguments { open: true, ..Arguments::default() }),
    };
    machine.link().class_member(class, "perform")?;
    Some(machine.call_method(&Value::instance(class), "perform", arguments, call.node))
}

fn is_performed_at_once(enqueuing: Node<'_>) -> bool {
    enqueuing
        .ancestors()
        .any(|outer| outer.is(Kind::Call) && outer.name().is_some_and(|name| PERFORMING.contains(&name)))
}

/// The class of the record that `users(:ida)` gives.
fn fixture_class<'w>(link: &Link<'w>, call: &LibraryCall<'_, 'w>) -> Option<Node<'w>> {
    matches!(&call.arguments.positional[..], [only] if matches!(only.data, Data::Symbol(_))).then_some(())?;
    let project = link.project_of(call.node.path());
    let is_there = |folder| link.exists(&path::child(&project, &format!("{folder}/fixtures/{}.yml", call.name)));
    ["test", "spec"].into_iter().any(is_there).then_some(())?;
    class_named(link, call.node, &camel_case(&singular(call.name))).filter(|class| is_record(link, *class))
}

/// The helper that a group describes, or that a test class is named after.
fn helper_module<'w>(link: &Link<'w>, user: Node<'w>) -> Option<Node<'w>> {
    let tested = |outer: Node<'w>| match outer.kind() {
        Kind::Call if outer.name() == Some("describe") => link.follow(outer.argument(0)?).class(),
        Kind::Class if descends_from(link, outer, "ActionView.TestCase") => {
            class_named(link, outer, full_name(outer)?.strip_suffix("Test")?)
        }
        _ => None,
    };
    let is_a_helper =
        |module: &Node<'w>| module.tag() == "module" && module.path().split('/').any(|it| it == "helpers");
    user.ancestors().filter_map(tested).find(is_a_helper)
}
