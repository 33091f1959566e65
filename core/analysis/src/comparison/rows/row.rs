//! The values of one row, without its labels.

use testaudit_ir::hash::{Digest, Hasher};
use testaudit_ir::link::Link;
use testaudit_ir::suite::{Cell, Row};
use testaudit_ir::{Flags, Kind, Literal, Node, Role};

use super::columns::Usage;
use crate::calls;
use crate::comparison::prints;
use crate::effects::{Access, Action, Flow, Root, row_of};
use crate::language::Resource;

pub(super) fn of_element(element: Node<'_>, spread: bool) -> Row<'_> {
    let cells = match spread && element.is(Kind::Collection) {
        true => element.all(Role::Element).map(Cell::Node).collect(),
        false => vec![Cell::Node(element)],
    };
    Row { node: element, cells, modifiers: Vec::new(), skipped: false }
}

/// An element with its key, or with its position in a list.
pub(super) fn of_pair<'w>(element: Node<'w>, position: i128, key_usage: &Usage<'w>) -> Row<'w> {
    let cells = match (element.child(Role::Key), element.child(Role::Value)) {
        (Some(key), Some(value)) if element.is(Kind::Entry) => vec![Cell::Node(key), Cell::Node(value)],
        _ => {
            vec![Cell::Literal(Literal::Integer(if key_usage.is_label() { 0 } else { position })), Cell::Node(element)]
        }
    };
    Row { cells, ..of_element(element, false) }
}

pub(super) struct RowValues<'w> {
    /// The expressions that give them.
    written: Vec<Node<'w>>,
    pub digest: Digest,
    pub print: Digest,
}

impl<'w> RowValues<'w> {
    /// None for a row that is nothing but labels.
    pub fn of(link: &Link<'w>, row: &Row<'w>, usages: &[Usage<'w>]) -> Option<Self> {
        let mut writer =
            Writer { link, hasher: Hasher::default(), print: Hasher::default(), values: 0, written: Vec::new() };
        for (position, cell) in row.cells.iter().enumerate() {
            // A cell that no target takes may still be read, as one of the function's arguments.
            writer.cell(cell, usages.get(position).unwrap_or(&Usage::Whole));
        }
        let has_values = usages.is_empty() || (writer.values > 0 && !usages.iter().all(Usage::is_label));
        row.modifiers.iter().for_each(|&modifier| writer.value(modifier));
        has_values.then(|| RowValues {
            digest: writer.hasher.finish(),
            print: writer.print.finish(),
            written: writer.written,
        })
    }

    /// Whether the same text gives the same values each time that it runs.
    pub fn are_steady(&self, link: &Link<'w>) -> bool {
        self.written.iter().all(|&value| !value.is(Kind::Spread) && is_steady(link, value))
    }
}

struct Writer<'l, 'w> {
    link: &'l Link<'w>,
    hasher: Hasher,
    print: Hasher,
    values: usize,
    written: Vec<Node<'w>>,
}

impl<'w> Writer<'_, 'w> {
    fn cell(&mut self, cell: &Cell<'w>, usage: &Usage<'w>) {
        match (cell, usage) {
            (Cell::Literal(Literal::Text(_)), _) if usage.is_label() => drop(self.hasher.tag(0)),
            (Cell::Node(node), _) if usage.is_label() && matches!(node.kind(), Kind::Text | Kind::Symbol) => {
                self.hasher.tag(0);
            }
            (Cell::Literal(literal), _) => {
                self.values += 1;
                self.hasher.tag(1).text(&literal.to_string());
                self.print.text(&literal.to_string());
            }
            (Cell::Record(fields), _) => {
                self.fields(fields.iter().map(|(name, cell)| (name.as_str(), cell.clone())).collect(), usage)
            }
            (&Cell::Node(list), Usage::Elements(usages))
                if list.is(Kind::Collection) && !list.children().any(|part| part.is(Kind::Spread)) =>
            {
                self.hasher.tag(2).number(list.children().count());
                for (position, element) in list.all(Role::Element).enumerate() {
                    self.cell(&Cell::Node(element), usages.get(position).unwrap_or(&Usage::Whole));
                }
            }
            (&Cell::Node(record), Usage::Fields(_)) => match self.fields_of(record) {
                Some(fields) => {
                    record.all(Role::Callee).for_each(|class| self.tree(class));
                    self.fields(fields, usage);
                }
                None => self.value(record),
            },
            (&Cell::Node(node), _) => self.value(node),
        }
    }

