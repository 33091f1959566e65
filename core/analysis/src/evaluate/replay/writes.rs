//! What a watched statement changes, and what is left of an object that goes to code which is not followed.

use rustc_hash::FxHashSet;
use testaudit_ir::Node;

use crate::evaluate::machine::{Flow, Purpose};
use crate::evaluate::{Data, Machine, Value};

/// A watched statement that is running.
pub(super) struct Step<'w> {
    /// Its position among the watched ones.
    position: usize,
    /// The frames before this one outlive it.
    first_frame: usize,
    /// The objects that it made. Only a write to an older one can let them outlive it.
    fresh: Vec<Value<'w>>,
    is_rejected: bool,
    may_have_written: bool,
}

impl<'w> Machine<'_, 'w> {
    /// Starts to watch a node, if it is one of the statements that were asked about.
    pub(super) fn begin_step(&mut self, node: Node<'w>) -> bool {
        let Some(position) = self.replay.watched.iter().position(|(statement, _)| *statement == node) else {
            return false;
        };
        let first_frame = self.frames.len();
        self.replay.step =
            Some(Step { position, first_frame, fresh: Vec::new(), is_rejected: false, may_have_written: false });
        true
    }

    pub(super) fn end_step(&mut self) {
        let Some(step) = self.replay.step.take() else { return };
        let is_clean = step.is_rejected && !step.may_have_written && !self.is_lost();
        let verdict = &mut self.replay.watched[step.position].1;
        *verdict = Some(is_clean && *verdict != Some(false));
    }

    /// The running step. A fixture that it is the first to ask for is built for the whole test, and is no part of it.
    fn step(&mut self) -> Option<&mut Step<'w>> {
        let is_providing = self.stack.iter().any(|activation| matches!(activation.purpose, Purpose::Provider(_)));
        let counts = self.is_replaying() && !is_providing;
        self.replay.step.as_mut().filter(|_| counts)
    }

    pub(super) fn note_rejection(&mut self) {
        if self.uncertain == 0 {
            self.replay.rejections += 1;
            self.step().into_iter().for_each(|step| step.is_rejected = true);
        }
    }

    pub(super) fn step_is_rejected(&self) -> bool {
        self.replay.step.as_ref().is_some_and(|step| step.is_rejected)
    }

    /// Something may have changed that outlives the running step.
    pub(super) fn note_effect(&mut self) {
        self.step().into_iter().for_each(|step| step.may_have_written = true);
    }

    /// Marks a value as just made.
    pub(in crate::evaluate) fn fresh(&mut self, value: Value<'w>) -> Value<'w> {
        if self.is_probing() {
            self.note_birth(&value);
        }
        self.step().into_iter().for_each(|step| step.fresh.push(value.clone()));
        value
    }

    /// Notes a write into `object`, and says whether it takes place: none does once its statement has thrown.
    pub(in crate::evaluate) fn admits_write(&mut self, object: &Value<'w>) -> bool {
        if self.is_replaying() && self.flow == Flow::Throw {
            return false;
        }
        if let Some(step) = self.step() {
            let address = object.address();
            step.may_have_written |= address.is_none() || step.fresh.iter().all(|fresh| fresh.address() != address);
        }
        true
    }

    /// The same for a field or an element. A key that is not known may be any of them.
    pub(in crate::evaluate) fn admits_field(&mut self, object: &Value<'w>, key: &Value<'w>, value: &Value<'w>) -> bool {
        let is_admitted = self.admits_write(object);
        let is_followed = matches!(object.data, Data::Object(_) | Data::List(_)) && key.is_known();
        if is_admitted && !is_followed && self.is_replaying() {
            self.hand_over([object, key, value]);
        }
        is_admitted
    }

    /// The same for a variable. The locals that the step's own code assigns are its results.
    pub(in crate::evaluate) fn admits_variable(&mut self, name: Node<'w>, frame: Option<usize>) -> bool {
        if self.is_replaying() && self.flow == Flow::Throw {
            return false;
        }
        let own = self.replay.step.as_ref().map(|step| (self.replay.watched[step.position].0, step.first_frame));
        if own.is_some_and(|(statement, first)| frame.is_none_or(|frame| frame < first && !statement.contains(name))) {
            self.note_effect();
        }
        true
    }

    /// Gives values to code that is not followed, which may keep the input and change any object.
    pub(super) fn hand_over<'a>(&mut self, values: impl IntoIterator<Item = &'a Value<'w>>)
    where
        'w: 'a,
    {
        if self.is_probing() {
            return self.release(values);
        }
        for part in parts(values) {
            match &part.data {
                Data::List(list) => {
                    list.items.borrow_mut().clear();
                    list.open.set(true);
                }
                Data::Object(object) => {
                    object.fields.borrow_mut().clear();
                    object.open.set(true);
                }
                _ if part.depends_on_input() => return self.lose_track(),
                _ => continue,
            }
            self.admits_write(&part);
            self.replay.escaped.push(part);
        }
    }
}

/// The values, and all that they hold.
pub(in crate::evaluate) fn parts<'a, 'w: 'a>(values: impl IntoIterator<Item = &'a Value<'w>>) -> Vec<Value<'w>> {
    let (mut pending, mut found, mut seen) =
        (values.into_iter().cloned().collect::<Vec<_>>(), Vec::new(), FxHashSet::default());
    while let Some(value) = pending.pop() {
        if value.address().is_some_and(|address| !seen.insert(address)) {
            continue;
        }
        match &value.data {
            Data::List(list) => pending.extend(list.items.borrow().iter().cloned()),
            Data::Object(object) => {
                pending.extend(object.fields.borrow().iter().flat_map(|(key, field)| [key.clone(), field.clone()]));
            }
            Data::Either(alternatives) => pending.extend(alternatives.iter().cloned().map(Value::from)),
            Data::Range(range) => pending.extend([range.0.clone(), range.1.clone()]),
            Data::Function(closure) => pending.extend(closure.this.iter().chain(closure.bound.values()).cloned()),
            _ => {}
        }
        found.push(value);
    }
    found
}
