//! From the runs of one file to their comparisons.

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use testaudit_ir::hash::{Digest, Hasher};
use testaudit_ir::link::Link;
use testaudit_ir::suite::{Context, Group, Status, TestRun};
use testaudit_ir::{Flags, Kind, Node, Role};

use super::lasting::Examiner;
use super::reach::{Hazards, Reach};
use super::read::{CanonicalForm, Form, Token, What};
use super::reflection::Reflections;
use super::suite_index::SuiteIndex;
use super::survey::{Surveyed, Surveys};
use super::test_scope::{Key, TestScope};
use super::twins::{examine_twins, independent};
use super::{
    Compared, Comparison, Profile, checks, degenerate, inert, mix, mix_text, prints, rows, short, slots, steps, titles,
};

/// A context, and what all the tests in it reach.
pub struct Surroundings<'r, 'w> {
    pub setting: TestScope<'r, 'w>,
    pub ambient: Reach<'w>,
}

impl<'r, 'w> Surroundings<'r, 'w> {
    pub fn of(library: &'r SuiteIndex<'r, 'w>, run: &'r TestRun<'w>) -> Self {
        let setting = TestScope::new(library, run);
        Surroundings { ambient: setting.ambient(), setting }
    }
}

/// A test's function, read in its context.
pub struct Body<'s, 'r, 'w> {
    pub link: &'r Link<'w>,
    pub setting: &'s TestScope<'r, 'w>,
    pub function: Node<'w>,
    pub reading: CanonicalForm<'w>,
    /// What each of its references means.
    pub keys: Vec<Key<'w>>,
    pub ambient: &'s Reach<'w>,
    /// What it reaches beyond the other tests in its context.
    pub reach: Reach<'w>,
    pub context: Digest,
    pub hazards: Hazards,
    short_keys: OnceCell<Vec<u64>>,
}

impl<'s, 'r, 'w> Body<'s, 'r, 'w> {
    pub fn of(function: Node<'w>, surroundings: &'s Surroundings<'r, 'w>) -> Self {
        let Surroundings { setting, ambient } = surroundings;
        let link = setting.library.link;
        let reading = CanonicalForm::of(link, function, Form::Injected);
        let mut leads = Vec::new();
        let keys = setting.keys(&reading.unit, None, &mut leads);
        let reach = setting.reach(leads, ambient);
        let mut hazards = Hazards::of(&reading.unit);
        hazards.add(&reach.hazards);
        // A hook that cannot be modelled is still the same hook for all its tests.
        hazards.add(&Hazards { reflection: None, ..ambient.hazards.clone() });
        let context = Digest(ambient.sum.wrapping_add(reach.sum).to_le_bytes());
        Body { link, setting, function, reading, keys, ambient, reach, context, hazards, short_keys: OnceCell::new() }
    }

    pub fn digest(&self) -> Digest {
        let mut hasher = Hasher::default();
        hasher.digest(self.reading.unit.content);
        self.keys.iter().for_each(|key| key.write(&mut hasher));
        hasher.finish()
    }

    /// A short hash of what each reference means.
    pub fn short_keys(&self) -> &[u64] {
        let hash = |key: &Key<'w>| {
            let mut hasher = Hasher::default();
            key.write(&mut hasher);
            short(hasher.finish())
        };
        self.short_keys.get_or_init(|| self.keys.iter().map(hash).collect())
    }

    /// A short hash of each token at its depth, which no other token changes.
    pub fn words(&self) -> Vec<u64> {
        let mut ends = Vec::new();
        let word = |(position, token): (usize, &Token<'w>)| {
            ends.truncate(ends.partition_point(|&end| end > position));
            ends.push(position + token.size as usize);
            let own = match token.what {
                What::Local(number) => mix(number.into(), token.node.declares() as u64),
                What::Reference(reference) => self.short_keys()[reference as usize],
                _ => mix_text(mix(token.node.kind() as u64, token.flags().into()), token.node.text()),
            };
            mix_text(mix(own, (ends.len() as u64) << 8 | token.role as u64), token.node.tag())
        };
        self.reading.tokens.iter().enumerate().map(word).collect()
    }

    pub fn unresolved(&self, declaration: Node<'w>) -> Option<String> {
        let error = [declaration, self.function]
            .into_iter()
            .filter(|node| node.has(Flags::DAMAGED))
            .flat_map(Node::subtree)
            .find(|node| node.is(Kind::Error));
        let decorated =
            |class: Node<'w>| format!("a decorator may change the local class on line {} in any way", class.line());
        (error.map(|error| format!("it has a syntax error on line {}", error.line())))
            .or_else(|| self.hazards.reflection.map(|how| format!("it depends on what cannot be modelled ({how})")))
            .or_else(|| self.reading.unit.decorated_class.map(decorated))
    }
}

