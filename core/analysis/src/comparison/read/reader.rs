//! The walk that turns nodes into tokens.

mod marks;

use rustc_hash::FxHashMap;
use testaudit_ir::hash::Hasher;
use testaudit_ir::link::{Definition, Link};
use testaudit_ir::meaning::{Check, Meaning};
use testaudit_ir::{Flags, Kind, Node, Role};

use super::messages::Timing;
use super::renaming::Renaming;
use super::{CanonicalForm, Form, Reference, Target, Token, Unit, What, messages};
use crate::language::{self, Idioms};

#[derive(PartialEq, Eq, Hash)]
enum Local<'w> {
    Binding(Node<'w>),
    Private(&'w str),
}

pub(in crate::comparison) struct Reader<'l, 'w> {
    link: &'l Link<'w>,
    idioms: &'static Idioms,
    tokens: Vec<Token<'w>>,
    unit: Unit<'w>,
    locals: FxHashMap<Local<'w>, u32>,
    positions: FxHashMap<Reference<'w>, u32>,
    parameters: FxHashMap<Node<'w>, Reference<'w>>,
    /// The messages of the calls being read, and when each is computed.
    messages: Vec<(Node<'w>, Timing)>,
    renaming: Renaming<'w>,
}

impl<'l, 'w> Reader<'l, 'w> {
    pub fn new(link: &'l Link<'w>) -> Self {
        Reader {
            link,
            idioms: language::of(link).idioms(),
            tokens: Vec::new(),
            unit: Unit::default(),
            locals: FxHashMap::default(),
            positions: FxHashMap::default(),
            parameters: FxHashMap::default(),
            messages: Vec::new(),
            renaming: Renaming::default(),
        }
    }

    /// Adds one piece of code. Its locals are the names whose scope lies within it.
    pub fn read(&mut self, root: Node<'w>, form: Form) {
        self.renaming = Renaming::of(self.link, root);
        self.tokens.reserve(root.size());
        if form == Form::Whole || !root.is(Kind::Function) {
            return self.visit(root, Role::Extra, root);
        }
        self.declare_parameters(root);
        for child in root.children().filter(|child| matches!(child.role(), Role::Parameter | Role::Body)) {
            self.visit(child, child.role(), root);
        }
    }

    pub fn finish(mut self) -> CanonicalForm<'w> {
        let mut hasher = Hasher::default();
        self.tokens.iter().for_each(|token| token.write(&mut hasher));
        self.unit.content = hasher.finish();
        CanonicalForm { tokens: self.tokens, unit: self.unit }
    }

    fn declare_parameters(&mut self, function: Node<'w>) {
        let names = function.all(Role::Parameter).flat_map(Node::subtree);
        let declared = names.filter(|name| name.binding() == Some(*name) && name.scope() == Some(function));
        for (binding, position) in declared.zip(0..) {
            let pattern = binding.ancestors().take_while(|node| !node.is(Kind::Parameter));
            let key = pattern.filter(|node| node.is(Kind::Entry)).last().and_then(Node::name);
            let name = key.unwrap_or(binding.text());
            self.parameters.insert(binding, Reference::Parameter { binding, name, position });
        }
    }

    fn visit(&mut self, node: Node<'w>, role: Role, root: Node<'w>) {
        let declares_receiver = node.role() == Role::Receiver && node.parent() == Some(root);
        let is_comment = node.is(Kind::Doc) && !self.renaming.shows_docstring(node, root);
        let is_message = node.role() == Role::Message && !messages::is_caught(self.link, node, root);
        if is_comment || is_message || declares_receiver {
            return;
        }
        let pending = self.messages.len();
        if let Some(meaning) = self.link.meaning(node) {
            self.note(node, &meaning);
        }
        match self.messages.iter().find(|(message, _)| *message == node) {
            Some(&(_, timing)) if !messages::is_caught(self.link, node, root) => {
                self.visit_message(node, role, timing, root)
            }
            _ => self.keep(node, role, root),
        }
        self.messages.truncate(pending);
    }

    fn visit_message(&mut self, message: Node<'w>, role: Role, timing: Timing, root: Node<'w>) {
        if let Some(object) = messages::object_of_link(self.link, message) {
            let position = self.tokens.len();
            self.visit(object, role, root);
            message.all(Role::Argument).for_each(|text| self.keep_effects(text, root));
            return self.close(position);
        }
        match timing {
            Timing::Always => messages::evaluated(self.link, message)
                .into_iter()
                .for_each(|part| self.keep(part, Role::Message, root)),
            Timing::AsTitle => self.keep_effects(message, root),
            Timing::OnFailure => {}
        }
    }

    /// Makes the tokens after `position` the subtree of the one that stands there.
    fn close(&mut self, position: usize) {
        let size = (self.tokens.len() - position) as u32;
        self.tokens.get_mut(position).into_iter().for_each(|token| token.size = size);
    }

    fn keep(&mut self, node: Node<'w>, role: Role, root: Node<'w>) {
        let what = self.classify(node, root);
        let position = self.tokens.len();
        self.tokens.push(Token { node, role, size: 1, what });
        let stands_for_object = matches!(what, What::Reference(_));
        for child in node.children().filter(|child| !(stands_for_object && child.role() == Role::Object)) {
            self.visit(child, child.role(), root);
        }
        self.mark_dependence(node);
        self.close(position);
    }

    fn note(&mut self, node: Node<'w>, meaning: &Meaning<'w>) {
        let (messages, timing) = messages::of(meaning);
        self.messages.extend(messages.iter().map(|&message| (message, timing)));
        match meaning {
            Meaning::Assertion(assertion) => {
                if assertion.reads_title {
                    self.unit.reads_title = Some("a stored snapshot is chosen by the title");
                }
                if assertion.subject.is_none() && assertion.check != Check::Fail {
                    let subject = language::of(self.link).words().implicit_subject;
                    self.unit.implied.extend(subject.map(Reference::Member));
                }
            }
            Meaning::ReadsTitle(how) => self.unit.reads_title = Some(how),
            Meaning::Reflection(how) => self.unit.reflection = Some(how),
            Meaning::OwnFile => drop(self.refer(Reference::Fixed(Target::Node(node.module().root())))),
            Meaning::OwnClass => drop(self.refer(Reference::Receiver)),
            _ => {}
        }
    }

    fn classify(&mut self, node: Node<'w>, root: Node<'w>) -> What {
        match node.kind() {
            Kind::Name => return self.name(node, root),
            Kind::Member => return self.member(node, root),
            Kind::This if is_own_receiver(node, root) => return self.refer(Reference::Receiver),
            Kind::Super if is_own_receiver(node, root) => return self.refer(Reference::Overridden),
            Kind::Text | Kind::Symbol if self.renaming.is_private(node) => {
                return What::Local(self.number(Local::Private(node.text())));
            }
            Kind::Import => match self.link.resolve(node) {
                Definition::Unknown => drop(self.refer(Reference::Fixed(Target::Node(node.module().root())))),
                known => return self.refer(Reference::Fixed(Target::of(known, node))),
            },
            Kind::Class if node != root => self.note_decorators(node),
            Kind::Assign if !node.text().is_empty() || builds_on_itself(node) => {
                self.note_update(node.child(Role::Target))
            }
            // A default that is built with the function is one object for all its calls.
            Kind::Collection | Kind::Record if node.has(Flags::OUTSIDE) && node.tag() != "tuple" => {
                let parameter = node.parent().filter(|parameter| parameter.parent() == Some(root));
                self.unit.updates = self.unit.updates.or(parameter.and_then(|parameter| parameter.child(Role::Target)));
            }
            Kind::Operator if matches!(node.text(), "++" | "--") => self.note_update(node.child(Role::Operand)),
            _ => {}
        }
        What::Syntax
    }

    fn name(&mut self, name: Node<'w>, root: Node<'w>) -> What {
        if self.renaming.is_private(name) {
            return What::Local(self.number(Local::Private(name.text())));
        }
        let Some(binding) = name.binding() else { return self.free_name(name, root) };
        if name.is_receiver() && is_own_receiver(name, root) {
            return self.refer(Reference::Receiver);
        }
        if let Some(parameter) = self.parameters.get(&binding) {
            return self.refer(parameter.clone());
        }
        if name.role() == Role::Name && name.parent() == Some(root) {
            return What::Syntax;
        }
        let Some(scope) = binding.scope().filter(|scope| root.contains(*scope)) else {
            return self.refer(Reference::Fixed(Target::of(self.link.resolve(name), name)));
        };
        if crosses_namespaces(name, binding) {
            return self.refer(Reference::Fixed(Target::of(Definition::Unknown, name)));
        }
        if binding.writer().is_some_and(|writer| writer.is(Kind::Imported)) {
            self.unit.implied.push(Reference::Fixed(Target::of(self.link.resolve(name), name)));
        }
        let number = self.number(Local::Binding(binding));
        if scope.is(Kind::Class) || self.renaming.is_visible(self.link, binding) || self.may_be_hidden(name, scope) {
            What::NamedLocal(number)
        } else {
            What::Local(number)
        }
    }

    /// Whether a local class uses a variable that one of its inherited fields may hide.
    fn may_be_hidden(&self, name: Node<'w>, scope: Node<'w>) -> bool {
        let classes = name.ancestors().take_while(|outer| *outer != scope).filter(|outer| outer.is(Kind::Class));
        classes.filter_map(|class| self.link.class_member(class, name.text())).any(|member| member.is(Kind::Name))
    }

    fn free_name(&mut self, name: Node<'w>, root: Node<'w>) -> What {
        let target = match self.link.meaning(name).as_deref() {
            // Its mark holds all that it depends on.
            Some(Meaning::OwnFolder) => Target::External(name.text().into()),
            _ => Target::of(self.link.resolve(name), name),
        };
        match target {
            Target::Node(definition) if root.contains(definition) && definition != root => What::Syntax,
            _ if name.role() == Role::Name || name.owner().is_some() => What::Syntax,
            _ => self.refer(Reference::Free(name.text(), target)),
        }
    }

    fn member(&mut self, member: Node<'w>, root: Node<'w>) -> What {
        let Some(object) = member.child(Role::Object) else { return What::Syntax };
        if member.writer().is_some() && is_own_class(self.idioms, object, root) {
            self.unit.updates = Some(member);
        }
        if self.renaming.is_private(member) {
            return What::Local(self.number(Local::Private(member.text())));
        }
        let is_own = |node: Node<'w>| (node.is_receiver() || node.is(Kind::Super)) && is_own_receiver(node, root);
        if is_own(object) && !object.is(Kind::Super) {
            return self.refer(Reference::Member(member.text()));
        }
        // As in `super().name` or `type(self).name`.
        if object.size() <= 3 && object.subtree().any(is_own) {
            self.unit.implied.push(Reference::Member(member.text()));
        }
        let Some(first) = first_name(object).filter(|first| !is_variable_of(*first, root)) else { return What::Syntax };
        let definition = self.link.resolve(member);
        let is_free_and_small =
            first.binding().is_none() && !first.text().trim_start_matches(':').starts_with(char::is_uppercase);
        // As in `java.util.List`, which is the same as an imported `List`.
        let is_qualified = is_free_and_small && matches!(self.link.resolve(first), Definition::Namespace(_));
        // An inherited member may act on the class that it is named through, so only a module drops out.
        let is_in_module = match self.link.resolve(object) {
            Definition::External(_) => true,
            // A module that offers one definition under two names may stop offering either.
            Definition::Namespace(_) => {
                (first.binding().is_some() || is_qualified)
                    && definition.node().and_then(Node::name).is_none_or(|name| name == member.text())
            }
            // A static method that has no receiver does the same however it is named.
            Definition::Node(class) => definition.function().is_some_and(|method| {
                method.owner() == Some(class)
                    && method.has(Flags::STATIC)
                    && self.link.own_members(class, member.text()).len() == 1
                    && !method.subtree().any(Node::is_receiver)
                    && !self.link.is_test_code(method)
            }),
            Definition::Unknown => false,
        };
        let may_be_provided = is_free_and_small && !is_qualified;
        match definition {
            Definition::Unknown => {}
            known if is_in_module && !may_be_provided => {
                self.note_object(object);
                return self.refer(Reference::Fixed(Target::of(known, member)));
            }
            Definition::Node(node) => self.unit.implied.push(Reference::Fixed(Target::Node(node))),
            _ => {}
        }
        What::Syntax
    }

    /// The object of a member that stands for it is not walked, yet it may have a meaning.
    fn note_object(&mut self, object: Node<'w>) {
        for node in object.subtree() {
            if let Some(meaning) = self.link.meaning(node) {
                self.note(node, &meaning);
            }
        }
    }

    fn note_decorators(&mut self, class: Node<'w>) {
        let is_modelled = |value| matches!(self.link.meaning(value).as_deref(), Some(Meaning::Inert | Meaning::Shapes));
        let only_marks =
            |decorator: Node<'w>| self.idioms.marking_annotations.has(decorator.name().unwrap_or_default());
        let is_known =
            |decorator: Node<'w>| only_marks(decorator) || decorator.child(Role::Value).is_some_and(is_modelled);
        if !class.all(Role::Annotation).all(is_known) {
            self.unit.decorated_class = Some(class);
        }
    }

    fn note_update(&mut self, target: Option<Node<'w>>) {
        let Some(first) = target.and_then(first_name) else { return };
        let is_variable = self.link.resolve(first).node().is_some_and(|definition| definition.is(Kind::Name));
        let is_local_definition =
            first.scope().is_some_and(|scope| scope.enclosing(Kind::Function).is_some() || scope.is(Kind::Function));
        if !is_variable && !is_local_definition {
            self.unit.updates = Some(first);
        }
    }

    fn number(&mut self, local: Local<'w>) -> u32 {
        let next = self.locals.len() as u32;
        *self.locals.entry(local).or_insert(next)
    }

    fn refer(&mut self, reference: Reference<'w>) -> What {
        let references = &mut self.unit.references;
        What::Reference(*self.positions.entry(reference).or_insert_with_key(|reference| {
            references.push(reference.clone());
            references.len() as u32 - 1
        }))
    }
}

/// The name that a chain of members and indexes starts from.
fn first_name(mut node: Node<'_>) -> Option<Node<'_>> {
    while matches!(node.kind(), Kind::Member | Kind::Index) {
        node = node.child(Role::Object)?;
    }
    node.is(Kind::Name).then_some(node)
}

/// As `tally.count = tally.count + 1` does.
fn builds_on_itself(assign: Node<'_>) -> bool {
    let Some(first) = assign.child(Role::Target).filter(|target| !target.is(Kind::Name)).and_then(first_name) else {
        return false;
    };
    let is_same = |name: Node<'_>| name.is(Kind::Name) && name.text() == first.text();
    assign.all(Role::Value).flat_map(Node::subtree).any(is_same)
}

fn is_variable_of(name: Node<'_>, root: Node<'_>) -> bool {
    name.scope().is_some_and(|scope| root.contains(scope))
        && !name.binding().and_then(Node::writer).is_some_and(|writer| writer.is(Kind::Imported))
}

/// Whether a type is spelt like a local variable, or a value like a type parameter. Neither hides the other.
fn crosses_namespaces(name: Node<'_>, binding: Node<'_>) -> bool {
    match binding.writer() {
        Some(writer) => {
            name.tag() == "type" && matches!(writer.kind(), Kind::Assign | Kind::Parameter | Kind::Function)
        }
        None => binding.tag() == "type" && name.tag() != "type",
    }
}

/// As `type(self)` is.
fn is_own_class(idioms: &Idioms, value: Node<'_>, root: Node<'_>) -> bool {
    value.name().is_some_and(|name| idioms.class_getters.has(name))
        && value.subtree().any(|part| part.is_receiver() && is_own_receiver(part, root))
}

/// Whether a receiver is that of the code being read, and not of a class or object inside it.
fn is_own_receiver(receiver: Node<'_>, root: Node<'_>) -> bool {
    if let Some(scope) = receiver.scope() {
        return scope == root || !root.contains(scope);
    }
    let is_method =
        |node: Node<'_>| node.is(Kind::Function) && node.parent().is_some_and(|parent| parent.is(Kind::Record));
    let mut inside = receiver.ancestors().take_while(|node| root.contains(*node));
    !inside.any(|node| node.is(Kind::Class) || (node != root && (is_method(node) || node.has(Flags::CLOSED))))
}
