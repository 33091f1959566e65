//! Which accesses are to state that several tests share.

use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role};

use super::landing::{is_through_a_provided_value, lands_in};
use crate::effects::{self, Access, Root, Step};
use crate::language::{self, Resource};

/// Whether a root may be the same for several tests. The variables of the tests themselves are judged apart.
pub(super) fn is_shared(link: &Link<'_>, root: Root) -> bool {
    match root {
        Root::Variable(variable) => link.node(variable).is_some_and(|variable| {
            let has_attributes =
                matches!(variable.kind(), Kind::Function | Kind::Class) && effects::outlives_calls(variable);
            has_attributes || !link.is_test_code(variable)
        }),
        Root::Library(_) | Root::Free(_) => true,
        Root::Resource(resource) => !matches!(resource, Resource::Clock | Resource::Entropy),
        _ => false,
    }
}

/// Whether an access is to state that may be the same for several tests, and that a write of it leaves changed.
/// `part` is the statement of a test or hook that leads to it, where that is known.
pub(super) fn is_to_shared_state<'w>(link: &Link<'w>, access: &Access, part: Option<Node<'w>>) -> bool {
    let Some(node) = link.node(access.node).filter(|_| is_shared(link, access.path.root)) else { return false };
    let is_state = match access.path.root {
        // Such a name is mostly a method of the receiver, or a provider, unless it is a constant.
        Root::Free(step) if language::of(link).semantics().calls_bare_names => {
            let first = first_name(node).map_or("", Node::text);
            Step::named(first) == step && !first.starts_with(|letter: char| letter.is_lowercase() || letter == '_')
        }
        // What a helper of the tests remembers is judged with their variables.
        Root::Variable(function) if function == access.node => !link.is_test_code(node),
        _ => true,
    };
    is_state
        && (!access.action.writes() || can_land(link, access, node, part) && !is_put_back_by_its_function(link, node))
}

fn first_name(node: Node<'_>) -> Option<Node<'_>> {
    node.subtree().find(|part| part.is(Kind::Name) || part.is(Kind::This))
}

fn can_land<'w>(link: &Link<'w>, write: &Access, node: Node<'w>, part: Option<Node<'w>>) -> bool {
    match write.path.root {
        Root::Library(_) | Root::Free(_) => {
            let is_outside = |name: Node<'w>| {
                link.follow(name).node().is_none()
                    && link.resolve(name).node().is_none_or(effects::outlives_calls)
                    && !name.is_receiver()
            };
            effects::changed_operands(link, node).into_iter().any(|changed| first_name(changed).is_some_and(is_outside))
                || is_through_a_provided_value(link, node) && node.writer().is_some()
        }
        Root::Variable(variable) => link.node(variable).is_some_and(|it| lands_in(link, it, write, node, part)),
        _ => true,
    }
}

/// Whether production code changes something only while it runs, and puts it back or counts it down however it ends.
fn is_put_back_by_its_function<'w>(link: &Link<'w>, target: Node<'w>) -> bool {
    fn name(target: Node<'_>) -> &str {
        target.child(Role::Object).filter(|_| target.is(Kind::Index)).unwrap_or(target).text()
    }
    let sign = |node: Node<'w>| node.writer()?.text().chars().next().filter(|sign| matches!(sign, '+' | '-'));
    let is_assigned =
        |node: Node<'w>| node.writer().is_some_and(|writer| writer.is(Kind::Assign) && writer.text().is_empty());
    let Some(function) = target.enclosing(Kind::Function).filter(|_| target.writer().is_some()) else { return false };
    // The function may itself be the one that is deferred.
    let function =
        function.enclosing(Kind::Defer).and_then(|defer| defer.enclosing(Kind::Function)).unwrap_or(function);
    let endings = function.subtree().filter(|node| node.is(Kind::Defer) || node.role() == Role::Finally);
    let restores = |node: Node<'w>| {
        let is_saved = |value: Node<'w>| {
            value.is(Kind::Null) || value.binding().is_some_and(|variable| function.contains(variable))
        };
        let counts_back =
            || sign(node).zip(sign(target)).is_some_and(|(last, first)| last != first || node == target && last == '-');
        name(node) == name(target) && (is_assigned(node) && node.initializer().is_some_and(is_saved) || counts_back())
    };
    !link.is_test_code(target) && endings.flat_map(Node::subtree).any(restores)
}