    /// Named columns may stand in any order.
    fn fields(&mut self, mut fields: Vec<(&str, Cell<'w>)>, usage: &Usage<'w>) {
        fields.sort_by_key(|(name, _)| *name);
        for (name, cell) in &fields {
            let is_used = usage.is_label() || !matches!(usage, Usage::Fields(used) if !used.contains(name));
            let is_text = matches!(cell, Cell::Literal(Literal::Text(_)))
                || matches!(cell, Cell::Node(node) if node.string().is_some());
            if is_used || !is_text {
                self.hasher.tag(3).text(name);
                self.cell(cell, &Usage::Whole);
            }
        }
        self.hasher.tag(4);
    }

    /// The fields of a plain record, whether they are given by name or in their declared order.
    fn fields_of(&self, record: Node<'w>) -> Option<Vec<(&'w str, Cell<'w>)>> {
        let is_struct = record.is(Kind::Construct) && record.tag() == "fields";
        let parts: Vec<_> =
            record.children().filter(|part| matches!(part.role(), Role::Element | Role::Argument)).collect();
        if (is_struct || record.is(Kind::Record)) && parts.iter().all(|part| part.is(Kind::Entry)) {
            let is_plain = |entry: &Node<'w>| !entry.subtree().any(|node| node.is(Kind::This));
            return parts
                .iter()
                .map(|entry| Some((entry.name().filter(|_| is_plain(entry))?, Cell::Node(entry.child(Role::Value)?))))
                .collect();
        }
        let class = self.class_of(record).filter(|_| is_struct || record.is(Kind::Collection))?;
        let names: Vec<_> = calls::fields(self.link, class).into_iter().filter_map(Node::name).collect();
        (names.len() == parts.len()).then(|| names.into_iter().zip(parts.into_iter().map(Cell::Node)).collect())
    }

    /// The struct that a literal builds: its own type, else that of its list's elements.
    fn class_of(&self, record: Node<'w>) -> Option<Node<'w>> {
        let stated = record
            .child(Role::Callee)
            .or_else(|| record.ancestors().take(2).find_map(|list| list.child(Role::Type)))?;
        let class = |node: Node<'w>| self.link.resolve(node).class().filter(|class| class.tag() == "struct");
        stated.subtree().find_map(class)
    }

    fn value(&mut self, node: Node<'w>) {
        self.values += 1;
        prints::of_row(std::iter::once(node), &mut self.print);
        self.tree(node);
    }

    /// Rows stand in one scope, so the same spelling is the same name.
    fn tree(&mut self, node: Node<'w>) {
        self.hasher.tag(5);
        for part in node.subtree() {
            let role = if part == node { Role::Extra } else { part.role() };
            self.hasher
                .tag(part.kind() as u8)
                .tag(role as u8)
                .number(part.size())
                .number(part.flags().bits().into())
                .text(part.tag())
                .text(part.text());
        }
        self.written.push(node);
    }
}

fn is_steady<'w>(link: &Link<'w>, value: Node<'w>) -> bool {
    match value.kind() {
        Kind::Error => false,
        // It runs later, if at all.
        Kind::Function => !value.has(Flags::DAMAGED),
        Kind::Call | Kind::Construct | Kind::Operator | Kind::Assign if varies(link, value) => false,
        _ => value.children().all(|part| is_steady(link, part)),
    }
}

fn varies<'w>(link: &Link<'w>, expression: Node<'w>) -> bool {
    let is_unread = || {
        let callees = calls::callees(link, expression);
        // With nothing to work on, a library's function must take its result from somewhere else.
        let has_no_input = expression.child(Role::Argument).is_none() && callees.traced().is_empty();
        expression.is(Kind::Call) && row_of(link, expression).is_empty() && (callees.is_unknown || has_no_input)
    };
    let effects = Flow::of(link, expression).effects(link);
    let differs =
        |access: &Access| access.action != Action::Read || access.path.root == Root::Resource(Resource::Clock);
    effects.is_partial || effects.accesses().any(differs) || is_unread()
}
