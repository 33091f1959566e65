//! The mocks and fakes that a test gave to an object of production code. A later call on that object can reach them.

use super::value::Origins;
use super::{Arguments, Data, Machine, Nature, Value};

impl<'w> Machine<'_, 'w> {
    /// Ties the stand-ins that the receiver holds to a call. The receiver, or else the result, may keep those that
    /// the call is given.
    pub(super) fn reach_stand_ins(
        &mut self,
        receiver: Option<&Value<'w>>,
        arguments: &Arguments<'w>,
        result: &Value<'w>,
        origin: &Origins,
        changes_receiver: bool,
    ) {
        let mut held = receiver.map(|receiver| self.held_by(receiver)).unwrap_or_default();
        for stand_in in &held {
            // A call that only asks for something does not hide what the call before it did.
            let mut origins = if changes_receiver { Origins::default() } else { self.origins_of(stand_in) };
            origins.add(origin);
            self.touch(stand_in, &origins, false);
        }
        for given in arguments.values().flat_map(|argument| self.stand_ins_in(argument)).collect::<Vec<_>>() {
            self.touch(&given, origin, false);
            held.extend((!held.iter().any(|known| known.address() == given.address())).then_some(given));
        }
        let keeper = receiver.filter(|receiver| receiver.address().is_some()).unwrap_or(result);
        if let Some(address) = keeper.address().filter(|_| !held.is_empty()) {
            // The object is kept with its stand-ins, so that no other takes its address.
            self.stand_ins.insert(address, (keeper.clone(), held));
        }
    }

    fn held_by(&self, object: &Value<'w>) -> Vec<Value<'w>> {
        object
            .address()
            .and_then(|address| self.stand_ins.get(&address))
            .map(|(_, held)| held.clone())
            .unwrap_or_default()
    }

    /// The value itself, its fields, and what it was given earlier.
    fn stand_ins_in(&mut self, value: &Value<'w>) -> Vec<Value<'w>> {
        let fields = value.fields().into_iter().map(|(_, field)| field);
        let mut found: Vec<_> = fields.filter(|field| self.is_stand_in(field)).collect();
        if !found.is_empty() || self.is_stand_in(value) {
            found.push(value.clone());
        }
        found.extend(self.held_by(value));
        found
    }

    fn is_stand_in(&mut self, value: &Value<'w>) -> bool {
        let Data::Object(object) = &value.data else { return false };
        object.nature == Nature::Opaque || object.class.is_some_and(|class| self.is_test_code(class))
    }
}
