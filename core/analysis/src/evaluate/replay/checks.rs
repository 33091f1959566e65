//! A test's checks, in a replay. They must hold, and none may depend on the input.

use testaudit_ir::meaning::{Assertion, Check, Meaning};
use testaudit_ir::suite::Access;
use testaudit_ir::{Kind, Node, Role};

use super::writes::parts;
use crate::evaluate::machine::Flow;
use crate::evaluate::{Data, Machine, Value};

impl<'w> Machine<'_, 'w> {
    /// The value of a node of test code that means something to its framework.
    pub(super) fn replay_check(&mut self, node: Node<'w>) -> Option<Value<'w>> {
        let is_a_part = matches!(node.kind(), Kind::Name | Kind::Member) && node.role() != Role::Statement;
        if is_a_part || !self.is_test_code(node) {
            return None;
        }
        if node.is(Kind::Assert) {
            let truth = self.condition(node.child(Role::Condition)?);
            self.verify(&truth, std::slice::from_ref(&truth));
            return Some(Value::unknown());
        }
        match &*self.link.meaning(node)? {
            Meaning::Assertion(assertion) => match assertion.check {
                Check::Raises => self.replay_raises(assertion),
                Check::Fail => self.replay_failure(),
                Check::Effect | Check::LogsError => self.lose_track(),
                _ => self.replay_comparison(assertion, node),
            },
            Meaning::Subtest { .. } | Meaning::Skip(_) | Meaning::Reflection(_) => self.lose_track(),
            Meaning::Message(_) => {}
            _ => return None,
        }
        Some(Value::unknown())
    }

    fn replay_raises(&mut self, assertion: &Assertion<'w>) {
        let Some(subject) = assertion.subject else { return self.lose_track() };
        let given = self.listed_arguments(assertion.arguments.iter().copied());
        self.catching(|machine| match machine.evaluate(subject) {
            callee if matches!(callee.data, Data::Function(_) | Data::Class(_)) => {
                machine.call(&callee, given, subject)
            }
            _ if given.values().next().is_some() => machine.call(&Value::unknown(), given, subject),
            value => value,
        });
        // An error that was not seen came from code that was not followed, at a point that is not known.
        if (std::mem::take(&mut self.flow) == Flow::Throw) == assertion.negated {
            self.lose_track();
        }
    }

    fn replay_failure(&mut self) {
        if self.uncertain == 0 {
            self.contradict();
        }
    }

    fn replay_comparison(&mut self, assertion: &Assertion<'w>, node: Node<'w>) {
        let subject = self.subject_of(assertion, node);
        let expected: Vec<_> = assertion.expected.iter().map(|expected| self.evaluate(*expected)).collect();
        let truth = self.replayed_truth(assertion, &subject, &expected);
        self.verify(&truth, &[&[subject], &expected[..]].concat());
    }

    pub(in crate::evaluate) fn subject_of(&mut self, assertion: &Assertion<'w>, node: Node<'w>) -> Value<'w> {
        let implicit = self.words.implicit_subject.and_then(|name| self.provider_named(name, &[Access::Name]));
        match (assertion.subject, implicit) {
            (Some(subject), _) => self.evaluate(subject),
            (None, Some(position)) => self.provided(position, false, node),
            (None, None) => Value::unknown(),
        }
    }

    /// Whether a check holds for these values.
    pub(in crate::evaluate) fn replayed_truth(
        &self,
        assertion: &Assertion<'w>,
        subject: &Value<'w>,
        expected: &[Value<'w>],
    ) -> Value<'w> {
        let truth = match (assertion.check, expected) {
            (Check::Equal | Check::Identical, [expected]) => self.equality(subject, expected),
            (Check::Null, _) => self.is_null(subject),
            (Check::IsError, []) => Self::negation(&self.is_null(subject)),
            (Check::IsError, _) if subject.is_null() => Data::Boolean(false).into(),
            (Check::True | Check::Truthy, _) if !assertion.negated || assertion.check == Check::Truthy => {
                self.truth(subject)
            }
            (Check::False, _) if !assertion.negated => Self::negation(&self.truth(subject)),
            _ => Value::unknown(),
        };
        if assertion.negated { Self::negation(&truth) } else { truth }
    }

    fn verify(&mut self, truth: &Value<'w>, operands: &[Value<'w>]) {
        if matches!(truth.data, Data::Boolean(false)) && self.flow != Flow::Throw {
            self.replay_failure();
        }
        if self.replay.input.is_some() && !parts(operands).iter().all(is_settled) {
            self.lose_track();
        }
    }

    /// A check fails that passes for the test's runner, so some value of the replay is wrong.
    fn contradict(&mut self) {
        self.replay.is_contradicted |= !self.is_lost();
        self.lose_track();
    }
}

/// Whether a value is the same for every input, apart from the values that it holds.
fn is_settled(value: &Value<'_>) -> bool {
    match &value.data {
        Data::List(list) => !list.open.get(),
        Data::Object(object) => !object.open.get(),
        Data::Function(_) => false,
        // A library that is handed the input ends the replay.
        Data::Library(_) => true,
        _ => value.is_known(),
    }
}
