//! The call graph, on small projects. From the function `start`, every call of `hit` must be reached and none of `miss`.

use testaudit_analysis::calls::{self, Horizon, Moment, Reachable, Registrations};
use testaudit_ir::limits::Limits;
use testaudit_ir::link::{Frontend, InMemory, Link, Workspace};
use testaudit_ir::{Kind, Node, Role};

fn with_link(
    frontend: &dyn Frontend,
    files: &[(&str, &str)],
    limits: Limits,
    check: impl for<'w> Fn(&Link<'w>, &[Node<'w>]),
) {
    let source = InMemory::new(files.iter().copied());
    let workspace = Workspace::new(&source, frontend).with_limits(limits);
    let link = workspace.link();
    let modules = files.iter().filter_map(|(path, _)| link.module(path));
    check(&link, &modules.flat_map(|module| module.root().subtree()).collect::<Vec<_>>());
}

fn named<'w>(nodes: &[Node<'w>], kind: Kind, name: &str) -> Node<'w> {
    *nodes.iter().find(|node| node.is(kind) && node.name() == Some(name)).expect("the project has it")
}

fn check_reach(frontend: &dyn Frontend, files: &[(&str, &str)]) {
    with_link(frontend, files, Limits::default(), |link, nodes| {
        let start = named(nodes, Kind::Function, "start");
        let loaded = Registrations::of(link, &calls::imported_modules(link, [start.module()]));
        let reached: Vec<_> =
            Reachable::from(link, &[(start, Moment::Now)], &loaded, Horizon::NONE).at(Moment::Now).collect();
        let is_wrong = |marker: &&Node<'_>| {
            let is_reached = marker.enclosing(Kind::Function).is_some_and(|function| reached.contains(&function));
            marker.is(Kind::Call) && marker.name() == Some(if is_reached { "miss" } else { "hit" })
        };
        let wrong: Vec<_> = nodes.iter().filter(is_wrong).map(|it| format!("{}:{}", it.path(), it.line())).collect();
        assert_eq!(wrong, [""; 0]);
    });
}

#[cfg(feature = "javascript")]
#[test]
fn typescript_reaches_overrides_callbacks_getters_and_registries() {
    let main = "import { Shape, make, run, counter, tools } from './shapes'
        import './plugins'
        export function start(unknown) {
          const shape: Shape = make()
          shape.area(); shape.size = shape.label; `${shape}`
          run('x'); counter(); tools.first.call(null); unknown.sighted();
          [1].map(later)
        }
        function later() { hit() }
        function never() { miss() }";
    let shapes = "import { Square } from './square'
        export class Shape {
          area() { miss() }
          get label() { return hit() }
          set size(value) { hit() }
          toString() { return hit() }
          unused() { miss() }
        }
        class Other { sighted() { hit() } }
        export function make() { return new Square() }
        const handlers = {}
        export function register(name, handler) { handlers[name] = handler }
        export function run(name) { handlers[name]() }
        function factory() { miss(); return () => hit() }
        export const counter = factory()
        export const tools = { first() { hit() } }";
    let square = "import { Shape } from './shapes'
        export class Square extends Shape { side = () => hit(); constructor() { super(); hit() } area() { hit() } }
        export class Circle extends Shape { constructor() { super(); miss() } }";
    let plugins = "import { register } from './shapes'\nregister('x', () => hit())\nsetTimeout(() => miss())";
    let files = [("main.ts", main), ("shapes.ts", shapes), ("square.ts", square), ("plugins.ts", plugins)];
    check_reach(&testaudit_javascript::JavaScript, &files);
}

