//! Operators in a probe, which must be exact, and the comparisons whose nearness it notes.

use testaudit_ir::{Kind, Node, Role};

use super::Nearness;
use crate::evaluate::machine::Flow;
use crate::evaluate::{Data, Machine, Value};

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
        self.note_nearness(node, nearness);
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
    pub(super) fn note_range_test(&mut self, call: Node<'w>, value: &Value<'w>, ends: [&Value<'w>; 2]) {
        for (site, end) in [Some(call), call.child(Role::Callee)].into_iter().flatten().zip(ends) {
            let nearness = self.nearness(value, end);
            if self.flow != Flow::Throw {
                self.note_nearness(site, nearness);
            }
        }
    }

    fn note_nearness(&mut self, site: Node<'w>, nearness: Nearness) {
        if !self.is_test_code(site) && !self.probe.is_in_a_swallowed_call {
            self.probe.found.comparisons.entry(site).or_default().add(nearness);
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
                if is_exact { Some(Data::Integer(dividend / divisor).into()) } else { (!coerces).then(Value::unknown) }
            }
            "<<" if left.number().is_none() && !matches!(left.data, Data::List(_)) => {
                self.release([left, right]);
                Some(Value::unknown())
            }
            _ => None,
        }
    }
}
