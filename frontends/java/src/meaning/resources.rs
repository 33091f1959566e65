//! Annotations that name a resource, which the framework looks for in the package of the test class.

use testaudit_ir::link::Link;
use testaudit_ir::meaning::Meaning;
use testaudit_ir::{Kind, Node, Role};

use crate::annotations::constant_text;
use crate::libraries::lists;

/// Annotations whose texts are values or titles, whatever they look like.
const LITERAL: &str = "CsvSource DisplayName MethodSource ParameterizedTest Tag Value ValueSource";

/// Elements that hold no resource. `files` are found from the working folder.
const OTHER_ELEMENTS: &str =
    "delimiterString emptyValue encoding files lineSeparator name nullValues properties statements";

/// Annotations that, given no resource, look for one that is named after the test class.
const FOUND_BY_CLASS: &str = "ContextConfiguration TestPropertySource";

/// The meaning of an annotation's value, if it depends on where the test class is.
pub(super) fn meaning<'w>(link: &Link<'w>, value: Node<'w>) -> Option<Meaning<'w>> {
    let name = value.name().filter(|name| !lists(LITERAL, name))?;
    if value.child(Role::Argument).is_none() {
        return lists(FOUND_BY_CLASS, name).then_some(Meaning::OwnClass);
    }
    let is_other =
        |element: &Node<'w>| element.is(Kind::Entry) && element.name().is_some_and(|key| lists(OTHER_ELEMENTS, key));
    let given = value.all(Role::Argument).filter(|element| !is_other(element));
    let values = given.map(|element| element.child(Role::Value).unwrap_or(element));
    let mut parts = values.flat_map(|value| std::iter::once(value).chain(value.all(Role::Element)));
    // These take a file's name even where it has no extension.
    let takes_files = name == "Sql" || name.ends_with("FileSource");
    parts.find(|part| {
        constant_text(link, *part).is_some_and(|text| is_relative(&text) && (takes_files || has_extension(&text)))
    })?;
    // What stands in an interface, an annotation or an abstract class is used from the packages of other classes.
    let class = value.enclosing(Kind::Class)?;
    let is_inherited = class.tag() == "interface" || class.all(Role::Extra).any(|token| token.text() == "abstract");
    Some(if is_inherited { Meaning::OwnClass } else { Meaning::OwnFolder })
}

fn is_relative(text: &str) -> bool {
    !text.starts_with('/') && !text.contains([':', '=', '@'])
}

fn has_extension(text: &str) -> bool {
    text.rsplit_once('.')
        .is_some_and(|(_, end)| end.starts_with(char::is_lowercase) && end.chars().all(char::is_alphanumeric))
}
