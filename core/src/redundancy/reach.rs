//! Follows a run to every fixture, member, helper and variable that it reaches.
//!
//! What is supplied late counts by what it does. Each such piece is hashed with the keys of its
//! references alone, and the pieces are summed, so that order and cycles do not matter.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::read::{Form, Reader, Target, Unit};
use super::setting::{Key, Setting};
use super::state;
use crate::hash::{Digest, Hasher};
use crate::ir::{Flags, Kind, Node, Role};
use crate::link::Definition;
use crate::suite::{Access, Cell, Context, Lifetime, Rows, Table};

/// Something that a run may reach.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Site<'w> {
    /// A position in [`Setting::context`].
    Context(usize),
    /// A position in [`Setting::providers`].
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
}

/// Why two equal tests might still not be interchangeable.
#[derive(Clone, Default)]
pub(super) struct Hazards {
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
pub(super) struct Entry<'w> {
    /// None for what counts by identity alone.
    pub digest: Option<Digest>,
    /// What runs with it in each test.
    leads: Vec<Site<'w>>,
    /// What shapes it, but runs apart from the tests or perhaps not at all.
    distant_leads: Vec<Site<'w>>,
    hazards: Hazards,
}

#[derive(Default)]
pub(super) struct Reach<'w> {
    /// Each site, and whether it runs with the test.
    pub sites: FxHashMap<Site<'w>, bool>,
    pub sum: u128,
    pub hazards: Hazards,
}

impl<'w> Setting<'_, 'w> {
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

    /// Whether a helper or variable works on objects that live as long as the test does.
    pub fn leads_to_objects(&self, target: &Target<'w>) -> bool {
        let &Target::Node(node) = target else { return false };
        let start = if node.is(Kind::Name) { Site::Variable(node) } else { Site::Helper(node) };
        self.reach(vec![start], &Reach::default()).sum != 0
    }

    pub fn entry(&self, site: Site<'w>) -> Rc<Entry<'w>> {
        self.entries.get(site, || {
            let mut builder =
                Builder { setting: self, hasher: Hasher::default(), counts: false, entry: Entry::default() };
            builder.site(site);
            Rc::new(Entry { digest: builder.counts.then(|| builder.hasher.finish()), ..builder.entry })
        })
    }
}

struct Builder<'s, 'r, 'w> {
    setting: &'s Setting<'r, 'w>,
    hasher: Hasher,
    counts: bool,
    entry: Entry<'w>,
}

impl<'w> Builder<'_, '_, 'w> {
    fn site(&mut self, site: Site<'w>) {
        match site {
            Site::Context(position) => self.context(self.setting.context[position], None),
            Site::Provider(position) => self.provider(position),
            Site::EveryProvider => {
                let providers = self.setting.providers.iter().enumerate();
                let by_name = providers.filter(|(_, (provider, _))| provider.access != Access::Parameter);
                self.entry.distant_leads.extend(by_name.map(|(position, _)| Site::Provider(position)));
            }
            Site::BuiltIn(name) => drop(self.count("built-in").text(name)),
            Site::Column(name, number) => drop(self.count("column").text(name).number(number as usize)),
            Site::Member(name) => self.member(name),
            Site::ForeignBases => self.foreign_bases(),
            Site::Variable(variable) => self.variable(variable),
            Site::Helper(code) => self.helper(code),
        }
    }

    fn count(&mut self, label: &str) -> &mut Hasher {
        self.counts = true;
        self.hasher.text(label)
    }

    fn share(&mut self, state: String) {
        self.entry.hazards.shared_state.get_or_insert_with(|| state.into());
    }

    /// Adds code by what it does.
    fn code(&mut self, code: Node<'w>, form: Form, lifetime: Lifetime, within: Option<usize>) {
        let unit = self.setting.library.unit(code, form);
        self.unit(&unit, lifetime, within);
        if code.has(Flags::DAMAGED) {
            Target::Node(code).write(&mut self.hasher);
        }
    }

    fn unit(&mut self, unit: &Unit<'w>, lifetime: Lifetime, within: Option<usize>) {
        if lifetime == Lifetime::Test {
            self.entry.hazards.add(&Hazards::of(unit));
        }
        let leads = if lifetime == Lifetime::Test { &mut self.entry.leads } else { &mut self.entry.distant_leads };
        self.setting.bind(unit, within, &mut self.hasher, leads);
    }

