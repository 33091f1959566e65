//! One abstract interpreter for test code and production code.
//!
//! On a test it follows hooks, fixtures, tables and helpers, and records each call into production
//! code with the assertions on it. On a production function it passes symbolic inputs, and records
//! the conditions under which the function rejects them. What it cannot know stays unknown.

mod aggregates;
mod arguments;
mod assertions;
mod assign;
mod branches;
mod builtins;
mod calls;
mod claims;
mod clues;
mod collections;
mod command_lines;
mod comparisons;
mod construction;
mod contract;
mod declared;
mod discounts;
mod documented;
mod domain;
mod endpoints;
mod expressions;
mod failures;
mod forms;
mod functions;
mod helpers;
mod jobs;
mod library;
mod loops;
mod machine;
mod members;
mod names;
mod numbers;
mod observed;
mod operators;
mod origins;
mod predicate;
mod probe;
mod production;
mod providers;
mod rejections;
mod replay;
mod reports;
mod results;
mod runs;
mod schema;
mod sequences;
mod stand_ins;
mod statements;
mod summary;
mod symbolic;
mod texts;
mod ties;
mod urls;
mod value;
mod vocabulary;

pub use builtins::Builtin;
pub use claims::{Claim, Precision, Word};
pub use clues::Clue;
pub(crate) use clues::last_name;
pub use collections::mark_open;
pub use command_lines::CommandOption;
pub use declared::{Constraint, Strength};
pub(crate) use discounts::{Discounts, OwnRoute, must_fail};
pub use endpoints::{Endpoint, EndpointKind, Protocol};
pub(crate) use failures::FAILURE_STATUSES;
pub use forms::{Form, JsonType};
pub use machine::Machine;
pub use probe::{Answer, Mocking, Nearness, Owner, Unstubbed};
pub(crate) use probe::{CallerId, Event, Probed, Step};
pub use replay::{Computations, Unset};
pub(crate) use replay::{absorbing_product, rejected_before_writing};
pub use schema::from_json;
pub use value::{Arguments, Data, HOLE, Library, List, Nature, Object, Reason, Value};
pub use vocabulary::{LibraryCall, LibraryModels, Vocabulary};

use crate::language::{Falsy, Semantics, TypeKind, Words};

pub use contract::Contract;
pub use observed::Observed;
pub use predicate::{Comparison, Notation, Predicate, Term, Test};
pub use production::{Callee, Passed};
pub use runs::{Assertion, Polarity, Trace};
