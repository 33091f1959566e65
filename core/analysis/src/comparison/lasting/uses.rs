//! The accesses of one hook, provider or test, statement by statement.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role};

use super::state::is_shared;
use crate::calls::{self, Edge, EdgeKind};
use crate::comparison::suite_index::Memo;
use crate::effects::{self, Access, Action, Flow, Path, Root, Step, Store};
use crate::language::{self, Behaviour, Resource};

/// One access, with where in a run it happens.
#[derive(Clone, Copy)]
pub(super) struct Use<'w> {
    pub access: Access,
    /// The hook, provider or test.
    pub piece: Node<'w>,
    /// The statement or expression of the piece that makes it, perhaps through a call.
    pub part: Node<'w>,
    /// Uses with a lower position happen earlier.
    pub position: usize,
    /// It runs when the test has ended: it is deferred, or stands in a hook that runs afterwards.
    pub is_clean_up: bool,
    /// It assigns what the piece has read from the same place.
    pub puts_back: bool,
    /// It is not known whether or when it happens, so it undoes nothing.
    pub is_indirect: bool,
}

impl<'w> Use<'w> {
    /// An access that some code makes at an unknown time during `test`.
    pub fn indirect(access: Access, test: Node<'w>, position: usize) -> Self {
        Use { access, piece: test, part: test, position, is_clean_up: false, puts_back: false, is_indirect: true }
    }

    pub fn path(&self) -> &Path {
        &self.access.path
    }

    pub fn is_on(&self, resource: Resource) -> bool {
        self.path().root == Root::Resource(resource)
    }

    /// Whether doing it twice leaves what doing it once does. To write a file is to find the old one there.
    pub fn is_repeatable(&self) -> bool {
        self.access.action == Action::Remove || self.access.action == Action::Replace && !self.is_on(Resource::Files)
    }

    pub fn overlaps(&self, other: &Path) -> bool {
        // A library or the global object as a whole stands for no one value.
        let is_whole = |path: &Path| matches!(path.root, Root::Library(_)) && path.steps().is_empty();
        self.path().overlaps(other) && is_whole(self.path()) == is_whole(other)
    }

    /// Whether it is sure to leave a value at `path` that does not depend on the one before.
    pub fn overwrites(&self, link: &Link<'w>, path: &Path) -> bool {
        let Some(node) = link.node(self.access.node).filter(|_| self.is_repeatable()) else { return false };
        let empties = || {
            [Some(node), node.parent()]
                .into_iter()
                .flatten()
                .any(|it| effects::row_of(link, it).contains(&Behaviour::Empties))
        };
        let clears_a_library = matches!(self.path().root, Root::Library(_))
            && self.access.action == Action::Remove
            && node.argument(0).is_none();
        let steps = match self.path().steps() {
            // A file is mostly named by a variable, and removing a folder removes what is in it.
            [whole @ .., Step::ANY] if self.is_on(Resource::Files) || clears_a_library || empties() => whole,
            steps if steps.contains(&Step::ANY) => return false,
            steps => steps,
        };
        self.path().root == path.root && path.steps().starts_with(steps) && self.is_sure(link)
    }

    /// Whether it happens each time that its piece runs. A file is mostly removed only if it is there.
    pub fn is_sure(&self, link: &Link<'w>) -> bool {
        let is_reached = |node| surely_runs(link, self.part, node, link.limits().reset_helper_depth);
        !self.is_indirect && (self.is_on(Resource::Files) || link.node(self.access.node).is_some_and(is_reached))
    }

    /// Whether test code makes it, or a function that its statement calls.
    pub fn is_direct(&self, link: &Link<'w>) -> bool {
        let Some(node) = link.node(self.access.node) else { return true };
        let leads_there =
            |edge: &Edge| edge.kind == EdgeKind::Call && link.node(edge.to).is_some_and(|it| it.contains(node));
        link.is_test_code(node) || calls::edges(link, self.part).edges.iter().any(leads_there)
    }

    /// Whether it writes a literal other than the one that the variable starts with.
    pub fn writes_a_new_literal(&self, link: &Link<'w>) -> bool {
        let variable = if let Root::Variable(variable) = self.path().root { link.node(variable) } else { None };
        let first = variable.and_then(Node::initializer).map(|value| link.value_of(value).text());
        let is_new =
            |value: Node<'w>| value.kind().is_literal() && !value.is(Kind::Null) && Some(value.text()) != first;
        self.access.action == Action::Replace && written_value(self.part).is_some_and(is_new)
    }

