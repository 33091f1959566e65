//! All the ways in which one piece of code leads to other code.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use testaudit_ir::link::{Definition, Link};
use testaudit_ir::{Flags, Kind, Node, NodeId, Role};

use super::referents::{Referent, Tracer};
use crate::language::Dispatch;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EdgeKind {
    /// To a function that a call, construction, getter, setter or operator was traced to.
    Call,
    /// To a method in sight that has the right name, where the receiver's class is not known.
    Guess,
    /// To a method without a body.
    Signature,
    /// To a function that is written inside the code, taken as a value or found by reflection. It may run later.
    Value,
    /// To a decorator's expression, which ran when the function was defined and may have wrapped it.
    Decorator,
    /// To a class that is constructed or handed on. Its objects answer open calls and implicit ones.
    Instance,
    /// To a class that is handed on, or that is the receiver of a method that it inherits. Its static methods answer
    /// open calls.
    Class,
    /// To a variable or field that is declared outside the code, and may hold functions and objects.
    Variable,
}

#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub kind: EdgeKind,
    /// The first node of the code that leads there.
    pub site: NodeId,
    pub to: NodeId,
}

/// A use of a member that a class out of sight may answer.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct OpenCall {
    /// None where reflection picks the member.
    pub name: Option<Box<str>>,
    /// A class that the receiver's class inherits from, where the language makes sure of that.
    pub base: Option<NodeId>,
}

#[derive(Default)]
pub struct Edges {
    pub edges: Vec<Edge>,
    pub open_calls: Vec<OpenCall>,
    /// The same two lists, with each once for every node that leads there.
    pub at_each_site: Vec<Edge>,
    pub open_at_each_site: Vec<(NodeId, OpenCall)>,
    /// A limit was met, so there may be further edges.
    pub is_partial: bool,
}

/// The edges of a function, or of any statement or expression. They are found once for the whole workspace.
///
/// The body of a function that is written inside the code has edges of its own.
pub fn edges<'w>(link: &Link<'w>, code: Node<'w>) -> Arc<Edges> {
    let id = code.id();
    link.shared(code.id(), |link| {
        let Some(code) = link.node(id) else { return Edges::default() };
        let (seen, seen_calls) = Default::default();
        let mut finder = Finder { tracer: Tracer::new(link), code, found: Edges::default(), seen, seen_calls };
        finder.visit(code);
        Edges { is_partial: finder.tracer.has_met_a_limit.get(), ..finder.found }
    })
}

struct Finder<'l, 'w> {
    tracer: Tracer<'l, 'w>,
    code: Node<'w>,
    found: Edges,
    seen: FxHashSet<(EdgeKind, NodeId)>,
    seen_calls: FxHashSet<OpenCall>,
}

