//! A schema that a module holds in a variable is a model, so a test that parses a value with it acts on it.

use testaudit_analysis::evaluate::{Endpoint, EndpointKind, Machine, Strength, Value};
use testaudit_ir::link::{Definition, Link};
use testaudit_ir::{Kind, Node, Role};

use super::Site;
use super::steps::Dialect;
use crate::files::EXTENSIONS;
use crate::nodes::{source, uncast};

/// The endpoint for an assignment at the top of a module, if its value is a schema. The variable declares it.
pub(in crate::vocabulary) fn find<'w>(link: &Link<'w>, assignment: Node<'w>) -> Option<Endpoint> {
    let target = assignment.child(Role::Target).filter(|_| assignment.enclosing(Kind::Function).is_none())?;
    let made = assignment.child(Role::Value).map(uncast).filter(|value| value.is(Kind::Call))?;
    let dialect = Dialect::of(&source(link, made)?).filter(|_| target.is(Kind::Name))?;
    let method = if matches!(dialect, Dialect::Joi | Dialect::Yup) { "validate" } else { "parse" };
    let kind = EndpointKind::Procedure { name: format!("{}.{method}", target.text()) };
    Some(Endpoint { kind, declaration: target.id(), nodes: Vec::new() })
}

/// A test's own call that parses `given`, by any of the schema's methods. What a part of a schema, or one that is derived
/// from it, is given may be any of its values.
pub(super) fn parse<'w>(
    machine: &mut Machine<'_, 'w>,
    call: Node<'w>,
    schema: &Value<'w>,
    given: Option<&Value<'w>>,
) -> Option<Value<'w>> {
    let made = schema.library()?.node;
    let (link, unknown) = (machine.link(), Value::unknown());
    let holder = made.enclosing(Kind::Assign).filter(|it| it.child(Role::Value).map(uncast) == Some(made));
    let whole = holder.and_then(|it| it.child(Role::Target)).filter(|variable| !link.is_test_code(*variable));
    let variable = whole.or_else(|| call.receiver().and_then(|part| written_source(link, part)))?;
    let position = machine.endpoints().iter().position(|endpoint| endpoint.declaration == variable.id())?;
    let outcome = match whole {
        Some(_) => super::send_argument(machine, position, std::slice::from_ref(schema), given),
        None => super::send_argument(machine, position, &[], Some(&unknown)),
    };
    // A test that parses what other code gave it also checks that code.
    Some(outcome.traced_to(&Value::derived(given)))
}

/// The variable of production code that a test's chain of members and calls starts from.
fn written_source<'w>(link: &Link<'w>, chain: Node<'w>) -> Option<Node<'w>> {
    let earlier = |node: &Node<'w>| match link.resolve(*node).node().filter(|it| it.is(Kind::Name)) {
        Some(variable) if link.is_test_code(variable) => variable.only_value(),
        Some(variable) => Some(variable),
        None => node.child(Role::Callee).or(node.child(Role::Object)),
    };
    let steps = std::iter::successors(Some(uncast(chain)), |node| earlier(node).map(uncast));
    steps.take(link.limits().resolution_depth).find(|node| !link.is_test_code(*node))
}

pub(in crate::vocabulary) fn enter<'w>(machine: &mut Machine<'_, 'w>, variable: Node<'w>) {
    let schema = machine.defined(Definition::Node(variable), variable);
    // Other tests may get values to it that are not followed, such as those in a file that the code loads.
    let is_shared = is_used_by_production(machine.link(), variable);
    let strength = if is_shared { Strength::Documented } else { Strength::Enforced };
    super::constrain_argument(machine, &schema, Site { node: variable.initializer().unwrap_or(variable), strength });
}

/// Whether production code calls a method of the schema, or hands it on. Its type is no use of it.
fn is_used_by_production<'w>(link: &Link<'w>, variable: Node<'w>) -> bool {
    let project = link.project_of(variable.path());
    *link.shared(("uses of a schema", variable.id()), |link| {
        let files = EXTENSIONS.iter().flat_map(|it| link.files_containing(&project, it, &[variable.text()]));
        let modules = files.filter(|file| !link.frontend().is_test_code(link, file)).filter_map(|it| link.module(it));
        let is_a_use = |node: Node<'_>| {
            node.text() == variable.text()
                && node.writer().is_none()
                && node.ancestors().any(|outer| outer.is(Kind::Call))
        };
        modules.flat_map(|module| module.root().subtree()).any(is_a_use)
    })
}
