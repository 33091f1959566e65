//! Truth values. Each is a known boolean, a predicate over inputs, or unknown with a [`Signal`].

use std::rc::Rc;

use testaudit_ir::limits::MAX_ENUMERATION;
use testaudit_ir::{Kind, Node, Role};

use super::value::Signal;
use super::{Comparison, Data, Falsy, Machine, Nature, Notation, Observed, Predicate, Term, Test, Value};

const FIRST_ERROR_STATUS: f64 = 400.0;

impl<'w> Machine<'_, 'w> {
    /// Evaluates a node for its truth alone.
    pub(super) fn condition(&mut self, node: Node<'w>) -> Value<'w> {
        let mut operands = node.all(Role::Operand);
        match (node.kind(), node.text()) {
            (Kind::Operator, "!") => {
                operands.next().map_or_else(Value::unknown, |operand| Self::negation(&self.condition(operand)))
            }
            (Kind::Operator, operator @ ("&&" | "||")) => {
                let all = operator == "&&";
                operands.fold(Data::Boolean(all).into(), |so_far: Value<'w>, operand| {
                    let goes_on = if all { so_far.clone() } else { Self::negation(&so_far) };
                    let next = match goes_on.data {
                        Data::Boolean(false) => return so_far,
                        Data::Boolean(true) => self.condition(operand),
                        _ => self.maybe(&goes_on, node, |machine| machine.condition(operand)),
                    };
                    Self::combination(all, &so_far, &next)
                })
            }
            _ => {
                let value = self.evaluate(node);
                self.truth(&value)
            }
        }
    }

    pub fn truth(&self, value: &Value<'w>) -> Value<'w> {
        let known = match &value.data {
            Data::Condition(_) => return value.clone(),
            Data::Input(term) => return check(term, Test::Truthy(self.semantics.falsy), value),
            _ if self.is_probing() && !matches!(value.data, Data::Either(_)) => self.probed_truth(value),
            Data::Object(object) if object.nature == Nature::Result => None,
            Data::Library(_) | Data::Sketch(_) => None,
            Data::Either(_) => {
                value.for_all(|one| if let Data::Boolean(known) = self.truth(one).data { Some(known) } else { None })
            }
            Data::Function(_) | Data::Class(_) => Some(true),
            Data::Object(object) if self.semantics.falsy != Falsy::ZeroAndAllEmpty => {
                Some(object.nature != Nature::Result)
            }
            _ => Observed::of(value).truth(self.semantics.falsy),
        };
        let signal = match value.signal {
            Signal::Error | Signal::Exit => Signal::Failed(true),
            Signal::Status => Signal::None,
            signal => signal,
        };
        decided(known, &[value], signal)
    }

    pub fn negation(truth: &Value<'w>) -> Value<'w> {
        let data = match &truth.data {
            Data::Boolean(value) => Data::Boolean(!value),
            Data::Condition(predicate) => Data::Condition(Rc::new(Predicate::clone(predicate).negated())),
            other => other.clone(),
        };
        let signal = if let Signal::Failed(when) = truth.signal { Signal::Failed(!when) } else { truth.signal };
        Value { data, signal, ..truth.clone() }
    }

    /// Both truth values if `all`, else either.
    pub fn combination(all: bool, left: &Value<'w>, right: &Value<'w>) -> Value<'w> {
        match (&left.data, &right.data) {
            (Data::Boolean(known), _) => {
                return if *known == all { right.clone().traced_to(left) } else { left.clone() };
            }
            (_, Data::Boolean(known)) => {
                return if *known == all { left.clone() } else { right.clone().traced_to(left) };
            }
            _ => {}
        }
        // Claiming `a && b`, or denying `a || b`, says something of each part; that signal wins.
        let signals = [Signal::Failed(all), Signal::Unclear, Signal::Failed(!all)];
        let signal =
            signals.into_iter().find(|signal| [left.signal, right.signal].contains(signal)).unwrap_or_default();
        let mut result = Value { signal, ..Value::derived([left, right]) };
        if result.depends_on_input() {
            let parts = vec![predicate_of(left), predicate_of(right)];
            result.data =
                Data::Condition(Rc::new(if all { Predicate::All(parts) } else { Predicate::Any(parts) }.bounded()));
        }
        result
    }

    pub(super) fn is_null(&self, value: &Value<'w>) -> Value<'w> {
        if self.is_probing() {
            return decided(self.probed_nullness(value), &[], Signal::None);
        }
        self.equality(value, &Data::Null.into())
    }

    pub(super) fn equality(&self, left: &Value<'w>, right: &Value<'w>) -> Value<'w> {
        if self.is_probing() {
            return decided(self.probed_equality(left, right), &[], Signal::None);
        }
        for (value, other) in [(left, right), (right, left)] {
            if matches!(value.signal, Signal::Error | Signal::Status) {
                self.note_clue(other);
            }
            match (&value.data, &other.data) {
                (Data::Input(term), _) if other.is_null() => return check(term, Test::Null, value),
                (Data::Condition(_), Data::Boolean(same)) => {
                    return if *same { value.clone() } else { Self::negation(value) };
                }
                (Data::Input(term), _) if is_constant(other) => {
                    return check(term, Test::OneOf(vec![Observed::of(other)]), value);
                }
                _ => {}
            }
        }
        let signal = [self.equality_signal(left, right), self.equality_signal(right, left)]
            .into_iter()
            .find(|signal| *signal != Signal::None);
        decided(equal(left, right), &[left, right], signal.unwrap_or_default())
    }

    /// What it says about failure that `value` equals `other`.
    fn equality_signal(&self, value: &Value<'w>, other: &Value<'w>) -> Signal {
        let is_blank =
            || other.is_null() || other.number() == Some(0.0) || super::collections::length(other) == Some(0);
        if let (Data::List(values), Data::List(others)) = (&value.data, &other.data) {
            let (values, others) = (values.items.borrow(), others.items.borrow());
            let mut pairs = values
                .iter()
                .zip(others.iter())
                .filter(|(value, _)| value.signal != Signal::None && !matches!(value.data, Data::List(_)));
            if pairs.any(|(value, other)| self.equality_signal(value, other) == Signal::Failed(true)) {
                return Signal::Failed(true);
            }
        }
        match (value.signal, &other.data) {
            (Signal::Failed(when), Data::Boolean(same)) => Signal::Failed(when == *same),
            (Signal::Failed(_), _) if other.is_null() => Signal::None,
            // A description of a difference is empty where there is none.
            (Signal::Failed(when), Data::Text(text)) if text.is_empty() => Signal::Failed(!when),
            (Signal::Failed(_) | Signal::Unclear, _) => Signal::Unclear,
            (Signal::Error, Data::Boolean(same)) => Signal::Failed(*same),
            (
                Signal::Error | Signal::Exit | Signal::Status,
                Data::Unknown(_) | Data::Either(_) | Data::Interval(..),
            ) if other.origins.is_empty() => Signal::Unclear,
            (Signal::Error | Signal::Exit, _) => Signal::Failed(!is_blank()),
            // A status line starts with its code.
            (Signal::Status, _) => match other.number().or_else(|| other.string()?.split(' ').next()?.parse().ok()) {
                Some(status) => Signal::Failed((FIRST_ERROR_STATUS..600.0).contains(&status)),
                None => {
                    super::failures::signal_of_name(self.words, other.string().unwrap_or_default()).failed_if_error()
                }
            },
            (Signal::None, _) if !value.is_known() && super::failures::is_error_value(self.link, other) => {
                Signal::Failed(true)
            }
            _ => Signal::None,
        }
    }

    pub(super) fn ordering(&self, operator: &str, left: &Value<'w>, right: &Value<'w>) -> Value<'w> {
        let (above, or_equal) = (operator.starts_with('>'), operator.ends_with('='));
        let is_limit = right.number().is_some() || self.character(right, left.declared).is_some();
        let (value, limit, above) = if is_limit { (left, right, above) } else { (right, left, !above) };
        // Facts keep a character's code only where it is a whole argument.
        let is_parameter = matches!(&value.data, Data::Input(term) if term.fields.is_empty());
        let (threshold, notation) = match (limit.number(), self.character(limit, value.declared)) {
            (Some(number), _) => {
                (number, if limit.integer().is_some() { Notation::Integer } else { Notation::Fraction })
            }
            (None, Some(character)) if is_parameter => (u32::from(character).into(), Notation::Character),
            _ => return decided(None, &[left, right], Signal::None),
        };
        let comparison = Comparison { above, or_equal, threshold, notation };
        if let Data::Input(term) = &value.data {
            // No length is below zero.
            if term.length && threshold <= 0.0 && comparison.holds(0.0) == above {
                return Data::Boolean(above).into();
            }
            return check(term, Test::Compare(comparison), value);
        }
        let signal = match value.signal {
            Signal::Error | Signal::Exit => Signal::Failed(!comparison.holds(0.0)),
            Signal::Status => Signal::Failed(!comparison.holds(200.0)),
            _ => Signal::None,
        };
        let holds = |one: &Value<'w>| match one.data {
            Data::Interval(low, high) => Some(comparison.holds(low)).filter(|holds| *holds == comparison.holds(high)),
            _ => one.number().map(|number| comparison.holds(number)),
        };
        decided(value.for_all(holds), &[left, right], signal)
    }

    /// Whether `container`, a collection, range or text, holds `element`.
    pub(super) fn membership(&mut self, container: &Value<'w>, element: &Value<'w>) -> Value<'w> {
        if let Data::Range(range) = &container.data {
            let bound = |operator, end: &Value<'w>| {
                if end.is_null() { Data::Boolean(true).into() } else { self.ordering(operator, element, end) }
            };
            return Self::combination(true, &bound(">=", &range.0), &bound(if range.2 { "<=" } else { "<" }, &range.1));
        }
        if container.signal == Signal::Error {
            self.note_clue(element);
        }
        let is_text = matches!(container.data, Data::Text(_) | Data::Input(_));
        if is_text
            && element.string().is_some()
            && !matches!(container.data, Data::Input(_) if element.string() == Some(""))
        {
            return self.text_test(container, element, ("", ""));
        }
        let is_short = super::collections::length(container).is_none_or(|length| length <= MAX_ENUMERATION);
        let is_listed = is_short && !matches!(container.data, Data::Text(_));
        let members = is_listed.then(|| super::collections::keys_or_elements(container)).flatten();
        match (members, &element.data) {
            (Some(members), Data::Input(term)) if members.iter().all(is_constant) => {
                check(term, Test::OneOf(members.iter().map(Observed::of).collect()), element)
            }
            (Some(members), _) => {
                let nothing = Value::from(Data::Boolean(false)).traced_to(container).traced_to(element);
                members
                    .iter()
                    .fold(nothing, |so_far, member| Self::combination(false, &so_far, &self.equality(element, member)))
            }
            (None, _) => {
                let is_error = container.signal == Signal::Error || element.signal == Signal::Error;
                decided(None, &[container, element], if is_error { Signal::Failed(true) } else { Signal::None })
            }
        }
    }
}

