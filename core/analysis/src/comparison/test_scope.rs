//! What the names in test code mean in one context.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use testaudit_ir::hash::Hasher;
use testaudit_ir::link::Definition;
use testaudit_ir::suite::{Access, Context, Lifetime, Phase, Provider, Table, TestRun};
use testaudit_ir::{Flags, Kind, Node, Role};

use super::entry::Entry;
use super::reach::Site;
use super::read::{Reference, Target, Unit};
use super::state;
use super::suite_index::{Memo, SuiteIndex};
use crate::effects;

/// What a reference counts as. Equal keys in equal contexts mean the same thing.
#[derive(Clone, PartialEq)]
pub enum Key<'w> {
    /// By which definition it is.
    Identity(Target<'w>),
    /// By its name; what supplies it is part of the context.
    Supplied(&'w str),
    /// A variable that a hook or a table sets for each test, by the order in which they do.
    PerTest(u32),
    /// A parameter that the runner fills by position.
    Position(u32),
    Overridden,
}

impl Key<'_> {
    pub fn write(&self, hasher: &mut Hasher) {
        match self {
            Key::Identity(target) => target.write(hasher.tag(0)),
            Key::Supplied(name) => drop(hasher.tag(1).text(name)),
            Key::PerTest(number) => drop(hasher.tag(2).number(*number as usize)),
            Key::Position(number) => drop(hasher.tag(3).number(*number as usize)),
            Key::Overridden => drop(hasher.tag(4)),
        }
    }
}

