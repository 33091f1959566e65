//! The tests that a file defines for RSpec or Minitest, and what the code in them means.
//!
//! Minitest's specs have RSpec's words and its classes are read as groups, so one walk serves both.

mod assertions;
mod classes;
mod configuration;
mod dsl;
mod examples;
mod groups;
mod matchers;
mod meaning;
mod metadata;
mod patches;
mod rswag;
mod selection;
mod shared;
mod singling;
mod tables;
mod walk;

pub(crate) use matchers::{asked_method, is_of_shoulda, logs_a_failure};
pub(crate) use meaning::meaning;
pub(crate) use rswag::REQUEST_PARTS;
pub(crate) use shared::named_shared_groups;
pub(crate) use walk::suite;
