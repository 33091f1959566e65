//! Lists, records and ranges.

use std::rc::Rc;

use testaudit_ir::{Flags, Node, Role, limits};

use super::{Arguments, Builtin, Data, Machine, Nature, Term, Value};

/// What is in sight, and whether that is all.
type Items<'w> = (Vec<Value<'w>>, bool);

/// A longer list is kept only as a length.
const MOST_ITEMS: usize = 100_000;

pub(super) fn list_of(items: Vec<Value<'_>>, open: bool) -> Value<'_> {
    let list = Value::list(items);
    if open {
        mark_open(&list);
    }
    list
}

/// Says that a list or an object may hold more than is known.
pub fn mark_open(value: &Value<'_>) {
    match &value.data {
        Data::List(list) => list.open.set(true),
        Data::Object(object) => object.open.set(true),
        _ => {}
    }
}

/// A new list or object with the same contents.
pub(super) fn copy<'w>(value: &Value<'w>) -> Value<'w> {
    let data = match &value.data {
        Data::List(list) => list_of(list.items.borrow().clone(), list.open.get()).data,
        Data::Object(object) => {
            Value::object(object.nature, object.class, object.fields.borrow().clone(), object.open.get()).data
        }
        other => other.clone(),
    };
    Value { data, ..value.clone() }
}

/// A copy of a record that lacks these keys.
pub(super) fn without<'w, 'k>(record: &Value<'w>, keys: impl Iterator<Item = &'k str>) -> Value<'w> {
    let (rest, keys) = (copy(record), keys.collect::<Vec<_>>());
    let Data::Object(object) = &rest.data else { return Value::unknown() };
    object.fields.borrow_mut().retain(|(key, _)| key.string().is_none_or(|key| !keys.contains(&key)));
    rest
}

pub(super) fn forget_contents(value: &Value<'_>) {
    match &value.data {
        Data::List(list) => list.items.borrow_mut().clear(),
        Data::Object(object) => object.fields.borrow_mut().clear(),
        _ => {}
    }
    mark_open(value);
}

/// Gives a collection the contents of another, or unknown ones. It gives a copy of the collection as it was.
pub(super) fn replace_contents<'w>(collection: &Value<'w>, source: Option<Value<'w>>) -> Value<'w> {
    let old = copy(collection);
    match (&collection.data, &source.unwrap_or_default().data) {
        (Data::List(list), Data::List(source)) => {
            list.items.replace(source.items.borrow().clone());
            list.open.set(source.open.get());
        }
        (Data::Object(object), Data::Object(source)) => {
            object.fields.replace(source.fields.borrow().clone());
            object.open.set(source.open.get());
        }
        _ => forget_contents(collection),
    }
    old
}

pub(super) fn range_until<'w>(start: i128, end: i128) -> Value<'w> {
    Data::Range(Rc::new((Data::Integer(start).into(), Data::Integer(end).into(), false))).into()
}

pub(super) fn length(value: &Value<'_>) -> Option<usize> {
    match &value.plain().data {
        Data::Text(text) | Data::Symbol(text) => Some(text.chars().count()),
        Data::List(list) if !list.open.get() => Some(list.items.borrow().len()),
        Data::Object(object) if object.nature == Nature::Record && object.class.is_none() && !object.open.get() => {
            Some(object.fields.borrow().len())
        }
        _ => None,
    }
}

pub(super) fn length_of<'w>(value: &Value<'w>) -> Value<'w> {
    match (&value.data, length(value)) {
        (Data::Input(term), _) if !term.length => {
            Data::Input(Rc::new(Term { length: true, ..Term::clone(term) })).into()
        }
        (_, Some(length)) => Value::from(Data::Integer(length as i128)).traced_to(value),
        _ => Value::derived([value]),
    }
}

pub(super) fn items<'w>(value: &Value<'w>) -> Items<'w> {
    match &value.data {
        Data::List(list) => (list.items.borrow().clone(), !list.open.get()),
        Data::Object(_) => keys(value),
        Data::Null => (Vec::new(), true),
        Data::Text(text) if text.len() <= limits::MAX_LISTED_ITEMS => {
            (text.chars().map(|character| Value::text(&character.to_string())).collect(), true)
        }
        Data::Range(range) => match (range.0.integer(), range.1.integer()) {
            (Some(start), Some(end)) if end.saturating_sub(start) <= limits::MAX_LISTED_ITEMS as i128 => {
                ((start..end.saturating_add(range.2.into())).map(|number| Data::Integer(number).into()).collect(), true)
            }
            _ => (Vec::new(), false),
        },
        _ => (Vec::new(), false),
    }
}

