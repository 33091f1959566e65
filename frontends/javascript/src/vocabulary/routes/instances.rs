//! A registration that stands in a helper or a loop is made once for each call of the helper, or each row of the loop.

use rustc_hash::FxHashMap;
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role};
use testaudit_syntax::texts::constant_text;

use crate::nodes::{constant, option, uncast};

/// Bounds the helpers and loops around one registration.
const DEEPEST: usize = 3;

/// The calls in the files that declare routes, by the name of their callee.
pub(super) struct Callers<'l, 'w> {
    pub link: &'l Link<'w>,
    by_name: FxHashMap<&'w str, Vec<Node<'w>>>,
}

/// One run of a registration, with the expression that each parameter or loop variable then stands for.
#[derive(Clone, Default)]
pub(super) struct Instance<'w> {
    /// The outermost call of a helper, or the row. A registration that stands by itself has none.
    pub site: Option<Node<'w>>,
    /// A rest parameter has one entry for each of its arguments.
    values: Vec<(Node<'w>, Node<'w>)>,
}

impl<'l, 'w> Callers<'l, 'w> {
    pub fn new(link: &'l Link<'w>, calls: &[Node<'w>]) -> Self {
        let mut by_name = FxHashMap::<_, Vec<_>>::default();
        calls.iter().for_each(|&call| by_name.entry(call.name().unwrap_or_default()).or_default().push(call));
        Callers { link, by_name }
    }

    pub fn of(&self, function: Node<'w>) -> Vec<Node<'w>> {
        let name = function.name().or_else(|| function.parent().filter(|it| it.is(Kind::Assign))?.name());
        let calls_it = |call: &Node<'w>| {
            call.child(Role::Callee).and_then(|callee| self.link.follow(callee).function()) == Some(function)
        };
        name.and_then(|name| self.by_name.get(name)).into_iter().flatten().copied().filter(calls_it).collect()
    }

    /// The runs that give `selector`, such as a path, its values.
    pub fn instances(&self, selector: Node<'w>) -> Vec<Instance<'w>> {
        self.expand(selector, Instance::default(), 0)
    }

    fn expand(&self, selector: Node<'w>, instance: Instance<'w>, depth: usize) -> Vec<Instance<'w>> {
        let is_open = |writer: &Node<'w>| matches!(writer.kind(), Kind::Parameter | Kind::Loop);
        let names = selector.pruned(|it| it.is(Kind::Function)).filter(|it| it.is(Kind::Name));
        let mut variables = names.filter_map(|name| instance.resolve(self.link, name).objects().last()?.binding());
        let open = variables.find_map(|variable| variable.writer().filter(is_open)).filter(|_| depth < DEEPEST);
        let longer = open.map(|writer| self.bindings(writer, &instance)).unwrap_or_default();
        if longer.is_empty() {
            return vec![instance];
        }
        longer.into_iter().flat_map(|instance| self.expand(selector, instance, depth + 1)).collect()
    }

    /// `instance`, once with each of the values that a parameter or a loop's variable gets.
    fn bindings(&self, writer: Node<'w>, instance: &Instance<'w>) -> Vec<Instance<'w>> {
        let function = writer.parent().filter(|_| writer.is(Kind::Parameter));
        let iteration = function.and_then(Node::parent).filter(|call| matches!(call.name(), Some("forEach" | "map")));
        let at = |site| Instance { site: Some(site), ..instance.clone() };
        if let (Some(function), None) = (function, iteration) {
            return self.of(function).into_iter().map(|call| at(call).called(self.link, function, call)).collect();
        }
        let rows = iteration.map_or(writer.child(Role::Value), Node::receiver);
        let rows = rows.map(|rows| constant(self.link, instance.resolve(self.link, rows)));
        let target = function.map_or(Some(writer), |function| function.child(Role::Parameter));
        let with_row = |row| {
            let mut instance = at(row);
            instance.bind(self.link, target?.child(Role::Target)?, row);
            Some(instance)
        };
        rows.filter(|it| it.is(Kind::Collection)).into_iter().flat_map(Node::children).filter_map(with_row).collect()
    }
}

impl<'w> Instance<'w> {
    fn called(mut self, link: &Link<'w>, function: Node<'w>, call: Node<'w>) -> Self {
        let mut given = call.positional();
        for parameter in function.all(Role::Parameter) {
            let count = if parameter.tag() == "rest" { usize::MAX } else { 1 };
            for (target, value) in parameter.child(Role::Target).into_iter().cycle().zip(given.by_ref().take(count)) {
                self.bind(link, target, value);
            }
        }
        self
    }

    fn bind(&mut self, link: &Link<'w>, target: Node<'w>, value: Node<'w>) {
        let whole = constant(link, value);
        match target.kind() {
            Kind::Name => self.values.push((target, value)),
            Kind::Assign => target.child(Role::Target).into_iter().for_each(|inner| self.bind(link, inner, value)),
            Kind::Collection if whole.is(Kind::Collection) => {
                target.children().zip(whole.children()).for_each(|(inner, part)| self.bind(link, inner, part))
            }
            Kind::Record => {
                let parts = target.children().filter_map(|it| it.child(Role::Value).zip(option(whole, it.name()?)));
                parts.for_each(|(inner, part)| self.bind(link, inner, part));
            }
            _ => {}
        }
    }

    /// The expression that `node` stands for in this run.
    pub fn resolve(&self, link: &Link<'w>, node: Node<'w>) -> Node<'w> {
        let step = |node: &Node<'w>| match node.kind() {
            Kind::Name => self.values.iter().find(|(variable, _)| node.binding() == Some(*variable)).map(|it| it.1),
            Kind::Member => {
                let row = node.child(Role::Object)?.binding()?;
                let (_, value) = self.values.iter().find(|(variable, _)| *variable == row)?;
                option(constant(link, *value), node.text())
            }
            _ => None,
        };
        let steps = std::iter::successors(Some(uncast(node)), |node| step(node).map(uncast));
        steps.take(2 * DEEPEST).last().unwrap_or(node)
    }

    /// The expressions that an argument stands for, which are several where it spreads a rest parameter.
    pub fn arguments(&self, link: &Link<'w>, argument: Node<'w>) -> Vec<Node<'w>> {
        let spread = argument.child(Role::Value).filter(|_| argument.is(Kind::Spread));
        let given = self.values.iter().filter(|(variable, _)| spread.and_then(Node::binding) == Some(*variable));
        let given: Vec<_> = given.map(|(_, value)| self.resolve(link, *value)).collect();
        if given.is_empty() { vec![self.resolve(link, spread.unwrap_or(argument))] } else { given }
    }

    /// A constant text. A base path that only the deployment knows may stand before it, and is left out.
    pub fn text(&self, link: &Link<'w>, node: Node<'w>) -> Option<String> {
        let node = self.resolve(link, node);
        let is_joined = node.is(Kind::Template) || node.is(Kind::Operator) && node.text() == "+";
        if !is_joined {
            return constant_text(link, node);
        }
        let mut parts: Vec<_> = node.children().map(|part| self.text(link, part)).collect();
        if let [None, Some(next), ..] = &parts[..]
            && next.starts_with('/')
        {
            parts.remove(0);
        }
        parts.into_iter().collect()
    }
}
