//! The summary of a production function: its paths, each with a condition over the inputs and an outcome.
//!
//! A summary is made for the arguments of a call, in which inputs are symbols and constants stand as they are. It is
//! shared by all calls in the workspace that have such arguments. A function that is given a closure, or that changes
//! an argument, is summarised where it is called.

use std::collections::BTreeSet;
use std::mem::{replace, take};
use std::sync::Arc;

use testaudit_ir::NodeId;
use testaudit_ir::link::Link;

use super::contract::{Contract, Declarations};
use super::machine::Purpose;
use super::rejections::Rejection;
use super::symbolic::{Detacher, Symbolic, SymbolicArguments, try_map};
use super::value::Closure;
use super::{Arguments, Machine, Term, Value};

/// Its values are a machine's own, or [`Symbolic`] ones.
pub(super) struct Summary<V> {
    pub paths: Vec<Path<V>>,
    /// The fields of its receiver that it writes, with their last values.
    pub writes: Vec<(V, V)>,
    pub declarations: Declarations,
    /// The inputs that it hands to code which was not read.
    pub handed_on: Vec<Term>,
    pub changes_an_input: bool,
    pub extent: Extent,
    /// The steps that it took with its helpers. Each caller pays them, so that sharing changes no result.
    pub steps: usize,
}

pub(super) enum Path<V> {
    Rejects(Rejection),
    Returns { conditions: Vec<V>, value: V },
}

/// How much of the code behind a summary was read.
#[derive(Clone, Default)]
pub(super) struct Extent {
    /// The limit that cut it short, in words.
    pub limit_met: Option<&'static str>,
    /// The first constraint, or way of reading an input, that no table models.
    pub unread: Option<NodeId>,
    pub followed: BTreeSet<NodeId>,
    /// The functions that were given an input, and lay too deep to follow.
    pub too_deep: BTreeSet<NodeId>,
}

impl Extent {
    pub fn add(&mut self, other: Extent) {
        self.limit_met = self.limit_met.or(other.limit_met);
        self.unread = self.unread.or(other.unread);
        self.followed.extend(other.followed);
        self.too_deep.extend(other.too_deep);
    }
}

/// What a function can learn of its caller besides its arguments.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Caller {
    /// The helpers between the entry point and the function, itself included.
    pub depth: usize,
    /// The class, or else the file, of the handler that it serves.
    pub handler_home: Option<NodeId>,
    /// Some caller would catch what a failed lookup raises.
    pub catches: bool,
    /// It only wants to know whether the function can fail.
    pub passes_no_input: bool,
}

/// All that a shared summary depends on.
#[derive(Debug)]
struct Query {
    function: NodeId,
    this: Option<Symbolic>,
    arguments: SymbolicArguments,
    caller: Caller,
    notes: Vec<(&'static str, Symbolic)>,
}

impl<'w> Machine<'_, 'w> {
    pub(super) fn summary(
        &mut self,
        closure: &Closure<'w>,
        arguments: &Arguments<'w>,
        caller: Caller,
    ) -> Summary<Value<'w>> {
        match self.shared_summary(closure, arguments, caller).as_deref() {
            Some(Some(shared)) => {
                self.steps_left = self.steps_left.saturating_sub(shared.steps);
                shared.attach(self.link)
            }
            _ => self.summarise_here(closure, arguments.clone(), caller),
        }
    }

    pub(super) fn shared_summary(
        &self,
        closure: &Closure<'w>,
        arguments: &Arguments<'w>,
        caller: Caller,
    ) -> Option<Arc<Option<Summary<Symbolic>>>> {
        let notes = if self.is_reading_contract() { &self.notes[..] } else { &[] };
        // A flag parser may have given inputs to variables, which any function can read.
        if closure.frame.is_some() || self.is_reading_contract() && !self.outer.is_empty() {
            return None;
        }
        let detacher = Detacher::new();
        let query = Query {
            function: closure.function.id(),
            this: try_map(closure.this.as_ref(), |this| detacher.value(this))?,
            arguments: detacher.arguments(arguments)?,
            caller,
            notes: notes.iter().map(|(key, value)| Some((*key, detacher.value(value)?))).collect::<Option<_>>()?,
        };
        // The depth is part of the key, so no summary asks for itself, and none depends on which was asked for first.
        Some(self.link.shared(format!("{query:?}"), |link| query.answer(link)))
    }

    /// Runs a function apart from the path that leads to it.
    fn summarise_here(
        &mut self,
        closure: &Closure<'w>,
        arguments: Arguments<'w>,
        caller: Caller,
    ) -> Summary<Value<'w>> {
        let (outer, first_origin) = (take(&mut self.contract), self.first_origin);
        self.first_origin += outer.pending.len();
        let control = (take(&mut self.path), take(&mut self.tries), take(&mut self.in_callback));
        let (outer_caller, steps_before) = (replace(&mut self.caller, caller), self.steps_left);
        let results = self.results_of_call(closure, arguments, Purpose::Helper);
        let inner = replace(&mut self.contract, outer);
        (self.path, self.tries, self.in_callback) = control;
        (self.caller, self.first_origin) = (outer_caller, first_origin);
        // A variable that the function wrote may keep one of its origins, which must name nothing from now on.
        self.contract.pending.extend(inner.pending.iter().map(|_| Vec::new()));
        let Contract { rejections, declarations, handed_on, changes_an_input, extent, .. } = inner;
        let returns = results.into_iter().map(|(conditions, value)| Path::Returns { conditions, value });
        let paths = rejections.into_iter().map(Path::Rejects).chain(returns).collect();
        Summary {
            paths,
            writes: Vec::new(),
            declarations,
            handed_on,
            changes_an_input,
            extent,
            steps: steps_before - self.steps_left,
        }
    }
}

