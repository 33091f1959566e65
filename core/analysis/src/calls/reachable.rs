//! All the code that may run once some code has started.
//!
//! A method that is called on an object of unknown class is looked for in every class that the reached code
//! constructs or hands on. So the answer holds overrides that no single function has in sight.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};
use testaudit_ir::link::Link;
use testaudit_ir::{Flags, Kind, Node, NodeId, Role, path};

use super::edges::{EdgeKind, OpenCall, edges};
use super::registrations::{Registrations, is_instance_initializer};
use super::{index, objects};
use crate::language::{self, Dispatch};

/// When a piece of code runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Moment {
    /// After the start.
    Now,
    /// Before it, as when a file was loaded. The functions and objects that it made may still be in use.
    Earlier,
}

/// Where a search stops early.
#[derive(Clone, Copy)]
pub struct Horizon<'a> {
    /// The production functions behind which it applies.
    pub applies_to: &'a dyn Fn(NodeId) -> bool,
    /// How many calls away from a test the search goes there.
    pub calls: usize,
    /// The starts that are no part of the test itself, and so lie one call away from it.
    pub surroundings: &'a [NodeId],
}

impl Horizon<'_> {
    pub const NONE: Horizon<'static> = Horizon { applies_to: &|_| false, calls: 0, surroundings: &[] };
}

/// The way by which a search came to some code.
#[derive(Clone, Copy, Default)]
struct Way {
    /// The production functions on it.
    calls: usize,
    has_horizon: bool,
}

#[derive(Default)]
pub struct Reachable<'w> {
    /// Each function, statement or expression, in the order in which they were found.
    pub code: Vec<(Node<'w>, Moment)>,
    /// The functions that run after the start, but that no chain of traced calls leads to from there: callbacks,
    /// overrides out of sight, guesses and implicit calls.
    pub entries: Vec<Node<'w>>,
    /// The search stopped at its horizon.
    pub is_cut: bool,
    /// The search met a limit, so any other code may run too.
    pub is_partial: bool,
}