    /// Like [`Self::description`], with the line that changes the state.
    pub fn description_with_place(&self, link: &Link<'w>) -> String {
        let node = link.node(self.access.node).unwrap_or(self.part);
        format!("{}, which {}:{} changes", self.description(link), node.path(), node.line())
    }

    /// The state in the code's own words, with the file that defines it.
    pub fn description(&self, link: &Link<'w>) -> String {
        let Root::Variable(variable) = self.path().root else { return self.access.description(link) };
        let Some((variable, node)) = link.node(variable).zip(link.node(self.access.node)) else {
            return self.access.description(link);
        };
        let state = match variable.kind() {
            Kind::Function if node == variable => format!("the cached results of {}", self.access.description(link)),
            Kind::Class | Kind::Function if node.is(Kind::Member) => format!("`{}`", node.text()),
            _ => self.access.description(link),
        };
        format!("{state} of {}", variable.path())
    }
}

/// The value that a statement assigns, or hands to a call as its last argument.
fn written_value(statement: Node<'_>) -> Option<Node<'_>> {
    match statement.kind() {
        Kind::Assign => statement.child(Role::Value),
        Kind::Defer => written_value(statement.child(Role::Value)?),
        _ => statement.all(Role::Argument).last(),
    }
}

/// Whether `node` runs whenever `code` does: it stands in it, or in a function that it calls, under no condition.
fn surely_runs<'w>(link: &Link<'w>, code: Node<'w>, node: Node<'w>, depth: usize) -> bool {
    if code.contains(node) {
        return is_unconditional(node);
    }
    let leads_there = |edge: &Edge| {
        edge.kind == EdgeKind::Call
            && link.node(edge.site).is_some_and(is_unconditional)
            && link.node(edge.to).is_some_and(|callee| surely_runs(link, callee, node, depth - 1))
    };
    depth > 0 && calls::edges(link, code).edges.iter().any(leads_there)
}

/// Whether a node runs whenever the function around it does.
fn is_unconditional(node: Node<'_>) -> bool {
    let mut around = node.ancestors().take_while(|outer| !outer.is(Kind::Function));
    let chooses = |outer: Node<'_>| outer.is(Kind::Operator) && matches!(outer.text(), "&&" | "||" | "??");
    let returns_before = |function: Node<'_>| {
        let mut earlier = function.subtree().take_while(|other| *other != node);
        earlier.any(|it| it.is(Kind::Return) && !it.contains(node) && it.enclosing(Kind::Function) == Some(function))
    };
    !around
        .any(|outer| matches!(outer.kind(), Kind::Branch | Kind::Loop | Kind::Switch | Kind::Catch) || chooses(outer))
        && !node.enclosing(Kind::Function).is_some_and(returns_before)
}

#[derive(Default)]
pub(super) struct PieceUses<'w> {
    pub uses: Vec<Use<'w>>,
    /// The objects that it gives, or keeps where the test finds them.
    pub stores: Vec<Store>,
    /// The number of positions.
    pub length: usize,
    pub is_partial: bool,
}

/// Remembers the uses of each piece, since the tests of a file share their hooks.
pub(super) struct Uses<'l, 'w> {
    pub link: &'l Link<'w>,
    known: Memo<Node<'w>, Rc<PieceUses<'w>>>,
}

impl<'l, 'w> Uses<'l, 'w> {
    pub fn new(link: &'l Link<'w>) -> Self {
        Uses { link, known: Memo::default() }
    }