impl<'w> Finder<'_, 'w> {
    fn add(&mut self, kind: EdgeKind, site: Node<'w>, to: Node<'w>) {
        let edge = Edge { kind, site: site.id(), to: to.id() };
        self.found.at_each_site.push(edge);
        self.found.edges.extend(self.seen.insert((kind, to.id())).then_some(edge));
    }

    fn add_open(&mut self, site: Node<'w>, calls: impl IntoIterator<Item = OpenCall>) {
        for call in calls {
            self.found.open_calls.extend(self.seen_calls.insert(call.clone()).then(|| call.clone()));
            self.found.open_at_each_site.push((site.id(), call));
        }
    }

    fn visit(&mut self, node: Node<'w>) {
        match node.kind() {
            _ if node != self.code && matches!(node.role(), Role::Type | Role::Throws | Role::Doc | Role::Name) => {
                return;
            }
            Kind::Import => return,
            Kind::Function if node != self.code => return self.add(EdgeKind::Value, node, node),
            Kind::Class => return self.add_class(node, node),
            Kind::Annotation if node != self.code && node.parent() == Some(self.code) => {
                return self.add(EdgeKind::Decorator, node, node);
            }
            Kind::Name | Kind::Member => self.visit_name(node),
            Kind::Call | Kind::Construct => {
                self.add_callees(node);
                self.add_reflected(node);
            }
            Kind::Operator | Kind::Index | Kind::Assign => self.add_callees(node),
            _ => {}
        }
        node.children().for_each(|child| self.visit(child));
    }

    fn add_callees(&mut self, site: Node<'w>) {
        let callees = self.tracer.callees(site);
        for (position, &function) in callees.functions.iter().enumerate() {
            self.add(if position < callees.traced { EdgeKind::Call } else { EdgeKind::Guess }, site, function);
        }
        callees.signatures.iter().for_each(|&signature| self.add(EdgeKind::Signature, site, signature));
        callees.classes.iter().for_each(|&class| self.add(EdgeKind::Instance, site, class));
        self.add_open(site, callees.open);
    }

    fn visit_name(&mut self, name: Node<'w>) {
        if name.is_receiver() {
            return;
        }
        let link = self.tracer.link;
        let definition = link.resolve(name);
        if let Some(variable) = definition.node().filter(|node| !matches!(node.kind(), Kind::Function | Kind::Class)) {
            // What a local holds is found where it is assigned.
            if self.code.contains(variable) {
                return;
            }
            self.add(EdgeKind::Variable, name, variable);
        } else if matches!(definition, Definition::Unknown) {
            self.add_fields(name);
        }
        self.add_callees(name);
        if name.role() == Role::Callee || name.writer().is_some() {
            return;
        }
        let meanings = self.tracer.named(name);
        let member = name.parent().filter(|member| name.role() == Role::Object && member.is(Kind::Member));
        let constructing_method = self.tracer.language.words().constructing_method;
        for meaning in meanings.referents {
            match meaning {
                Referent::Function(function) if self.tracer.runs_when_read(name, function) => {}
                Referent::Function(function) if function.child(Role::Body).is_some() => {
                    self.add(EdgeKind::Value, name, function);
                }
                Referent::Class(class) => match member.map(Node::text) {
                    None => self.add_class(name, class),
                    selected if selected == constructing_method => self.add_class(name, class),
                    Some(selected) if link.own_members(class, selected).is_empty() => {
                        self.add(EdgeKind::Class, name, class);
                    }
                    Some(_) => {}
                },
                _ => {}
            }
        }
        meanings.namesakes.into_iter().for_each(|method| self.add(EdgeKind::Guess, name, method));
    }

    /// Whoever gets a class may construct it.
    fn add_class(&mut self, site: Node<'w>, class: Node<'w>) {
        self.add(EdgeKind::Class, site, class);
        self.add(EdgeKind::Instance, site, class);
        for constructor in self.tracer.constructors(class, None) {
            self.add(EdgeKind::Value, site, constructor);
        }
    }

    /// A field that all objects of a class share may be named through one of them.
    fn add_fields(&mut self, member: Node<'w>) {
        for owner in self.tracer.union(member.all(Role::Object)) {
            let (Referent::Instance(class, _) | Referent::Class(class)) = owner else { continue };
            let field = self.tracer.link.class_member(class, member.text());
            if let Some(field) = field.filter(|field| field.writer().is_some_and(|it| it.has(Flags::STATIC))) {
                self.add(EdgeKind::Variable, member, field);
            }
        }
    }

    /// The members that a call picks by a name that it is given.
    fn add_reflected(&mut self, call: Node<'w>) {
        let (link, dispatch) = (self.tracer.link, self.tracer.dispatch);
        let Some(callee) = call.child(Role::Callee) else { return };
        let (object, name) = match link.resolve(callee).external_path() {
            Some(path) if Dispatch::lists(dispatch.member_functions, path) => (call.argument(0), call.argument(1)),
            _ if Dispatch::lists(dispatch.member_methods, callee.text()) && call.argument(0).is_some() => {
                (call.receiver(), call.argument(0))
            }
            _ => return,
        };
        let name = name.and_then(|name| link.value_of(name).string());
        let owners = object.map_or_else(|| self.tracer.receiver_at(call), |object| self.tracer.referents(object));
        for owner in &owners {
            for member in self.tracer.reflected(owner, name) {
                match member {
                    Referent::Function(function) => self.add(EdgeKind::Value, call, function),
                    Referent::Class(class) => self.add_class(call, class),
                    _ => {}
                }
            }
        }
        if name.is_some() || owners.contains(&Referent::Unknown) {
            self.add_open(call, [OpenCall { name: name.map(Box::from), base: None }]);
        }
    }
}
