//! Keeps a probe's state true where code may have left early, by a `return`, a jump or a throw that is not sure.
//!
//! The probe goes on past such an exit. Where the paths meet again, each slot that was written since takes all the
//! values that it has had.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::evaluate::machine::{Flow, Slot};
use crate::evaluate::{Data, Machine, Value, collections};

/// The ways to leave early, by where the paths meet again.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::evaluate) enum Exit {
    Continue,
    Break,
    Return,
    Throw,
}

struct Write<'w> {
    slot: Slot<'w>,
    old: Option<Value<'w>>,
    new: Option<Value<'w>>,
}

/// Time is counted in writes. Making an object counts as one.
#[derive(Default)]
pub(super) struct Writes<'w> {
    history: Vec<Option<Write<'w>>>,
    /// When each object was made, by its address. The object is kept, so that no other takes the address.
    births: FxHashMap<usize, (usize, Value<'w>)>,
    /// When each side that is running began.
    sides: Vec<usize>,
    /// For each kind of exit, when the first one was taken whose paths have not met again.
    exits: [Option<usize>; 4],
    /// The same for a `return` that leaves several functions.
    outer_exit: Option<usize>,
    /// For each object whose known contents were given up, when that was and when the object was made.
    forgotten: Vec<(usize, Option<usize>)>,
}

impl<'w> Writes<'w> {
    pub fn now(&self) -> usize {
        self.history.len()
    }

    fn note_exit(&mut self, exit: Exit, time: usize) {
        let first = &mut self.exits[exit as usize];
        *first = Some(first.map_or(time, |first| first.min(time)));
    }

    pub fn note_exit_here(&mut self, exit: Exit) {
        self.note_exit(exit, self.sides.first().copied().unwrap_or(self.now()));
    }

    pub fn note_outer_exit(&mut self) {
        self.outer_exit.get_or_insert(self.sides.last().copied().unwrap_or(self.now()));
    }

    fn is_younger(&self, slot: &Slot<'w>, time: usize) -> bool {
        slot.address().and_then(|address| self.births.get(&address)).is_some_and(|(birth, _)| *birth >= time)
    }
}

