//! The calls that settings are built with.

use serde_json::Value;
use testaudit_ir::{Kind, Node, Role, path};

use super::values::{assigned, either, is_from_library, merged};
use super::{Reader, rooted};
use crate::exports::exported_node;
use crate::nodes::uncast;

/// Bounds the aliases and imports behind one callee.
const MOST_ALIASES: usize = 8;

const LIST_METHODS: &[&str] = &["concat", "filter", "flatMap", "map", "slice", "reduce"];

impl<'w> Reader<'_, 'w> {
    pub(super) fn call(&mut self, call: Node<'w>) -> Option<Value> {
        let (folder, callee) = (path::folder(call.path()), call.child(Role::Callee)?);
        if let Some(function) = self.function_behind(callee) {
            let arguments = call.positional().map(|argument| self.known(argument)).collect();
            return self.apply(function, arguments);
        }
        match call.name().unwrap_or_default() {
            "join" if call.receiver().is_some_and(|list| self.known(list).is_array()) => None,
            "resolve" | "join" => self.joined_path(call),
            "URL" => Some(rooted(&path::join(folder, &self.text(call.argument(0)?)?)?)),
            "dirname" => Some(rooted(path::folder(self.text(call.argument(0)?)?.trim_matches('/')))),
            "cwd" => Some(rooted(folder)),
            "mergeConfig" | "merge" | "deepmerge" => {
                let parts = call.positional().filter(|part| !part.is(Kind::Boolean));
                parts.map(|part| self.known(part)).reduce(merged)
            }
            "assign" => call.positional().map(|part| self.known(part)).reduce(assigned),
            method if LIST_METHODS.contains(&method) => self.list_method(call, method),
            // Any other call with settings, such as `defineConfig`, is taken to hand them on.
            name => match call.argument(0) {
                Some(first) => self.value(first).filter(|first| !first.is_string() || name == "fileURLToPath"),
                None => self.value(callee),
            },
        }
    }

    /// What a function returns, on whichever path.
    pub(super) fn apply(&mut self, function: Node<'w>, arguments: Vec<Value>) -> Option<Value> {
        let (outer, mut arguments) = (self.bound.len(), arguments.into_iter());
        for parameter in function.all(Role::Parameter).filter(|parameter| parameter.tag() != "rest") {
            let argument = arguments.next().or_else(|| self.value(parameter.child(Role::Value)?));
            self.bind(parameter.child(Role::Target)?, argument.unwrap_or_default());
        }
        let body = function.child(Role::Body)?;
        let returns = body.pruned(|node| node.is(Kind::Function)).filter(|node| node.is(Kind::Return));
        let results = returns.filter_map(|it| it.child(Role::Value)).chain(Some(body).filter(|it| !it.is(Kind::Block)));
        let result = results.map(|result| self.known(result)).reduce(either);
        self.bound.truncate(outer);
        result
    }

    fn bind(&mut self, pattern: Node<'w>, value: Value) {
        if pattern.is(Kind::Name) {
            return self.bound.push((pattern, value));
        }
        for entry in pattern.children().filter(|entry| entry.is(Kind::Entry)) {
            let Some((key, target)) = entry.name().zip(entry.child(Role::Value)) else { continue };
            let default = target.child(Role::Value).filter(|_| !super::may_hold_more(&value));
            let member = value.get(key).cloned().or_else(|| self.value(default?));
            self.bind(target.child(Role::Target).unwrap_or(target), member.unwrap_or_default());
        }
    }

    /// The function of the repository that a callee names.
    fn function_behind(&mut self, mut node: Node<'w>) -> Option<Node<'w>> {
        for _ in 0..MOST_ALIASES {
            node = uncast(node);
            node = match node.binding().and_then(Node::writer) {
                _ if node.is(Kind::Function) => return Some(node),
                Some(function) if function.is(Kind::Function) => function,
                Some(imported) if imported.is(Kind::Imported) => {
                    let name = Some(imported.text()).filter(|name| !name.is_empty()).unwrap_or("default");
                    exported_node(self.link, &self.file_of(imported.parent()?)?, name)?
                }
                Some(_) => node.only_value()?,
                None => return None,
            };
        }
        None
    }

    fn joined_path(&mut self, call: Node<'w>) -> Option<Value> {
        let mut resolved = path::folder(call.path()).to_owned();
        for (position, part) in call.positional().enumerate() {
            let part = self.text(part)?;
            let restarts = part.starts_with('/') && (position == 0 || call.name() == Some("resolve"));
            resolved = path::join(if restarts { "" } else { &resolved }, &part)?;
        }
        Some(rooted(&resolved))
    }

    fn list_method(&mut self, call: Node<'w>, method: &str) -> Option<Value> {
        let list = match self.value(call.receiver()?)? {
            Value::Array(list) => list,
            library if is_from_library(&library) && method != "map" => vec![library],
            _ => return None,
        };
        match method {
            "concat" => Some(call.positional().map(|more| self.known(more)).fold(Value::Array(list), merged)),
            "filter" if call.argument(0)?.text() == "Boolean" || list.iter().all(is_from_library) => Some(list.into()),
            "map" => {
                let function = self.function_behind(call.argument(0)?)?;
                Some(list.into_iter().map(|item| self.apply(function, vec![item]).unwrap_or_default()).collect())
            }
            _ => None,
        }
    }
}
