//! The behaviour IR and everything that judges it. The crate is internal to testaudit, and has no stable API.
//!
//! Invariant: no code here parses source, touches files or git, or branches on the source language.

pub mod coverage;
pub mod credentials;
pub mod evaluate;
pub mod facts;
pub mod frontend;
pub mod hash;
pub mod ir;
pub mod judge;
pub mod limits;
pub mod link;
pub mod meaning;
pub mod outline;
pub mod path;
pub mod redundancy;
pub mod rewrite;
pub mod rules;
pub mod suite;
pub mod verdicts;
