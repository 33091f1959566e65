//! What one hook, fixture, member, variable or helper adds to a context, and where it leads.

use testaudit_ir::hash::{Digest, Hasher};
use testaudit_ir::link::Definition;
use testaudit_ir::suite::{Access, Cell, Context, Lifetime, Rows, Table};
use testaudit_ir::{Flags, Kind, Node, Role};

use super::reach::{Hazards, Site};
use super::read::{Form, Reader, Target, Unit};
use super::state;
use super::test_scope::{Key, TestScope};
use crate::effects::{self, Nature, Step};

#[derive(Default)]
pub struct Entry<'w> {
    /// None for what counts by identity alone.
    pub digest: Option<Digest>,
    /// What runs with it in each test.
    pub leads: Vec<Site<'w>>,
    /// What shapes it, but runs apart from the tests or perhaps not at all.
    pub distant_leads: Vec<Site<'w>>,
    pub hazards: Hazards,
}

impl<'w> Entry<'w> {
    pub fn of(setting: &TestScope<'_, 'w>, site: Site<'w>) -> Self {
        let mut builder = Builder { setting, hasher: Hasher::default(), counts: false, entry: Entry::default() };
        builder.site(site);
        Entry { digest: builder.counts.then(|| builder.hasher.finish()), ..builder.entry }
    }
}

struct Builder<'s, 'r, 'w> {
    setting: &'s TestScope<'r, 'w>,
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
                let in_force = providers.filter(|(position, (provider, _))| {
                    self.setting.provider(&provider.name, Access::Name) == Some(*position)
                });
                self.entry.distant_leads.extend(in_force.map(|(position, _)| Site::Provider(position)));
            }
            Site::BuiltIn(name) => drop(self.count("built-in").text(name)),
            Site::Column(name, number) => drop(self.count("column").text(name).number(number as usize)),
            Site::Member(name) => self.member(name),
            Site::ForeignBases => self.foreign_bases(),
            Site::Variable(variable) => self.variable(variable),
            Site::Helper(code) => self.helper(code),
            Site::SharedCell(column) => self.share(format!("`{}`", column.text())),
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
            Context::NameFilter(filter) => drop(self.count("name filter").text(filter)),
            Context::Integration(mark) => drop(self.count("integration").text(mark)),
            Context::SharedReceiver => drop(self.count("one receiver")),
            Context::Concurrent => drop(self.count("concurrent")),
            Context::ParametersByName | Context::Neighbours(_) | Context::Renewed(_) | Context::LeftBehind(_) => {}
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
        for &target in &table.targets {
            match within {
                // A provider's own table fills its parameters, which count by name.
                Some(_) => drop(self.hasher.text(target.name().unwrap_or_default())),
                None => reader.read(target, Form::Whole),
            }
        }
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
                if Nature::of(link, source, &[Step::ANY; 2][..1 + usize::from(spread)]) == Nature::Immutable {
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
        let in_force = self.setting.provider(&provider.name, provider.access);
        let overrides =
            std::iter::successors(in_force, |&later| providers[later].1).take_while(|&later| later != position).count();
        self.count("provider").text(&provider.name).number(overrides).tag(provider.access as u8);
        let form = if provider.access == Access::Method { Form::Whole } else { Form::Injected };
        self.code(provider.code, form, provider.lifetime, Some(position));
        provider.context.iter().for_each(|context| self.context(context, Some(position)));
        if provider.lifetime == Lifetime::Shared {
            Target::Node(provider.code).write(&mut self.hasher);
            if self.setting.library.is_state_of_provider(provider) {
                self.share(format!("the fixture `{}`", provider.name));
            }
        }
    }

    fn member(&mut self, name: &'w str) {
        let setting = self.setting;
        if let Some(provider) = setting.provider(name, Access::Name) {
            return self.entry.leads.push(Site::Provider(provider));
        }
        let is_fresh = setting.fresh_members.contains_key(name);
        if !is_fresh && setting.is_lasting_state(name) {
            self.share(format!("`{name}`"));
        }
        let classes = setting.lineage.iter().filter_map(Definition::class);
        for member in classes.flat_map(|class| setting.library.link.own_members(class, name)) {
            self.count("member").text(name);
            if member.is(Kind::Function) && setting.library.is_test_code(member) {
                self.code(member, Form::Whole, Lifetime::Test, None);
                continue;
            }
            if !effects::is_field(member) {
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
        let mut outlives_tests = !setting.is_settled(variable);
        if effects::is_field(variable) {
            let is_lasting = match setting.lasting_members.contains_key(name) {
                true => setting.is_lasting_state(name),
                false => setting.shares_receiver,
            };
            outlives_tests = is_lasting && !setting.fresh_members.contains_key(name);
            if let Some(declaration) = variable.writer().filter(|_| library.is_test_code(variable)) {
                self.count("field");
                self.code(declaration, Form::Whole, Lifetime::Test, None);
            }
        } else if library.is_test_code(variable)
            && !variable.declared_type().is_some_and(|it| effects::is_immutable_type(library.link, it))
        {
            let is_assigned = |writer: &Node<'w>| writer.is(Kind::Assign);
            let values = variable
                .writes()
                .filter_map(Node::writer)
                .filter(is_assigned)
                .filter_map(|assign| assign.child(Role::Value));
            // A value may keep what it was built from, unless it is a plain constant.
            let may_keep = |value: &Node<'w>| {
                !effects::is_immutable(library.link, *value) || !matches!(value.kind(), Kind::Operator | Kind::Template)
            };
            self.entry
                .leads
                .extend(values.filter(|value| !value.kind().is_literal()).filter(may_keep).map(Site::Helper));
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
        if effects::is_memoised(library.link, code) && Nature::of_result(library.link, code, &[]) > Nature::Immutable {
            self.share(format!("the cached result of `{}`", code.name().unwrap_or_default()));
        }
        if let Some(field) = state::kept_on_lasting_receiver(library.link, code) {
            self.share(field);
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
                    member.child(Role::Target).filter(|field| field.is(Kind::Name) && effects::is_static(*field));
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
