//! Test code in a probe: its mocks, its requests, and its checks, which must hold.

use testaudit_ir::meaning::{Assertion, Check, Meaning};
use testaudit_ir::{Kind, Node, Role};

use super::throws::Attempt;
use super::{Event, Step};
use crate::evaluate::machine::Flow;
use crate::evaluate::{Arguments, Clue, Data, Machine, Value};

impl<'w> Machine<'_, 'w> {
    /// The value of a node of test code that means something to its framework.
    pub(super) fn probe_test_code(&mut self, node: Node<'w>) -> Option<Value<'w>> {
        let is_a_part = matches!(node.kind(), Kind::Name | Kind::Member) && node.role() != Role::Statement;
        if is_a_part || !Meaning::may_apply_to(node.kind()) && !node.is(Kind::Assert) || !self.is_test_code(node) {
            return None;
        }
        if node.is(Kind::Assert) {
            let truth = self.condition(node.child(Role::Condition)?);
            self.verify_probed(&truth);
            return Some(Value::unknown());
        }
        if let Some(value) = self.vocabulary.mock(self, node) {
            return Some(value);
        }

        if !self.leads_to_a_tool(node) && self.serve_request(node) {
            return Some(Value::unknown());
        }
        match &*self.link.meaning(node)? {
            Meaning::Assertion(assertion) => return Some(self.probe_assertion(assertion, node)),
            Meaning::Subtest { body, .. } => drop(self.subtest(*body, node)),
            Meaning::Skip(_) => self.flow = Flow::Return,

            Meaning::Message(_) => {}
            _ => return None,
        }
        Some(Value::unknown())
    }

    /// Follows the handler of a request that this call sends, with the values that the trace found for it.
    fn serve_request(&mut self, site: Node<'w>) -> bool {
        let earlier = self.probe.found.acts.get(&site).copied().unwrap_or_default();
        let Some((position, endpoint, values)) =
            self.probe.requests.get(&site).and_then(|all| all.get(earlier)).cloned()
        else {
            return false;
        };
        site.receiver().into_iter().for_each(|client| drop(self.evaluate(client)));
        let endpoints = self.endpoints();
        let served = self.vocabulary.handler_for(self, &endpoints[endpoint], &values);
        self.act(site, |machine| {
            let Some((Data::Function(handler), arguments)) = served.map(|(it, arguments)| (it.data, arguments)) else {
                return;
            };
            machine.probe.found.served.push((position, handler.function));
            // The framework turns a throw into a response.
            machine.attempt_with(|machine| machine.call_function(&handler, arguments, handler.function));
        });
        // A command may end in a throw.
        self.take_risk();
        true
    }

    fn probe_assertion(&mut self, assertion: &Assertion<'w>, node: Node<'w>) -> Value<'w> {
        match assertion.check {
            Check::Fail => self.verify_probed(&Data::Boolean(false).into()),
            Check::Raises if assertion.subject.is_some_and(|code| self.discounts.idle.contains(&code.id())) => {}
            Check::Raises | Check::LogsError => return self.probe_raises(assertion, node),
            _ => {
                let subject = self.subject_of(assertion, node);
                let expected = self.listed_arguments(assertion.expected.iter().copied());
                if assertion.check == Check::Effect && matches!(subject.data, Data::Function(_)) {
                    self.call(&subject, Arguments::default(), node);
                }
                self.probe_callbacks(&expected, node);
                self.check_subject(assertion, &subject, &expected.positional, node);
                return subject;
            }
        }
        Value::unknown()
    }

    fn check_subject(
        &mut self,
        assertion: &Assertion<'w>,
        subject: &Value<'w>,
        expected: &[Value<'w>],
        node: Node<'w>,
    ) {
        if let Some((method, written)) = self.vocabulary.asked_method(self.link, node) {
            let arguments = self.listed_arguments(written.into_iter());
            self.call_method(subject, &method, arguments, node);
            return;
        }
        // Frameworks compare values of different types in ways of their own.
        let is_comparable =
            |value: &Value<'w>| std::mem::discriminant(&value.data) == std::mem::discriminant(&subject.data);
        let is_exact = |value: &Value<'w>| value.data.is_constant() && !matches!(value.data, Data::Float(_));
        let is_strict = !assertion.negated || matches!(subject.data, Data::Boolean(_));
        if expected.iter().all(|it| is_exact(it) && is_comparable(it)) && is_strict || assertion.check == Check::IsError
        {
            let truth = self.replayed_truth(assertion, subject, expected);
            self.verify_probed(&truth);
        }
    }

    fn probe_raises(&mut self, assertion: &Assertion<'w>, node: Node<'w>) -> Value<'w> {
        let expected = self.listed_arguments(assertion.expected.iter().copied());
        let clues = expected.values().filter_map(|value| self.clue_in(value)).collect();
        let Some(subject) = assertion.subject else {
            // As a value, it is a check that some other code of the test applies.
            if node.role() == Role::Statement {
                self.expect_from_now_on(clues)
            } else {
                self.abandon()
            }
            return Value::unknown();
        };
        let given = self.listed_arguments(assertion.arguments.iter().copied());
        let run = |machine: &mut Self| match machine.evaluate(subject) {
            callee if matches!(callee.data, Data::Function(_) | Data::Class(_)) || given.values().next().is_some() => {
                machine.call(&callee, given, subject)
            }
            value => value,
        };
        if assertion.negated || assertion.check == Check::LogsError {
            return run(self);
        }
        let is_run_here = subject.subtree().any(|part| part.is(Kind::Call) || part.is(Kind::Construct));
        let must_throw = is_run_here && self.is_sure() && !expected.values().any(Value::is_null);
        let Attempt { errors, .. } = self.expecting(clues, |machine| {
            let value = run(machine);
            // The test sees an error that the probe did not, so the code may have gone another way.
            if must_throw && !machine.probe.throws.has_any() {
                machine.note(Event::Enters { function: subject, caller: machine.probe.caller });
            }
            value
        });
        let error = if let [only] = &errors[..] { only.clone() } else { Value::unknown() };
        self.probe_callbacks(&expected, node);
        node.all(Role::Initial)
            .filter_map(|it| it.child(Role::Target))
            .for_each(|it| self.assign(it, Value::unknown()));
        error
    }

    /// Runs code that the test expects to throw.
    pub(in crate::evaluate) fn expecting(
        &mut self,
        clues: Vec<Clue>,
        work: impl FnOnce(&mut Self) -> Value<'w>,
    ) -> Attempt<'w> {
        self.behind(Step::Expects(clues), |machine| machine.attempt_with(work))
    }

    /// Whether an object is the one that the test's own methods run on.
    pub(in crate::evaluate) fn is_the_test(&self, object: &Value<'w>) -> bool {
        let test = self.stack.first().and_then(|outermost| self.frames[outermost.frame].this.as_ref());
        test.is_some_and(|test| test.address() == object.address())
    }

    /// A test that passes does not get to a check that fails.
    fn verify_probed(&mut self, truth: &Value<'w>) {
        if matches!(truth.data, Data::Boolean(false)) && self.flow != Flow::Throw {
            if self.is_sure() {
                self.abandon();
            }
            self.flow = Flow::Throw;
        }
    }
}
