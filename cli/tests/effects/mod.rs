//! The effects of small functions. A comment on a function's first line lists all its writes and escapes.

use std::collections::BTreeSet;

use testaudit_analysis::effects::{self, Access, Action, Flow, Root, Step};
use testaudit_ir::limits::Limits;
use testaudit_ir::link::{Frontend, InMemory, Link, Workspace};
use testaudit_ir::{Kind, Node, Role};

const MARK: &str = "does:";

/// As `update cache.*`. The words of the function's file stand for their hashes.
fn spelt<'w>(link: &Link<'w>, function: Node<'w>, access: &Access) -> String {
    let word = |step: &Step| {
        let mut words = function.module().root().subtree().map(|node| node.text().trim_start_matches('@'));
        words.find(|word| Step::named(word) == *step).unwrap_or(if *step == Step::ANY { "*" } else { "?" })
    };
    let root = match access.path.root {
        Root::Parameter(position) => function.all(Role::Parameter).nth(position).and_then(Node::name).unwrap().into(),
        Root::Receiver => "this".to_owned(),
        Root::Library(name) | Root::Free(name) => word(&name).to_owned(),
        Root::Variable(_) => access.description(link).replace('`', ""),
        Root::Resource(resource) => format!("{resource:?}"),
        other => format!("{other:?}"),
    };
    let action = if access.action.escapes() { "escape".to_owned() } else { format!("{:?}", access.action) };
    let path: Vec<_> = [root.as_str()].into_iter().chain(access.path.steps().iter().map(word)).collect();
    format!("{} {}", action.to_lowercase(), path.join("."))
}

fn changes<'a, 'w>(link: &Link<'w>, function: Node<'w>, accesses: impl Iterator<Item = &'a Access>) -> String {
    let changes = accesses.filter(|access| access.action != Action::Read);
    Vec::from_iter(changes.map(|access| spelt(link, function, access)).collect::<BTreeSet<_>>()).join(", ")
}

