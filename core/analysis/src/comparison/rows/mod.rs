//! Rows that one table holds twice: in a test's context, or in a loop of its body.

mod columns;
mod loops;
mod row;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use testaudit_ir::hash::Digest;
use testaudit_ir::suite::{Cell, Context, Row, Rows, Table, TestRun};
use testaudit_ir::{Kind, Node, Place, Role};

use self::columns::{Columns, Usage};
use self::loops::Repetition;
use self::row::RowValues;
use super::compare::Body;
use super::prints;
use super::reach::Site;
use super::suite_index::SuiteIndex;
use crate::effects::row_of;
use crate::language::Behaviour;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RepeatedRow {
    pub first: Place,
    pub repeat: Place,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Repeat {
    pub rows: RepeatedRow,
    pub print: Digest,
    /// Where the list of rows starts, in the file of the rows.
    pub list: u32,
    /// The fingerprint of the test without that list, which stays as rows come and go.
    pub test_print: Digest,
}

/// One way in which a list of rows is run, and the rows that repeat when it is run so.
struct Use<'w> {
    /// Each with the fingerprint of its test; only while some row repeats.
    runs: Vec<(usize, Digest)>,
    /// (row, the earlier row that it repeats, its fingerprint)
    repeats: Vec<(Node<'w>, Node<'w>, Digest)>,
}

/// A list, and one of its uses.
type Position<'w> = (Node<'w>, usize);

pub(super) struct Tables<'r, 'w> {
    library: &'r SuiteIndex<'r, 'w>,
    columns: Columns<'r, 'w>,
    /// By list, as several tests may run one.
    uses: FxHashMap<Node<'w>, Vec<Use<'w>>>,
    /// Where each table of a context stands in `uses`.
    seen: FxHashMap<*const Table<'w>, Vec<Position<'w>>>,
}

impl<'r, 'w> Tables<'r, 'w> {
    pub fn new(library: &'r SuiteIndex<'r, 'w>, runs: &'r [TestRun<'w>]) -> Self {
        Tables { library, columns: Columns::new(library, runs), uses: FxHashMap::default(), seen: FxHashMap::default() }
    }

    /// A run that is not `compared` keeps every row that it uses.
    pub fn inspect(&mut self, run: usize, body: &Body<'_, 'r, 'w>, is_compared: bool) {
        let are_independent = is_compared && body.hazards.shared_state.is_none() && body.hazards.reads_title.is_none();
        for context in &body.setting.context {
            if let Context::Table(table) = context {
                self.inspect_table(run, table, body, are_independent);
            }
        }
        for (position, provider) in body.setting.providers.iter().map(|(provider, _)| provider).enumerate() {
            let is_reached = || {
                body.reach.sites.contains_key(&Site::Provider(position))
                    || body.ambient.sites.contains_key(&Site::Provider(position))
            };
            for context in &provider.context {
                if let Context::Table(table) = context
                    && is_reached()
                {
                    self.inspect_table(run, table, body, are_independent);
                }
            }
        }
        for repetition in body
            .reading
            .tokens
            .iter()
            .enumerate()
            .filter_map(|(position, token)| Repetition::of(body.link, token.node, position))
        {
            self.inspect_loop(run, &repetition, body, || are_independent && repetition.has_independent_turns(body));
        }
    }

    fn inspect_table(&mut self, run: usize, table: &Table<'w>, body: &Body<'_, 'r, 'w>, are_independent: bool) {
        let positions = self.seen.remove(&std::ptr::from_ref(table)).unwrap_or_else(|| {
            let usage = |&target: &Node<'w>| match target.name().is_some_and(|name| body.setting.feeds_provider(name)) {
                true => Usage::Whole,
                false => self.columns.usage(target),
            };
            let usages: Vec<_> = table.targets.iter().map(usage).collect();
            match &table.rows {
                Rows::Listed(rows) => self.add(rows, &usages, body),
                &Rows::Computed { source, spread } => {
                    let elements = self.elements(source).into_iter().flatten();
                    self.add(
                        &elements.map(|element| row::of_element(element, spread)).collect::<Vec<_>>(),
                        &usages,
                        body,
                    )
                }
                Rows::Unknown(_) => Vec::new(),
            }
        });
        self.note_run(&positions, run, body, || are_independent);
        self.seen.insert(std::ptr::from_ref(table), positions);
    }

