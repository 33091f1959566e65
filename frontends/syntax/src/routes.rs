//! The full paths of routes, where a router is mounted under a router under an application.
//!
//! A frontend only recognises which router a route is registered on, and what mounts each router.

use std::collections::{BTreeMap, VecDeque};

use rustc_hash::{FxHashMap, FxHashSet};
use testaudit_analysis::evaluate::{EndpointKind, HOLE, Machine, Value};
use testaudit_ir::Node;
use testaudit_ir::link::Link;

/// An application, router or group of routes, as one expression sees it.
#[derive(Clone)]
pub struct Router<'w> {
    /// What tells it from other routers: the expression that makes it, or the parameter that receives it.
    pub origin: Node<'w>,
    /// What it puts before each path that is registered on it.
    pub prefix: String,
}

/// One place where a router is attached to another.
#[derive(Clone)]
pub struct Mount<'w> {
    pub call: Node<'w>,
    pub parent: Router<'w>,
    pub prefix: String,
    /// Whether `prefix` stands in place of the mounted router's own prefix, and not before it.
    pub replaces_own_prefix: bool,
}

/// One path at which a route is served.
#[derive(Clone)]
pub struct Served<'w> {
    pub path: String,
    /// Each router and mounting call on the way out, from the route's own router to the application.
    pub through: Vec<Node<'w>>,
}

impl<'w> Router<'w> {
    pub fn new(origin: Node<'w>) -> Self {
        Router { origin, prefix: String::new() }
    }
}

impl<'w> Mount<'w> {
    pub fn new(call: Node<'w>, parent: Router<'w>, prefix: String) -> Self {
        Mount { call, parent, prefix, replaces_own_prefix: false }
    }
}

/// The routers of one project. `F` gives the mounts of the router with a given origin.
pub struct Routers<'w, F> {
    mounts_of: F,
    max_mounts: usize,
    prefixes: FxHashMap<(Node<'w>, String), Vec<Served<'w>>>,
}

impl<'w, F: Fn(Node<'w>) -> Vec<Mount<'w>>> Routers<'w, F> {
    pub fn new(link: &Link<'w>, mounts_of: F) -> Self {
        Routers { mounts_of, max_mounts: link.limits().mounts_per_router, prefixes: FxHashMap::default() }
    }

    /// Each different path at which a route that is registered on `router` is served, in sorted order.
    pub fn served(&mut self, router: &Router<'w>, path: &str) -> Vec<Served<'w>> {
        let key = (router.origin, router.prefix.clone());
        let prefixes = self.prefixes.entry(key).or_insert_with(|| prefixes(router, &self.mounts_of, self.max_mounts));
        prefixes.iter().map(|prefix| Served { path: join(&prefix.path, path), ..prefix.clone() }).collect()
    }
}

/// Sends a test's request. If some route has more mounts than were followed, the request may be for any route.
pub fn send<'w>(machine: &mut Machine<'_, 'w>, method: &Value<'w>, url: &Value<'w>) -> Value<'w> {
    send_among(machine, method, url, &[])
}

/// Like [`send`], to an application that serves the `mounted` endpoints at the paths beside them.
pub fn send_among<'w>(
    machine: &mut Machine<'_, 'w>,
    method: &Value<'w>,
    url: &Value<'w>,
    mounted: &[(usize, String)],
) -> Value<'w> {
    let is_unknown = |kind: &EndpointKind| matches!(kind, EndpointKind::Route { path, .. } if path.contains(HOLE));
    let has_unknown_path = machine.endpoints().iter().any(|endpoint| is_unknown(&endpoint.kind));
    machine.request_among(method, &if has_unknown_path { Value::unknown() } else { url.clone() }, mounted)
}

/// A way from a router out to `outermost`, which may be mounted in turn.
struct Way<'w> {
    outermost: Router<'w>,
    /// The path below the prefix of `outermost`, and the routers and calls that lie inside it.
    inner: Served<'w>,
}

