//! What Rails runs for an action: the filters of its controller, and then its method.

use testaudit_analysis::evaluate::{Machine, Value};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role};

use super::{covers_action, declarations, descends_from, words};

struct Filter<'w> {
    code: Node<'w>,
    /// The call that declares it.
    call: Node<'w>,
    is_conditional: bool,
}

/// Reads the contract of an action. A redirect has no name.
pub(super) fn run_action<'w>(
    machine: &mut Machine<'_, 'w>,
    route: Node<'w>,
    controller: Option<Node<'w>>,
    action: &str,
) {
    let link = machine.link();
    let Some(controller) = controller else {
        if !action.is_empty() {
            machine.note_unread(route);
        }
        return;
    };
    let (this, method) = (Value::instance(controller), link.class_member(controller, action));
    // Without a method Rails only renders a template, but Devise has actions of its own.
    let left_to_base = method.map_or(Some(route), |method| method.subtree().find(|node| node.is(Kind::Super)));
    if let Some(node) = left_to_base.filter(|_| descends_from(link, controller, "Devise")) {
        machine.note_unread(node);
    }
    let run = |machine: &mut Machine<'_, 'w>, code: Node<'w>| {
        let code = machine.function_value(code, Some(this.clone()));
        machine.run_handler(&code, Vec::new())
    };
    for filter in filters(link, controller, action).into_iter().filter(|it| is_of_the_route(link, controller, it)) {
        if filter.is_conditional {
            machine.maybe(&Value::unknown(), filter.call, |machine| run(machine, filter.code));
        } else {
            run(machine, filter.code);
        }
    }
    method.into_iter().for_each(|method| drop(run(machine, method)));
}

/// The filters that run before an action, those of the bases and their concerns first.
fn filters<'w>(link: &Link<'w>, controller: Node<'w>, action: &str) -> Vec<Filter<'w>> {
    let mut filters: Vec<Filter<'w>> = Vec::new();
    for call in declarations(link, controller) {
        let is_conditional = call.keyword("if").or(call.keyword("unless")).is_some();
        match call.name().unwrap_or_default() {
            "before_action" | "prepend_before_action" | "append_before_action" => {
                let codes = codes_of(link, controller, call);
                // Declaring a filter again replaces it.
                filters.retain(|earlier| !codes.contains(&earlier.code));
                if covers_action(link, call, action) {
                    filters.extend(codes.into_iter().map(|code| Filter { code, call, is_conditional }));
                }
            }
            "skip_before_action" if covers_action(link, call, action) => {
                let codes = codes_of(link, controller, call);
                if is_conditional {
                    filters.iter_mut().filter(|it| codes.contains(&it.code)).for_each(|it| it.is_conditional = true);
                } else {
                    filters.retain(|filter| !codes.contains(&filter.code));
                }
            }
            _ => {}
        }
    }
    filters
}

/// The methods that the declaration of a filter names, and the blocks that it is given.
fn codes_of<'w>(link: &Link<'w>, controller: Node<'w>, call: Node<'w>) -> Vec<Node<'w>> {
    let named = call.positional().flat_map(words).filter_map(|name| link.class_member(controller, name));
    named.chain(call.positional()).chain(call.child(Role::Block)).filter(|it| it.is(Kind::Function)).collect()
}

/// A filter that reads no value of the request, such as a login check, is not this route's contract. Nor is an
/// inherited one that only takes note of a value, as for the locale, and neither answers nor finds a record.
fn is_of_the_route<'w>(link: &Link<'w>, controller: Node<'w>, filter: &Filter<'w>) -> bool {
    let decides =
        |node: Node<'w>| node.is(Kind::Throw) || matches!(node.text(), "render" | "head" | "find" | "find_by!");
    let is_own =
        filter.call.enclosing(Kind::Class).is_some_and(|class| crate::resolve::main_opening(link, class) == controller);
    filter.code.subtree().any(|node| node.text() == "params") && (is_own || filter.code.subtree().any(decides))
}
