//! What each function of a production file declares, rejects and calls.

mod checks;
mod observations;
mod unread;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use testaudit_ir::link::Link;
use testaudit_ir::{Flags, Kind, Module, Node, NodeKey, Place, Role, Span};

use crate::credentials::Quotation;
use crate::evaluate::{
    Callee, Comparison, Contract, EndpointKind, Form, Machine, Observed, Passed, Predicate, Protocol, Strength, Term,
};
use crate::language::TypeKind;
use crate::naming::{self, own_name};
use crate::targets::{Target, Targets};

pub use self::checks::{LiveCheck, LiveChecks, LiveRun};
pub(crate) use self::observations::observe;
pub use self::observations::{Observations, ObservedCall};
pub use self::unread::{Mentions, UnreadTests};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Contracts {
    pub targets: Targets,
    pub summaries: Vec<FunctionFacts>,
}

/// [`Callee`] as facts keep it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Called {
    Definition(Target),
    Possibly(Target),
    AnyIn(Target),
    /// With the number of arguments.
    Named(String, usize),
    /// A position among the endpoints of the same facts.
    Endpoint(u32),
    AnyEndpoint(Protocol),
}

impl Targets {
    pub fn called(&mut self, callee: &Callee<'_>, arguments: usize) -> Called {
        match callee {
            Callee::Definition(node) => Called::Definition(self.of(*node)),
            Callee::Possibly(node) => Called::Possibly(self.of(*node)),
            Callee::AnyIn(node) => Called::AnyIn(self.of(*node)),
            Callee::Named(name) => Called::Named(name.clone(), arguments),
            Callee::AnyEndpoint(protocol) => Called::AnyEndpoint(*protocol),
            Callee::Endpoint(_) => Called::AnyEndpoint(Protocol::Http),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum EntryKind {
    Function,
    Method,
    Constructor,
    Route,
    Command,
    /// A tool or remote procedure.
    Procedure,
}

impl EntryKind {
    /// Whether tests get to it through a framework, and not by a call.
    pub fn is_endpoint(self) -> bool {
        self.protocol().is_some()
    }

    pub fn protocol(self) -> Option<Protocol> {
        match self {
            EntryKind::Route => Some(Protocol::Http),
            EntryKind::Command => Some(Protocol::CommandLine),
            EntryKind::Procedure => Some(Protocol::Procedure),
            EntryKind::Function | EntryKind::Method | EntryKind::Constructor => None,
        }
    }
}

/// The summary of a function, route or command for symbolic arguments, as facts keep it.
#[derive(Debug, Serialize, Deserialize)]
pub struct FunctionFacts {
    pub node: NodeKey,
    /// The class that it is a method of, or else the module, in its own file.
    pub owner: NodeKey,
    pub name: String,
    /// The name that a call spells.
    pub own_name: String,
    pub kind: EntryKind,
    pub signature: String,
    pub place: Place,
    pub is_public: bool,
    /// A call of a base's method may reach it.
    pub overrides: bool,
    /// What kept a part of its code from being read, in words.
    pub partial: Option<String>,
    pub parameters: Vec<DeclaredParameter>,
    pub inputs: Vec<(Term, Option<TypeKind>)>,
    pub defaults: Vec<(Term, Observed)>,
    pub thresholds: Vec<(Term, Comparison, Place)>,
    /// An input that is left out has its default before any guard looks at it.
    pub guards_see_defaults: bool,
    pub forms: Vec<(Term, Form)>,
    pub aliases: Vec<(Term, String)>,
    pub substitutes: Vec<(Term, Observed)>,
    pub told_apart: Vec<Term>,
    pub guards: Vec<Guard>,
    pub enumerations: Vec<(Term, Vec<Observed>, Place)>,
    pub documented_ranges: Vec<(Term, f64, f64, Place)>,
    pub calls: Vec<(Called, Vec<Passed>)>,
    /// For a route or command, the functions that serve it.
    pub handlers: Vec<Target>,
}

impl FunctionFacts {
    /// What a call with these arguments writes for an input.
    pub fn value_of<'a>(&self, input: &Term, arguments: &[&'a Observed]) -> &'a Observed {
        input.value_in(arguments, &self.aliases)
    }