/// The prefixes of a router. Past `max_mounts` it has one, which is unknown.
fn prefixes<'w>(
    router: &Router<'w>,
    mounts_of: &impl Fn(Node<'w>) -> Vec<Mount<'w>>,
    max_mounts: usize,
) -> Vec<Served<'w>> {
    let start = Way { outermost: router.clone(), inner: Served { path: String::new(), through: Vec::new() } };
    let (mut pending, mut seen) = (VecDeque::from([start]), FxHashSet::default());
    let (mut complete, mut circular) = (BTreeMap::new(), BTreeMap::new());
    while let Some(way) = pending.pop_front() {
        let mut mounts = mounts_of(way.outermost.origin);
        mounts.retain(|mount| mount.parent.origin != way.outermost.origin);
        let ends = if mounts.is_empty() { &mut complete } else { &mut circular };
        mounts.retain(|mount| !way.inner.through.contains(&mount.parent.origin));
        if mounts.is_empty() {
            let served = way.served();
            ends.entry(served.path.clone()).or_insert(served);
        }
        let longer = mounts.into_iter().map(|mount| way.through(mount));
        pending.extend(longer.filter(|way| seen.insert(way.key())));
        if seen.len() > max_mounts {
            return vec![Served { path: format!("/{HOLE}"), through: vec![router.origin] }];
        }
    }
    // A way that ends in a cycle reaches no application, so it counts only where no other way does.
    if complete.is_empty() { circular } else { complete }.into_values().collect()
}

impl<'w> Way<'w> {
    fn served(&self) -> Served<'w> {
        let through = [&self.inner.through[..], &[self.outermost.origin]].concat();
        Served { path: join(&self.outermost.prefix, &self.inner.path), through }
    }

    fn through(&self, mount: Mount<'w>) -> Way<'w> {
        let Served { path, mut through } = self.served();
        through.push(mount.call);
        let path = join(&mount.prefix, if mount.replaces_own_prefix { &self.inner.path } else { &path });
        Way { outermost: mount.parent, inner: Served { path, through } }
    }

    /// Two ways with the same key lead on to the same paths.
    fn key(&self) -> (Node<'w>, String, String) {
        (self.outermost.origin, self.outermost.prefix.clone(), self.inner.path.clone())
    }
}

/// It keeps a final slash, which some frameworks tell from none.
fn join(outer: &str, inner: &str) -> String {
    match inner {
        "" => outer.to_owned(),
        _ => format!("{}/{}", outer.trim_end_matches('/'), inner.trim_start_matches('/')),
    }
}

#[cfg(test)]
mod tests {
    use testaudit_ir::{Draft, FileId, Ir, Kind, Module, Role, Span};

    use super::*;

    /// The prefixes of router 0, under mounts that are given as (child, prefix, parent).
    fn solve(mounts: &[(usize, &str, usize)], max_mounts: usize) -> Vec<String> {
        let leaf = |kind| Draft::new(kind, Span { start: 0, end: 0 });
        let root = leaf(Kind::Module).children(Role::Statement, (0..64).map(|_| leaf(Kind::Call)));
        let module = Module::new(FileId(0), String::new(), Ir::new(root, "", Vec::new()));
        let routers: Vec<_> = module.root().children().collect();
        let mounts_of = |origin| {
            let own = mounts.iter().filter(|(child, ..)| routers[*child] == origin);
            own.map(|&(_, prefix, parent)| Mount::new(module.root(), Router::new(routers[parent]), prefix.to_owned()))
                .collect()
        };
        prefixes(&Router::new(routers[0]), &mounts_of, max_mounts).into_iter().map(|served| served.path).collect()
    }

    #[test]
    fn every_mount_gives_a_prefix() {
        assert_eq!(solve(&[], 9), [""]);
        assert_eq!(solve(&[(0, "/a", 1), (1, "/v2/", 2), (1, "/v1", 2), (0, "/a", 3)], 9), ["/a", "/v1/a", "/v2/a"]);
    }

    #[test]
    fn a_cycle_is_not_followed() {
        assert_eq!(solve(&[(0, "/self", 0)], 9), [""]);
        assert_eq!(solve(&[(0, "/a", 1), (1, "/b", 0), (0, "/api", 2)], 9), ["/api"]);
        assert_eq!(solve(&[(0, "/a", 1), (1, "/b", 0), (1, "/api", 2)], 9), ["/api/a"]);
        assert_eq!(solve(&[(0, "/a", 1), (1, "/b", 0)], 9), ["/a"]);
    }

    #[test]
    fn equal_ways_are_followed_once() {
        let ladder: Vec<_> = (0..60).flat_map(|router| [(router, "", router + 1); 2]).collect();
        assert_eq!(solve(&ladder, 60), [""]);
    }

    #[test]
    fn past_the_limit_the_prefix_is_unknown() {
        let mounts = [(0, "/a", 1), (0, "/b", 1)];
        assert_eq!(solve(&mounts, 2), ["/a", "/b"]);
        assert_eq!(solve(&mounts, 1), [format!("/{HOLE}")]);
    }
}