fn pairs<'w>(value: &Value<'w>) -> (Vec<(Value<'w>, Value<'w>)>, bool) {
    match &value.data {
        Data::Object(object) if object.nature == Nature::Record => (object.fields.borrow().clone(), !object.open.get()),
        Data::Object(_) => (Vec::new(), false),
        _ => positioned(items(value)),
    }
}

fn positioned<'w>((items, is_whole): Items<'w>) -> (Vec<(Value<'w>, Value<'w>)>, bool) {
    (items.into_iter().zip(0..).map(|(item, position)| (Data::Integer(position).into(), item)).collect(), is_whole)
}

fn as_entries<'w>((pairs, is_whole): (Vec<(Value<'w>, Value<'w>)>, bool)) -> Items<'w> {
    (pairs.into_iter().map(|(key, value)| Value::list(vec![key, value])).collect(), is_whole)
}

pub(super) fn entries<'w>(value: &Value<'w>) -> Items<'w> {
    as_entries(pairs(value))
}

pub(super) fn keys<'w>(value: &Value<'w>) -> Items<'w> {
    let (pairs, is_whole) = pairs(value);
    (pairs.into_iter().map(|(key, _)| key).collect(), is_whole)
}

pub(super) fn keys_or_elements<'w>(value: &Value<'w>) -> Option<Vec<Value<'w>>> {
    if matches!(&value.data, Data::List(list) if list.open.get()) {
        return None;
    }
    let (items, is_whole) = items(value);
    is_whole.then_some(items)
}

/// `None` where it is not known, or not there.
pub(super) fn get<'w>(collection: &Value<'w>, key: &Value<'w>) -> Option<Value<'w>> {
    match &collection.data {
        Data::List(list) => {
            let (items, position) = (list.items.borrow(), key.integer()?);
            let from_start = if position < 0 && !list.open.get() { position + items.len() as i128 } else { position };
            items.get(usize::try_from(from_start).ok()?).cloned()
        }
        Data::Object(object) => {
            let fields = object.fields.borrow();
            let found = fields.iter().rfind(|(known, _)| super::comparisons::same_key(known, key));
            let is_comparable = || {
                key.string().is_some()
                    || key.integer().is_some() && fields.iter().all(|(known, _)| known.integer().is_some())
            };
            let is_absent = object.nature == Nature::Record && !object.open.get() && is_comparable();
            found.map(|(_, value)| value.clone()).or_else(|| is_absent.then(|| Data::Missing.into()))
        }
        _ => None,
    }
}

/// Adds the fields of `other` to a record.
pub(super) fn update<'w>(record: &Value<'w>, other: &Value<'w>) {
    let (pairs, is_whole) = match &other.data {
        Data::List(list) => {
            let pair =
                |item: &Value<'w>| Some((get(item, &Data::Integer(0).into())?, get(item, &Data::Integer(1).into())?));
            let pairs: Vec<_> = list.items.borrow().iter().filter_map(pair).collect();
            let is_whole = pairs.len() == list.items.borrow().len() && !list.open.get();
            (pairs, is_whole)
        }
        _ if other.is_null() => return,
        _ => pairs(other),
    };
    if let (Data::Object(object), false) = (&record.data, is_whole) {
        // What is out of sight may replace any field.
        object.fields.borrow_mut().clear();
        object.open.set(true);
    }
    pairs.into_iter().for_each(|(key, value)| super::assign::put(record, key, value));
}

