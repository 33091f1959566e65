//! The contract of an entry point: what it declares of its inputs, and the paths on which it rejects them.

use testaudit_ir::{Flags, Kind, Node, NodeId, Role};

use super::jobs::Summarise;
use super::machine::Purpose;
use super::production::Call;
use super::rejections::Rejection;
use super::summary::Extent;
use super::value::Closure;
use super::{Comparison, Data, Endpoint, EndpointKind, Form, Machine, Observed, Term, TypeKind, Value};

#[derive(Default)]
pub struct Contract<'w> {
    pub rejections: Vec<Rejection>,
    pub declarations: Declarations,
    /// Ranges that only a doc tag states, as (input, minimum, maximum).
    pub documented_ranges: Vec<(Term, f64, f64, Node<'w>)>,
    pub calls: Vec<Call<'w>>,
    /// For a route or command, the functions that serve it.
    pub handlers: Vec<Node<'w>>,

    pub(super) extent: Extent,
    /// The errors that each call of a helper may have returned. They count once the function passes them on.
    pub(super) pending: Vec<Vec<Rejection>>,
    /// What was thrown in the open `try` statements. It counts once their handlers reject.
    pub(super) caught: Vec<Rejection>,
    /// The inputs that were handed to code which is not read, in order.
    pub(super) handed_on: Vec<Term>,
    pub(super) changes_an_input: bool,
}

/// What code says of its inputs without rejecting any.
#[derive(Clone, Default)]
pub struct Declarations {
    /// The inputs that are declared or read, with their kind where a type gives it.
    pub inputs: Vec<(Term, Option<TypeKind>)>,
    /// Inputs whose type lists their values.
    pub enumerations: Vec<(Term, Vec<Observed>, NodeId)>,
    /// The values that hold where a caller leaves an input out.
    pub defaults: Vec<(Term, Observed)>,
    /// What a library demands of an input's type and presence.
    pub forms: Vec<(Term, Form)>,
    /// The other keys under which a field is filled.
    pub aliases: Vec<(Term, String)>,
    /// The ordered comparisons on which a handler branches, each with the condition that holds it.
    pub thresholds: Vec<(Term, Comparison, NodeId)>,
    /// Values that the code itself gives to an input on some path.
    pub substitutes: Vec<(Term, Observed)>,
    /// The inputs that a condition or a lookup depends on.
    pub told_apart: Vec<Term>,
}

impl Declarations {
    pub(super) fn add_input(&mut self, term: &Term, kind: Option<TypeKind>) {
        match self.inputs.iter_mut().find(|(known, _)| known == term) {
            Some(known) => known.1 = known.1.or(kind),
            None => self.inputs.push((term.clone(), kind)),
        }
    }

    pub(super) fn tell_apart(&mut self, term: Term) {
        add_once(&mut self.told_apart, term);
    }

    pub(super) fn is_enumerated(&self, term: &Term) -> bool {
        self.enumerations.iter().any(|(known, ..)| known == term)
    }

    /// Forms are left out, because they depend on the path that leads to them.
    pub(super) fn add(&mut self, other: Declarations) {
        other.thresholds.into_iter().for_each(|threshold| add_once(&mut self.thresholds, threshold));
        other.aliases.into_iter().for_each(|alias| add_once(&mut self.aliases, alias));
        other.inputs.iter().for_each(|(term, kind)| self.add_input(term, *kind));
        other.told_apart.into_iter().for_each(|term| self.tell_apart(term));
        for enumeration in other.enumerations {
            self.enumerations.extend((!self.is_enumerated(&enumeration.0)).then_some(enumeration));
        }
        for (own, more) in [(&mut self.defaults, other.defaults), (&mut self.substitutes, other.substitutes)] {
            more.into_iter().for_each(|pair| add_once(own, pair));
        }
    }
}

pub(super) fn add_once<T: PartialEq>(known: &mut Vec<T>, item: T) {
    if !known.contains(&item) {
        known.push(item);
    }
}

impl Contract<'_> {
    /// Where something is declared that was not understood.
    pub fn unread(&self) -> Option<NodeId> {
        self.extent.unread
    }

    /// Why there may be more to it than was read, if a limit was met.
    pub fn partial(&self) -> Option<&'static str> {
        let Extent { limit_met, followed, too_deep, .. } = &self.extent;
        // Functions that call each other meet the limit whatever it is, but each has been read on the way.
        let is_too_deep = !too_deep.is_subset(followed);
        limit_met.or(is_too_deep.then_some("its helpers call each other deeper than the limit allows"))
    }
}

