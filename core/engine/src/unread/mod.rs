//! Tests that are not read: where they are, what they may reach, and how a report names them.

mod find;
mod index;
mod mentions;
mod notes;
mod surroundings;

pub(crate) use self::find::{changed_in_output, in_output, in_project};
pub(crate) use self::mentions::of as mentions;
pub(crate) use self::notes::Notes;
pub(crate) use self::surroundings::Surroundings;