    /// The value that an input has where a call leaves it out.
    pub fn default_of(&self, input: &Term) -> Option<&Observed> {
        let is_its =
            |(known, _): &&(Term, Observed)| known.parameter == input.parameter && known.fields == input.fields;
        // Where some path takes the value from elsewhere, it is not known.
        self.defaults.iter().filter(is_its).map(|(_, default)| default).min_by_key(|it| **it != Observed::Unknown)
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct DeclaredParameter {
    /// Empty where only its fields have names: a request, a model, a pattern. A block has neither.
    pub name: String,
    pub is_optional: bool,
    /// Its type is written, and is no number, text or truth value.
    pub is_object: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Guard {
    /// What leads to it, outermost first. The last is the guard itself.
    pub conditions: Vec<Predicate>,
    pub text: Quotation,
    pub place: Place,
    /// The rejection, as written.
    pub raised: String,
    pub raised_at: Place,
    pub strength: Strength,
    /// An annotation or schema states it, and no statement.
    pub is_declared: bool,
    /// It adds to a collection of errors, and the function goes on.
    pub is_collected: bool,
    /// It is an `assert` statement.
    pub is_assertion: bool,
    pub helper: Option<Target>,
}

pub(crate) fn contracts<'w>(link: &Link<'w>, module: &'w Module) -> Contracts {
    let mut machine = Machine::new(link);
    let mut writer = Writer { link, targets: &mut Targets::default(), texts: FxHashMap::default() };
    let mut summaries = Vec::new();
    for definition in module.root().subtree() {
        let is_model = definition.is(Kind::Class) && definition.tag() != "interface";
        let has_body = definition.is(Kind::Function) && definition.child(Role::Body).is_some();
        if let Some(own_name) = (is_model || has_body).then(|| own_name(definition, machine.words)).flatten() {
            let contract = machine.read_contract(definition);
            summaries.push(writer.of_definition(&machine, definition, own_name, contract));
        }
    }
    Contracts { summaries, targets: std::mem::take(writer.targets) }
}

fn summarise_endpoint(machine: &mut Machine<'_, '_>, position: usize, targets: &mut Targets) -> FunctionFacts {
    let (link, endpoints) = (machine.link(), machine.endpoints());
    let endpoint = &endpoints[position];
    let contract = machine.read_endpoint(endpoint);
    let declaration = link.node(endpoint.declaration);
    let request = DeclaredParameter { name: String::new(), is_optional: false, is_object: true };
    FunctionFacts {
        node: declaration.map(Node::key).unwrap_or_default(),
        name: endpoint.name(),
        kind: match endpoint.kind {
            EndpointKind::Route { .. } => EntryKind::Route,
            EndpointKind::Command { .. } => EntryKind::Command,
            EndpointKind::Procedure { .. } => EntryKind::Procedure,
        },
        signature: endpoint.name(),
        place: declaration.map(Place::of).unwrap_or_default(),
        parameters: vec![request],
        ..Writer { link, targets, texts: FxHashMap::default() }.of_contract(contract)
    }
}

struct Writer<'a, 'w> {
    link: &'a Link<'w>,
    targets: &'a mut Targets,
    texts: FxHashMap<&'w str, Option<std::sync::Arc<str>>>,
}

impl<'w> Writer<'_, 'w> {
    fn of_definition(
        &mut self,
        machine: &Machine<'_, 'w>,
        definition: Node<'w>,
        own_name: &str,
        contract: Contract<'w>,
    ) -> FunctionFacts {
        let is_class = definition.is(Kind::Class);
        let holder = definition.parent().filter(|_| definition.role() == Role::Value);
        let (owner, name) =
            (naming::owner(self.link, definition), naming::qualified_name(self.link, definition, own_name));
        let is_constructor = is_class || definition.has(Flags::CONSTRUCTOR);
        let written = |this: &mut Self, nodes: Vec<Node<'w>>, text: fn(Quotation) -> String| {
            nodes.into_iter().map(|node| text(this.source(node, node.span()))).collect::<Vec<_>>().join(", ")
        };
        let declared =
            if is_class { machine.data_fields(definition) } else { definition.all(Role::Parameter).collect() };
        let signature = format!("{name}({})", written(self, declared.clone(), |parameter| parameter.to_string()));
        let types = || declared.iter().filter_map(|parameter| parameter.child(Role::Type)).collect();
        let fields = DeclaredParameter { name: String::new(), is_optional: false, is_object: true };
        FunctionFacts {
            node: definition.key(),
            owner: owner.filter(|owner| owner.id().file == definition.id().file).map(Node::key).unwrap_or_default(),
            name: if self.is_overloaded(definition, owner) {
                format!("{name}({})", written(self, types(), |name| (*name).to_owned()))
            } else {
                name
            },
            own_name: own_name.to_owned(),
            kind: match owner {
                _ if is_constructor => EntryKind::Constructor,
                Some(_) => EntryKind::Method,
                None => EntryKind::Function,
            },
            signature,
            place: Place { line: definition.child(Role::Name).unwrap_or(definition).line(), ..Place::of(definition) },
            is_public: !definition.has(Flags::INTERNAL) && !holder.is_some_and(|holder| holder.has(Flags::INTERNAL)),
            overrides: !is_constructor
                && owner.is_some_and(|owner| {
                    self.link
                        .classes_of(owner)
                        .iter()
                        .skip(1)
                        .any(|base| !self.link.own_members(*base, own_name).is_empty())
                }),
            parameters: if is_class || machine.is_handler(definition) {
                vec![fields]
            } else {
                let receiver = machine
                    .validated_receiver(definition)
                    .map(|receiver| DeclaredParameter { is_optional: true, ..declared_parameter(machine, receiver) });
                declared.iter().map(|parameter| declared_parameter(machine, *parameter)).chain(receiver).collect()
            },
            ..self.of_contract(contract)
        }
    }

