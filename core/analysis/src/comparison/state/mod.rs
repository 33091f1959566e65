//! Whether an object that outlives a test can carry anything from one test to the next.
//!
//! It can if test code, or anything that test code hands it to, may write to it, or if it escapes to code that was not
//! read. Most objects are cleared or condemned by the test code alone. Callees are read only for the others.

mod changes;
mod footprint;
mod resets;

use testaudit_ir::link::Link;
use testaudit_ir::suite::{Access, Cell, Provider, Rows, Table};
use testaudit_ir::{Flags, Kind, Module, Node, Role, path};

use self::changes::{Origin, SharedObject};
pub(super) use self::footprint::{Depth, Footprint};
pub(super) use self::resets::{emptied, without_await};
use super::suite_index::SuiteIndex;
use crate::effects::{self, Flow, Nature, Path, Root, Step};

/// A field that a method, or one of a class's, changes on the class itself or on an enumeration's member.
pub(super) fn kept_on_lasting_receiver<'w>(link: &Link<'w>, code: Node<'w>) -> Option<String> {
    let lasts = |method: &Node<'w>| {
        method.is(Kind::Function)
            && !method.has(Flags::CONSTRUCTOR)
            && method.owner().is_some_and(|class| method.has(Flags::STATIC) || class.tag() == "enum")
    };
    let changed_by = |method: Node<'w>| {
        let effects = Flow::without_callees(link, method).effects(link);
        let is_own = |access: &&effects::Access| match access.path.root {
            Root::Receiver => true,
            Root::Variable(_) => link.node(access.node).is_some_and(|node| {
                let mut chain = node.chain();
                chain.any(Node::is_receiver)
            }),
            _ => false,
        };
        effects.accesses().filter(|access| access.action.writes()).find(is_own).map(|access| access.description(link))
    };
    std::iter::once(code).chain(code.all(Role::Member)).filter(lasts).find_map(changed_by)
}

