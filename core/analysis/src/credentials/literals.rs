//! The literals that code gives to the name of a credential: a variable, a key, a parameter or a table's column.

use rustc_hash::{FxHashMap, FxHashSet};
use testaudit_ir::link::Link;
use testaudit_ir::suite::{Cell, Context, Rows, Table, TestRun};
use testaudit_ir::{Kind, Literal, Node, Role};

use super::calls::{compares, hint_for_argument, is_getter, passed_through, signs_in, subject_of};
use super::names::Hint;
use super::{Found, is_distinctive};

/// The credentials among the literals of some code.
#[derive(Default)]
pub struct Literals<'w> {
    nodes: FxHashSet<Node<'w>>,
    values: FxHashSet<String>,
    /// Those of the values that are a field of a line of text, as in a CSV table.
    fields: FxHashSet<String>,
    /// The values that the code also uses for something else, like `"admin"` for a user and for a password.
    ordinary: FxHashSet<&'w str>,
    /// The functions and classes that the code defines.
    definitions: FxHashMap<&'w str, Node<'w>>,
    /// The expressions that have been followed to their literals under a hint.
    followed: FxHashSet<(Hint, Node<'w>)>,
}

impl<'w> Literals<'w> {
    pub fn of(code: Node<'w>) -> Self {
        let mut literals = Literals::default();
        literals.read(code);
        literals.with_ordinary(code)
    }

    /// Of a test file, with its tables, its fixtures and the constants that it imports.
    pub fn of_tests(link: &Link<'w>, root: Node<'w>, runs: &[TestRun<'w>]) -> Self {
        let mut literals = Literals::default();
        literals.read(root);
        let mut seen = FxHashSet::default();
        let groups = runs.iter().flat_map(TestRun::groups).filter(|group| seen.insert(std::ptr::from_ref(*group)));
        for context in groups.flat_map(|group| &group.context).chain(runs.iter().flat_map(|run| &run.context)) {
            match context {
                Context::Table(table) => literals.read_table(table),
                Context::Provider(provider) => literals.mark(Hint::of(&provider.name), provider.code),
                _ => {}
            }
        }
        // A name that is defined in another file is followed where it is a constant, or is passed.
        let is_wanted = |name: &Node<'w>| name.role() == Role::Argument || !name.text().contains(char::is_lowercase);
        for name in root.subtree().filter(|node| matches!(node.kind(), Kind::Name | Kind::Member)).filter(is_wanted) {
            let hint = Hint::of(name.text());
            if hint >= Hint::Weak {
                let field = name.child(Role::Object).and_then(|record| link.value_of(record).keyword(name.text()));
                literals.mark(hint, field.unwrap_or_else(|| link.value_of(name)));
            }
        }
        literals.with_ordinary(root)
    }

    /// Whether a value is one of the credentials or is built from one, wherever it is passed.
    pub fn has_value(&self, value: &str) -> bool {
        let is_part = |known: &String| is_distinctive(known) && value.contains(known.as_str());
        self.values.contains(value) && !self.ordinary.contains(value) || self.values.iter().any(is_part)
    }

    pub fn values(&self) -> impl Iterator<Item = &str> {
        self.values.iter().map(String::as_str).filter(|value| !self.ordinary.contains(value))
    }

    /// Whether a literal is one of the credentials, or has the value of one.
    pub fn holds(&self, literal: Node<'w>) -> bool {
        self.nodes.contains(&literal) || literal.is(Kind::Text) && self.has_value(literal.text())
    }

    /// Where the credentials are in the text of `code`'s file.
    pub fn places(&self, code: Node<'w>) -> impl Iterator<Item = Found> {
        let has_field = |line: &str| {
            let mut fields = line.split([',', '|', ';', '\n']).map(|field| field.trim().trim_matches(['\'', '"']));
            !self.fields.is_empty() && fields.any(|field| self.fields.contains(field))
        };
        let is_held = move |node: &Node<'w>| {
            let is_repeat = || self.values.contains(node.text()) && !self.ordinary.contains(node.text());
            self.nodes.contains(node) || node.is(Kind::Text) && (is_repeat() || has_field(node.text()))
        };
        let held = code.subtree().filter(|node| node.kind().is_literal()).filter(is_held);
        held.map(|literal| Found { range: literal.span().range(), length: literal.text().chars().count() })
    }

