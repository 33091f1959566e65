//! The dispatch on a node's kind, and the expressions that build values.

use std::rc::Rc;

use testaudit_ir::{Kind, Node, Role, limits};

use super::machine::Flow;
use super::value::Closure;
use super::{Arguments, Data, Machine, Nature, Value};

impl<'w> Machine<'_, 'w> {
    /// The value of any node, in the current frame. Outside a test or contract it follows
    /// constants, imports and library tables, and records nothing.
    pub fn evaluate(&mut self, node: Node<'w>) -> Value<'w> {
        if self.steps_left == 0 || self.depth >= 2 * limits::MAX_NESTING {
            return self.cut_off("evaluating it takes more steps than the limit allows");
        }
        if node.is(Kind::Function) && self.discounts.idle.contains(&node.id()) {
            return Value::opaque();
        }
        self.steps_left -= 1;
        self.depth += 1;
        let value = self.job.intercept(self, node).unwrap_or_else(|| self.by_kind(node));
        self.depth -= 1;
        // Null has no members and cannot be called, so code that goes on has the other alternative.
        let is_used = matches!(node.role(), Role::Object | Role::Callee) && matches!(value.data, Data::Either(_));
        let is_optional = || node.parent().is_some_and(|user| !user.tag().is_empty());
        let must_be_exact = || self.is_probing() && (value.data.may_be_unknown() || is_optional());
        if is_used && !must_be_exact() { value.without_null() } else { value }
    }

    /// The value of the child with this role; unknown without one.
    pub fn evaluate_child(&mut self, node: Node<'w>, role: Role) -> Value<'w> {
        node.child(role).map_or_else(Value::unknown, |child| self.evaluate(child))
    }

    pub(super) fn by_kind(&mut self, node: Node<'w>) -> Value<'w> {
        match node.kind() {
            Kind::Null if node.tag() == "undefined" => Data::Missing.into(),
            Kind::Null => Data::Null.into(),
            Kind::Boolean => Data::Boolean(node.text() == "true").into(),
            Kind::Integer => node.text().parse().map(Data::Integer).unwrap_or_default().into(),
            Kind::Float => node.text().parse().map(Data::Float).unwrap_or_default().into(),
            Kind::Text => Data::Text(node.text().into()).into(),
            Kind::Symbol => Data::Symbol(node.text().into()).into(),
            Kind::Pattern => Data::Pattern(node).into(),
            Kind::Template => self.template(node),
            Kind::Name => self.name(node),
            Kind::This => self.this(),
            Kind::Super => self.call_super(node, Arguments::default()),
            Kind::Member => self.member_expression(node),
            Kind::Index => self.index_expression(node),
            Kind::Call => self.call_expression(node),
            Kind::Construct => self.construct_expression(node),
            Kind::Operator => self.operator(node),
            Kind::Collection => self.collection(node),
            Kind::Record => self.record_literal(node),
            Kind::Entry | Kind::Spread | Kind::Annotation => self.evaluate_child(node, Role::Value),
            Kind::Function => self.closure(node, None),
            Kind::Class => Data::Class(node).into(),
            Kind::Import if node.role() != Role::Statement => self.defined(self.link.resolve(node), node),
            Kind::Other | Kind::Error => self.generic(node),
            _ => self.statement(node),
        }
    }

    /// A function as a value. It captures the frames that it is written in.
    pub(super) fn closure(&mut self, function: Node<'w>, this: Option<Value<'w>>) -> Value<'w> {
        let frame = self.enclosing_frames().find(|&frame| {
            let around = self.frames[frame].function;
            around != function && around.contains(function)
        });
        Data::Function(Rc::new(Closure { function, frame: self.capture(frame), this, bound: Arguments::default() }))
            .into()
    }

    fn generic(&mut self, node: Node<'w>) -> Value<'w> {
        let mut parts = Vec::new();
        for child in node.children().filter(|child| !child.is(Kind::Token)) {
            if self.flow == Flow::Next {
                parts.push(self.evaluate(child));
            }
        }
        Value::derived(&parts)
    }

    fn template(&mut self, node: Node<'w>) -> Value<'w> {
        let parts: Vec<_> = node.all(Role::Element).map(|part| self.evaluate(part)).collect();
        self.joined(&parts, "")
    }

    fn collection(&mut self, node: Node<'w>) -> Value<'w> {
        if node.tag() == "comprehension" {
            return self.comprehension(node);
        }
        let (mut items, mut open) = (Vec::new(), false);
        for element in node.all(Role::Element) {
            let value = self.evaluate(element);
            match element.is(Kind::Spread).then(|| self.elements(&value)) {
                None => items.push(value),
                Some(Some(spread)) => items.extend(spread),
                Some(None) if value.depends_on_input() => return Value::derived([&value]),
                Some(None) => open = true,
            }
        }
        Value { declared: node.child(Role::Type), ..super::collections::list_of(items, open) }
    }

    fn record_literal(&mut self, node: Node<'w>) -> Value<'w> {
        let record = Value::object(Nature::Record, None, Vec::new(), false);
        let (mut spread_input, mut overrides) = (None, Vec::new());
        for element in node.all(Role::Element) {
            let value = self.evaluate(element);
            match element.kind() {
                Kind::Entry => {
                    let key = self.evaluate_child(element, Role::Key);
                    overrides.extend(spread_input.is_some().then(|| (key.clone(), value.clone())));
                    super::assign::put(&record, key, value);
                }
                Kind::Function => super::assign::put(&record, Value::text(element.name().unwrap_or_default()), value),
                _ if matches!(value.data, Data::Input(_)) => spread_input = Some(value),
                _ => super::collections::update(&record, &value),
            }
        }
        // `{ ...defaults, ...options }` still holds the caller's fields.
        match spread_input {
            Some(input) if overrides.is_empty() => input,
            Some(input) => Value::overlay(input, overrides),
            None => Value { declared: node.child(Role::Type), ..record },
        }
    }
}