    fn context(&mut self, context: &Context<'w>, within: Option<usize>) {
        match context {
            &Context::Hook { code, phase, lifetime } => {
                self.count("hook").tag(phase as u8).tag(lifetime as u8);
                self.code(code, Form::Injected, lifetime, within);
            }
            Context::Provider(provider) => {
                self.count("eager").text(&provider.name);
                if let Some(position) = self.setting.provider(&provider.name, provider.access) {
                    let runs_each_time = self.setting.providers[position].0.lifetime == Lifetime::Test;
                    let leads = if runs_each_time { &mut self.entry.leads } else { &mut self.entry.distant_leads };
                    leads.push(Site::Provider(position));
                }
            }
            Context::Table(table) => self.table(table, within),
            &Context::SetUp(code) => self.labelled("set-up", code, within),
            &Context::Modifier(code) => self.labelled("modifier", code, within),
            &Context::ExpectsError(code) => self.labelled("expects", code, within),
            Context::Token(text) => drop(self.count("token").text(text)),
            Context::Integration(mark) => drop(self.count("integration").text(mark)),
            Context::SharedReceiver => drop(self.count("one receiver")),
            Context::ParametersByName => {}
            Context::SharedState(state) => {
                self.count("state").text(state);
                self.share(state.clone());
            }
            Context::TitleIsInput(how) => {
                self.count("title").text(how);
                self.entry.hazards.reads_title = Some(how.as_str().into());
            }
        }
    }

    fn labelled(&mut self, label: &str, code: Node<'w>, within: Option<usize>) {
        self.count(label);
        self.code(code, Form::Whole, Lifetime::Shared, within);
    }

    fn table(&mut self, table: &Table<'w>, within: Option<usize>) {
        let link = self.setting.library.link;
        let mut reader = Reader::new(link);
        self.count("table").number(table.targets.len());
        table.targets.iter().for_each(|&target| reader.read(target, Form::Whole));
        let mut lifetime = Lifetime::Test;
        match &table.rows {
            Rows::Listed(rows) => {
                for row in rows {
                    self.hasher.tag(0).number(row.cells.len()).number(row.modifiers.len()).tag(row.skipped.into());
                    row.cells.iter().for_each(|cell| self.cell(cell, &mut reader));
                    row.modifiers.iter().for_each(|&modifier| reader.read(modifier, Form::Whole));
                }
            }
            &Rows::Computed { source, spread } => {
                self.hasher.tag(1).tag(spread.into());
                reader.read(source, Form::Whole);
                // The runner only reads the list, and the rows that it takes apart.
                if state::levels(link, source) <= 1 + u8::from(spread) {
                    lifetime = Lifetime::Shared;
                }
            }
            &Rows::Unknown(source) => {
                self.hasher.tag(2);
                reader.read(source, Form::Whole);
                lifetime = Lifetime::Shared;
            }
        }
        let reading = reader.finish();
        if let Some(damaged) = reading.tokens.iter().find(|token| token.node.is(Kind::Error)) {
            Target::Node(damaged.node).write(&mut self.hasher);
        }
        self.unit(&reading.unit, lifetime, within);
    }

    fn cell(&mut self, cell: &Cell<'w>, reader: &mut Reader<'_, 'w>) {
        match cell {
            &Cell::Node(node) => {
                self.hasher.tag(0);
                reader.read(node, Form::Whole);
            }
            Cell::Literal(literal) => drop(self.hasher.tag(1).text(&literal.to_string())),
            Cell::Record(fields) => {
                self.hasher.tag(2).number(fields.len());
                for (name, cell) in fields {
                    self.hasher.text(name);
                    self.cell(cell, reader);
                }
            }
        }
    }

    fn provider(&mut self, position: usize) {
        let providers = &self.setting.providers;
        let provider = providers[position].0;
        let overrides = std::iter::successors(Some(position), |&later| providers[later].1).count();
        self.count("provider").text(&provider.name).number(overrides).tag(provider.access as u8);
        let form = if provider.access == Access::Method { Form::Whole } else { Form::Injected };
        self.code(provider.code, form, provider.lifetime, Some(position));
        provider.context.iter().for_each(|context| self.context(context, Some(position)));
        if provider.lifetime == Lifetime::Shared {
            Target::Node(provider.code).write(&mut self.hasher);
            if results(provider.code).any(|value| state::levels(self.setting.library.link, value) > 0) {
                self.share(format!("the fixture `{}`", provider.name));
            }
        }
    }

    fn member(&mut self, name: &'w str) {
        let setting = self.setting;
        if let Some(provider) = setting.provider(name, Access::Name) {
            return self.entry.leads.push(Site::Provider(provider));
        }
        let is_fresh = setting.fresh_members.contains(name);
        if !is_fresh && setting.lasting_members.contains(name) {
            self.share(format!("`{name}`"));
        }
        let classes = setting.lineage.iter().filter_map(Definition::class);
        for member in classes.flat_map(|class| setting.library.link.own_members(class, name)) {
            self.count("member").text(name);
            if member.is(Kind::Function) && setting.library.is_test_code(member) {
                self.code(member, Form::Whole, Lifetime::Test, None);
                continue;
            }
            if !state::is_field(member) {
                Target::Node(member).write(&mut self.hasher);
            }
            let leads = if is_fresh { &mut self.entry.distant_leads } else { &mut self.entry.leads };
            leads.push(if member.is(Kind::Name) { Site::Variable(member) } else { Site::Helper(member) });
        }
    }