pub struct TestScope<'r, 'w> {
    pub library: &'r SuiteIndex<'r, 'w>,
    pub context: Vec<&'r Context<'w>>,
    pub class: Option<Node<'w>>,
    pub lineage: Rc<[Definition<'w>]>,
    /// Each with the earlier one that it overrides.
    pub providers: Vec<(&'r Provider<'w>, Option<usize>)>,
    /// The last provider of each name, apart for those that a parameter asks for.
    latest: FxHashMap<(&'r str, bool), usize>,
    per_test: FxHashMap<Node<'w>, u32>,
    /// Table columns that are parameters, which a provider may ask for as well.
    columns: FxHashMap<&'w str, u32>,
    /// Members of the receiver that a hook sets for each test, with where it does.
    pub fresh_members: FxHashMap<&'w str, Node<'w>>,
    /// Members of the receiver that a hook sets once, to something that can change, with where it does.
    pub lasting_members: FxHashMap<&'w str, Node<'w>>,
    /// Columns whose objects may carry a change from one test to the next.
    shared_cells: Vec<Node<'w>>,
    /// Variables whose object is put back between tests.
    renewed: Vec<Node<'w>>,
    /// Variables that a hook sets once, with where it does.
    set_once: FxHashMap<Node<'w>, Node<'w>>,
    pub shares_receiver: bool,
    is_concurrent: bool,
    fills_by_name: bool,
    provides_names: bool,
    pub entries: Memo<Site<'w>, Rc<Entry<'w>>>,
}

impl<'r, 'w> TestScope<'r, 'w> {
    pub fn new(library: &'r SuiteIndex<'r, 'w>, run: &'r TestRun<'w>) -> Self {
        let mut setting = TestScope {
            library,
            context: run.full_context().collect(),
            class: run.class,
            lineage: run.class.map_or_else(|| Rc::from([]), |class| library.link.lineage(class)),
            providers: Vec::new(),
            latest: FxHashMap::default(),
            per_test: FxHashMap::default(),
            columns: FxHashMap::default(),
            fresh_members: FxHashMap::default(),
            lasting_members: FxHashMap::default(),
            shared_cells: Vec::new(),
            renewed: Vec::new(),
            set_once: FxHashMap::default(),
            shares_receiver: false,
            is_concurrent: run.full_context().any(|context| matches!(context, Context::Concurrent)),
            fills_by_name: false,
            provides_names: false,
            entries: Memo::default(),
        };
        for position in 0..setting.context.len() {
            setting.add(setting.context[position]);
        }
        setting
    }

    fn add(&mut self, context: &'r Context<'w>) {
        match context {
            Context::Provider(provider) => {
                let by_parameter = provider.access == Access::Parameter;
                let overridden = self.latest.insert((&provider.name, by_parameter), self.providers.len());
                self.providers.push((provider, overridden));
                self.provides_names |= !by_parameter;
            }
            &Context::Hook { code, phase, lifetime: Lifetime::Test } => {
                if phase == Phase::Before {
                    self.add_resets(code);
                }
                if !self.is_concurrent {
                    self.renewed.extend(state::emptied(self.library.link, code, phase));
                }
            }
            Context::Hook { code, phase: Phase::Before, lifetime: Lifetime::Shared } => self.add_lasting(*code),
            Context::Table(table) => self.add_columns(table),
            Context::Renewed(variable) if !self.is_concurrent => self.renewed.push(*variable),
            Context::SharedReceiver => self.shares_receiver = true,
            Context::ParametersByName => self.fills_by_name = true,
            _ => {}
        }
    }

    fn add_resets(&mut self, hook: Node<'w>) {
        // A field's initializer runs again only if there is a new receiver.
        if hook.is(Kind::Assign) {
            return;
        }
        for &target in self.library.resets(hook).iter() {
            match self.library.link.resolve(target).node().filter(|_| target.is(Kind::Name)) {
                Some(variable) if !effects::is_field(variable) && self.is_concurrent => {}
                Some(variable) if !effects::is_field(variable) => drop(self.number(variable)),
                _ => drop(self.fresh_members.insert(target.text(), target)),
            }
        }
    }

    fn add_lasting(&mut self, hook: Node<'w>) {
        let link = self.library.link;
        let is_member = |node: &Node<'w>| {
            node.child(Role::Object).is_some_and(Node::is_receiver)
                || effects::is_field(*node)
                || (node.is(Kind::Name) && node.binding().is_none())
        };
        let written = link.value_of(hook).subtree().filter(|node| node.writer().is_some()).filter(is_member);
        let can_change =
            |member: &Node<'w>| member.initializer().is_none_or(|value| !effects::is_immutable(link, value));
        self.lasting_members.extend(written.filter(can_change).map(|member| (member.text(), member)));
        let with_variable = |&write: &Node<'w>| Some((link.resolve(write).node()?, write));
        self.set_once.extend(self.library.resets(hook).iter().filter_map(with_variable));
    }

    /// Whether each test finds the same in a variable, though a hook writes to it.
    pub fn is_settled(&self, variable: Node<'w>) -> bool {
        self.renewed.contains(&variable)
            || self.set_once.get(&variable).is_some_and(|&write| !self.library.is_state_of_hook(write))
    }

    /// Whether a member holds an object that a hook made once, and that may change.
    pub fn is_lasting_state(&self, member: &str) -> bool {
        self.lasting_members.get(member).is_some_and(|&write| self.library.is_state_of_hook(write))
    }

    fn add_columns(&mut self, table: &Table<'w>) {
        for (position, &target) in table.targets.iter().enumerate() {
            let names =
                target.subtree().filter(|name| name.is(Kind::Name) && (*name == target || name.writer().is_some()));
            for binding in names.filter_map(Node::binding) {
                let number = self.number(binding);
                if self.library.is_shared_cell(binding, table, position) {
                    self.shared_cells.push(binding);
                }
                if binding.parent().is_some_and(|parent| parent.is(Kind::Parameter)) {
                    self.columns.insert(binding.text(), number);
                }
            }
        }
    }

    fn number(&mut self, variable: Node<'w>) -> u32 {
        let next = self.per_test.len() as u32;
        *self.per_test.entry(variable).or_insert(next)
    }

    pub fn provider(&self, name: &str, access: Access) -> Option<usize> {
        self.latest.get(&(name, access == Access::Parameter)).copied()
    }

    /// The method of this name that a group or the run's class defines.
    pub fn method(&self, name: &str) -> Option<Node<'w>> {
        let provided = self.provider(name, Access::Method).map(|position| self.providers[position].0.code);
        provided.or_else(|| self.library.link.class_member(self.class?, name))
    }

