//! The text of an explanation, and what it is made from.

use testaudit_analysis::comparison::explain::{self, Account, Piece};
use testaudit_ir::Place;
use testaudit_ir::link::{Link, Workspace};
use testaudit_ir::suite::TestRun;
use testaudit_rules::verdicts::{Finding, Verdicts};

use crate::report::{Credentials, Sources};
use crate::session::Session;
use crate::text::{plain, shorten};

const EXCERPT_CHARACTERS: usize = 90;

pub(super) struct Page<'a> {
    pub verdicts: &'a Verdicts,
    session: &'a Session<'a>,
    sources: Sources<'a>,
    credentials: Credentials,
    text: String,
}

impl<'a> Page<'a> {
    pub fn new(session: &'a Session<'a>, verdicts: &'a Verdicts, credentials: Credentials) -> Self {
        Page { verdicts, session, sources: session.sources(), credentials, text: String::new() }
    }

    pub fn into_text(self) -> String {
        self.text
    }

    pub fn line(&mut self, depth: usize, text: impl AsRef<str>) {
        self.text.push_str(&"  ".repeat(depth));
        self.text.push_str(&plain(text.as_ref()));
        self.text.push('\n');
    }

    pub fn heading(&mut self, text: impl AsRef<str>) {
        if !self.text.is_empty() {
            self.text.push('\n');
        }
        self.line(0, text);
    }

    pub fn finding(&mut self, finding: &Finding) {
        self.line(1, format!("{}: {}", finding.rule.id, finding.message));
        self.line(2, &finding.remedy);
    }

    pub fn piece(&mut self, depth: usize, prefix: &str, piece: &Piece) {
        match &piece.place {
            Some(place) => {
                self.line(depth, format!("{prefix}{}, at {}", piece.description, location(place)));
                self.line(depth + 2, self.excerpt(place));
            }
            None => self.line(depth, format!("{prefix}{}", piece.description)),
        }
    }

    /// The source of a place on one line, shortened.
    pub fn excerpt(&self, place: &Place) -> String {
        shortened(&self.sources.code(&self.credentials, &place.file, place.span.range()).unwrap_or_default())
    }

    /// The first line of a place, whole.
    pub fn source_line(&self, place: &Place) -> String {
        shortened(&self.sources.line(&self.credentials, &place.file, place.line).unwrap_or_default())
    }

    /// A test's titles and place.
    pub fn name(&self, test: usize) -> String {
        let test = &self.verdicts.tests[test];
        let titles: Vec<_> =
            test.groups.iter().chain([&test.title]).map(String::as_str).filter(|title| !title.is_empty()).collect();
        format!("{} ({})", titles.join(" > "), location(&test.place))
    }

    pub fn frontend_name(&self, test: usize) -> Option<&'a str> {
        self.session.frontend_of(&self.verdicts.tests[test].place.file).map(|frontend| frontend.name())
    }

    /// One for each context that runs the test, with the titles of its groups.
    pub fn accounts(&self, test: usize) -> Vec<(String, Account)> {
        let mut accounts = self.of_each_run(test, explain::account);
        for (_, account) in &mut accounts {
            let pieces = account.context.iter_mut().chain(&mut account.body).map(|piece| &mut piece.description);
            let texts = pieces.chain(&mut account.shared_state).chain(&mut account.reads_title);
            texts.for_each(|text| self.credentials.hide(&self.verdicts.tests[test].place.file, text));
        }
        accounts
    }

    /// Links a test again, and gives what `read` finds in each of its runs, with the titles of that run's groups.
    pub fn of_each_run<T>(
        &self,
        test: usize,
        read: impl for<'w> Fn(&Link<'w>, &[TestRun<'w>], &TestRun<'w>) -> T,
    ) -> Vec<(String, T)> {
        let test = &self.verdicts.tests[test];
        let Some(frontend) = self.session.frontend_of(&test.place.file) else { return Vec::new() };
        let workspace = Workspace::new(&self.session.snapshot, frontend);
        let mut found = Vec::new();
        for &file in &test.run_by {
            let link = workspace.link();
            let Some(module) = link.module(&self.verdicts.test_files[file].file) else { continue };
            let suite = frontend.suite(&link, module);
            for run in suite.runs.iter().filter(|run| Place::of(run.declaration) == test.place) {
                let titles: Vec<_> = run.groups().into_iter().filter_map(|group| group.title.as_deref()).collect();
                let mut titles = titles.join(" > ");
                self.credentials.hide(&test.place.file, &mut titles);
                found.push((titles, read(&link, &suite.runs, run)));
            }
        }
        found
    }
}

pub(super) fn location(place: &Place) -> String {
    format!("{}:{}", place.file, place.line)
}

fn shortened(source: &str) -> String {
    shorten(&source.split_whitespace().collect::<Vec<_>>().join(" "), EXCERPT_CHARACTERS)
}
