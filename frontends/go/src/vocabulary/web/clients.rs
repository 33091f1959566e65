//! Inside a test: the clients whose requests are not read. Any route may get any values from them.

use testaudit_analysis::evaluate::{Arguments, Data, LibraryCall, Machine, Value};

use super::requests::is_request;
use super::{library_type, router_library, wiring};
use crate::dot_imports::GOMEGA;
use crate::typing::TESTIFY;

/// A library that is given the application, or the address of a server around it.
pub(super) fn note_library<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) {
    // Only the standard library has no domain in its import paths.
    let has_domain = call.path.split_once('/').is_some_and(|(first, _)| first.contains('.'));
    let is_known = router_library(call.path).is_some() || [TESTIFY, GOMEGA].iter().any(|it| call.path.starts_with(it));
    let leads_there = |given: &Value<'w>| is_its_router(machine, given) || is_its_address(machine, given);
    // Fiber's `Handler` gives a function that takes the requests of fasthttp.
    let is_unwrapped =
        || call.name == "Handler" && call.argument(0).is_none() && call.receiver.is_some_and(leads_there);
    if has_domain && !is_known && call.arguments.values().any(leads_there) || is_unwrapped() {
        let response = machine.request(&Value::unknown(), &Value::unknown());
        // Such a client has checks of its own, which may expect any failure.
        machine.claim(&Value::derived([&response]).as_failure(true), call.node);
    }
}

/// The project's own client, which is given that address alone or among its settings.
pub(super) fn note_production_call<'w>(machine: &mut Machine<'_, 'w>, arguments: &Arguments<'w>) {
    let holds_it = |given: &Value<'w>| {
        is_its_address(machine, given) || given.fields().iter().any(|(_, field)| is_its_address(machine, field))
    };
    // A request that a handler is given is read.
    if wiring::has_servers(machine) && arguments.values().filter(|given| !is_request(given)).any(holds_it) {
        machine.request(&Value::unknown(), &Value::unknown());
    }
}

/// A server whose handlers the test writes stands for another system, and not for the application.
fn is_its_address<'w>(machine: &Machine<'_, 'w>, value: &Value<'w>) -> bool {
    wiring::server_at(machine, value).is_some_and(|handler| match &handler.data {
        Data::Function(_) => wiring::production_function(machine, &handler).is_some(),
        _ if is_its_router(machine, &handler) => true,
        _ => machine.class_of(&handler).is_some_and(|class| !machine.link().is_test_code(class)),
    })
}

/// Whether a value is a router that production code has made or serves on.
fn is_its_router<'w>(machine: &Machine<'_, 'w>, value: &Value<'w>) -> bool {
    match value.library() {
        Some(own) => router_library(&own.path).is_some() && wiring::has_production_routes(machine),
        None if matches!(value.data, Data::Function(_)) || machine.class_of(value).is_some() => false,
        None => library_type(machine.link(), value.declared)
            .is_some_and(|path| router_library(&path).is_some() || path == "net/http.Handler"),
    }
}
