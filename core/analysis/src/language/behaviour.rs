//! What a language's libraries do to objects and to the world, as rows of a table.

use std::borrow::Cow;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use testaudit_ir::Node;
use testaudit_ir::link::Link;

/// One thing that a library's function, method, type or operator does. A row lists several.
///
/// The *subject* is a method's receiver, else the first argument. The *operands* are the subject and the arguments.
/// A function written among the arguments is called with the operands' elements. Whatever a row does not change, it
/// only reads. Code that has no row may do anything to its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Behaviour {
    /// Gives nothing that is a part of its operands.
    Reads,
    /// Gives a value that nothing can change, such as a number, a text or a date. Of a type: all its values are such.
    Immutable,
    /// Gives its subject.
    GivesSubject,
    /// Gives an element of its subject, or another operand as a default.
    GivesElement,
    /// Gives a new collection of its operands' elements. Of a type: it is a collection of its type arguments.
    Copies,
    /// Gives a new collection of the elements of its operands' elements.
    Flattens,
    /// Gives a new collection of pairs or groups of its operands' elements.
    Pairs,
    /// Gives a new collection or object that holds its arguments.
    Holds,
    /// Like `Holds`, and the result is a list of just those arguments, in order.
    Lists,
    /// No element can be added to its result, replaced or removed.
    Freezes,
    /// Calls its function once with each element of its subject, in order, as a loop does.
    Iterates,
    /// Its first argument, or a keyword argument, may be a function that it calls with the elements.
    CallsBack,
    /// Puts its other operands, or their elements, into its subject.
    Adds,
    /// Puts the elements of its subject into its other operands.
    Fills,
    /// Puts its last operand into its subject, under the key that comes first.
    Sets,
    /// Takes out of its subject what lies under the key. As an operator, it removes the member that it names.
    Deletes,
    /// Takes all the elements out of its subject.
    Empties,
    /// Changes its subject by what that holds already.
    Mutates,
    /// Changes its subject in place, even one that is a text or a number.
    Overwrites,
    /// Gives a value that changes when it is read, such as an iterator.
    Lazy,
    /// Gives a function that remembers its results; also as a decorator.
    Memoises,
    /// Runs its function only the first time that it is called on its subject.
    RunsOnce,
    /// This value is the resource, and its members are the resource's keys.
    Is(Resource),
    /// Reads the resource. In this row and the next three, the subject is the key or the path, if there is one.
    Gets(Resource),
    /// Gives the resource a value that does not depend on the one before: sets a variable, or seeds a generator.
    Puts(Resource),
    /// Changes the resource by what it holds already: appends to a file, or draws from a generator.
    Advances(Resource),
    Removes(Resource),
}

impl Behaviour {
    pub fn changes_its_subject(self) -> bool {
        matches!(self, Behaviour::Adds | Behaviour::Deletes | Behaviour::Empties | Behaviour::Mutates | Behaviour::Sets)
    }
}

/// State of the process or the machine, which libraries reach without being handed it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Resource {
    Environment,
    Files,
    /// A library's own generator of random numbers.
    Random,
    /// A source of unique names and secrets. It cannot be seeded, so no test can count on what it draws.
    Entropy,
    Clock,
}

pub type Row = &'static [Behaviour];

/// All that a language says of its libraries' effects.
pub struct LibraryEffects {
    /// Functions, constructors, decorators and values, by their dotted path.
    pub functions: Table,
    /// Methods of the built-in collections and texts, by their name.
    pub methods: Table,
    /// Types, by their dotted path.
    pub types: Table,
    /// Operators by their text, compound assignments with their `=`, and other syntax by its tag.
    pub operators: Table,
    /// Functions and methods that check something, by their own name, where the frontend does not know what.
    pub checks: Table,
    /// A path as the tables spell it.
    pub usual_path: fn(&str) -> Cow<'_, str>,
    /// The row of a call where that depends on more than a name, as on a mode or the receiver's type. It is asked
    /// first. An empty row says that no table describes the call.
    pub special: for<'w> fn(&Link<'w>, Node<'w>) -> Option<Row>,
}

impl LibraryEffects {
    pub const fn none() -> Self {
        LibraryEffects {
            functions: Table::new(&[]),
            methods: Table::new(&[]),
            types: Table::new(&[]),
            operators: Table::new(&[]),
            checks: Table::new(&[]),
            usual_path: |path| Cow::Borrowed(path),
            special: |_, _| None,
        }
    }
}

/// Rows, each with the names that it describes. Names are parted by spaces. `os.{getenv,putenv}` stands for two names,
/// and a `*` at either end of a longer name for any text. A name in full comes before one with a `*`.
pub struct Table<R: 'static = Row> {
    rows: &'static [(R, &'static str)],
    index: OnceLock<Index<R>>,
}

struct Index<R> {
    names: FxHashMap<String, R>,
    patterns: Vec<(String, R)>,
}

impl<R: Copy> Table<R> {
    pub const fn new(rows: &'static [(R, &'static str)]) -> Self {
        Table { rows, index: OnceLock::new() }
    }

    pub fn get(&self, name: &str) -> Option<R> {
        let Index { names, patterns } = self.index.get_or_init(|| Index::of(self.rows));
        let by_pattern = || patterns.iter().find(|(pattern, _)| fits(pattern, name)).map(|(_, row)| *row);
        names.get(name).copied().or_else(by_pattern)
    }
}

impl<R: Copy> Index<R> {
    fn of(rows: &[(R, &str)]) -> Self {
        let mut index = Index { names: FxHashMap::default(), patterns: Vec::new() };
        for &(row, names) in rows {
            for name in names.split_whitespace().flat_map(spelt_out) {
                if name.contains('*') && name.contains(|letter| !matches!(letter, '*' | '=')) {
                    index.patterns.push((name, row));
                } else {
                    index.names.entry(name).or_insert(row);
                }
            }
        }
        index
    }
}

fn spelt_out(name: &str) -> Vec<String> {
    let parts = name.split_once('{').and_then(|(start, rest)| Some((start, rest.split_once('}')?)));
    let Some((start, (choices, end))) = parts else { return vec![name.to_owned()] };
    choices.split(',').flat_map(|choice| spelt_out(&[start, choice, end].concat())).collect()
}

fn fits(pattern: &str, name: &str) -> bool {
    match (pattern.strip_prefix('*'), pattern.strip_suffix('*')) {
        (Some(_), Some(_)) => name.contains(pattern.trim_matches('*')),
        (Some(end), None) => name.ends_with(end),
        (None, start) => start.is_some_and(|start| name.starts_with(start)),
    }
}

#[cfg(test)]
mod tests {
    use super::Behaviour::{Adds, Mutates, Reads};
    use super::*;

    #[test]
    fn a_name_in_full_comes_before_a_pattern() {
        let table: Table =
            Table::new(&[(&[Reads], "math.* *! *cache*"), (&[Adds], "{math,list}.{add,put} *"), (&[Mutates], "*=")]);
        let names = ["math.add", "list.put", "math.floor", "sort!", "lru_cached", "*", "*=", "mathematics", "+="];
        let found = names.map(|name| table.get(name).map(|row| row[0]));
        let (adds, reads) = (Some(Adds), Some(Reads));
        assert_eq!(found, [adds, adds, reads, reads, reads, adds, Some(Mutates), None, None]);
    }
}
