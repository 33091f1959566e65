//! The one walk over code that finds its accesses. The order of statements and the choice of branches do not count:
//! the walk repeats until no store is new. A nested function counts as run where it is written.

mod calls;
mod checks;
mod places;
mod rows;
mod statements;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use testaudit_ir::link::Link;
use testaudit_ir::{Flags, Kind, Node, NodeId, Role};

use super::heap::{Heap, Paths, add};
use super::nature::{is_address, is_immutable_type};
use super::sites::{Sites, initializers};
use super::{Access, Action, Effects, Escape, Path, Root, Step, is_memoised, library};

/// An access, with the node of the walked code through which it happens: its own, or a call.
#[derive(Clone, Copy, Debug)]
pub struct Event {
    pub via: NodeId,
    pub access: Access,
}

/// All that a walk finds.
#[derive(Default)]
pub(super) struct Found {
    pub heap: Heap,
    pub events: Vec<Event>,
    /// Each call, with the effects of its callee. Those on lasting state are not among the events.
    pub calls: Vec<(NodeId, Arc<Effects>)>,
    /// The last pass found no new store.
    pub is_settled: bool,
    pub is_partial: bool,
}

pub(super) type Callees = FxHashMap<NodeId, Arc<Effects>>;

pub(super) fn walk<'w>(link: &Link<'w>, code: Node<'w>, sites: &Sites, callees: &Callees) -> Found {
    let mut walker = Walker {
        link,
        code,
        sites,
        callees,
        is_test_code: link.is_test_code(code),
        result: Path::new(Root::Result),
        built: FxHashSet::default(),
        budget: link.limits().effect_steps_per_node.saturating_mul(code.size()),
        found: Found { heap: Heap::new(link.limits()), ..Found::default() },
    };
    walker.found.is_settled = (0..link.limits().effect_passes.max(1)).any(|_| walker.pass());
    walker.found.is_partial |= !walker.found.is_settled || code.has(Flags::DAMAGED);
    walker.follow_lasting_aliases();
    walker.let_go(code);
    walker.spread_escapes();
    walker.found
}

struct Walker<'a, 'w> {
    link: &'a Link<'w>,
    code: Node<'w>,
    sites: &'a Sites,
    callees: &'a Callees,
    is_test_code: bool,
    /// Where the function that is being walked puts what it gives.
    result: Path,
    /// The objects that the repository's own code gave, which need not be built-in collections.
    built: FxHashSet<Path>,
    /// The effort past which callees are no longer substituted, and all that they are given escapes.
    budget: usize,
    found: Found,
}

