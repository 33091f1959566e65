//! A value as facts keep it: small, and free of the IR.

use std::fmt;

use serde::{Deserialize, Serialize};
use testaudit_ir::limits::{MAX_FIELD_DEPTH, MAX_KEPT_CHARACTERS, MAX_KEPT_FIELDS};
use testaudit_ir::{Kind, Node};

use super::{Data, Falsy, Nature, Object, Value};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Observed {
    Unknown,
    /// An object whose state is out of sight, by its type's name.
    Opaque(String),
    Missing,
    Null,
    Boolean(bool),
    Integer(i128),
    /// The bits of an `f64`.
    Float(u64),
    /// A character where a number is wanted; it compares as its code.
    Character(char),
    /// Its first characters, and how many it has.
    Text {
        start: String,
        length: usize,
    },
    Symbol(String),
    /// A named constant, with its value if that is known.
    Member {
        name: String,
        value: Option<Box<Observed>>,
    },
    List {
        length: usize,
    },
    /// `open` if it may have further fields.
    Record {
        class: Option<String>,
        fields: Vec<(String, Observed)>,
        size: usize,
        open: bool,
    },
}

impl Observed {
    pub fn of(value: &Value<'_>) -> Observed {
        Observed::at_depth(value, 0)
    }

    fn at_depth(value: &Value<'_>, depth: usize) -> Observed {
        match &value.data {
            Data::Missing => Observed::Missing,
            Data::Null => Observed::Null,
            Data::Boolean(value) => Observed::Boolean(*value),
            Data::Integer(value) => Observed::Integer(*value),
            Data::Float(value) => Observed::Float(value.to_bits()),
            Data::Text(text) => Observed::text(text),
            Data::Symbol(name) => Observed::Symbol(name.to_string()),
            Data::Enumerator(member) => {
                let value = member.1.is_known().then(|| Box::new(Observed::at_depth(&member.1, MAX_FIELD_DEPTH)));
                Observed::Member { name: qualified(member.0), value }
            }
            Data::List(list) if !list.open.get() => Observed::List { length: list.items.borrow().len() },
            Data::Object(object) => Observed::of_object(object, depth),
            Data::Class(class) => Observed::Member { name: class.name().unwrap_or("class").to_owned(), value: None },
            Data::Library(library) if !library.path.contains("()") => {
                Observed::Member { name: library.name().to_owned(), value: None }
            }
            Data::Library(library)
                if library.node.is(Kind::Construct) || is_constructor_call(&library.path, library.name()) =>
            {
                Observed::Opaque(library.name().to_owned())
            }
            Data::Function(_) => Observed::Opaque("function".to_owned()),
            Data::Pattern(_) => Observed::Opaque("pattern".to_owned()),
            Data::Range(_) => Observed::Opaque("range".to_owned()),
            Data::Namespace(_) => Observed::Opaque("module".to_owned()),
            _ => Observed::Unknown,
        }
    }

    fn of_object(object: &Object<'_>, depth: usize) -> Observed {
        let class = object.class.and_then(Node::name).map(str::to_owned);
        let all = object.fields.borrow();
        match object.nature {
            Nature::Result => Observed::Unknown,
            Nature::Record if depth < MAX_FIELD_DEPTH => {
                let named = all.iter().filter_map(|(key, value)| Some((key.string()?, value)));
                let fields: Vec<_> = named
                    .take(MAX_KEPT_FIELDS)
                    .map(|(key, value)| (key.to_owned(), Observed::at_depth(value, depth + 1)))
                    .collect();
                Observed::Record {
                    open: object.open.get() || all.len() > MAX_KEPT_FIELDS,
                    size: all.len(),
                    class,
                    fields,
                }
            }
            _ => Observed::Opaque(class.unwrap_or_else(|| "object".to_owned())),
        }
    }

