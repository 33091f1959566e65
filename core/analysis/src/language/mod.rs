//! What a frontend tells every analysis about its language: its semantics, and its tables of words.

mod behaviour;
mod dispatch;
mod idioms;
mod isolation;
mod reflection;
mod testing;
mod words;

use serde::{Deserialize, Serialize};
use testaudit_ir::Node;
use testaudit_ir::link::Link;

pub use self::behaviour::{Behaviour, LibraryEffects, Resource, Row, Table};
pub use self::dispatch::Dispatch;
pub use self::idioms::{Idioms, KeyIdioms, WordList};
pub use self::isolation::Isolation;
pub use self::reflection::{Aspects, FrameReader, Readers, Reflection};
pub use self::testing::{Idiom, Reach, Replacement, Testing, Void};
pub use self::words::{Ignores, OutcomeMember, PathVariable, Size, Words};

/// The few ways in which languages evaluate the same IR differently.
#[derive(Clone, Copy, Default)]
pub struct Semantics {
    pub falsy: Falsy,
    /// `/` on two integers gives an integer.
    pub integer_division: bool,
    /// A bare name that means a method calls it, and a free name may mean a member of `this`.
    pub calls_bare_names: bool,
    /// `record.name` reads a key. Without this it is a method of the map type.
    pub keys_are_members: bool,
    /// Functions of one name coexist, and an entry point's name then has its parameter types.
    pub overloads: bool,
    /// A list that is written as a literal keeps its length.
    pub fixed_size_arrays: bool,
    /// A field and a method of one class may have the same name.
    pub fields_and_methods_share_names: bool,
    /// A call with no arguments may read a field, through an accessor that no source spells out.
    pub calls_read_fields: bool,
    /// A method with no body is abstract, and not a signature of the method that follows it.
    pub bodiless_methods_are_abstract: bool,
    /// An implicit constructor takes the components of a record, and no other field.
    pub constructs_from_components: bool,
    /// An array may be given in place of the variable arguments.
    pub spreads_last_array: bool,
    /// A block with several parameters takes a lone list apart.
    pub blocks_take_lists_apart: bool,
    /// Keywords that no parameter names arrive as one last record.
    pub keywords_form_a_record: bool,
    /// Looping over a map gives pairs of key and value, and not keys.
    pub maps_yield_pairs: bool,
    /// A function that is called on each element also gets its position.
    pub callbacks_get_positions: bool,
    /// A check that expects an error, and is given null for it, takes any error. Otherwise it expects none.
    pub null_matches_any_error: bool,
    /// In `f(g())`, the several results of `g` are the arguments of `f`.
    pub spreads_results: bool,
    /// A character literal is a number, its code, wherever a number is wanted.
    pub characters_are_numbers: bool,
    /// Indexing a record with a key that it lacks raises, and so does calling an enumeration with no member's value.
    pub lookups_raise: bool,
    /// Operators convert between texts and numbers, and only strict equality tells null from a missing value.
    pub coerces: bool,
    /// A capital letter starts any public name, and not just that of a class.
    pub capitals_export: bool,
    /// A value that a request or command leaves out has its default before any guard sees it.
    pub guards_see_defaults: bool,
}

/// What a declared type says of its values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TypeKind {
    Integer,
    Float,
    /// Integers and fractions alike.
    Number,
    Text,
    Boolean,
    /// The type of a returned error.
    Error,
}

/// Which values a language takes for false, besides null and `false`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Falsy {
    #[default]
    NoOthers,
    ZeroAndEmptyText,
    ZeroAndAllEmpty,
    /// What is empty or only white space.
    Blank,
    /// Zero, also where a request spells it or `false` as text.
    Zero,
}

/// Every method has a default, so that a plugin needs no table.
#[allow(unused_variables)]
pub trait Language: Sync {
    fn semantics(&self) -> Semantics {
        Semantics::default()
    }

    fn reflection(&self) -> &'static Reflection {
        &Reflection::NONE
    }

    fn idioms(&self) -> &'static Idioms {
        &Idioms::NONE
    }

    fn words(&self) -> &'static Words {
        &Words::NONE
    }

    fn dispatch_rules(&self) -> &'static Dispatch {
        &Dispatch::NONE
    }

    fn isolation(&self) -> &'static Isolation {
        &Isolation::NONE
    }

    /// What the libraries that tests use can reach, and how their checks fail.
    fn testing(&self) -> &'static Testing {
        static NONE: Testing = Testing::none();
        &NONE
    }

    /// Narrows overloads of fitting arity to those that `call` may mean, the likeliest first.
    fn choose_overloads<'w>(&self, link: &Link<'w>, call: Node<'w>, candidates: Vec<Node<'w>>) -> Vec<Node<'w>> {
        candidates
    }

    /// What the language's libraries do to objects and to the world.
    fn effects(&self) -> &'static LibraryEffects {
        static NONE: LibraryEffects = LibraryEffects::none();
        &NONE
    }

    /// The method that an operator calls on an object of the repository. `[]` reads an element, `[]=`
    /// writes one, `()` calls the object, and `in` is asked of its right operand.
    fn operator_method(&self, operator: &str) -> Option<&'static str> {
        None
    }

    /// Whether a template or a framework may run the code of a file, although no code that is read leads to it.
    fn is_run_by_convention(&self, path: &str) -> bool {
        false
    }

    /// Whether the result of this `Function`, or the value of this variable's `Name`, becomes the program's exit code.
    fn holds_exit_code<'w>(&self, link: &Link<'w>, holder: Node<'w>) -> bool {
        false
    }

    /// The method that runs when this member of an instance of `class` is assigned.
    fn setter<'w>(&self, link: &Link<'w>, class: Node<'w>, name: &str) -> Option<Node<'w>> {
        None
    }
}

/// The supplement by which a frontend offers its [`Language`].
pub struct LanguageTables(pub &'static dyn Language);

/// The language of the link's frontend.
pub fn of(link: &Link<'_>) -> &'static dyn Language {
    link.frontend().supplement().map_or(&Undescribed, |LanguageTables(language)| *language)
}

/// A language of which the frontend says nothing.
pub struct Undescribed;

impl Language for Undescribed {}
