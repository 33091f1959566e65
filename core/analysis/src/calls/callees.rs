//! The functions that one call, construction, getter or operator may run.

use std::rc::Rc;

use testaudit_ir::link::Link;
use testaudit_ir::{Flags, Kind, Node, Role};

use super::edges::OpenCall;
use super::members::{Meanings, Selector};
use super::referents::{Referent, Tracer, distinct};
use crate::language::Dispatch;

#[derive(Default)]
pub struct Callees<'w> {
    /// The repository's functions with a body that it may run: the traced ones first, then any guesses.
    pub functions: Vec<Node<'w>>,
    /// How many of `functions` were traced. The others only have the right name, and are in sight of the call.
    pub traced: usize,
    /// The methods without a body that it names. An implementation out of sight may run.
    pub signatures: Vec<Node<'w>>,
    /// The repository's classes that it may construct. Their constructors are among `functions`.
    pub classes: Vec<Node<'w>>,
    /// The path of a library's function (`len`, `java.util.List.of`). For a method of a library's object, it is the
    /// path of the object's type, or of the function that made it, and then the name (`java.util.Random.nextInt`).
    pub library: Option<Rc<str>>,
    /// It may run code of a library or of the language, with or without a known path.
    pub may_be_library: bool,
    /// It may run a function that is not listed: a value that was not traced, a method of an object of unknown
    /// class, or an implementation of one of `signatures`.
    pub is_unknown: bool,
    pub(super) open: Vec<OpenCall>,
}

impl<'w> Callees<'w> {
    /// The traced ones of `functions`.
    pub fn traced(&self) -> &[Node<'w>] {
        &self.functions[..self.traced]
    }
}

/// What a node may run. It is a `Call` or `Construct`; a `Member` or `Name` that may be a getter, a setter or a call
/// without brackets; or an `Operator` or `Index` that a class may define. Any other node runs nothing.
pub fn callees<'w>(link: &Link<'w>, site: Node<'w>) -> Callees<'w> {
    Tracer::new(link).callees(site)
}

/// The constructors that `call` may run to build an object of `class`, the likeliest first.
pub fn constructors<'w>(link: &Link<'w>, class: Node<'w>, call: Node<'w>) -> Vec<Node<'w>> {
    Tracer::new(link).constructors(class, Some(call))
}

/// The repository's classes that the value of an expression is traced to be an instance of.
pub fn instance_classes<'w>(link: &Link<'w>, expression: Node<'w>) -> Vec<Node<'w>> {
    let class = |referent| if let Referent::Instance(class, _) = referent { Some(class) } else { None };
    distinct(Tracer::new(link).referents(expression).into_iter().filter_map(class))
}

