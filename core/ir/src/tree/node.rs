//! Reading the IR: a [`Node`] is a cheap handle into a [`Module`].
//!
//! Invariant: a handle to a node in another [part](super::parts) is made only by [`Node::at`], or after
//! [`Node::note_subtree`], and no position is given out unnoted. The cache relies on those notes.

use std::hash::{Hash, Hasher};

use super::parts::SKELETON;
use super::reads::{self, Read};
use super::stored::{NONE, Stored};
use super::{Declares, Flags, Kind, Module, NodeKey, Role, Span};

/// A file's place in the sorted list of a snapshot's paths. It means nothing in another run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub u32);

/// Names a node without borrowing its module, within one run. For facts and hashes, use [`Node::key`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId {
    pub file: FileId,
    pub(super) index: u32,
}

#[derive(Clone, Copy)]
pub struct Node<'w> {
    pub(super) module: &'w Module,
    pub(super) index: u32,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
    }
}

impl Eq for Node<'_> {}

impl Hash for Node<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id().hash(state);
    }
}

impl<'w> Node<'w> {
    #[inline]
    fn stored(self) -> &'w Stored {
        &self.module.ir.nodes[self.index as usize]
    }

    /// Steps to another node of the file.
    #[inline]
    pub(super) fn at(self, index: u32) -> Node<'w> {
        let other = self.module.unrecorded(index);
        let part = other.stored().part;
        if part != SKELETON && part != self.stored().part {
            self.note(Read::Part(part));
        }
        other
    }

    fn note(self, read: Read) {
        reads::note(self.module.id, read);
    }

    /// Notes every part below this node.
    fn note_subtree(self) {
        let (ir, stored) = (&self.module.ir, self.stored());
        if stored.part != SKELETON {
            return;
        }
        match ir.parts_before(self.index)..ir.parts_before(self.index + stored.size) {
            parts if parts.len() > 1 && parts.len() == ir.parts.len() => self.note(Read::AllParts),
            parts => parts.for_each(|before| self.note(Read::Part(before as u16 + 1))),
        }
    }

    #[inline]
    pub fn id(self) -> NodeId {
        NodeId { file: self.module.id, index: self.index }
    }

    /// What names this node within its file, in facts, hashes and the keys of shared results.
    pub fn key(self) -> NodeKey {
        self.module.ir.key(self.index)
    }

    /// Its position in the file's pre-order. A result that uses it depends on every node, so prefer [`Node::key`].
    pub fn index(self) -> u32 {
        self.note(Read::AllParts);
        self.index
    }

    pub fn module(self) -> &'w Module {
        self.module
    }

    pub fn path(self) -> &'w str {
        &self.module.path
    }

    #[inline]
    pub fn kind(self) -> Kind {
        self.stored().kind
    }

    #[inline]
    pub fn is(self, kind: Kind) -> bool {
        self.kind() == kind
    }

    #[inline]
    pub fn role(self) -> Role {
        self.stored().role
    }

    #[inline]
    pub fn text(self) -> &'w str {
        self.module.ir.string(self.stored().text)
    }

    #[inline]
    pub fn tag(self) -> &'w str {
        self.module.ir.string(self.stored().tag)
    }

    pub fn flags(self) -> Flags {
        self.stored().flags
    }

    #[inline]
    pub fn has(self, flags: Flags) -> bool {
        self.flags().contains(flags)
    }

    pub fn declares(self) -> Declares {
        self.stored().declares
    }

    /// Whether it starts before another node of its file does.
    pub fn starts_before(self, other: Node<'w>) -> bool {
        self.spans_to_compare(other).is_some_and(|(own, other)| own.start < other.start)
    }

    /// Whether it ends before another node of its file starts.
    pub fn precedes(self, other: Node<'w>) -> bool {
        self.spans_to_compare(other).is_some_and(|(own, other)| own.end <= other.start)
    }

    /// The digest of a part holds the order of its nodes, and that of the skeleton the order of the parts. So these
    /// comparisons need no note. The root, whose span depends on comments, is in no order with anything.
    fn spans_to_compare(self, other: Node<'w>) -> Option<(Span, Span)> {
        let is_in_one_part = self.stored().part == other.stored().part;
        let span = |node: Node<'w>| {
            let ir = &node.module.ir;
            ir.nodes[if is_in_one_part { node.index } else { ir.in_skeleton(node.index) } as usize].span
        };
        (self.module.id == other.module.id && self.index != 0 && other.index != 0).then(|| (span(self), span(other)))
    }

    /// A result that uses a span or a line depends on every byte of the file. To compare the places of two nodes, use
    /// [`Node::starts_before`] or [`Node::precedes`].
    pub fn span(self) -> Span {
        self.note(Read::Positions);
        self.stored().span
    }

    pub fn line(self) -> u32 {
        self.module.ir.line_of(self.span().start)
    }

    pub fn end_line(self) -> u32 {
        self.module.ir.line_of(self.span().end.saturating_sub(1).max(self.span().start))
    }

    /// The nodes in this subtree, itself included.
    pub fn size(self) -> usize {
        self.note_subtree();
        self.stored().size as usize
    }

    #[inline]
    pub fn parent(self) -> Option<Node<'w>> {
        (self.index != 0).then(|| self.module.unrecorded(self.stored().parent))
    }

    /// From the parent outwards.
    pub fn ancestors(self) -> impl Iterator<Item = Node<'w>> {
        std::iter::successors(self.parent(), |node| node.parent())
    }

    pub fn enclosing(self, kind: Kind) -> Option<Node<'w>> {
        self.ancestors().find(|node| node.is(kind))
    }

    #[inline]
    pub fn children(self) -> Children<'w> {
        Children { parent: self, next: self.index + 1, end: self.index + self.stored().size }
    }

    /// The children with this role.
    pub fn all(self, role: Role) -> impl Iterator<Item = Node<'w>> + Clone {
        let mut children = self.children();
        std::iter::from_fn(move || children.next_with(role))
    }

    /// The first child with this role.
    #[inline]
    pub fn child(self, role: Role) -> Option<Node<'w>> {
        self.children().next_with(role)
    }

    /// This node and all below it, in pre-order.
    pub fn subtree(self) -> impl DoubleEndedIterator<Item = Node<'w>> + Clone {
        self.note_subtree();
        (self.index..self.index + self.stored().size).map(move |index| self.module.unrecorded(index))
    }

    /// Like [`Node::subtree`], without what lies below the nodes that `is_end` accepts.
    pub fn pruned(self, is_end: impl Fn(Node<'w>) -> bool) -> impl Iterator<Item = Node<'w>> {
        let end = self.index + self.stored().size;
        std::iter::successors(Some(self), move |&node| {
            let next = node.index + if is_end(node) { node.stored().size } else { 1 };
            (next < end).then(|| node.at(next))
        })
    }

    /// Whether `other` is this node or lies below it.
    #[inline]
    pub fn contains(self, other: Node<'_>) -> bool {
        self.module.id == other.module.id && (self.index..self.index + self.stored().size).contains(&other.index)
    }

    /// For a name, the first name that declares it; `None` if it is free.
    #[inline]
    pub fn binding(self) -> Option<Node<'w>> {
        let binding = self.stored().binding;
        (binding != NONE).then(|| self.at(binding))
    }

    /// For a bound name, the node that opens the scope of its binding.
    pub fn scope(self) -> Option<Node<'w>> {
        let scopes = &self.module.ir.scopes;
        let found = scopes.binary_search_by_key(&self.binding()?.index, |pair| pair.0).ok()?;
        Some(self.at(scopes[found].1))
    }

    /// Every name with the same binding as this one, in order.
    pub fn occurrences(self) -> impl DoubleEndedIterator<Item = Node<'w>> {
        if self.note_scope() {
            self.note(Read::Uses);
        }
        self.module.occurrences_of(self.stored().binding).iter().map(move |&(_, index)| self.at(index))
    }

    /// The occurrences that declare or assign this name.
    pub fn writes(self) -> impl DoubleEndedIterator<Item = Node<'w>> {
        // Which parts write a shared name counts as a fact of the skeleton.
        self.note_scope();
        let names = self.module.occurrences_of(self.stored().binding).iter().map(|&(_, index)| index);
        names.filter(move |&index| self.module.unrecorded(index).writer().is_some()).map(move |index| self.at(index))
    }

    /// Notes all the code that can see this name, unless its scope is shared. Says whether it is.
    fn note_scope(self) -> bool {
        let Some(scope) = self.scope() else { return false };
        let is_shared = self.module.ir.is_shared_scope(scope.index);
        if !is_shared {
            scope.note_subtree();
        }
        is_shared
    }

    /// The node that declares or assigns this name, member or index, through any pattern around it:
    /// an `Assign`, `Parameter`, `Imported`, `Loop`, `Catch`, `Function`, `Class` or `++`.
    pub fn writer(self) -> Option<Node<'w>> {
        let parent = self.parent()?;
        match (self.role(), parent.kind()) {
            (Role::Target, Kind::Assign) => parent.writer().or(Some(parent)),
            (Role::Target | Role::Name, _) => Some(parent),
            (Role::Element, Kind::Collection | Kind::Record) | (Role::Value, Kind::Entry | Kind::Spread) => {
                parent.writer()
            }
            (Role::Operand, Kind::Operator) => matches!(parent.text(), "++" | "--").then_some(parent),
            _ => None,
        }
    }

    /// For a declaring name, the value that is assigned to it as a whole. A default in a pattern is not.
    pub fn initializer(self) -> Option<Node<'w>> {
        let assign = self.parent().filter(|parent| self.role() == Role::Target && parent.is(Kind::Assign))?;
        assign.child(Role::Value).filter(|_| assign.text().is_empty() && assign.writer().is_none())
    }

    /// The initializer of a variable that is written exactly once.
    pub fn only_value(self) -> Option<Node<'w>> {
        let mut writes = self.writes();
        let first = writes.next().or_else(|| self.binding().is_none().then_some(self))?;
        if writes.next().is_some() { None } else { first.initializer() }
    }

    /// For a variable, field or parameter, the type that its declaration gives it.
    pub fn declared_type(self) -> Option<Node<'w>> {
        let declaration = self.binding().unwrap_or(self);
        declaration.parent().filter(|_| declaration.role() == Role::Target)?.child(Role::Type)
    }

    /// This node, and the members and indexes that are taken from it: `a`, `a.b` and `a.b[0]` for the `a` of `a.b[0]`.
    pub fn accesses(self) -> impl Iterator<Item = Node<'w>> {
        std::iter::successors(Some(self), |part| part.parent().filter(|_| part.role() == Role::Object))
    }

    /// This node, and the objects that it is taken from: `a.b[0]`, `a.b` and `a`.
    pub fn objects(self) -> impl Iterator<Item = Node<'w>> {
        std::iter::successors(Some(self), |part| part.child(Role::Object))
    }

    /// As [`Self::objects`], and on through calls: `a().b`, `a()` and `a`.
    pub fn chain(self) -> impl Iterator<Item = Node<'w>> {
        std::iter::successors(Some(self), |link| link.child(Role::Object).or(link.child(Role::Callee)))
    }

    /// Whether this is `this`, or a name for the receiver such as `self`.
    pub fn is_receiver(self) -> bool {
        self.is(Kind::This)
            || self.binding().and_then(Node::parent).is_some_and(|parent| parent.role() == Role::Receiver)
    }

    /// The name that a definition defines, a call calls, an annotation applies or an entry sets.
    pub fn name(self) -> Option<&'w str> {
        match self.kind() {
            Kind::Name | Kind::Member => Some(self.text()),
            Kind::Function | Kind::Class => self.child(Role::Name).map(Node::text),
            Kind::Assign | Kind::Parameter => self.child(Role::Target)?.name(),
            Kind::Call | Kind::Construct => self.child(Role::Callee)?.name(),
            Kind::Annotation => self.child(Role::Value)?.name(),
            Kind::Entry => self.child(Role::Key).filter(|key| key.kind().is_literal()).map(Node::text),
            _ => None,
        }
    }

    /// The text of a string or symbol literal.
    pub fn string(self) -> Option<&'w str> {
        matches!(self.kind(), Kind::Text | Kind::Symbol).then(|| self.text())
    }

    /// For `object.method(...)`, the object.
    pub fn receiver(self) -> Option<Node<'w>> {
        self.child(Role::Callee)?.child(Role::Object)
    }

    /// A call's arguments without its keyword arguments.
    pub fn positional(self) -> impl Iterator<Item = Node<'w>> + Clone {
        self.all(Role::Argument).filter(|argument| !argument.is(Kind::Entry))
    }

    pub fn argument(self, position: usize) -> Option<Node<'w>> {
        self.positional().nth(position)
    }

    /// The value of a call's keyword argument, or of a record's entry.
    pub fn keyword(self, name: &str) -> Option<Node<'w>> {
        self.children().find(|child| child.is(Kind::Entry) && child.name() == Some(name))?.child(Role::Value)
    }

    /// The statements of a module, block or function; a body that is no block is one statement.
    pub fn statements(self) -> impl Iterator<Item = Node<'w>> + Clone {
        let body = if self.is(Kind::Function) { self.child(Role::Body) } else { Some(self) };
        let is_list = |body: &Node<'w>| matches!(body.kind(), Kind::Block | Kind::Module);
        let listed = body.filter(is_list).into_iter().flat_map(|block| block.all(Role::Statement));
        listed.chain(body.filter(|body| !is_list(body)))
    }

    /// The class that declares this function, field or class as a member.
    pub fn owner(self) -> Option<Node<'w>> {
        let member = if self.is(Kind::Name) { self.writer()? } else { self };
        member.parent().filter(|parent| member.role() == Role::Member && parent.is(Kind::Class))
    }
}

#[derive(Clone)]
pub struct Children<'w> {
    parent: Node<'w>,
    next: u32,
    end: u32,
}

impl<'w> Children<'w> {
    #[inline]
    fn advance(&mut self) -> Option<Node<'w>> {
        let child = (self.next < self.end).then(|| self.parent.module.unrecorded(self.next))?;
        self.next += child.stored().size;
        Some(child)
    }

    /// The children that it passes over are not read: the role of a part is a fact of the skeleton.
    #[inline]
    fn next_with(&mut self, role: Role) -> Option<Node<'w>> {
        let child = std::iter::from_fn(|| self.advance()).find(|child| child.role() == role)?;
        Some(self.parent.at(child.index))
    }
}

impl<'w> Iterator for Children<'w> {
    type Item = Node<'w>;

    #[inline]
    fn next(&mut self) -> Option<Node<'w>> {
        self.advance().map(|child| self.parent.at(child.index))
    }
}
