//! Finds the routes of Express, Hono, Fastify and routers like them, with the prefixes that they are
//! mounted under.
//!
//! A route is one endpoint, however often it is mounted. A test may mount its router anywhere, so the paths that a
//! request can meet depend on the test that sends it.

mod declarations;
pub(super) mod files;
mod instances;
mod routers;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use testaudit_analysis::evaluate::{Endpoint, EndpointKind, HOLE, Machine, Value};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, NodeId};
use testaudit_syntax::http::route_path;
use testaudit_syntax::routes::{Mount, Router, Routers, Served};

use self::instances::Callers;

/// The routes of a project's production code, in the order of its first endpoints, and all that mounts them.
struct Table {
    routes: Vec<Route>,
    /// By the origin of the router that they mount.
    mounts: FxHashMap<NodeId, Vec<Attachment>>,
}

struct Route {
    router: (NodeId, String),
    path: String,
    method: String,
    declaration: NodeId,
    handlers: Vec<NodeId>,
}

/// A [`Mount`] that outlives its link.
struct Attachment {
    call: NodeId,
    parent: (NodeId, String),
    prefix: String,
    maker: Maker,
}

#[derive(PartialEq)]
enum Maker {
    Production,
    TestHelper,
    TestFile(String),
}

/// Endpoints by their positions, each with a path at which an application serves it.
type Paths = Vec<(usize, String)>;

/// A route is named by its first prefix. Those that tests give it count only where production code gives it none.
pub(super) fn find(link: &Link<'_>, project: &str) -> Vec<Endpoint> {
    let table = Table::of(link, project);
    let is_production = |maker: &Maker| *maker == Maker::Production;
    let mut routers = Routers::new(link, |origin| table.mounts(link, origin, [&is_production, &|_| true]));
    let endpoint = |route: &Route| {
        let first = route.router(link).and_then(|router| routers.served(&router, &route.path).into_iter().next());
        let path = route_path(&[first.as_ref().map_or(&route.path, |served| &served.path)]);
        Endpoint {
            kind: EndpointKind::Route { method: route.method.clone(), path },
            declaration: route.declaration,
            nodes: route.handlers.clone(),
        }
    };
    table.routes.iter().map(endpoint).collect()
}

/// Sends a test's request to `app`, which is the expression for the application, if the client shows one.
pub(super) fn send<'w>(
    machine: &mut Machine<'_, 'w>,
    app: Option<Node<'w>>,
    method: &Value<'w>,
    url: &Value<'w>,
) -> Value<'w> {
    let (link, project, file) = (machine.link(), machine.project(), machine.test_file().unwrap_or_default());
    let origin = app.and_then(|app| routers::router(link, app)).map(|router| router.origin);
    let app = origin.map(Node::id);
    let paths = link.shared(("paths of routes", &project, file, app), |link| {
        let table = Table::of(link, &project);
        let of_app = app.map(|app| table.paths(link, file, Some(app))).unwrap_or_default();
        [of_app, table.paths(link, file, None)].concat()
    });
    let is_the_tests_own = origin.is_some_and(|origin| !origin.is(Kind::Parameter) && link.is_test_code(origin));
    if is_the_tests_own && is_only_for_the_real_application(machine, url, &paths) {
        return Value::unknown();
    }
    // Past the limit on mounts, the request may be for any route.
    let url = if paths.iter().any(|(_, path)| path.contains(HOLE)) { &Value::unknown() } else { url };
    machine.request_among(method, url, &paths)
}

/// A test may mount a router in a way that is not seen. But an application that it builds has none of the routes which
/// stand directly on the real one, such as a page for all other paths.
fn is_only_for_the_real_application<'w>(machine: &Machine<'_, 'w>, url: &Value<'w>, mounted: &Paths) -> bool {
    let Some(path) = url.string().filter(|url| url.starts_with('/')).and_then(|url| url.split(['?', '#']).next())
    else {
        return false;
    };
    let fits = |pattern: &str| pattern.contains(HOLE) || machine.path_values(pattern, path).is_some();
    if mounted.iter().any(|(_, pattern)| fits(pattern)) {
        return false;
    }
    let (link, endpoints) = (machine.link(), machine.endpoints());
    let table = Table::of(link, &machine.project());
    let stands_on_it = |route: &Route, served: &str| {
        served == route_path(&[&route.path]) && link.node(route.router.0).and_then(Node::name) != Some("Router")
    };
    let mut fitting = endpoints.iter().enumerate().filter_map(|(at, it)| Some((at, it.path().filter(|it| fits(it))?)));
    fitting.clone().next().is_some()
        && fitting.all(|(at, served)| table.routes.get(at).is_some_and(|route| stands_on_it(route, served)))
}

