//! Arithmetic, logic and the other operators.

use std::rc::Rc;

use testaudit_ir::{Kind, Node, Role};

use super::value::Signal;
use super::{Builtin, Data, Machine, Nature, TypeKind, Value};

impl<'w> Machine<'_, 'w> {
    pub(super) fn operator(&mut self, node: Node<'w>) -> Value<'w> {
        let mut operands = node.all(Role::Operand);
        let (Some(first), second) = (operands.next(), operands.next()) else { return Value::unknown() };
        match (node.text(), second) {
            ("!", None) => self.condition(node),
            ("&&" | "||" | "??", Some(second)) if operands.next().is_none() => self.short_circuit(node, first, second),
            ("&&" | "||", Some(_)) => self.condition(node),
            ("as", _) => {
                let value = self.evaluate(first);
                self.cast(value, node.child(Role::Type))
            }
            ("++" | "--", None) => {
                let old = self.evaluate(first);
                let new = self.binary(&node.text()[1..], &old, &Data::Integer(1).into());
                self.assign(first, new.clone());
                if node.starts_before(first) { new } else { old }
            }
            (operator, None) => {
                let value = self.evaluate(first);
                unary(operator, value)
            }
            (operator @ ("<" | "<=" | ">" | ">=" | "==" | "!="), Some(second)) if self.tests_sign(first, second) => {
                let value = first.receiver().map(|receiver| self.evaluate(receiver)).unwrap_or_default();
                let other = self.evaluate(first.argument(0).unwrap_or(second));
                self.binary(operator, &value, &other)
            }
            (operator @ ("<" | "<=" | ">" | ">="), Some(second)) if self.tests_magnitude(first) => {
                self.magnitude_test(operator, first, second)
            }
            (operator @ ("+" | "-"), Some(second)) if first.tag() == "char" && second.is(Kind::Integer) => {
                let code = first.text().chars().next().map(|character| Data::Integer(u32::from(character).into()));
                let offset = self.evaluate(second);
                self.binary(operator, &code.unwrap_or_default().into(), &offset)
            }
            (operator, Some(_)) => {
                let first = self.evaluate(first);
                node.all(Role::Operand).skip(1).fold(first, |left, right| {
                    let right = self.evaluate(right);
                    let (receiver, operand) = if operator == "in" { (&right, &left) } else { (&left, &right) };
                    self.overloaded(operator, receiver, operand, node)
                        .unwrap_or_else(|| self.binary(operator, &left, &right))
                })
            }
        }
    }

    /// A cast to an integer type cuts off a fraction.
    fn cast(&mut self, mut value: Value<'w>, written: Option<Node<'w>>) -> Value<'w> {
        if let (Data::Float(number), Some(TypeKind::Integer)) = (&value.data, written.and_then(|it| self.type_kind(it)))
            && self.semantics.integer_division
            && number.abs() < f64::from(i32::MAX)
        {
            value.data = Data::Integer(*number as i128);
        }
        self.with_type(value, written)
    }

    /// In a guard, `amount.compareTo(limit) > 0` says `amount > limit`.
    fn tests_sign(&self, call: Node<'w>, zero: Node<'w>) -> bool {
        self.is_reading_contract()
            && zero.is(Kind::Integer)
            && zero.text() == "0"
            && call.receiver().and(call.name()).and_then(|name| self.vocabulary.method(name)) == Some(Builtin::Sign)
    }

    fn tests_magnitude(&self, call: Node<'w>) -> bool {
        let Some(callee) = call.child(Role::Callee).filter(|_| self.is_reading_contract()) else { return false };
        let builtin = match call.argument(0) {
            Some(_) => self.link.follow(callee).external_path().and_then(|path| self.vocabulary.function(path)),
            None => self.vocabulary.method(callee.text()),
        };
        builtin == Some(Builtin::Absolute)
    }

    /// In a guard, `abs(x) > 90` says `x > 90 || x < -90`.
    fn magnitude_test(&mut self, operator: &str, call: Node<'w>, limit: Node<'w>) -> Value<'w> {
        let value = call.argument(0).or(call.receiver()).map(|value| self.evaluate(value)).unwrap_or_default();
        let limit = self.evaluate(limit);
        let (upper, lower) =
            (self.ordering(operator, &value, &limit), self.ordering(operator, &unary("-", limit), &value));
        Self::combination(operator.starts_with('<'), &upper, &lower)
    }

    /// In a test, the call of the method that an object's class has for an operator. It only reads
    /// the object, so its result also shows the effect of earlier calls.
    pub(super) fn overloaded(
        &mut self,
        operator: &str,
        receiver: &Value<'w>,
        operand: &Value<'w>,
        node: Node<'w>,
    ) -> Option<Value<'w>> {
        let name =
            self.vocabulary.operator_method(operator).filter(|_| self.is_running_test() || self.is_replaying())?;
        let method = self.find_member(receiver, name).filter(|method| method.is(Kind::Function))?;
        let addresses = [receiver, operand].map(Value::address).into_iter().flatten();
        let before: Vec<_> = addresses.map(|address| (address, self.touched.get(&address).cloned())).collect();
        let method = self.closure(method, Some(receiver.clone()));
        let result = self.call(&method, super::Arguments::of([operand.clone()]), node);
        for (address, touched) in before {
            self.touched.remove(&address);
            self.touched.extend(touched.map(|touched| (address, touched)));
        }
        Some(self.read_from(receiver, "", result))
    }

    /// `&&`, `||` and `??` where the result is used as a value, which is one of the operands.
    fn short_circuit(&mut self, node: Node<'w>, first: Node<'w>, second: Node<'w>) -> Value<'w> {
        let left = self.evaluate(first);
        let goes_on = match node.text() {
            operator if self.is_replayed_input(&left) => Data::Boolean(operator == "&&").into(),
            "??" => self.is_null(&left),
            "||" => Self::negation(&self.truth(&left)),
            _ => self.truth(&left),
        };
        match goes_on.data {
            Data::Boolean(true) => return self.evaluate(second).traced_to(&left),
            Data::Boolean(false) => return left,
            _ => {}
        }
        let right = self.maybe(&goes_on, first, |machine| machine.evaluate(second));
        if node.text() != "&&" && matches!(right.data, Data::Text(_) | Data::Integer(_) | Data::Enumerator(_)) {
            self.declare_default(&left, &right);
        }
        let is_truth_value = |value: &Value<'w>| {
            matches!(value.data, Data::Condition(_)) || matches!(value.signal, Signal::Failed(_) | Signal::Unclear)
        };
        if node.text() != "??"
            && (is_truth_value(&left) || is_truth_value(&right) || second.is(Kind::Boolean) && node.text() == "&&")
        {
            return Self::combination(node.text() == "&&", &self.truth(&left), &self.truth(&right));
        }
        self.join(&left, &right)
    }

    pub(super) fn compound(&mut self, operator: &str, old: Value<'w>, operand: Value<'w>) -> Value<'w> {
        let keeps_old = match operator {
            "||" => self.truth(&old),
            "??" => Self::negation(&self.is_null(&old)),
            _ => return Value { declared: old.declared, ..self.binary(operator, &old, &operand) },
        };
        match keeps_old.data {
            Data::Boolean(true) => old,
            Data::Boolean(false) => operand,
            // A field that was never written is filled in on first use.
            Data::Unknown(_) if matches!(old.data, Data::Unknown(_)) && self.is_running_test() => operand,
            _ => self.join(&old, &operand),
        }
    }

    pub(super) fn binary(&mut self, operator: &str, left: &Value<'w>, right: &Value<'w>) -> Value<'w> {
        if let Some(replayed) = self.replay_operator(operator, left, right) {
            return replayed;
        }
        let is_computed = !matches!(operator, "+" | "|") || left.number().or(right.number()).is_some();
        if is_computed && !left.is_null() && !right.is_null() {
            [left, right].into_iter().for_each(|operand| self.note_inputs_told_apart(operand));
        }
        match operator {
            "==" | "===" => return self.equality(left, right),
            "!=" | "!==" => return Self::negation(&self.equality(left, right)),
            "<" | "<=" | ">" | ">=" => return self.ordering(operator, left, right),
            "in" => return self.membership(right, &self.key_in(right, left)),
            "not in" => return Self::negation(&self.membership(right, left)),
            "instanceof" if super::failures::is_error_type(self.link, right) => {
                return Value::derived([left]).as_error();
            }
            ".." | "..." => return Data::Range(Rc::new((left.clone(), right.clone(), operator == ".."))).into(),
            _ => {}
        }
        let is_text = |value: &Value<'w>| matches!(value.plain().data, Data::Text(_) | Data::Sketch(_));
        let computed = match (operator, &left.plain().data, &right.plain().data) {
            ("+", ..) if is_text(left) || is_text(right) => Some(self.joined(&[left.clone(), right.clone()], "")),
            ("%", Data::Text(_), _) => Some(self.formatted(left, &as_list(right))),
            ("|", Data::Object(record), Data::Object(_))
                if record.nature == Nature::Record && record.class.is_none() =>
            {
                Some(self.merge(false, &[left.clone(), right.clone()], &super::Arguments::default()))
            }
            ("+", Data::List(_), _) => Some(self.concatenated(&[left.clone(), right.clone()])),
            ("<<", Data::List(_), _) => Some(self.push(left, std::slice::from_ref(right))),
            ("*", Data::Text(_) | Data::List(_), _) => Some(self.repeated(left, right)),
            ("*", _, Data::Text(_) | Data::List(_)) => Some(self.repeated(right, left)),
            (_, Data::Integer(left), Data::Integer(right)) => {
                integer_arithmetic(operator, *left, *right, self.semantics.integer_division)
            }
            _ => left.number().zip(right.number()).and_then(|(left, right)| float_arithmetic(operator, left, right)),
        };
        computed.map_or_else(|| Value::derived([left, right]), |value| value.traced_to(left).traced_to(right))
    }
}

