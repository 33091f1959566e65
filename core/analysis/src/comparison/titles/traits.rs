//! The kinds of value that a title can name without spelling them: "whitespace", "negative", "null".

use testaudit_ir::{Kind, Node, Role};

use super::words::is_among;

/// A kind of character, by the words for it.
type Characters = (&'static str, fn(char) -> bool);

const CHARACTERS: [Characters; 12] = [
    ("whitespace whitespaces space spaces padding padded", char::is_whitespace),
    ("tab tabs", |character| character == '\t'),
    ("newline newlines multiline", |character| character == '\n'),
    ("dash dashes hyphen hyphens", |character| character == '-'),
    ("underscore underscores", |character| character == '_'),
    ("slash slashes", |character| character == '/'),
    ("backslash backslashes", |character| character == '\\'),
    ("dot dots", |character| character == '.'),
    ("comma commas", |character| character == ','),
    ("colon colons", |character| character == ':'),
    ("uppercase capitals", char::is_uppercase),
    ("unicode emoji emojis accents accented umlauts", |character| !character.is_ascii()),
];

/// A kind of value, by the words for it.
type Values = (&'static str, fn(Node<'_>) -> bool);

const VALUES: [Values; 6] = [
    ("null nil none undefined", |node| node.is(Kind::Null)),
    ("negative", |node| {
        matches!(node.kind(), Kind::Integer | Kind::Float | Kind::Operator) && node.text().starts_with('-')
    }),
    ("zero", is_zero),
    ("int ints integer integers", |node| node.is(Kind::Integer)),
    ("float floats fraction fractions fractional", |node| node.is(Kind::Float)),
    ("empty blank", |node| match node.kind() {
        Kind::Text => node.text().trim().is_empty(),
        Kind::Collection | Kind::Record => node.child(Role::Element).is_none(),
        _ => is_zero(node),
    }),
];

fn is_zero(node: Node<'_>) -> bool {
    matches!(node.kind(), Kind::Integer | Kind::Float) && matches!(node.text(), "0" | "0.0")
}

/// Which rows of the two tables the literals of some code meet, a bit a row.
#[derive(Clone, Copy, Default)]
pub struct Traits {
    anywhere: u16,
    leading: u16,
    trailing: u16,
    values: u8,
    has_text: bool,
    has_number: bool,
}

/// What the literals say of a word.
#[derive(PartialEq)]
pub(super) enum Answer {
    Shown,
    /// The code has literals of the right type, and none is of this kind.
    Absent,
    Open,
}

impl Traits {
    pub fn note(&mut self, node: Node<'_>) {
        for (row, (_, fits)) in VALUES.iter().enumerate() {
            self.values |= u8::from(fits(node)) << row;
        }
        self.has_number |= matches!(node.kind(), Kind::Integer | Kind::Float);
        let is_key = node.role() == Role::Key;
        let Some(text) = Some(node.text()).filter(|_| node.is(Kind::Text) && !is_key) else { return };
        self.has_text = true;
        for (row, (_, fits)) in CHARACTERS.iter().enumerate() {
            self.anywhere |= u16::from(text.contains(fits)) << row;
            self.leading |= u16::from(text.starts_with(fits)) << row;
            self.trailing |= u16::from(text.ends_with(fits)) << row;
        }
    }

    pub fn and(self, other: Traits) -> Traits {
        Traits {
            anywhere: self.anywhere | other.anywhere,
            leading: self.leading | other.leading,
            trailing: self.trailing | other.trailing,
            values: self.values | other.values,
            has_text: self.has_text || other.has_text,
            has_number: self.has_number || other.has_number,
        }
    }

    /// `next` is the word after `word`, which says what it is that leads or trails.
    pub(super) fn answer(self, word: &str, next: &str) -> Answer {
        let (named, found) = match word {
            _ if is_among("leading", word) => (next, self.leading),
            _ if is_among("trailing", word) => (next, self.trailing),
            _ => (word, self.anywhere),
        };
        let answer = |is_found: bool, is_decidable: bool| match (is_found, is_decidable) {
            (true, _) => Answer::Shown,
            (_, true) => Answer::Absent,
            _ => Answer::Open,
        };
        if let Some(row) = CHARACTERS.iter().position(|(names, _)| is_among(names, named)) {
            return answer(found >> row & 1 == 1, self.has_text);
        }
        // A new object is empty, and an omitted argument undefined, with no literal to show it.
        let is_decidable = self.has_number && !is_among("empty blank undefined", word);
        let row = VALUES.iter().position(|(names, _)| is_among(names, word));
        row.map_or(Answer::Open, |row| answer(self.values >> row & 1 == 1, is_decidable))
    }
}
