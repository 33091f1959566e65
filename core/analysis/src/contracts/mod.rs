//! What each function of a production file declares, rejects and calls.

mod checks;
mod observations;
mod unread;
mod writer;

use serde::{Deserialize, Serialize};
use testaudit_ir::{NodeKey, Place};

use crate::credentials::Quotation;
use crate::evaluate::{Callee, Comparison, Form, Observed, Passed, Predicate, Protocol, Strength, Term};
use crate::language::TypeKind;
use crate::targets::{Target, Targets};

pub use self::checks::{LiveCheck, LiveChecks, LiveRun};
pub(crate) use self::observations::observe;
pub use self::observations::{Observations, ObservedCall};
pub use self::unread::{Mentions, UnreadTests};
pub(crate) use self::writer::contracts;
use self::writer::summarise_endpoint;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Contracts {
    pub targets: Targets,
    pub summaries: Vec<FunctionFacts>,
}

/// [`Callee`] as facts keep it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Called {
    Definition(Target),
    Possibly(Target),
    AnyIn(Target),
    /// With the number of arguments.
    Named(String, usize),
    /// A position among the endpoints of the same facts.
    Endpoint(u32),
    AnyEndpoint(Protocol),
}

impl Targets {
    pub fn called(&mut self, callee: &Callee<'_>, arguments: usize) -> Called {
        match callee {
            Callee::Definition(node) => Called::Definition(self.of(*node)),
            Callee::Possibly(node) => Called::Possibly(self.of(*node)),
            Callee::AnyIn(node) => Called::AnyIn(self.of(*node)),
            Callee::Named(name) => Called::Named(name.clone(), arguments),
            Callee::AnyEndpoint(protocol) => Called::AnyEndpoint(*protocol),
            Callee::Endpoint(_) => Called::AnyEndpoint(Protocol::Http),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum EntryKind {
    Function,
    Method,
    Constructor,
    Route,
    Command,
    /// A tool or remote procedure.
    Procedure,
}

impl EntryKind {
    /// Whether tests get to it through a framework, and not by a call.
    pub fn is_endpoint(self) -> bool {
        self.protocol().is_some()
    }

    pub fn protocol(self) -> Option<Protocol> {
        match self {
            EntryKind::Route => Some(Protocol::Http),
            EntryKind::Command => Some(Protocol::CommandLine),
            EntryKind::Procedure => Some(Protocol::Procedure),
            EntryKind::Function | EntryKind::Method | EntryKind::Constructor => None,
        }
    }
}

/// The summary of a function, route or command for symbolic arguments, as facts keep it.
#[derive(Debug, Serialize, Deserialize)]
pub struct FunctionFacts {
    pub node: NodeKey,
    /// The class that it is a method of, or else the module, in its own file.
    pub owner: NodeKey,
    pub name: String,
    /// The name that a call spells.
    pub own_name: String,
    pub kind: EntryKind,
    pub signature: String,
    pub place: Place,
    pub is_public: bool,
    /// A call of a base's method may reach it.
    pub overrides: bool,
    /// What kept a part of its code from being read, in words.
    pub partial: Option<String>,
    pub parameters: Vec<DeclaredParameter>,
    pub inputs: Vec<(Term, Option<TypeKind>)>,
    pub defaults: Vec<(Term, Observed)>,
    pub thresholds: Vec<(Term, Comparison, Place)>,
    /// An input that is left out has its default before any guard looks at it.
    pub guards_see_defaults: bool,
    pub forms: Vec<(Term, Form)>,
    pub aliases: Vec<(Term, String)>,
    pub substitutes: Vec<(Term, Observed)>,
    pub told_apart: Vec<Term>,
    pub guards: Vec<Guard>,
    pub enumerations: Vec<(Term, Vec<Observed>, Place)>,
    pub documented_ranges: Vec<(Term, f64, f64, Place)>,
    pub calls: Vec<(Called, Vec<Passed>)>,
    /// For a route or command, the functions that serve it.
    pub handlers: Vec<Target>,
}

impl FunctionFacts {
    /// What a call with these arguments writes for an input.
    pub fn value_of<'a>(&self, input: &Term, arguments: &[&'a Observed]) -> &'a Observed {
        input.value_in(arguments, &self.aliases)
    }

    /// The value that an input has where a call leaves it out.
    pub fn default_of(&self, input: &Term) -> Option<&Observed> {
        let is_its =
            |(known, _): &&(Term, Observed)| known.parameter == input.parameter && known.fields == input.fields;
        // Where some path takes the value from elsewhere, it is not known.
        self.defaults.iter().filter(is_its).map(|(_, default)| default).min_by_key(|it| **it != Observed::Unknown)
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct DeclaredParameter {
    /// Empty where only its fields have names: a request, a model, a pattern. A block has neither.
    pub name: String,
    pub is_optional: bool,
    /// Its type is written, and is no number, text or truth value.
    pub is_object: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Guard {
    /// What leads to it, outermost first. The last is the guard itself.
    pub conditions: Vec<Predicate>,
    pub text: Quotation,
    pub place: Place,
    /// The rejection, as written.
    pub raised: String,
    pub raised_at: Place,
    pub strength: Strength,
    /// An annotation or schema states it, and no statement.
    pub is_declared: bool,
    /// It adds to a collection of errors, and the function goes on.
    pub is_collected: bool,
    /// It is an `assert` statement.
    pub is_assertion: bool,
    pub helper: Option<Target>,
}
