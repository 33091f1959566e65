//! What a check says of the failure that it expects.

use serde::{Deserialize, Serialize};

use super::failures::{FAILURE_STATUSES, is_error_type};
use super::{Data, HOLE, Machine, Value};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Clue {
    /// The last name of a type, and whether the repository defines it.
    Type(String, bool),
    /// The root of all error types.
    AnyType,
    /// A text that the message holds.
    Message(String),
    Status(u16),
}

impl<'w> Machine<'_, 'w> {
    /// The clue in a value that a check expects.
    pub(crate) fn clue_in(&self, expected: &Value<'w>) -> Option<Clue> {
        match &expected.plain().data {
            Data::Integer(status) if FAILURE_STATUSES.contains(status) => Some(Clue::Status(*status as u16)),
            Data::Text(text) | Data::Sketch(text) => literal_part(text).map(Clue::Message),
            Data::Pattern(pattern) => literal_part(pattern.text()).map(Clue::Message),
            Data::Class(class) => Some(Clue::Type(class.name()?.to_owned(), true)),
            Data::Object(object) if let Some(class) = object.class => Some(Clue::Type(class.name()?.to_owned(), true)),
            Data::Library(library) if library.arguments.is_some() => {
                self.clue_in(library.argument(0).filter(|message| message.string().is_some())?)
            }
            Data::Library(library) if self.words.type_members.contains(&library.name()) => {
                self.clue_in(library.parent.as_ref()?)
            }
            Data::Library(library) if is_error_type(self.link, expected) => {
                let is_root = self.words.error_lineage(library.name()).is_some_and(|lineage| lineage.len() == 1);
                Some(if is_root { Clue::AnyType } else { Clue::Type(library.name().to_owned(), false) })
            }
            _ => None,
        }
    }

    /// Keeps what a value that is compared with an error or a status says, for the check that is being read.
    pub(super) fn note_clue(&self, expected: &Value<'w>) {
        if self.is_running_test() {
            self.clues.borrow_mut().extend(self.clue_in(expected));
        }
    }
}

/// The longest run of plain words in a text that may be a pattern, in lower case. With alternatives, none is sure.
fn literal_part(text: &str) -> Option<String> {
    let is_plain =
        |character: char| character != HOLE && (character.is_alphanumeric() || " _-,:'/".contains(character));
    let mut runs = Vec::new();
    let (mut run, mut characters) = (String::new(), text.chars());
    while let Some(character) = characters.next() {
        match character {
            '|' => return None,
            _ if is_plain(character) => {
                run.push(character);
                continue;
            }
            // These make the character before them optional, or give the next one another meaning.
            '?' | '*' | '{' => drop(run.pop()),
            '\\' => drop(characters.next()),
            '[' => drop(characters.find(|closing| *closing == ']')),
            _ => {}
        }
        runs.push(std::mem::take(&mut run));
    }
    let longest = runs.into_iter().chain([run]).max_by_key(String::len)?;
    Some(longest.trim().to_lowercase()).filter(|part| part.len() > 2)
}

pub(crate) fn last_name(path: &str) -> &str {
    path.rsplit(['.', ':', '/']).next().unwrap_or_default()
}