    /// Whether a table's column also reaches a provider, by its name.
    pub fn feeds_provider(&self, column: &str) -> bool {
        let asks = |provider: &Provider<'w>| {
            provider.code.all(Role::Parameter).any(|parameter| parameter.name() == Some(column))
        };
        let by_parameter = self
            .providers
            .iter()
            .map(|(provider, _)| *provider)
            .filter(|provider| provider.access == Access::Parameter);
        by_parameter.into_iter().any(|provider| *provider.name == *column || asks(provider))
    }

    /// Writes a unit with what its references mean here, and gathers where they lead.
    /// `within` is the provider that the code belongs to.
    pub fn bind(&self, unit: &Unit<'w>, within: Option<usize>, hasher: &mut Hasher, leads: &mut Vec<Site<'w>>) {
        hasher.digest(unit.content);
        self.keys(unit, within, leads).iter().for_each(|key| key.write(hasher));
    }

    /// One key for each of the unit's references.
    pub fn keys(&self, unit: &Unit<'w>, within: Option<usize>, leads: &mut Vec<Site<'w>>) -> Vec<Key<'w>> {
        for reference in &unit.implied {
            self.key(reference, within, leads);
        }
        unit.references.iter().map(|reference| self.key(reference, within, leads)).collect()
    }

    fn key(&self, reference: &Reference<'w>, within: Option<usize>, leads: &mut Vec<Site<'w>>) -> Key<'w> {
        let overridden = || self.providers[within?].1;
        match reference {
            Reference::Fixed(target) => self.fixed(target, leads),
            Reference::Free(name, target)
                if self.provider(name, Access::Name).is_some()
                    || self.is_virtual(name, target)
                    || self.is_made_by_hook(name, target) =>
            {
                leads.push(Site::Member(name));
                Key::Supplied(name)
            }
            Reference::Free(_, target) => {
                // Code that is not read may ask for any provider by its name.
                let is_unread = match target {
                    Target::Node(node) => node.is(Kind::Function) && !self.library.is_test_code(*node),
                    other => matches!(other, Target::Unknown { .. }),
                };
                leads.extend((is_unread && self.provides_names).then_some(Site::EveryProvider));
                self.fixed(target, leads)
            }
            Reference::Member(name) => {
                leads.push(Site::Member(name));
                Key::Supplied(name)
            }
            Reference::Overridden => {
                leads.extend(overridden().map(Site::Provider));
                Key::Overridden
            }
            Reference::Receiver => {
                leads.push(Site::EveryProvider);
                self.class.map_or(Key::Supplied(""), |class| Key::Identity(Target::Node(class)))
            }
            &Reference::Parameter { binding, name, position } => {
                if let Some(&number) = self.per_test.get(&binding) {
                    leads.extend(self.provider(name, Access::Parameter).map(|_| Site::Column(name, number)));
                    leads.extend(self.shared_cells.contains(&binding).then_some(Site::SharedCell(binding)));
                    return Key::PerTest(number);
                }
                if let Some(&number) = self.columns.get(name).filter(|_| within.is_some()) {
                    leads.push(Site::Column(name, number));
                }
                let asks_for_itself = within.is_some_and(|provider| *self.providers[provider].0.name == *name);
                match if asks_for_itself { overridden() } else { self.provider(name, Access::Parameter) } {
                    Some(provider) => leads.push(Site::Provider(provider)),
                    None if self.fills_by_name => leads.push(Site::BuiltIn(name)),
                    None => return Key::Position(position),
                }
                Key::Supplied(name)
            }
        }
    }

    fn fixed(&self, target: &Target<'w>, leads: &mut Vec<Site<'w>>) -> Key<'w> {
        if let Target::Node(node) = *target {
            if let Some(&number) = self.per_test.get(&node) {
                leads.extend(self.shared_cells.contains(&node).then_some(Site::SharedCell(node)));
                return Key::PerTest(number);
            }
            if node.is(Kind::Name) {
                leads.push(Site::Variable(node));
                if effects::is_field(node) {
                    return Key::Supplied(node.text());
                }
            } else if !node.is(Kind::Module) && self.library.is_test_code(node) {
                leads.push(Site::Helper(node));
            }
        }
        Key::Identity(target.clone())
    }

    /// Whether a name is a global that only a run-once hook defines.
    fn is_made_by_hook(&self, name: &str, target: &Target<'w>) -> bool {
        !matches!(target, Target::Node(_)) && self.lasting_members.contains_key(name)
    }

    /// Whether a free name is a method that the run's class may override.
    fn is_virtual(&self, name: &str, target: &Target<'w>) -> bool {
        let link = self.library.link;
        let Some(class) = self.class else { return false };
        match target {
            Target::Node(method) if method.is(Kind::Function) && !method.has(Flags::STATIC) => {
                method.owner().is_some_and(|owner| self.lineage.contains(&Definition::Node(owner)))
            }
            Target::Unknown { .. } => link.class_member(class, name).is_some(),
            _ => false,
        }
    }
}
