//! Conditions that are not known: both sides run, and what they wrote is joined.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use testaudit_ir::{Node, NodeId, Role};

use super::machine::{Assumption, Flow, Slot};
use super::probe::Exit;
use super::value::Signal;
use super::{Data, Machine, Observed, Term, Value};

/// How one side of a fork ended.
struct Side<'w> {
    value: Value<'w>,
    flow: Flow,
    writes: Vec<(Slot<'w>, Option<Value<'w>>)>,
    /// What must hold for this side to go on, after an early exit within it.
    assumptions: Vec<Assumption<'w>>,
}

impl<'w> Machine<'_, 'w> {
    pub(super) fn branch(&mut self, node: Node<'w>) -> Value<'w> {
        self.evaluate_child(node, Role::Initial);
        let Some(condition) = node.child(Role::Condition) else { return Value::unknown() };
        let truth = self.condition(condition);
        self.job.branch(self, node, &truth);
        let side = |role| {
            move |machine: &mut Self| node.child(role).map_or(Data::Missing.into(), |side| machine.evaluate(side))
        };
        self.fork(&truth, condition, side(Role::Then), side(Role::Else))
    }

    pub(super) fn switch(&mut self, node: Node<'w>) -> Value<'w> {
        self.evaluate_child(node, Role::Initial);
        let subject = node.child(Role::Value).map(|value| self.evaluate(value));
        let cases: Vec<_> = node.all(Role::Element).collect();
        let path_length = self.path.len();
        let value = self.until(Exit::Break, |machine| machine.cases(subject.as_ref(), &cases, 0));
        if self.flow == Flow::Break {
            self.flow = Flow::Next;
            self.path.truncate(path_length);
        }
        value
    }

    fn cases(&mut self, subject: Option<&Value<'w>>, cases: &[Node<'w>], from: usize) -> Value<'w> {
        let is_default = |case: &Node<'w>| case.child(Role::Condition).is_none();
        let Some(position) = (from..cases.len()).find(|&position| !is_default(&cases[position])) else {
            return cases
                .iter()
                .position(is_default)
                .map_or(Data::Missing.into(), |default| self.case_bodies(&cases[default..]));
        };
        let mut matches = Value::from(Data::Boolean(false));
        for label in cases[position].all(Role::Condition) {
            let this_one = self.case_matches(subject, label);
            matches = Self::combination(false, &matches, &this_one);
        }
        self.job.branch(self, cases[position], &matches);
        let (taken, rest) = (|machine: &mut Self| machine.case_bodies(&cases[position..]), position + 1);
        self.deeper(|machine| {
            machine.fork(&matches, cases[position], taken, |machine| machine.cases(subject, cases, rest))
        })
    }

    fn case_matches(&mut self, subject: Option<&Value<'w>>, label: Node<'w>) -> Value<'w> {
        let Some(subject) = subject else { return self.condition(label) };
        // A label may name a member of the subject's enumeration without its type.
        let member = self
            .class_of(subject)
            .filter(|_| label.binding().is_none())
            .and_then(|class| self.link.class_member(class, label.text()));
        let label = member
            .map(|member| self.outer_variable(member))
            .filter(Value::is_known)
            .unwrap_or_else(|| self.evaluate(label));
        match label.data {
            Data::Range(_) => self.membership(&label, subject),
            Data::Class(_) | Data::Library(_) if self.is_probing() && self.semantics.calls_bare_names => {
                self.has_any_type(subject, &[label]).map(Data::Boolean).unwrap_or_default().into()
            }
            Data::Class(_) => self.truth(&Value::derived([subject])),
            _ => self.equality(subject, &label),
        }
    }

    fn case_bodies(&mut self, cases: &[Node<'w>]) -> Value<'w> {
        let mut value = Value::unknown();
        for case in cases {
            value = self.evaluate_child(*case, Role::Body);
            if self.flow != Flow::Next || case.tag() != "falls-through" {
                break;
            }
        }
        // Leaving a switch is no early exit for what follows it.
        if self.flow == Flow::Break {
            self.flow = Flow::Next;
        }
        value
    }

    fn deeper(&mut self, work: impl FnOnce(&mut Self) -> Value<'w>) -> Value<'w> {
        self.depth += 1;
        let value = if self.depth < testaudit_ir::limits::MAX_NESTING {
            work(self)
        } else {
            self.cut_off("it is nested deeper than the limit allows")
        };
        self.depth -= 1;
        value
    }

    /// Runs `work` on the assumption that `truth` holds, which it may not.
    pub fn maybe(&mut self, truth: &Value<'w>, node: Node<'w>, work: impl FnOnce(&mut Self) -> Value<'w>) -> Value<'w> {
        let mut result = Value::unknown();
        let taken = |machine: &mut Self| {
            result = work(machine);
            Value::unknown()
        };
        self.fork(truth, node, taken, |_| Value::unknown());
        result
    }

    /// Runs the side that `truth` selects, or both.
    pub(super) fn fork(
        &mut self,
        truth: &Value<'w>,
        node: Node<'w>,
        if_true: impl FnOnce(&mut Self) -> Value<'w>,
        if_false: impl FnOnce(&mut Self) -> Value<'w>,
    ) -> Value<'w> {
        if let Data::Boolean(known) = truth.data {
            return if known { if_true(self) } else { if_false(self) };
        }
        if !self.admits_fork() {
            return Value::unknown();
        }
        self.note_inputs_told_apart(truth);
        let untruth = Self::negation(truth);
        let (yes, no) = (self.side(truth, node, if_true), self.side(&untruth, node, if_false));
        match (yes.flow, no.flow) {
            (Flow::Next, Flow::Next) => self.go_on_with_both(truth, node, yes, no),
            (Flow::Next, ended) => self.go_on_with(yes, Assumption { condition: truth.clone(), node }, ended),
            (ended, Flow::Next) => self.go_on_with(no, Assumption { condition: untruth, node }, ended),
            (first, second) => {
                self.flow = first.min(second);
                Value::unknown()
            }
        }
    }

    fn side(&mut self, truth: &Value<'w>, node: Node<'w>, work: impl FnOnce(&mut Self) -> Value<'w>) -> Side<'w> {
        let (first_write, path_length) = (self.undo.len(), self.path.len());
        self.uncertain += 1;
        self.path.push(Assumption { condition: truth.clone(), node });
        let value = self.as_one_side(work);
        self.uncertain -= 1;
        let assumptions = self.path.split_off((path_length + 1).min(self.path.len()));
        self.path.truncate(path_length);
        let mut writes = Vec::new();
        for (slot, old) in self.undo.split_off(first_write).into_iter().rev() {
            let new = self.replace(&slot, old);
            writes.push((slot, new));
        }
        writes.reverse();
        Side { value, flow: std::mem::take(&mut self.flow), writes, assumptions }
    }

    /// The other side `ended`. A rejection adds no assumption, so that each guard stands alone.
    fn go_on_with(&mut self, side: Side<'w>, assumption: Assumption<'w>, ended: Flow) -> Value<'w> {
        if ended < Flow::Refuse {
            self.path.push(assumption);
        }
        self.path.extend(side.assumptions);
        side.writes.into_iter().for_each(|(slot, value)| self.write(slot, value));
        side.value
    }

    fn go_on_with_both(&mut self, truth: &Value<'w>, node: Node<'w>, yes: Side<'w>, no: Side<'w>) -> Value<'w> {
        for (side, other_side) in [(&yes, Self::negation(truth)), (&no, truth.clone())] {
            for assumption in &side.assumptions {
                self.steps_left = self.steps_left.saturating_sub(1);
                self.path
                    .push(Assumption { condition: Self::combination(false, &other_side, &assumption.condition), node });
            }
        }
        let (mut slots, mut positions) = (Vec::new(), FxHashMap::default());
        for (side, writes) in [&yes.writes, &no.writes].into_iter().enumerate() {
            for (slot, value) in writes {
                let position = *positions.entry(slot.identity()).or_insert(slots.len());
                if position == slots.len() {
                    slots.push((slot, [None, None]));
                }
                slots[position].1[side] = Some(value);
            }
        }
        for (slot, written) in slots {
            let old = self.replace(slot, None);
            self.replace(slot, old.clone());
            let [first, second] = written.map(|written| written.unwrap_or(&old).clone());
            let joined = match (first, second) {
                _ if matches!(slot, Slot::Contents(_)) => {
                    self.release(written.into_iter().flatten().flatten());
                    None
                }
                (Some(first), Some(second)) => Some(self.choice(truth, &first, &second)),
                (Some(only), None) | (None, Some(only))
                    if self.is_probing() && matches!(slot, Slot::Variable(None, _)) =>
                {
                    Some(self.join(&only, &Value::unknown()))
                }
                (Some(only), None) | (None, Some(only)) if matches!(slot, Slot::Field(..)) => Some(self.blurred(&only)),
                (first, second) => first.or(second),
            };
            self.write(slot.clone(), joined);
        }
        self.choice(truth, &yes.value, &no.value)
    }

    /// `first` if `truth` holds, else `second`.
    pub(super) fn choice(&mut self, truth: &Value<'w>, first: &Value<'w>, second: &Value<'w>) -> Value<'w> {
        let is_truth_value = |value: &Value<'w>| matches!(value.data, Data::Boolean(_) | Data::Condition(_));
        if !self.is_probing()
            && is_truth_value(first)
            && is_truth_value(second)
            && super::comparisons::equal(first, second) != Some(true)
        {
            let (when_true, when_false) =
                (Self::combination(true, truth, first), Self::combination(true, &Self::negation(truth), second));
            return Self::combination(false, &when_true, &when_false);
        }
        let joined = self.join(first, second);
        if joined.is_known() || joined.depends_on_input() || self.is_reading_contract() {
            joined
        } else {
            joined.traced_to(truth)
        }
    }

    /// One of two values.
    pub(super) fn join(&mut self, first: &Value<'w>, second: &Value<'w>) -> Value<'w> {
        let data = match first.data.join(&second.data, self.limits.alternatives) {
            _ if first.depends_on_input() || second.depends_on_input() => self.join_inputs(first, second),
            data if data.may_be_unknown()
                && let Some(request) = self.decoded_request([first, second]) =>
            {
                request
            }
            Data::Either(alternatives) if !self.is_probing() => self.generalised(alternatives),
            data @ Data::Unknown(_) => {
                self.lose_functions([first, second]);
                data
            }
            data => data,
        };
        let mut joined = Value { data, declared: first.declared.or(second.declared), ..Value::unknown() };
        if first.signal == second.signal || [first.signal, second.signal].contains(&Signal::Error) {
            joined.signal = if first.signal == second.signal { first.signal } else { Signal::Error };
        }
        joined.traced_to(first).traced_to(second)
    }

    /// The object that a handler's helper has filled from the request. Beside it stands what the helper gives with an error.
    fn decoded_request(&self, values: [&Value<'w>; 2]) -> Option<Data<'w>> {
        self.handler_home()?;
        let holds_inputs =
            |value: &&Value<'w>| value.fields().iter().any(|(_, field)| matches!(field.data, Data::Input(_)));
        values.into_iter().find(holds_inputs).map(|object| object.data.clone())
    }

    /// The functions among alternatives that are too many to keep may still be called, with any values.
    fn lose_functions(&mut self, values: [&Value<'w>; 2]) {
        for alternative in values.into_iter().flat_map(|value| value.data.alternatives()) {
            match alternative {
                Data::Function(_) if self.is_probing() => self.release([&alternative.clone().into()]),
                Data::Function(closure) => self.record_possible_call(closure.function),
                _ => {}
            }
        }
    }

    /// A guard on an input with a fallback is still a guard on that input, so the fallback is only noted.
    fn join_inputs(&mut self, first: &Value<'w>, second: &Value<'w>) -> Data<'w> {
        for (value, other) in [(first, second), (second, first)] {
            let Data::Input(term) = &value.data else { continue };
            let fallbacks = other.data.alternatives().iter().filter(|fallback| fallback.is_constant());
            let input = Term { ignores_case: false, ..Term::clone(term) };
            self.contract
                .declarations
                .substitutes
                .extend(fallbacks.map(|fallback| (input.clone(), Observed::of(&fallback.clone().into()))));
            // Where a request leaves the value out, the handler may take one from its settings.
            if matches!(other.data, Data::Unknown(_)) && self.handler_home().is_some() {
                self.declare_unknown_default(value);
            }
            let is_same = matches!(&other.data, Data::Input(other) if Term { ignores_case: false, ..Term::clone(other) } == input);
            if is_same || !other.depends_on_input() {
                return value.data.clone();
            }
        }
        Value::derived([first, second]).data
    }

    /// One of several objects of one class is some object of that class.
    fn generalised(&mut self, alternatives: Rc<[Data<'w>]>) -> Data<'w> {
        let functions: Vec<_> = alternatives
            .iter()
            .filter_map(|data| if let Data::Function(closure) = data { Some(closure.function) } else { None })
            .collect();
        // Of several functions, any may be called later, with any values.
        if functions.len() > 1 {
            functions.into_iter().for_each(|function| self.record_possible_call(function));
        }
        let (objects, others): (Vec<_>, Vec<_>) = alternatives.iter().partition(|data| matches!(data, Data::Object(_)));
        let mut classes = objects.iter().map(|&object| self.class_of(&object.clone().into()));
        match classes.next().flatten().filter(|class| objects.len() > 1 && classes.all(|other| other == Some(*class))) {
            Some(class) => others
                .into_iter()
                .fold(Value::instance(class).data, |all, other| all.join(other, self.limits.alternatives)),
            None => Data::Either(alternatives),
        }
    }
}

/// Tells slots apart.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum SlotIdentity {
    Contents(Option<usize>),
    Variable(Option<usize>, NodeId),
    Field(usize, Observed),
}

impl Slot<'_> {
    pub fn identity(&self) -> SlotIdentity {
        match self {
            Slot::Contents(collection) => SlotIdentity::Contents(collection.address()),
            Slot::Variable(frame, variable) => SlotIdentity::Variable(*frame, *variable),
            Slot::Field(object, key) => {
                let key = key.string().map_or_else(|| Observed::of(key), |name| Observed::Symbol(name.to_owned()));
                SlotIdentity::Field(Rc::as_ptr(object).addr(), key)
            }
        }
    }
}