    fn with_ordinary(mut self, code: Node<'w>) -> Self {
        let others = code.subtree().filter(|node| node.kind().is_literal() && !self.nodes.contains(node));
        let shared = others.map(Node::text).filter(|text| self.values.contains(*text) && !is_distinctive(text));
        self.ordinary = shared.collect();
        self
    }

    fn read(&mut self, code: Node<'w>) {
        for definition in code.subtree().filter(|node| matches!(node.kind(), Kind::Function | Kind::Class)) {
            let holder = || definition.parent().filter(|parent| parent.is(Kind::Assign))?.name();
            self.definitions.extend(definition.name().or_else(holder).map(|name| (name, definition)));
        }
        for node in code.subtree() {
            let (target, value) = (node.child(Role::Target).or(node.child(Role::Key)), node.child(Role::Value));
            match (node.kind(), target.zip(value)) {
                (Kind::Assign | Kind::Parameter | Kind::Entry, Some((target, value))) => self.bind(target, value),
                (Kind::Loop, Some((target, rows))) => {
                    let item = target.all(Role::Element).nth(1).filter(|_| node.tag() == "pairs").unwrap_or(target);
                    elements(rows).for_each(|row| self.bind(item, row));
                }
                // The name of a type is no value of what has it.
                (Kind::Operator, _)
                    if node.children().any(|side| side.is(Kind::Operator) && side.text() == "typeof") => {}
                (Kind::Operator, _) if matches!(node.text(), "==" | "===" | "!=" | "!==" | "in" | "||" | "??") => {
                    self.pair(node.all(Role::Operand));
                }
                (Kind::Switch, _) => {
                    let labels = node.all(Role::Element).flat_map(|case| case.all(Role::Condition));
                    labels.for_each(|label| self.pair(value.into_iter().chain([label])));
                }
                (Kind::Call | Kind::Construct, _) => self.read_call(node),
                (Kind::Collection, _) => self.read_flags(node.all(Role::Element)),
                _ => {}
            }
        }
    }

    fn read_table(&mut self, table: &Table<'w>) {
        match &table.rows {
            Rows::Listed(rows) => {
                for (target, cell) in rows.iter().flat_map(|row| table.targets.iter().zip(&row.cells)) {
                    self.bind_cell(*target, cell);
                }
            }
            &Rows::Computed { source, spread } => {
                for row in elements(source) {
                    let cells = if spread && row.is(Kind::Collection) { elements(row).collect() } else { vec![row] };
                    table.targets.iter().zip(cells).for_each(|(target, cell)| self.bind(*target, cell));
                }
            }
            Rows::Unknown(_) => {}
        }
    }

    fn bind_cell(&mut self, target: Node<'w>, cell: &Cell<'w>) {
        match cell {
            Cell::Node(value) => self.bind(target, *value),
            Cell::Literal(_) => self.mark_cell(hint_of(target), cell),
            Cell::Record(fields) => fields.iter().for_each(|(name, cell)| self.mark_cell(Hint::of(name), cell)),
        }
    }

    fn mark_cell(&mut self, hint: Hint, cell: &Cell<'w>) {
        match cell {
            Cell::Node(value) => self.mark(hint, *value),
            Cell::Literal(Literal::Text(text)) if hint.fits(text) => {
                self.values.insert(text.clone());
                self.fields.insert(text.clone());
            }
            _ => {}
        }
    }

    fn read_call(&mut self, call: Node<'w>) {
        let name = call.name().unwrap_or_default();
        let arguments: Vec<_> = call.positional().collect();
        if let Some(definition) = self.definitions.get(name).copied() {
            let fields = definition.all(Role::Member).filter(|member| member.is(Kind::Assign));
            let targets = definition.all(Role::Parameter).chain(fields);
            targets.zip(&arguments).for_each(|(target, argument)| self.bind(target, *argument));
        }
        self.read_flags(arguments.iter().copied());
        match arguments[..] {
            [] => call.child(Role::Block).into_iter().for_each(|block| self.mark(Hint::of(name), block)),
            [only] if compares(name) => self.pair(subject_of(call).into_iter().chain([only])),
            [only] => self.mark(hint_for_argument(name, only), only),
            [.., first, second] if compares(name) => self.pair([first, second].into_iter()),
            [.., key, value] if key.string().is_some() && hint_of(key) > Hint::None => self.bind(key, value),
            [.., _, last] if matches!(last.kind(), Kind::Text | Kind::Name) && signs_in(name) => {
                self.mark(Hint::Strong, last)
            }
            _ => {}
        }
    }

