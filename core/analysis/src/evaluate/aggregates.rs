//! Library functions that search, reduce or shrink a collection whose elements are all known.

use testaudit_ir::Node;

use super::comparisons::{is_constant, same_key};
use super::{Arguments, Builtin, Data, Machine, Value, collections};

impl<'w> Machine<'_, 'w> {
    pub(super) fn aggregate_builtin(
        &mut self,
        builtin: Builtin,
        operands: &[Value<'w>],
        arguments: &Arguments<'w>,
        node: Node<'w>,
    ) -> Option<Value<'w>> {
        let (functions, others): (Vec<_>, Vec<_>) =
            operands.iter().chain(&arguments.block).partition(|it| is_applicable(it));
        let (function, source, start) = (functions.first().copied(), others.first().copied(), others.get(1).copied());
        match builtin {
            Builtin::Sum => {
                let terms = self.mapped(source?, function, node)?;
                let start = start.cloned().unwrap_or(Data::Integer(0).into());
                Some(terms.iter().fold(start, |sum, (_, term)| self.binary("+", &sum, term)))
            }
            Builtin::Fold => {
                let (function, items) = (function?, self.all_items(source?)?);
                let items = start.cloned().into_iter().chain(items);
                items.reduce(|so_far, item| self.apply(function, vec![so_far, item], node))
            }
            Builtin::Minimum | Builtin::Maximum if operands.len() == 1 && arguments.keywords.is_empty() => {
                let items = self.all_items(source.filter(|_| function.is_none())?)?;
                self.text_builtin(builtin, &items)
            }
            Builtin::Filter | Builtin::Exclude | Builtin::Count | Builtin::Find | Builtin::Any | Builtin::All => {
                let answers = self.mapped(source?, function, node).filter(|_| start.is_none())?;
                Some(self.search(builtin, answers).unwrap_or_default().traced_to(source?))
            }
            Builtin::PutOrCombine => self.put_or_combine(operands, node),
            Builtin::Prepend => {
                self.splice(operands.first()?, 0..0, &operands[1..])?;
                Some(collections::length_of(&operands[0]))
            }
            Builtin::Splice => {
                let position = |at: usize| usize::try_from(operands.get(at)?.integer()?).ok();
                let (start, count) = position(1).zip(position(2))?;
                self.splice(&operands[0], start..start.saturating_add(count), &operands[3..]).map(Value::list)
            }
            Builtin::Reverse => {
                let reversed: Vec<_> = self.elements(operands.first()?)?.into_iter().rev().collect();
                self.splice(&operands[0], 0..reversed.len(), &reversed).map(|_| operands[0].clone())
            }
            Builtin::Include => {
                let (set, element) = (operands.first()?, operands.get(1)?);
                let members =
                    collections::keys_or_elements(set).filter(|all| all.iter().chain([element]).all(is_constant))?;
                let is_new = !members.iter().any(|member| same_key(member, element));
                Some(if is_new { self.push(set, &operands[1..]) } else { set.clone() })
            }
            Builtin::Remove | Builtin::Discard => self.remove(builtin, operands),
            Builtin::TakeFirst | Builtin::TakeLast | Builtin::Clear if operands.len() == 1 => {
                self.shrink(builtin, &operands[0])
            }
            _ => None,
        }
    }

    /// Calls a function, or the method or operator that a symbol names.
    pub(super) fn apply(&mut self, function: &Value<'w>, mut given: Vec<Value<'w>>, node: Node<'w>) -> Value<'w> {
        match (&function.data, &given[..]) {
            (Data::Symbol(name), [left, right]) if !name.starts_with(char::is_alphabetic) => {
                self.binary(name, left, right)
            }
            (Data::Symbol(name), [_, ..]) => self.call_method(&given.remove(0), name, Arguments::of(given), node),
            _ => self.call(function, Arguments::of(given), node),
        }
    }

    fn all_items(&mut self, source: &Value<'w>) -> Option<Vec<Value<'w>>> {
        let (items, is_whole) = self.items_of(source);
        is_whole.then_some(items)
    }

    /// Each element with what the function gives for it, or with itself.
    pub(super) fn mapped(
        &mut self,
        source: &Value<'w>,
        function: Option<&Value<'w>>,
        node: Node<'w>,
    ) -> Option<Vec<(Value<'w>, Value<'w>)>> {
        let items = self.all_items(source)?.into_iter();
        let with_result = |item: Value<'w>| match function {
            Some(function) => (item.clone(), self.apply(function, vec![item], node)),
            None => (item.clone(), item),
        };
        Some(items.map(with_result).collect())
    }

    fn search(&self, builtin: Builtin, answers: Vec<(Value<'w>, Value<'w>)>) -> Option<Value<'w>> {
        let (total, mut chosen) = (answers.len(), Vec::new());
        for (item, answer) in answers {
            let Data::Boolean(holds) = self.truth(&answer).data else { return None };
            chosen.extend((holds != (builtin == Builtin::Exclude)).then_some(item));
        }
        Some(match builtin {
            Builtin::Count => Data::Integer(chosen.len() as i128).into(),
            Builtin::Find => chosen.into_iter().next().unwrap_or(Data::Missing.into()),
            Builtin::Any => Data::Boolean(!chosen.is_empty()).into(),
            Builtin::All => Data::Boolean(chosen.len() == total).into(),
            _ => Value::list(chosen),
        })
    }

    fn put_or_combine(&mut self, operands: &[Value<'w>], node: Node<'w>) -> Option<Value<'w>> {
        let [map, key, value, combine] = operands else { return None };
        let old = collections::get(map, key)?;
        let new = if old.is_null() { value.clone() } else { self.apply(combine, vec![old, value.clone()], node) };
        self.write_field(map, key.clone(), new.clone());
        Some(new)
    }

    /// Replaces a part of a list, and gives that part.
    fn splice(
        &mut self,
        list: &Value<'w>,
        part: std::ops::Range<usize>,
        added: &[Value<'w>],
    ) -> Option<Vec<Value<'w>>> {
        let (Data::List(inner), Some(length)) = (&list.data, collections::length(list)) else { return None };
        (self.changes_exactly(list) && self.admits_write(list)).then_some(())?;
        Some(
            inner
                .items
                .borrow_mut()
                .splice(part.start.min(length)..part.end.min(length), added.iter().cloned())
                .collect(),
        )
    }

    fn remove(&mut self, builtin: Builtin, operands: &[Value<'w>]) -> Option<Value<'w>> {
        let (collection, key) = (operands.first()?, operands.get(1)?);
        let keys = collections::keys_or_elements(collection).filter(|_| self.changes_exactly(collection))?;
        // In a list, a number may be a position as well as an element.
        let is_position = key.number().is_some() && matches!(collection.data, Data::List(_));
        if is_position || !keys.iter().chain([key]).all(is_constant) {
            return None;
        }
        let Some(position) = keys.iter().position(|known| same_key(known, key)) else {
            return match (builtin, operands.get(2)) {
                (Builtin::Discard, _) => Some(Data::Boolean(false).into()),
                (_, Some(default)) => Some(default.clone()),
                (_, None) => Some(self.missing_key()),
            };
        };
        let removed = match &collection.data {
            _ if !self.admits_write(collection) => Value::unknown(),
            Data::Object(map) => map.fields.borrow_mut().remove(position).1,
            Data::List(list) => list.items.borrow_mut().remove(position),
            _ => return None,
        };
        Some(if builtin == Builtin::Discard { Data::Boolean(true).into() } else { removed })
    }

    fn shrink(&mut self, builtin: Builtin, collection: &Value<'w>) -> Option<Value<'w>> {
        let length = collections::length(collection).filter(|_| self.changes_exactly(collection))?;
        if length > 0 && !self.admits_write(collection) {
            return Some(Value::unknown());
        }
        match (builtin, &collection.data) {
            (Builtin::Clear, Data::Object(map)) => map.fields.borrow_mut().clear(),
            (Builtin::Clear, Data::List(list)) => list.items.borrow_mut().clear(),
            (Builtin::TakeFirst, Data::List(list)) if length > 0 => return Some(list.items.borrow_mut().remove(0)),
            (Builtin::TakeLast, Data::List(list)) => return list.items.borrow_mut().pop(),
            _ => return None,
        }
        Some(Value::unknown())
    }
}

/// Whether [`Machine::apply`] can call it.
pub(super) fn is_applicable(value: &Value<'_>) -> bool {
    matches!(value.data, Data::Function(_) | Data::Symbol(_))
        || value.library().is_some_and(|it| it.arguments.is_none())
}