impl<'w> Machine<'_, 'w> {
    /// All the elements of a collection, range or enumeration, if they are known.
    pub fn elements(&mut self, value: &Value<'w>) -> Option<Vec<Value<'w>>> {
        self.charge_for_copying(value);
        match value.data {
            Data::Class(class) => self.enumerators(class),
            _ => keys_or_elements(value),
        }
    }

    /// The members of a class that is an enumeration.
    pub fn enumerators(&mut self, class: Node<'w>) -> Option<Vec<Value<'w>>> {
        let declarations = class.all(Role::Member).filter(|member| member.has(Flags::ENUMERATOR));
        let members: Vec<_> = declarations
            .filter_map(|member| member.child(Role::Target))
            .map(|name| self.outer_variable(name))
            .collect();
        (!members.is_empty()).then_some(members)
    }

    pub(super) fn charge_for_copying(&mut self, value: &Value<'w>) {
        if let Data::List(list) = &value.data {
            self.steps_left = self.steps_left.saturating_sub(list.items.borrow().len() / 4);
        }
    }

    pub(super) fn items_of(&mut self, value: &Value<'w>) -> Items<'w> {
        self.charge_for_copying(value);
        match value.data {
            Data::Class(class) => self.enumerators(class).map_or((Vec::new(), false), |members| (members, true)),
            Data::Object(_) if self.semantics.maps_yield_pairs => entries(value),
            _ => items(value),
        }
    }

    pub(super) fn push(&mut self, list: &Value<'w>, added: &[Value<'w>]) -> Value<'w> {
        if self.admits_write(list)
            && let Data::List(inner) = &list.data
        {
            let is_exact = self.changes_exactly(list);
            inner.open.set(inner.open.get() || !is_exact || inner.items.borrow().len() > MOST_ITEMS);
            inner.items.borrow_mut().extend(added.iter().cloned());
            self.touch(list, &Value::derived(added).origins, false);
        }
        list.clone()
    }

    pub(super) fn concatenated(&mut self, parts: &[Value<'w>]) -> Value<'w> {
        let (mut all, mut open) = (Vec::new(), false);
        for part in parts {
            let (items, is_whole) = self.items_of(part);
            open |= !is_whole || all.len() + items.len() > MOST_ITEMS;
            all.extend(items.into_iter().take(MOST_ITEMS - all.len()));
        }
        let unknown = Value::derived(parts);
        if unknown.depends_on_input() {
            unknown
        } else {
            Value { declared: parts.first().and_then(|first| first.declared), ..list_of(all, open).traced_to(&unknown) }
        }
    }

    pub(super) fn collection_builtin(
        &mut self,
        builtin: Builtin,
        operands: &[Value<'w>],
        arguments: &Arguments<'w>,
        node: Node<'w>,
    ) -> Option<Value<'w>> {
        let listed = |(items, is_whole): Items<'w>| (is_whole || !items.is_empty()).then(|| list_of(items, !is_whole));
        let first = operands.first();
        Some(match builtin {
            Builtin::ListOf => list_of(operands.to_vec(), arguments.open),
            Builtin::ListFrom | Builtin::RecordFrom
                if first.is_some_and(|first| matches!(first.data, Data::Input(_))) =>
            {
                first?.clone()
            }
            Builtin::ListFrom if first.is_none_or(|capacity| capacity.integer().is_some()) => Value::list(Vec::new()),
            Builtin::ListFrom => listed(self.items_of(first?))?,
            Builtin::RecordOf => {
                let fields = operands.chunks_exact(2).map(|pair| (pair[0].clone(), pair[1].clone()));
                Value::object(Nature::Record, None, fields.collect(), arguments.open)
            }
            Builtin::RecordFrom | Builtin::Merge | Builtin::Update => {
                self.merge(builtin == Builtin::Update, operands, arguments)
            }
            Builtin::RangeUntil => stepped(operands)?,
            Builtin::RangeThrough => Data::Range(Rc::new((first?.clone(), operands.get(1)?.clone(), true))).into(),
            Builtin::Keys => listed(keys(first?))?,
            Builtin::Values => match first?.data {
                Data::Class(class) => Value::list(self.enumerators(class)?),
                _ => listed(
                    Some(pairs(first?))
                        .map(|(pairs, is_whole)| (pairs.into_iter().map(|pair| pair.1).collect(), is_whole))?,
                )?,
            },
            Builtin::Entries => listed(entries(first?))?,
            Builtin::Enumerate => listed(as_entries(positioned(self.items_of(first?))))?,
            Builtin::Zip | Builtin::Product => self.combined(builtin == Builtin::Zip, operands)?,
            Builtin::First => get(first?, &Data::Integer(0).into())?,
            Builtin::LastElement => get(first?, &Data::Integer(-1).into())?,
            Builtin::Get => self.get_or_default(first?, operands.get(1)?, operands.get(2), node),
            Builtin::Put => {
                self.write_field(first?, operands.get(1)?.clone(), operands.get(2)?.clone());
                first?.clone()
            }
            Builtin::Push => self.push(first?, &operands[1..]),
            Builtin::Appended => self.concatenated(&[first?.clone(), list_of(operands[1..].to_vec(), arguments.open)]),
            Builtin::Concatenate => self.concatenated(operands),
            Builtin::Each | Builtin::EachWithPosition | Builtin::Map => {
                self.each(builtin, operands, arguments, node)?
            }
            _ => {
                let number = self.number_builtin(builtin, operands);
                return number.or_else(|| self.aggregate_builtin(builtin, operands, arguments, node));
            }
        })
    }

    fn get_or_default(
        &mut self,
        collection: &Value<'w>,
        key: &Value<'w>,
        default: Option<&Value<'w>>,
        node: Node<'w>,
    ) -> Value<'w> {
        let is_plain = matches!(collection.data, Data::Input(_) | Data::Library(_) | Data::List(_))
            || self.class_of(collection).is_none();
        let found = if is_plain { self.element(collection, key, node) } else { Value::derived([collection, key]) };
        default.filter(|_| matches!(found.data, Data::Missing)).cloned().unwrap_or(found)
    }

    pub(super) fn merge(&mut self, in_place: bool, operands: &[Value<'w>], arguments: &Arguments<'w>) -> Value<'w> {
        // An input over its defaults still holds the caller's fields.
        if let Some(input) = operands.iter().rfind(|operand| matches!(operand.data, Data::Input(_))) {
            return Value { declared: input.declared, ..input.clone() };
        }
        let (record, others) = match operands.split_first() {
            Some((first, _)) if in_place && !self.admits_write(first) => return first.clone(),
            Some((first, others)) if in_place => {
                self.changes_exactly(first);
                (first.clone(), others)
            }
            _ => (Value::object(Nature::Record, None, Vec::new(), false), operands),
        };
        others
            .iter()
            .filter(|other| other.integer().is_none())
            .chain([&arguments.keyword_record()])
            .for_each(|other| update(&record, other));
        record
    }

    fn combined(&mut self, is_zip: bool, operands: &[Value<'w>]) -> Option<Value<'w>> {
        let lists: Vec<_> = operands.iter().map(|operand| self.elements(operand)).collect::<Option<_>>()?;
        let lengths = || lists.iter().map(Vec::len);
        let all = if is_zip { lengths().min()? } else { lengths().try_fold(1, usize::checked_mul)? };
        // Past the limit every element is still used, but not with every other.
        let is_thinned = !is_zip && all > self.limits.row_combinations;
        let row = |mut number: usize| {
            let cell = |list: &Vec<Value<'w>>| {
                let cell = list[number % list.len()].clone();
                number = if is_zip || is_thinned { number } else { number / list.len() };
                cell
            };
            Value::list(lists.iter().map(cell).collect())
        };
        Some(list_of((0..if is_thinned { lengths().max()? } else { all }).map(row).collect(), is_thinned))
    }

    fn each(
        &mut self,
        builtin: Builtin,
        operands: &[Value<'w>],
        arguments: &Arguments<'w>,
        node: Node<'w>,
    ) -> Option<Value<'w>> {
        let is_callable = |value: &&Value<'w>| matches!(value.data, Data::Function(_));
        let function = arguments.block.iter().chain(operands).find(is_callable)?;
        let source = operands.iter().find(|operand| !is_callable(operand))?;
        let (items, is_whole) = match source.integer() {
            Some(count) => items(&range_until(0, count)),
            None => self.loop_items("", source),
        };
        if !is_whole {
            return None;
        }
        let mut results = Vec::new();
        for (item, position) in items.into_iter().zip(0..) {
            if !self.can_afford_passes() {
                return None;
            }
            let takes_position = builtin == Builtin::EachWithPosition || self.semantics.callbacks_get_positions;
            let given =
                [item.traced_to(source)].into_iter().chain(takes_position.then(|| Data::Integer(position).into()));
            results.push(self.call(function, Arguments::of(given), node));
        }
        Some(if builtin == Builtin::Map { Value::list(results) } else { source.clone() })
    }

    pub(super) fn repeated(&mut self, value: &Value<'w>, count: &Value<'w>) -> Value<'w> {
        let size =
            length(value).zip(count.integer()).map(|(length, count)| (length as i128).saturating_mul(count.max(0)));
        let times = count.integer().unwrap_or_default().max(0) as usize;
        match (&value.data, size) {
            (_, Some(size)) if size > limits::MAX_VALUE_SIZE => {
                self.cut_off("it computes a value larger than the limit allows")
            }
            (Data::Text(text), Some(size)) if size <= limits::MAX_BUILT_TEXT as i128 => {
                self.steps_left = self.steps_left.saturating_sub(size as usize / 1024);
                Value::text(&text.repeat(if size == 0 { 0 } else { times }))
            }
            (Data::List(list), Some(size)) if size as usize <= MOST_ITEMS => {
                self.steps_left = self.steps_left.saturating_sub(size as usize / 16);
                Value::list(list.items.borrow().iter().cycle().take(size as usize).cloned().collect())
            }
            _ => Value::derived([value, count]),
        }
    }
}

fn stepped<'w>(operands: &[Value<'w>]) -> Option<Value<'w>> {
    let numbers: Vec<i128> = operands.iter().map(Value::integer).collect::<Option<_>>()?;
    match numbers[..] {
        [end] => Some(range_until(0, end)),
        [start, end] => Some(range_until(start, end)),
        [start, end, step] if step != 0 => {
            let numbers = std::iter::successors(Some(start), |number| number.checked_add(step));
            let within = numbers.take_while(|number| if step > 0 { *number < end } else { *number > end });
            let items: Vec<_> =
                within.take(limits::MAX_LISTED_ITEMS + 1).map(|number| Data::Integer(number).into()).collect();
            (items.len() <= limits::MAX_LISTED_ITEMS).then(|| Value::list(items))
        }
        _ => None,
    }
}
