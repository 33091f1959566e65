//! Running a test: its tables and hooks, then its body.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use testaudit_ir::suite::{Cell, Context, Lifetime, Phase, Rows, Status, Table, TestRun};
use testaudit_ir::{Kind, Node, Role};

use super::machine::{Flow, Purpose};
use super::production::Call;
use super::providers::Provided;
use super::value::Closure;
use super::{Arguments, Data, Machine, Nature, Observed, Passed, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Polarity {
    Positive,
    /// Whether it expects a failure could not be evaluated.
    Unclear,
    Negative,
}

pub struct Assertion<'w> {
    /// The calls whose outcome it checks, as positions in [`Trace::calls`].
    pub calls: Vec<usize>,
    /// Where a block must raise: the calls before its last, any of which might be the one that does.
    pub earlier: Range<usize>,
    pub polarity: Polarity,
    pub node: Node<'w>,
    pub run: usize,
    /// What it says of the failure, if it expects one.
    pub clues: Vec<super::Clue>,
    /// It says that there was no error, or no error status.
    pub expects_success: bool,
    pub claims: Vec<super::Claim>,
    pub(super) calls_before: usize,
    pub(super) reads: Reads,
}

impl Assertion<'_> {
    pub fn awaits_a_throw(&self) -> bool {
        self.reads == Reads::Future && self.polarity != Polarity::Positive
    }
}

/// What an assertion looks at where its operands come from no call.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reads {
    /// Only the test's own constants.
    Nothing,
    /// State that production code can reach.
    State,
    /// The calls of a mock, which may be expected ahead of them.
    Mock,
    /// The failure of a call that is still to come.
    Future,
}

/// What one test did.
pub struct Trace<'w> {
    pub calls: Vec<Call<'w>>,
    pub assertions: Vec<Assertion<'w>>,
    pub limit_met: Option<&'static str>,
}

type Bindings<'w> = Vec<(Node<'w>, Value<'w>)>;

impl<'l, 'w> Machine<'l, 'w> {
    /// Prepares to run the tests of one file. It gives the positions of those to run; the others
    /// are skipped, or run within their parent.
    pub(crate) fn prepare(&mut self, runs: &[TestRun<'w>], project: std::sync::Arc<String>) -> Vec<usize> {
        self.project = project;
        let mut to_run = Vec::new();
        for (position, run) in runs.iter().enumerate() {
            let is_live = self.is_meant_to_pass(run);
            if matches!(
                self.link.meaning(run.declaration).as_deref(),
                Some(testaudit_ir::meaning::Meaning::Subtest { .. })
            ) {
                self.nested_tests.insert(run.declaration.id(), is_live.then_some(position));
            } else if is_live {
                to_run.push(position);
            }
        }
        to_run
    }

    /// Whether the runner runs a test, and reports its failure.
    pub(crate) fn is_meant_to_pass(&self, run: &TestRun<'w>) -> bool {
        !matches!(run.status, Status::Skipped | Status::Shadowed(_)) && !super::must_fail(self.link, run)
    }

    pub(crate) fn run_test(&mut self, position: usize, run: &'l TestRun<'w>) -> Trace<'w> {
        (self.job, self.run, self.steps_left, self.round) =
            (&super::jobs::TraceTest, position, self.limits.steps_per_test, (0, 1));
        self.run_rows(run);
        for call in 0..self.calls.len() {
            if let Some(request) = self.calls[call].request.take() {
                self.calls[call].arguments = vec![Passed::Value(Observed::of(&request))];
                self.calls[call].sent = super::symbolic::Detacher::new().value(&request);
            }
        }
        let recovers = self.assertions.is_empty() && run.function.is_some_and(|test| self.recovers(test));
        super::ties::mark_swallowed(&mut self.calls, &self.assertions, |block| {
            recovers && Some(block) == run.function || self.discounts.swallowed.contains(&block.id())
        });
        self.retire_origins();
        Trace {
            calls: std::mem::take(&mut self.calls),
            assertions: std::mem::take(&mut self.assertions),
            limit_met: self.limit_met.take(),
        }
    }

