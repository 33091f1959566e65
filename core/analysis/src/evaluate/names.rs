//! Reading a name: a variable, a provider, a field, or a definition elsewhere.

use std::rc::Rc;

use testaudit_ir::link::Definition;
use testaudit_ir::suite::Access;
use testaudit_ir::{Flags, Kind, Node, Role};

use super::{Arguments, Data, Machine, Reason, Value};

impl<'w> Machine<'_, 'w> {
    pub(super) fn name(&mut self, node: Node<'w>) -> Value<'w> {
        if let Some(binding) = node.binding() {
            if let Some(value) = self.variable(binding) {
                return value;
            }
            return if node.is_receiver() { self.this() } else { self.defined(self.link.resolve(node), node) };
        }
        let is_called = node.role() == Role::Callee;
        if let Some(position) = self.provider_meant_by(node) {
            return self.provided(position, is_called, node);
        }
        let calls_it = self.semantics.calls_bare_names && !is_called && !node.text().starts_with(char::is_uppercase);
        let value = self.own_member(node).unwrap_or_else(|| self.defined(self.link.resolve(node), node));
        match value.data {
            Data::Function(_) | Data::Library(_) if calls_it => self.call(&value, Arguments::default(), node),
            Data::Unknown(_) if calls_it && self.is_probing() => self.call_unknown(&value, Arguments::default(), node),
            Data::Unknown(_) if calls_it && value.origins.is_empty() => {
                self.call_unresolved(node, Arguments::default())
            }
            _ => value,
        }
    }

    /// What the running test provides under this name. Production code does not see it, but for a mixin of the test.
    pub(super) fn provider_meant_by(&self, name: Node<'w>) -> Option<usize> {
        let position = self.provider_named(name.text(), &[Access::Name, Access::Method])?;
        let may_be_mixed_in = !self.is_reading_contract()
            && self.class_of(&self.this()).is_none_or(|class| self.link.is_test_code(class));
        (may_be_mixed_in || self.link.is_test_code(name)).then_some(position)
    }

    /// Where a bare name may mean a member of `this`, that member.
    fn own_member(&mut self, name: Node<'w>) -> Option<Value<'w>> {
        let this = self.semantics.calls_bare_names.then(|| self.this())?;
        let member = self.find_member(&this, name.text()).filter(|member| member.is(Kind::Function))?;
        Some(self.closure(member, Some(this)))
    }

    pub(super) fn variable(&self, binding: Node<'w>) -> Option<Value<'w>> {
        let id = binding.id();
        let in_frame = |frame: usize| self.frames[frame].variables.iter().rfind(|(known, _)| *known == id);
        self.enclosing_frames().find_map(in_frame).map(|(_, value)| value).or_else(|| self.outer.get(&id)).cloned()
    }

    /// The value of a definition; `at` is the name that led to it.
    pub fn defined(&mut self, definition: Definition<'w>, at: Node<'w>) -> Value<'w> {
        match definition {
            Definition::Unknown => Value::unknown(),
            Definition::Namespace(key) => Data::Namespace(key).into(),
            Definition::External(path) => self.library_value(path, None, at),
            Definition::Node(node) => match node.kind() {
                Kind::Class => Data::Class(node).into(),
                Kind::Function => {
                    let this = node.owner().and_then(|owner| self.receiver_for(owner, node));
                    self.closure(node, this)
                }
                Kind::Name => match self.instance_with(node) {
                    Some(this) => self.member(&this, node.text(), at),
                    None => self.outer_variable(node),
                },
                _ => self.constant(node, |machine| machine.evaluate(node)),
            },
        }
    }

    fn receiver_for(&mut self, owner: Node<'w>, method: Node<'w>) -> Option<Value<'w>> {
        let this = self.this();
        let fits = self.class_of(&this).is_some() || matches!(this.data, Data::Class(_));
        Some(if fits && !method.has(Flags::STATIC) { this } else { Data::Class(owner).into() })
    }

    /// For the name of an instance field, the current receiver if it has that field.
    pub(super) fn instance_with(&mut self, field: Node<'w>) -> Option<Value<'w>> {
        let owner = field.owner().filter(|_| !is_static(field))?;
        let this = self.this();
        let Data::Object(object) = &this.data else { return None };
        let class = object.class?;
        (class == owner || self.link.lineage(class).contains(&Definition::Node(owner))).then_some(this)
    }

    /// A variable that no running function holds. Its declaration is evaluated when it is first read.
    pub(super) fn outer_variable(&mut self, binding: Node<'w>) -> Value<'w> {
        if let Some(value) = self.outer.get(&binding.id()) {
            return value.clone();
        }
        let Some(declaration) = binding.writer().filter(|writer| writer.is(Kind::Assign)) else {
            return Value { declared: binding.declared_type(), ..Value::unknown() };
        };
        if self.is_probing() {
            self.note_loaded(binding);
        }
        if declaration.has(Flags::ENUMERATOR) {
            return self.constant(binding, |machine| machine.enumerator(binding, declaration));
        }
        if self.is_probing() && self.is_test_code(binding) {
            return self.lastingly(|machine| machine.outliving_the_row(|it| it.test_variable(binding, declaration)));
        }
        if !self.is_running_test() || !self.is_test_code(binding) {
            return self.constant(binding, |machine| machine.declared_value(binding, declaration));
        }
        self.test_variable(binding, declaration)
    }

    fn test_variable(&mut self, binding: Node<'w>, declaration: Node<'w>) -> Value<'w> {
        // A cycle meets this entry and ends.
        self.outer.insert(binding.id(), Value::unknown());
        let stack = if binding.owner().is_some() { None } else { Some(std::mem::take(&mut self.stack)) };
        let uncertain = std::mem::take(&mut self.uncertain);
        let value = self.declared_value(binding, declaration);
        self.uncertain = uncertain;
        if let Some(stack) = stack {
            self.stack = stack;
        }
        self.outer.insert(binding.id(), value.clone());
        value
    }

    fn enumerator(&mut self, binding: Node<'w>, declaration: Node<'w>) -> Value<'w> {
        let value = self.evaluate_child(declaration, Role::Value);
        let is_scalar = value.number().is_some() || value.string().is_some();
        Data::Enumerator(Rc::new((binding, if is_scalar { value } else { Value::unknown() }))).into()
    }

    /// What a declaration gives to one of its names, as far as later writes leave it true.
    fn declared_value(&mut self, binding: Node<'w>, declaration: Node<'w>) -> Value<'w> {
        let value = if declaration.child(Role::Target) == Some(binding) {
            self.assigned_value(declaration)
        } else {
            let before = self.outer.clone();
            self.evaluate(declaration);
            let value = self.variable(binding).unwrap_or_default();
            if !self.is_running_test() && !self.is_probing() {
                self.outer = before;
            }
            value
        };
        // Code that is given the address of a variable may write it.
        let is_addressed = |name: Node<'w>| {
            name.parent().is_some_and(|it| it.is(Kind::Operator) && it.text() == "&" && it.children().count() == 1)
        };
        let reassigned = binding.writes().nth(1).is_some() && !matches!(value.data, Data::Function(_))
            || super::comparisons::is_constant(&value)
                && !self.is_test_code(binding)
                && binding.occurrences().any(is_addressed);
        let writers =
            binding.occurrences().filter(|name| name.role() == Role::Object).filter_map(|name| name.parent()?.writer());
        let (at_load, later): (Vec<_>, Vec<_>) =
            writers.partition(|it| it.is(Kind::Assign) && it.parent().is_some_and(|it| it.is(Kind::Module)));
        let may_grow = super::collections::length(&value).is_some_and(|length| length == 0 || !later.is_empty());
        let is_filled_later = !self.is_running_test() && !self.is_probing() && value.address().is_some() && may_grow;
        if !is_filled_later && !at_load.is_empty() && !self.is_test_code(binding) {
            self.fill(binding, &value, &at_load);
        }
        if reassigned || is_filled_later { self.blurred(&value) } else { value }
    }

    /// Runs the statements by which a file writes into one of its own variables as it is loaded.
    fn fill(&mut self, binding: Node<'w>, value: &Value<'w>, statements: &[Node<'w>]) {
        self.outer.insert(binding.id(), value.clone());
        statements.iter().for_each(|statement| drop(self.evaluate(*statement)));
        self.outer.remove(&binding.id());
    }

    /// What is still known of a value that other code may have changed: its type.
    pub(super) fn blurred(&mut self, value: &Value<'w>) -> Value<'w> {
        if self.is_probing() {
            self.release([value]);
            return Value { declared: value.declared, ..Value::unknown() };
        }
        let blurred = match &value.data {
            Data::Object(object) if object.nature == super::Nature::Opaque => value.clone(),
            Data::Object(object) => object.class.map_or_else(Value::unknown, Value::instance),
            _ => Value::derived([value]),
        };
        Value { declared: value.declared, ..blurred.traced_to(value) }
    }

    /// Computes a value of production code once for the whole file.
    pub(super) fn constant(&mut self, key: Node<'w>, compute: impl FnOnce(&mut Self) -> Value<'w>) -> Value<'w> {
        let value = self.constants.get(&key.id()).cloned().unwrap_or_else(|| {
            // A cycle meets this entry and ends.
            self.constants.insert(key.id(), Value::unknown());
            let value = self.aside(&super::jobs::ComputeConstant, compute);
            self.constants.insert(key.id(), value.clone());
            value
        });
        if matches!(value.data, Data::Unknown(Reason::Limit)) {
            self.note_limit();
        }
        // It may be a bound, or a schema.
        if self.is_reading_contract() && matches!(value.data, Data::Unknown(Reason::Limit)) {
            return self.cut_off("computing one of its constants takes more than the limit allows");
        }
        value
    }

    /// Evaluates an expression that holds no call. Its size bounds the work, so earlier work takes no steps from it.
    pub(crate) fn evaluate_fixed(&mut self, expression: Node<'w>) -> Value<'w> {
        self.steps_left += 2 * expression.subtree().count();
        self.evaluate(expression)
    }
}

pub(super) fn is_static(field: Node<'_>) -> bool {
    field.has(Flags::STATIC)
        || field.writer().is_some_and(|writer| writer.has(Flags::STATIC) || writer.has(Flags::ENUMERATOR))
}
