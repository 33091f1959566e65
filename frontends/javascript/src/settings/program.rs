//! Settings written as a program, read without running it.
//!
//! What cannot be known is null. A path on disk becomes a repository path that starts with `/`.
//! Nothing here may resolve a bare specifier, because that asks for the settings being read.

use serde_json::{Map, Value};
use testaudit_core::ir::{Kind, Node, Role};
use testaudit_core::link::Link;
use testaudit_core::path;

use super::json;
use crate::nodes::uncast;
use crate::resolve::{exported_node, is_relative, probe};

const MOST_STEPS: usize = 5_000;
const LONGEST_TEXT: usize = 1_000;

/// The key under which a regular expression keeps its source.
pub(super) const PATTERN: &str = "regular expression";

/// The default export of a settings file, or the content of a JSON one.
pub(super) fn read(link: &Link<'_>, file: &str) -> Value {
    Reader { link, steps: 0 }.export(file, "default").unwrap_or_default()
}

struct Reader<'l, 'w> {
    link: &'l Link<'w>,
    steps: usize,
}

impl<'w> Reader<'_, 'w> {
    fn export(&mut self, file: &str, name: &str) -> Option<Value> {
        let is_whole = matches!(name, "" | "default");
        if self.link.frontend().language(file).is_none() {
            let content = json::read(self.link, file);
            return if is_whole { Some(content) } else { content.get(name).cloned() };
        }
        self.value(exported_node(self.link, file, if is_whole { "default" } else { name })?)
    }

    fn value(&mut self, node: Node<'w>) -> Option<Value> {
        self.steps += 1;
        let node = Some(uncast(node)).filter(|_| self.steps < MOST_STEPS)?;
        match node.kind() {
            Kind::Text => Some(node.text().into()),
            Kind::Boolean => Some((node.text() == "true").into()),
            Kind::Pattern => Some(Value::Object(Map::from_iter([(PATTERN.to_owned(), node.text().into())]))),
            Kind::Template => self.joined(node.all(Role::Element)),
            Kind::Operator if node.text() == "+" => self.joined(node.all(Role::Operand)),
            Kind::Operator if node.text() == "await" => self.value(node.child(Role::Operand)?),
            Kind::Collection => Some(self.list(node)),
            Kind::Record => Some(self.record(node)),
            Kind::Name => self.name(node),
            Kind::Member => self.member(node),
            Kind::Import => self.imported(node, ""),
            Kind::Function => {
                let last = node.statements().last()?;
                self.value(last.child(Role::Value).filter(|_| last.is(Kind::Return)).unwrap_or(last))
            }
            Kind::Call | Kind::Construct => self.call(node),
            _ => None,
        }
    }

    fn text(&mut self, node: Node<'w>) -> Option<String> {
        self.value(node)?.as_str().filter(|text| text.len() < LONGEST_TEXT).map(str::to_owned)
    }

    fn joined(&mut self, parts: impl Iterator<Item = Node<'w>>) -> Option<Value> {
        parts.map(|part| self.text(part)).collect::<Option<String>>().map(Value::from)
    }

    fn list(&mut self, node: Node<'w>) -> Value {
        let mut list = Vec::new();
        for element in node.all(Role::Element) {
            match element.child(Role::Value).filter(|_| element.is(Kind::Spread)).map(|spread| self.value(spread)) {
                Some(Some(Value::Array(spread))) => list.extend(spread),
                Some(_) => list.push(Value::Null),
                None => list.push(self.value(element).unwrap_or_default()),
            }
        }
        Value::Array(list)
    }

    fn record(&mut self, node: Node<'w>) -> Value {
        let mut record = Map::new();
        for element in node.all(Role::Element) {
            match (element.name(), element.child(Role::Value).and_then(|value| self.value(value))) {
                (Some(key), value) => drop(record.insert(key.to_owned(), value.unwrap_or_default())),
                (None, Some(Value::Object(spread))) if element.is(Kind::Spread) => record.extend(spread),
                _ => {}
            }
        }
        Value::Object(record)
    }

    fn name(&mut self, name: Node<'w>) -> Option<Value> {
        match (name.text(), name.binding().and_then(Node::writer)) {
            ("__dirname", _) => Some(rooted(path::folder(name.path()))),
            ("__filename", _) => Some(rooted(name.path())),
            (_, Some(imported)) if imported.is(Kind::Imported) => self.imported(imported.parent()?, imported.text()),
            (_, Some(function)) if function.is(Kind::Function) => self.value(function),
            _ => self.value(name.only_value()?),
        }
    }

    fn member(&mut self, member: Node<'w>) -> Option<Value> {
        let object = member.child(Role::Object)?;
        match (object.text(), member.text()) {
            ("import.meta", "dirname") => Some(rooted(path::folder(member.path()))),
            ("import.meta", "url" | "filename") => Some(rooted(member.path())),
            (_, "pathname") => self.value(object),
            (_, key) => self.value(object)?.get(key).cloned(),
        }
    }

    fn imported(&mut self, import: Node<'w>, name: &str) -> Option<Value> {
        let target = path::join(path::folder(import.path()), import.text()).filter(|_| is_relative(import.text()))?;
        self.export(&probe(self.link, &target)?, name)
    }

    fn call(&mut self, call: Node<'w>) -> Option<Value> {
        let folder = path::folder(call.path());
        match call.name()? {
            "resolve" | "join" => {
                let mut resolved = folder.to_owned();
                for (position, part) in call.positional().enumerate() {
                    let part = self.text(part)?;
                    let restarts = part.starts_with('/') && (position == 0 || call.name() == Some("resolve"));
                    resolved = path::join(if restarts { "" } else { &resolved }, &part)?;
                }
                Some(rooted(&resolved))
            }
            "URL" => Some(rooted(&path::join(folder, &self.text(call.argument(0)?)?)?)),
            "dirname" => Some(rooted(path::folder(self.text(call.argument(0)?)?.trim_matches('/')))),
            "cwd" => Some(rooted(folder)),
            "mergeConfig" | "assign" => call.positional().filter_map(|part| self.value(part)).reduce(merged),
            // Any other call of settings, such as `defineConfig`, is taken to hand them on.
            name => {
                let first = call.argument(0).and_then(|first| self.value(first));
                let is_handed_on = |first: &Value| !first.is_string() || name == "fileURLToPath";
                first.filter(is_handed_on).or_else(|| self.value(call.child(Role::Callee)?))
            }
        }
    }
}

fn rooted(path: &str) -> Value {
    format!("/{path}").into()
}

/// Merges as Vite does: objects by key, lists end to end.
pub(super) fn merged(base: Value, overrides: Value) -> Value {
    match (base, overrides) {
        (Value::Object(mut base), Value::Object(overrides)) => {
            for (key, value) in overrides {
                let slot = base.entry(key).or_insert(Value::Null);
                *slot = merged(slot.take(), value);
            }
            Value::Object(base)
        }
        (Value::Array(base), Value::Array(more)) => base.into_iter().chain(more).collect(),
        (_, overrides) => overrides,
    }
}
