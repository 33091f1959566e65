//! Runs one test symbolically to see where one number goes. It gives up, with `None`, wherever the
//! number might matter in a way that it cannot follow.

use rustc_hash::FxHashMap;
use testaudit_ir::link::Link;
use testaudit_ir::meaning::Meaning;
use testaudit_ir::suite::{Context, Phase, TestRun};
use testaudit_ir::{Flags, Kind, Node, Role};

use super::value::{Object, Value};
use crate::comparison::{checks, state};

const MOST_STEPS: u32 = 2_000;
/// The receiver of the test and of its hooks.
pub(super) const TEST: Value<'static> = Value::Object(0);

pub(super) struct Machine<'m, 'w> {
    pub link: &'m Link<'w>,
    pub run: &'m TestRun<'w>,
    input: Node<'w>,
    pub variables: FxHashMap<Node<'w>, Value<'w>>,
    pub objects: Vec<Object<'w>>,
    pub receiver: Value<'w>,
    pub returned: Option<Value<'w>>,
    product: Option<Node<'w>>,
    steps: u32,
}

/// The product in which `input` meets zero, if no check of the test depends on it otherwise.
pub(super) fn product_that_absorbs<'w>(link: &Link<'w>, run: &TestRun<'w>, input: Node<'w>) -> Option<Node<'w>> {
    let objects = vec![Object { class: run.class, ..Object::default() }];
    let mut machine = Machine {
        link,
        run,
        input,
        variables: FxHashMap::default(),
        objects,
        receiver: TEST,
        returned: None,
        product: None,
        steps: 0,
    };
    if let Some(class) = run.class {
        machine.initialise_fields(class, TEST)?;
    }
    for context in run.full_context() {
        match context {
            Context::Hook { code, phase: Phase::Before, .. } if code.is(Kind::Function) => drop(machine.inject(*code)?),
            Context::Hook { phase: Phase::After, code, .. }
                if code.subtree().any(|node| checks::check_of(link, node).is_some()) =>
            {
                return None;
            }
            _ => {}
        }
    }
    machine.inject(run.function?)?;
    machine.product
}

