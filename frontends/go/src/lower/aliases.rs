//! Spellings of one call that differ only in how its message is written: `t.Fatalf` is `t.Fatal`.

use testaudit_syntax::Syntax;
use testaudit_syntax::tables::find;

use super::expressions::string_value;
use crate::typing::TESTIFY;

const TESTING_TYPES: &[&str] = &["*testing.T", "*testing.B", "*testing.F", "testing.TB"];

#[rustfmt::skip]
const TESTING_METHODS: &[(&str, &str)] = &[
    ("Errorf", "Error"), ("Fail", "Error"), ("Fatalf", "Fatal"), ("FailNow", "Fatal"), ("Logf", "Log"),
    ("Skipf", "Skip"), ("SkipNow", "Skip"),
];

/// The names of the imports and parameters in scope, innermost last, with what each is known to be.
#[derive(Default)]
pub(super) struct Aliases<'s>(Vec<(&'s str, Option<Owner>)>);

#[derive(Clone, Copy)]
enum Owner {
    Testing,
    Matchers,
}

impl<'s> Aliases<'s> {
    pub fn import(&mut self, spec: Syntax<'s>) {
        let path = spec.field("path").map(string_value).unwrap_or_default();
        let package = ["assert", "require"].into_iter().find(|package| path.strip_prefix(TESTIFY) == Some(package));
        self.0.extend(package.map(|package| (spec.field("name").map_or(package, Syntax::text), Some(Owner::Matchers))));
    }

    pub fn parameter(&mut self, name: &'s str, written_type: &str) {
        let owner = TESTING_TYPES.contains(&written_type).then_some(Owner::Testing);
        if owner.is_some() || self.owner(name).is_some() {
            self.0.push((name, owner));
        }
    }

    pub fn depth(&self) -> usize {
        self.0.len()
    }

    pub fn leave(&mut self, depth: usize) {
        self.0.truncate(depth);
    }

    fn owner(&self, name: &str) -> Option<Owner> {
        self.0.iter().rfind(|(known, _)| *known == name)?.1
    }

    /// The plain name for the call `object.method(…)`.
    pub fn plain_name(&self, object: &str, method: &'s str) -> Option<&'s str> {
        match self.owner(object)? {
            Owner::Testing => find(TESTING_METHODS, method),
            Owner::Matchers => method.strip_suffix('f'),
        }
    }
}
