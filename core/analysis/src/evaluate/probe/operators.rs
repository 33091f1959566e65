//! Operators in a probe, which must be exact: equality, truth, types, and the comparisons whose nearness it notes.

use testaudit_ir::link::Definition;
use testaudit_ir::{Kind, Node, Role};

use super::Nearness;
use crate::evaluate::comparisons::equal;
use crate::evaluate::failures::is_error_value;
use crate::evaluate::machine::Flow;
use crate::evaluate::{Builtin, Data, Falsy, HOLE, Machine, Nature, Observed, Value, collections};

impl<'w> Machine<'_, 'w> {
    pub(super) fn probe_operator(&mut self, node: Node<'w>) -> Value<'w> {
        let mut operands = node.all(Role::Operand);
        let (Some(first), second) = (operands.next(), operands.next()) else { return Value::unknown() };
        match (node.text(), second) {
            _ if let Some((builtin, element)) = self.removal_in(node) => self.remove_element(builtin, element),
            ("<" | "<=" | ">" | ">=", Some(second)) => self.probe_comparison(node, first, second),
            ("&&" | "||" | "??", Some(second)) if operands.next().is_none() => {
                let left = self.evaluate(first);
                let kept = |machine: &mut Self| machine.narrowed(node.text(), &left);
                self.fork(&self.goes_on(node.text(), &left), node, |machine| machine.evaluate(second), kept)
            }
            ("instanceof", Some(second)) => self.probe_type_test(node, first, second),
            ("typeof", None) => self.type_name(node),
            ("&", None) if matches!(first.kind(), Kind::Name | Kind::Member) => self.address_of(first),
            ("+", None) => {
                let operand = self.evaluate(first);
                self.as_number(&operand).unwrap_or_default()
            }
            _ => self.by_kind(node),
        }
    }

    /// The alternatives of a left side with which `&&`, `||` or `??` stops.
    fn narrowed(&mut self, operator: &str, left: &Value<'w>) -> Value<'w> {
        let stops =
            |one: &&Data<'w>| !matches!(self.goes_on(operator, &(*one).clone().into()).data, Data::Boolean(true));
        let kept = left.data.alternatives().iter().filter(stops).cloned();
        let data = kept.reduce(|one, other| one.join(&other, self.limits.alternatives));
        Value { data: data.unwrap_or_default(), ..left.clone() }
    }

    /// Whoever has the pointer may write the variable. An object is shared, so such writes are seen.
    fn address_of(&mut self, target: Node<'w>) -> Value<'w> {
        let value = self.evaluate(target);
        if matches!(value.data, Data::Object(_)) {
            return value;
        }
        self.assign(target, Value { declared: value.declared, ..Value::unknown() });
        if value.data.is_constant() && !value.is_null() { value } else { self.blurred(&value) }
    }

    fn probe_type_test(&mut self, node: Node<'w>, value: Node<'w>, wanted: Node<'w>) -> Value<'w> {
        let (value, wanted) = (self.evaluate(value), self.evaluate(wanted));
        node.all(Role::Extra).filter(|it| it.is(Kind::Parameter)).for_each(|name| self.assign(name, value.clone()));
        self.has_any_type(&value, &[wanted]).map(Data::Boolean).unwrap_or_default().into()
    }

    fn probe_comparison(&mut self, node: Node<'w>, left: Node<'w>, right: Node<'w>) -> Value<'w> {
        let (left, right) = (self.evaluate(left), self.evaluate(right));
        if self.flow == Flow::Throw {
            return Value::unknown();
        }
        let (mut nearness, mut is_unordered) = (Nearness::default(), false);
        for one in left.data.alternatives() {
            for other in right.data.alternatives() {
                let found = self.nearness(&one.clone().into(), &other.clone().into());
                is_unordered |= found == Nearness::default();
                nearness.add(found);
            }
        }
        if !self.is_test_code(node) {
            self.probe.found.comparisons.entry(node).or_default().add(nearness);
        }
        let (is_less, or_equal) = (node.text().starts_with('<'), node.text().ends_with('='));
        let possible = [(nearness.below.is_some(), is_less), (nearness.above.is_some(), !is_less)];
        let possible = possible.into_iter().chain([(nearness.is_equal, or_equal), (is_unordered, false)]);
        let outcomes: Vec<bool> = possible.filter(|(occurs, _)| *occurs).map(|(_, holds)| holds).collect();
        match outcomes.first() {
            Some(holds) if !nearness.is_unknown && !outcomes.contains(&!holds) => Data::Boolean(*holds).into(),
            _ => self.overloaded(node.text(), &left, &right, node).unwrap_or_default(),
        }
    }

    /// A test for a range is two comparisons. The call stands for the lower one, and its callee for the upper one.
    fn note_range_test(&mut self, call: Node<'w>, value: &Value<'w>, ends: [&Value<'w>; 2]) {
        for (site, end) in [Some(call), call.child(Role::Callee)].into_iter().flatten().zip(ends) {
            let nearness = self.nearness(value, end);
            if self.flow != Flow::Throw && !self.is_test_code(site) {
                self.probe.found.comparisons.entry(site).or_default().add(nearness);
            }
        }
    }

    /// It is empty for values that are in no order, such as NaN.
    fn nearness(&self, left: &Value<'w>, right: &Value<'w>) -> Nearness {
        let are_texts = left.string().is_some() && right.string().is_some() && !self.semantics.characters_are_numbers;
        let bounds = |value: &Value<'w>| match self.as_number(value).filter(|_| !are_texts) {
            Some(Value { data: Data::Float(number), .. }) => Some((number, number)),
            Some(number) => number.data.bounds(),
            None => value.data.bounds(),
        };
        let Some((left, right)) = bounds(left).zip(bounds(right)) else {
            return Nearness { is_unknown: true, ..Nearness::default() };
        };
        let (least, greatest) = (left.0 - right.1, left.1 - right.0);
        Nearness {
            below: (greatest < 0.0).then_some(greatest),
            above: (least > 0.0).then_some(least),
            is_equal: left == right && left.0 == left.1,
            is_unknown: least <= 0.0 && greatest >= 0.0 && least < greatest,
        }
    }

    /// The number that arithmetic takes a value for.
    pub(super) fn as_number(&self, value: &Value<'w>) -> Option<Value<'w>> {
        let data = match &value.plain().data {
            Data::Integer(_) | Data::Float(_) => value.plain().data.clone(),
            Data::Text(text) if self.semantics.characters_are_numbers => {
                Data::Integer(u32::from(text.parse::<char>().ok()?).into())
            }
            Data::Text(text) if self.semantics.coerces => crate::evaluate::texts::coerced_number(text)?,
            Data::Missing if self.semantics.coerces => Data::Float(f64::NAN),
            _ => return None,
        };
        Some(data.into())
    }

    /// What a binary operator gives in a probe, where that differs from its usual result.
    pub(in crate::evaluate) fn probe_binary(
        &mut self,
        operator: &str,
        left: &Value<'w>,
        right: &Value<'w>,
    ) -> Option<Value<'w>> {
        let is_text = |value: &Value<'w>| matches!(value.plain().data, Data::Text(_) | Data::Sketch(_));
        let (coerces, has_characters) = (self.semantics.coerces, self.semantics.characters_are_numbers);
        let is_arithmetic = matches!(operator, "-" | "*" | "/" | "%") && (coerces || has_characters);
        match operator {
            "==" | "!=" if coerces && left.is_null() && right.is_null() => Some(Data::Boolean(operator == "==").into()),
            "==" | "!=" if coerces && is_text(left) != is_text(right) && !left.is_null() && !right.is_null() => {
                Some(Value::unknown())
            }
            "+" if has_characters
                && [left, right].iter().all(|it| self.as_number(it).is_some())
                && is_text(left) | is_text(right) =>
            {
                Some(Value::unknown())
            }
            _ if is_arithmetic && (is_text(left) || is_text(right)) => {
                let numbers = self.as_number(left).zip(self.as_number(right));
                Some(numbers.map(|(left, right)| self.binary(operator, &left, &right)).unwrap_or_default())
            }
            // Whether the fraction is cut off depends on types that values do not keep.
            "/" if self.semantics.integer_division || left.integer().is_some() && coerces => {
                let (dividend, divisor) = left.integer().zip(right.integer())?;
                let is_exact = dividend.checked_rem(divisor) == Some(0);
                (is_exact || !coerces)
                    .then(|| is_exact.then(|| Data::Integer(dividend / divisor)).unwrap_or_default().into())
            }
            "<<" if left.number().is_none() && !matches!(left.data, Data::List(_)) => {
                self.release([left, right]);
                Some(Value::unknown())
            }
            _ => None,
        }
    }

    /// Whether two values are equal, with no conversion between types.
    pub(in crate::evaluate) fn probed_equality(&self, left: &Value<'w>, right: &Value<'w>) -> Option<bool> {
        let is_scalar =
            |value: &Value<'w>| value.plain().data.is_constant() && !matches!(value.plain().data, Data::Enumerator(_));
        let is_number = |value: &Value<'w>| value.number().is_some() || matches!(value.data, Data::Boolean(_));
        match (&left.data, &right.data) {
            (Data::Either(_), _) => left.for_all(|one| self.probed_equality(one, right)),
            (_, Data::Either(_)) => right.for_all(|one| self.probed_equality(left, one)),
            (Data::Null, Data::Missing) | (Data::Missing, Data::Null) => Some(!self.semantics.coerces),
            _ if left.is_null() || right.is_null() => self.probed_nullness(if left.is_null() { right } else { left }),
            _ if left.address().is_some() && left.address() == right.address() => Some(true),
            _ if let Some(known) = equal(left, right) => Some(known),
            _ if self.semantics.characters_are_numbers && is_scalar(left) && is_scalar(right) => {
                equal(&self.as_number(left)?, &self.as_number(right)?)
            }
            _ if is_number(left) && is_number(right) && !self.semantics.coerces => None,
            (Data::Sketch(sketch), Data::Text(text)) | (Data::Text(text), Data::Sketch(sketch)) => {
                sketch.split(HOLE).any(|part| !text.contains(part)).then_some(false)
            }
            _ => {
                let is_other =
                    |value: &Value<'w>| is_scalar(value) || self.is_plain_mock(value) || self.is_plain_data(value);
                (is_scalar(left) && is_other(right) || is_scalar(right) && is_other(left)).then_some(false)
            }
        }
    }

    fn is_plain_data(&self, value: &Value<'w>) -> bool {
        matches!(&value.data, Data::Object(object) if object.nature == Nature::Record && object.class.is_none())
            || matches!(value.data, Data::List(_) | Data::Function(_))
    }

    /// Whether a value is null or missing.
    pub(in crate::evaluate) fn probed_nullness(&self, value: &Value<'w>) -> Option<bool> {
        value.for_all(|one| match &one.data {
            Data::Null | Data::Missing => Some(true),
            Data::Library(library) => {
                let names_a_class = !self.semantics.capitals_export && matches!(Observed::of(one), Observed::Opaque(_));
                let is_built = library.node.is(Kind::Construct) || names_a_class;
                (is_built && library.arguments.is_some() || is_error_value(self.link, one)).then_some(false)
            }
            Data::Object(object) => (object.nature != Nature::Result).then_some(false),
            Data::Sketch(_) | Data::Interval(..) => Some(false),
            _ => one.is_known().then_some(false),
        })
    }

    /// The truth of a value that is no plain constant.
    pub(in crate::evaluate) fn probed_truth(&self, value: &Value<'w>) -> Option<bool> {
        let has_empty_objects = self.semantics.falsy == Falsy::ZeroAndAllEmpty;
        match &value.data {
            Data::Enumerator(member) if member.1.is_known() && self.semantics.falsy != Falsy::NoOthers => {
                Observed::of(&member.1).truth(self.semantics.falsy).filter(|holds| *holds || !has_empty_objects)
            }
            Data::Sketch(text) => text.contains(|character| character != HOLE).then_some(true),
            Data::Float(number) if number.is_nan() => Some(self.semantics.falsy != Falsy::ZeroAndEmptyText),
            Data::Object(object) if has_empty_objects && object.nature != Nature::Record => match object.class {
                Some(class) => self.is_always_true(class).then_some(true),
                None => (object.nature == Nature::Mock).then_some(true),
            },
            Data::Library(_) if has_empty_objects => is_error_value(self.link, value).then_some(true),
            Data::Library(_) | Data::Object(_) | Data::List(_) if !has_empty_objects => {
                self.probed_nullness(value).map(|is_null| !is_null)
            }
            Data::Library(_) | Data::Either(_) => None,
            _ => Observed::of(value).truth(self.semantics.falsy).or(value.is_known().then_some(true).filter(|_| {
                matches!(value.data, Data::Function(_) | Data::Class(_) | Data::Pattern(_) | Data::Namespace(_))
            })),
        }
    }

    fn is_always_true(&self, class: Node<'w>) -> bool {
        let is_collection = |base: &Definition<'w>| base.external_path().is_some_and(|path| self.is_listed_type(path));
        self.words.truth_methods.iter().all(|name| self.link.class_member(class, name).is_none())
            && !crate::calls::is_driven(self.link, class)
            && !self.link.lineage(class).iter().any(is_collection)
    }

    fn is_listed_type(&self, path: &str) -> bool {
        self.vocabulary.computations().types.iter().any(|(names, _)| names.contains(&path))
    }

    /// Whether a value is of one of these types, which may be lists of types.
    pub(in crate::evaluate) fn has_any_type(&self, value: &Value<'w>, types: &[Value<'w>]) -> Option<bool> {
        let answers = types.iter().map(|wanted| match &wanted.data {
            Data::List(_) => self.has_any_type(value, &collections::keys_or_elements(wanted)?),
            _ if matches!(value.data, Data::Either(_)) => value.for_all(|one| self.has_type(one, wanted)),
            _ => self.has_type(value, wanted),
        });
        let answers: Vec<_> = answers.collect();
        if answers.contains(&Some(true)) { Some(true) } else { answers.iter().all(Option::is_some).then_some(false) }
    }

    fn has_type(&self, value: &Value<'w>, wanted: &Value<'w>) -> Option<bool> {
        let is_builtin =
            value.data.is_constant() && !matches!(value.data, Data::Enumerator(_)) || self.is_plain_data(value);
        let is_classless = is_builtin && value.declared.is_none() || self.is_plain_mock(value) || value.is_null();
        let lineage = match &value.data {
            // A class that is thrown stands for an object of it.
            Data::Object(object) => object.class.map(|class| self.link.lineage(class)),
            Data::Class(class) if self.probe.throws.is_awaited() => Some(self.link.lineage(*class)),
            _ => None,
        };
        match (&wanted.data, lineage) {
            (Data::Class(class), Some(lineage)) => {
                let inherits = lineage.contains(&Definition::Node(*class));
                let is_structural =
                    matches!(class.tag(), "interface" | "alias") || crate::calls::is_driven(self.link, *class);
                (inherits || !is_structural).then_some(inherits)
            }
            (Data::Class(class), None) => {
                let is_foreign_error = value.library().is_some() && is_error_value(self.link, value);
                ((is_classless || is_foreign_error) && class.tag().is_empty()).then_some(false)
            }
            (Data::Library(wanted), lineage) if wanted.arguments.is_none() => {
                let rows = self.vocabulary.computations().types;
                let row = rows.iter().find(|(names, _)| names.contains(&&*wanted.path)).map(|(_, test)| test);
                match (lineage, value.library()) {
                    (Some(lineage), _) => {
                        let bases = lineage.iter().filter(|base| base.class().is_none());
                        let names = bases.map(|base| base.external_path().map(crate::evaluate::clues::last_name));
                        self.has_library_type(&names.collect::<Option<Vec<_>>>()?, wanted.name(), row.is_some())
                    }
                    (_, Some(error)) if is_error_value(self.link, value) => {
                        self.has_library_type(&[error.name()], wanted.name(), row.is_some())
                    }
                    _ if value.is_null() || self.is_plain_mock(value) => {
                        (row.is_some() || self.words.is_error_type(wanted.name())).then_some(false)
                    }
                    _ if is_builtin => row.and_then(|test| test(value)),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// Whether an object with these bases from libraries is of a library's type.
    fn has_library_type(&self, bases: &[&str], wanted: &str, is_listed: bool) -> Option<bool> {
        let answers: Vec<_> = bases.iter().map(|base| self.words.inherits(base, wanted)).collect();
        let is_decided = !answers.is_empty() && answers.iter().all(Option::is_some) || bases.is_empty() && is_listed;
        if answers.contains(&Some(true)) { Some(true) } else { is_decided.then_some(false) }
    }

    /// What a builtin gives in a probe, where that differs from its usual result.
    pub(in crate::evaluate) fn probe_builtin(
        &mut self,
        builtin: Builtin,
        operands: &[Value<'w>],
        arguments: &crate::evaluate::Arguments<'w>,
        node: Node<'w>,
    ) -> Option<Value<'w>> {
        use Builtin::*;
        let first = operands.first();
        let is_in_sight =
            first.is_some_and(|first| matches!(first.data, Data::List(_) | Data::Object(_)) && !self.is_mock(first));
        match builtin {
            // A text that starts with no number gives the one that is not a number.
            ToInteger | ToNumber
                if self.semantics.coerces
                    && first?
                        .string()
                        .is_some_and(|text| text.starts_with(|it: char| it.is_ascii_alphabetic() && it != 'I'))
                    && operands.get(1).is_none_or(|radix| radix.integer() == Some(10)) =>
            {
                Some(Data::Float(f64::NAN).into())
            }
            ToInteger if operands.get(1).is_some_and(|radix| radix.integer() != Some(10)) => Some(Value::unknown()),
            ParseJson if first?.string().is_some_and(is_surely_no_json) => {
                self.throw_error(Value::unknown());
                Some(Value::unknown())
            }
            Between if let [value, low, high] = operands => {
                self.note_range_test(node, value, [low, high]);
                None
            }
            Contains if let [Value { data: Data::Range(range), .. }, value] = operands => {
                self.note_range_test(node, value, [&range.0, &range.1]);
                None
            }
            Push | Put | Update if !is_in_sight => {
                self.release(operands.iter().chain(arguments.values()));
                first.cloned()
            }
            Prepend | Splice | Reverse | Include | Remove | Discard | Clear | TakeFirst | TakeLast | PutOrCombine
            | Changes => {
                let known = self.aggregate_builtin(builtin, operands, arguments, node);
                known.or_else(|| {
                    self.release(operands);
                    self.probe_callbacks(arguments, node);
                    Some(Value::unknown())
                })
            }
            ListOf | ListFrom | RecordOf | RecordFrom | Merge | Appended | Concatenate | Distinct | Slice => {
                let made = self
                    .sequence_builtin(builtin, operands)
                    .or_else(|| self.collection_builtin(builtin, operands, arguments, node))?;
                Some(self.fresh(made))
            }
            Caught => {
                let function = operands.iter().chain(&arguments.block).find(|it| matches!(it.data, Data::Function(_)));
                function.into_iter().for_each(|it| {
                    drop(self.expecting(Vec::new(), |machine| machine.call(it, Default::default(), node)))
                });
                Some(Value::unknown())
            }
            MemberNamed | Send if operands.get(1)?.string().is_none() => {
                self.note_unknown_call(node);
                self.release(operands);
                Some(Value::unknown())
            }
            MemberNamed if operands.len() > 2 => {
                let found = self.member_named(first?, &operands[1], node);
                Some(if matches!(found.data, Data::Missing) { operands[2].clone() } else { found })
            }
            _ => self.control_builtin(builtin, operands, node),
        }
    }
}

/// Some parsers take more than the standard allows, such as `NaN`, but none takes a plain word or an open end.
fn is_surely_no_json(text: &str) -> bool {
    let is_a_word = text.starts_with(char::is_lowercase);
    serde_json::from_str::<serde::de::IgnoredAny>(text).is_err_and(|error| error.is_eof() || is_a_word)
}