    fn inspect_loop(
        &mut self,
        run: usize,
        repetition: &Repetition<'w>,
        body: &Body<'_, 'r, 'w>,
        are_independent: impl Fn() -> bool,
    ) {
        let Some(elements) = self.elements(repetition.source) else { return };
        let usages: Vec<_> = repetition.targets.iter().map(|&target| self.columns.usage(target)).collect();
        let row = |(element, position)| match repetition.gives_keys {
            true => row::of_pair(element, position, &usages[0]),
            false => row::of_element(element, usages.len() > 1),
        };
        let positions = self.add(&elements.zip(0..).map(row).collect::<Vec<_>>(), &usages, body);
        self.note_run(&positions, run, body, are_independent);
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
                used.ancestors()
                    .take(2)
                    .filter_map(|outer| Repetition::of(link, outer, 0))
                    .any(|repetition| repetition.source == used)
                    || self.columns.is_source(used)
            };
            let is_home = variable.module().id == source.module().id;
            (is_home && variable.occurrences().all(|used| used == variable || is_source(used))).then_some(())?;
        }
        let is_list =
            matches!(list.kind(), Kind::Collection | Kind::Record) && !matches!(list.tag(), "set" | "comprehension");
        let is_built = row_of(link, list).contains(&Behaviour::Lists);
        (is_list || is_built).then(|| list.all(if is_list { Role::Element } else { Role::Argument }))
    }

    /// A table may join several lists, which other tests may run apart, so each gets a use.
    fn add(&mut self, rows: &[Row<'w>], usages: &[Usage<'w>], body: &Body<'_, 'r, 'w>) -> Vec<Position<'w>> {
        let is_at_home = |row: &Row<'w>| row.node.module().id == body.function.module().id;
        // Another file may use the columns that this one takes for labels.
        let usages = if rows.iter().all(is_at_home) { usages } else { &[] };
        let (mut firsts, mut seen, mut positions) = (FxHashMap::default(), FxHashSet::default(), Vec::new());
        for rows in rows.chunk_by(|row, next| row.node.parent() == next.node.parent()) {
            let Some(list) = rows[0].node.parent().filter(|list| self.library.is_test_code(*list)) else { continue };
            // A list that is multiplied repeats its rows on purpose. The lines of one text are rows too.
            let is_written =
                |row: &&Row<'w>| seen.insert(row.node) || row.cells.iter().all(|cell| matches!(cell, Cell::Literal(_)));
            let mut repeats = Vec::new();
            for row in rows.iter().filter(|row| !row.skipped).filter(is_written) {
                let Some(values) = RowValues::of(body.link, row, usages) else { continue };
                match firsts.get(&values.digest) {
                    Some(_) if !values.are_steady(body.link) => {}
                    Some(&first) if list.contains(first) || (is_at_home(row) && !is_named(list)) => {
                        repeats.push((row.node, first, values.print))
                    }
                    _ => drop(firsts.insert(values.digest, row.node)),
                }
            }
            let uses = self.uses.entry(list).or_default();
            positions.push((list, uses.len()));
            uses.push(Use { runs: Vec::new(), repeats });
        }
        positions
    }

    fn note_run(
        &mut self,
        positions: &[Position<'w>],
        run: usize,
        body: &Body<'_, 'r, 'w>,
        are_independent: impl Fn() -> bool,
    ) {
        for (list, position) in positions {
            let used = self.uses.get_mut(list).and_then(|uses| uses.get_mut(*position));
            let Some(used) = used.filter(|used| !used.repeats.is_empty()) else { continue };
            if are_independent() {
                let rest: Vec<_> =
                    body.reading.tokens.iter().copied().filter(|token| !list.contains(token.node)).collect();
                used.runs.push((run, prints::of(&rest).whole));
            } else {
                used.repeats.clear();
            }
        }
    }

    /// The rows that repeat however their list is run, each with every run that runs it.
    pub fn repeats(self) -> Vec<(usize, Repeat)> {
        let mut all = Vec::new();
        for (list, uses) in &self.uses {
            let mut agreed: FxHashMap<Node<'w>, usize> = FxHashMap::default();
            uses.iter().flat_map(|used| &used.repeats).for_each(|(row, ..)| *agreed.entry(*row).or_default() += 1);
            for &(row, first, print) in uses[0].repeats.iter().filter(|(row, ..)| agreed[row] >= uses.len()) {
                let rows = RepeatedRow { first: Place::of(first), repeat: Place::of(row) };
                let repeat = |&(run, test_print)| {
                    (run, Repeat { rows: rows.clone(), print, list: list.span().start, test_print })
                };
                all.extend(uses.iter().flat_map(|used| &used.runs).map(repeat));
            }
        }
        all.sort_by(|(run, repeat), (other_run, other)| {
            (run, &repeat.rows.repeat).cmp(&(other_run, &other.rows.repeat))
        });
        all
    }
}

/// A list with a name is complete in itself, whatever a table joins it to.
fn is_named(list: Node<'_>) -> bool {
    list.ancestors().take_while(|outer| !outer.is(Kind::Function)).any(|outer| outer.is(Kind::Assign))
}