impl<'w> Machine<'_, 'w> {
    pub(in crate::evaluate) fn note_birth(&mut self, value: &Value<'w>) {
        let writes = &mut self.probe.writes;
        if let Some(address) = value.address().filter(|address| !writes.births.contains_key(address)) {
            writes.births.insert(address, (writes.now(), value.clone()));
            writes.history.push(None);
        }
    }

    /// Gives up what is known of an object's contents, on every path.
    pub(super) fn forget(&mut self, value: &Value<'w>) {
        let is_known = match &value.data {
            Data::List(list) => !list.open.get() || !list.items.borrow().is_empty(),
            Data::Object(object) => !object.open.get() || !object.fields.borrow().is_empty(),
            _ => false,
        };
        if is_known {
            let writes = &mut self.probe.writes;
            let birth = value.address().and_then(|address| writes.births.get(&address)).map(|(birth, _)| *birth);
            writes.forgotten.push((writes.now(), birth));
            writes.history.push(None);
            collections::forget_contents(value);
        }
    }

    /// Records a write, and says whether the side that is running must be able to take it back.
    pub(in crate::evaluate) fn log_write(
        &mut self,
        slot: &Slot<'w>,
        old: &Option<Value<'w>>,
        new: Option<Value<'w>>,
    ) -> bool {
        let writes = &mut self.probe.writes;
        writes.history.push(Some(Write { slot: slot.clone(), old: old.clone(), new }));
        writes.sides.last().is_some_and(|start| !writes.is_younger(slot, *start))
    }

    /// Runs code whose writes hold on every path, as when a value is built on first use.
    pub(in crate::evaluate) fn lastingly<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        use std::mem::take;
        let outer = (take(&mut self.probe.writes), take(&mut self.uncertain), take(&mut self.path));
        let result = work(self);
        (self.probe.writes, self.uncertain, self.path) = outer;
        result
    }

    /// Keeps the contents of a collection that is about to change, if any path may still need them.
    pub(in crate::evaluate) fn log_contents(&mut self, collection: &Value<'w>) {
        let (slot, writes) = (Slot::Contents(collection.clone()), &self.probe.writes);
        let mut times = writes.exits.iter().flatten().chain(&writes.outer_exit).chain(writes.sides.last());
        if collection.address().is_some() && times.any(|time| !writes.is_younger(&slot, *time)) {
            self.charge_for_copying(collection);
            self.write(slot, Some(collections::copy(collection)));
        }
    }

    /// Runs one side of a condition that is not known.
    pub(in crate::evaluate) fn as_one_side(&mut self, work: impl FnOnce(&mut Self) -> Value<'w>) -> Value<'w> {
        if !self.is_probing() {
            return work(self);
        }
        let start = self.probe.writes.now();
        self.probe.writes.sides.push(start);
        let value = work(self);
        self.probe.writes.sides.pop();
        self.note_end_of_side(start);
        value
    }

    fn note_end_of_side(&mut self, start: usize) {
        let exit = match self.flow {
            Flow::Next => return,
            Flow::Continue => Exit::Continue,
            Flow::Break => Exit::Break,
            Flow::Return | Flow::Refuse => Exit::Return,
            // A test that passes does not take this side.
            Flow::Throw if !self.probe.throws.is_awaited() => return,
            Flow::Throw => Exit::Throw,
        };
        self.probe.throws.may_have_left |= exit == Exit::Throw;
        self.probe.writes.note_exit(exit, start);
    }

    /// Runs code at whose end the paths of this kind of exit meet again.
    pub(in crate::evaluate) fn until<T>(&mut self, exit: Exit, work: impl FnOnce(&mut Self) -> T) -> T {
        if !self.is_probing() {
            return work(self);
        }
        let (start, outer) = (self.probe.writes.now(), self.probe.writes.exits[exit as usize].take());
        let result = work(self);
        let writes = &mut self.probe.writes;
        let mut first = std::mem::replace(&mut writes.exits[exit as usize], outer);
        if exit == Exit::Return {
            first = first.into_iter().chain(writes.outer_exit.filter(|time| *time >= start)).min();
        }
        if let Some(first) = first {
            self.join_writes_since(first.max(start));
        }
        result
    }

    pub(super) fn may_have_taken(&self, exit: Exit) -> bool {
        self.probe.writes.exits[exit as usize].is_some()
    }

    fn join_writes_since(&mut self, time: usize) {
        for (slot, values) in self.slots_written_since(time) {
            let Some(current) = self.value_in(&slot) else { continue };
            let joined =
                values.iter().fold(current.clone(), |all, one| self.join(&all, &one.clone().unwrap_or_default()));
            if !joined.data.is_same(&current.data) {
                self.write(slot, Some(joined));
            }
        }
    }

    /// Makes each slot unknown that was given another value since `time`. Says whether any was known before.
    pub(super) fn blur_writes_since(&mut self, time: usize) -> bool {
        let recent = self.probe.writes.forgotten.iter().rev();
        let mut was_known = recent.take_while(|(at, _)| *at >= time).any(|(_, birth)| *birth < Some(time));
        for (slot, values) in self.slots_written_since(time) {
            let Some(current) = self.value_in(&slot) else { continue };
            let is_same = |value: &Option<Value<'w>>| value.as_ref().is_some_and(|it| it.data.is_same(&current.data));
            if !matches!(current.data, Data::Unknown(_)) && !values.iter().all(is_same) {
                was_known |= values[0].as_ref().is_some_and(|first| !matches!(first.data, Data::Unknown(_)));
                self.release([&current]);
                self.write(slot, Some(Value { declared: current.declared, ..Value::unknown() }));
            }
        }
        was_known
    }

    /// The slots that are older than `time`, each with the values that it has had since.
    fn slots_written_since(&mut self, time: usize) -> Vec<(Slot<'w>, Vec<Option<Value<'w>>>)> {
        let writes = &self.probe.writes;
        self.steps_left = self.steps_left.saturating_sub((writes.now() - time) / 8);
        let (mut slots, mut positions) = (Vec::new(), FxHashMap::default());
        for Write { slot, old, new } in writes.history[time..].iter().flatten() {
            let is_dead = matches!(slot, Slot::Variable(Some(frame), _) if *frame >= self.frames.len());
            if is_dead || writes.is_younger(slot, time) {
                continue;
            }
            let position = *positions.entry(slot.identity()).or_insert(slots.len());
            if position == slots.len() {
                // A variable that had no value could not be read.
                let is_declared_here = old.is_none() && matches!(slot, Slot::Variable(Some(_), _));
                slots.push((slot.clone(), if is_declared_here { Vec::new() } else { vec![old.clone()] }));
            }
            slots[position].1.push(new.clone());
        }
        slots
    }

    fn value_in(&mut self, slot: &Slot<'w>) -> Option<Value<'w>> {
        match slot {
            Slot::Contents(collection) => Some(collections::copy(collection)),
            Slot::Field(object, key) => collections::get(&Data::Object(Rc::clone(object)).into(), key),
            Slot::Variable(None, id) => self.outer.get(id).cloned(),
            Slot::Variable(Some(frame), id) => {
                self.frames[*frame].variables.iter().rfind(|(known, _)| known == id).map(|(_, value)| value.clone())
            }
        }
    }
}
