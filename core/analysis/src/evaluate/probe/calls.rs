//! Calls in a probe: which functions are followed, and what is noted of the others.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use testaudit_ir::{Kind, Node, NodeId, Role};

use super::writes::Exit;
use super::{Event, Step};
use crate::evaluate::assign::put;
use crate::evaluate::failures::is_error_type;
use crate::evaluate::machine::{Flow, Purpose};
use crate::evaluate::value::Closure;
use crate::evaluate::{Arguments, Builtin, Data, Machine, Nature, Value, collections};

/// What the probes of one file have learnt of the code.
#[derive(Default)]
pub(super) struct KnownCode<'w> {
    rejections: FxHashMap<NodeId, bool>,
    shapes: FxHashMap<NodeId, Shape>,
    /// What the name of each decorated function stands for.
    pub decorated: FxHashMap<NodeId, Value<'w>>,
    /// The functions, as written, that were given to their decorators.
    pub undecorated: FxHashMap<usize, Rc<Closure<'w>>>,
    /// How often a call of each function has used half the steps of an act.
    overruns: FxHashMap<NodeId, usize>,
    /// The steps that those calls took.
    blamed_steps: usize,
    /// The steps of the calls that stood under a condition which is not known.
    open_steps: usize,
    /// The functions that production code has made in this test, and that have not run.
    pub unused: FxHashSet<Node<'w>>,
    /// The functions whose variables are being released. One may name itself.
    pub released: FxHashSet<NodeId>,
}

/// What keeps a function from running like a plain one.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    has_unread_jumps: bool,
    is_generator: bool,
    recovers: bool,
    /// A library's decorator may change its arguments and its result.
    is_wrapped: bool,
    pub has_own_decorator: bool,
}

