//! Inside a test: the logs that it captures, and its searches for an error in them.

use testaudit_analysis::evaluate::{LibraryCall, Machine, Value};

use crate::meaning::logs::shows_an_error;

pub(super) fn call<'w>(machine: &Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let found = || Value::derived(call.arguments.values().chain(call.receiver));
    match (call.path, call.name) {
        // Each gives a logger, and the object that keeps its entries.
        ("github.com/sirupsen/logrus/hooks/test.NewNullLogger" | "go.uber.org/zap/zaptest/observer.New", _) => {
            Some(Value::list(vec![Value::opaque(), Value::opaque()]))
        }
        ("strings.Contains", _) => shows_an_error(machine.link(), call.node.argument(0)?, call.node.argument(1)?)
            .then(|| found().as_failure(true)),
        (_, "FilterLevelExact") => {
            (call.node.argument(0)?.text() == "ErrorLevel").then(|| Value::opaque().traced_to(&found()).as_error())
        }
        _ => None,
    }
}
