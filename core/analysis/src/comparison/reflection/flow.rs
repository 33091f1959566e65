//! Follows one definition through expressions, variables and calls, whatever their order.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use testaudit_ir::link::Link;
use testaudit_ir::{Flags, Kind, Node, Role};

use super::Reads;
use super::carried::{Carried, Form, Layer};
use super::targets::Targets;
use crate::language::{self, Aspects, Reflection};

/// What code out of sight is taken to read. Layout and comments are left out, or no copy would ever be proven.
const ANY_NAME: Aspects =
    Aspects::NAME.with(Aspects::PARAMETERS).with(Aspects::MEMBERS).with(Aspects::DOCSTRING).with(Aspects::VARIABLES);

/// The code in which a flow starts.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Root<'w> {
    /// Nothing reads what leaves a test.
    Test(Node<'w>),
    /// A hook, fixture or row. What leaves it passes out of sight.
    Context(Node<'w>),
    /// A function of another file. What leaves it is a part of its summary.
    Callee(Node<'w>),
}

impl<'w> Root<'w> {
    pub fn code(self) -> Node<'w> {
        let (Root::Test(code) | Root::Context(code) | Root::Callee(code)) = self;
        code
    }

    /// Whether this is the function that the runner calls, and no value in a row.
    pub fn is_run(self, function: Node<'w>) -> bool {
        function == self.code() && (matches!(self, Root::Test(_)) || function.role() != Role::Element)
    }
}

/// How a value gets into a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Slot {
    Receiver,
    /// By its position among the function's parameters.
    Parameter(usize),
}

/// How a value gets out of a function.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Exit {
    Returned,
    Thrown,
    /// It is put in the object that came in this slot.
    Stored(Slot),
}

