//! The decisions of production code, and what tests do with them, as facts.
//!
//! A production file gives an [`Inventory`]: its decisions, and where each piece of its code leads. A test file gives
//! [`Probes`]: the decisions that its tests met, and the code that they ran out of sight. The rules join the two.

mod checks;
mod clamps;
mod expectations;
mod failure;
mod handlers;
mod hidden;
mod inputs;
mod inventory;
mod leads;
mod messages;
mod probes;
mod purpose;
mod rejections;
mod sites;
mod worth;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use testaudit_ir::hash::Digest;
use testaudit_ir::{NodeKey, Place, Span};

pub use self::failure::{Channel, Failure, Handler, Tolerated, Wording};
pub(crate) use self::hidden::is_hidden;
pub(crate) use self::inventory::inventory;
pub(crate) use self::probes::Prober;
pub use self::purpose::Purpose;
use crate::credentials::Quotation;
use crate::evaluate::Nearness;
use crate::shapes::CodePrints;
use crate::targets::{Target, Targets};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Inventory {
    pub targets: Targets,
    /// In order of node. The first is the file itself.
    pub units: Vec<Unit>,
    /// Each distinct list of the handlers around some code, outermost first.
    pub handlers: Vec<Vec<Handler>>,
    /// The constants, fields, types and other statements of the file and of its classes.
    pub declarations: Vec<(Span, CodePrints)>,
    pub purpose: Purpose,
}

/// A piece of code that runs as a whole.
#[derive(Debug, Serialize, Deserialize)]
pub struct Unit {
    pub node: NodeKey,
    pub kind: UnitKind,
    /// As reports name it. A function without a name goes by the one around it.
    pub title: String,
    pub place: Place,
    /// The function that it is written in.
    pub outer: Option<NodeKey>,
    /// Only its own file or class can call it.
    pub is_private: bool,
    pub prints: CodePrints,
    pub leads: Vec<Lead>,
    pub decisions: Vec<Decision>,
}

impl Unit {
    pub fn is_function(&self) -> bool {
        matches!(self.kind, UnitKind::Function | UnitKind::Method { .. })
    }
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum UnitKind {
    /// What runs when a file is loaded.
    File,
    /// The value of a variable, which matters once code names the variable.
    Definition,
    /// What a library may run, once it has an object of the class.
    Class {
        /// A framework may build one by itself, as it does a controller.
        is_managed: bool,
    },
    Function,
    Method {
        name: String,
        is_getter: bool,
        /// The names of its class and that class's bases.
        classes: Vec<String>,
    },
}

/// One way from a unit to other code.
#[derive(Debug, Serialize, Deserialize)]
pub struct Lead {
    pub site: NodeKey,
    /// Where the site starts in its file.
    pub start: u32,
    pub to: Destination<Target>,
    /// A position in [`Inventory::handlers`].
    pub handlers: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Destination<T> {
    /// It runs within the call.
    Runs(T),
    /// Other code has it, and may run it at any time and catch what it throws.
    Escapes(T),
    /// A library has it, and may run it at any time. What it throws shows in the test, in some form.
    Lent(T),
    /// Any method of this name. With a class, only those of the classes that inherit from it.
    Method(String, Option<String>),
    /// Any getter of this name.
    Getter(String),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Decision {
    pub node: NodeKey,
    pub place: Place,
    pub text: Quotation,
    pub kind: DecisionKind,
    /// Of its condition without any name.
    pub shape: Digest,
    /// Of the fixed text of a rejection's message, if it has one.
    pub message: Option<Digest>,
}

impl Decision {
    pub fn rejection(&self) -> Option<&Rejection> {
        if let DecisionKind::Rejection(rejection) = &self.kind { Some(rejection) } else { None }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub enum DecisionKind {
    Rejection(Box<Rejection>),
    Threshold(Threshold),
    Branch(Branch),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Rejection {
    pub failure: Failure,
    /// A position in [`Inventory::handlers`].
    pub handlers: u32,
    /// The condition that leads to it, where that is written, and the value that the condition must have.
    pub guard: Option<(Quotation, Place, bool)>,
    /// It passes up another's failure, or guards against what no caller can cause.
    pub is_incidental: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Threshold {
    /// The side that is not constant.
    pub operand: Quotation,
    pub limit: f64,
    pub limit_is_first: bool,
    /// The left side minus the right one, at the nearest whole number that takes the other path than equal sides do.
    pub other_side: f64,
    pub is_character: bool,
    /// It is one end of a range, and no comparison is written.
    pub is_an_end: bool,
    /// The position of the parameter that it is plainly on, if there is one.
    pub parameter: Option<usize>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Branch {
    /// It is a case of a switch, and so has no other side.
    pub is_case: bool,
    /// The position of the parameter that it is plainly on, if there is one.
    pub parameter: Option<usize>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Probes {
    pub targets: Targets,
    /// Each distinct list of the failures that some code may have in a passing test.
    pub tolerances: Vec<Vec<Tolerated>>,
    /// Each thing that a test of the file met, with the position of the first such run.
    pub marks: Vec<(Mark, u32)>,
    /// How near the sides of each comparison came, for the runs that brought them nearer than any before.
    pub comparisons: Vec<(Target, Nearness, u32)>,
    /// Where a test sends a request or a command line: the handler of each endpoint of the project. That of a route comes
    /// with the last fixed part of its path.
    pub routes: Vec<(Target, Option<String>)>,
    /// The runs in which a limit kept some code from being followed.
    pub cut_short: Vec<u32>,
    /// For the unit tests and then the integration tests, what any of them allows of the code that libraries call.
    pub behind_libraries: [BTreeSet<Tolerated>; 2],
    pub requests: Requests,
}

/// The farthest that the tests of a file go with a request to one of the project's routes or procedures.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Requests {
    #[default]
    None,
    InProcess,
    /// It names a host, so it may leave the process.
    Remote,
}

/// A `tolerance` is a position in [`Probes::tolerances`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Mark {
    /// The function was followed, so the other marks tell what it did.
    Runs(Target),
    /// Without a tolerance, it is sure.
    Rejects {
        site: Target,
        tolerance: Option<u32>,
    },
    Takes {
        site: Target,
        holds: Option<bool>,
    },
    /// Code may run with values that are not known.
    Leads {
        to: Destination<Target>,
        tolerance: u32,
    },
    /// The same for all that one call of a unit may lead to.
    Calls {
        unit: Target,
        site: NodeKey,
        tolerance: u32,
    },
    /// A request that no route is known to take. It has this part in its path, or any.
    Requests {
        segment: Option<String>,
        tolerance: u32,
    },
}
