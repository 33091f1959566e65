//! A program and its tests, in no language.
//!
//! An expression is text. In it `$name` is a local, `PRICE(` calls the entry point, `@3(` calls the function at that
//! position, `LENGTH` is the length of `$code`, and `UNLISTED` says that `$code` is none of [`CODES`].

/// The valid values of `$code`, where a guard enumerates them.
pub const CODES: [&str; 3] = ["ab", "cde", "fghij"];

pub struct Program {
    /// Whether the production functions are methods of an object.
    pub has_object: bool,
    /// The entry point comes first.
    pub functions: Vec<Function>,
}

pub struct Function {
    pub role: Role,
    /// In snake case.
    pub name: String,
    /// `$code` is a text, and every other local a whole number.
    pub parameters: Vec<&'static str>,
    pub body: Vec<Statement>,
    /// What each local is called, if not by its own name.
    pub renamed: Vec<(&'static str, &'static str)>,
}

impl Function {
    pub fn new(role: Role, name: &str, parameters: &[&'static str], body: Vec<Statement>) -> Function {
        Function { role, name: name.to_owned(), parameters: parameters.to_vec(), body, renamed: Vec::new() }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// Public. It returns a number or rejects.
    Entry,
    /// Private, like the next three. It returns a number or rejects.
    Worker,
    /// It returns nothing or rejects.
    Guard,
    Predicate,
    /// It returns a number.
    Formula,
    Test,
    /// A test helper that calls the entry point and asserts.
    Check,
    /// A test helper that calls the entry point and returns its outcome.
    Act,
}

impl Role {
    pub fn is_production(self) -> bool {
        !matches!(self, Role::Test | Role::Check | Role::Act)
    }
}

#[derive(Clone)]
pub enum Statement {
    Let {
        name: String,
        value: String,
    },
    /// Declares a local that nothing reads.
    Inert {
        name: String,
        value: String,
    },
    RejectIf {
        condition: String,
        message: String,
    },
    ReturnIf {
        condition: String,
        value: String,
    },
    Return(String),
    /// Returns the result of a call that may reject.
    Forward(String),
    /// Calls a guard, or in a test a check.
    Run(String),
    ExpectEqual {
        result: &'static str,
        call: String,
        expected: String,
    },
    ExpectRejection(String),
}