/// What a function does with a value in one of its slots.
struct Summary {
    reads: Reads,
    exits: Vec<(Exit, Carried)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Task {
    /// The expression has the value.
    Use,
    /// The object that the expression stands for gets the value as a part.
    Store,
    /// The variable has the value wherever it is read.
    Variable,
    /// The function's receiver has the value.
    Receiver,
    /// The expression throws the value.
    Raise,
    Leave(Exit),
}

pub(super) struct Flow<'l, 'w> {
    pub link: &'l Link<'w>,
    pub table: &'static Reflection,
    pub root: Root<'w>,
    pub reads: Reads,
    pending: Vec<(Task, Node<'w>, Carried)>,
    seen: FxHashSet<(Task, Node<'w>, Carried)>,
    /// The calls through which the value has entered each function.
    callers: FxHashMap<Node<'w>, Vec<Node<'w>>>,
    exits: Vec<(Node<'w>, Exit, Carried)>,
}

impl<'l, 'w> Flow<'l, 'w> {
    pub fn of_definition(link: &'l Link<'w>, root: Root<'w>, definition: Node<'w>) -> Reads {
        let mut flow = Flow::new(link, root);
        if definition.is(Kind::Class) {
            flow.start_in_methods(definition);
        }
        let value = Carried::bare(if definition.is(Kind::Class) { Form::Class } else { Form::Function });
        let decorators = definition.all(Role::Annotation).filter_map(|decorator| decorator.child(Role::Value));
        for decorator in decorators.filter_map(|decorator| link.follow(decorator).function()) {
            flow.enter(decorator, definition, Slot::Parameter(0), &value);
        }
        flow.add(Task::Use, definition, value);
        flow.run().reads
    }

    fn new(link: &'l Link<'w>, root: Root<'w>) -> Self {
        let (reads, pending, seen, callers, exits) = Default::default();
        Flow { link, table: language::of(link).reflection(), root, reads, pending, seen, callers, exits }
    }

    /// Any code that has an object may call any of its methods, also those that it inherits.
    fn start_in_methods(&mut self, class: Node<'w>) {
        let link = self.link;
        for owner in link.classes_of(class) {
            for method in link.frontend().members(link, owner).into_iter().filter(|member| member.is(Kind::Function)) {
                let form = if method.has(Flags::STATIC) { Form::Class } else { Form::Object };
                self.enter(method, class, Slot::Receiver, &Carried::bare(form));
            }
            // A keyword among the bases names code that is given the class as it is made.
            let mut makers = owner.all(Role::Base).filter_map(|base| base.child(Role::Value));
            if let Some(maker) = makers.find(|maker| link.follow(*maker).class().is_some()) {
                self.lose(maker);
            }
        }
    }

    fn run(mut self) -> Summary {
        while let Some((task, node, value)) = self.pending.pop().filter(|_| !self.is_settled()) {
            match task {
                Task::Use => self.follow_use(node, &value),
                Task::Store => self.store(node, &value),
                Task::Variable => self.read_variable(node, &value),
                Task::Receiver => self.read_receiver(node, &value),
                Task::Raise => self.raise(node, &value),
                Task::Leave(exit) => self.leave(node, exit, &value),
            }
        }
        let mut exits = Vec::new();
        for (function, exit, value) in std::mem::take(&mut self.exits) {
            let is_followed = self.callers.contains_key(&function) || is_closure_exit(function, exit);
            match self.root {
                Root::Callee(root) if root == function => exits.push((exit, value)),
                Root::Test(root) if root == function => {}
                Root::Context(root) if root == function => self.lose_value(function, &value),
                _ if is_followed => {}
                _ => self.lose_value(function, &value),
            }
        }
        Summary { reads: self.reads, exits }
    }

    /// Whether every name counts already, so that following the value further would add no name.
    fn is_settled(&self) -> bool {
        self.reads.aspects & ANY_NAME == ANY_NAME
    }

    pub fn targets(&self, site: Node<'w>) -> Arc<Targets> {
        match self.root {
            Root::Test(test) if test.contains(site) => Arc::new(Targets::of(self.link, site)),
            _ => Targets::shared(self.link, site),
        }
    }

    pub fn add(&mut self, task: Task, node: Node<'w>, value: Carried) {
        let limits = self.link.limits();
        if self.seen.len() >= limits.reflection_steps || value.depth() > limits.reflection_layers {
            self.read(Aspects::ALL, node, &value);
        } else if self.seen.insert((task, node, value.clone())) {
            self.pending.push((task, node, value));
        }
    }

    /// Notes that the definition goes where it cannot be followed.
    pub fn lose(&mut self, at: Node<'w>) {
        self.reads.note(ANY_NAME, at);
    }

    pub fn lose_value(&mut self, at: Node<'w>, value: &Carried) {
        self.read(ANY_NAME, at, value);
    }

    pub fn read(&mut self, aspects: Aspects, at: Node<'w>, value: &Carried) {
        // A member is most often a plain field, and the name of a method is a key that already counts.
        let of_method = Aspects::PARAMETERS | Aspects::DOCSTRING | Aspects::SOURCE;
        self.reads.note(if value.form == Form::Method { aspects & of_method } else { aspects }, at);
    }

    /// `call` is a call, or whatever else runs the function.
    pub fn enter(&mut self, function: Node<'w>, call: Node<'w>, slot: Slot, value: &Carried) {
        if self.is_settled() {
            return;
        }
        if !matches!(self.root, Root::Callee(_)) && function.module().id != self.root.code().module().id {
            return self.apply_summary(function, call, slot, value);
        }
        self.fill(function, slot, value);
        let callers = self.callers.entry(function).or_default();
        if !callers.contains(&call) {
            callers.push(call);
            let known: Vec<_> = self.exits.iter().filter(|(left, ..)| *left == function).cloned().collect();
            known.into_iter().for_each(|(_, exit, value)| self.come_back(function, call, exit, value));
        }
    }

    fn apply_summary(&mut self, function: Node<'w>, call: Node<'w>, slot: Slot, value: &Carried) {
        let key = format!("{}#{} {slot:?} {value:?}", function.path(), function.key());
        let summary = self.link.shared(&key, |link| {
            let function = link.node(function.id()).unwrap_or(function);
            let mut flow = Flow::new(link, Root::Callee(function));
            flow.fill(function, slot, value);
            flow.run()
        });
        self.reads.add(summary.reads);
        summary.exits.iter().for_each(|(exit, value)| self.come_back(function, call, *exit, value.clone()));
    }

    fn fill(&mut self, function: Node<'w>, slot: Slot, value: &Carried) {
        match slot {
            Slot::Receiver => self.add(Task::Receiver, function, value.clone()),
            Slot::Parameter(position) => {
                let target = function.all(Role::Parameter).nth(position).and_then(|it| it.child(Role::Target));
                target.into_iter().for_each(|target| self.bind(target, value));
            }
        }
    }

    fn leave(&mut self, function: Node<'w>, exit: Exit, value: &Carried) {
        self.exits.push((function, exit, value.clone()));
        let callers = self.callers.get(&function).cloned().unwrap_or_default();
        callers.into_iter().for_each(|call| self.come_back(function, call, exit, value.clone()));
        if function != self.root.code() && is_closure_exit(function, exit) {
            let layer = if exit == Exit::Thrown { Layer::Thrown } else { Layer::Result };
            self.add(Task::Use, function, value.inside(layer));
        }
    }

    /// Hands what leaves a function to one of its callers.
    fn come_back(&mut self, function: Node<'w>, call: Node<'w>, exit: Exit, value: Carried) {
        match exit {
            // What a class's own methods give may turn up wherever the class is used.
            _ if matches!(call.kind(), Kind::Class | Kind::Function) => self.add(Task::Use, call, value),
            Exit::Returned => self.add(Task::Use, call, value),
            Exit::Thrown => self.add(Task::Raise, call, value),
            Exit::Stored(slot) => self.store_in_argument(function, call, slot, value),
        }
    }

    fn raise(&mut self, at: Node<'w>, value: &Carried) {
        for outer in at.ancestors() {
            if outer.is(Kind::Function) {
                return self.add(Task::Leave(Exit::Thrown), outer, value.clone());
            }
            if outer.is(Kind::Try) && outer.child(Role::Body).is_some_and(|body| body.contains(at)) {
                let targets = outer.all(Role::Element).filter_map(|catch| catch.child(Role::Target));
                targets.for_each(|target| self.bind(target, value));
            }
        }
    }
}

/// Whether the value leaves a function that is itself a value, and so can be followed as a part of that.
fn is_closure_exit(function: Node<'_>, exit: Exit) -> bool {
    !matches!(exit, Exit::Stored(_)) && function.role() != Role::Member && function.enclosing(Kind::Function).is_some()
}
