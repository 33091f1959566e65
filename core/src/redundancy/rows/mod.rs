//! Rows that one table holds twice: in a test's context, or in a loop of its body.

mod columns;
mod row;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use self::columns::{Columns, Usage};
use self::row::RowValues;
use super::checks;
use super::compare::Body;
use super::library::Library;
use super::read::{Target, Token, What};
use super::setting::Key;
use super::state;
use crate::hash::Digest;
use crate::ir::{Kind, Node, Role};
use crate::meaning::Meaning;
use crate::suite::{Context, Row, Rows, Table, TestRun};
use crate::verdicts::{Place, RepeatedRow};

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Repeat {
    pub rows: RepeatedRow,
    pub print: Digest,
}

/// One way in which a list of rows is run, and the rows that repeat when it is run so.
struct Use<'w> {
    runs: Vec<usize>,
    /// (row, the earlier row that it repeats, its fingerprint)
    repeats: Vec<(Row<'w>, Node<'w>, Digest)>,
}

pub(super) struct Tables<'r, 'w> {
    library: &'r Library<'r, 'w>,
    columns: Columns<'r, 'w>,
    /// By the first row, as several tests may run one list.
    uses: FxHashMap<Node<'w>, Vec<Use<'w>>>,
    /// Where each table of a context stands in `uses`.
    seen: FxHashMap<*const Table<'w>, Option<(Node<'w>, usize)>>,
}

impl<'r, 'w> Tables<'r, 'w> {
    pub fn new(library: &'r Library<'r, 'w>, runs: &'r [TestRun<'w>]) -> Self {
        Tables { library, columns: Columns::new(library, runs), uses: FxHashMap::default(), seen: FxHashMap::default() }
    }

    pub fn inspect(&mut self, run: usize, body: &Body<'_, 'r, 'w>) {
        let are_independent = body.hazards.shared_state.is_none() && body.hazards.reads_title.is_none();
        for context in &body.setting.context {
            if let Context::Table(table) = context {
                self.inspect_table(run, table, body, are_independent);
            }
        }
        for (position, token) in body.reading.tokens.iter().enumerate().filter(|(_, token)| token.node.is(Kind::Loop)) {
            self.inspect_loop(run, token.node, body, || are_independent && has_independent_turns(body, position));
        }
    }

    fn inspect_table(&mut self, run: usize, table: &Table<'w>, body: &Body<'_, 'r, 'w>, are_independent: bool) {
        let known = self.seen.get(&std::ptr::from_ref(table)).copied();
        let place = known.unwrap_or_else(|| {
            let usage = |&target: &Node<'w>| match target.name().is_some_and(|name| body.setting.feeds_provider(name)) {
                true => Usage::Whole,
                false => self.columns.usage(target),
            };
            match &table.rows {
                Rows::Listed(rows) if rows.len() > 1 => {
                    self.add(rows.clone(), table.targets.iter().map(usage).collect(), body)
                }
                &Rows::Computed { source, spread } => {
                    let rows = self.elements(source)?.map(|element| row::of_element(element, spread)).collect();
                    self.add(rows, table.targets.iter().map(usage).collect(), body)
                }
                _ => None,
            }
        });
        self.seen.insert(std::ptr::from_ref(table), place);
        self.note_run(place, run, || are_independent);
    }

    fn inspect_loop(
        &mut self,
        run: usize,
        repetition: Node<'w>,
        body: &Body<'_, 'r, 'w>,
        are_independent: impl FnOnce() -> bool,
    ) {
        let (Some(target), Some(source)) = (repetition.child(Role::Target), repetition.child(Role::Value)) else {
            return;
        };
        let Some(elements) = self.elements(source).filter(|_| repetition.tag() != "keys") else { return };
        let place = match &target.all(Role::Element).collect::<Vec<_>>()[..] {
            &[key, value] if repetition.tag() == "pairs" => {
                let usages = vec![self.columns.usage(key), self.columns.usage(value)];
                self.add(
                    elements.zip(0..).map(|(element, position)| row::of_pair(element, position, &usages[0])).collect(),
                    usages.clone(),
                    body,
                )
            }
            _ => self.add(
                elements.map(|element| row::of_element(element, false)).collect(),
                vec![self.columns.usage(target)],
                body,
            ),
        };
        self.note_run(place, run, are_independent);
    }

