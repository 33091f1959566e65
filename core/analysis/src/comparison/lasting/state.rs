//! Which accesses are to state that several tests share.

use testaudit_ir::link::{Definition, Link};
use testaudit_ir::{Kind, Node, Role};

use crate::calls;
use crate::effects::{self, Access, Nature, Root, Step};
use crate::language::{self, Resource};

/// Whether a root may be the same for several tests. The variables of the tests themselves are judged apart.
pub(super) fn is_shared(link: &Link<'_>, root: Root) -> bool {
    match root {
        Root::Variable(variable) => link.node(variable).is_some_and(|variable| {
            let has_attributes =
                matches!(variable.kind(), Kind::Function | Kind::Class) && effects::outlives_calls(variable);
            has_attributes || !link.frontend().is_test_code(link, variable.path())
        }),
        Root::Library(_) | Root::Free(_) => true,
        Root::Resource(resource) => resource != Resource::Clock,
        _ => false,
    }
}

/// Whether an access is to state that may be the same for several tests, and that a write of it leaves changed.
pub(super) fn is_to_shared_state(link: &Link<'_>, access: &Access) -> bool {
    let Some(node) = link.node(access.node).filter(|_| is_shared(link, access.path.root)) else { return false };
    let is_state = match access.path.root {
        // Such a name is mostly a method of the receiver, or a provider, unless it is a constant.
        Root::Free(step) if language::of(link).semantics().calls_bare_names => {
            let first = first_name(node).map_or("", Node::text);
            Step::named(first) == step && !first.starts_with(|letter: char| letter.is_lowercase() || letter == '_')
        }
        // What a helper of the tests remembers is judged with their variables.
        Root::Variable(function) if function == access.node => !link.frontend().is_test_code(link, node.path()),
        _ => true,
    };
    is_state && (!access.action.writes() || can_land(link, access, node) && !is_put_back_by_its_function(link, node))
}

fn first_name(node: Node<'_>) -> Option<Node<'_>> {
    node.subtree().find(|part| part.is(Kind::Name) || part.is(Kind::This))
}

/// Whether the object can take the write. A list of aliases holds all that a place may ever hold, and most of those
/// objects have no such member.
fn can_land<'w>(link: &Link<'w>, write: &Access, node: Node<'w>) -> bool {
    let start = first_name(node).map_or(Definition::Unknown, |name| link.follow(name));
    match write.path.root {
        Root::Library(_) | Root::Free(_) => {
            start.node().is_none() && !first_name(node).is_some_and(Node::is_receiver)
                || link.frontend().is_test_code(link, node.path()) && node.writer().is_some()
        }
        Root::Variable(variable) => link.node(variable).is_some_and(|variable| {
            let mut names = node.subtree().filter(|part| matches!(part.kind(), Kind::Name | Kind::Member));
            node == variable
                || names.any(|name| {
                    link.follow(name).node() == Some(variable) || link.resolve(name).node() == Some(variable)
                })
                || takes_through_an_alias(link, variable, write, node)
        }),
        _ => true,
    }
}

fn takes_through_an_alias<'w>(link: &Link<'w>, variable: Node<'w>, write: &Access, node: Node<'w>) -> bool {
    let members: Vec<_> =
        node.subtree().filter(|part| matches!(part.kind(), Kind::Member | Kind::Name)).map(Node::text).collect();
    let knows_a_member = |class: Node<'w>| {
        let declared = link.classes_of(class).into_iter().flat_map(|class| link.frontend().members(link, class));
        let is_member = |part: &Node<'w>| part.is(Kind::Member) || part.is(Kind::Name) && part.owner().is_some();
        declared.flat_map(Node::subtree).filter(is_member).any(|part| members.contains(&part.text()))
    };
    match variable.kind() {
        // A test may get its class from a provider.
        Kind::Class => {
            knows_a_member(variable)
                || link.frontend().is_test_code(link, node.path())
                    && !link.frontend().is_test_code(link, variable.path())
        }
        Kind::Name if Nature::of(link, variable, &[]) == Nature::Immutable => write.path.steps().is_empty(),
        Kind::Name => {
            let classes = calls::instance_classes(link, variable);
            classes.is_empty() || classes.into_iter().any(knows_a_member)
        }
        _ => true,
    }
}

/// Whether production code assigns something only while it runs, and assigns it again however it ends.
fn is_put_back_by_its_function<'w>(link: &Link<'w>, target: Node<'w>) -> bool {
    fn name(target: Node<'_>) -> &str {
        target.child(Role::Object).filter(|_| target.is(Kind::Index)).unwrap_or(target).text()
    }
    let is_assigned =
        |node: Node<'w>| node.writer().is_some_and(|writer| writer.is(Kind::Assign) && writer.text().is_empty());
    let Some(function) = target.enclosing(Kind::Function).filter(|_| target.writer().is_some()) else { return false };
    // The function may itself be the one that is deferred.
    let function =
        function.enclosing(Kind::Defer).and_then(|defer| defer.enclosing(Kind::Function)).unwrap_or(function);
    let endings = function.subtree().filter(|node| node.is(Kind::Defer) || node.role() == Role::Finally);
    let restores = |node: Node<'w>| {
        let is_saved = |value: Node<'w>| value.binding().is_some_and(|variable| function.contains(variable));
        is_assigned(node) && name(node) == name(target) && node.initializer().is_some_and(is_saved)
    };
    !link.frontend().is_test_code(link, target.path()) && endings.flat_map(Node::subtree).any(restores)
}