impl Table {
    fn of(link: &Link<'_>, project: &str) -> Arc<Table> {
        link.shared(project, |link| {
            let calls: Vec<_> = super::endpoint_nodes(link, project).filter(|node| node.is(Kind::Call)).collect();
            let callers = Callers::new(link, &calls);
            let of_production = calls.iter().filter(|call| !link.is_test_code(**call));
            let declared: Vec<_> = of_production.flat_map(|&call| declarations::routes(&callers, call)).collect();
            let mut mounts = FxHashMap::<_, Vec<_>>::default();
            for (child, mount) in routers::mounts(&callers, &calls, declared.iter().map(|route| route.router.origin)) {
                mounts.entry(child.id()).or_default().push(Attachment::new(link, mount));
            }
            let is_production = |route: &declarations::Route<'_>| !link.is_test_code(route.declaration);
            Table { routes: declared.into_iter().filter(is_production).map(Route::new).collect(), mounts }
        })
    }

    /// The mounts of a router that the first of `makers` makes, or else the second.
    fn mounts<'w>(&self, link: &Link<'w>, origin: Node<'w>, makers: [&dyn Fn(&Maker) -> bool; 2]) -> Vec<Mount<'w>> {
        let all = self.mounts.get(&origin.id()).into_iter().flatten();
        let made =
            makers.map(|fits| all.clone().filter(|it| fits(&it.maker)).filter_map(|it| it.mount(link)).collect());
        made.into_iter().find(|mounts: &Vec<_>| !mounts.is_empty()).unwrap_or_default()
    }

    /// The paths that the tests of `file` can meet in the router `app`. Without one, those in any router that may differ
    /// from the routes' own. Those that tests mount come first.
    fn paths(&self, link: &Link<'_>, file: &str, app: Option<NodeId>) -> Paths {
        let is_own = |maker: &Maker| matches!(maker, Maker::TestFile(own) if own == file);
        let is_shared = |maker: &Maker| !matches!(maker, Maker::TestFile(_));
        let mut routers = Routers::new(link, |origin| match Some(origin.id()) == app {
            true => Vec::new(),
            false if app.is_some() => self.mounts(link, origin, [&|it| is_own(it) || is_shared(it), &|_| false]),
            false => self.mounts(link, origin, [&is_own, &is_shared]),
        });
        let is_of_tests = |served: &Served<'_>| served.through.iter().any(|node| link.is_test_code(*node));
        let mut all: Vec<(usize, Served<'_>)> = Vec::new();
        for (position, route) in self.routes.iter().enumerate() {
            let served = route.router(link).map(|router| routers.served(&router, &route.path)).unwrap_or_default();
            let is_the_only_one = served.len() == 1;
            let is_wanted = |served: &Served<'_>| match app {
                Some(app) => served.through.last().is_some_and(|outermost| outermost.id() == app),
                None => !is_the_only_one || is_of_tests(served) || served.path.contains(HOLE),
            };
            all.extend(served.into_iter().filter(is_wanted).map(|served| (position, served)));
        }
        all.sort_by_cached_key(|(_, served)| !is_of_tests(served));
        all.into_iter().map(|(position, served)| (position, route_path(&[&served.path]))).collect()
    }
}

impl Route {
    fn new(route: declarations::Route<'_>) -> Route {
        Route {
            router: (route.router.origin.id(), route.router.prefix),
            path: route.path,
            method: route.method,
            declaration: route.declaration.id(),
            handlers: route.handlers.into_iter().map(Node::id).collect(),
        }
    }

    fn router<'w>(&self, link: &Link<'w>) -> Option<Router<'w>> {
        Some(Router { origin: link.node(self.router.0)?, prefix: self.router.1.clone() })
    }
}

impl Attachment {
    fn new<'w>(link: &Link<'w>, mount: Mount<'w>) -> Attachment {
        let file = mount.call.path();
        let maker = match link.is_test_code(mount.call) {
            false => Maker::Production,
            true if link.frontend().is_test_file(link, file) => Maker::TestFile(file.to_owned()),
            true => Maker::TestHelper,
        };
        let parent = (mount.parent.origin.id(), mount.parent.prefix);
        Attachment { call: mount.call.id(), parent, prefix: mount.prefix, maker }
    }

    fn mount<'w>(&self, link: &Link<'w>) -> Option<Mount<'w>> {
        let parent = Router { origin: link.node(self.parent.0)?, prefix: self.parent.1.clone() };
        Some(Mount::new(link.node(self.call)?, parent, self.prefix.clone()))
    }
}