    /// The elements of a literal, or of a variable that holds one and is only ever looped over.
    fn elements(&self, source: Node<'w>) -> Option<impl Iterator<Item = Node<'w>> + use<'w>> {
        let link = self.library.link;
        let mut list = link.value_of(source);
        while list.is(Kind::Operator) && list.text() == "as" {
            list = list.child(Role::Operand)?;
        }
        if let Some(variable) = link.follow(source).node().filter(|node| node.is(Kind::Name)) {
            let is_source = |used: Node<'w>| {
                used.role() == Role::Value && used.parent().is_some_and(|parent| parent.is(Kind::Loop))
                    || self.columns.is_source(used)
            };
            let is_home = variable.module().id == source.module().id;
            (is_home && variable.occurrences().all(|used| used == variable || is_source(used))).then_some(())?;
        }
        let is_list =
            matches!(list.kind(), Kind::Collection | Kind::Record) && !matches!(list.tag(), "set" | "comprehension");
        is_list.then(|| list.all(Role::Element))
    }

    fn add(
        &mut self,
        rows: Vec<Row<'w>>,
        usages: Vec<Usage<'w>>,
        body: &Body<'_, 'r, 'w>,
    ) -> Option<(Node<'w>, usize)> {
        let first_row = rows.first().filter(|row| self.library.is_test_code(row.node))?.node;
        // Another file may use the columns that this one takes for labels.
        let usages = if first_row.module().id == body.function.module().id { usages } else { Vec::new() };
        let (mut firsts, mut repeats) = (FxHashMap::default(), Vec::new());
        for row in rows.into_iter().filter(|row| !row.skipped) {
            let Some(values) = RowValues::of(body.link, &row, &usages) else { continue };
            match firsts.get(&values.digest) {
                Some(&first) => repeats.push((row, first, values.print)),
                None => drop(firsts.insert(values.digest, row.node)),
            }
        }
        let uses = self.uses.entry(first_row).or_default();
        uses.push(Use { runs: Vec::new(), repeats });
        Some((first_row, uses.len() - 1))
    }

    fn note_run(&mut self, place: Option<(Node<'w>, usize)>, run: usize, are_independent: impl FnOnce() -> bool) {
        let Some(used) = place.and_then(|(first_row, position)| self.uses.get_mut(&first_row)?.get_mut(position))
        else {
            return;
        };
        used.runs.push(run);
        if !used.repeats.is_empty() && !are_independent() {
            used.repeats.clear();
        }
    }

    /// The rows that repeat however their list is run, each with every run that runs it.
    pub fn repeats(self) -> Vec<(usize, Repeat)> {
        let mut all = Vec::new();
        for uses in self.uses.values() {
            let mut agreed: FxHashMap<Node<'w>, usize> = FxHashMap::default();
            uses.iter().flat_map(|used| &used.repeats).for_each(|(row, ..)| *agreed.entry(row.node).or_default() += 1);
            for (row, first, print) in uses[0].repeats.iter().filter(|(row, ..)| agreed[&row.node] >= uses.len()) {
                let repeat = || Repeat {
                    rows: RepeatedRow { first: Place::of(*first), repeat: Place::of(row.node) },
                    print: *print,
                };
                all.extend(uses.iter().flat_map(|used| &used.runs).map(|&run| (run, repeat())));
            }
        }
        all.sort_by(|(run, repeat), (other_run, other)| {
            (run, &repeat.rows.repeat).cmp(&(other_run, &other.rows.repeat))
        });
        all
    }
}

/// Whether each turn of the loop at this token makes its own checks on its own objects.
fn has_independent_turns<'w>(body: &Body<'_, '_, 'w>, position: usize) -> bool {
    let (link, tokens) = (body.link, &body.reading.tokens);
    let repetition = tokens[position].node;
    let Some(turn) = repetition.child(Role::Body) else { return false };
    let inside =
        || tokens[position..position + tokens[position].size as usize].iter().filter(|token| turn.contains(token.node));
    let is_check = |node| {
        checks::check_of(link, node).is_some() || matches!(link.meaning(node).as_deref(), Some(Meaning::Subtest { .. }))
    };
    let is_apart = |token: &Token<'w>| match token.what {
        What::Local(_) if token.node.is(Kind::Name) => {
            token.node.binding().is_none_or(|binding| repetition.contains(binding)) || is_inert(body, token.node)
        }
        What::Reference(reference) => match &body.keys[reference as usize] {
            Key::Position(_) => true,
            Key::Identity(target) => {
                !matches!(target, Target::Unknown { .. })
                    && token.node.writer().is_none()
                    && !body.setting.leads_to_objects(target)
            }
            _ => {
                token.node.role() == Role::Callee
                    && token.node.parent().is_some_and(|call| link.meaning(call).is_some())
            }
        },
        _ => {
            !token.node.is(Kind::Defer) || token.node.enclosing(Kind::Function) != repetition.enclosing(Kind::Function)
        }
    };
    inside().any(|token| is_check(token.node)) && inside().all(is_apart)
}

/// Whether a local from outside a loop is the same in every turn.
fn is_inert<'w>(body: &Body<'_, '_, 'w>, used: Node<'w>) -> bool {
    let is_closure = body.link.value_of(used).is(Kind::Function) || body.link.value_of(used).is(Kind::Class);
    used.writes().count() == 1 && !is_closure && state::leaves_alone(body.link, used)
}