fn as_list<'w>(value: &Value<'w>) -> Vec<Value<'w>> {
    if let Data::List(list) = &value.data { list.items.borrow().clone() } else { vec![value.clone()] }
}

fn unary<'w>(operator: &str, value: Value<'w>) -> Value<'w> {
    match (operator, &value.plain().data) {
        ("await" | "&" | "*" | "!!" | "+", _) => value,
        ("-", Data::Integer(number)) => number.checked_neg().map(Data::Integer).unwrap_or_default().into(),
        ("-", Data::Float(number)) => Data::Float(-number).into(),
        // A lookup that also says whether it found something.
        (",ok", _) => {
            let found = Value::derived([&value]);
            Value::list(vec![value, found])
        }
        _ => Value::derived([&value]),
    }
}

fn integer_arithmetic<'w>(operator: &str, left: i128, right: i128, integer_division: bool) -> Option<Value<'w>> {
    let small = || u32::try_from(right).ok();
    let result = match operator {
        "+" => left.checked_add(right),
        "-" => left.checked_sub(right),
        "*" => left.checked_mul(right),
        "/" if !integer_division => return float_arithmetic("/", left as f64, right as f64),
        // Languages round a negative quotient differently.
        "/" | "//" | "%" if left < 0 || right < 0 => None,
        "/" | "//" => left.checked_div(right),
        "%" => left.checked_rem(right),
        "**" => left.checked_pow(small()?),
        "<<" => left.checked_mul(2_i128.checked_pow(small()?)?),
        ">>" => left.checked_shr(small()?),
        "&" => Some(left & right),
        "|" => Some(left | right),
        "^" => Some(left ^ right),
        _ => None,
    };
    result.map(|result| Data::Integer(result).into())
}

fn float_arithmetic<'w>(operator: &str, left: f64, right: f64) -> Option<Value<'w>> {
    let result = match operator {
        "+" => left + right,
        "-" => left - right,
        "*" => left * right,
        "/" => left / right,
        "**" => left.powf(right),
        _ => return None,
    };
    Some(Data::Float(result).into())
}