    /// A base that is not read may use any field, and any method that nothing else calls.
    fn foreign_bases(&mut self) {
        let (setting, library) = (self.setting, self.setting.library);
        let is_read = |base: &&Definition<'w>| base.class().is_some_and(|class| library.is_test_code(class));
        for base in setting.lineage.iter().filter(|base| !is_read(base)) {
            self.count("base");
            match base {
                Definition::External(path) | Definition::Namespace(path) => drop(self.hasher.text(path)),
                _ => base
                    .node()
                    .or(setting.class)
                    .into_iter()
                    .for_each(|class| Target::Node(class).write(&mut self.hasher)),
            }
        }
        if !self.counts {
            return;
        }
        let classes = setting.lineage.iter().filter(is_read).filter_map(Definition::class);
        for member in classes.flat_map(|class| class.all(Role::Member)) {
            let Some(name) = member.name() else { continue };
            let is_called =
                || !library.mentions(member.module(), name).iter().all(|mention| mention.role() == Role::Name);
            if member.is(Kind::Assign) || (member.is(Kind::Function) && !library.is_test(member) && !is_called()) {
                self.entry.distant_leads.push(Site::Member(name));
            }
        }
    }

    fn variable(&mut self, variable: Node<'w>) {
        let (setting, library, name) = (self.setting, self.setting.library, variable.text());
        let mut outlives_tests = true;
        if state::is_field(variable) {
            let is_lasting = setting.shares_receiver || setting.lasting_members.contains(name);
            outlives_tests = is_lasting && !setting.fresh_members.contains(name);
            if let Some(declaration) = variable.writer().filter(|_| library.is_test_code(variable)) {
                self.count("field");
                self.code(declaration, Form::Whole, Lifetime::Test, None);
            }
        } else if library.is_test_code(variable) {
            let is_assigned = |writer: &Node<'w>| writer.is(Kind::Assign);
            let values = variable
                .writes()
                .filter_map(Node::writer)
                .filter(is_assigned)
                .filter_map(|assign| assign.child(Role::Value));
            for value in values {
                // What builds a value runs once; only the functions in it run with a test.
                let holds_code = value.subtree().any(|node| matches!(node.kind(), Kind::Function | Kind::Class));
                let is_alias = matches!(value.kind(), Kind::Name | Kind::Member);
                self.entry.leads.extend((holds_code || is_alias).then_some(Site::Helper(value)));
            }
        }
        if outlives_tests && library.is_state(variable) {
            self.share(format!("`{name}`"));
        }
    }

    fn helper(&mut self, code: Node<'w>) {
        let library = self.setting.library;
        if !library.is_test_code(code) || (code.is(Kind::Class) && library.holds_tests(code)) {
            return;
        }
        if code.has(Flags::DAMAGED) {
            self.share(format!("a helper with a syntax error at {}:{}", code.path(), code.line()));
        }
        let unit = library.unit(code, Form::Whole);
        self.entry.hazards.add(&Hazards::of(&unit));
        // It counts by identity, but the variables that it captures may be set anew by each context.
        for (position, key) in self.setting.keys(&unit, None, &mut self.entry.leads).iter().enumerate() {
            if matches!(key, Key::PerTest(_)) {
                Target::Node(code).write(self.count("captures").number(position));
                key.write(&mut self.hasher);
            }
        }
        if code.is(Kind::Class) {
            let members = library.link.frontend().members(library.link, code).into_iter();
            for member in members {
                let variable =
                    member.child(Role::Target).filter(|field| field.is(Kind::Name) && state::is_static(*field));
                let stands_outside = (!code.contains(member)).then_some(Site::Helper(member));
                self.entry.leads.extend(variable.map(Site::Variable).or(stands_outside));
            }
        } else if let (Some(class), Some(name)) = (code.owner(), code.name()) {
            let overloads =
                library.link.own_members(class, name).into_iter().filter(|member| member.is(Kind::Function));
            self.entry.leads.extend(overloads.map(Site::Helper));
        }
    }
}

/// What a provider gives to its tests.
fn results(code: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let is_own = move |node: &Node<'_>| {
        matches!(node.kind(), Kind::Return | Kind::Yield) && node.enclosing(Kind::Function) == Some(code)
    };
    let stated: Vec<_> = code.subtree().filter(is_own).filter_map(|result| result.child(Role::Value)).collect();
    // With no stated result, its last statement may be the value, or may hand the value over.
    let implied = stated.is_empty().then(|| code.statements().last()).flatten();
    stated.into_iter().chain(implied.filter(|last| !last.is(Kind::Yield)))
}
