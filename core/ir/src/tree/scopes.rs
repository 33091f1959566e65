//! Binds each name to its declaration, by the [`Declares`] and [`Flags`] that the frontend set.

use super::stored::{NONE, Stored};
use super::{Declares, Flags, Ir, Kind, Role};

pub(super) fn resolve(ir: &mut Ir) {
    let visible = vec![Vec::new(); ir.string_count()];
    let mut resolver = Resolver { nodes: &mut ir.nodes, scopes: Vec::new(), visible, bindings: Vec::new() };
    resolver.visit(0, 0);
    ir.scopes = resolver.bindings;
    ir.scopes.sort_unstable();
}

struct Scope {
    node: u32,
    /// The scope that this one looks into next. An annotation's function skips the annotated one.
    outer: usize,
    names: Vec<u32>,
}

/// A name bound in an open scope; `binding` is `NONE` where the scope disowns the name.
#[derive(Clone, Copy)]
struct Visible {
    scope: usize,
    binding: u32,
}

struct Resolver<'a> {
    nodes: &'a mut [Stored],
    scopes: Vec<Scope>,
    /// By interned text.
    visible: Vec<Vec<Visible>>,
    bindings: Vec<(u32, u32)>,
}

fn is_function_scope(node: &Stored) -> bool {
    matches!(node.kind, Kind::Module | Kind::Function | Kind::Class)
}

fn opens_scope(node: &Stored) -> bool {
    is_function_scope(node) || node.flags.contains(Flags::SCOPE)
}

impl Resolver<'_> {
    fn node(&self, index: u32) -> &Stored {
        &self.nodes[index as usize]
    }

    fn end(&self, index: u32) -> u32 {
        index + self.node(index).size
    }

    fn visit(&mut self, index: u32, mut scope: usize) {
        let node = self.node(index);
        if node.flags.contains(Flags::OUTSIDE) && index != 0 {
            scope = self.scopes[scope].outer;
        }
        if node.kind == Kind::Name {
            self.visit_name(index, scope);
        }
        if self.node(index).size == 1 {
            return;
        }
        if !opens_scope(self.node(index)) && index != 0 {
            return self.visit_children(index, scope, scope);
        }
        self.scopes.push(Scope { node: index, outer: scope, names: Vec::new() });
        let inner = self.scopes.len() - 1;
        self.hoist(index, inner, true);
        self.visit_children(index, inner, scope);
        for name in self.scopes.pop().map(|scope| scope.names).unwrap_or_default() {
            self.visible[name as usize].retain(|visible| visible.scope != inner);
        }
    }

    fn visit_children(&mut self, index: u32, inner: usize, outer: usize) {
        let mut waiting_target = None;
        let mut child = index + 1;
        if let Some(body) = self.body_before_condition(index) {
            self.visit(body, inner);
            return self.visit(child, inner);
        }
        while child < self.end(index) {
            let role = self.node(child).role;
            if role == Role::Target && self.binds_after_value(child) {
                if let Some(earlier) = waiting_target.replace(child) {
                    self.visit(earlier, inner);
                }
            } else {
                if !matches!(role, Role::Value | Role::Type | Role::Extra)
                    && let Some(target) = waiting_target.take()
                {
                    self.visit(target, inner);
                }
                self.visit(child, if belongs_outside(role) { outer } else { inner });
            }
            child = self.end(child);
        }
        if let Some(target) = waiting_target {
            self.visit(target, inner);
        }
    }

    /// The body in `body if condition`. It runs second, but names are bound in the order in which they are written.
    fn body_before_condition(&self, index: u32) -> Option<u32> {
        let (condition, body) = (index + 1, self.end(index + 1));
        let is_modified = self.node(condition).role == Role::Condition
            && body < self.end(index)
            && self.end(body) == self.end(index)
            && matches!(self.node(body).role, Role::Then | Role::Body);
        (is_modified && self.node(body).span.end <= self.node(condition).span.start).then_some(body)
    }

    fn binds_after_value(&self, target: u32) -> bool {
        (target..self.end(target)).any(|index| self.node(index).declares == Declares::FromHere)
    }

    /// Binds the names that hold in the whole of `scope`, which lie below `index`.
    fn hoist(&mut self, index: u32, scope: usize, directly: bool) {
        let scope_node = self.scopes[scope].node;
        let takes_function_names = is_function_scope(self.node(scope_node));
        let mut child = index + 1;
        while child < self.end(index) {
            let node = self.node(child);
            let (declares, inner_function, inner_block) = (node.declares, is_function_scope(node), opens_scope(node));
            if index == scope_node && belongs_outside(node.role) {
                child = self.end(child);
                continue;
            }
            self.hoist_name(child, declares, scope, directly, takes_function_names);
            if inner_function {
                if let Some(name) = self.own_name(child) {
                    self.hoist_name(name, self.node(name).declares, scope, directly, takes_function_names);
                }
            } else if self.node(child).size > 1 && (!inner_block || takes_function_names) {
                self.hoist(child, scope, directly && !inner_block);
            }
            child = self.end(child);
        }
    }

    fn hoist_name(&mut self, index: u32, declares: Declares, scope: usize, directly: bool, in_function: bool) {
        match declares {
            Declares::InBlock if directly => drop(self.bind(index, scope, index)),
            Declares::InFunction if in_function => drop(self.bind(index, scope, index)),
            Declares::Outer if in_function && scope > 0 => drop(self.bind(index, scope, NONE)),
            _ => {}
        }
    }

    fn own_name(&self, index: u32) -> Option<u32> {
        let children =
            std::iter::successors(Some(index + 1), |&child| (child < self.end(index)).then(|| self.end(child)));
        children.take_while(|&child| child < self.end(index)).find(|&child| self.node(child).role == Role::Name)
    }

    /// Binds a name in `scope` unless it is bound there already, and gives the binding in force.
    fn bind(&mut self, name: u32, scope: usize, binding: u32) -> u32 {
        let text = self.node(name).text;
        let visible = &mut self.visible[text as usize];
        if let Some(existing) = visible.iter().find(|visible| visible.scope == scope) {
            return existing.binding;
        }
        visible.push(Visible { scope, binding });
        self.scopes[scope].names.push(text);
        if binding != NONE {
            self.bindings.push((binding, self.scopes[scope].node));
        }
        binding
    }

    fn visit_name(&mut self, index: u32, scope: usize) {
        if self.scopes.is_empty() {
            return;
        }
        self.nodes[index as usize].binding = match self.node(index).declares {
            Declares::Unscoped => NONE,
            Declares::FromHere => self.bind(index, scope, index),
            Declares::UnlessVisible => match self.look_up(index, scope) {
                NONE => self.bind(index, scope, index),
                binding => binding,
            },
            _ => self.look_up(index, scope),
        };
    }

    fn look_up(&self, name: u32, mut scope: usize) -> u32 {
        let candidates = &self.visible[self.node(name).text as usize];
        let mut left_a_function = false;
        while !candidates.is_empty() {
            let node = self.node(self.scopes[scope].node);
            let hidden = left_a_function && node.flags.contains(Flags::HIDDEN);
            match candidates.iter().find(|visible| visible.scope == scope) {
                Some(visible) if visible.binding != NONE && !hidden => return visible.binding,
                _ if scope == 0 || node.flags.contains(Flags::CLOSED) => break,
                _ => {}
            }
            left_a_function |= is_function_scope(node);
            scope = self.scopes[scope].outer;
        }
        NONE
    }
}

fn belongs_outside(role: Role) -> bool {
    matches!(role, Role::Name | Role::Annotation | Role::Base)
}
