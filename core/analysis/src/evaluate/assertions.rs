//! Assertions: which calls each one checks, and whether it expects them to fail.

use testaudit_ir::limits::MAX_ORIGINS;
use testaudit_ir::meaning::{self, Check, Meaning, Relation};
use testaudit_ir::suite::Access;
use testaudit_ir::{Kind, Node, Role};

use super::machine::{Flow, Purpose};
use super::runs::{Assertion, Polarity, Reads};
use super::value::{Origins, Signal};
use super::{Arguments, Clue, Data, Machine, Value};

const FIRST_ERROR_STATUS: u16 = 400;

impl<'w> Machine<'_, 'w> {
    /// The value of a node of test code that means something to its framework.
    pub(super) fn by_meaning(&mut self, node: Node<'w>) -> Option<Value<'w>> {
        if matches!(node.kind(), Kind::Name | Kind::Member) && node.role() != Role::Statement {
            return None;
        }
        match &*self.link.meaning(node)? {
            Meaning::Assertion(assertion) => Some(self.assertion(assertion, node)),
            Meaning::Subtest { body, .. } => Some(self.subtest(*body, node)),
            Meaning::Message(_) => Some(Value::unknown()),
            Meaning::Skip(_) => {
                self.flow = Flow::Return;
                Some(Value::unknown())
            }
            _ => None,
        }
    }

    pub(super) fn subtest(&mut self, body: Node<'w>, node: Node<'w>) -> Value<'w> {
        let run = match self.nested_tests.get(&node.id()) {
            Some(None) => return Value::unknown(),
            Some(Some(nested)) => *nested,
            None => self.run,
        };
        let outer_run = std::mem::replace(&mut self.run, run);
        if let Data::Function(closure) = self.evaluate(body).data {
            let handles = closure.function.all(Role::Parameter).map(|_| Value::opaque());
            self.run(&closure, Arguments::of(handles), Purpose::Plain);
        }
        self.run = outer_run;
        Value::unknown()
    }

    fn assertion(&mut self, assertion: &meaning::Assertion<'w>, node: Node<'w>) -> Value<'w> {
        if let Some(truths) = self.vocabulary.run_matcher(self, node) {
            truths.iter().for_each(|truth| self.claim(truth, node));
            return Value::unknown();
        }
        match assertion.check {
            Check::Fail => {
                self.fail(node);
                // A check that merely reports lets the test go on, as on the path where it holds.
                self.flow = if self.uncertain > 0 && !assertion.continues { Flow::Throw } else { self.flow };
                Value::unknown()
            }
            Check::Raises | Check::LogsError => self.raises(assertion, node),
            _ => self.compares(assertion, node),
        }
    }

    fn raises(&mut self, assertion: &meaning::Assertion<'w>, node: Node<'w>) -> Value<'w> {
        let is_null = |machine: &mut Self, expected: &Node<'w>| {
            !matches!(expected.kind(), Kind::Call | Kind::Function) && machine.evaluate(*expected).is_null()
        };
        let expects_nothing = assertion.expected.first().is_some_and(|expected| is_null(self, expected))
            && !self.semantics.null_matches_any_error;
        let polarity = if assertion.negated || expects_nothing { Polarity::Positive } else { Polarity::Negative };
        let Some(subject) = assertion.subject else {
            if node.role() == Role::Statement {
                self.assert(Origins::default(), polarity, node, Reads::Future);
            }
            return if assertion.negated {
                Value::unknown()
            } else {
                Value::from(Data::Expectation(assertion.check)).as_error()
            };
        };
        let given = self.listed_arguments(assertion.arguments.iter().copied());
        let (first_call, tries) = (self.calls.len(), std::mem::take(&mut self.tries));
        let in_callback = std::mem::replace(&mut self.in_callback, true);
        let mut value = self.evaluate(subject);
        if matches!(value.data, Data::Function(_) | Data::Class(_) | Data::AnyMember(_))
            || given.values().next().is_some()
        {
            value = self.call(&value, given, node);
        }
        (self.tries, self.in_callback) = (tries, in_callback);
        if self.flow == Flow::Throw {
            self.flow = Flow::Next;
        }
        for expected in assertion.expected.iter().filter(|it| !it.subtree().any(|part| part.is(Kind::Function))) {
            let expected = self.constant(*expected, |machine| machine.evaluate(*expected));
            self.note_clue(&expected);
        }
        self.expect_failure(first_call, &value, polarity, node);
        let error = self.caught_since(first_call, usize::MAX).traced_to(&value);
        let targets = node.all(Role::Initial).filter_map(|manager| manager.child(Role::Target));
        targets.for_each(|target| self.assign(target, error.clone()));
        if polarity == Polarity::Negative { error } else { value }
    }

    /// The calls from `first_call` on, or else those behind `value`, must or must not raise.
    pub(super) fn expect_failure(&mut self, first_call: usize, value: &Value<'w>, polarity: Polarity, node: Node<'w>) {
        let last = self.calls.len().checked_sub(1).filter(|last| *last >= first_call);
        let origins = last.map_or_else(|| self.origins_of(value), |last| self.origin_at(last));
        self.assert(origins, polarity, node, Reads::Future);
        if let Some((last, assertion)) =
            last.zip(self.assertions.last_mut().filter(|it| self.checking && it.node == node))
        {
            assertion.earlier = first_call..last;
        }
    }

    fn compares(&mut self, assertion: &meaning::Assertion<'w>, node: Node<'w>) -> Value<'w> {
        let expected: Vec<_> = assertion.expected.iter().map(|expected| self.evaluate(*expected)).collect();
        let implicit = self.words.implicit_subject.and_then(|name| self.provider_named(name, &[Access::Name]));
        let mut subject = match (assertion.subject, implicit) {
            (Some(subject), _)
                if matches!(assertion.check, Check::True | Check::False | Check::Truthy)
                    && subject.is(Kind::Operator) =>
            {
                self.condition(subject)
            }
            (Some(subject), _) => self.evaluate(subject),
            (None, Some(position)) => self.provided(position, false, node),
            (None, None) => Value::unknown(),
        };
        let asked = self
            .vocabulary
            .asked_method(self.link, node)
            .filter(|_| self.class_of(&subject).is_some() || matches!(subject.data, Data::Class(_)));
        if let Some((method, arguments)) = asked {
            let given = arguments.into_iter().map(|argument| self.evaluate(argument)).collect::<Vec<_>>();
            let arguments = Arguments::of(given);
            subject = if self.find_member(&subject, &method).is_some() {
                self.call_method(&subject, &method, arguments, node)
            } else {
                // A library may supply the method, as with a model's `valid?`.
                let call = super::LibraryCall {
                    path: "",
                    name: &method,
                    receiver: Some(&subject),
                    arguments: &arguments,
                    node,
                };
                self.vocabulary.call(self, &call).unwrap_or(subject)
            };
        }
        if assertion.check == Check::Effect {
            let first_call = self.calls.len();
            let value = self.call(&subject, Arguments::default(), node);
            // A request that is rejected raises nothing, so a test may show the rejection by the lack of any change.
            let expects_no_change = assertion.negated || expected.iter().any(|amount| amount.integer() == Some(0));
            let has_requested = self.calls.iter().skip(first_call).any(|call| call.request.is_some());
            let polarity = if expects_no_change && has_requested { Polarity::Unclear } else { Polarity::Positive };
            self.expect_failure(first_call, &value, polarity, node);
            return subject;
        }
        // A mock that stands in the place of `console.error` or `process.exit` is known by that name alone.
        let mocked = assertion.subject.filter(|_| assertion.check == Check::Called && subject.signal == Signal::None);
        subject.signal = mocked
            .and_then(Node::name)
            .map_or(subject.signal, |name| super::failures::signal_of_call(self.words, name));
        let of_outcome = self.claimed_of_outcome(assertion, node, &subject, expected.first());
        let truth = of_outcome.unwrap_or_else(|| self.claimed(assertion.check, &subject, &expected));
        if truth.signal == Signal::Failed(true) {
            self.clues.borrow_mut().extend(if let Check::Status(status) = assertion.check {
                status.map(Clue::Status)
            } else {
                None
            });
            expected.iter().for_each(|expected| self.note_clue(expected));
        }
        let mut truth = if assertion.negated { Self::negation(&truth) } else { truth };
        // A stored result may well be that of a failure.
        if assertion.reads_title && truth.signal == Signal::None {
            truth.signal = Signal::Unclear;
        }
        truth.origins = self.origins_behind(&subject);
        if truth.origins.is_empty() {
            expected.iter().for_each(|expected| truth.origins.add(&self.origins_behind(expected)));
        }
        let reads = if assertion.check == Check::Called { Reads::Mock } else { self.reads(&truth, node) };
        self.assert_truth(&truth, node, reads);
        subject
    }

    /// The origins of a value and of what it directly holds.
    fn origins_behind(&self, value: &Value<'w>) -> Origins {
        let mut origins = self.origins_of(value);
        match &value.data {
            Data::List(list) => {
                list.items.borrow().iter().take(MAX_ORIGINS).for_each(|item| origins.add(&item.origins))
            }
            Data::Object(object) if origins.is_empty() => {
                object.fields.borrow().iter().take(MAX_ORIGINS).for_each(|(_, field)| origins.add(&field.origins))
            }
            _ => {}
        }
        origins
    }

    /// What a matcher without a check of its own claims of an error, a status or an exit code.
    fn claimed_of_outcome(
        &self,
        assertion: &meaning::Assertion<'w>,
        node: Node<'w>,
        subject: &Value<'w>,
        expected: Option<&Value<'w>>,
    ) -> Option<Value<'w>> {
        (assertion.check == Check::Other && matches!(subject.signal, Signal::Error | Signal::Status | Signal::Exit))
            .then_some(())?;
        let is_absence = |part: Node<'w>| part.name().is_some_and(|name| self.words.absence_matchers.contains(&name));
        match (assertion.relation, expected.filter(|it| it.number().is_some())) {
            (Some(Relation::Operator(operator @ ("<" | "<=" | ">" | ">="))), Some(limit)) => {
                Some(self.ordering(operator, subject, limit))
            }
            (Some(Relation::Size(_)), Some(size)) => Some(self.equality(subject, size)),
            _ => [node].into_iter().chain(node.argument(0)).any(is_absence).then(|| Value::unknown().as_failure(false)),
        }
    }

    /// The truth value that a check claims, of which only the signal matters.
    fn claimed(&mut self, check: Check, subject: &Value<'w>, expected: &[Value<'w>]) -> Value<'w> {
        let failure = |failed: bool| Value::unknown().as_failure(failed);
        let first = expected.first();
        match (check, first) {
            (Check::Equal | Check::Identical, Some(expected)) => self.equal_or_matching(subject, expected),
            (Check::Null, _) => self.is_null(subject),
            (Check::True | Check::Truthy, _) => self.truth(subject),
            (Check::Other, None) if subject.tells_of_failure() => self.truth(subject),
            (Check::False, _) => Self::negation(&self.truth(subject)),
            (Check::Empty, _) if subject.signal == Signal::Error => failure(false),
            (Check::NotANumber, _) => failure(true),
            (Check::IsError, Some(expected))
                if matches!(expected.data, Data::Unknown(_)) && expected.origins.is_empty() && self.uncertain == 0 =>
            {
                Value { signal: Signal::Unclear, ..Value::unknown() }
            }
            (Check::IsError, expected) => failure(!expected.is_some_and(Value::is_null)),
            (Check::Status(Some(status)), _) => failure(status >= FIRST_ERROR_STATUS),
            (Check::Status(None), Some(Value { data: Data::Symbol(name), .. }))
                if let Some(status) = (self.words.status_named)(name) =>
            {
                failure(status >= FIRST_ERROR_STATUS)
            }
            (Check::Status(None), Some(expected)) => self.equality(&Value::unknown().as_status(), expected),
            (Check::Called, _)
                if subject.signal == Signal::Error || expected.iter().any(|it| self.names_failure(it)) =>
            {
                failure(true)
            }
            (Check::Called, Some(expected)) if matches!(subject.signal, Signal::Status | Signal::Exit) => {
                self.equality(subject, expected)
            }
            (Check::InstanceOf, Some(expected)) if super::failures::is_error_type(self.link, expected) => failure(true),
            (Check::Other | Check::InstanceOf, _) if subject.signal == Signal::Error => {
                failure(!first.is_some_and(|expected| {
                    expected.is_null() || expected.number() == Some(0.0) && check != Check::Other
                }))
            }
            // `has_property("status", 422)` expects a record with that field.
            (Check::Other, Some(name))
                if expected.len() == 2
                    && name
                        .string()
                        .is_some_and(|name| self.names_failure(&Value::record([(name, expected[1].clone())]))) =>
            {
                failure(true)
            }
            (Check::Other, Some(expected)) if subject.signal == Signal::Status || self.names_failure(expected) => {
                self.equal_or_matching(subject, expected)
            }
            _ => Value::unknown(),
        }
    }

    fn equal_or_matching(&mut self, subject: &Value<'w>, expected: &Value<'w>) -> Value<'w> {
        if self.names_failure(expected) { Value::unknown().as_failure(true) } else { self.equality(subject, expected) }
    }

    /// Whether an expected value spells out a failure: an error, NaN, `[:error, …]`, `{ ok: false }`.
    fn names_failure(&self, expected: &Value<'w>) -> bool {
        // A matcher may wrap it: `any(Error)`, `containing({ status: 404 })`.
        let wrapped = expected
            .library()
            .and_then(|matcher| matcher.argument(0))
            .filter(|inner| !matches!(inner.data, Data::Symbol(_)));
        expected.string().is_some_and(|text| self.words.failure_texts.contains(&text))
            || [expected].into_iter().chain(wrapped).any(|value| super::failures::spells_failure(self.link, value))
    }

    /// Records that `truth` must hold.
    pub fn claim(&mut self, truth: &Value<'w>, node: Node<'w>) {
        self.assert_truth(truth, node, self.reads(truth, node));
    }

    /// Says that the calls which gave `outcome` are evidence for the input of this name, and for no other.
    pub fn check_only(&mut self, outcome: &Value<'w>, input: &str) {
        for position in self.positions_of(&outcome.origins) {
            self.calls.get_mut(position).into_iter().for_each(|call| call.only_input = Some(input.to_owned()));
        }
    }

    fn assert_truth(&mut self, truth: &Value<'w>, node: Node<'w>, reads: Reads) {
        self.assert(self.origins_of(truth), polarity_of(truth), node, reads);
        if let Some(assertion) = self.assertions.last_mut().filter(|last| self.checking && last.node == node) {
            assertion.expects_success = truth.signal == Signal::Failed(false);
        }
    }

    /// A check that is already known to hold reads nothing, unless other code can write one of its variables.
    fn reads(&self, truth: &Value<'w>, check: Node<'w>) -> Reads {
        let home = check.enclosing(Kind::Function);
        let is_own = |name: Node<'w>| {
            name.binding().and_then(Node::writer).is_none_or(|writer| match writer.kind() {
                Kind::Assign => name.occurrences().all(|used| used.enclosing(Kind::Function) == home),
                kind => kind != Kind::Parameter,
            })
        };
        let is_closed = || check.subtree().all(|node| !node.is(Kind::Name) || is_own(node) && self.is_plain(node));
        if matches!(truth.data, Data::Boolean(true)) && is_closed() { Reads::Nothing } else { Reads::State }
    }

    /// Whether a name holds no object whose parts could have changed.
    fn is_plain(&self, name: Node<'w>) -> bool {
        let is_reached_into =
            name.role() == Role::Object && !name.parent().is_some_and(|member| member.role() == Role::Callee);
        !is_reached_into
            && name
                .binding()
                .and_then(|binding| self.variable(binding))
                .is_none_or(|value| name.is_receiver() || value.address().is_none())
    }

    /// The test fails if it gets here, so it claims that the way here is not taken.
    pub(super) fn fail(&mut self, node: Node<'w>) {
        if let Some(&(first_call, _)) = self.tries.last().filter(|(_, path_length)| *path_length == self.path.len()) {
            return self.expect_failure(first_call, &Value::unknown(), Polarity::Negative, node);
        }
        let start = self.stack.last().map_or(0, |activation| activation.path_start);
        // A helper that only fails is reached under its caller's condition.
        let start = if self.path.len() > start { start } else { 0 };
        let conditions = self.path[start.min(self.path.len())..].iter().rev().map(|assumption| &assumption.condition);
        let traced = conditions.clone().find(|condition| !condition.origins.is_empty());
        let Some(innermost) = traced.or(conditions.clone().next()) else { return };
        let mut claimed = Self::negation(innermost);
        // Under `if expects_error`, where that is not known, the direction is not known either.
        let is_unread = |condition: &Value<'w>| condition.origins.is_empty() && condition.signal == Signal::Unclear;
        if conditions.clone().any(is_unread) {
            claimed.signal = Signal::Unclear;
        }
        if !(self.in_callback && node.is(Kind::Throw)) {
            self.claim(&claimed, node);
        }
    }

    /// In `if error { if wanted { return } … }` the test foresees the error, and the checks that it
    /// leaves out may be what fails without it.
    pub(super) fn note_tolerated_error(&mut self, exit: Node<'w>) {
        let is_alone = exit.size() == 1 && exit.parent().is_some_and(|block| block.size() == 2);
        let own_condition = exit.enclosing(Kind::Branch).and_then(|branch| branch.child(Role::Condition));
        let Some(failed) = self.path.last().filter(|last| is_alone && Some(last.node) != own_condition) else { return };
        if failed.condition.signal == Signal::Failed(true) && !failed.condition.origins.is_empty() {
            self.assert(failed.condition.origins.clone(), Polarity::Unclear, exit, Reads::State);
        }
    }

    fn assert(&mut self, origins: Origins, polarity: Polarity, node: Node<'w>, reads: Reads) {
        if self.checking && !self.discounts.void.contains(&node.id()) {
            let polarity = if self.discounts.unforced.contains(&node.id()) { Polarity::Unclear } else { polarity };
            let calls = self.positions_of(&origins);
            self.assertions.push(Assertion {
                calls,
                earlier: 0..0,
                polarity,
                node,
                run: self.run,
                calls_before: self.calls.len(),
                clues: self.clues.take(),
                expects_success: false,
                claims: self.claims(node),
                reads,
            });
        }
    }
}

fn polarity_of(truth: &Value<'_>) -> Polarity {
    match truth.signal {
        Signal::Failed(true) => Polarity::Negative,
        Signal::Unclear => Polarity::Unclear,
        _ => Polarity::Positive,
    }
}