    pub fn text(text: &str) -> Observed {
        Observed::Text { start: text.chars().take(MAX_KEPT_CHARACTERS).collect(), length: text.chars().count() }
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Observed::Null | Observed::Missing)
    }

    /// Keys match across the spellings that serialisers bridge: `maxItems`, `MaxItems`, `max_items`.
    pub fn field(&self, name: &str) -> &Observed {
        let Observed::Record { fields, open, .. } = self else {
            return if self.is_null() { &Observed::Missing } else { &Observed::Unknown };
        };
        let letters = |text| str::bytes(text).filter(u8::is_ascii_alphanumeric).map(|byte| byte.to_ascii_lowercase());
        let found = fields.iter().find(|(key, _)| key == name);
        match found.or_else(|| fields.iter().find(|(key, _)| key.is_ascii() && letters(key).eq(letters(name)))) {
            Some((_, value)) => value,
            None if *open => &Observed::Unknown,
            None => &Observed::Missing,
        }
    }

    /// Text counts as the number that it is parsed to.
    pub fn number(&self) -> Option<f64> {
        match self {
            Observed::Integer(value) => Some(*value as f64),
            Observed::Float(bits) => Some(f64::from_bits(*bits)),
            Observed::Character(character) => Some(u32::from(*character).into()),
            Observed::Member { value, .. } => value.as_ref()?.number(),
            _ => self.whole_text()?.trim().parse().ok().filter(|number: &f64| number.is_finite()),
        }
    }

    pub fn length(&self) -> Option<usize> {
        match self {
            Observed::Text { length, .. } | Observed::List { length } => Some(*length),
            Observed::Record { size, open: false, .. } => Some(*size),
            Observed::Symbol(name) => Some(name.chars().count()),
            Observed::Member { value, .. } => value.as_ref()?.length(),
            _ => None,
        }
    }

    pub fn whole_text(&self) -> Option<&str> {
        match self {
            Observed::Text { start, length } if *length <= MAX_KEPT_CHARACTERS => Some(start),
            Observed::Symbol(name) => Some(name),
            Observed::Member { value, .. } => value.as_ref()?.whole_text(),
            _ => None,
        }
    }

    pub fn truth(&self, falsy: Falsy) -> Option<bool> {
        match (self, falsy) {
            (Observed::Unknown, _) | (Observed::Opaque(_), Falsy::ZeroAndAllEmpty) => None,
            (Observed::Null | Observed::Missing, _) => Some(false),
            (Observed::Boolean(value), _) => Some(*value),
            (_, Falsy::NoOthers) => Some(true),
            (Observed::Text { start, .. }, Falsy::Zero) if self.number() == Some(0.0) || start == "false" => {
                Some(false)
            }
            (Observed::Text { start, .. }, Falsy::Blank) if start.trim().is_empty() => self.whole_text().map(|_| false),
            (Observed::Integer(_) | Observed::Float(_), Falsy::Blank) => Some(true),
            (Observed::Integer(_) | Observed::Float(_), _) => self.number().map(|number| number != 0.0),
            (Observed::Text { length, .. }, _) => Some(*length > 0),
            (Observed::List { .. } | Observed::Record { class: None, .. }, Falsy::ZeroAndAllEmpty | Falsy::Blank) => {
                self.length().map(|length| length > 0)
            }
            _ => Some(true),
        }
    }

    /// `None` where what is kept does not decide it.
    pub fn equals(&self, other: &Observed) -> Option<bool> {
        use Observed::*;
        match (self, other) {
            (Unknown, _) | (_, Unknown) => None,
            _ if self.is_null() || other.is_null() => Some(self.is_null() == other.is_null()),
            (Member { name, .. }, Member { name: other_name, .. }) if name == other_name => Some(true),
            (Member { value: Some(value), .. }, other) | (other, Member { value: Some(value), .. }) => {
                value.equals(other)
            }
            (Member { .. }, Member { .. }) => Some(false),
            (Member { name, .. }, Text { start, .. }) | (Text { start, .. }, Member { name, .. }) => {
                name.rsplit('.').next().is_some_and(|last| last.eq_ignore_ascii_case(start)).then_some(true)
            }
            (Member { .. } | Opaque(_) | List { .. } | Record { .. }, _) => None,
            (_, Member { .. } | Opaque(_) | List { .. } | Record { .. }) => None,
            (Character(character), Text { start, .. }) | (Text { start, .. }, Character(character)) => {
                Some(start.chars().eq([*character]))
            }
            (Integer(_) | Float(_), _) | (_, Integer(_) | Float(_)) => Some(self.number() == other.number()),
            (Boolean(value), text) | (text, Boolean(value)) if text.whole_text().is_some() => {
                Some(text.whole_text() == Some(&value.to_string()))
            }
            _ => Some(self == other || self.whole_text().is_some_and(|text| other.whole_text() == Some(text))),
        }
    }
}

fn qualified(enumerator: Node<'_>) -> String {
    match enumerator.owner().and_then(Node::name) {
        Some(class) => format!("{class}.{}", enumerator.text()),
        None => enumerator.text().to_owned(),
    }
}

fn is_constructor_call(path: &str, name: &str) -> bool {
    path.ends_with("()") && name.starts_with(|first: char| first.is_ascii_uppercase())
}

impl fmt::Display for Observed {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 24;
        match self {
            Observed::Unknown => out.write_str("a value that was not evaluated"),
            Observed::Opaque(name) => write!(out, "<{name}>"),
            Observed::Missing => out.write_str("missing"),
            Observed::Null => out.write_str("null"),
            Observed::Boolean(value) => write!(out, "{value}"),
            Observed::Integer(value) => write!(out, "{value}"),
            Observed::Float(bits) => write!(out, "{:?}", f64::from_bits(*bits)),
            Observed::Character(character) => write!(out, "{character:?}"),
            Observed::Text { start, length } if *length <= SHOWN => write!(out, "{start:?}"),
            Observed::Text { start, length } => {
                write!(out, "{:?}… ({length} characters)", start.chars().take(SHOWN / 2).collect::<String>())
            }
            Observed::Symbol(name) => write!(out, ":{name}"),
            Observed::Member { name, .. } => out.write_str(name),
            Observed::List { length: 1 } => out.write_str("[1 item]"),
            Observed::List { length } => write!(out, "[{length} items]"),
            Observed::Record { class, fields, size, .. } => {
                let keys: Vec<&str> = fields.iter().take(3).map(|(key, _)| key.as_str()).collect();
                let more = if *size > keys.len() { "…" } else { "" };
                write!(out, "{}{{{}{more}}}", class.as_deref().unwrap_or_default(), keys.join(", "))
            }
        }
    }
}