impl<'w> Reachable<'w> {
    /// A class among the starts is that of their receiver, whose methods run only where they are called.
    pub fn from(
        link: &Link<'w>,
        starts: &[(Node<'w>, Moment)],
        registrations: &Registrations,
        horizon: Horizon<'_>,
    ) -> Self {
        let mut search = Search::new(link, registrations, horizon);
        for &(code, moment) in starts {
            if code.is(Kind::Class) {
                objects::methods_of(link, code).into_iter().for_each(|method| search.offer(method, code));
            } else {
                search.covered.insert(code.id());
                search.reach(code, moment);
            }
        }
        search.run();
        let is_entry = |code: &Node<'w>| code.is(Kind::Function) && !search.covered.contains(&code.id());
        search.reachable.entries = search.reachable.at(Moment::Now).filter(is_entry).collect();
        search.reachable
    }

    /// The code that runs at this moment.
    pub fn at(&self, moment: Moment) -> impl Iterator<Item = Node<'w>> {
        self.code.iter().filter(move |(_, when)| *when == moment).map(|(code, _)| *code)
    }
}

struct Search<'l, 'w> {
    link: &'l Link<'w>,
    dispatch: &'static Dispatch,
    registrations: &'l Registrations,
    horizon: Horizon<'l>,
    reachable: Reachable<'w>,
    pending: VecDeque<(Node<'w>, Moment, Way)>,
    /// The code that is being followed.
    current: Option<(Node<'w>, Moment, Way)>,
    seen: FxHashSet<(NodeId, Moment)>,
    /// The functions that were first reached by a traced call, or are written in one that runs.
    covered: FxHashSet<NodeId>,
    variables: FxHashSet<NodeId>,
    /// The classes that have objects, with when those are built.
    instances: FxHashSet<(NodeId, Moment)>,
    /// The classes that are values themselves.
    classes: FxHashSet<NodeId>,
    /// The methods of the classes that may have objects, by name, each with the class of the object.
    methods: FxHashMap<&'w str, Vec<(Node<'w>, Node<'w>)>>,
    /// The bases of the open calls so far, by name.
    open_calls: FxHashMap<Option<Box<str>>, Vec<Option<NodeId>>>,
    signatures: Vec<(NodeId, Way)>,
}

impl<'l, 'w> Search<'l, 'w> {
    fn new(link: &'l Link<'w>, registrations: &'l Registrations, horizon: Horizon<'l>) -> Self {
        Search {
            link,
            dispatch: language::of(link).dispatch_rules(),
            registrations,
            horizon,
            current: None,
            reachable: Reachable::default(),
            covered: FxHashSet::default(),
            pending: VecDeque::new(),
            seen: FxHashSet::default(),
            variables: FxHashSet::default(),
            instances: FxHashSet::default(),
            classes: FxHashSet::default(),
            methods: FxHashMap::default(),
            open_calls: FxHashMap::default(),
            signatures: Vec::new(),
        }
    }

    fn run(&mut self) {
        let mut searched = 0;
        loop {
            while let Some((code, moment, way)) = self.pending.pop_front() {
                self.current = Some((code, moment, way));
                self.follow(code, moment);
            }
            let Some(&(signature, way)) = self.signatures.get(searched) else { return };
            searched += 1;
            if let Some(signature) = self.link.node(signature) {
                self.current = Some((signature, Moment::Now, way));
                self.find_implementations(signature);
            }
        }
    }

    fn reach(&mut self, code: Node<'w>, moment: Moment) {
        self.reach_by(1, code, moment);
    }

    /// A function that only may be the one that is called lies farther away than one that is traced.
    fn guess(&mut self, function: Node<'w>, moment: Moment) {
        self.reach_by(2, function, moment);
    }

    fn reach_by(&mut self, calls: usize, code: Node<'w>, moment: Moment) {
        if self.seen.contains(&(code.id(), moment)) {
            return;
        }
        let way = self.way_to(code, calls);
        if way.has_horizon && way.calls > self.horizon.calls {
            self.reachable.is_cut = true;
        } else if self.reachable.code.len() >= self.link.limits().reachable_code {
            self.reachable.is_partial = true;
        } else {
            self.seen.insert((code.id(), moment));
            self.reachable.code.push((code, moment));
            self.pending.push_back((code, moment, way));
        }
    }

    fn way_to(&self, code: Node<'w>, calls: usize) -> Way {
        let Some((from, moment, way)) = self.current else {
            return Way { calls: self.horizon.surroundings.contains(&code.id()).into(), has_horizon: false };
        };
        // To move code into a private helper does not move it away.
        let is_helper = calls == 1 && is_private(code) && code.module().id == from.module().id;
        let is_part = moment == Moment::Now && from.is(Kind::Function) && (from.contains(code) || is_helper);
        if !code.is(Kind::Function) || is_part || self.link.is_test_code(code) {
            return way;
        }
        Way { calls: way.calls + calls, has_horizon: way.has_horizon || (self.horizon.applies_to)(code.id()) }
    }

    fn follow(&mut self, code: Node<'w>, moment: Moment) {
        let edges = edges(self.link, code);
        self.reachable.is_partial |= edges.is_partial;
        for edge in &edges.edges {
            let Some(to) = self.link.node(edge.to) else { continue };
            let is_direct = edge.kind == EdgeKind::Call || edge.kind == EdgeKind::Value && code.contains(to);
            if is_direct && moment == Moment::Now && code.is(Kind::Function) && !self.seen.contains(&(edge.to, moment))
            {
                self.covered.insert(edge.to);
            }
            match edge.kind {
                EdgeKind::Call => self.reach(to, moment),
                EdgeKind::Guess => self.guess(to, moment),
                // A decorator has run by now, and only what it made is left.
                EdgeKind::Value if code.is(Kind::Annotation) && !code.contains(to) => self.reach(to, Moment::Earlier),
                EdgeKind::Value if moment == Moment::Earlier => self.guess(to, Moment::Now),
                EdgeKind::Value => self.reach(to, Moment::Now),
                EdgeKind::Decorator => self.reach(to, Moment::Earlier),
                EdgeKind::Instance => self.add_instance(to, moment),
                EdgeKind::Class => self.add_class(to),
                EdgeKind::Variable => self.add_variable(to, moment),
                EdgeKind::Signature
                    if moment == Moment::Earlier || self.signatures.iter().any(|(it, _)| *it == edge.to) => {}
                EdgeKind::Signature => self.signatures.extend(self.current.map(|(.., way)| (edge.to, way))),
            }
        }
        if moment == Moment::Now {
            edges.open_calls.iter().for_each(|call| self.add_open_call(call));
        }
    }

    /// Whatever gave the variable its value, or put something in it, made functions and objects that may now be used.
    fn add_variable(&mut self, variable: Node<'w>, moment: Moment) {
        if !self.variables.insert(variable.id()) {
            return;
        }
        if !variable.is(Kind::Name) {
            return self.reach(variable, if variable.is(Kind::Function) { Moment::Now } else { Moment::Earlier });
        }
        let is_reached = |seen: &FxHashSet<_>, function: Node<'w>| {
            [Moment::Now, Moment::Earlier].iter().any(|&when| seen.contains(&(function.id(), when)))
        };
        let writers = variable.writes().chain([variable]).filter_map(Node::writer);
        for writer in writers.filter(|writer| writer.is(Kind::Assign) && writer.child(Role::Value).is_some()) {
            if !writer.enclosing(Kind::Function).is_some_and(|function| is_reached(&self.seen, function)) {
                self.reach(writer, if is_instance_initializer(writer) { moment } else { Moment::Earlier });
            }
        }
        let link = self.link;
        let is_constant = variable.only_value().is_some_and(|value| value.kind().is_literal())
            && variable.writer().is_some_and(|it| it.has(Flags::FINAL));
        if is_constant
            || variable.enclosing(Kind::Function).is_some()
            || link.frontend().is_test_file(link, variable.path())
        {
            return;
        }
        let at_home = Registrations::of_module(link, variable.module());
        let all = [self.registrations.for_variable(variable), at_home.for_variable(variable)].concat();
        all.into_iter().filter_map(|code| link.node(code)).for_each(|code| self.add_registration(code));
    }

    fn add_registration(&mut self, code: Node<'w>) {
        self.reach(code, Moment::Earlier);
        match code.parent().filter(|_| code.is(Kind::Annotation)) {
            Some(class) if class.is(Kind::Class) => {
                self.add_class(class);
                self.add_instance(class, Moment::Now);
            }
            Some(function) if function.is(Kind::Function) => self.reach(function, Moment::Now),
            _ => {}
        }
    }

    fn add_class(&mut self, class: Node<'w>) {
        if self.classes.insert(class.id()) && !self.dispatch.nominal_types {
            let methods = objects::methods_of(self.link, class).into_iter().filter(|method| method.has(Flags::STATIC));
            methods.for_each(|method| self.add_method(method, class, objects::is_implicit(self.link, method)));
        }
    }

    fn add_instance(&mut self, class: Node<'w>, moment: Moment) {
        let is_known = [Moment::Now, Moment::Earlier].iter().any(|&when| self.instances.contains(&(class.id(), when)));
        if !self.instances.insert((class.id(), moment)) {
            return;
        }

        let link = self.link;
        let decorators = link.classes_of(class).into_iter().flat_map(|owner| owner.all(Role::Annotation));
        decorators.chain(objects::declarations(link, class)).for_each(|code| self.reach(code, Moment::Earlier));
        objects::implied_code(link, class).into_iter().for_each(|code| self.reach(code, moment));
        if !is_known {
            for (method, is_called_by_library) in objects::instance_methods(link, class) {
                self.add_method(method, class, is_called_by_library);
            }
        }
    }

    fn add_method(&mut self, method: Node<'w>, class: Node<'w>, is_called_by_library: bool) {
        let keys = [method.name().map(Box::from), None];
        let mut bases = keys.iter().filter_map(|key| self.open_calls.get(key)).flatten();
        if is_called_by_library || bases.any(|&base| self.answers(class, base)) {
            self.guess(method, Moment::Now);
        } else {
            self.offer(method, class);
        }
    }

    /// Lets later open calls find a method.
    fn offer(&mut self, method: Node<'w>, class: Node<'w>) {
        self.methods.entry(method.name().unwrap_or_default()).or_default().push((method, class));
    }

    fn answers(&self, class: Node<'w>, base: Option<NodeId>) -> bool {
        base.is_none_or(|base| self.link.classes_of(class).iter().any(|known| known.id() == base))
    }

    fn add_open_call(&mut self, call: &OpenCall) {
        let bases = self.open_calls.entry(call.name.clone()).or_default();
        if bases.contains(&call.base) {
            return;
        }
        bases.push(call.base);
        let mut methods: Vec<_> = match &call.name {
            Some(name) => self.methods.get(&**name).cloned().unwrap_or_default(),
            None => self.methods.values().flatten().copied().collect(),
        };
        methods.sort_by_key(|(method, _)| method.id());
        methods.retain(|&(_, class)| self.answers(class, call.base));
        methods.into_iter().for_each(|(method, _)| self.guess(method, Moment::Now));
    }

    /// A library may supply the object behind an interface, from a class that no reached code names.
    fn find_implementations(&mut self, signature: Node<'w>) {
        let link = self.link;
        let (Some(name), Some(base)) = (signature.name(), link.frontend().owner(link, signature)) else { return };
        let has_objects = |&(class, _): &(NodeId, Moment)| {
            link.node(class).is_some_and(|class| {
                class != base
                    && link.class_member(class, name).is_some_and(|method| method.child(Role::Body).is_some())
                    && self.answers(class, Some(base.id()))
            })
        };
        if !self.dispatch.nominal_types || self.instances.iter().any(has_objects) {
            return;
        }
        let (project, extension) = (link.project_of(base.path()), path::extension(base.path()));
        let found = link.shared(base.id(), |link| {
            let files = link.files_containing(&project, extension, &[base.name().unwrap_or(name)]).into_iter();
            Mentioners(files.filter(|file| !link.frontend().is_test_code(link, file)).map(str::to_owned).collect())
        });
        let modules = found.0.iter().filter_map(|file| link.module(file));
        for method in modules.flat_map(|module| index::methods_in(link, module, name)) {
            if link.frontend().owner(link, method).is_some_and(|class| self.answers(class, Some(base.id()))) {
                self.guess(method, Moment::Now);
            }
        }
    }
}

/// Whether only its own class or file can call a function.
pub fn is_private(function: Node<'_>) -> bool {
    let is_exported = || std::iter::once(function).chain(function.parent()).any(|it| it.has(Flags::EXPORTED));
    function.has(Flags::INTERNAL) || function.owner().is_none() && !is_exported()
}

/// The production files whose text holds the name of a class.
struct Mentioners(Vec<String>);
