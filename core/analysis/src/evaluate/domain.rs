//! The order of values: [`Data::join`] gives the least value that stands for both of its operands.
//!
//! A join has three parts, each of which only grows. Constants are listed until there are too many; then numbers widen
//! to an interval, and any others to an unknown value. An unknown value takes in all constants. Objects and functions
//! are listed beside it, because a call on the join may still reach their code.

#[cfg(test)]
mod tests;

use std::rc::Rc;

use super::{Data, Reason, Value};

impl<'w> Data<'w> {
    /// `most` bounds the numbers, the other constants, and the objects that are listed.
    pub(super) fn join(&self, other: &Data<'w>, most: usize) -> Data<'w> {
        let mut parts = Parts::default();
        self.alternatives().iter().chain(other.alternatives()).for_each(|alternative| parts.add(alternative));
        parts.widened(most)
    }

    pub(super) fn alternatives(&self) -> &[Data<'w>] {
        if let Data::Either(alternatives) = self { alternatives } else { std::slice::from_ref(self) }
    }

    pub(super) fn may_be_unknown(&self) -> bool {
        self.alternatives().iter().any(|one| matches!(one, Data::Unknown(_)))
    }

    /// Whether both are the same single value, or the same input.
    pub(super) fn is_same(&self, other: &Data<'w>) -> bool {
        use Data::*;
        match (self, other) {
            (Missing, Missing) | (Null, Null) => true,
            (Boolean(own), Boolean(other)) => own == other,
            (Integer(own), Integer(other)) => own == other,
            (Float(own), Float(other)) => own.to_bits() == other.to_bits(),
            (Text(own), Text(other)) | (Symbol(own), Symbol(other)) | (Sketch(own), Sketch(other)) => own == other,
            (Namespace(own), Namespace(other)) => own == other,
            (Pattern(own), Pattern(other)) | (Class(own), Class(other)) => own == other,
            (Enumerator(own), Enumerator(other)) => own.0 == other.0,
            (Range(own), Range(other)) => Rc::ptr_eq(own, other),
            (List(own), List(other)) => Rc::ptr_eq(own, other),
            (Object(own), Object(other)) => Rc::ptr_eq(own, other),
            (Function(own), Function(other)) => Rc::ptr_eq(own, other),
            (Library(own), Library(other)) => Rc::ptr_eq(own, other),
            (AnyMember(own), AnyMember(other)) => Rc::ptr_eq(own, other),
            (Expectation(own), Expectation(other)) => own == other,
            (Input(own), Input(other)) => own == other,
            (Derived(own), Derived(other)) => own == other,
            (Condition(own), Condition(other)) => own == other,
            _ => false,
        }
    }

    /// The least and the greatest number that it may be, where floats hold them exactly.
    pub(super) fn bounds(&self) -> Option<(f64, f64)> {
        match *self {
            Data::Interval(low, high) => Some((low, high)),
            Data::Integer(number) if number.unsigned_abs() <= 1 << f64::MANTISSA_DIGITS => {
                Some((number as f64, number as f64))
            }
            Data::Float(number) if !number.is_nan() => Some((number, number)),
            _ => None,
        }
    }

    pub(super) fn is_constant(&self) -> bool {
        use Data::*;
        matches!(self, Null | Missing | Boolean(_) | Integer(_) | Float(_) | Text(_) | Symbol(_) | Enumerator(_))
    }
}

#[derive(Default)]
struct Parts<'w> {
    unknown: Option<Reason>,
    numbers: Vec<Data<'w>>,
    constants: Vec<Data<'w>>,
    objects: Vec<Data<'w>>,
}

impl<'w> Parts<'w> {
    fn add(&mut self, alternative: &Data<'w>) {
        let part = match alternative {
            Data::Unknown(reason) => return self.unknown = self.unknown.max(Some(*reason)),
            _ if alternative.bounds().is_some() => &mut self.numbers,
            _ if alternative.is_constant() => &mut self.constants,
            _ => &mut self.objects,
        };
        if !part.iter().any(|known| known.is_same(alternative)) {
            part.push(alternative.clone());
        }
    }

    fn widened(mut self, most: usize) -> Data<'w> {
        if self.numbers.len() > most || self.numbers.iter().any(|number| matches!(number, Data::Interval(..))) {
            let hull =
                self.numbers.iter().filter_map(Data::bounds).reduce(|all, next| (all.0.min(next.0), all.1.max(next.1)));
            self.numbers = hull.map(|(low, high)| Data::Interval(low, high)).into_iter().collect();
        }
        let overflows = [(&self.constants, Reason::Computed), (&self.objects, Reason::TooMany)];
        let overflow = overflows.into_iter().filter(|(part, _)| part.len() > most).map(|(_, reason)| reason).max();
        let mut all = match self.unknown.max(overflow) {
            Some(Reason::Computed) => [self.objects, vec![Data::default()]].concat(),
            Some(graver) => vec![Data::Unknown(graver)],
            None => [self.objects, self.numbers, self.constants].concat(),
        };
        if all.len() == 1 { all.remove(0) } else { Data::Either(all.into()) }
    }
}

impl<'w> Value<'w> {
    /// The one object or function among its alternatives, where each other one is null or unknown.
    pub(super) fn without_null(self) -> Self {
        let Data::Either(alternatives) = &self.data else { return self };
        let mut present =
            alternatives.iter().filter(|data| !matches!(data, Data::Null | Data::Missing | Data::Unknown(_)));
        match (present.next(), present.next()) {
            (Some(only), None) => Value { data: only.clone(), ..self },
            _ => self,
        }
    }

    /// The answer that `decide` gives for each of its alternatives, if that is the same for all.
    pub(super) fn for_all(&self, decide: impl Fn(&Value<'w>) -> Option<bool>) -> Option<bool> {
        let answers = self.data.alternatives().iter().map(|alternative| decide(&alternative.clone().into()));
        answers.reduce(|first, next| first.filter(|_| first == next)).flatten()
    }
}