impl<'w> Tracer<'_, 'w> {
    pub(super) fn callees(&self, site: Node<'w>) -> Callees<'w> {
        let Meanings { referents, namesakes, open } = match site.kind() {
            Kind::Call | Kind::Construct => self.targets(site),
            Kind::Member if site.writer().is_some() => self.setters(site),
            Kind::Member | Kind::Name if site.writer().is_none() => self.getters(site),
            Kind::Operator | Kind::Index | Kind::Assign => self.operator_methods(site),
            _ => Meanings::default(),
        };
        let mut callees = Callees { open, ..Callees::default() };
        referents.into_iter().for_each(|target| self.add_target(target, site, &mut callees));
        callees.classes.extend(site.child(Role::Body).filter(|body| site.is(Kind::Construct) && body.is(Kind::Class)));
        let functions = distinct(std::mem::take(&mut callees.functions));
        callees.traced = functions.len();
        callees.functions = distinct(functions.into_iter().chain(namesakes));
        callees
    }

    fn add_target(&self, target: Referent<'w>, site: Node<'w>, callees: &mut Callees<'w>) {
        match target {
            Referent::Function(function) if function.child(Role::Body).is_some() => callees.functions.push(function),
            Referent::Function(signature) => {
                callees.signatures.push(signature);
                callees.is_unknown = true;
            }
            Referent::Class(class) => {
                let constructors = self.constructors(class, Some(site));
                let has_library_base = || self.link.lineage(class).iter().any(|base| base.class().is_none());
                callees.may_be_library |= constructors.is_empty() && has_library_base();
                callees.functions.extend(constructors);
                callees.classes.push(class);
            }
            Referent::Library(path) | Referent::ForeignMember(path) => {
                callees.may_be_library = true;
                callees.library = callees.library.take().or((!path.is_empty()).then_some(path));
            }
            // Null stands for a function that is given later, which is listed apart.
            Referent::Scalar => {}
            _ => (callees.may_be_library, callees.is_unknown) = (true, true),
        }
    }

    /// What a call or construction calls.
    pub(super) fn targets(&self, call: Node<'w>) -> Meanings<'w> {
        let Some(callee) = call.child(Role::Callee) else { return only(vec![Referent::Unknown]) };
        if call.is(Kind::Call) && (callee.is(Kind::Super) || (callee.is(Kind::This) && self.semantics.overloads)) {
            return self.delegated(call, callee);
        }
        let is_sent = call.name().is_some_and(|name| Dispatch::lists(self.dispatch.sending_methods, name));
        if is_sent && call.is(Kind::Call) && call.argument(0).is_some() {
            return self.sent(call, callee);
        }
        let mut meanings = match callee.kind() {
            Kind::Name | Kind::Member if !callee.is_receiver() => self.named(callee),
            _ if call.is(Kind::Construct) && !callee.is_receiver() && self.link.type_definition(callee).is_known() => {
                only(self.defined(self.link.type_definition(callee)))
            }
            _ => only(self.referents(callee)),
        };
        for meaning in std::mem::take(&mut meanings.referents) {
            let values = match meaning {
                Referent::Function(getter) if getter.has(Flags::GETTER) => self.results(getter, 0),
                other => vec![other],
            };
            meanings.referents.extend(values.into_iter().flat_map(|value| self.called(value, call)));
        }
        meanings
    }

    /// What runs when this value is called.
    fn called(&self, value: Referent<'w>, call: Node<'w>) -> Vec<Referent<'w>> {
        let method =
            |class, name: Option<&str>| self.link.class_member(class, name?).filter(|it| it.is(Kind::Function));
        match value {
            Referent::Instance(class, _) => {
                vec![method(class, self.language.operator_method("()")).map_or(Referent::Unknown, Referent::Function)]
            }
            Referent::Class(class) if call.is(Kind::Construct) => {
                let own = method(class, self.language.words().constructing_method).filter(|it| it.has(Flags::STATIC));
                own.map(Referent::Function).into_iter().chain([value]).collect()
            }
            other => vec![other],
        }
    }

    /// `super(…)` and `this(…)`: another constructor, or the method that the present one overrides.
    fn delegated(&self, call: Node<'w>, callee: Node<'w>) -> Meanings<'w> {
        let owner = |method: Node<'w>| Some((method, self.link.frontend().owner(self.link, method)?));
        let Some((method, class)) = call.ancestors().filter(|outer| outer.is(Kind::Function)).find_map(owner) else {
            return only(vec![Referent::Unknown]);
        };
        if !method.has(Flags::CONSTRUCTOR) {
            return self.inherited(Selector { name: method.name().unwrap_or_default(), site: call, call: Some(call) });
        }
        let class = self.link.classes_of(class).get(usize::from(callee.is(Kind::Super))).copied();
        match class.map(|class| self.constructors(class, Some(call))).filter(|found| !found.is_empty()) {
            Some(constructors) => only(constructors.into_iter().map(Referent::Function).collect()),
            None => only(vec![Referent::ForeignMember(Rc::from(""))]),
        }
    }

    /// A call of the method that the first argument names.
    fn sent(&self, call: Node<'w>, callee: Node<'w>) -> Meanings<'w> {
        let owners = callee.child(Role::Object).map_or_else(|| self.receiver_at(call), |object| self.referents(object));
        // The receiver may have an ordinary method of this name.
        let mut meanings = self.members(&owners, Selector { name: callee.text(), site: callee, call: Some(call) });
        meanings.referents.retain(|own| matches!(own, Referent::Function(_)));
        let sent = match call.argument(0).and_then(|name| self.link.value_of(name).string()) {
            Some(name) => self.members(&owners, Selector { name, site: callee, call: Some(call) }),
            None => Meanings {
                referents: owners.iter().flat_map(|owner| self.reflected(owner, None)).collect(),
                namesakes: Vec::new(),
                open: Vec::from_iter(
                    owners.contains(&Referent::Unknown).then_some(OpenCall { name: None, base: None }),
                ),
            },
        };
        meanings.referents.extend(sent.referents);
        meanings.namesakes.extend(sent.namesakes);
        meanings.open.extend(sent.open);
        meanings
    }

    pub(super) fn constructors(&self, class: Node<'w>, call: Option<Node<'w>>) -> Vec<Node<'w>> {
        if call.is_some_and(|call| call.tag() == "fields") {
            return Vec::new();
        }
        let own = |class: Node<'w>| {
            let members = self.link.frontend().members(self.link, class).into_iter().rev();
            let found: Vec<_> =
                members.filter(|member| member.has(Flags::CONSTRUCTOR) && member.child(Role::Body).is_some()).collect();
            (!found.is_empty()).then_some(found)
        };
        let mut found = self.link.classes_of(class).into_iter().find_map(own).unwrap_or_default();
        if !self.semantics.overloads {
            found.truncate(1);
        }
        self.overloads(found, call)
    }

    fn getters(&self, name: Node<'w>) -> Meanings<'w> {
        let is_bare_call = self.semantics.calls_bare_names && name.binding().is_none() && name.role() != Role::Callee;
        if name.is(Kind::Name) && !is_bare_call {
            return Meanings::default();
        }
        let mut meanings = self.named(name);
        let runs = |function: &Node<'w>| {
            self.runs_when_read(name, *function)
                || function.name().is_some_and(|name| Dispatch::lists(self.dispatch.fallback_methods, name))
        };
        meanings.referents.retain(|meaning| matches!(meaning, Referent::Function(function) if runs(function)));
        meanings.namesakes.retain(runs);
        meanings
    }

    fn setters(&self, member: Node<'w>) -> Meanings<'w> {
        let owners = self.union(member.all(Role::Object));
        let setter = |owner: &Referent<'w>| match *owner {
            Referent::Instance(class, _) | Referent::Class(class) => {
                self.language.setter(self.link, class, member.text())
            }
            _ => None,
        };
        let mut meanings = only(owners.iter().filter_map(setter).map(Referent::Function).collect());
        meanings.open.push(OpenCall { name: Some(member.text().into()), base: None });
        meanings
    }

    fn operator_methods(&self, site: Node<'w>) -> Meanings<'w> {
        let (sign, object) = match site.kind() {
            Kind::Index => (if site.writer().is_some() { "[]=" } else { "[]" }, site.child(Role::Object)),
            Kind::Assign => (site.text(), site.child(Role::Target)),
            _ => (site.text(), site.all(Role::Operand).nth(usize::from(site.text() == "in"))),
        };
        let (Some(name), Some(object)) = (self.language.operator_method(sign), object) else {
            return Meanings::default();
        };
        let mut meanings = self.members(&self.referents(object), Selector { name, site, call: Some(site) });
        meanings.referents.retain(|meaning| matches!(meaning, Referent::Function(_)));
        meanings
    }
}

fn only(referents: Vec<Referent<'_>>) -> Meanings<'_> {
    Meanings { referents, ..Meanings::default() }
}

/// Whether this is a library's call that keeps a function, and never swallows what that throws.
pub fn lets_failures_through<'w>(link: &Link<'w>, call: Node<'w>) -> bool {
    let takers = crate::language::of(link).words().transparent_takers;
    let is_own = || call.child(Role::Callee).is_some_and(|callee| link.follow(callee).function().is_some());
    call.is(Kind::Call) && call.name().is_some_and(|name| takers.contains(&name)) && !is_own()
}
