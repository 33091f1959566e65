//! What a run's code holds beyond what is compared: its words, its kinds of value, and the exports that it uses.
//! These decide which of two identical tests may go.

use std::rc::Rc;

use testaudit_ir::suite::{Context, Rows};
use testaudit_ir::{Kind, Node, Role, path};

use super::compare::Body;
use super::exports::{self, Export};
use super::reach::Site;
use super::read::What;
use super::suite_index::{Memo, SuiteIndex};
use super::test_scope::TestScope;
use super::titles::{self, Traits};
use crate::language::{self, Idioms, WordList};

/// Of one test, hook, fixture or helper.
#[derive(Default)]
pub struct Survey<'w> {
    /// Sorted: the stem of each word, and each name as a whole.
    words: Vec<u64>,
    traits: Traits,
    exports: Vec<Export>,
    /// The production code that it names.
    definitions: Vec<Node<'w>>,
}

/// Of all the code of one run.
pub struct Surveys<'w> {
    /// The body, and the hooks, fixtures and tables that give it its input.
    inputs: Vec<Rc<Survey<'w>>>,
    /// A helper serves many cases, so what it holds does not show which one a test covers.
    helpers: Vec<Rc<Survey<'w>>>,
    idioms: &'static Idioms,
}

/// The surveys of what several tests share.
pub(super) type Surveyed<'w> = Memo<Node<'w>, Rc<Survey<'w>>>;

impl<'w> Surveys<'w> {
    pub fn of(body: &Body<'_, '_, 'w>, surveyed: &Surveyed<'w>) -> Self {
        let library = body.setting.library;
        // Identical tests may name their locals differently, so those names show nothing.
        let tokens = body.reading.tokens.iter().filter(|token| !matches!(token.what, What::Local(_)));
        let own = Survey::of(library, tokens.map(|token| token.node));
        let idioms = language::of(library.link).idioms();
        let mut surveys = Surveys { inputs: vec![Rc::new(own)], helpers: Vec::new(), idioms };
        for &site in body.reach.sites.keys().chain(body.ambient.sites.keys()) {
            let is_helper = matches!(site, Site::Helper(_) | Site::Member(_));
            let survey = |code| surveyed.get(code, || Rc::new(Survey::of(library, code.subtree())));
            let list = if is_helper { &mut surveys.helpers } else { &mut surveys.inputs };
            list.extend(code_of(body.setting, site).into_iter().map(survey));
        }
        surveys
    }

    fn all(&self) -> impl Iterator<Item = &Rc<Survey<'w>>> {
        self.inputs.iter().chain(&self.helpers)
    }

    pub fn has_word(&self, hash: u64) -> bool {
        self.inputs.iter().any(|survey| survey.words.binary_search(&hash).is_ok())
    }

    pub fn traits_of_inputs(&self) -> Traits {
        self.inputs.iter().map(|survey| survey.traits).fold(Traits::default(), Traits::and)
    }

    pub fn traits_of_all(&self) -> Traits {
        self.all().map(|survey| survey.traits).fold(Traits::default(), Traits::and)
    }

    /// Sorted, each once.
    pub fn exports(&self) -> Box<[Export]> {
        let mut exports: Vec<Export> = self.all().flat_map(|survey| &survey.exports).copied().collect();
        exports.sort_unstable();
        exports.dedup();
        exports.into()
    }

    /// How near a test file stands to the code that the test names; higher is nearer.
    pub fn nearness(&self, file: &str) -> u8 {
        let subject = subject_of(self.idioms, file);
        let nearness = |definition: &Node<'w>| {
            let is_named = |name: &str| titles::joined(titles::words(name)) == subject;
            let is_its_file =
                subject_of(self.idioms, definition.path()) == subject || definition.name().is_some_and(is_named);
            let folder = path::folder(definition.path());
            let is_beside = path::ancestors(file).take(2).any(|above| above == folder && !above.is_empty());
            2 * u8::from(is_its_file) + u8::from(is_beside)
        };
        self.all().flat_map(|survey| &survey.definitions).map(nearness).max().unwrap_or_default()
    }
}

/// What a file is about, by its name: the same for `fare.ts`, `fare.test.ts`, `test_fare.py` and `fare/test.ts`.
fn subject_of(idioms: &Idioms, file: &str) -> u64 {
    const MARKS: WordList = WordList("spec specs test tests");
    let is_mark = |word: &str| MARKS.has_in_any_case(word) || idioms.index_files.has_in_any_case(word);
    let telling = |name| titles::words(name).filter(|word| !is_mark(word));
    let mut names = [path::stem(file)].into_iter().chain(path::ancestors(file).map(path::file_name));
    titles::joined(names.find(|name| telling(name).next().is_some()).into_iter().flat_map(telling))
}

/// The test code that stands at a site.
pub(super) fn code_of<'w>(setting: &TestScope<'_, 'w>, site: Site<'w>) -> Vec<Node<'w>> {
    let library = setting.library;
    let code = match site {
        Site::Context(position) => match setting.context[position] {
            &Context::Hook { code, .. } | &Context::SetUp(code) | &Context::ExpectsError(code) => Some(code),
            Context::Table(table) => match &table.rows {
                Rows::Listed(rows) => return rows.iter().map(|row| row.node).collect(),
                Rows::Computed { source, .. } | Rows::Unknown(source) => Some(*source),
            },
            _ => None,
        },
        Site::Provider(position) => Some(setting.providers[position].0.code),
        Site::Member(name) => setting.method(name).filter(|member| member.is(Kind::Function)),
        Site::Variable(variable) => variable.initializer(),
        Site::Helper(code) => Some(code),
        _ => None,
    };
    code.into_iter().filter(|&code| library.is_test_code(code) && !library.holds_tests(code)).collect()
}

impl<'w> Survey<'w> {
    fn of(library: &SuiteIndex<'_, 'w>, nodes: impl Iterator<Item = Node<'w>>) -> Self {
        let mut survey = Survey::default();
        for node in nodes.filter(|node| !node.is(Kind::Doc)) {
            survey.traits.note(node);
            survey.add_words(library, node.text());
            if matches!(node.kind(), Kind::Name | Kind::Member) {
                survey.add_name(library, node);
            }
        }
        survey.words.sort_unstable();
        survey.words.dedup();
        survey.definitions.dedup();
        survey
    }

    fn add_words(&mut self, library: &SuiteIndex<'_, 'w>, text: &str) {
        self.words.extend(titles::words(text).take(library.link.limits().words_per_text).map(titles::stem));
    }

    fn add_name(&mut self, library: &SuiteIndex<'_, 'w>, name: Node<'w>) {
        self.words.push(titles::joined(titles::words(name.text())));
        self.exports.extend(exports::used_by(library, name));
        let Some(definition) = library.link.resolve(name).node().filter(|&node| !library.is_test_code(node)) else {
            return;
        };
        self.definitions.push(definition);
        self.add_words(library, definition.owner().and_then(Node::name).unwrap_or_default());
        if let Some(call) = name.parent().filter(|_| name.role() == Role::Callee) {
            let filled = definition.all(Role::Parameter).take(call.positional().count());
            filled.filter_map(Node::name).for_each(|parameter| self.add_words(library, parameter));
        }
    }
}
