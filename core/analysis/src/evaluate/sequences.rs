//! Library functions that take texts and lists apart, or search them.

use testaudit_ir::{Node, Role};

use super::comparisons::{is_constant, same_key};
use super::predicate::with_pattern;
use super::texts::pattern_source;
use super::{Builtin, Data, Machine, Value, collections};

impl<'w> Machine<'_, 'w> {
    pub(super) fn sequence_builtin(&mut self, builtin: Builtin, operands: &[Value<'w>]) -> Option<Value<'w>> {
        let Some(first) = operands.first() else {
            return (builtin == Builtin::Distinct).then(|| Value::list(Vec::new()));
        };
        let text = |position: usize| operands.get(position)?.string();
        Some(match builtin {
            Builtin::ToBoolean => self.truth(first),
            Builtin::Slice => self.slice(first, operands.get(1), operands.get(2))?,
            Builtin::SliceOfLength => {
                let rest = self.slice(first, operands.get(1), None)?;
                self.slice(&rest, None, operands.get(2))?
            }
            Builtin::CharacterAt => {
                Value::text(&character_at(first, operands.get(1))?.map(String::from).unwrap_or_default())
            }
            Builtin::CharacterCode => character_at(first, operands.get(1))?
                .map_or(Data::Float(f64::NAN), |it| Data::Integer(u32::from(it).into()))
                .into(),
            Builtin::IndexOf if operands.len() == 2 => Data::Integer(self.index_of(first, &operands[1])?).into(),
            Builtin::Reversed => Value::list(collections::keys_or_elements(first)?.into_iter().rev().collect()),
            Builtin::Reordered => {
                let items = self.elements(first)?;
                let any = items.iter().cloned().reduce(|one, other| self.join(&one, &other)).unwrap_or_default();
                Value::list(vec![any; items.len()])
            }
            Builtin::Distinct => {
                let mut items = Vec::new();
                for item in self.elements(first).filter(|items| items.iter().all(is_constant))? {
                    items.extend((!items.iter().any(|known| same_key(known, &item))).then_some(item));
                }
                Value::list(items)
            }
            Builtin::TrimStart | Builtin::TrimEnd | Builtin::Trim => {
                let set = if operands.len() > 1 { Some(text(1)?) } else { None };
                let is_cut = |character: char| set.map_or(character.is_whitespace(), |set| set.contains(character));
                let rest = if builtin == Builtin::TrimEnd { text(0)? } else { text(0)?.trim_start_matches(is_cut) };
                Value::text(if builtin == Builtin::TrimStart { rest } else { rest.trim_end_matches(is_cut) })
            }
            Builtin::WithoutPrefix => Value::text(text(0)?.strip_prefix(text(1)?).or(text(0))?),
            Builtin::WithoutSuffix => Value::text(text(0)?.strip_suffix(text(1)?).or(text(0))?),
            Builtin::Replace | Builtin::ReplaceFirst if operands.len() == 3 => {
                Value::text(&replaced(text(0)?, &operands[1], text(2)?, builtin == Builtin::Replace)?)
            }
            Builtin::Groups => groups(text(0)?, operands.get(1)?)?,
            _ => return None,
        })
    }

    pub(super) fn slice_expression(&mut self, node: Node<'w>) -> Value<'w> {
        let whole = self.evaluate_child(node, Role::Object);
        let ends: Vec<_> = node.all(Role::Argument).map(|end| self.evaluate(end)).collect();
        let part = (ends.len() <= 2).then(|| self.slice(&whole, ends.first(), ends.get(1))).flatten();
        part.unwrap_or_else(|| {
            self.release_elements(&whole);
            Value::unknown()
        })
    }

    /// The part from `start` up to `end`. A negative one counts from the end.
    fn slice(&mut self, whole: &Value<'w>, start: Option<&Value<'w>>, end: Option<&Value<'w>>) -> Option<Value<'w>> {
        let length = collections::length(whole)? as i128;
        let position = |given: Option<&Value<'w>>, absent: i128| match given.filter(|given| !given.is_null()) {
            None => Some(absent as usize),
            Some(given) => given.integer().map(|at| if at < 0 { at + length } else { at }.clamp(0, length) as usize),
        };
        let (start, end) = position(start, 0).zip(position(end, length))?;
        self.charge_for_copying(whole);
        match &whole.data {
            Data::Text(text) if text.is_ascii() => Some(Value::text(&text[start..end.max(start)])),
            Data::List(list) => Some(Value::list(list.items.borrow()[start..end.max(start)].to_vec())),
            _ => None,
        }
    }

    fn index_of(&mut self, whole: &Value<'w>, part: &Value<'w>) -> Option<i128> {
        if let Some(text) = whole.string() {
            return Some(Some(text).filter(|text| text.is_ascii())?.find(part.string()?).map_or(-1, |at| at as i128));
        }
        for (item, position) in self.elements(whole)?.iter().zip(0..) {
            if self.probed_equality(item, part)? {
                return Some(position);
            }
        }
        Some(-1)
    }
}

/// Languages count the characters outside ASCII in different ways, so a text that has one gives `None`.
pub(super) fn character_at(text: &Value<'_>, position: Option<&Value<'_>>) -> Option<Option<char>> {
    let (text, position) = (text.string()?, usize::try_from(position.map_or(Some(0), Value::integer)?).ok()?);
    text.bytes().take(position + 1).all(|byte| byte.is_ascii()).then(|| text.chars().nth(position))
}

fn replaced(text: &str, old: &Value<'_>, new: &str, replaces_all: bool) -> Option<String> {
    // Languages name the groups of a match in different ways.
    if new.contains(['$', '\\']) {
        return None;
    }
    let Data::Pattern(pattern) = &old.data else {
        return Some(text.replacen(old.string()?, new, if replaces_all { usize::MAX } else { 1 }));
    };
    let most = usize::from(!replaces_all && !pattern.tag().contains('g'));
    with_pattern(&pattern_source(old)?, text, |regex| regex.replacen(text, most, new).into_owned())
}

/// The first match with its groups, or with the flag `g` each match. It is null where there is none.
fn groups<'w>(text: &str, pattern: &Value<'w>) -> Option<Value<'w>> {
    let Data::Pattern(written) = &pattern.data else { return None };
    let found: Vec<Value<'w>> =
        with_pattern(&pattern_source(pattern)?, text, |regex| match written.tag().contains('g') {
            true => regex.find_iter(text).map(|found| Value::text(found.as_str())).collect(),
            false => {
                let groups = regex.captures(text);
                let groups = groups.iter().flat_map(|groups| groups.iter());
                groups.map(|group| group.map_or(Data::Missing.into(), |group| Value::text(group.as_str()))).collect()
            }
        })?;
    Some(if found.is_empty() { Data::Null.into() } else { Value::list(found) })
}
