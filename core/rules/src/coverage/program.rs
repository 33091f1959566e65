//! The summaries of all production code that the tests reach, joined across files.

use rustc_hash::FxHashMap;
use testaudit_analysis::contracts::{Called, FunctionFacts};
use testaudit_analysis::facts::{FileFacts, SourceFileFacts, TestFileFacts};
use testaudit_analysis::targets::{Target, Targets};

/// A summary, with the facts that hold it.
pub(super) struct Function<'a> {
    pub summary: &'a FunctionFacts,
    pub targets: &'a Targets,
    pub about: &'a FileFacts,
    /// Its position among the source files; an endpoint's summary is part of a test file's facts.
    pub source_file: Option<usize>,
}

pub(super) struct Program<'a> {
    pub functions: Vec<Function<'a>>,
    /// For each file, the positions of its functions, in order of node.
    files: FxHashMap<&'a str, std::ops::Range<usize>>,
    /// For each test file, the function that each of its endpoints is.
    endpoints: Vec<Vec<usize>>,
}

impl<'a> Program<'a> {
    pub fn new(tests: &'a [TestFileFacts], sources: &'a [SourceFileFacts]) -> Self {
        let mut program = Program { functions: Vec::new(), files: FxHashMap::default(), endpoints: Vec::new() };
        for (position, facts) in sources.iter().enumerate() {
            let (start, targets) = (program.functions.len(), &facts.contracts.targets);
            let function = |summary| Function { summary, targets, about: &facts.about, source_file: Some(position) };
            program.functions.extend(facts.contracts.summaries.iter().map(function));
            program.files.insert(&facts.about.file, start..program.functions.len());
        }
        let mut known = FxHashMap::default();
        for facts in tests {
            let position_of = |summary: &'a FunctionFacts| {
                *known.entry((&summary.place, &summary.name)).or_insert_with(|| {
                    program.functions.push(Function {
                        summary,
                        targets: &facts.coverage.targets,
                        about: &facts.about,
                        source_file: None,
                    });
                    program.functions.len() - 1
                })
            };
            let positions = facts.coverage.endpoints.iter().map(position_of).collect();
            program.endpoints.push(positions);
        }
        program
    }

    pub fn functions_in(&self, file: &str) -> std::ops::Range<usize> {
        self.files.get(file).cloned().unwrap_or_default()
    }

    pub fn find(&self, targets: &Targets, target: Target) -> Option<usize> {
        let range = self.files.get(targets.files.get(target.file as usize)?.as_str())?;
        let found =
            self.functions[range.clone()].binary_search_by_key(&target.node, |function| function.summary.node).ok()?;
        Some(range.start + found)
    }

    /// The functions that a call may reach. `test_file` is the caller's, if it is a test.
    pub fn callees(&self, targets: &Targets, called: &Called, test_file: Option<usize>) -> Vec<usize> {
        match called {
            Called::Definition(target) | Called::Possibly(target) => self.find(targets, *target).into_iter().collect(),
            Called::AnyIn(owner) => {
                let range = targets.files.get(owner.file as usize).and_then(|file| self.files.get(file.as_str()));
                let is_member = |function: &usize| self.functions[*function].summary.owner == owner.node;
                range.cloned().unwrap_or_default().filter(is_member).collect()
            }
            Called::Endpoint(position) => {
                test_file.and_then(|file| self.endpoints[file].get(*position as usize)).copied().into_iter().collect()
            }
            Called::Named(..) | Called::AnyEndpoint(_) => Vec::new(),
        }
    }
}