impl<'w> SuiteIndex<'_, 'w> {
    /// Whether some test may assign the variable, or change the object in it.
    pub fn is_state(&self, variable: Node<'w>) -> bool {
        self.states.get(variable, || {
            if variable.writer().is_some_and(|writer| writer.has(Flags::ENUMERATOR)) {
                return false;
            }
            if !self.is_test_code(variable) || self.is_in_other_project(variable) {
                return self.changes_production(variable);
            }
            let nature = |steps: &[Step]| Nature::of(self.link, variable, steps);
            let (paths, modules) = (paths_of(self.link, variable), self.modules_that_see(variable));
            self.may_change(&SharedObject { paths, modules, origin: Origin::Declaration(variable), nature: &nature })
        })
    }

    /// Whether anything may change what a run-once hook assigns at `write`, or assign something else there.
    pub fn is_state_of_hook(&self, write: Node<'w>) -> bool {
        self.states.get(write, || {
            let Some(value) = write.initializer() else { return true };
            let variable = self.link.resolve(write).node().filter(|variable| variable.is(Kind::Name));
            // A variable's closure is followed to what it captures, and a member's is not.
            let nature = |steps: &[Step]| match variable {
                None if self.link.value_of(value).is(Kind::Function) => Nature::Object,
                _ => Nature::of(self.link, value, steps),
            };
            let (paths, modules) = (paths_of(self.link, write), self.modules_that_see(variable.unwrap_or(write)));
            self.may_change(&SharedObject { paths, modules, origin: Origin::Hook(write), nature: &nature })
        })
    }

    /// Whether anything may change the object of a provider that runs once for several tests.
    pub fn is_state_of_provider(&self, provider: &Provider<'w>) -> bool {
        self.states.get(provider.code, || {
            let nature = |steps: &[Step]| Nature::of_result(self.link, provider.code, steps);
            if nature(&[]) == Nature::Immutable {
                return false;
            }
            let mut modules = self.test_modules.clone();
            let is_changed = |modules: Vec<&'w Module>| {
                let Some(paths) = self.parameters_named(&provider.name, &modules) else { return true };
                self.may_change(&SharedObject {
                    paths,
                    modules,
                    origin: Origin::Provider(provider.code),
                    nature: &nature,
                })
            };
            // One that states no result is asked for because of what it sets up.
            let states_a_result = effects::results(provider.code).all(|result| result.role() == Role::Value);
            if provider.access != Access::Parameter || !states_a_result || is_changed(modules.clone()) {
                return true;
            }
            // The tests of other files may run between two of these, and change it.
            let home = provider.code.path();
            if modules.iter().any(|module| module.path == home) {
                return false;
            }
            let (folder, extension) = (path::folder(home), path::extension(home));
            let users = self.link.shared(format!("users of {} in {home}", provider.name), |link| {
                link.files_containing(folder, extension, &[&provider.name])
                    .into_iter()
                    .map(str::to_owned)
                    .collect::<Vec<_>>()
            });
            modules.extend(users.iter().filter_map(|user| self.link.module(user)));
            is_changed(modules)
        })
    }

    /// The parameters that ask for a provider. None if some code may ask for it by a text.
    pub(super) fn parameters_named(&self, name: &str, modules: &[&'w Module]) -> Option<Vec<Path>> {
        let mut paths = Vec::new();
        for node in modules.iter().flat_map(|module| module.root().subtree()).filter(|node| node.text() == name) {
            let entry = node.parent().filter(|_| node.role() == Role::Key);
            let target = entry.and_then(|entry| entry.child(Role::Value)).unwrap_or(node);
            if target.is(Kind::Name) && target.writer().is_some_and(|writer| writer.is(Kind::Parameter)) {
                paths.push(Path::of_variable(target));
            } else if target.writer().is_some() && entry.is_some()
                || node.is(Kind::Text) && node.role() == Role::Argument && node.enclosing(Kind::Annotation).is_none()
            {
                return None;
            }
        }
        Some(paths)
    }

    /// Whether a column of a group's table gives several tests one object, which they may change.
    pub fn is_shared_cell(&self, column: Node<'w>, table: &Table<'w>, position: usize) -> bool {
        self.shared_cells.get((column, std::ptr::from_ref(table)), || {
            let test_of = |used: Node<'w>| used.ancestors().find(|outer| self.is_test(*outer));
            let mut tests = column.occurrences().filter_map(test_of);
            let first = tests.next();
            (tests.any(|test| Some(test) != first) || stands_on_a_class(table)) && {
                let taken_apart = column.ancestors().take_while(|outer| table.targets[position].contains(*outer));
                let depth = taken_apart.filter(|outer| matches!(outer.kind(), Kind::Collection | Kind::Record)).count();
                let nature = |steps: &[Step]| {
                    column_nature(self.link, table, position, &[&vec![Step::ANY; depth], steps].concat())
                };
                let (paths, modules) = (vec![Path::of_variable(column)], vec![column.module()]);
                self.may_change(&SharedObject { paths, modules, origin: Origin::Column(column), nature: &nature })
            }
        })
    }

    /// The state inside the code under test is judged apart. This is about what tests do to it themselves.
    fn changes_production(&self, variable: Node<'w>) -> bool {
        let holds_data = variable.only_value().is_some_and(|value| {
            matches!(value.kind(), Kind::Collection | Kind::Record | Kind::Construct)
                && !value.children().any(|element| element.is(Kind::Function))
        });
        let is_constant =
            variable.owner().is_some() && variable.writer().is_some_and(|writer| writer.has(Flags::FINAL));
        let calls_its_method = |node: Node<'w>| {
            let mut objects = std::iter::successors(node.receiver(), |object| object.child(Role::Object));
            holds_data && !is_constant && objects.any(|object| self.link.resolve(object).node() == Some(variable))
        };
        let changes = |module: &&'w Module, depth| {
            let footprint = self.footprint(module, depth);
            footprint.events_at(Root::Variable(variable.id())).iter().any(|event| {
                let nature = |steps: &[Step]| Nature::of(self.link, variable, steps);
                Nature::settle(event.access, event.access.path.steps(), nature).any(|access| {
                    let is_direct = event.access.action.writes() && access.node == event.via;
                    let acts = access.action != effects::Action::Read;
                    acts && (is_direct || self.link.node(event.via).is_some_and(calls_its_method))
                })
            })
        };
        self.test_modules.iter().any(|module| changes(module, Depth::Own) && changes(module, Depth::WithCallees))
    }

    /// The variable's own file, and those of the tests at hand and their neighbours that may name it.
    fn modules_that_see(&self, variable: Node<'w>) -> Vec<&'w Module> {
        let mut modules = vec![variable.module()];
        if variable.owner().is_none() && variable.binding().is_some() && !effects::outlives_calls(variable) {
            return modules;
        }
        let neighbours =
            self.neighbours.iter().filter(|_| variable.owner().is_none()).filter_map(|path| self.link.module(path));
        let naming = neighbours.filter(|module| !self.mentions(module, variable.text()).is_empty());
        modules.extend(self.test_modules.iter().copied().chain(naming));
        modules.sort_by_key(|module| module.id);
        modules.dedup_by_key(|module| module.id);
        modules
    }
}

