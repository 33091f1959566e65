//! Settings written as a program, read without running it.
//!
//! What cannot be known is null. A path on disk becomes a repository path that starts with `/`.
//! Nothing here may resolve an alias, because that asks for the settings being read.

mod calls;
mod values;

use serde_json::{Value, json};
use testaudit_analysis::facts::first_error;
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role, path};

pub(super) use values::{PATTERN, assigned, is_from_library, may_hold_more, merged, nothing};
use values::{either, from_library, mark_changed};

use crate::damage::Damage;
use crate::exports::exported_node;
use crate::files::{is_relative, probe};
use crate::nodes::uncast;
use crate::{json, packages};

const MOST_STEPS: usize = 20_000;
const DEEPEST_VALUE: usize = 200;
const LONGEST_TEXT: usize = 1_000;

/// The methods that change a list in place.
const LIST_CHANGERS: &[&str] = &["push", "unshift", "splice", "pop", "shift"];

pub(super) struct Reader<'l, 'w> {
    pub link: &'l Link<'w>,
    /// The files that could not be parsed.
    pub damage: Vec<Damage>,
    steps: usize,
    depth: usize,
    /// The parameters of the functions being evaluated.
    bound: Vec<(Node<'w>, Value)>,
}

impl<'l, 'w> Reader<'l, 'w> {
    pub fn new(link: &'l Link<'w>) -> Self {
        Reader { link, damage: Vec::new(), steps: 0, depth: 0, bound: Vec::new() }
    }

    /// The default export of a settings file, or the content of a JSON or YAML one.
    pub fn read(&mut self, file: &str) -> Value {
        self.export(file, "default").unwrap_or_default()
    }

    fn export(&mut self, file: &str, name: &str) -> Option<Value> {
        let is_whole = matches!(name, "" | "default");
        if self.link.frontend().language(file).is_none() {
            let content = json::read(self.link, file).map_err(|damage| self.damage.push(damage)).ok()?;
            return if is_whole { Some(content) } else { content.get(name).cloned() };
        }
        let cause = match self.link.try_module(file).map(first_error) {
            Ok(None) => {
                let of_whole = |reader: &mut Self| reader.value(exported_node(reader.link, file, "default")?);
                return match exported_node(self.link, file, name).filter(|_| !is_whole) {
                    Some(node) => self.value(node),
                    None if is_whole => of_whole(self),
                    None => of_whole(self)?.get(name).cloned(),
                };
            }
            Ok(Some(error)) => format!("there is a syntax error at line {}", error.line.unwrap_or(1)),
            Err(cause) => cause.to_owned(),
        };
        self.damage.push(Damage::new(file, cause));
        None
    }

    fn value(&mut self, node: Node<'w>) -> Option<Value> {
        self.steps += 1;
        if self.steps > MOST_STEPS || self.depth > DEEPEST_VALUE {
            return None;
        }
        self.depth += 1;
        let value = self.evaluate(uncast(node));
        self.depth -= 1;
        value
    }

    fn known(&mut self, node: Node<'w>) -> Value {
        self.value(node).unwrap_or_default()
    }

    fn evaluate(&mut self, node: Node<'w>) -> Option<Value> {
        match node.kind() {
            Kind::Text => Some(node.text().into()),
            Kind::Boolean => Some((node.text() == "true").into()),
            Kind::Pattern => Some(json!({ PATTERN: node.text() })),
            Kind::Template => self.joined(node.all(Role::Element)),
            Kind::Operator if node.text() == "+" => self.joined(node.all(Role::Operand)),
            Kind::Operator if node.text() == "await" => self.value(node.child(Role::Operand)?),
            Kind::Branch => Some(either(self.known(node.child(Role::Then)?), self.known(node.child(Role::Else)?))),
            Kind::Collection => Some(self.list(node)),
            Kind::Record => Some(self.record(node)),
            Kind::Name => self.name(node),
            Kind::Member => self.member(node),
            Kind::Import => self.imported(node, ""),
            Kind::Function => self.apply(node, Vec::new()),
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
            match element.child(Role::Value).filter(|_| element.is(Kind::Spread)).map(|spread| self.known(spread)) {
                Some(Value::Array(spread)) => list.extend(spread),
                Some(other) => list.push(Some(other).filter(is_from_library).unwrap_or_default()),
                None => list.push(self.known(element)),
            }
        }
        Value::Array(list)
    }

