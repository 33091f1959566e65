//! Asks what outlives a test, for just the runs and rows that have a twin.

use rustc_hash::{FxHashMap, FxHashSet};
use testaudit_ir::Kind;
use testaudit_ir::suite::{Context, TestRun};

use super::Compared;
use super::lasting::{Examiner, Resets, Twins};
use super::rows::Repeat;

/// The repeats of the lists whose rows leave nothing behind for each other, in any of the runs that use them.
pub(super) fn independent(
    mut repeats: Vec<(usize, Repeat)>,
    runs: &[TestRun<'_>],
    examiner: &Examiner<'_, '_>,
) -> Vec<(usize, Repeat)> {
    let mut carries = FxHashMap::default();
    let mut is_step = |run: usize| {
        // Rows with no table are the turns of a loop, between which no hook runs.
        let has_table =
            runs[run].full_context().any(|context| matches!(context, Context::Table(_) | Context::Provider(_)));
        let has_loop = runs[run].function.is_some_and(|function| function.subtree().any(|node| node.is(Kind::Loop)));
        let resets = if has_table && !has_loop { Resets::Count } else { Resets::DoNotCount };
        *carries.entry(run).or_insert_with(|| examiner.carried(run, resets).is_some())
    };
    let list = |repeat: &Repeat| (repeat.rows.repeat.file.clone(), repeat.list);
    let steps: FxHashSet<_> = repeats.iter().filter(|(run, _)| is_step(*run)).map(|(_, repeat)| list(repeat)).collect();
    repeats.retain(|(_, repeat)| !steps.contains(&list(repeat)));
    repeats
}

/// Adds what outlives a test to the profiles of those that have a twin, and that nothing else keeps from being proven.
pub(super) fn examine_twins(
    all: &mut [Compared],
    runs: &[TestRun<'_>],
    twins_elsewhere: &[u64],
    examiner: &Examiner<'_, '_>,
) {
    let keys = examiner.twin_keys;
    let (mut firsts, mut repeated) = (FxHashMap::default(), FxHashSet::default());
    for (key, run) in keys.iter().zip(runs).filter_map(|(key, run)| Some(((*key)?, run))) {
        if *firsts.entry(key).or_insert(run.declaration) != run.declaration {
            repeated.insert(key);
        }
    }
    for (position, compared) in all.iter_mut().enumerate() {
        let (Some(key), Some(profile)) = (keys[position], &mut compared.comparison.profile) else { continue };
        let twins = match twins_elsewhere.binary_search(&key) {
            Ok(_) => Twins::InOtherFiles,
            Err(_) if repeated.contains(&key) => Twins::InItsFile,
            Err(_) => continue,
        };
        profile.lasting = Some(Box::new(examiner.examine(position, twins)));
    }
}
