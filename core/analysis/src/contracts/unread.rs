//! The ways into production code that tests which were not read may take.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use testaudit_ir::link::Link;

use super::{FunctionFacts, Targets, summarise_endpoint};
use crate::evaluate::{EndpointKind, Machine};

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
    pub file: String,
    pub definitions: BTreeMap<String, BTreeSet<String>>,
    pub endpoints: Vec<FunctionFacts>,
    /// What the calls of `endpoints` point into.
    pub targets: Targets,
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
            EndpointKind::Procedure { name } => {
                self.quoted.contains(name) || name.rsplit('.').next().is_some_and(|last| self.quoted.contains(last))
            }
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