#[cfg(feature = "python")]
#[test]
fn python_reaches_fixtures_decorators_operators_and_reflection() {
    let test = "import pytest
from shop import Cart, total, dispatch

@pytest.fixture
def cart():
    return Cart()

def start(name):
    own = Cart()
    own + 1
    own.store.save()
    getattr(own, 'picked')()
    total()
    dispatch(name)

def test_add(cart):
    cart.add(1, note='x')
";
    let shop = "HANDLERS = {}
def handles(name):
    def register(function):
        HANDLERS[name] = function
        return function
    return register
@handles('a')
def handler(): hit()
def dispatch(name): HANDLERS[name]()
def logged(function):
    miss()
    def wrapper(): hit()
    return wrapper
@logged
def total(): hit()
class Store:
    def save(self): hit()
    def load(self): miss()
class Wishlist:
    def add(self, count): miss()
    def save(self): miss()
class Cart:
    def __init__(self): self.store = Store()
    def __add__(self, other): hit()
    def picked(self): hit()
    def add(self, count, *rest, note=None): miss()
";
    let files = [("test_shop.py", test), ("shop.py", shop)];
    check_reach(&testaudit_python::Python, &files);
    with_link(&testaudit_python::Python, &files, Limits::default(), |link, nodes| {
        let call = named(nodes, Kind::Call, "add");
        let callees = calls::callees(link, call);
        let owners: Vec<_> = callees.functions.iter().map(|method| method.owner()?.name()).collect();
        assert_eq!((owners, callees.is_unknown, callees.may_be_library), (vec![Some("Cart")], false, false));
        let parameter = |argument| calls::parameter_for(link, callees.functions[0], call, argument)?.name();
        let arguments = call.receiver().into_iter().chain(call.all(Role::Argument));
        assert_eq!(arguments.map(parameter).collect::<Vec<_>>(), [Some("self"), Some("count"), Some("note")]);
    });
    with_link(&testaudit_python::Python, &files, Limits { trace_depth: 1, ..Limits::default() }, |link, nodes| {
        let callees = calls::callees(link, named(nodes, Kind::Call, "add"));
        assert_eq!((callees.functions.len(), callees.traced, callees.is_unknown), (2, 0, true));
    });
    with_link(&testaudit_python::Python, &files, Limits { reachable_code: 2, ..Limits::default() }, |link, nodes| {
        assert!(
            Reachable::from(
                link,
                &[(named(nodes, Kind::Function, "start"), Moment::Now)],
                &Registrations::default(),
                Horizon::NONE
            )
            .is_partial
        );
    });
}

#[cfg(feature = "go")]
#[test]
fn go_reaches_interfaces_several_results_and_what_init_registers() {
    let main = "package shop
        import \"example.com/shop/disk\"
        type Store interface { Save() }
        var hooks []func()
        func init() { miss(); hooks = append(hooks, func() { hit() }) }
        func start() {
            cart, _ := NewCart(disk.Open())
            cart.Add()
            new(Note).Print()
            hooks[0]()
        }
        type Cart struct { store Store }
        func NewCart(store Store) (*Cart, error) { return &Cart{store: store}, nil }
        func (c *Cart) Add() { c.store.Save() }
        func (c *Cart) String() string { return hit() }
        func (c *Cart) Drop() { miss() }
        type Note struct{}
        func (n Note) Print() { hit() }
        func (n Note) Add() { miss() }";
    let disk =
        "package disk\ntype file struct{}\nfunc Open() *file { return &file{} }\nfunc (f *file) Save() { hit() }";
    check_reach(&testaudit_go::Go, &[("go.mod", "module example.com/shop"), ("shop.go", main), ("disk/disk.go", disk)]);
}

#[cfg(feature = "java")]
#[test]
fn java_reaches_the_right_overload_and_implementations_out_of_sight() {
    let main = "class Main {
          Store store;
          java.util.List<String> names;
          void start() { new Cart(1).add(\"a\"); store.save(); names.size(); names.forEach(Cart::print); }
        }";
    let cart = "class Cart extends Base {
          static { miss(); }
          Cart() { miss(); }
          Cart(int size) { hit(); }
          void add(String name) { hit(); step(); }
          void add(int count) { miss(); }
          void step() { hit(); }
          static void print(String name) { hit(); }
        }";
    let files = [
        ("Main.java", main),
        ("Cart.java", cart),
        ("Base.java", "class Base { Base() { hit(); } void step() { miss(); } }"),
        ("Store.java", "interface Store { void save(); }"),
        ("Disk.java", "class Disk implements Store { public void save() { hit(); } }"),
        ("Diary.java", "class Diary { Store store; void save() { miss(); } }"),
    ];
    check_reach(&testaudit_java::Java, &files);
}

#[cfg(feature = "ruby")]
#[test]
fn ruby_reaches_bare_calls_sent_messages_and_missing_methods() {
    let shop = "class Base
          def total; hit(); end
        end
        class Cart < Base
          def self.build; new; end
          def self.total; miss(); end
          def initialize; @lines = Lines.new; end
          def total; super; tax; @lines << 1; send(:secret); @lines.ghost; end
          def tax; hit(); end
          def secret; hit(); end
          def unused; miss(); end
        end
        class Lines
          def <<(line); hit(); end
          def method_missing(name); hit(); end
        end
        def start; Cart.build.total; end";
    check_reach(&testaudit_ruby::Ruby, &[("lib/shop.rb", shop)]);
}
