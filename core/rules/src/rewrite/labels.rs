//! What each column is called. A name must say what the value is for, which a number does not.

use testaudit_ir::meaning::Meaning;
use testaudit_ir::{Kind, Node, Role};

use super::index::is_in_word;
use super::{Attempt, Column, File, names, require};

pub(super) const EXPECTED: &str = "expected";
pub(super) const MESSAGE: &str = "message";
/// For a value that nothing gives a name.
const UNNAMED: &str = "value";
const DATE_PARTS: [&str; 6] = ["year", "month", "day", "hour", "minute", "second"];

/// Replaces the names that the finding proposes, which it numbers where they repeat.
pub(super) fn refine<'w>(file: &File<'_, 'w>, proposed: &[String], columns: &mut [Column<'w>]) {
    let dialect = file.syntax.dialect();
    let is_numbered = |name: &str| proposed.iter().filter(|other| stem(other) == stem(name)).count() > 1;
    let bare = |column: &Column<'w>| if is_numbered(&column.name) { stem(&column.name) } else { column.name.clone() };
    let stems: Vec<_> = columns.iter().map(|column| (bare(column), date_part(file, column.literals[0]))).collect();
    for (column, own) in columns.iter_mut().zip(&stems) {
        let (literal, (stem, part)) = (column.literals[0], own);
        let has_namesake = stems.iter().filter(|other| *other == own).count() > 1;
        let is_only_input =
            |part| stems.iter().filter(|other| other.1 == Some(part) && other.0 != EXPECTED).count() == 1;
        column.name = match *part {
            Some(part) if stem != EXPECTED && is_only_input(part) => part.to_owned(),
            Some(part) => names::joined(dialect, stem, part),
            None if stem == EXPECTED => match checked_part(file, literal).filter(|_| has_namesake) {
                Some(part) => names::joined(dialect, EXPECTED, part),
                None => stem.clone(),
            },
            None if stem == UNNAMED || names_a_result(literal, stem) => {
                setting(literal).map_or(UNNAMED.to_owned(), |name| names::joined(dialect, "", name))
            }
            None if stem.contains('_') => names::joined(dialect, "", &stem.to_lowercase()),
            None => stem.clone(),
        };
    }
}

pub(super) fn require_telling(columns: &[&Column<'_>]) -> Attempt<()> {
    let stems: Vec<_> = columns.iter().map(|column| stem(&column.name)).collect();
    let inputs = stems.iter().filter(|stem| !stem.starts_with(EXPECTED) && *stem != MESSAGE).count();
    for (column, stem) in columns.iter().zip(&stems) {
        let is_numbered = *stem != names::of_variable(&column.name) && [EXPECTED, UNNAMED].contains(&stem.as_str());
        if is_numbered || stems.iter().filter(|other| *other == stem).count() > 1 {
            return Err(format!("only numbers could tell its `{stem}` columns apart"));
        }
        require(stem != UNNAMED || inputs == 1, "nothing in the tests gives one of the columns a name")?;
    }
    Ok(())
}

fn stem(name: &str) -> String {
    names::of_variable(name.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '_'))
}

fn date_part<'w>(file: &File<'_, 'w>, literal: Node<'w>) -> Option<&'static str> {
    let builders = file.syntax.dialect().date_builders;
    let call = literal.parent().filter(|call| call.name().is_some_and(|name| builders.contains(&name)))?;
    call.argument(1).filter(|_| literal.is(Kind::Integer))?;
    DATE_PARTS.get(call.positional().position(|argument| argument == literal)?).copied()
}

/// The key or member that an expected value is for: `owner` in `{ owner: 'ann' }` and in `found.owner == 'ann'`.
fn checked_part<'w>(file: &File<'_, 'w>, literal: Node<'w>) -> Option<&'w str> {
    let mut outers = literal.ancestors().take_while(|outer| !outer.is(Kind::Block));
    let name = outers.find_map(|outer| match file.link.meaning(outer).as_deref() {
        _ if outer.is(Kind::Entry) => outer.name(),
        _ if outer.is(Kind::Operator) => last_name(outer.all(Role::Operand).find(|side| !side.contains(literal))?),
        Some(Meaning::Assertion(assertion)) => last_name(assertion.subject?),
        _ => None,
    });
    name.filter(|name| is_identifier(name))
}

fn last_name(subject: Node<'_>) -> Option<&str> {
    match subject.kind() {
        Kind::Index => subject.child(Role::Argument)?.string(),
        Kind::Call if subject.child(Role::Argument).is_some() => None,
        _ => subject.name().map(|name| without_verb(name, "get").unwrap_or(name)),
    }
}

/// Whether `name` is that of a variable which holds something that is only built from the literal.
fn names_a_result(literal: Node<'_>, name: &str) -> bool {
    let outers = literal.ancestors().take_while(|outer| !matches!(outer.kind(), Kind::Block | Kind::Entry));
    let mut variables = outers.skip(1).filter_map(|outer| outer.child(Role::Target)).filter(|it| it.is(Kind::Name));
    variables.any(|variable| names::of_variable(variable.text()) == name)
}

/// What a value sets, as in `setPlan('pro')` and `{ isFile: () => true }`.
fn setting(literal: Node<'_>) -> Option<&str> {
    let parent = literal.parent()?;
    let name = match parent.kind() {
        Kind::Function => parent.parent().filter(|entry| entry.is(Kind::Entry))?.name(),
        Kind::Call if parent.all(Role::Argument).count() == 1 => {
            ["set", "Set", "with", "With"].iter().find_map(|verb| without_verb(parent.name()?, verb))
        }
        _ => None,
    };
    name.filter(|name| is_identifier(name))
}

fn without_verb<'n>(name: &'n str, verb: &str) -> Option<&'n str> {
    let rest = name.strip_prefix(verb)?;
    rest.strip_prefix('_').or(rest.starts_with(char::is_uppercase).then_some(rest))
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(char::is_alphabetic) && name.chars().all(is_in_word)
}