    /// `"--password", "hunter2"` among the words of a command line.
    fn read_flags(&mut self, words: impl Iterator<Item = Node<'w>> + Clone) {
        let is_flag = |word: &Node<'w>| word.string().is_some_and(|text| text.starts_with('-'));
        let pairs = words.clone().zip(words.skip(1)).filter(|(flag, value)| is_flag(flag) && !is_flag(value));
        pairs.for_each(|(flag, value)| self.bind(flag, value));
    }

    /// Each of two things that are compared names the other.
    fn pair(&mut self, mut sides: impl Iterator<Item = Node<'w>>) {
        let Some((left, right)) = sides.next().zip(sides.next()) else { return };
        for (name, value) in [(left, right), (right, left)] {
            if !name.kind().is_literal() {
                self.mark(hint_of(name), value);
            }
        }
    }

    fn bind(&mut self, target: Node<'w>, value: Node<'w>) {
        let target = target.child(Role::Target).filter(|_| target.is(Kind::Parameter)).unwrap_or(target);
        if target.is(Kind::Collection) {
            target.all(Role::Element).zip(elements(value)).for_each(|(target, value)| self.bind(target, value));
        } else if !matches!(value.kind(), Kind::Null | Kind::Boolean | Kind::Float | Kind::Member) {
            self.mark(hint_of(target), value);
        }
    }

    /// Records the literals that an expression is made of, where they fit the hint.
    fn mark(&mut self, hint: Hint, value: Node<'w>) {
        if hint <= Hint::None {
            return;
        }
        let mut pending = vec![(hint, value)];
        while let Some((hint, value)) = pending.pop() {
            if hint <= Hint::None || !self.followed.insert((hint, value)) {
                continue;
            }
            let is_credential = match value.kind() {
                Kind::Text => hint.fits(value.text()),
                Kind::Integer => hint == Hint::Strong && value.text().len() >= 4,
                _ => false,
            };
            if is_credential {
                self.nodes.insert(value);
                self.values.insert(value.text().to_owned());
            } else if value.is(Kind::Record) {
                let fields = value.children().filter_map(|entry| entry.name().zip(entry.child(Role::Value)));
                pending.extend(fields.map(|(name, field)| (hint.of_field(name), field)));
            } else {
                pending.extend(parts(value).into_iter().map(|part| (hint, part)));
            }
        }
    }
}

/// The expressions that a value is made from.
fn parts(value: Node<'_>) -> Vec<Node<'_>> {
    match value.kind() {
        Kind::Name => value.only_value().into_iter().collect(),
        Kind::Collection | Kind::Template => value.all(Role::Element).collect(),
        Kind::Operator if matches!(value.text(), "+" | "||" | "??" | "as" | "&") => value.all(Role::Operand).collect(),
        Kind::Branch => value.all(Role::Then).chain(value.all(Role::Else)).collect(),
        Kind::Function | Kind::Block => value.statements().last().into_iter().collect(),
        Kind::Return | Kind::Yield => value.all(Role::Value).collect(),
        Kind::Call | Kind::Construct => passed_through(value),
        _ => Vec::new(),
    }
}

/// The elements of a collection, or of the variable that holds one.
fn elements(collection: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let held = collection.is(Kind::Name).then(|| collection.only_value()).flatten().unwrap_or(collection);
    held.all(Role::Element).filter(move |_| held.is(Kind::Collection))
}

fn hint_of(named: Node<'_>) -> Hint {
    let key = || named.argument(0).filter(|_| named.is(Kind::Index) || named.name().is_some_and(is_getter))?.string();
    let name = named.string().or_else(key).or_else(|| named.name());
    name.filter(|name| !name.contains([' ', '/', ','])).map_or(Hint::None, Hint::of)
}
