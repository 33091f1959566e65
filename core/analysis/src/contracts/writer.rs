//! Writes the contracts that the interpreter reads as facts.

use rustc_hash::FxHashMap;
use testaudit_ir::link::Link;
use testaudit_ir::{Flags, Kind, Module, Node, NodeKey, Place, Role, Span};

use super::{Contracts, DeclaredParameter, EntryKind, FunctionFacts, Guard};
use crate::credentials::Quotation;
use crate::evaluate::{Callee, Contract, EndpointKind, Machine};
use crate::naming::{self, own_name};
use crate::targets::Targets;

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

pub(super) fn summarise_endpoint(
    machine: &mut Machine<'_, '_>,
    position: usize,
    targets: &mut Targets,
) -> FunctionFacts {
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
