//! The accesses that no chain of traced calls shows: those of callbacks, overrides and implicit calls, and what
//! happens to an object that is handed to code which was not traced.

use rustc_hash::FxHashSet;
use testaudit_ir::link::Link;
use testaudit_ir::{Flags, Kind, Node, Role};

use super::background::Foreground;
use super::landing::{is_given_to, is_left_empty};
use super::state::is_to_shared_state;
use super::uses::Use;
use crate::calls::{self, Moment};
use crate::effects::{self, Access, Action, Escape, Nature, Path, Root, Step};
use crate::language;

/// Completes the uses of the code that a search started from. `place` says when an access happens. It answers false
/// where a limit was met.
pub(super) fn add_uses<'w>(
    link: &Link<'w>,
    foreground: &Foreground<'w>,
    uses: &mut Vec<Use<'w>>,
    place: impl Fn(Access) -> Use<'w>,
) -> bool {
    let reachable = &foreground.reachable;
    let entries: Vec<_> = reachable.entries.iter().map(|&entry| (entry, effects::of(link, entry))).collect();
    let mut seen = FxHashSet::default();
    let accesses = entries.iter().flat_map(|(_, effects)| effects.accesses());
    let distinct = accesses.filter(|access| seen.insert((access.path, access.action)) && foreground.has(link, access));
    uses.extend(distinct.filter(|access| is_to_shared_state(link, access, None)).copied().map(&place));

    // The variables of a function outlive the test only if the function ran before it, and left closures behind.
    let makers: FxHashSet<_> = reachable.at(Moment::Earlier).collect();
    uses.retain(|it| {
        variable_of(link, &it.access).is_none_or(|variable| {
            effects::outlives_calls(variable)
                || variable.ancestors().any(|outer| outer.is(Kind::Function) && makers.contains(&outer))
        })
    });

    let escapes: Vec<_> = uses.iter().filter(|it| it.access.action.escapes()).copied().collect();
    let changes_an_argument = |call: Node<'w>| {
        entries.iter().any(|(entry, effects)| {
            (call.receiver().is_none() || entry.name() == call.name())
                && effects.accesses().any(|it| matches!(it.path.root, Root::Parameter(_)) && it.action.writes())
        })
    };
    // Past a limit on aliases, any write in the object's own file or in test code may be to it.
    let is_past_a_limit = escapes.iter().any(|it| it.access.action == Action::Escape(Escape::Limit));
    let writes: Vec<_> =
        reachable.at(Moment::Now).filter(|_| is_past_a_limit).flat_map(|code| writes_in(link, code)).collect();
    for escape in &escapes {
        if may_change(link, &escape.access, &writes, changes_an_argument) {
            uses.push(Use { access: Access { action: Action::Update, ..escape.access }, ..*escape });
        }
    }
    // An object that has escaped may be the receiver of a method that is called on an unknown one.
    let in_sight = escapes.iter().filter(|escape| !reachable.is_cut || escape.is_direct(link));
    let holders: FxHashSet<_> = in_sight.filter_map(|escape| variable_of(link, &escape.access)).collect();
    let values = holders.into_iter().filter_map(Node::initializer).flat_map(Node::subtree);
    let built = values.filter(|value| {
        matches!(value.kind(), Kind::Call | Kind::Construct)
            && value.enclosing(Kind::Function).is_none()
            && !effects::is_struct_value(link, *value)
    });
    let classes = built.flat_map(|value| calls::instance_classes(link, value));
    let lasting: FxHashSet<_> = classes.flat_map(|class| link.classes_of(class)).collect();
    for (method, effects) in entries.iter().filter(|(method, _)| !method.has(Flags::CONSTRUCTOR)) {
        let Some(class) =
            link.frontend().owner(link, *method).filter(|class| lasting.contains(class) || is_singleton(link, *class))
        else {
            continue;
        };
        let on_receiver = effects.accesses().filter(|it| it.path.root == Root::Receiver && !it.action.escapes());
        let on_class =
            |access: &Access| Access { path: Path::of_variable(class).extended(access.path.steps()), ..*access };
        uses.extend(on_receiver.map(on_class).map(&place));
    }
    !reachable.is_partial && entries.iter().all(|(_, effects)| !effects.is_partial)
}

/// The nodes in some code that change an object, whichever that is.
fn writes_in<'w>(link: &Link<'w>, code: Node<'w>) -> impl Iterator<Item = Node<'w>> {
    code.subtree().filter(|node| match node.kind() {
        Kind::Member | Kind::Index => node.writer().is_some(),
        Kind::Call | Kind::Operator => effects::row_of(link, *node).iter().any(|it| it.changes_its_subject()),
        _ => false,
    })
}

fn is_singleton<'w>(link: &Link<'w>, class: Node<'w>) -> bool {
    let bases = language::of(link).isolation().singleton_bases;
    link.lineage(class).iter().any(|base| base.external_path().is_some_and(|path| bases.contains(&path)))
}

fn variable_of<'w>(link: &Link<'w>, access: &Access) -> Option<Node<'w>> {
    if let Root::Variable(variable) = access.path.root { link.node(variable) } else { None }
}

/// Whether the code that an object escapes to may write to it. A library is taken to keep no state in its own objects.
fn may_change<'w>(
    link: &Link<'w>,
    escape: &Access,
    writes: &[Node<'w>],
    changes_an_argument: impl Fn(Node<'w>) -> bool,
) -> bool {
    let Some(variable) = variable_of(link, escape) else { return false };
    if !variable.is(Kind::Name) {
        // A parameter's default value is the only other kind of variable that holds data.
        return matches!(variable.kind(), Kind::Collection | Kind::Record)
            && escape.action == Action::Escape(Escape::Limit);
    }
    let call = link.node(escape.node).filter(|node| node.is(Kind::Call));
    let is_collection = || Nature::of(link, variable, escape.path.steps()) == Nature::Collection;
    let is_handed_to_a_writer = |call: Node<'w>| {
        call.all(Role::Argument).any(|it| link.resolve(it).node() == Some(variable)) && changes_an_argument(call)
    };
    let is_in_sight = |write: &&Node<'w>| write.module().id == variable.module().id || link.is_test_code(**write);
    match escape.action {
        Action::Escape(Escape::Address) => {
            let is_constant = variable.writer().is_some_and(|it| it.has(Flags::FINAL) || it.has(Flags::ENUMERATOR));
            !is_constant
                && (is_left_empty(link, variable) || variable.initializer().is_none_or(|it| it.kind().is_literal()))
        }
        Action::Escape(Escape::Limit) => {
            is_left_empty(link, variable) && is_collection()
                || writes.iter().filter(is_in_sight).any(|&write| is_given_to(link, variable, write))
        }
        // A pattern's own methods may move the position at which it matches next.
        _ if variable.only_value().is_some_and(|value| value.is(Kind::Pattern)) => {
            call.and_then(Node::receiver).is_some_and(|it| link.resolve(it).node() == Some(variable))
        }
        Action::Escape(Escape::Unknown) if call.is_some_and(is_handed_to_a_writer) && is_collection() => true,
        _ => !escape.path.steps().contains(&Step::ANY) && is_left_empty(link, variable) && is_collection(),
    }
}
