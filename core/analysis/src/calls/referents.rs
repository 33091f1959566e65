//! What an expression may stand for, as far as that decides which functions run.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use testaudit_ir::link::{Definition, Link};
use testaudit_ir::{Flags, Kind, Node, NodeId, Role};

use super::providers::results;
use crate::language::{self, Dispatch, Language, Semantics};

/// How well the class of an object is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fit {
    Exact,
    /// It may be a subclass, or anything else that the language accepts in its place.
    Open,
}

#[derive(Clone, PartialEq)]
pub(super) enum Referent<'w> {
    Function(Node<'w>),
    Class(Node<'w>),
    Instance(Node<'w>, Fit),
    /// A `Record` or `Collection`, to which more may have been added.
    Literal(Node<'w>),
    Namespace(Rc<str>),
    /// A library's module, class, function or constant, by its path.
    Library(Rc<str>),
    /// An object of a library, by the path of its type or of the function that made it.
    Foreign(Rc<str>, Fit),
    /// A member of a built-in or library object. The path is empty where the object has none.
    ForeignMember(Rc<str>),
    /// A number, a text, a truth value or null.
    Scalar,
    Unknown,
}

impl<'w> Referent<'w> {
    /// The same, where other code may have put something else in its place.
    pub fn opened(self) -> Self {
        match self {
            Referent::Instance(class, _) => Referent::Instance(class, Fit::Open),
            other => other,
        }
    }

    /// Whether it can hold no function or object of the repository.
    fn is_plain(&self) -> bool {
        matches!(self, Referent::Scalar | Referent::Library(_))
    }
}

pub(super) type Referents<'w> = Vec<Referent<'w>>;

pub(super) fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}

/// Traces expressions back to where their values come from.
pub(super) struct Tracer<'l, 'w> {
    pub link: &'l Link<'w>,
    pub language: &'static dyn Language,
    pub semantics: Semantics,
    pub dispatch: &'static Dispatch,
    known: RefCell<FxHashMap<NodeId, Referents<'w>>>,
    depth: Cell<usize>,
    pub has_met_a_limit: Cell<bool>,
}

impl<'l, 'w> Tracer<'l, 'w> {
    pub fn new(link: &'l Link<'w>) -> Self {
        let language = language::of(link);
        let (semantics, dispatch) = (language.semantics(), language.dispatch_rules());
        Tracer {
            link,
            language,
            semantics,
            dispatch,
            known: RefCell::default(),
            depth: Cell::new(0),
            has_met_a_limit: Cell::new(false),
        }
    }

    pub fn referents(&self, expression: Node<'w>) -> Referents<'w> {
        match expression.kind() {
            Kind::Function => vec![Referent::Function(expression)],
            Kind::Class => vec![Referent::Class(expression)],
            Kind::Record | Kind::Collection => vec![Referent::Literal(expression)],
            kind if kind.is_literal() || kind == Kind::Template => vec![Referent::Scalar],
            _ => self.once(expression, || self.trace(expression)),
        }
    }

    /// Remembers the answer for a node. A cycle, and what lies past a limit, is unknown.
    pub fn once(&self, node: Node<'w>, trace: impl FnOnce() -> Referents<'w>) -> Referents<'w> {
        if let Some(known) = self.known.borrow().get(&node.id()) {
            return known.clone();
        }
        let limits = self.link.limits();
        if self.depth.get() >= limits.trace_depth {
            self.has_met_a_limit.set(true);
            return vec![Referent::Unknown];
        }
        self.known.borrow_mut().insert(node.id(), vec![Referent::Unknown]);
        self.depth.set(self.depth.get() + 1);
        let mut referents = Vec::new();
        for referent in trace() {
            if referents.len() >= limits.referents {
                self.has_met_a_limit.set(true);
                referents.push(Referent::Unknown);
                break;
            }
            if !referents.contains(&referent) {
                referents.push(referent);
            }
        }
        self.depth.set(self.depth.get() - 1);
        self.known.borrow_mut().insert(node.id(), referents.clone());
        referents
    }

    pub fn union(&self, expressions: impl Iterator<Item = Node<'w>>) -> Referents<'w> {
        expressions.flat_map(|expression| self.referents(expression)).collect()
    }

    fn trace(&self, expression: Node<'w>) -> Referents<'w> {
        match expression.kind() {
            _ if expression.is_receiver() => self.receiver_at(expression),
            Kind::Name if expression.binding() == Some(expression) && self.is_variable(expression) => {
                self.variable(expression)
            }
            Kind::Name | Kind::Member | Kind::Import => self.read(expression, self.named(expression).referents),
            Kind::Call | Kind::Construct => self.call_results(expression, 0),
            Kind::Index => self.indexed(expression),
            Kind::Operator => self.operated(expression),
            Kind::Branch => self.union(expression.all(Role::Then).chain(expression.all(Role::Else))),
            Kind::Block => self.union(expression.statements().last().into_iter()),
            Kind::Assign => self.union(expression.all(Role::Value)),
            // These give no value to the expression around them.
            Kind::Throw | Kind::Return | Kind::Jump => Vec::new(),
            _ => vec![Referent::Unknown],
        }
    }

    fn is_variable(&self, name: Node<'w>) -> bool {
        self.link.resolve(name).node() == Some(name)
    }

    /// Whether reading this name or member runs the function that it means.
    pub fn runs_when_read(&self, name: Node<'w>, function: Node<'w>) -> bool {
        let is_bare = name.is(Kind::Name) && name.binding().is_none() && name.role() != Role::Callee;
        function.has(Flags::GETTER) || (self.semantics.calls_bare_names && is_bare)
    }

    fn read(&self, name: Node<'w>, meanings: Referents<'w>) -> Referents<'w> {
        let value = |meaning| match meaning {
            Referent::Function(function) if self.runs_when_read(name, function) => self.results(function, 0),
            // A field of a library's object may hold anything.
            Referent::ForeignMember(_) if name.role() != Role::Callee => vec![Referent::Unknown],
            other => vec![other],
        };
        meanings.into_iter().flat_map(value).collect()
    }

    pub fn defined(&self, definition: Definition<'w>) -> Referents<'w> {
        match definition {
            Definition::Node(variable) if variable.is(Kind::Name) => self.once(variable, || self.variable(variable)),
            Definition::Node(node) => self.referents(node),
            Definition::Namespace(key) => vec![Referent::Namespace(key)],
            Definition::External(path) => vec![Referent::Library(path)],
            Definition::Unknown => vec![Referent::Unknown],
        }
    }

    /// What `this` is in the code around a node.
    pub fn receiver_at(&self, node: Node<'w>) -> Referents<'w> {
        for code in node.ancestors() {
            let class = match code.kind() {
                Kind::Function => self.link.frontend().owner(self.link, code),
                _ => code.parent().filter(|class| code.role() == Role::Member && class.is(Kind::Class)),
            };
            match (class, self.record_around(code)) {
                (Some(class), _) if code.has(Flags::STATIC) => return vec![Referent::Class(class)],
                (Some(class), _) => return vec![instance_of_type(class)],
                (None, Some(record)) => return vec![Referent::Literal(record)],
                (None, None) => {}
            }
        }
        vec![Referent::Unknown]
    }

    /// The record that has this function as a method.
    fn record_around(&self, function: Node<'w>) -> Option<Node<'w>> {
        let is_method = function.is(Kind::Function) && function.tag() != "arrow" && self.semantics.keys_are_members;
        let holder = function.ancestors().find(|outer| !outer.is(Kind::Entry)).filter(|_| is_method)?;
        holder.is(Kind::Record).then_some(holder)
    }

    fn operated(&self, operator: Node<'w>) -> Referents<'w> {
        let operands = || self.union(operator.all(Role::Operand));
        let is_unary = operator.all(Role::Operand).count() == 1;
        match operator.text() {
            "||" | "&&" | "??" | "await" | "!!" => operands(),
            "&" | "*" if is_unary => operands(),
            "as" => self.typed(operands(), operator.child(Role::Type)),
            "!" | "==" | "!=" | "===" | "!==" | "in" | "instanceof" | "typeof" => vec![Referent::Scalar],
            _ if operands().iter().all(|operand| *operand == Referent::Scalar) => vec![Referent::Scalar],
            _ => vec![Referent::Unknown],
        }
    }

    fn indexed(&self, index: Node<'w>) -> Referents<'w> {
        let key = index.argument(0).and_then(Node::string);
        let element = |whole: Referent<'w>| match (&whole, key) {
            // The arguments are types.
            (Referent::Function(_) | Referent::Class(_), _) if key.is_none() => vec![whole],
            (Referent::Literal(_), _) if index.tag() == "slice" => vec![whole],
            (Referent::Literal(record), Some(key)) if record.is(Kind::Record) => self.entries(*record, key),
            (Referent::Literal(_) | Referent::Scalar, _) => self.elements(&whole),
            _ if self.semantics.keys_are_members => self.reflected(&whole, key),
            _ => vec![Referent::Unknown],
        };
        self.union(index.all(Role::Object)).into_iter().flat_map(element).collect()
    }

    pub fn elements(&self, whole: &Referent<'w>) -> Referents<'w> {
        match whole {
            Referent::Literal(literal) => {
                let values = literal.all(Role::Element).map(|element| match element.kind() {
                    Kind::Entry => element.child(Role::Value).unwrap_or(element),
                    _ => element,
                });
                [self.union(values), vec![Referent::Unknown]].concat()
            }
            Referent::Scalar => vec![Referent::Scalar],
            _ => vec![Referent::Unknown],
        }
    }

    /// The result at `position` of a call, which is 0 unless the language has several results.
    pub fn call_results(&self, call: Node<'w>, position: usize) -> Referents<'w> {
        if let Some(anonymous) = call.child(Role::Body).filter(|body| body.is(Kind::Class)) {
            return vec![Referent::Instance(anonymous, Fit::Exact)];
        }
        let result = |target| match target {
            Referent::Function(_) if call.is(Kind::Construct) => vec![Referent::Unknown],
            Referent::Function(function) => self.results(function, position),
            Referent::Class(class) if self.is_named_exactly(call) => vec![Referent::Instance(class, Fit::Exact)],
            Referent::Class(class) => vec![Referent::Instance(class, Fit::Open)],
            Referent::Library(path) => self.library_results(call, path),
            Referent::ForeignMember(_) => self.foreign_results(call),
            _ => vec![Referent::Unknown],
        };
        self.targets(call).referents.into_iter().flat_map(result).collect()
    }

    /// Whether a construction names its class. A variable or the receiver may hold a subclass.
    fn is_named_exactly(&self, call: Node<'w>) -> bool {
        call.child(Role::Callee).is_some_and(|callee| self.link.type_definition(callee).class().is_some())
    }

    fn library_results(&self, call: Node<'w>, path: Rc<str>) -> Referents<'w> {
        let lists = |patterns| Dispatch::lists(patterns, &path);
        let given = || call.all(Role::Argument).chain(call.all(Role::Block));
        let values = || {
            given().map(|argument| argument.child(Role::Value).filter(|_| argument.is(Kind::Entry)).unwrap_or(argument))
        };
        match call.argument(0) {
            Some(first) if lists(self.dispatch.forwarding_functions) => self.referents(first),
            Some(first) if lists(self.dispatch.allocating_functions) => self.of_type(first),
            Some(first) if lists(self.dispatch.member_functions) => self.members_named(first, call.argument(1)),
            // A library may hand back what it is given.
            _ if call.is(Kind::Construct) || self.union(values()).iter().all(Referent::is_plain) => {
                vec![Referent::Foreign(path, Fit::Exact)]
            }
            _ => vec![Referent::Unknown],
        }
    }

    fn foreign_results(&self, call: Node<'w>) -> Referents<'w> {
        let (Some(receiver), Some(name)) = (call.receiver(), call.name()) else { return vec![Referent::Unknown] };
        if Dispatch::lists(self.dispatch.forwarding_methods, name) {
            return self.referents(receiver);
        }
        if Dispatch::lists(self.dispatch.member_methods, name) {
            return self.members_named(receiver, call.argument(0));
        }
        let operands = std::iter::once(receiver).chain(call.all(Role::Argument)).chain(call.all(Role::Block));
        let is_scalar = self.union(operands).iter().all(|operand| *operand == Referent::Scalar);
        vec![if is_scalar { Referent::Foreign(Rc::from(""), Fit::Exact) } else { Referent::Unknown }]
    }

    /// The members of an object that the value of `name` may select.
    pub fn members_named(&self, object: Node<'w>, name: Option<Node<'w>>) -> Referents<'w> {
        let name = name.and_then(|name| self.link.value_of(name).string());
        self.referents(object).iter().flat_map(|owner| self.reflected(owner, name)).collect()
    }

    /// What a function gives: by its declared result type where that is a class, else by what it returns.
    pub fn results(&self, function: Node<'w>, position: usize) -> Referents<'w> {
        let declared = function.all(Role::Type).nth(position).map(|written| self.of_type(written));
        if let Some(declared) = declared.filter(|declared| !declared.contains(&Referent::Unknown)) {
            return declared;
        }
        let is_generator = || results(function).any(|value| value.parent().is_some_and(|it| it.is(Kind::Yield)));
        if position > 0 || function.all(Role::Type).nth(1).is_some() || function.child(Role::Body).is_none() {
            return vec![Referent::Unknown];
        }
        // The function's own id is free to stand for its results, since a function needs no tracing.
        self.once(function, || if is_generator() { vec![Referent::Unknown] } else { self.union(results(function)) })
    }

    /// Replaces what is unknown among `values` by what a declared type says.
    pub fn typed(&self, mut values: Referents<'w>, written_type: Option<Node<'w>>) -> Referents<'w> {
        if let Some(written) = written_type.filter(|_| values.contains(&Referent::Unknown)) {
            values.retain(|value| *value != Referent::Unknown);
            values.extend(self.of_type(written));
        }
        values
    }

    /// The values that a written type admits.
    pub fn of_type(&self, written: Node<'w>) -> Referents<'w> {
        let words = self.language.words();
        let name = written.child(Role::Object).filter(|_| written.is(Kind::Index)).unwrap_or(written).text();
        let is_wrapper = words.optional_types.contains(&name) || words.awaited_types.contains(&name);
        match (written.kind(), written.argument(0)) {
            (Kind::Operator, _) if written.text() == "|" => {
                return written.all(Role::Operand).flat_map(|member| self.of_type(member)).collect();
            }
            (Kind::Index, Some(inner)) if is_wrapper => return self.of_type(inner),
            (Kind::Null, _) => return vec![Referent::Scalar],
            _ => {}
        }
        match self.link.type_definition(written) {
            Definition::Node(class) if class.is(Kind::Class) => match class.child(Role::Type) {
                Some(aliased) if self.link.frontend().members(self.link, class).is_empty() => {
                    self.once(class, || self.of_type(aliased))
                }
                _ => vec![instance_of_type(class)],
            },
            Definition::Node(_) => vec![Referent::Unknown],
            _ if words.null_types.contains(&name) || self.is_scalar_type(name) => vec![Referent::Scalar],
            Definition::External(path) if !words.any_types.contains(&name) => vec![Referent::Foreign(path, Fit::Open)],
            _ => vec![Referent::Unknown],
        }
    }

    fn is_scalar_type(&self, name: &str) -> bool {
        let mut kinds = self.language.words().types.iter();
        kinds.any(|(kind, names)| *kind != language::TypeKind::Error && names.contains(&name))
    }
}

/// An object that is declared to be of this class. Nothing can stand in for a struct.
fn instance_of_type(class: Node<'_>) -> Referent<'_> {
    Referent::Instance(class, if class.tag() == "struct" { Fit::Exact } else { Fit::Open })
}
