//! A test's call of a tool by its name, which the probe follows into the tool's function.

use testaudit_ir::{Kind, Node, Role};

use super::Event;

use crate::calls::tools;
use crate::evaluate::{Arguments, Data, Machine, Value};

impl<'w> Machine<'_, 'w> {
    /// Whether the trace took this call for that of a tool. The probe then follows it with its own values and mocks.
    pub(super) fn leads_to_a_tool(&mut self, site: Node<'w>) -> bool {
        let is_tool = |(_, handler): &(usize, Node<'w>)| {
            tools::asks_for_a_tool(self.link, site) || tools::is_tool(self.link, *handler)
        };
        let served = self.traced_handler(site).filter(is_tool);
        self.probe.found.served.extend(served);
        served.is_some()
    }

    /// The request that the trace saw at this pass through a call, and its handler.
    fn traced_handler(&self, site: Node<'w>) -> Option<(usize, Node<'w>)> {
        let earlier = self.probe.found.acts.get(&site).copied().unwrap_or_default();
        let (position, endpoint, _) = self.probe.requests.get(&site)?.get(earlier)?;
        Some((*position, self.handler_of(&self.endpoints()[*endpoint])?))
    }

    pub(super) fn call_tool(&mut self, call: Node<'w>) -> Option<Value<'w>> {
        tools::asks_for_a_tool(self.link, call).then_some(())?;
        let client =
            call.receiver().filter(|it| !it.is(Kind::Super)).map(|client| self.evaluate(client)).unwrap_or_default();
        let (given, method) = (self.arguments(call), call.name()?);
        let (name, values) = (given.values().next().cloned().unwrap_or_default(), given.values().nth(1).cloned());
        if self.is_mock(&client) || self.find_member(&client, method).is_some() {
            return Some(self.call_method(&client, method, given, call));
        }
        let called = match self.traced_handler(call) {
            Some((_, tool)) => vec![tool],
            None => tools::named(self.link, call, name.string()),
        };
        if name.string().is_none() {
            called
                .into_iter()
                .for_each(|function| self.act(call, |it| it.note(Event::Enters { function, caller: it.probe.caller })));
            self.take_risk();
            return Some(Value::unknown());
        }
        // Several servers may have a tool of that name, and only one of them runs.
        let runs = if called.len() == 1 { Data::Boolean(true).into() } else { Value::unknown() };
        for tool in called {
            let (function, arguments) = (self.function_value(tool, None), keywords_for(tool, values.as_ref()));
            self.maybe(&runs, call, |machine| {
                machine.act(call, |it| it.attempt_with(|it| it.call(&function, arguments, tool))).value
            });
        }
        self.take_risk();
        Some(Value::unknown())
    }
}

/// The server supplies each required parameter that the call does not.
fn keywords_for<'w>(tool: Node<'w>, values: Option<&Value<'w>>) -> Arguments<'w> {
    let is_whole = values.is_none_or(|it| matches!(&it.data, Data::Object(record) if !record.open.get()));
    let keyword = |parameter: Node<'w>| {
        let name = parameter.name()?;
        let is_left_out = is_whole && parameter.child(Role::Value).is_some_and(|it| it.kind().is_literal());
        let value = values.and_then(|values| values.field(name)).or((!is_left_out).then(Value::unknown))?;
        Some((name.into(), value))
    };
    Arguments { keywords: tool.all(Role::Parameter).filter_map(keyword).collect(), ..Arguments::default() }
}