impl<'w> Machine<'_, 'w> {
    pub fn evaluate(&mut self, node: Node<'w>) -> Option<Value<'w>> {
        self.steps = Some(self.steps + 1).filter(|steps| *steps < MOST_STEPS)?;
        if let Some(Meaning::Assertion(assertion)) = self.link.meaning(node).as_deref() {
            let operands = assertion.subject.into_iter().chain(assertion.expected.iter().copied());
            return checks::only_checks(self.link, node)
                .then_some(assertion.subject?)
                .and_then(|_| self.check(operands));
        }
        let part = |role| node.child(role);
        Some(match node.kind() {
            Kind::Integer | Kind::Float => {
                Value::Number { value: node.text().parse().ok()?, varies: node == self.input }
            }
            Kind::Boolean => Value::constant(f64::from(node.text() == "true")),
            Kind::Text
            | Kind::Symbol
            | Kind::Null
            | Kind::Pattern
            | Kind::Doc
            | Kind::Token
            | Kind::Import
            | Kind::Class => Value::Steady,
            Kind::This => self.receiver,
            Kind::Function => Value::Function(node),
            Kind::Name => self.name(node)?,
            Kind::Member | Kind::Index => self.member(node)?,
            Kind::Operator => self.operator(node)?,
            Kind::Assign => self.assign(node)?,
            Kind::Call | Kind::Construct => self.call(node)?,
            Kind::Collection if node.tag() == "comprehension" => self.evaluate(part(Role::Element)?)?,
            Kind::Collection | Kind::Record => self.build(node, None)?,
            Kind::Block => self.block(node)?,
            Kind::Branch => self.branch(node)?,
            Kind::Loop => self.repeat(node)?,
            Kind::Assert => self.check(part(Role::Condition).into_iter())?,
            Kind::Return | Kind::Yield => {
                self.returned = Some(part(Role::Value).map_or(Some(Value::Steady), |value| self.evaluate(value))?);
                Value::Steady
            }
            Kind::Template => Value::unknown(self.any_varies(node.children())?),
            _ => return None,
        })
    }

    fn check(&mut self, operands: impl Iterator<Item = Node<'w>>) -> Option<Value<'w>> {
        (!self.any_varies(operands)?).then_some(Value::Steady)
    }

    fn any_varies(&mut self, mut nodes: impl Iterator<Item = Node<'w>>) -> Option<bool> {
        nodes.try_fold(false, |varies, node| self.evaluate(node).map(|value| varies || self.holds_input(value)))
    }

    /// Whether a value, or any object that it may lead to, depends on the input.
    pub fn holds_input(&self, value: Value<'w>) -> bool {
        let (mut pending, mut seen) = (vec![value], Vec::new());
        while let Some(value) = pending.pop() {
            match value {
                Value::Object(object) if !seen.contains(&object) => {
                    seen.push(object);
                    pending.extend(
                        self.objects[object].fields.values().chain(self.objects[object].items.iter().flatten()),
                    );
                }
                _ if value.varies() => return true,
                _ => {}
            }
        }
        false
    }

    fn block(&mut self, block: Node<'w>) -> Option<Value<'w>> {
        let mut last = Value::Steady;
        for statement in block.statements() {
            if self.returned.is_none() {
                last = self.evaluate(statement)?;
            }
        }
        Some(last)
    }

    fn branch(&mut self, branch: Node<'w>) -> Option<Value<'w>> {
        if let Some(initial) = branch.child(Role::Initial) {
            self.evaluate(initial)?;
        }
        if checks::only_checks(self.link, branch) {
            return self.check(branch.all(Role::Condition));
        }
        let condition = self.evaluate(branch.child(Role::Condition)?)?;
        let rejects =
            branch.child(Role::Then).is_some_and(|arm| arm.statements().any(|statement| statement.is(Kind::Throw)));
        // A test that passes gets past every guard.
        let is_taken = !rejects && condition.number().filter(|value| *value == 0.0 || !condition.varies())? != 0.0;
        if condition.varies() && branch.child(Role::Else).is_some() && !rejects {
            return None;
        }
        branch
            .child(if is_taken { Role::Then } else { Role::Else })
            .map_or(Some(Value::Steady), |arm| self.evaluate(arm))
    }

    fn repeat(&mut self, repetition: Node<'w>) -> Option<Value<'w>> {
        let source = self.evaluate(repetition.child(Role::Value)?)?;
        let target = repetition.child(Role::Target)?;
        let target = if repetition.tag() == "pairs" { target.all(Role::Element).last()? } else { target };
        let mut results = Vec::new();
        for item in self.items(source)? {
            self.store(target, item)?;
            results.push(self.evaluate(repetition.child(Role::Body)?)?);
        }
        Some(self.list(results))
    }

    /// The elements of a list; one that was never set has none.
    pub fn items(&self, list: Value<'w>) -> Option<Vec<Value<'w>>> {
        if let Value::Object(list) = list {
            self.objects[list].items.clone()
        } else {
            list.is_pinned_at_zero().then(Vec::new)
        }
    }

    pub fn list(&mut self, items: Vec<Value<'w>>) -> Value<'w> {
        self.allocate(Object { items: Some(items), ..Object::default() })
    }

    fn operator(&mut self, node: Node<'w>) -> Option<Value<'w>> {
        let mut operands = node.all(Role::Operand);
        let first = self.evaluate(operands.next()?)?;
        let Some(second) = operands.next() else {
            return Some(match node.text() {
                "-" => Value::ZERO.combine("-", first),
                "!" => Value::ZERO.combine("==", first),
                "as" | "await" | "&" | "*" | "!!" => first,
                "++" | "--" => return None,
                _ => Value::unknown(first.varies()),
            });
        };
        let second = self.evaluate(second).filter(|_| operands.next().is_none())?;
        Some(self.apply(node, first, second))
    }

    fn apply(&mut self, node: Node<'w>, left: Value<'w>, right: Value<'w>) -> Value<'w> {
        let is_zero = match node.text() {
            "*" => left.is_pinned_at_zero() || right.is_pinned_at_zero(),
            "/" | "//" => left.is_pinned_at_zero(),
            _ => false,
        };
        if is_zero && (left.varies() || right.varies()) {
            self.product.get_or_insert(node);
        }
        if is_zero { Value::ZERO } else { left.combine(node.text(), right) }
    }

    fn assign(&mut self, assign: Node<'w>) -> Option<Value<'w>> {
        let target = assign.child(Role::Target)?;
        let mut value = match assign.child(Role::Value) {
            Some(value) => self.evaluate(value)?,
            None => self.zero_of(assign.child(Role::Type)),
        };
        if !assign.text().is_empty() {
            let old = self.evaluate(target)?;
            value = self.apply(assign, old, value);
        }
        self.store(target, value).map(|()| value)
    }

    /// What a declaration with no value holds.
    fn zero_of(&mut self, stated: Option<Node<'w>>) -> Value<'w> {
        match stated.map(|stated| self.link.type_definition(stated).class()) {
            Some(Some(class)) => self.allocate(Object { class: Some(class), is_zeroed: true, ..Object::default() }),
            Some(None) => Value::ZERO,
            None => Value::Steady,
        }
    }

    pub fn allocate(&mut self, object: Object<'w>) -> Value<'w> {
        self.objects.push(object);
        Value::Object(self.objects.len() - 1)
    }

    pub fn store(&mut self, target: Node<'w>, value: Value<'w>) -> Option<()> {
        let owner = match (target.kind(), target.binding()) {
            (Kind::Name, Some(binding)) if !state::is_field(binding) => {
                self.variables.insert(binding, value);
                return Some(());
            }
            (Kind::Name, _) => self.receiver,
            (Kind::Member, _) => self.evaluate(target.child(Role::Object)?)?,
            (Kind::Collection, _) => {
                let Value::Object(list) = value else { return None };
                let items = self.objects[list].items.clone()?;
                return target.all(Role::Element).zip(items).try_for_each(|(part, item)| self.store(part, item));
            }
            (Kind::Record, _) => {
                return target.all(Role::Element).try_for_each(|entry| {
                    let (pattern, field) = (entry.child(Role::Value)?, self.field(value, entry.name()?));
                    match (pattern.child(Role::Target), field) {
                        (Some(name), Some(field)) => self.store(name, field),
                        (Some(_), None) => self.assign(pattern).map(drop),
                        (None, field) => self.store(pattern, field.unwrap_or_default()),
                    }
                });
            }
            _ => return None,
        };
        let Value::Object(object) = owner else { return None };
        self.objects[object].fields.insert(target.text(), value);
        Some(())
    }

    fn name(&mut self, name: Node<'w>) -> Option<Value<'w>> {
        if name.is_receiver() {
            return Some(self.receiver);
        }
        match name.binding() {
            Some(binding) if state::is_field(binding) => {
                Some(self.field(self.receiver, name.text()).unwrap_or_default())
            }
            Some(binding) if self.variables.contains_key(&binding) => self.variables.get(&binding).copied(),
            Some(_) => self.constant(name),
            None => match self.provider(name.text()) {
                Some(provider) => self.provide(provider),
                None if self.has_member(self.receiver, name.text()) => self.read(self.receiver, name),
                None => self.constant(name),
            },
        }
    }

    fn constant(&mut self, name: Node<'w>) -> Option<Value<'w>> {
        let value = self.link.value_of(name);
        if value.kind().is_literal() || value.is(Kind::Function) { self.evaluate(value) } else { Some(Value::Steady) }
    }

    fn member(&mut self, member: Node<'w>) -> Option<Value<'w>> {
        match self.evaluate(member.child(Role::Object)?)? {
            owner @ Value::Object(_) if member.is(Kind::Member) => self.read(owner, member),
            owner if self.holds_input(owner) || self.any_varies(member.all(Role::Argument))? => Some(Value::Varying),
            _ => self.constant(member),
        }
    }

    fn read(&mut self, owner: Value<'w>, member: Node<'w>) -> Option<Value<'w>> {
        match (self.field(owner, member.text()), self.method(owner, member)) {
            (Some(field), None) => Some(field),
            (_, Some(getter)) if getter.has(Flags::GETTER) || getter.has(Flags::RETURNS_LAST) => {
                self.enter(getter, owner, Vec::new())
            }
            _ => Some(Value::unknown(self.holds_input(owner))),
        }
    }

    pub fn field(&self, owner: Value<'w>, name: &str) -> Option<Value<'w>> {
        let Value::Object(object) = owner else { return None };
        let object = &self.objects[object];
        let length = object
            .items
            .as_ref()
            .filter(|_| matches!(name, "length" | "size"))
            .map(|items| Value::constant(items.len() as f64));
        object.fields.get(name).copied().or(length).or(object.is_zeroed.then_some(Value::ZERO))
    }
}