    pub fn of(&self, piece: Node<'w>) -> Rc<PieceUses<'w>> {
        self.known.get(piece, || {
            let flow = Flow::of(self.link, piece);
            let stores = flow.stores().filter(|store| is_shared(self.link, store.value.root)).copied().collect();
            let found = PieceUses { stores, is_partial: flow.is_partial(), ..PieceUses::default() };
            let unread = &Flow::without_callees(self.link, piece);
            let mut splitter = Splitter { link: self.link, flow: &flow, unread, piece, found, has_yielded: false };
            splitter.add(piece);
            Rc::new(splitter.found)
        })
    }
}

/// Splits the accesses of a piece by statement.
struct Splitter<'a, 'w> {
    link: &'a Link<'w>,
    flow: &'a Flow,
    /// The flow in which all that is passed to a callee escapes.
    unread: &'a Flow,
    piece: Node<'w>,
    found: PieceUses<'w>,
    /// What follows in a provider is its clean-up.
    has_yielded: bool,
}

impl<'w> Splitter<'_, 'w> {
    fn add(&mut self, part: Node<'w>) {
        let mut accesses = self.accesses_in(part);
        let (position, first_inner) = (self.found.length, self.found.uses.len());
        self.found.length += 1;
        let is_clean_up = self.has_yielded || self.is_deferred(part);
        if !accesses.is_empty()
            && part.subtree().skip(1).any(|inner| matches!(inner.role(), Role::Statement | Role::Body))
        {
            part.children().for_each(|child| self.add(child));
            let inner: FxHashSet<_> =
                self.found.uses[first_inner..].iter().map(|it| (it.access.path, it.access.action)).collect();
            accesses.retain(|access| !inner.contains(&(access.path, access.action)));
        }
        self.has_yielded |=
            part.is(Kind::Yield) || part.role() == Role::Statement && part.subtree().any(|it| it.is(Kind::Yield));
        for access in accesses {
            let puts_back = access.action.writes() && self.puts_back(part, &access);
            self.found.uses.push(Use {
                access,
                piece: self.piece,
                part,
                position,
                is_clean_up,
                puts_back,
                is_indirect: false,
            });
        }
    }

    fn accesses_in(&self, part: Node<'w>) -> Vec<Access> {
        let mut accesses: Vec<_> = self
            .flow
            .accesses_in(self.link, part)
            .into_iter()
            .map(|it| self.of_reader(self.of_attribute(it)))
            .collect();
        // To hand a value to the code under test is to read it, whatever that code is seen to do with it.
        let is_new = |handed: &Access| accesses.iter().all(|known| known.path.root != handed.path.root);
        let handed = self.unread.accesses_in(self.link, part).into_iter().filter(|it| !it.action.writes());
        let reads: Vec<_> = handed.filter(is_new).map(|it| Access { action: Action::Read, ..it }).collect();
        accesses.extend(reads);
        accesses.retain(|access| !matches!(access.path.root, Root::Made(_) | Root::Result));
        accesses
    }

    /// Where a call needs no brackets, one on a library's constant may only give an attribute, which is no new object.
    fn of_attribute(&self, access: Access) -> Access {
        let attribute = || {
            let Root::Made(call) = access.path.root else { return None };
            let call = self.link.node(call).filter(|call| call.is(Kind::Call) && call.children().count() == 1)?;
            let callee = call.child(Role::Callee).filter(|_| language::of(self.link).semantics().calls_bare_names)?;
            let definition = self.link.resolve(callee);
            let name =
                definition.external_path().filter(|path| path.starts_with(char::is_uppercase) && path.contains('.'))?;
            Some(Path::new(Root::Library(Step::named(name))).extended(access.path.steps()))
        };
        Access { path: attribute().unwrap_or(access.path), ..access }
    }

    /// To assign what a class reads by a method is to assign that class's attribute.
    fn of_reader(&self, access: Access) -> Access {
        let attribute = || {
            let Root::Variable(reader) = access.path.root else { return None };
            let reader = self.link.node(reader).filter(|it| it.is(Kind::Function) && access.path.steps().is_empty())?;
            let class = self.link.frontend().owner(self.link, reader).filter(|_| access.action.writes())?;
            let is_called = language::of(self.link).semantics().calls_bare_names;
            is_called.then(|| Path::of_variable(class).then(Step::named(reader.name().unwrap_or_default())))
        };
        Access { path: attribute().unwrap_or(access.path), ..access }
    }

    fn is_deferred(&self, part: Node<'w>) -> bool {
        let mut around = std::iter::once(part).chain(part.ancestors()).take_while(|outer| *outer != self.piece);
        around.any(|outer| outer.is(Kind::Defer) || outer.role() == Role::Finally)
    }

    /// Whether a statement writes a variable's value back to where the variable was read from.
    fn puts_back(&self, part: Node<'w>, write: &Access) -> bool {
        let variable = written_value(part).and_then(Node::binding).filter(|variable| self.piece.contains(*variable));
        let source = variable.and_then(Node::writer).filter(|assign| assign.is(Kind::Assign));
        let saves = |read: &Access| read.action == Action::Read && read.path.overlaps(&write.path);
        source
            .and_then(|assign| assign.child(Role::Value))
            .is_some_and(|source| self.flow.accesses_in(self.link, source).iter().any(saves))
    }
}