/// `twins_elsewhere` are the sorted [`Comparison::twin_key`]s of the runs that are known to have a twin in another file.
pub(crate) fn compare<'w>(
    link: &Link<'w>,
    runs: &[TestRun<'w>],
    in_full: bool,
    twins_elsewhere: &[u64],
) -> Vec<Compared> {
    let mut library = SuiteIndex::new(link, runs);
    library.finds_state = in_full;
    let mut by_group: FxHashMap<_, Rc<Surroundings<'_, 'w>>> = FxHashMap::default();
    let mut tables = rows::Tables::new(&library, runs);
    let damaged_settings = link.damaged_settings().into_iter().next().map(|diagnostic| diagnostic.file);
    let profiler = Profiler {
        calls: titles::KnownCalls::of(&library),
        surveyed: Surveyed::default(),
        reflections: Reflections::default(),
        damaged_settings,
    };
    let mut extensions = degenerate::Extensions::default();
    let mut all = Vec::with_capacity(runs.len());
    for (position, run) in runs.iter().enumerate() {
        let mut compared = Compared { comparison: Comparison::default(), unresolved: None };
        if let Some(function) = run.function.filter(|_| matches!(run.status, Status::Runs | Status::Shadowed(_))) {
            let anew = || Rc::new(Surroundings::of(&library, run));
            let surroundings = match own_tokens(run) {
                Some(tokens) => Rc::clone(by_group.entry((shaping_group(run), run.class, tokens)).or_insert_with(anew)),
                None => anew(),
            };
            let body = Body::of(function, &surroundings);
            compared.unresolved = body.unresolved(run.declaration).filter(|_| run.status == Status::Runs);
            compared.comparison.prints = prints::of(&body.reading.tokens);
            if in_full {
                let is_compared = run.status == Status::Runs
                    && compared.unresolved.is_none()
                    && !checks::is_placeholder(link, function);
                tables.inspect(position, &body, is_compared);
                if is_compared {
                    extensions.inspect(position, &body);
                    compared.comparison.profile = Some(Box::new(profiler.profile(run, body)));
                }
            }
        }
        all.push(compared);
    }
    let twin_keys: Vec<_> = all.iter().map(|compared| compared.comparison.twin_key()).collect();
    let examiner = Examiner::new(link, runs, &twin_keys);
    for (position, repeat) in independent(tables.repeats(), runs, &examiner) {
        all[position].comparison.repeated_rows.push(repeat);
    }
    examine_twins(&mut all, runs, twins_elsewhere, &examiner);
    for (position, idle) in extensions.idle_inputs(link, runs) {
        all[position].comparison.idle_input = Some(Box::new(idle));
    }
    all
}

/// The run's own context, if that is nothing but tokens. A script gives the same ones to all the tests that it runs.
fn own_tokens<'r>(run: &'r TestRun<'_>) -> Option<Vec<&'r str>> {
    let token = |context: &'r Context<'_>| if let Context::Token(text) = context { Some(text.as_str()) } else { None };
    run.context.iter().map(token).collect()
}

/// The innermost group that is more than a title.
fn shaping_group<'w>(run: &TestRun<'w>) -> Option<*const Group<'w>> {
    let mut groups = std::iter::successors(run.group.as_deref(), |group| group.parent.as_deref());
    groups.find(|group| !group.context.is_empty()).map(std::ptr::from_ref)
}

/// What the profiles of one file share.
struct Profiler<'r, 'l, 'w> {
    calls: titles::KnownCalls<'r, 'l, 'w>,
    surveyed: Surveyed<'w>,
    reflections: Reflections<'w>,
    damaged_settings: Option<String>,
}

impl<'w> Profiler<'_, '_, 'w> {
    fn profile(&self, run: &TestRun<'w>, mut owned: Body<'_, '_, 'w>) -> Profile {
        let body = &owned;
        let holds_tests = body.setting.library.holds_tests(body.function);
        // New titles would select other snapshots and golden files.
        let may_be_row =
            !holds_tests && body.reading.unit.reads_title.is_none() && body.reach.hazards.reads_title.is_none();
        let surveys = Surveys::of(body, &self.surveyed);
        Profile {
            context: body.context,
            body: body.digest(),
            shape: may_be_row.then(|| slots::shape(body)).flatten(),
            title: titles::Title::of(run, &surveys, &self.calls),
            read_names: self.reflections.read_names(body).map(Box::new),
            exports: surveys.exports(),
            nearness: surveys.nearness(run.declaration.path()),
            damaged_settings: self.damaged_settings.as_deref().map(Box::from),
            shared_state: body.hazards.shared_state.as_deref().map(Box::from),
            reads_title: body.hazards.reads_title.as_deref().map(Box::from),
            lasting: None,
            is_relied_on: is_relied_on(run, body),
            holds_tests,
            // This comes last, because all else reads the whole body.
            steps: {
                inert::remove(&mut owned.reading.tokens);
                steps::of(&owned, run)
            },
        }
    }
}

fn is_relied_on<'w>(run: &TestRun<'w>, body: &Body<'_, '_, 'w>) -> bool {
    let Some(name) = body.function.child(Role::Name) else { return false };
    let bases = run.class.map(|class| body.link.classes_of(class)).unwrap_or_default();
    let overrides = bases
        .into_iter()
        .filter(|base| !base.contains(name))
        .any(|base| body.link.own_members(base, name.text()).iter().any(|member| *member != body.function));
    let mentions = body.setting.library.mentions(name.module(), name.text());
    overrides || mentions.into_iter().chain(name.occurrences()).any(|mention| mention.role() != Role::Name)
}