impl Signal {
    fn failed_if_error(self) -> Signal {
        if self == Signal::Error { Signal::Failed(true) } else { Signal::None }
    }
}

pub(super) fn check<'w>(term: &Term, test: Test, source: &Value<'w>) -> Value<'w> {
    Value::from(Data::Condition(Rc::new(Predicate::Check(term.clone(), test)))).traced_to(source)
}

/// A truth value computed from `sources`.
pub(super) fn decided<'w>(known: Option<bool>, sources: &[&Value<'w>], signal: Signal) -> Value<'w> {
    let unknown = Value { signal, ..Value::derived(sources.iter().copied()) };
    match (known, &unknown.data) {
        (Some(known), _) => Value { data: Data::Boolean(known), ..unknown },
        (None, Data::Derived(terms)) if !matches!(signal, Signal::Failed(_)) => {
            Value { data: Data::Condition(Rc::new(Predicate::Opaque(terms.to_vec()))), ..unknown }
        }
        (None, Data::Derived(_)) => Value { data: Data::default(), ..unknown },
        (None, _) => unknown,
    }
}

pub(super) fn predicate_of(truth: &Value<'_>) -> Predicate {
    match (&truth.data, truth.signal) {
        (Data::Boolean(true), _) => Predicate::All(Vec::new()),
        (Data::Boolean(false), _) => Predicate::Any(Vec::new()),
        (Data::Condition(predicate), _) => Predicate::clone(predicate),
        (_, Signal::Failed(true)) => Predicate::Failed,
        (_, Signal::Failed(false)) => Predicate::Failed.negated(),
        (Data::Derived(terms), _) => Predicate::Opaque(terms.to_vec()),
        _ => Predicate::Opaque(Vec::new()),
    }
}