    fn record(&mut self, node: Node<'w>) -> Value {
        let mut record = nothing();
        for element in node.all(Role::Element) {
            record = match (element.name(), element.child(Role::Value)) {
                (Some(key), value) => assigned(record, json!({ key: value.and_then(|value| self.value(value)) })),
                (None, Some(spread)) if element.is(Kind::Spread) => self.spread_over(record, uncast(spread)),
                _ => assigned(record, Value::Null),
            };
        }
        record
    }

    /// `...(condition && { … })` and `...(condition ? { … } : {})` leave the other keys as they are.
    fn spread_over(&mut self, record: Value, spread: Node<'w>) -> Value {
        let choices = match spread.kind() {
            Kind::Operator if spread.text() == "&&" => [spread.all(Role::Operand).last(), None],
            Kind::Branch => [spread.child(Role::Then), spread.child(Role::Else)],
            _ => return assigned(record, self.known(spread)),
        };
        let [one, other] = choices.map(|choice| match choice.filter(|choice| !choice.is(Kind::Null)) {
            Some(choice) => assigned(record.clone(), self.known(choice)),
            None => record.clone(),
        });
        either(one, other)
    }

    fn name(&mut self, name: Node<'w>) -> Option<Value> {
        let argument = self.bound.iter().rev().find(|(parameter, _)| name.binding() == Some(*parameter));
        let mut value = match (name.text(), name.binding().and_then(Node::writer)) {
            _ if argument.is_some() => argument?.1.clone(),
            ("__dirname", _) => rooted(path::folder(name.path())),
            ("__filename", _) => rooted(name.path()),
            (_, Some(imported)) if imported.is(Kind::Imported) => self.imported(imported.parent()?, imported.text())?,
            (_, Some(function)) if function.is(Kind::Function) => self.value(function)?,
            _ => self.value(name.only_value()?)?,
        };
        // A copy costs as much as building the value, or a few lines could double it without end.
        self.steps += argument_cost(&value, name);
        name.occurrences().filter_map(changed_keys).for_each(|keys| mark_changed(&mut value, &keys));
        Some(value)
    }

    fn member(&mut self, member: Node<'w>) -> Option<Value> {
        let object = member.child(Role::Object)?;
        match (object.text(), member.text()) {
            ("import.meta", "dirname") => Some(rooted(path::folder(member.path()))),
            ("import.meta", "url" | "filename") => Some(rooted(member.path())),
            ("process" | "env", _) => None,
            (_, "pathname") => self.value(object),
            (_, key) => {
                self.value(object).and_then(|it| if is_from_library(&it) { Some(it) } else { it.get(key).cloned() })
            }
        }
    }

    fn imported(&mut self, import: Node<'w>, name: &str) -> Option<Value> {
        let specifier = import.text();
        match self.file_of(import) {
            Some(file) if self.link.frontend().language(&file).is_some() || path::extension(&file) == "json" => {
                self.export(&file, name)
            }
            None if !specifier.starts_with(['.', '#', '~']) && !specifier.starts_with("@/") => Some(from_library()),
            _ => None,
        }
    }

    fn file_of(&self, import: Node<'w>) -> Option<String> {
        match import.text() {
            relative if is_relative(relative) => probe(self.link, &path::join(path::folder(import.path()), relative)?),
            built_in if built_in.starts_with("node:") => None,
            specifier => packages::locate(self.link, import.path(), specifier),
        }
    }
}

/// The size of a parameter's value. Any other value was counted while it was built.
fn argument_cost(value: &Value, name: Node<'_>) -> usize {
    let is_parameter = name.binding().and_then(Node::writer).is_some_and(|writer| writer.is(Kind::Parameter));
    if is_parameter { value.to_string().len() / 16 } else { 0 }
}

/// If this use of a variable changes its object, the keys that lead to the change.
fn changed_keys(mut node: Node<'_>) -> Option<Vec<&str>> {
    let mut keys = Vec::new();
    while let Some(member) = node.parent().filter(|parent| node.role() == Role::Object && parent.is(Kind::Member)) {
        keys.push(member.text());
        node = member;
    }
    let is_changed = match node.role() {
        Role::Target => !keys.is_empty(),
        Role::Callee => keys.pop().is_some_and(|method| LIST_CHANGERS.contains(&method)),
        Role::Object => node.parent().is_some_and(|index| index.role() == Role::Target),
        Role::Argument => node.parent().is_some_and(|it| it.name() == Some("assign") && it.argument(0) == Some(node)),
        _ => false,
    };
    is_changed.then_some(keys)
}

fn rooted(path: &str) -> Value {
    format!("/{path}").into()
}
