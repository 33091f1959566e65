//! Calls: what a callee does to its receiver and parameters is done to the operands.

use std::sync::Arc;

use testaudit_ir::link::Definition;
use testaudit_ir::{Flags, Kind, Node, NodeId, Role};

use super::{Walker, unknown};
use crate::effects::heap::{Paths, add, then};
use crate::effects::library::{self, Described};
use crate::effects::sites::Site;
use crate::effects::{Access, Action, Effects, Escape, Path, Root, Step};

/// The operands of a call, once they have run.
#[derive(Default)]
pub(super) struct Operands<'w> {
    pub receiver: Paths,
    /// With a block, which comes last.
    pub arguments: Vec<(Node<'w>, Paths)>,
}

impl Operands<'_> {
    pub fn all(&self) -> Paths {
        let mut all = self.receiver.clone();
        self.arguments.iter().for_each(|(_, paths)| add(&mut all, paths.iter().copied()));
        all
    }
}

/// What the roots of a callee's paths stand for at one call.
struct Frame {
    receiver: Paths,
    parameters: Vec<Paths>,
    home: Path,
    /// The receiver is new, so nothing else can see what is done to it.
    constructs: bool,
}

impl<'w> Walker<'_, 'w> {
    pub(super) fn call(&mut self, call: Node<'w>, home: Path) -> Paths {
        let Some(callee) = call.child(Role::Callee) else { return unknown() };
        let sites = self.sites;
        let site = sites.get(call);
        let is_exact = site.is_some_and(|site| site.is_complete);
        let described = library::describe(self.link, call).filter(|described| !(described.by_name && is_exact));
        let operands = self.operands(call, callee, described);
        call.all(Role::Body).for_each(|class| drop(self.value(class)));
        let mut result =
            described.map(|described| self.described(call, described, &operands, home)).unwrap_or_default();
        if let Some(site) = site.filter(|_| described.is_none_or(|described| described.by_name)) {
            // Which method runs depends on the receiver, though none of them may read it.
            if site.functions.len() > 1 && !call.is(Kind::Construct) {
                self.record(&operands.receiver, Action::Read, callee);
            }
            add(&mut result, self.enter(call, site, &operands, home));
        }
        if described.is_none() {
            self.use_callee(call, callee, site);
            if !is_exact {
                self.unread(call, callee, &operands);
                add(&mut result, [home, Path::new(Root::Unknown)]);
            }
        }
        result
    }

    fn operands(&mut self, call: Node<'w>, callee: Node<'w>, described: Option<Described>) -> Operands<'w> {
        let receiver = match (callee.kind(), callee.child(Role::Object)) {
            (Kind::Member, Some(object)) if described.is_some_and(|it| it.on_receiver) => self.object(object),
            (Kind::Member, _) => self.object_of(callee).unwrap_or_default(),
            (Kind::Name | Kind::This | Kind::Super, _) if self.takes_own_receiver(callee) => {
                vec![self.receiver_at(callee)]
            }
            _ => Paths::new(),
        };
        let given = || call.children().filter(|child| matches!(child.role(), Role::Argument | Role::Block));
        let is_callback = |argument: Node<'w>| described.is_some() && argument.is(Kind::Function);
        let mut operands = Operands { receiver, arguments: Vec::new() };
        for argument in given() {
            operands
                .arguments
                .push((argument, if is_callback(argument) { Paths::new() } else { self.object(argument) }));
        }
        for (position, callback) in given().enumerate().filter(|(_, argument)| is_callback(*argument)) {
            let passed = described.map(|described| self.passed_to_callback(described, &operands)).unwrap_or_default();
            let receiver = operands.receiver.clone();
            // A third parameter is the collection itself.
            operands.arguments[position].1 =
                self.closure(callback, |at| if at < 2 { passed.clone() } else { [&passed[..], &receiver].concat() });
        }
        operands
    }

    /// Whether a callee with no object may be a method of the receiver.
    fn takes_own_receiver(&self, callee: Node<'w>) -> bool {
        match self.link.resolve(callee) {
            Definition::Node(method) => method.is(Kind::Function) && method.owner().is_some(),
            Definition::Unknown => callee.enclosing(Kind::Class).is_some(),
            _ => false,
        }
    }

    /// A callee that is a value may be a closure or a bound method, which changes what it captured.
    fn use_callee(&mut self, call: Node<'w>, callee: Node<'w>, site: Option<&Site>) {
        let is_value = match callee.kind() {
            Kind::Name | Kind::Member => self.link.resolve(callee).node().is_some_and(|it| it.is(Kind::Name)),
            Kind::This | Kind::Super => false,
            _ => call.is(Kind::Call),
        };
        if !is_value {
            return;
        }
        let called = self.value(callee);
        let is_out_of_sight = |function: &NodeId| {
            let Some(function) = self.link.node(*function) else { return true };
            let is_bound = self.link.frontend().owner(self.link, function).is_some() && !function.has(Flags::STATIC);
            (is_bound && !function.has(Flags::CONSTRUCTOR))
                || function.enclosing(Kind::Function).is_some_and(|maker| !maker.contains(call))
        };
        if site.is_none_or(|site| !site.is_complete || site.functions.iter().any(is_out_of_sight)) {
            self.escape(&called, Escape::Unknown, call);
        }
    }

    fn unread(&mut self, call: Node<'w>, callee: Node<'w>, operands: &Operands<'w>) {
        let definition = self.link.type_definition(callee);
        let reason = if definition.external_path().is_some() { Escape::Library } else { Escape::Unknown };
        definition.external_path().into_iter().for_each(|path| self.setting(call, path));
        self.escape(&operands.receiver, reason, call);
        for (argument, paths) in &operands.arguments {
            // A struct is copied where it is passed.
            let is_copied = argument.is(Kind::Name) && self.link.value_of(*argument).tag() == "fields";
            let paths = if is_copied { self.found.heap.step(paths, Step::ANY) } else { paths.clone() };
            self.escape(&paths, reason, call);
        }
    }

    /// A name or member that runs a getter, a setter or a method, or that names a function which may run later.
    pub(super) fn implicit_call(&mut self, node: Node<'w>, object: Option<Paths>, assigned: Paths) -> Paths {
        let sites = self.sites;
        let Some(site) = sites.get(node) else { return Paths::new() };
        let receiver = object.unwrap_or_else(|| vec![self.receiver_at(node)]);
        let home = Path::new(Root::Made(node.id()));
        if site.runs {
            let keys = node.all(Role::Argument).map(|key| (key, Paths::new()));
            let arguments = keys.chain(node.writer().map(|_| (node, assigned))).collect();
            return self.enter(node, site, &Operands { receiver, arguments }, home);
        }
        let results = self.enter(node, site, &Operands { receiver, arguments: Vec::new() }, home.then(Step::ANY));
        self.store(&[home.then(Step::ANY)], &results, node);
        vec![home]
    }

    /// An operator that a class of the repository defines.
    pub(super) fn overloaded(&mut self, operator: Node<'w>, home: Path) -> Paths {
        let mut arguments: Vec<_> = operator.all(Role::Operand).map(|operand| (operand, self.value(operand))).collect();
        let (sites, position) = (self.sites, usize::from(operator.text() == "in"));
        let Some(site) = sites.get(operator).filter(|_| position < arguments.len()) else { return unknown() };
        let (_, receiver) = arguments.remove(position);
        self.enter(operator, site, &Operands { receiver, arguments }, home)
    }

    pub(super) fn enter(&mut self, call: Node<'w>, site: &Site, operands: &Operands<'w>, home: Path) -> Paths {
        let mut result = vec![home];
        self.built.insert(home);
        for callee in site.functions.iter().filter_map(|&callee| self.link.node(callee)) {
            let Some(effects) = self.callees.get(&callee.id()) else { continue };
            self.found.calls.push((call.id(), Arc::clone(effects)));
            let is_spent = self.found.heap.effort > self.budget;
            if is_spent {
                self.give_up_captures(call, effects);
                self.give_up_operands(call, effects, operands);
            } else {
                let frame = self.frame(call, callee, operands, home);
                add(&mut result, self.apply(call, effects, &frame));
            }
            if self.changes_hidden_variable(call, effects) {
                self.escape(&operands.receiver, Escape::Unknown, call);
            }
            self.found.is_partial |= effects.is_partial;
            if is_spent || effects.is_partial {
                self.escape(&operands.all(), Escape::Limit, call);
                add(&mut result, unknown());
            }
        }
        if site.fills_fields {
            for (argument, paths) in &operands.arguments {
                let field = argument.name().filter(|_| argument.is(Kind::Entry)).map_or(Step::ANY, Step::named);
                self.record(paths, Action::Read, *argument);
                self.store(&[home.then(field)], paths, call);
            }
        }
        result
    }

    /// A closure's variables are a part of the object that has it as a method, though no path leads there.
    fn changes_hidden_variable(&self, call: Node<'w>, effects: &Effects) -> bool {
        let is_hidden = |access: &Access| {
            let Root::Variable(variable) = access.path.root else { return false };
            self.link
                .node(variable)
                .and_then(|it| it.enclosing(Kind::Function))
                .is_some_and(|maker| !maker.contains(call))
        };
        effects.relative.iter().any(|access| access.action != Action::Read && is_hidden(access))
    }

    fn frame(&mut self, call: Node<'w>, callee: Node<'w>, operands: &Operands<'w>, home: Path) -> Frame {
        let written = call.child(Role::Callee).map(|written| self.link.type_definition(written));
        let constructs = call.is(Kind::Construct) || written.as_ref().is_some_and(|written| written.class().is_some());
        let mut arguments = &operands.arguments[..];
        let mut receiver = if constructs { vec![home] } else { operands.receiver.clone() };
        // A method that is called on its class takes the receiver as its first argument.
        let is_on_class = || call.receiver().is_some_and(|object| self.link.resolve(object).class().is_some());
        if callee.child(Role::Receiver).is_some()
            && !callee.has(Flags::STATIC)
            && !constructs
            && is_on_class()
            && let Some(((_, first), others)) = arguments.split_first()
        {
            (receiver, arguments) = (first.clone(), others);
        }
        let parameters = if callee.is(Kind::Function) { self.parameters(call, callee, arguments) } else { Vec::new() };
        Frame { receiver, parameters, home, constructs }
    }

    fn parameters(&mut self, call: Node<'w>, callee: Node<'w>, arguments: &[(Node<'w>, Paths)]) -> Vec<Paths> {
        let declared: Vec<_> = callee.all(Role::Parameter).collect();
        let tagged = |tag: &str| declared.iter().position(|parameter| parameter.tag() == tag);
        let (mut filled, mut next) = (vec![Paths::new(); declared.len()], 0);
        let spreads_results = crate::language::of(self.link).semantics().spreads_results && arguments.len() == 1;
        let mut is_shifted = false;
        for (argument, paths) in arguments {
            let mut paths = paths.clone();
            let keyword = argument.name().filter(|_| argument.is(Kind::Entry));
            let is_spread =
                argument.is(Kind::Spread) || (spreads_results && argument.is(Kind::Call) && declared.len() > 1);
            let named = declared.iter().position(|it| keyword.is_some() && it.name() == keyword);
            if named.is_none() && (argument.is(Kind::Entry) || argument.tag() == "keywords") {
                // Keywords that no parameter names arrive as one record.
                let record = Path::new(Root::Made(argument.id()));
                self.store(&[record.then(keyword.map_or(Step::ANY, Step::named))], &paths, call);
                paths.retain(|_| is_spread);
                paths.push(record);
            } else if is_spread && argument.is(Kind::Call) {
                paths = self.found.heap.step(&paths, Step::ANY);
            }
            is_shifted |= is_spread;
            let positions = match named {
                Some(position) => position..position + 1,
                None if argument.role() == Role::Block => tagged("block").map_or(0..0, |block| block..block + 1),
                None if is_shifted || argument.is(Kind::Entry) => next.min(declared.len())..declared.len(),
                None => match tagged("rest").filter(|&rest| rest <= next) {
                    Some(rest) => rest..declared.len(),
                    None => {
                        next += 1;
                        next - 1..next.min(declared.len())
                    }
                },
            };
            if positions.is_empty() {
                self.escape(&paths, Escape::Unknown, call);
            }
            positions.for_each(|position| add(&mut filled[position], paths.iter().copied()));
        }
        filled
    }

    /// Gives the objects that the result may be, other than a new one.
    fn apply(&mut self, call: Node<'w>, effects: &Effects, frame: &Frame) -> Paths {
        let is_unseen =
            |access: &Access| frame.constructs && access.path.root == Root::Receiver && !access.action.escapes();
        for access in effects.relative.iter().filter(|access| !is_unseen(access)) {
            let start = self.start(access.path.root, frame);
            self.substitute(call.id(), access, &start);
        }
        let mut result = Paths::new();
        for store in &effects.stores {
            let start = self.start(store.value.root, frame);
            let value = self.descend(start, &store.value);
            if store.place == Path::new(Root::Result) {
                add(&mut result, value);
            } else {
                let start = self.start(store.place.root, frame);
                let places = self.slots(&start, &store.place);
                self.store(&places, &value, call);
            }
        }
        result
    }

    /// Stands in for [`Self::apply`] on the variables that the callee reaches without being handed them.
    fn give_up_captures(&mut self, call: Node<'w>, effects: &Effects) {
        let is_variable = |path: &Path| matches!(path.root, Root::Variable(_));
        for &access in effects.relative.iter().filter(|access| is_variable(&access.path)) {
            self.add_event(call.id(), access);
        }
        let changed = effects.relative.iter().filter(|access| access.action != Action::Read).map(|access| access.path);
        let reached = changed.chain(effects.stores.iter().map(|store| store.value)).filter(is_variable);
        self.escape(&reached.map(|path| Path::new(path.root)).collect::<Paths>(), Escape::Limit, call);
    }

    /// Stands in for [`Self::apply`] on what the callee is handed. If it writes to any part of that, it may be to any.
    fn give_up_operands(&mut self, call: Node<'w>, effects: &Effects, operands: &Operands<'w>) {
        let is_given = |root| matches!(root, Root::Parameter(_)) || root == Root::Receiver && !call.is(Kind::Construct);
        if effects.relative.iter().any(|access| access.action.writes() && is_given(access.path.root)) {
            let parts: Paths = operands.all().into_iter().map(|path| path.then(Step::ANY)).collect();
            self.record(&parts, Action::Update, call);
        }
    }

    fn start(&mut self, root: Root, frame: &Frame) -> Paths {
        match root {
            Root::Parameter(position) => frame.parameters.get(position).cloned().unwrap_or_default(),
            Root::Receiver => frame.receiver.clone(),
            Root::Result => vec![frame.home],
            _ => self.found.heap.load([Path::new(root)]),
        }
    }

    /// Records a callee's access, whose root stands for `start`.
    pub(super) fn substitute(&mut self, via: NodeId, access: &Access, start: &[Path]) {
        let on_a_place = access.action.writes() || access.action == Action::Escape(Escape::Address);
        let paths =
            if on_a_place { self.slots(start, &access.path) } else { self.descend(start.to_vec(), &access.path) };
        paths.into_iter().for_each(|path| self.add_event(via, Access { path, ..*access }));
    }

    /// The value at the end of a callee's path.
    fn descend(&mut self, start: Paths, path: &Path) -> Paths {
        let value = path.steps().iter().fold(start, |value, &step| self.found.heap.step(&value, step));
        if !path.is_full() {
            return value;
        }
        let all = self.found.heap.reachable(&value);
        self.found.heap.effort += all.len();
        all
    }

    /// The places at the end of a callee's path.
    fn slots(&mut self, start: &[Path], path: &Path) -> Paths {
        let Some((&last, steps)) = path.steps().split_last() else {
            let own = matches!(path.root, Root::Variable(_)).then_some(Path::new(path.root));
            let below = if path.is_full() { self.found.heap.reachable(start) } else { Paths::new() };
            return own.into_iter().chain(below.into_iter().map(|object| then(object, Step::ANY))).collect();
        };
        let object = steps.iter().fold(start.to_vec(), |value, &step| self.found.heap.step(&value, step));
        let mut places: Paths = object.into_iter().map(|object| then(object, last)).collect();
        if path.is_full() {
            let below = self.found.heap.load(places.clone());
            add(&mut places, self.found.heap.reachable(&below).into_iter().map(|object| then(object, Step::ANY)));
        }
        places
    }
}
