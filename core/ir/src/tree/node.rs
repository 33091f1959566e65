//! Reading the IR: a [`Node`] is a cheap handle into a [`Module`].

use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::stored::{NONE, Stored};
use super::{Declares, Flags, Ir, Kind, Role, Span};

/// A file's place in the sorted list of a snapshot's paths. It means nothing in another run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub u32);

/// Names a node without borrowing its module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId {
    pub file: FileId,
    pub index: u32,
}

/// A file's IR at its path.
pub struct Module {
    pub id: FileId,
    pub path: String,
    pub ir: Ir,
    /// Every bound name as (binding, name), sorted.
    occurrences: OnceLock<Vec<(u32, u32)>>,
    top_level: OnceLock<FxHashMap<String, u32>>,
}

impl Module {
    pub fn new(id: FileId, path: String, ir: Ir) -> Module {
        Module { id, path, ir, occurrences: OnceLock::new(), top_level: OnceLock::new() }
    }

    pub fn root(&self) -> Node<'_> {
        Node { module: self, index: 0 }
    }

    pub fn node(&self, index: u32) -> Option<Node<'_>> {
        ((index as usize) < self.ir.nodes.len()).then_some(Node { module: self, index })
    }

    /// The binding of `name` in the file's own scope.
    pub fn top_level(&self, name: &str) -> Option<Node<'_>> {
        let names = self.top_level.get_or_init(|| {
            let bindings = self.ir.scopes.iter().filter(|(_, scope)| *scope == 0);
            bindings.map(|&(binding, _)| (self.root().at(binding).text().to_owned(), binding)).collect()
        });
        names.get(name).map(|&index| Node { module: self, index })
    }

    fn occurrences_of(&self, binding: u32) -> &[(u32, u32)] {
        let all = self.occurrences.get_or_init(|| {
            let pairs = self.ir.nodes.iter().zip(0..).map(|(node, index)| (node.binding, index));
            let mut bound: Vec<_> = pairs.filter(|(binding, _)| *binding != NONE).collect();
            bound.sort_unstable();
            bound
        });
        &all[all.partition_point(|pair| pair.0 < binding)..all.partition_point(|pair| pair.0 <= binding)]
    }
}

#[derive(Clone, Copy)]
pub struct Node<'w> {
    module: &'w Module,
    index: u32,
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

    #[inline]
    fn at(self, index: u32) -> Node<'w> {
        Node { module: self.module, index }
    }

    #[inline]
    pub fn id(self) -> NodeId {
        NodeId { file: self.module.id, index: self.index }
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

    pub fn span(self) -> Span {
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
        self.stored().size as usize
    }

    #[inline]
    pub fn parent(self) -> Option<Node<'w>> {
        (self.index != 0).then(|| self.at(self.stored().parent))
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
        Children { next: self.at(self.index + 1), end: self.index + self.stored().size }
    }

    /// The children with this role.
    pub fn all(self, role: Role) -> impl Iterator<Item = Node<'w>> + Clone {
        self.children().filter(move |child| child.role() == role)
    }

    /// The first child with this role.
    #[inline]
    pub fn child(self, role: Role) -> Option<Node<'w>> {
        self.children().find(|child| child.role() == role)
    }

    /// This node and all below it, in pre-order.
    pub fn subtree(self) -> impl DoubleEndedIterator<Item = Node<'w>> + Clone {
        (self.index..self.index + self.stored().size).map(move |index| self.at(index))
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
        self.module.occurrences_of(self.stored().binding).iter().map(move |&(_, index)| self.at(index))
    }

    /// The occurrences that declare or assign this name.
    pub fn writes(self) -> impl DoubleEndedIterator<Item = Node<'w>> {
        self.occurrences().filter(|name| name.writer().is_some())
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

    /// For a declaring name, the value that is assigned to it as a whole.
    pub fn initializer(self) -> Option<Node<'w>> {
        let assign = self.parent().filter(|parent| self.role() == Role::Target && parent.is(Kind::Assign))?;
        assign.child(Role::Value).filter(|_| assign.text().is_empty())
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
    next: Node<'w>,
    end: u32,
}

impl<'w> Iterator for Children<'w> {
    type Item = Node<'w>;

    #[inline]
    fn next(&mut self) -> Option<Node<'w>> {
        let child = (self.next.index < self.end).then_some(self.next)?;
        self.next.index += child.stored().size;
        Some(child)
    }
}
