//! Providers: the fixtures, `let` blocks and helper methods that give a running test a value by its name.

use testaudit_ir::suite::{Access, Context, Provider};
use testaudit_ir::{Kind, Node, Role};

use super::machine::Purpose;
use super::runs::unknown_row;
use super::{Arguments, Data, Machine, Value};

pub(super) struct Provided<'l, 'w> {
    pub provider: &'l Provider<'w>,
    value: Option<Value<'w>>,
    is_running: bool,
}

impl<'l, 'w> Provided<'l, 'w> {
    pub(super) fn new(provider: &'l Provider<'w>) -> Self {
        Provided { provider, value: None, is_running: false }
    }
}

impl<'l, 'w> Machine<'l, 'w> {
    pub(super) fn supply(&mut self, parameter: Node<'w>) {
        let Some(target) = parameter.child(Role::Target) else { return };
        if self.bound_by_table.contains(&parameter.id()) || self.bound_by_table.contains(&target.id()) {
            return;
        }
        let wanted = |machine: &mut Self, name: &str| match machine.provider_named(name, &[Access::Parameter]) {
            Some(position) => machine.provided(position, false, parameter),
            None if parameter.child(Role::Value).is_some() => Data::Missing.into(),
            None => machine.library_value(format!("fixture.{name}.Supplied()").into(), None, parameter),
        };
        let value = match target.kind() {
            Kind::Record => Value::record(
                target
                    .all(Role::Element)
                    .filter_map(Node::name)
                    .map(|name| (name, wanted(self, name)))
                    .collect::<Vec<_>>(),
            ),
            _ => wanted(self, target.text()),
        };
        self.assign(parameter, value);
    }

    /// The innermost provider of that name that is not already running.
    pub(super) fn provider_named(&self, name: &str, accesses: &[Access]) -> Option<usize> {
        let fits = |known: &Provided<'l, 'w>| {
            *known.provider.name == *name && accesses.contains(&known.provider.access) && !known.is_running
        };
        self.providers.iter().rposition(fits)
    }

    /// The code of each provider of a name, outermost first.
    pub fn providers_of(&self, name: &str) -> Vec<Node<'w>> {
        self.providers.iter().map(|known| known.provider).filter(|it| *it.name == *name).map(|it| it.code).collect()
    }

    /// What the running test provides under a name, for a library that asks for it in the call at `node`.
    pub fn ask_provider(&mut self, name: &str, node: Node<'w>) -> Option<Value<'w>> {
        let position = self.provider_named(name, &[Access::Name, Access::Method])?;
        let value = self.provided(position, false, node);
        self.site = Some(node);
        Some(value)
    }

    /// Calls a function of the tests' own on the running test's receiver.
    pub fn call_on_test(&mut self, function: Node<'w>, arguments: Arguments<'w>, node: Node<'w>) -> Value<'w> {
        let function = self.closure(function, Some(self.test_receiver()));
        self.call(&function, arguments, node)
    }

    fn test_receiver(&self) -> Value<'w> {
        self.stack.first().and_then(|activation| self.frames[activation.frame].this.clone()).unwrap_or_default()
    }

    /// A provider's value, if the test has asked for it already.
    pub(super) fn value_provided(&self, position: usize) -> Option<Value<'w>> {
        self.providers[position].value.clone()
    }

    /// The provider that the running one overrides.
    pub(super) fn overridden_provider(&self) -> Option<usize> {
        let Purpose::Provider(position) = self.stack.last()?.purpose else { return None };
        self.providers[..position]
            .iter()
            .rposition(|known| known.provider.name == self.providers[position].provider.name)
    }

    pub(super) fn provided(&mut self, position: usize, is_called: bool, node: Node<'w>) -> Value<'w> {
        let provider = self.providers[position].provider;
        let this = self.test_receiver();
        if provider.access == Access::Method {
            let method = self.closure(provider.code, Some(this));
            return if is_called { method } else { self.call(&method, Arguments::default(), node) };
        }
        // One block may stand under two names.
        if let Some(known) = self
            .providers
            .iter()
            .filter(|known| known.provider.code == provider.code)
            .find_map(|known| known.value.clone())
        {
            return known;
        }
        self.providers[position].is_running = true;
        self.bind_own_row(provider);
        let uncertain = std::mem::take(&mut self.uncertain);
        let build = |machine: &mut Self| machine.run_for_test(provider.code, &this, Purpose::Provider(position));
        let value = if self.is_probing() { self.lastingly(build) } else { build(self) };
        self.uncertain = uncertain;
        self.providers[position] = Provided { provider, value: Some(value.clone()), is_running: false };
        value
    }

    fn bind_own_row(&mut self, provider: &Provider<'w>) {
        for context in &provider.context {
            let Context::Table(table) = context else { continue };
            let mut rows = self.rows(table);
            if rows.len() > self.limits.row_combinations {
                rows.splice(self.limits.row_combinations.., [unknown_row(table, &Value::unknown())]);
            }
            self.round.1 = self.round.1.max(rows.len());
            let cells = rows.get(self.round.0 % rows.len().max(1)).cloned().unwrap_or_default();
            for (target, cell) in table.targets.iter().zip(cells) {
                self.bound_by_table.insert(target.id());
                self.assign(*target, cell);
            }
        }
    }
}