impl Query {
    /// `None` where the caller needs the very objects that the function worked on.
    fn answer(&self, link: &Link<'_>) -> Option<Summary<Symbolic>> {
        let mut machine = Machine::new(link);
        machine.start_contract();
        machine.notes = self.notes.iter().map(|(key, value)| (*key, value.attach(link))).collect();
        let closure = Closure::unbound(link.node(self.function)?, self.this.as_ref().map(|this| this.attach(link)));
        let arguments = self.arguments.attach(link);
        let fields_before = closure.this.as_ref().map(Value::fields).unwrap_or_default();
        let mut summary = machine.summarise_here(&closure, arguments.clone(), self.caller);
        summary.extent.limit_met = summary.extent.limit_met.or(machine.limit_met);

        let is_given = |value: &Value<'_>| {
            value.address().is_some()
                && arguments.values().chain(&closure.this).any(|given| given.address() == value.address())
        };
        let gives_an_argument =
            summary.paths.iter().any(|path| matches!(path, Path::Returns { value, .. } if is_given(value)));
        if gives_an_argument || Detacher::new().arguments(&arguments).as_ref() != Some(&self.arguments) {
            return None;
        }
        for (name, value) in closure.this.iter().flat_map(Value::fields) {
            if !fields_before.iter().any(|(known, before)| *known == name && before.data.is_same(&value.data)) {
                summary.writes.push((Value::text(&name), value));
            }
        }
        summary.detach()
    }
}

impl<V> Summary<V> {
    fn try_map<W>(&self, map: impl Fn(&V) -> Option<W>) -> Option<Summary<W>> {
        let path = |path: &Path<V>| match path {
            Path::Rejects(rejection) => Some(Path::Rejects(rejection.clone())),
            Path::Returns { conditions, value } => Some(Path::Returns {
                conditions: conditions.iter().map(&map).collect::<Option<_>>()?,
                value: map(value)?,
            }),
        };
        Some(Summary {
            paths: self.paths.iter().map(path).collect::<Option<_>>()?,
            writes: self.writes.iter().map(|(key, value)| map(key).zip(map(value))).collect::<Option<_>>()?,
            declarations: self.declarations.clone(),
            handed_on: self.handed_on.clone(),
            changes_an_input: self.changes_an_input,
            extent: self.extent.clone(),
            steps: self.steps,
        })
    }
}

impl Summary<Value<'_>> {
    fn detach(&self) -> Option<Summary<Symbolic>> {
        self.try_map(|value| Detacher::new().value(value))
    }
}

impl Summary<Symbolic> {
    fn attach<'w>(&self, link: &Link<'w>) -> Summary<Value<'w>> {
        self.try_map(|value| Some(value.attach(link))).unwrap_or_else(|| unreachable!("every symbolic value attaches"))
    }
}