    pub(super) fn run_rows(&mut self, run: &'l TestRun<'w>) {
        let context: Vec<&'l Context<'w>> = run.full_context().collect();
        let tables: Vec<_> = context
            .iter()
            .filter_map(|context| if let Context::Table(table) = context { Some(&**table) } else { None })
            .collect();
        self.bound_by_table = tables.iter().flat_map(|table| &table.targets).map(|target| target.id()).collect();
        // A provider with rows of its own raises the number of rounds when it is reached.
        while self.round.0 < self.round.1 {
            self.each_row(run, &context, &tables, &mut Vec::new(), (0, 1));
            self.round.0 += 1;
        }
    }

    /// `outer` is this combination's number among those of the tables before, and their count.
    fn each_row(
        &mut self,
        run: &'l TestRun<'w>,
        context: &[&'l Context<'w>],
        tables: &[&Table<'w>],
        bound: &mut Bindings<'w>,
        outer: (usize, usize),
    ) {
        self.start_row(context, bound);
        let Some((table, inner_tables)) = tables.split_first() else { return self.run_row(run, context) };
        let mut rows = self.rows(table);
        if outer.0 > 0 && outer.1.saturating_mul(rows.len()) > self.limits.row_combinations {
            // A row of unknown values stands for those that are left out.
            rows = vec![rows.swap_remove(outer.0 % rows.len()), unknown_row(table, &Value::unknown())];
        }
        let count = rows.len();
        for (number, cells) in rows.into_iter().enumerate() {
            let can_afford_more = self.can_afford_passes();
            let mut cells = cells.into_iter().filter(|_| can_afford_more);
            let absent = || if can_afford_more { Data::Missing.into() } else { Value::unknown() };
            let outer_length = bound.len();
            bound.extend(table.targets.iter().map(|target| (*target, cells.next().unwrap_or_else(absent))));
            self.each_row(run, context, inner_tables, bound, (outer.0 * count + number, outer.1.saturating_mul(count)));
            bound.truncate(outer_length);
            if !can_afford_more {
                break;
            }
        }
    }

    pub(super) fn rows(&mut self, table: &Table<'w>) -> Vec<Vec<Value<'w>>> {
        let (link, unknown_row) = (self.link, |source: &Value<'w>| unknown_row(table, source));
        match &table.rows {
            Rows::Listed(rows) => rows
                .iter()
                .filter(|row| {
                    !row.skipped && !row.modifiers.iter().any(|mark| super::discounts::expects_failure(link, *mark))
                })
                .map(|row| row.cells.iter().map(|cell| self.cell(cell)).collect())
                .collect(),
            Rows::Unknown(_) => vec![unknown_row(&Value::unknown())],
            Rows::Computed { source, spread } => {
                let mut source = self.evaluate(*source);
                if let Data::Function(closure) = &source.data {
                    source = self.call(&source, Arguments::default(), closure.function);
                }
                let (items, is_whole) = self.items_of(&source);
                let cells = |item: Value<'w>| match (&item.data, spread) {
                    (Data::List(list), true) => list.items.borrow().clone(),
                    (_, true) if !item.is_known() => unknown_row(&item),
                    _ => vec![item],
                };
                items.into_iter().map(cells).chain((!is_whole).then(|| unknown_row(&source))).collect()
            }
        }
    }

    fn cell(&mut self, cell: &Cell<'w>) -> Value<'w> {
        match cell {
            Cell::Node(node) => self.evaluate(*node),
            Cell::Literal(literal) => literal.into(),
            Cell::Record(fields) => {
                Value::record(fields.iter().map(|(name, cell)| (name, self.cell(cell))).collect::<Vec<_>>())
            }
        }
    }

    fn start_row(&mut self, context: &[&'l Context<'w>], bound: &Bindings<'w>) {
        self.forget_state();
        let provided = |context: &&'l Context<'w>| match context {
            Context::Provider(provider) => Some(Provided::new(provider)),
            _ => None,
        };
        self.providers = context.iter().filter_map(provided).collect();
        bound.iter().for_each(|(target, value)| self.assign(*target, value.clone()));
    }

    fn run_row(&mut self, run: &'l TestRun<'w>, context: &[&'l Context<'w>]) {
        let Some(function) = run.function else { return };
        let this = Value::object(Nature::Instance, run.class, Vec::new(), true);
        let (first_call, first_assertion) = (self.calls.len(), self.assertions.len());
        let mut first_own_call = first_call;
        // Set-up and instance fields need a frame that has the receiver.
        let around = Closure::unbound(run.declaration, Some(this.clone()));
        self.within(&around, |machine| {
            machine.set_up_all(context, &this);
            first_own_call = machine.calls.len();
            let expects_error = context.iter().any(|context| matches!(context, Context::ExpectsError(_)));
            if expects_error && machine.is_probing() {
                machine.expecting(Vec::new(), |machine| machine.run_for_test(function, &this, Purpose::Plain));
            } else {
                machine.run_for_test(function, &this, Purpose::Plain);
            }
            if expects_error && machine.is_running_test() {
                machine.expect_failure(first_own_call, &Value::unknown(), Polarity::Negative, run.declaration);
            }
            for context in context.iter().rev() {
                if let Context::Hook { code, phase: Phase::After, .. } = context {
                    machine.run_for_test(*code, &this, Purpose::Plain);
                }
            }
        });
        super::ties::tie(&mut self.assertions[first_assertion..], &self.calls, first_call..first_own_call);
    }

    fn within(&mut self, closure: &Closure<'w>, work: impl FnOnce(&mut Self)) {
        // The frame holds no variable: a name's leaf contains no binding.
        let leaf = closure.function.subtree().last().unwrap_or(closure.function);
        self.frames.push(super::machine::Frame {
            function: leaf,
            parent: None,
            this: closure.this.clone(),
            block: None,
            variables: Vec::new(),
        });
        let (frame, first_write) = (self.frames.len() - 1, self.undo.len());
        self.stack.push(super::machine::Activation {
            frame,
            path_start: 0,
            results: Vec::new(),
            yielded: Vec::new(),
            purpose: Purpose::Plain,
        });
        work(self);
        self.stack.pop();
        self.free_frame(frame, first_write);
    }

    fn set_up_all(&mut self, context: &[&Context<'w>], this: &Value<'w>) {
        let follows_others = self.is_probing()
            && context.iter().any(|context| matches!(context, Context::SharedReceiver))
            && context.iter().any(|context| matches!(context, Context::SharedState(_)));
        let is_shared = |it: &&Context<'w>| matches!(it, Context::Hook { lifetime: Lifetime::Shared, .. });
        let (shared, own) = context.split_at(context.iter().rposition(is_shared).map_or(0, |last| last + 1));
        shared.iter().for_each(|context| self.set_up(context, this));
        // The tests that are ordered before this one may have changed whatever their shared set-up built.
        for (name, value) in this.fields().into_iter().filter(|_| follows_others) {
            let changed = self.blurred(&value);
            self.set_field(this, &name, changed);
        }
        own.iter().for_each(|context| self.set_up(context, this));
    }

    fn set_up(&mut self, context: &Context<'w>, this: &Value<'w>) {
        let run = |machine: &mut Self, code| drop(machine.run_for_test(code, this, Purpose::Plain));
        let is_per_class = matches!(context, Context::Hook { code, .. } if code.owner().is_some());
        match context {
            _ if self.is_probing() && !is_per_class && self.set_up_once(context, run) => {}
            Context::Hook { code, phase: Phase::Before, .. } => drop(self.run_for_test(*code, this, Purpose::Plain)),
            Context::SetUp(statement) if statement.is(Kind::Assign) => drop(self.evaluate(*statement)),
            Context::Provider(provider) if provider.eager => {
                let position = self.providers.iter().rposition(|known| known.provider.name == provider.name);
                position.into_iter().for_each(|position| drop(self.provided(position, false, provider.code)));
            }
            _ => {}
        }
        self.flow = Flow::Next;
    }

    /// Runs a test, hook or provider as its framework would.
    pub(super) fn run_for_test(&mut self, code: Node<'w>, this: &Value<'w>, purpose: Purpose) -> Value<'w> {
        if !code.is(Kind::Function) {
            return self.evaluate(code);
        }
        let closure = Closure::unbound(code, Some(this.clone()));
        self.run_with(&closure, purpose, None, |machine| {
            let given = if machine.is_probing() { machine.vocabulary.patch(machine, code) } else { Vec::new() };
            let mut given = given.into_iter();
            for parameter in code.all(Role::Parameter) {
                match given.next() {
                    Some(mock) => machine.assign(parameter, mock),
                    None => machine.supply(parameter),
                }
            }
        })
    }
}

pub(super) fn unknown_row<'w>(table: &Table<'w>, source: &Value<'w>) -> Vec<Value<'w>> {
    table.targets.iter().map(|_| Value::derived([source])).collect()
}