/// The paths by which code may reach what a name or a member of the receiver holds.
fn paths_of<'w>(link: &Link<'w>, name: Node<'w>) -> Vec<Path> {
    let step = Step::named(name.text());
    let of_receiver = Path::new(Root::Receiver).then(step);
    match link.resolve(name).node().filter(|variable| variable.is(Kind::Name)) {
        Some(field) if effects::is_field(field) => vec![of_receiver],
        // An instance shows the variables of its class as its own.
        Some(variable) => {
            [Path::of_variable(variable)].into_iter().chain(variable.owner().map(|_| of_receiver)).collect()
        }
        None => {
            let class = name.enclosing(Kind::Class);
            let declared = class.and_then(|class| link.class_member(class, name.text())).map(Path::of_variable);
            let of_class = class.map(|class| Path::of_variable(class).then(step));
            [of_receiver, Path::new(Root::Free(step))].into_iter().chain(declared).chain(of_class).collect()
        }
    }
}

/// Of what a table gives to the target at `position`.
fn column_nature<'w>(link: &Link<'w>, table: &Table<'w>, position: usize, steps: &[Step]) -> Nature {
    match &table.rows {
        Rows::Listed(rows) => {
            let cells = rows.iter().filter_map(|row| row.cells.get(position));
            cells.map(|cell| cell_nature(link, cell, steps)).max().unwrap_or(Nature::Immutable)
        }
        &Rows::Computed { source, spread } => {
            Nature::of(link, source, &[&vec![Step::ANY; 1 + usize::from(spread)], steps].concat())
        }
        Rows::Unknown(_) => Nature::Immutable,
    }
}

fn cell_nature<'w>(link: &Link<'w>, cell: &Cell<'w>, steps: &[Step]) -> Nature {
    match (cell, steps.split_first()) {
        (&Cell::Node(value), _) => Nature::of(link, value, steps),
        (Cell::Literal(_), _) => Nature::Immutable,
        (Cell::Record(_), None) => Nature::Collection,
        (Cell::Record(fields), Some((step, rest))) => {
            let reached = fields.iter().filter(|(name, _)| Step::named(name).may_be(*step));
            reached.map(|(_, cell)| cell_nature(link, cell, rest)).max().unwrap_or(Nature::Immutable)
        }
    }
}

/// Each test of such a class has its own parameters, but all get the same objects.
fn stands_on_a_class(table: &Table<'_>) -> bool {
    let Rows::Listed(rows) = &table.rows else { return false };
    let decorated = rows.first().and_then(|row| row.node.enclosing(Kind::Annotation)?.parent());
    decorated.is_some_and(|decorated| decorated.is(Kind::Class))
}
