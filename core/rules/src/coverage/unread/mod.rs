//! The production code that tests which were not read may reach. No gap in it is sure.

mod reach;

use rustc_hash::FxHashMap;

pub(super) use self::reach::UnreadReach;
use super::program::Program;
use testaudit_analysis::contracts::{FunctionFacts, UnreadTests};

/// A method's name that more files than this declare does not tell which is meant.
const MOST_NAMESAKES: usize = 3;

/// The functions of `program` that the tests name, and whether they surely mean each of them.
fn named(tests: &UnreadTests, program: &Program<'_>) -> Vec<(usize, Naming)> {
    let mut namesakes = FxHashMap::<&str, usize>::default();
    tests.definitions.values().flatten().for_each(|name| *namesakes.entry(name).or_default() += 1);
    let mut named = Vec::new();
    for (file, names) in &tests.definitions {
        for function in program.functions_in(file) {
            let FunctionFacts { name, own_name, .. } = program.functions[function].summary;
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
