//! What can be told from the name and plain text of a file that no frontend parses.

use std::ops::Range;

use testaudit_analysis::contracts::Mentions;

/// Knows scripts, and the languages and frameworks of the tests that are not read.
pub trait Recognizer: Sync {
    /// If the file is a script that may start tests, the folder that it is run from.
    fn folder_served_by<'f>(&self, file: &'f str) -> Option<&'f str>;

    /// `None` if tests are not written in the file's language.
    fn family(&self, file: &str) -> Option<LanguageFamily>;

    /// Whether a file is data for tests, or a template for a generator, whatever it looks like.
    fn is_sample(&self, file: &str) -> bool;

    /// The frameworks whose tests such a file may hold.
    fn frameworks(&self, file: &str, collection: Collection) -> Vec<UnreadFramework>;

    /// What a file that no frontend can lower seems to declare.
    fn declarations(&self, file: &str, text: &str) -> Vec<DeclaredName>;

    /// Adds the words in the strings of test code to `mentions`, and gives the names that the code uses.
    fn scan<'t>(&self, code: &'t str, mentions: &mut Mentions) -> Vec<&'t str>;

    /// The modules, packages and paths that a text imports.
    fn imports<'t>(&self, text: &'t str) -> Vec<&'t str>;

    /// The code without the imports whose names any use of them spells again.
    fn without_plain_imports(&self, code: &str) -> String;
}

/// The languages whose code can call each other.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum LanguageFamily {
    /// Those that can call the production code of this frontend.
    Frontend(&'static str),
    /// One language that can call no frontend's code.
    Foreign(&'static str),
}

/// What the frontends make of a file.
#[derive(Clone, Copy, PartialEq)]
pub enum Collection {
    /// None takes it for a test file.
    NotCollected,
    WithoutTests,
    WithTests,
}

type FirstTest = dyn Fn(&str, &[Range<usize>]) -> Option<usize>;

pub struct UnreadFramework {
    pub name: &'static str,
    /// For tests at the end of a production file, the setting that turns them on.
    pub setting: Option<RunnerSetting>,
    /// Where the first of its tests starts in a text, outside the ranges that were read.
    pub first_test: Box<FirstTest>,
}

/// A setting in a folder around the tests.
#[derive(Clone, Copy)]
pub struct RunnerSetting {
    /// How the name of the settings file starts.
    pub file: &'static str,
    pub key: &'static str,
}

pub struct DeclaredName {
    pub name: String,
    /// The text that defines it. `None` for the whole file.
    pub extent: Option<Range<usize>>,
}