pub(super) fn is_constant(value: &Value<'_>) -> bool {
    value.data.is_constant()
}

/// Strings and symbols are one kind of key, as keywords and parsed input mix them.
pub(super) fn same_key<'w>(left: &Value<'w>, right: &Value<'w>) -> bool {
    match (left.string(), right.string()) {
        (Some(left), Some(right)) => left == right,
        _ => equal(left, right) == Some(true),
    }
}

pub(super) fn equal<'w>(left: &Value<'w>, right: &Value<'w>) -> Option<bool> {
    let exists = |value: &Value<'w>| {
        value.is_known() || matches!(&value.data, Data::Object(object) if object.nature == Nature::Opaque)
    };
    match (&left.data, &right.data) {
        (Data::Either(_), _) => left.for_all(|one| equal(one, right)),
        (_, Data::Either(_)) => right.for_all(|one| equal(left, one)),
        _ if left.is_null() => (exists(right) || is_made_error(right)).then(|| right.is_null()),
        _ if right.is_null() => (exists(left) || is_made_error(left)).then_some(false),
        (Data::Enumerator(left), Data::Enumerator(right)) => Some(left.0 == right.0),
        (Data::Class(left), Data::Class(right)) => Some(left == right),
        _ => match (&left.plain().data, &right.plain().data) {
            (Data::Text(left), Data::Text(right)) | (Data::Symbol(left), Data::Symbol(right)) => Some(left == right),
            (Data::Boolean(left), Data::Boolean(right)) => Some(left == right),
            (Data::Integer(left), Data::Integer(right)) => Some(left == right),
            (Data::Integer(_) | Data::Float(_), Data::Integer(_) | Data::Float(_)) => {
                Some(left.number() == right.number())
            }
            _ => None,
        },
    }
}

fn is_made_error(value: &Value<'_>) -> bool {
    value.library().is_some_and(|library| *library.path == *super::library::MADE_ERROR)
}
