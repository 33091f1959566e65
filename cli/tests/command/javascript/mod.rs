//! What the settings and scripts of JavaScript runners decide: which files are tests, and which tests compare.
#![cfg(feature = "javascript")]

mod collection;
mod damage;
mod selection;

use super::*;

type Files<'a> = &'a [(&'a str, &'a str)];

/// A file with one test, the same in all but its title.
fn one_test(title: &str) -> String {
    format!("it('{title}', () => {{ expect(Math.max(1, 2)).toBe(2) }})\n")
}

fn project(tests: &[&str], settings: Files<'_>) -> Project {
    let project = Project::new(&[("package.json", "{}")]);
    tests.iter().for_each(|file| project.write(file, one_test(file)));
    settings.iter().for_each(|(file, text)| project.write(file, text));
    project
}