impl<'w> Machine<'_, 'w> {
    pub(super) fn is_rejection(&mut self, site: Node<'w>) -> bool {
        let (link, rejects) = (self.link, self.probe.rejects);
        let judge = || !link.is_test_code(site) && rejects.is_some_and(|rejects| rejects(link, site));
        *self.probe.code.rejections.entry(site.id()).or_insert_with(judge)
    }

    /// Calls a function of the repository, be it test code or production code.
    pub(in crate::evaluate) fn probe_call(
        &mut self,
        closure: &Closure<'w>,
        arguments: Arguments<'w>,
        node: Node<'w>,
    ) -> Value<'w> {
        if self.flow == Flow::Throw {
            return Value::unknown();
        }
        if let Some(mock) = self.replaced_method(closure) {
            return self.call(&mock, arguments, node);
        }
        let is_act = self.is_test_code(node) && !self.is_test_code(closure.function);
        if !is_act {
            return self.behind(Step::Call(node), |machine| machine.follow_or_enter(closure, arguments, node));
        }
        self.act(node, |machine| machine.follow_or_enter(closure, arguments, node))
    }

    /// Runs production code for the test, on a share of the test's steps.
    pub(super) fn act<T>(&mut self, site: Node<'w>, work: impl FnOnce(&mut Self) -> T) -> T {
        let earlier = *self.probe.found.acts.entry(site).and_modify(|count| *count += 1).or_insert(1) - 1;
        let share = self.steps_left.saturating_sub(self.limits.steps_per_act).max(self.limits.steps_per_probe / 4);
        let outer = self.probe.act_ends_at;
        self.probe.act_ends_at = outer.max(share);
        let result = self.behind(Step::Act(site, earlier), work);
        self.probe.act_ends_at = outer;
        if self.flow == Flow::Throw && self.path.is_empty() {
            self.probe.found.raised_at.insert(site);
        }
        result
    }

    pub(in crate::evaluate) fn can_afford_probing(&self) -> bool {
        self.steps_left > self.probe.act_ends_at.max(self.limits.steps_per_probe / 8)
    }

    fn follow_or_enter(&mut self, closure: &Closure<'w>, arguments: Arguments<'w>, node: Node<'w>) -> Value<'w> {
        let (function, shape) = (closure.function, self.shape_of_function(closure.function));
        self.probe.code.unused.remove(&function);
        if shape.has_unread_jumps || !self.is_worth_following(function) {
            if !shape.has_unread_jumps {
                self.note_limit();
            }
            self.note(Event::Enters { function, caller: self.probe.caller });
            self.release(arguments.values().chain(&closure.this));
            self.release_captured(closure);
            self.take_risk();
            return self.typed_result(function, Value::unknown());
        }
        if !self.is_test_code(function) {
            self.note(Event::Runs(function));
        }
        let is_pending = function.tag().contains("async") && !is_awaited(node);
        let run = |machine: &mut Self| machine.until(Exit::Return, |machine| machine.run_probed(closure, &arguments));
        let holds_throws = is_pending || shape.recovers || shape.is_generator || shape.is_wrapped;
        let result =
            self.metered(function, |machine| if holds_throws { machine.holding_throws(run) } else { run(machine) });
        if shape.is_generator || shape.recovers || shape.is_wrapped {
            self.release([&result]);
            return self.typed_result(function, Value::unknown());
        }
        result
    }

    /// Counts a costly call against the innermost function that makes it so, which lets later tests follow its callers.
    fn metered(&mut self, function: Node<'w>, work: impl FnOnce(&mut Self) -> Value<'w>) -> Value<'w> {
        let (steps, blamed, open) = (self.steps_left, self.probe.code.blamed_steps, self.probe.code.open_steps);
        let result = work(self);
        if self.is_test_code(function) {
            return result;
        }
        let spent = steps.saturating_sub(self.steps_left);
        if self.uncertain > 0 {
            self.probe.code.open_steps = open + spent;
        }
        let own = spent.saturating_sub(self.probe.code.blamed_steps - blamed);
        if 2 * own > self.limits.steps_per_act {
            *self.probe.code.overruns.entry(function.id()).or_default() += 1;
            self.probe.code.blamed_steps += own;
        }
        result
    }

    fn is_worth_following(&self, function: Node<'w>) -> bool {
        let running = self.stack.iter().filter(|activation| self.frames[activation.frame].function == function);
        let is_deep = self.stack.len() + 1 >= self.limits.helper_depth || running.count() > self.limits.recursions;
        let overruns = self.probe.code.overruns.get(&function.id()).copied().unwrap_or_default();
        let is_hopeless = overruns >= self.limits.overruns
            || self.uncertain > self.limits.open_conditions
            || self.uncertain > 0 && self.probe.code.open_steps > self.limits.open_steps_per_file;
        !is_deep && (self.is_test_code(function) || self.can_afford_probing() && !is_hopeless)
    }

    fn run_probed(&mut self, closure: &Closure<'w>, arguments: &Arguments<'w>) -> Value<'w> {
        let function = closure.function;
        let this = closure.this.clone().map(|this| self.as_passed_to(function.child(Role::Receiver), this));
        let closure = Closure { function, frame: closure.frame, this, bound: Arguments::default() };
        let results = self.results_with(&closure, Purpose::Plain, arguments.block.clone(), |machine| {
            let values = machine.bind(function, arguments);
            for (parameter, value) in function.all(Role::Parameter).zip(values) {
                let value = machine.as_passed_to(Some(parameter), value);
                machine.assign(parameter, value);
                machine.store_declared_field(parameter);
            }
        });
        let result = match function.all(Role::Type).count() {
            0 | 1 => results.into_iter().map(|(_, value)| value).reduce(|one, other| self.join(&one, &other)),
            _ => Some(self.merged(results)),
        };
        let result = result.unwrap_or_default();
        if matches!(result.data, Data::Unknown(_)) { self.typed_result(function, result) } else { result }
    }

    /// A struct that is passed by value is a copy.
    fn as_passed_to(&mut self, parameter: Option<Node<'w>>, value: Value<'w>) -> Value<'w> {
        let is_struct =
            matches!(&value.data, Data::Object(object) if object.class.is_some_and(|it| it.tag() == "struct"));
        let written = parameter.filter(|_| is_struct).and_then(|parameter| parameter.child(Role::Type));
        match written.and_then(|written| self.link.follow(written).class()) {
            Some(class) if class.tag() == "struct" => self.fresh(collections::copy(&value)),
            _ => value,
        }
    }

    pub(super) fn shape_of_function(&mut self, function: Node<'w>) -> Shape {
        if let Some(shape) = self.probe.code.shapes.get(&function.id()) {
            return *shape;
        }
        let own = || function.pruned(move |node| node != function && node.is(Kind::Function));
        let is_unread_jump = |node: Node<'w>| match node.kind() {
            Kind::Jump => node.child(Role::Extra).is_some() || !matches!(node.text(), "break" | "continue"),
            Kind::Other => self.words.jumps.contains(&node.tag()),
            kind => kind == Kind::Error,
        };
        let decorators: Vec<_> = self.decorators(function).collect();
        let shape = Shape {
            has_unread_jumps: own().any(is_unread_jump),
            is_generator: own().any(|node| node.is(Kind::Yield)),
            recovers: self.recovers(function),
            is_wrapped: decorators.iter().any(|(_, is_own)| !is_own),
            has_own_decorator: decorators.iter().any(|(_, is_own)| *is_own),
        };
        *self.probe.code.shapes.entry(function.id()).or_insert(shape)
    }

    /// Whether a call that the function defers stops its throws.
    pub(crate) fn recovers(&self, function: Node<'w>) -> bool {
        let is_recovery = |call: Node<'w>| self.builtin_called(call) == Some(Builtin::Caught);
        let mut deferred = function.statements().filter(|statement| statement.is(Kind::Defer));
        deferred.any(|statement| statement.subtree().any(is_recovery))
    }

    /// What a call does, where it names a library's function.
    pub(crate) fn builtin_called(&self, call: Node<'w>) -> Option<Builtin> {
        let callee = call.child(Role::Callee)?;
        match self.link.follow(callee) {
            testaudit_ir::link::Definition::External(path) => {
                self.vocabulary.function(&path).or_else(|| self.vocabulary.computations().function(&path))
            }
            _ => None,
        }
    }

    pub(crate) fn method_builtin(&self, name: &str) -> Option<Builtin> {
        self.vocabulary.method(name)
    }

    pub(crate) fn reads_fields_by_calls(&self) -> bool {
        self.semantics.calls_read_fields
    }

    pub(super) fn made_closure(&mut self, function: Node<'w>) -> Value<'w> {
        if function.role() != Role::Block && !self.probe.found.events.contains(&Event::Runs(function)) {
            self.probe.code.unused.extend((!self.is_test_code(function)).then_some(function));
        }
        self.closure(function, None)
    }

    /// Builds an object. Where a library does that, the fields that are given by name are still known.
    pub(in crate::evaluate) fn probe_construction(
        &mut self,
        class: Node<'w>,
        constructor: Option<Node<'w>>,
        arguments: Arguments<'w>,
        node: Node<'w>,
    ) -> Value<'w> {
        let class_value = Data::Class(class).into();
        if let Some(mock) = self.words.constructing_method.and_then(|name| self.replaced_member(&class_value, name))
            && !self.probe.mocks.is_answering(&mock)
        {
            return self.call(&mock, arguments, node);
        }
        if constructor.and_then(Node::name).is_some_and(|name| self.replaced_member(&class_value, name).is_some()) {
            return self.fresh(Value::instance(class));
        }
        self.note(Event::Builds(class));
        let given = if constructor.is_some() { Vec::new() } else { self.fields_from(class, None, &arguments) };
        let is_foreign = self.link.lineage(class).iter().any(|base| base.class().is_none());
        let is_error = is_error_type(self.link, &class_value);
        if crate::calls::is_driven(self.link, class) || self.vocabulary.validates_when_constructed(self.link, class) {
            self.note(Event::Escapes(class));
        }
        if !is_error && self.is_built_as_written(class, constructor, given.len(), arguments.values().count()) {
            return self.instantiate(class, constructor, arguments, node);
        }
        let instance = self.fresh(Value::object(Nature::Instance, Some(class), Vec::new(), true));
        match constructor {
            Some(function) => {
                // The constructors of its bases may run without a call.
                let implied = crate::calls::implied_code(self.link, class);
                implied
                    .into_iter()
                    .for_each(|function| self.note(Event::Enters { function, caller: self.probe.caller }));
                self.probe_call(&Closure::unbound(function, Some(instance.clone())), arguments, node);
            }
            None if is_foreign && !is_error && arguments.positional.is_empty() => {
                given.into_iter().for_each(|(name, value)| put(&instance, name, value));
                self.take_risk();
            }
            None => self.release(arguments.values()),
        }
        instance
    }
}

/// Whether the code around a call waits for the promise that it gives, or hands it to something that does.
fn is_awaited(call: Node<'_>) -> bool {
    let is_used = |user: Node<'_>| user.is(Kind::Return) || user.text() == "await";
    matches!(call.role(), Role::Body | Role::Object) || call.parent().is_some_and(is_used)
}
