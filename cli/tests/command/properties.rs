//! On random monorepos and random changes, a diff run equals the full run filtered by an independent model.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use serde_json::Value;

use super::*;

const PROJECTS: [&str; 3] = ["lib", "app", "apart"];
const MODULES: [&str; 4] = ["lib/lib_a.py", "lib/lib_b.py", "app/app_a.py", "apart/apart_a.py"];

/// Each file's text, and for a test file the one module that it imports.
#[derive(Clone, Default)]
struct World(BTreeMap<String, (String, Option<&'static str>)>);

impl World {
    fn new(random: &mut Rng) -> World {
        let mut world = World::default();
        for name in PROJECTS {
            let dependencies = if name == "app" { "'lib'" } else { "" };
            let manifest = format!("[project]\nname = '{name}'\ndependencies = [{dependencies}]\n");
            world.0.insert(format!("{name}/pyproject.toml"), (manifest, None));
        }
        MODULES.iter().for_each(|module| world.write_module(module, random));
        (0..10).for_each(|_| world.write_test_file(random));
        world
    }

    fn write_module(&mut self, module: &str, random: &mut Rng) {
        self.0.insert(module.to_owned(), (ORDER.replace("10", ["10", "20"][random.usize(..2)]), None));
    }

    fn write_test_file(&mut self, random: &mut Rng) {
        let module = MODULES[random.usize(..MODULES.len())];
        let (home, name) = module.trim_end_matches(".py").split_once('/').unwrap();
        let project = if home == "lib" && random.bool() { "app" } else { home };
        let mut text = format!("import pytest\nfrom {name} import order\n");
        for number in 0..random.usize(1..4) {
            let body = match [0, 1, 5, 10][random.usize(..4)] {
                0 => "with pytest.raises(ValueError):\n        order(0)".to_owned(),
                value => format!("assert order({value}) == {}", value * 2),
            };
            text += &format!("def test_{number}():\n    {body}\n");
        }
        self.0.insert(format!("{project}/test_{}.py", random.usize(..5)), (text, Some(module)));
    }

    fn change(&mut self, random: &mut Rng) {
        let tests = self.0.iter().filter(|(_, (_, module))| module.is_some()).map(|(file, _)| file.clone());
        let some_test = random.choice(tests.collect::<Vec<_>>()).unwrap();
        match random.usize(..6) {
            // The cache keeps the facts of the module's tests through this, and the diff must still select them.
            5 => self.0.get_mut(MODULES[random.usize(..MODULES.len())]).unwrap().0.insert_str(0, "# A comment.\n"),
            0 => self.write_module(MODULES[random.usize(..MODULES.len())], random),
            1 => drop(self.0.remove(&some_test)),
            2 => {
                let moved = self.0.remove(&some_test).unwrap();
                self.0.insert(some_test.replace(".py", "_moved.py"), moved);
            }
            _ => self.write_test_file(random),
        }
    }

    /// The files behind a finding: for an entry point or a decision its whole suite, else its tests and what they import.
    fn files_behind(&self, finding: &Value, report: &Value) -> BTreeSet<String> {
        if finding["entry_point"].is_string() || finding["gaps"].is_array() {
            let suite = self.0.iter().filter(|(_, (_, module))| *module == finding["file"].as_str());
            return suite.map(|(file, _)| file.clone()).chain(finding["file"].as_str().map(str::to_owned)).collect();
        }
        let tests = items(&report["tests"]).filter(|test| items(&finding["tests"]).any(|id| *id == test["id"]));
        let files = tests.map(|test| test["file"].as_str().unwrap());
        files.flat_map(|file| [file, self.0[file].1.unwrap()]).map(str::to_owned).collect()
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap().iter()
}

/// Findings that share a fingerprint are numbered within their report.
fn without_id(finding: &Value) -> String {
    let mut finding = finding.clone();
    finding["id"].take();
    finding.to_string()
}

#[test]
fn a_diff_run_equals_the_filtered_full_run() {
    let (mut kept, mut dropped) = (0, 0);
    for seed in 0..25 {
        let random = &mut Rng::with_seed(seed);
        let base = World::new(random);
        let files: Vec<(&str, &str)> = base.0.iter().map(|(file, (text, _))| (&**file, &**text)).collect();
        let project = Project::repository(&files);
        let before = project.audit("").json();

        let mut head = base.clone();
        (0..random.usize(1..3)).for_each(|_| head.change(random));
        base.0.keys().for_each(|file| project.remove(file));
        head.0.iter().for_each(|(file, (text, _))| project.write(file, text));
        let has_change = |files: BTreeSet<String>| files.iter().any(|file| base.0.get(file) != head.0.get(file));

        let full = project.audit("--no-cache --jobs 1").json();
        let touches = |finding: &&Value| {
            let shares_a_test =
                |old: &Value| items(&old["tests"]).any(|id| items(&finding["tests"]).any(|own| own == id));
            let mut earlier = items(&before["findings"]).filter(|old| old["fingerprint"] == finding["fingerprint"]);
            has_change(head.files_behind(finding, &full))
                || match finding["entry_point"].is_string() || finding["gaps"].is_array() {
                    true => has_change(base.files_behind(finding, &before)),
                    false => earlier.any(|old| shares_a_test(old) && has_change(base.files_behind(old, &before))),
                }
        };
        let expected: Vec<String> = items(&full["findings"]).filter(touches).map(without_id).collect();
        let of_work_tree = project.audit("--diff HEAD");
        project.commit();
        for report in [of_work_tree.json(), project.audit("--rev HEAD --diff HEAD~").json()] {
            assert_eq!(items(&report["findings"]).map(without_id).collect::<Vec<_>>(), expected, "seed {seed}");
            assert!(items(&report["entry_points"]).all(|entry| items(&full["entry_points"]).any(|own| own == entry)));
        }
        assert_eq!(project.audit("--jobs 3").json(), full, "seed {seed}");
        kept += expected.len();
        dropped += items(&full["findings"]).count() - expected.len();
    }
    assert!(kept > 20 && dropped > 20, "the changes must split the findings: {kept} and {dropped}");
}

/// Writes or removes a caller, a helper or an unread test, which may name one of the others or `order` itself.
fn change_unread(project: &Project, random: &mut Rng) {
    let (home, number) = (PROJECTS[random.usize(..PROJECTS.len())], random.usize(..2));
    let callee = ["order", "relay_0", "relay_1", "helper_0", "sum"][random.usize(..5)];
    let import = format!("from {} import order\n", if home == "apart" { "apart_a" } else { "lib_b" });
    let (file, text) = match random.usize(..4) {
        0 => (format!("relay_{number}.py"), format!("{import}def relay_{number}(x):\n    return {callee}(x + 1)\n")),
        1 => ("tests/helpers.py".to_owned(), format!("def helper_0(x):\n    return {callee}(x)\n")),
        _ => {
            (format!("test_unread_{number}.py"), format!("from ward import test\n@test('it')\ndef _(): {callee}(1)\n"))
        }
    };
    project.write(&format!("{home}/{file}"), text);
    if random.usize(..3) == 0 {
        project.remove(&format!("{home}/{file}"));
    }
}

#[test]
fn a_diff_run_has_every_finding_that_unread_tests_no_longer_hide() {
    let findings = |report: &Value| items(&report["findings"]).map(without_id).collect::<BTreeSet<_>>();
    let mut uncovered = 0;
    for seed in 0..6 {
        let random = &mut Rng::with_seed(seed);
        let world = World::new(random);
        let project =
            Project::repository(&world.0.iter().map(|(file, (text, _))| (&**file, &**text)).collect::<Vec<_>>());
        let mut before = findings(&project.audit("").json());
        for step in 0..8 {
            (0..3).for_each(|_| change_unread(&project, random));
            let (diff, full) = (project.audit("--diff HEAD").json(), project.audit("--no-cache").json());
            assert_eq!(project.audit("").json(), full, "seed {seed}, step {step}");
            assert!(items(&diff["entry_points"]).all(|entry| items(&full["entry_points"]).any(|own| own == entry)));
            let (diff, full) = (findings(&diff), findings(&full));
            assert!(diff.is_subset(&full) && (&full - &before).is_subset(&diff), "seed {seed}, step {step}");
            uncovered += (&full - &before).len();
            before = full;
            project.commit();
        }
    }
    assert!(uncovered > 5, "the changes must uncover findings: {uncovered}");
}