    fn is_overloaded(&self, definition: Node<'w>, owner: Option<Node<'w>>) -> bool {
        let is_namesake = |other: &Node<'w>| other.is(Kind::Function) && other.name() == definition.name();
        crate::language::of(self.link).semantics().overloads
            && owner.is_some_and(|owner| owner.all(Role::Member).filter(is_namesake).count() > 1)
    }

    /// A summary with all that a contract gives; the caller says what it is of.
    fn of_contract(&mut self, contract: Contract<'w>) -> FunctionFacts {
        let mut guards: Vec<Guard> = Vec::new();
        let link = self.link;
        let unread = contract.unread().and_then(|node| link.node(node));
        let partial = contract.partial().map(str::to_owned).or_else(|| unread.map(|node| self.not_understood(node)));
        for rejection in contract.rejections {
            let Some((condition, raised)) = link.node(rejection.guard).zip(link.node(rejection.raised)) else {
                continue;
            };
            if crate::decisions::is_hidden(link, raised) {
                continue;
            }
            let guard_node = quoted(condition, raised);
            let guard = Guard {
                text: self.source(guard_node, heading(guard_node)),
                place: Place::of(condition),
                raised: if raised.is(Kind::Doc) {
                    "an error in its doc comment".to_owned()
                } else {
                    self.source(raised, raised.span()).to_string()
                },
                raised_at: Place::of(raised),
                strength: rejection.strength,
                is_declared: rejection.is_declared,
                is_collected: rejection.is_collected,
                is_assertion: raised.parent().is_some_and(|statement| statement.is(Kind::Assert)),
                helper: rejection.helper.and_then(|helper| link.node(helper)).map(|helper| self.targets.of(helper)),
                conditions: rejection.conditions,
            };
            if !guards.iter().any(|known| known.raised_at == guard.raised_at && known.conditions == guard.conditions) {
                guards.push(guard);
            }
        }
        let mut calls = Vec::new();
        for call in contract.calls {
            let call = (
                self.targets.called(&call.callee, call.arguments.len()),
                if matches!(call.callee, Callee::Named(_)) { Vec::new() } else { call.arguments },
            );
            if !calls.contains(&call) {
                calls.push(call);
            }
        }
        FunctionFacts {
            node: NodeKey::default(),
            owner: NodeKey::default(),
            name: String::new(),
            own_name: String::new(),
            kind: EntryKind::Function,
            signature: String::new(),
            place: Place::default(),
            is_public: true,
            overrides: false,
            partial,
            parameters: Vec::new(),
            inputs: contract.declarations.inputs,
            defaults: contract.declarations.defaults,
            thresholds: contract
                .declarations
                .thresholds
                .into_iter()
                .filter_map(|(term, comparison, node)| Some((term, comparison, Place::of(link.node(node)?))))
                .collect(),
            guards_see_defaults: crate::language::of(link).semantics().guards_see_defaults,
            forms: contract.declarations.forms,
            aliases: contract.declarations.aliases,
            substitutes: contract.declarations.substitutes,
            told_apart: contract.declarations.told_apart,
            handlers: contract.handlers.into_iter().map(|handler| self.targets.of(handler)).collect(),
            guards,
            enumerations: contract
                .declarations
                .enumerations
                .into_iter()
                .filter_map(|(term, members, node)| Some((term, members, Place::of(link.node(node)?))))
                .collect(),
            documented_ranges: contract
                .documented_ranges
                .into_iter()
                .map(|(term, low, high, node)| (term, low, high, Place::of(node)))
                .collect(),
            calls,
        }
    }

