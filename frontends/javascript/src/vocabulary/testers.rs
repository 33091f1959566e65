//! The tools that make a web request for a test, and give it to a handler.

use testaudit_analysis::evaluate::{Arguments, LibraryCall, Machine, Value};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role};

use super::web::{body_in, is_handler, parts_of, url_of};
use crate::nodes::{constant, external_path, option};

const ROUTE_TESTER: &str = "next-test-api-route-handler";
const WORKER_FETCH: &str = "cloudflare:test.SELF.fetch";

/// Which route `testApiHandler` serves is not worked out.
pub(super) fn call<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    if call.path == WORKER_FETCH {
        return request_to_worker(machine, call);
    }
    match call.path.strip_prefix(ROUTE_TESTER)? {
        ".testApiHandler" => {
            let fetch = machine.library(&format!("{ROUTE_TESTER}.fetch"), call.node);
            let given = Arguments::of([Value::record([("fetch", fetch)])]);
            Some(machine.call(&call.argument(0)?.field("test")?, given, call.node))
        }
        ".fetch" => Some(machine.request(&Value::unknown(), &Value::unknown())),
        _ => None,
    }
}

fn request_to_worker<'w>(machine: &mut Machine<'_, 'w>, call: &LibraryCall<'_, 'w>) -> Option<Value<'w>> {
    let (worker, target) = (imported_worker(machine.link(), call.node)?, call.argument(0)?);
    let (url, options) = parts_of(target).unwrap_or((target, call.argument(1)));
    let response = machine.request_handled_by(worker, &url_of(url));
    body_in(options).iter().for_each(|body| machine.add_to_request(&response, body));
    Some(response)
}

/// In a probe, a request to a worker may run it with any values.
pub(super) fn release_worker<'w>(machine: &mut Machine<'_, 'w>, call: Node<'w>) {
    let (link, callee) = (machine.link(), call.child(Role::Callee).filter(|callee| callee.text() == "fetch"));
    let is_for_a_worker = callee.and_then(|callee| external_path(link, callee)).is_some_and(|it| it == WORKER_FETCH);
    if let Some(worker) = is_for_a_worker.then(|| imported_worker(link, call)).flatten() {
        let worker = machine.function_value(worker, None);
        machine.release(&[worker]);
    }
}

/// The `fetch` of a Cloudflare worker that the file of `site` imports.
fn imported_worker<'w>(link: &Link<'w>, site: Node<'w>) -> Option<Node<'w>> {
    let imports = site.module().root().statements().filter(|statement| statement.is(Kind::Import));
    let worker = |import: Node<'w>| link.follow_definition(link.member(&link.resolve(import), "default")).node();
    let mut handlers = imports.filter_map(worker).filter_map(|worker| option(constant(link, worker), "fetch"));
    handlers.find(|handler| handler.is(Kind::Function) && is_handler(link, *handler))
}