fn check(frontend: &dyn Frontend, path: &str, text: &str) {
    let source = InMemory::new([(path, text)]);
    let workspace = Workspace::new(&source, frontend);
    let link = workspace.link();
    let root = link.module(path).unwrap().root();
    let mut wrong = Vec::new();
    for (line, expected) in text.lines().zip(1..).filter_map(|(text, line)| Some((line, text.split_once(MARK)?.1))) {
        let is_there =
            |node: &Node<'_>| node.is(Kind::Function) && node.child(Role::Name).is_some_and(|it| it.line() == line);
        let function = root.subtree().find(is_there).expect("a function is named on the line");
        let found = changes(&link, function, effects::of(&link, function).accesses());
        if found != expected.trim() {
            wrong.push(format!("{}: {found}", function.name().unwrap()));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[cfg(feature = "javascript")]
const SCRIPT: &str = "
    import { send } from 'mail'
    import memoize from 'lodash.memoize'
    const cache = new Map(), LIMITS = { low: 1, tags: ['a'] }, NAME = 'x'
    let count = 0, last
    const slow = memoize((key) => key)
    const next = (() => { let n = 0; return () => ++n })()
    function reads(cart) { return cart.items.filter((it) => it.price > LIMITS.low).length } // does:
    function local() { const list = []; list.push(1); return list } // does:
    function alias(cart) { const { items } = cart; const all = items; all.push(1) } // does: update cart.items.*
    function element(carts) { for (const cart of carts) cart.total = 0 } // does: replace carts.*.total
    function callback(carts) { carts.forEach((cart) => { cart.total += 1 }) } // does: update carts.*.total
    function named(carts) { carts.forEach(alias) } // does: update carts.*.items.*
    function wrapped(cart) { alias({ items: cart.lines }) } // does: update cart.lines.*
    function copied(cart) { const copy = { ...cart }; copy.total = 0 } // does:
    function shallow(cart) { const copy = [...cart]; copy[0].total = 0 } // does: replace cart.*.total
    function itemsOf(cart) { return cart.items } // does:
    function throughResult(cart) { itemsOf(cart).pop() } // does: update cart.items.*
    class Till { constructor(cart) { this.cart = cart; this.n = 0 } ring() { this.n++ } empty() { delete this.cart.items } }
    function leavesCart(cart) { new Till(cart).ring() } // does:
    function emptiesCart(cart) { const till = new Till(cart); till.empty() } // does: remove cart.items
    function module(key) { count += 1; last = key; cache.set('a', 1) } // does: replace cache.a, replace last, update count
    function library(cart) { send({ cart }, NAME, LIMITS.low, LIMITS.tags) } // does: escape LIMITS.tags, escape cart
    function world() { process.env.TZ = 'UTC'; return Math.random() } // does: replace Environment.TZ, update Random
    function remembered(key) { return slow(1) } // does: escape slow, update slow
    function even(tree) { return odd(tree.left) } // does: update count
    function odd(tree) { count++; return even(tree.right) } // does: update count
";

#[cfg(feature = "javascript")]
#[test]
fn javascript_follows_aliases_callbacks_results_and_objects() {
    check(&testaudit_javascript::JavaScript, "shop.js", SCRIPT);
}

#[cfg(feature = "javascript")]
#[test]
fn a_lower_limit_only_turns_a_write_into_an_escape_or_a_partial_list() {
    let source = InMemory::new([("shop.js", SCRIPT)]);
    let changed = |limits: Limits| {
        let workspace = Workspace::new(&source, &testaudit_javascript::JavaScript).with_limits(limits);
        let link = workspace.link();
        let functions = link.module("shop.js").unwrap().root().subtree().filter(|node| node.is(Kind::Function));
        let roots = |effects: std::sync::Arc<effects::Effects>| {
            let changes = effects.accesses().filter(|access| access.action != Action::Read);
            (!effects.is_partial).then(|| changes.map(|access| access.path.root).collect::<Vec<_>>())
        };
        functions.map(|function| roots(effects::of(&link, function))).collect::<Vec<_>>()
    };
    let usual = changed(Limits::default());
    for position in 0..Limits::default().each_mut().len() {
        for bound in [1, 2] {
            let mut limits = Limits::default();
            let (name, lowered) = limits.each_mut().swap_remove(position);
            if name == "resolution_depth" {
                continue;
            }
            *lowered = bound;
            for (usual, lowered) in usual.iter().zip(changed(limits)) {
                let is_kept = |root: &Root| {
                    !matches!(root, Root::Parameter(_)) || lowered.as_ref().is_none_or(|roots| roots.contains(root))
                };
                assert!(usual.iter().flatten().all(is_kept), "{name} = {bound} loses a change");
            }
        }
    }
}

#[cfg(feature = "javascript")]
#[test]
fn a_statement_has_the_accesses_of_the_locals_that_it_reaches() {
    let text = "function f() { const a = [], b = [], held = { a }; held.a.push(1); b.length; }";
    let source = InMemory::new([("f.js", text)]);
    let workspace = Workspace::new(&source, &testaudit_javascript::JavaScript);
    let link = workspace.link();
    let function = link.module("f.js").unwrap().root().statements().next().unwrap();
    let (flow, statements) = (Flow::of(&link, function), function.statements().collect::<Vec<_>>());
    let of = |statement| changes(&link, function, flow.accesses_in(&link, statement).iter());
    assert_eq!(of(statements[statements.len() - 2]), "update a.*, update held.a.*");
    assert_eq!(of(statements[statements.len() - 1]), "");
}

#[cfg(feature = "python")]
#[test]
fn python_knows_keywords_defaults_decorators_and_files() {
    let text = "
import functools, os, random
from os import environ
SEEN = []
def remember(function):
    known = {}
    def wrapper(key):
        known[key] = function(key)
        return known[key]
    return wrapper
def reads(cart):  # does:
    return sorted(item.price for item in cart.items), dict(cart.prices), len(SEEN)
def add(item, to=[]):  # does: update to.*
    to.append(1)
def by_keyword(cart):  # does: update cart.items.*, update to.*
    add(to=cart.items, item=1)
def extends(items):  # does: update items.*
    items += [1]
def deletes(cart):  # does: remove cart.a
    del cart['a']
@functools.lru_cache(maxsize=None)
def cached(key):  # does: update cached.*
    return 1
@remember
def own_cache(key):  # does: update own_cache.*
    return 1
def world(name):  # does: remove Environment.TZ, replace Files.log, replace Random
    environ.pop('TZ')
    random.seed(1)
    open('log', 'w')
class Spy:
    calls = []
    def note(self):  # does: update calls.*, update this.calls.*
        self.calls.append(1)
    @classmethod
    def count(cls):  # does: update Spy.total
        cls.total += 1
";
    check(&testaudit_python::Python, "shop.py", text);
}

#[cfg(feature = "go")]
#[test]
fn go_tells_pointers_from_copies() {
    let text = "package shop
        import (\"encoding/json\"; \"sync\")
        type Cart struct { total int; items []int; mu sync.Mutex }
        var once sync.Once
        var limit = 3
        func ByValue(cart Cart) { cart.total = 1 } // does:
        func SharedSlice(cart Cart) { cart.items[0] = 1 } // does: replace cart.items.*
        func (cart *Cart) Clear() { cart.mu.Lock(); cart.total = 0 } // does: replace this.total
        func Clears(cart *Cart) { cart.Clear() } // does: replace cart.total
        func Load() { once.Do(func() {}) } // does: update once.*
        func Decode(data string) { json.Unmarshal([]byte(data), &limit) } // does: escape limit
        func Receive(queue chan int) int { return <-queue } // does: update queue.*
    ";
    check(&testaudit_go::Go, "shop.go", text);
}

#[cfg(feature = "java")]
#[test]
fn java_knows_fields_by_their_bare_names_and_immutable_types() {
    let text = "import java.math.BigDecimal; import java.util.*;
        class Cart {
          static final BigDecimal FEE = BigDecimal.ONE;
          static final Map<String, String> KNOWN = new HashMap<>();
          static int made;
          final List<String> items = new ArrayList<>();
          Cart() { made++; } // does: update made
          void add(String item) { items.add(item); } // does: update this.items.*
          void twice(String item) { add(item); this.add(item); } // does: update this.items.*
          BigDecimal total(BigDecimal net) { return FEE.add(net); } // does:
          static void fresh() { new Cart().add(KNOWN.get(\"a\")); } // does: update made
          static void copy(int[] from, int[] to) { System.arraycopy(from, 0, to, 0, 1); } // does: update to.*
          static void learn() { KNOWN.put(\"a\", \"b\"); } // does: replace KNOWN.a
        }";
    check(&testaudit_java::Java, "Cart.java", text);
}

#[cfg(feature = "ruby")]
#[test]
fn ruby_knows_memoised_fields_blocks_and_strings() {
    let text = "class Cart
          attr_reader :items
          def self.rates # does: update Cart.rates
            @rates ||= {}
          end
          def add # does: update this.items.*
            items << 1
          end
          def shout(names) # does: update names.*.*
            names.each(&:upcase!)
          end
          def total(lines) # does:
            lines.map { |line| line[:price] }.sum
          end
          def zone # does: replace Environment.TZ
            ENV['TZ'] = 'UTC'
          end
        end";
    check(&testaudit_ruby::Ruby, "cart.rb", text);
}
