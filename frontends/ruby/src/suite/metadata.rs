//! The tags on groups and examples, and the filters that select by them.

use testaudit_ir::suite::Context;
use testaudit_ir::{Kind, Node, Role};

/// Tags, values of `type:` and folders of `spec` that mark a test of the whole system.
const INTEGRATION: &[&str] = &["integration", "e2e", "feature", "features", "system", "acceptance"];

/// The `type:` that rspec-rails gives to each folder of `spec`.
const TYPES: &[(&str, &str)] = &[
    ("api", "request"),
    ("channels", "channel"),
    ("controllers", "controller"),
    ("features", "feature"),
    ("helpers", "helper"),
    ("integration", "request"),
    ("jobs", "job"),
    ("mailboxes", "mailbox"),
    ("mailers", "mailer"),
    ("models", "model"),
    ("requests", "request"),
    ("routing", "routing"),
    ("system", "system"),
    ("views", "view"),
];

#[derive(Clone, Copy, PartialEq)]
enum Value<'w> {
    /// A literal's text; `true` for a bare tag.
    Known(&'w str),
    Computed,
}

/// A later entry overrides an earlier one.
#[derive(Clone, Default)]
pub(super) struct Metadata<'w>(Vec<(&'w str, Value<'w>)>);

impl<'w> Metadata<'w> {
    pub fn of(arguments: impl Iterator<Item = Node<'w>>) -> Self {
        let entries = arguments.flat_map(|argument| argument.all(Role::Element).chain([argument]));
        let entry = |entry: Node<'w>| match entry.kind() {
            Kind::Symbol => Some((entry.text(), Value::Known("true"))),
            Kind::Entry => {
                let value =
                    entry.child(Role::Value).filter(|value| value.kind().is_literal() && !value.is(Kind::Pattern));
                let text = value.map(|value| if value.is(Kind::Null) { "false" } else { value.text() });
                Some((entry.name()?, text.map_or(Value::Computed, Value::Known)))
            }
            _ => None,
        };
        Metadata(entries.filter_map(entry).collect())
    }

    pub fn of_location(file: &str) -> Self {
        Metadata(Metadata::type_of_location(file).map(|name| ("type", Value::Known(name))).into_iter().collect())
    }

    pub fn type_of_location(file: &str) -> Option<&'static str> {
        let folder = file.split('/').skip_while(|folder| *folder != "spec").nth(1)?;
        TYPES.iter().find(|(known, _)| *known == folder).map(|(_, name)| *name)
    }

    pub fn with(&self, inner: &Metadata<'w>) -> Self {
        Metadata(self.0.iter().chain(&inner.0).copied().collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The keys that are plainly set to true.
    pub fn tags(&self) -> impl Iterator<Item = &'w str> {
        self.0.iter().map(|(key, _)| *key).filter(|key| self.get(key) == Some(Value::Known("true")))
    }

    pub fn is_of_type(&self, name: &str) -> bool {
        matches!(self.get("type"), Some(Value::Known(own)) if own == name)
    }

    fn get(&self, key: &str) -> Option<Value<'w>> {
        self.0.iter().rfind(|(known, _)| *known == key).map(|(_, value)| *value)
    }

    fn is_on(&self, key: &str) -> bool {
        matches!(self.get(key), Some(Value::Known(value)) if value != "false")
    }

    /// Whether `filter` may select what has this metadata.
    pub fn may_match(&self, filter: &Metadata<'w>) -> bool {
        filter.0.iter().all(|&(key, wanted)| match (self.get(key), wanted) {
            (None, _) => key == "file_path",
            (Some(Value::Known(value)), Value::Known("true")) => value != "false",
            (Some(Value::Known(value)), Value::Known(wanted)) => value == wanted,
            _ => true,
        })
    }

    /// A pending test runs, but must fail, so it checks nothing either.
    pub fn always_skips(&self) -> bool {
        self.is_on("skip")
            || self.is_on("pending")
            || self.get("if") == Some(Value::Known("false"))
            || self.is_on("unless")
    }

    /// What these tags say about a test, beyond being there.
    pub fn consequences(&self) -> impl Iterator<Item = Context<'w>> {
        let is_marked = |mark: &&&str| self.is_on(mark) || self.get("type") == Some(Value::Known(mark));
        let integration = INTEGRATION.iter().find(is_marked).map(|mark| Context::Integration((*mark).to_owned()));
        let records = self.get("vcr").is_some_and(|value| value != Value::Known("false"));
        let cassette = records.then(|| Context::TitleIsInput("VCR names its cassette after the title".to_owned()));
        let is_ordered = self.get("order") == Some(Value::Known("defined"));
        let order = is_ordered.then(|| Context::SharedState("the state that a fixed order hands on".to_owned()));
        integration.into_iter().chain(cassette).chain(order)
    }
}