impl<'w> Walker<'_, 'w> {
    /// Whether this pass saw every store in time.
    fn pass(&mut self) -> bool {
        self.found.events.clear();
        self.found.calls.clear();
        match self.code.kind() {
            Kind::Function => self.own_function(),
            Kind::Class => initializers(self.code).for_each(|member| drop(self.value(member))),
            _ => drop(self.value(self.code)),
        }
        self.let_go(self.code);
        !self.found.heap.end_pass()
    }

    fn own_function(&mut self) {
        let function = self.code;
        if is_memoised(self.link, function) {
            let receiver = Path::new(Root::Receiver).then(Step::named(function.name().unwrap_or_default()));
            let is_per_object = function.has(Flags::GETTER) && !function.has(Flags::STATIC);
            let memory = [if is_per_object { receiver } else { Path::of_variable(function).then(Step::ANY) }];
            self.record(&memory, Action::Read, function);
            self.record(&memory, Action::Update, function);
            self.store(&[self.result], &memory, function);
        }
        self.body(function, |position| vec![Path::new(Root::Parameter(position))]);
    }

    /// A function written within the code. It holds its results as a collection holds its elements.
    fn closure(&mut self, function: Node<'w>, arguments: impl Fn(usize) -> Paths) -> Paths {
        let own = Path::of_variable(function);
        let outer = std::mem::replace(&mut self.result, own.then(Step::ANY));
        self.body(function, arguments);
        self.result = outer;
        vec![own]
    }

    fn body(&mut self, function: Node<'w>, arguments: impl Fn(usize) -> Paths) {
        if let Some(name) = function.child(Role::Receiver).and_then(|receiver| receiver.child(Role::Target)) {
            self.bind(name, &[self.receiver_at(name)]);
        }
        for (position, parameter) in function.all(Role::Parameter).enumerate() {
            self.parameter(parameter, arguments(position));
        }
        let Some(body) = function.child(Role::Body) else { return };
        if body.is(Kind::Block) && !function.has(Flags::RETURNS_LAST) {
            self.value(body);
        } else {
            self.give(body);
        }
    }

    fn parameter(&mut self, parameter: Node<'w>, mut given: Paths) {
        let Some(target) = parameter.child(Role::Target) else { return };
        if parameter.tag() == "rest" {
            let list = Path::new(Root::Made(parameter.id()));
            self.store(&[list.then(Step::ANY)], &given, parameter);
            given = vec![list];
        } else if parameter.child(Role::Type).is_some_and(|written| is_immutable_type(self.link, written)) {
            return self.record(&given, Action::Read, target);
        }
        if let Some(default) = parameter.child(Role::Value) {
            // A default that is built with the function is one object for all its calls.
            let home = default.has(Flags::OUTSIDE).then(|| Path::of_variable(default));
            add(&mut given, self.value_at(default, home));
        }
        self.bind(target, &given);
    }

    fn give(&mut self, value: Node<'w>) {
        let paths = self.value_at(value, Some(self.result));
        let function = value.enclosing(Kind::Function);
        let mut types = function.into_iter().flat_map(|function| function.all(Role::Type)).peekable();
        if types.peek().is_none() || !types.all(|written| is_immutable_type(self.link, written)) {
            self.store(&[self.result], &paths, value);
        }
    }

    fn value(&mut self, node: Node<'w>) -> Paths {
        self.value_at(node, None)
    }

    /// Runs a node and reads its value. An object that it makes is named `home`, where it is about to be stored.
    fn value_at(&mut self, node: Node<'w>, home: Option<Path>) -> Paths {
        let paths = self.run(node, home);
        let paths = self.found.heap.bounded(paths);
        self.let_go(node);
        paths
    }

    /// What the heap had no room for escapes.
    fn let_go(&mut self, node: Node<'w>) {
        let given_up = std::mem::take(&mut self.found.heap.given_up);
        self.escape(&given_up, Escape::Limit, node);
    }

    fn run(&mut self, node: Node<'w>, home: Option<Path>) -> Paths {
        let made = || home.unwrap_or(Path::new(Root::Made(node.id())));
        match node.kind() {
            kind if kind.is_literal() => Paths::new(),
            Kind::Doc | Kind::Pragma | Kind::Token | Kind::Jump | Kind::Annotation | Kind::Imported => Paths::new(),
            Kind::Call | Kind::Member | Kind::With if self.is_check(node) => self.check(node),
            Kind::Name | Kind::Member | Kind::Index | Kind::This | Kind::Super => {
                let paths = self.object(node);
                self.record(&paths, Action::Read, node);
                paths
            }
            Kind::Construct if node.tag() == "fields" => self.literal(node, made()),
            Kind::Call | Kind::Construct => self.call(node, made()),
            Kind::Collection | Kind::Record => self.literal(node, made()),
            Kind::Operator => self.operator(node, made()),
            Kind::Assign => self.assignment(node),
            Kind::Function => self.closure(node, |_| unknown()),
            Kind::Spread => {
                let whole = node.child(Role::Value).map(|whole| self.value(whole)).unwrap_or_default();
                self.elements(&whole, node)
            }
            Kind::Entry => self.parts(node, &[Role::Value], home),
            Kind::Block | Kind::Module => {
                let last = node.children().last();
                node.children()
                    .map(|it| self.value_at(it, home.filter(|_| Some(it) == last)))
                    .last()
                    .unwrap_or_default()
            }
            Kind::Import => Paths::new(),
            _ => self.statement(node, home),
        }
    }

    fn literal(&mut self, literal: Node<'w>, home: Path) -> Paths {
        for part in literal.children().filter(|part| matches!(part.role(), Role::Element | Role::Argument)) {
            let key = part.name().filter(|_| part.is(Kind::Entry) && !literal.is(Kind::Collection));
            let place = home.then(key.map_or(Step::ANY, Step::named));
            let paths = self.value_at(part, Some(place));
            self.store(&[place], &paths, part);
        }
        vec![home]
    }

    fn operator(&mut self, node: Node<'w>, home: Path) -> Paths {
        let Some(first) = node.child(Role::Operand) else { return Paths::new() };
        let is_unary = node.all(Role::Operand).count() == 1;
        match node.text() {
            "++" | "--" => self.update(first, node),
            "&" if is_address(node) && matches!(first.kind(), Kind::Name | Kind::Member | Kind::Index) => {
                let places = self.places(first);
                self.escape(&places, Escape::Address, node);
                return self.found.heap.load(places);
            }
            "&" | "*" if is_unary => return self.value_at(first, Some(home)),
            "as" | "!!" | "await" | "||" | "&&" | "??" => return self.parts(node, &[Role::Operand], Some(home)),
            _ if self.sites.get(node).is_some() => return self.overloaded(node, home),
            _ => match library::describe(self.link, node) {
                Some(described) => return self.described_syntax(node, described, home),
                None => {
                    let operands = self.parts(node, &[Role::Operand], None);
                    // A test of a type may name the value anew.
                    node.all(Role::Extra).for_each(|pattern| self.pattern(pattern, &operands));
                }
            },
        }
        Paths::new()
    }

    fn pattern(&mut self, pattern: Node<'w>, subject: &[Path]) {
        match pattern.kind() {
            Kind::Parameter => self.parameter(pattern, subject.to_vec()),
            Kind::Other => self.escape(subject, Escape::Unknown, pattern),
            _ => {}
        }
    }

    /// Looping over a value only reads it if it is a built-in collection.
    fn elements(&mut self, whole: &[Path], node: Node<'w>) -> Paths {
        self.record_by_name(whole, Action::Read, node, true);
        self.found.heap.step(whole, Step::ANY)
    }

    fn record(&mut self, paths: &[Path], action: Action, node: Node<'w>) {
        self.record_by_name(paths, action, node, false);
    }

    fn record_by_name(&mut self, paths: &[Path], action: Action, node: Node<'w>, by_name: bool) {
        for &path in paths {
            self.add_event(node.id(), Access { path, action, node: node.id(), by_name });
        }
    }

    fn add_event(&mut self, via: NodeId, access: Access) {
        let access = access.at(access.path);
        self.found.heap.effort += 1;
        if access.path.root != Root::Unknown {
            self.found.events.push(Event { via, access });
        }
    }

    fn escape(&mut self, paths: &[Path], reason: Escape, node: Node<'w>) {
        self.record(paths, Action::Escape(reason), node);
    }

    fn store(&mut self, places: &[Path], value: &[Path], node: Node<'w>) {
        for &place in places {
            if matches!(place.root, Root::Unknown | Root::Library(_) | Root::Resource(_)) {
                self.escape(value, Escape::Unknown, node);
                continue;
            }
            value.iter().for_each(|&path| self.found.heap.store(place, path));
        }
    }

    /// A callee's access to a lasting variable reaches whatever this code puts there.
    fn follow_lasting_aliases(&mut self) {
        let mut seen = FxHashSet::default();
        for (via, effects) in
            self.found.calls.clone().into_iter().filter(|(_, effects)| seen.insert(Arc::as_ptr(&effects.lasting)))
        {
            for access in effects.lasting.iter() {
                if !self.found.heap.stores_at(access.path.root).is_empty() {
                    let variable = self.found.heap.load([Path::new(access.path.root)]);
                    self.substitute(via, access, &variable);
                }
            }
        }
    }

    /// What an object holds escapes with it. A method that was only known by its name may be the object's own.
    fn spread_escapes(&mut self) {
        let mut reachable: FxHashMap<Path, Paths> = FxHashMap::default();
        for position in 0..self.found.events.len() {
            let Event { via, access } = self.found.events[position];
            let is_built =
                |length| self.built.contains(&Path::new(access.path.root).extended(&access.path.steps()[..length]));
            let action = match access.action {
                Action::Escape(Escape::Address) => continue,
                Action::Escape(_) => access.action,
                Action::Read if access.by_name && (0..=access.path.steps().len()).any(is_built) => {
                    Action::Escape(Escape::Unknown)
                }
                _ => continue,
            };
            let held = reachable.entry(access.path).or_insert_with(|| self.found.heap.reachable(&[access.path]));
            for &path in &held[1..] {
                self.add_event(via, Access { path, action, by_name: false, ..access });
            }
        }
    }
}

fn unknown() -> Paths {
    vec![Path::new(Root::Unknown)]
}
