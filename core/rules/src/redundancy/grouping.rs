//! The keys by which the rules look for a test's partners. Files that share none are judged apart.

use testaudit_analysis::comparison::{Profile, short};
use testaudit_analysis::facts::TestFileFacts;
use testaudit_analysis::index::{FactIndex, GroupingKeys};
use testaudit_ir::hash::mix;

use super::{duplicate_test, near_duplicate_test, parameterization_candidate, subsumed_test};

/// One for each rule that pairs tests.
const KEYS: [fn(&Profile) -> Option<u64>; 4] =
    [duplicate_test::key, near_duplicate_test::key, parameterization_candidate::key, subsumed_test::key];

pub fn index_test_file(facts: &TestFileFacts) -> FactIndex {
    let mut grouping = GroupingKeys::default();
    for profile in facts.runs.iter().filter_map(|run| run.comparison.profile.as_deref()) {
        // No rule pairs tests whose contexts differ.
        let in_context = |key| mix(short(profile.context), key);
        grouping.keys.extend(KEYS.iter().filter_map(|key| key(profile)).map(in_context));
        grouping.answers.extend(subsumed_test::answers(profile).map(in_context));
    }
    FactIndex::of_test_file(facts, grouping)
}
