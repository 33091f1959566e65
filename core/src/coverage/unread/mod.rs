//! The production code that tests which were not read may reach. No gap in it is sure.

mod reach;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

pub(super) use self::reach::UnreadReach;
use super::contracts::{Summary, Targets, summarise_endpoint};
use super::program::Program;
use crate::evaluate::{EndpointKind, Machine};
use crate::link::Link;

/// A method's name that more files than this declare does not tell which is meant.
const MOST_NAMESAKES: usize = 3;

/// What the text of some test code names. That is all that is known of it.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Mentions {
    /// For each production file, the names of its functions and classes that are mentioned.
    pub definitions: BTreeMap<String, BTreeSet<String>>,
    /// Each segment of all that looks like the path of a request, with the one before it. The root, and what is not
    /// known, are empty.
    pub segments: BTreeSet<(String, String)>,
    /// The words in its strings, which may make up a command line.
    pub quoted: BTreeSet<String>,
    /// The text is not known, so it may name any route or command.
    pub is_unknown: bool,
    /// The projects whose routes and commands it can reach.
    pub projects: Vec<String>,
}

/// The ways into production code that one file's unread tests may take.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct UnreadTests {
    file: String,
    pub(super) definitions: BTreeMap<String, BTreeSet<String>>,
    pub(super) endpoints: Vec<Summary>,
    /// What the calls of `endpoints` point into.
    pub(super) targets: Targets,
}

impl UnreadTests {
    pub(crate) fn new(link: &Link<'_>, file: &str, mentions: &Mentions) -> UnreadTests {
        let mut tests =
            UnreadTests { file: file.to_owned(), definitions: mentions.definitions.clone(), ..UnreadTests::default() };
        for project in &mentions.projects {
            let mut machine = Machine::new(link);
            machine.prepare(&[], Arc::new(project.clone()));
            for (position, endpoint) in machine.endpoints().iter().enumerate() {
                if mentions.may_name(&endpoint.kind) {
                    tests.endpoints.push(summarise_endpoint(&mut machine, position, &mut tests.targets));
                }
            }
        }
        tests
    }

    /// The functions of `program` that it names, and whether it surely means each of them.
    fn named(&self, program: &Program<'_>) -> Vec<(usize, Naming)> {
        let mut namesakes = FxHashMap::<&str, usize>::default();
        self.definitions.values().flatten().for_each(|name| *namesakes.entry(name).or_default() += 1);
        let mut named = Vec::new();
        for (file, names) in &self.definitions {
            for function in program.functions_in(file) {
                let Summary { name, own_name, .. } = program.functions[function].summary;
                let own_name = own_name.trim_end_matches(['?', '!', '=']);
                let class = name.split('(').next().and_then(|name| name.rsplit_once('.')).map(|(class, _)| class);
                // Whoever names a class may call a member without naming it, as through an operator or a property.
                let naming = match class {
                    Some(class) if names.contains(class) => Naming::Plain,
                    _ if !names.contains(own_name) => continue,
                    Some(_) if namesakes[own_name] > MOST_NAMESAKES => Naming::Ambiguous,
                    _ => Naming::Plain,
                };
                named.push((function, naming));
            }
        }
        named
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Naming {
    Plain,
    /// Only by a name that methods of many classes have. It counts once some other code of its file is reached, as
    /// when a factory builds the object.
    Ambiguous,
    /// Production code calls its name on an object of unknown class. That casts doubt on it, as it does in tests that
    /// are read, but leads further only as an ambiguous name does.
    UnknownReceiver,
}

impl Mentions {
    /// A test may take the start of a path or command line from elsewhere, so only the end counts.
    fn may_name(&self, endpoint: &EndpointKind) -> bool {
        let is_named = match endpoint {
            EndpointKind::Route { path, .. } => self.may_request(path),
            EndpointKind::Command { words, options } => match words.last() {
                Some(word) => self.quoted.contains(word),
                None => options.iter().flat_map(|option| &option.flags).any(|flag| self.quoted.contains(flag)),
            },
        };
        is_named || self.is_unknown
    }

    fn may_request(&self, path: &str) -> bool {
        let is_variable = |segment: &&str| segment.is_empty() || segment.starts_with([':', '*', '{', '<', '(']);
        let mut segments = path.rsplit('/').skip_while(is_variable);
        let last = segments.next().and_then(|last| last.split(['.', '(', '{', ':']).next()).unwrap_or_default();
        let is_plain = |segment: &&str| !is_variable(segment) && !segment.contains(['.', '(', ')', '{', ':']);
        let before = segments.next().filter(is_plain);
        let mut named = self.segments.iter().filter(|(segment, _)| segment == last);
        named.any(|(_, other)| other.is_empty() || before.is_none_or(|before| before == other))
    }
}
