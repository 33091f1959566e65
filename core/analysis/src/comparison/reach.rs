//! Follows a run to every fixture, member, helper and variable that it reaches.
//!
//! What is supplied late counts by what it does. Each such piece is hashed with the keys of its
//! references alone, and the pieces are summed, so that order and cycles do not matter.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use testaudit_ir::Node;
use testaudit_ir::hash::Hasher;
use testaudit_ir::suite::Context;

use super::entry::Entry;
use super::read::Unit;
use super::test_scope::TestScope;

/// Something that a run may reach.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Site<'w> {
    /// A position in [`TestScope::context`].
    Context(usize),
    /// A position in [`TestScope::providers`].
    Provider(usize),
    EveryProvider,
    /// A value that the runner or a plugin supplies by this name.
    BuiltIn(&'w str),
    /// A table's column that is also known to providers by this name.
    Column(&'w str, u32),
    Member(&'w str),
    /// The bases of the run's class that are not read, and the members that they may use.
    ForeignBases,
    Variable(Node<'w>),
    Helper(Node<'w>),
    /// A column of a group's table, whose object several tests get and may change.
    SharedCell(Node<'w>),
}

/// Why two equal tests might still not be interchangeable.
#[derive(Clone, Default)]
pub struct Hazards {
    pub shared_state: Option<Rc<str>>,
    pub reads_title: Option<Rc<str>>,
    pub reflection: Option<&'static str>,
}

impl Hazards {
    pub fn of(unit: &Unit<'_>) -> Hazards {
        Hazards {
            shared_state: unit.updates.map(|name| format!("`{}`", name.text()).into()),
            reads_title: unit.reads_title.map(Rc::from),
            reflection: unit.reflection,
        }
    }

    pub fn add(&mut self, other: &Hazards) {
        self.shared_state = self.shared_state.take().or_else(|| other.shared_state.clone());
        self.reads_title = self.reads_title.take().or_else(|| other.reads_title.clone());
        self.reflection = self.reflection.or(other.reflection);
    }
}

#[derive(Default)]
pub struct Reach<'w> {
    /// Each site, and whether it runs with the test.
    pub sites: FxHashMap<Site<'w>, bool>,
    pub sum: u128,
    pub hazards: Hazards,
}

impl<'w> TestScope<'_, 'w> {
    /// What every test in this context reaches.
    pub fn ambient(&self) -> Reach<'w> {
        let is_eager =
            |position: &usize| !matches!(self.context[*position], Context::Provider(provider) if !provider.eager);
        let sites: Vec<_> = (0..self.context.len()).filter(is_eager).map(Site::Context).collect();
        let mut in_order = Hasher::default();
        for digest in sites.iter().filter_map(|&site| self.entry(site).digest) {
            in_order.digest(digest);
        }
        let mut reach = self.reach(sites.into_iter().chain([Site::ForeignBases]).collect(), &Reach::default());
        reach.sum = reach.sum.wrapping_add(u128::from_le_bytes(in_order.finish().0));
        reach
    }

    /// What `starts` lead to beyond `known`.
    pub fn reach(&self, starts: Vec<Site<'w>>, known: &Reach<'w>) -> Reach<'w> {
        let mut reach = Reach::default();
        let mut pending: Vec<_> = starts.into_iter().rev().map(|site| (site, true)).collect();
        while let Some((site, runs)) = pending.pop() {
            let before = reach.sites.get(&site).or_else(|| known.sites.get(&site)).copied();
            if before.is_some_and(|ran| ran || !runs) {
                continue;
            }
            reach.sites.insert(site, runs);
            let entry = self.entry(site);
            if let (None, Some(digest)) = (before, entry.digest) {
                reach.sum = reach.sum.wrapping_add(u128::from_le_bytes(digest.0));
            }
            if runs {
                reach.hazards.add(&entry.hazards);
            }
            pending.extend(entry.distant_leads.iter().map(|&lead| (lead, false)));
            pending.extend(entry.leads.iter().map(|&lead| (lead, runs)));
        }
        reach
    }

    pub fn entry(&self, site: Site<'w>) -> Rc<Entry<'w>> {
        self.entries.get(site, || Rc::new(Entry::of(self, site)))
    }
}
