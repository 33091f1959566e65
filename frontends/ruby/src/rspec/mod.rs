//! RSpec: the tests that a file defines, and what the code in them means.

mod configuration;
mod dsl;
mod examples;
mod groups;
mod matchers;
mod meaning;
mod metadata;
mod selection;
mod shared;
mod tables;
mod walk;

pub(crate) use matchers::asked_method;
pub(crate) use meaning::meaning;
pub(crate) use shared::named_shared_groups;
pub(crate) use walk::suite;