    fn not_understood(&mut self, node: Node<'w>) -> String {
        format!("`{}` ({}:{}) is not understood", self.source(node, heading(node)), node.path(), node.line())
    }

    fn source(&mut self, node: Node<'w>, span: Span) -> Quotation {
        let link = self.link;
        let text = self.texts.entry(node.path()).or_insert_with(|| link.text(node.path()));
        Quotation::new(node, span, text.as_deref().unwrap_or_default())
    }
}

/// What to quote for a guard. A condition that the rejection does not follow from, as with an early
/// return, an `else`, a handler or a switch's default, would mislead.
fn quoted<'w>(guard: Node<'w>, raised: Node<'w>) -> Node<'w> {
    let taken = match guard.parent() {
        _ if matches!(guard.kind(), Kind::Try | Kind::Catch) => return raised,
        _ if guard.is(Kind::Case) => Some(guard),
        Some(branch) if branch.is(Kind::Branch) && guard.role() == Role::Condition => branch.child(Role::Then),
        _ => return guard,
    };
    let is_in_a_helper = guard.enclosing(Kind::Function) != raised.enclosing(Kind::Function);
    if is_in_a_helper || taken.is_some_and(|taken| taken.contains(raised)) { guard } else { raised }
}

/// A statement without the block that it holds.
fn heading(node: Node<'_>) -> Span {
    let body = node.child(Role::Body).map(|body| body.span().start).filter(|start| *start > node.span().start);
    Span { end: body.unwrap_or(node.span().end), ..node.span() }
}

fn declared_parameter<'w>(machine: &Machine<'_, 'w>, parameter: Node<'w>) -> DeclaredParameter {
    let target = parameter.child(Role::Target).filter(|target| target.is(Kind::Name));
    let is_object = |written: Node<'w>| {
        machine.type_kind(written).is_none()
            && !written.name().is_some_and(|name| machine.words.any_types.contains(&name))
    };
    DeclaredParameter {
        name: target.filter(|_| parameter.tag() != "block").map(Node::text).unwrap_or_default().to_owned(),
        is_optional: parameter.child(Role::Value).is_some() || !matches!(parameter.tag(), "" | "keyword"),
        is_object: parameter.child(Role::Type).is_some_and(is_object) || parameter.tag() == "block",
    }
}