impl<'w> Machine<'_, 'w> {
    /// Reads the contract of a function, or of a class that has no constructor of its own.
    pub(crate) fn read_contract(&mut self, definition: Node<'w>) -> Contract<'w> {
        self.read(|machine| match definition.kind() {
            Kind::Class => machine.read_fields(definition),
            _ if machine.is_handler(definition) => {
                let kind = EndpointKind::Route { method: String::new(), path: String::new() };
                machine
                    .vocabulary
                    .enter(machine, &Endpoint { kind, declaration: definition.id(), nodes: vec![definition.id()] });
            }
            _ => machine.read_function(definition),
        })
    }

    pub(crate) fn is_handler(&self, function: Node<'w>) -> bool {
        self.vocabulary.is_handler(self.link, function)
    }

    pub(super) fn start_contract(&mut self) {
        self.forget_state();
        (self.job, self.steps_left, self.limit_met) = (&Summarise, self.limits.steps_per_function, None);
    }

    pub(super) fn read(&mut self, work: impl FnOnce(&mut Self)) -> Contract<'w> {
        self.start_contract();
        work(self);
        self.retire_origins();
        let assumed = self.contract.rejections.extract_if(.., |rejection| rejection.is_assumed).count();
        if assumed > 0 && self.contract.rejections.is_empty() {
            self.cut_off("whether it can fail lies deeper in its helpers than the limit allows");
        }
        if self.link.went_too_deep() {
            self.cut_off("one of its names lies behind more aliases than the limit allows");
        }
        self.contract.extent.limit_met = self.contract.extent.limit_met.or(self.limit_met.take());
        Contract { calls: std::mem::take(&mut self.calls), ..std::mem::take(&mut self.contract) }
    }

    fn read_fields(&mut self, class: Node<'w>) {
        let fields = self.inputs();
        if self.vocabulary.validates_when_constructed(self.link, class) {
            self.constrain_fields(class, &fields);
        }
        self.data_fields(class).into_iter().for_each(|field| drop(self.declared_field(field, &fields)));
    }

    fn read_function(&mut self, function: Node<'w>) {
        let owner = self.link.frontend().owner(self.link, function);
        let this = match self.validated_receiver(function) {
            Some(receiver) => Some(
                self.typed_input(Term::parameter(function.all(Role::Parameter).count()), receiver.child(Role::Type)),
            ),
            None => owner.map(|owner| some_receiver(owner, function)),
        };
        self.contract.extent.followed.insert(function.id());
        self.read_documentation(function);
        self.results_with(&Closure::unbound(function, this), Purpose::Entry, None, |machine| {
            for (position, parameter) in function.all(Role::Parameter).enumerate() {
                let input = machine.typed_input(Term::parameter(position), parameter.child(Role::Type));
                machine.declare_kind_by_default(position, parameter);
                machine.vocabulary.constrain_declaration(machine, parameter, &input);
                machine.assign(parameter, input);
            }
        });
    }

    /// The receiver of a method that validates plain data, whose fields are then its parameters. Such a method gives
    /// only an error, reads fields, changes none, and takes no parameter that it tests.
    pub(crate) fn validated_receiver(&self, method: Node<'w>) -> Option<Node<'w>> {
        let receiver = method.child(Role::Receiver)?;
        (method.all(Role::Type).count() == 1 && self.returns_error(method).is_some()).then_some(())?;
        self.link.frontend().owner(self.link, method).filter(|owner| owner.tag() == "struct")?;
        let members: Vec<_> = receiver
            .child(Role::Target)?
            .occurrences()
            .filter(|name| name.role() == Role::Object)
            .filter_map(Node::parent)
            .collect();
        let is_field = |member: &Node<'w>| member.role() != Role::Callee;
        let is_tested = |name: Node<'w>| {
            name.ancestors()
                .take_while(|outer| !outer.is(Kind::Block))
                .chain([name])
                .any(|part| part.role() == Role::Condition)
        };
        let mut uses = method
            .all(Role::Parameter)
            .filter_map(|parameter| parameter.child(Role::Target))
            .flat_map(Node::occurrences);
        let tests_fields = members
            .iter()
            .any(|member| is_field(member) && (is_tested(*member) || method.child(Role::Parameter).is_none()));
        (tests_fields && !members.iter().copied().any(is_acted_on) && !uses.any(is_tested)).then_some(receiver)
    }
}

/// Whether a member, or a part of it, is written or is called for its effect.
fn is_acted_on(member: Node<'_>) -> bool {
    let mut parts = member.accesses();
    let is_command =
        |call: Node<'_>| call.role() == Role::Statement || call.parent().is_some_and(|user| user.is(Kind::Defer));
    parts.any(|part| part.writer().is_some() || part.role() == Role::Callee && part.parent().is_some_and(is_command))
}

/// What a method runs on where nothing else is known of it.
pub(super) fn some_receiver<'w>(owner: Node<'w>, method: Node<'w>) -> Value<'w> {
    if method.has(Flags::STATIC) { Data::Class(owner).into() } else { Value::instance(owner) }
}
