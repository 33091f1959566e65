//! What the txtar cases cannot say of the coverage audit: evidence, severities, settings and limits.

#![cfg(feature = "python")]

mod decisions;

use crate::support::Project;

const SEATS: &str =
    "def book(seats):\n    if seats < 2 or seats >= 10:\n        raise ValueError('seats')\n    return seats\n";

/// A project with one test, which passes `valid` and expects `invalid` to fail.
fn booking(source: &str, valid: &[&str], invalid: &[&str]) -> Project {
    let accepted = valid.iter().map(|value| format!("    assert book({value})\n"));
    let refused = invalid.iter().map(|value| format!("    with pytest.raises(ValueError):\n        book({value})\n"));
    let test = format!(
        "import pytest\nfrom inn import book\n\ndef test_book():\n{}",
        accepted.chain(refused).collect::<String>()
    );
    Project::new(&[("inn.py", source), ("test_inn.py", &test)])
}

fn axes(project: &Project, arguments: &str) -> [String; 3] {
    let report = project.audit(arguments).json();
    ["ep", "bva", "neg"].map(|axis| report["entry_points"][0][axis]["result"].as_str().unwrap().to_owned())
}

#[test]
fn each_bva_level_wants_one_value_more() {
    let levels = |valid: &[&str], invalid: &[&str]| {
        let project = booking(SEATS, valid, invalid);
        ["either", "two-value", "three-value"].map(|level| axes(&project, &format!("--bva {level}"))[1].clone())
    };
    assert_eq!(levels(&["3", "8"], &["0", "11"]), ["SHALLOW"; 3]);
    assert_eq!(levels(&["2"], &["10"]), ["PASS", "SHALLOW", "SHALLOW"]);
    assert_eq!(levels(&["2", "9"], &["1", "10"]), ["PASS", "PASS", "SHALLOW"]);
    assert_eq!(levels(&["2", "3", "8", "9"], &["1", "10"]), ["PASS"; 3]);
}

#[test]
fn a_finding_names_the_bound_its_line_and_the_case_to_add() {
    let outcome = booking(SEATS, &["2"], &["40"]).audit("").exits(1);
    assert_eq!(
        outcome.list("findings", &["rule", "file", "line", "message", "remedy"]),
        [
            "untested-boundary inn.py 2 `book`: `seats` has maximum 9 (line 2), and no test passes 9 or 10; the nearest is 2 Add a case to test_inn.py: `seats` = 9 or 10."
        ]
    );
    assert_eq!(outcome.list("test_files", &["file", "cleared"]), ["test_inn.py false"]);
    assert_eq!(booking(SEATS, &["2"], &["10"]).audit("").exits(0).list("test_files", &["cleared"]), ["true"]);
}

#[test]
fn a_fraction_near_a_threshold_is_on_it() {
    let source = "def book(share: float):\n    if share > 1:\n        raise ValueError('share')\n    return share\n";
    assert_eq!(axes(&booking(source, &["0.995"], &["7"]), "")[1], "PASS");
    assert_eq!(axes(&booking(source, &["0.9"], &["7"]), "")[1], "SHALLOW");
}

#[test]
fn one_of_two_errors_untested_fails_the_build() {
    let source = "def book(name):\n    if name == 'root':\n        raise ValueError('taken')\n    if name == 'admin':\n        raise ValueError('kept')\n    return name\n";
    let outcome = booking(source, &["'ida'"], &["'root'"]).audit("").exits(1);
    assert_eq!(outcome.list("findings", &["rule", "severity", "line"]), ["unasserted-error error 5"]);
}

#[test]
fn inputs_without_a_contract_share_one_finding_that_a_setting_removes() {
    let project = booking("def book(seats, nights):\n    return seats * nights\n", &["2, 3"], &[]);
    let findings = project.audit("").exits(0).list("findings", &["rule", "severity"]);
    assert_eq!(findings, ["undeclared-contract info", "unvaried-input info"]);
    project.write("testaudit.toml", "[coverage]\ncontracts-only = true\n");
    assert_eq!(axes(&project, ""), ["N/A"; 3]);
}

#[test]
fn a_guard_on_something_computed_gives_one_finding() {
    let source = "import rooms\n\ndef book(name):\n    room = rooms.find(name)\n    if not room:\n        raise ValueError('none')\n    return room\n";
    let findings = booking(source, &["'attic'"], &[]).audit("").list("findings", &["rule", "severity"]);
    assert_eq!(findings, ["untested-error error"]);
}

#[test]
fn a_member_that_the_code_chooses_is_not_asked_for() {
    let source = "def book(way, free=False):\n    if free:\n        way = 'gift'\n    if way not in ('card', 'gift'):\n        raise ValueError('way')\n    return way\n";
    assert_eq!(axes(&booking(source, &["'card'", "'card', True"], &["'iou'"]), "")[0], "PASS");
}

#[test]
fn a_huge_value_is_unknown_and_leaves_the_run_incomplete() {
    let source = "def book(name):\n    if len(name) > 40:\n        raise ValueError('name')\n    return name\n";
    let project = booking(source, &["'ida'"], &["'x' * 10**12"]);
    assert_eq!(axes(&project, "")[1], "UNKNOWN");
    assert_eq!(project.audit("--fail-on-incomplete").exits(3).list("diagnostics", &["code"]), ["limit"]);
}

#[test]
fn an_openapi_description_gives_a_route_its_bounds() {
    let app = "from flask import Flask, request\napp = Flask(__name__)\n\n@app.get('/rooms/<floor>')\ndef rooms(floor):\n    return floor\n";
    let test = "from app import app\n\ndef test_rooms():\n    assert app.test_client().get('/rooms/3?limit=50').status_code == 200\n";
    let description = "paths:\n  /rooms/{level}:\n    get:\n      parameters:\n        - {name: limit, in: query, schema: {$ref: '#/components/schemas/Limit'}}\ncomponents:\n  schemas:\n    Limit: {type: integer, minimum: 1, maximum: 50}\n";
    let project = Project::new(&[("app.py", app), ("test_app.py", test), ("openapi.yaml", description)]);
    let findings = project.audit("").exits(0).list("findings", &["rule", "severity", "remedy"]);
    let boundaries: Vec<_> = findings.iter().filter(|finding| finding.starts_with("untested-boundary")).collect();
    assert_eq!(boundaries, ["untested-boundary warning Add a case to test_app.py: `limit` = 1 or 0."]);
}

#[test]
fn what_production_code_may_have_changed_is_not_taken_from_the_literal() {
    let source = "from dataclasses import dataclass\n\n@dataclass\nclass Stay:\n    nights: int\n\n    def extend(self, more):\n        self.nights += more\n\ndef book(stay):\n    if stay.nights > 9:\n        raise ValueError('nights')\n    return 1\n";
    let test = "from inn import Stay, book\n\ndef test_book():\n    stay = Stay(2)\n    stay.extend(7)\n    assert book(stay)\n";
    assert_eq!(axes(&Project::new(&[("inn.py", source), ("test_inn.py", test)]), "")[1], "UNKNOWN");
}

#[test]
fn an_invariant_only_warns_and_an_early_return_is_not_quoted_as_the_guard() {
    let invariant =
        "import rooms\n\ndef book():\n    free = rooms.free()\n    assert len(free) == 1\n    return free\n";
    assert_eq!(
        booking(invariant, &[""], &[]).audit("").list("findings", &["rule", "severity"]),
        ["untested-error warning"]
    );
    let early = "def book(guest):\n    if callable(guest):\n        return 1\n    raise TypeError('guest')\n";
    let words = booking(early, &["len"], &[]).audit("").list("findings", &["message", "remedy"]).concat();
    assert!(words.contains("`raise TypeError('guest')` Add a case to test_inn.py: one that expects this"), "{words}");
}

#[test]
fn a_function_that_tested_code_stores_may_be_called_with_anything() {
    let source = format!("{SEATS}\nclass Desk:\n    def __init__(self):\n        self.handler = book\n");
    let project = booking(&source, &["4"], &[]);
    assert_eq!(axes(&project, ""), ["SHALLOW"; 3]);
    project.append("test_inn.py", "\ndef test_desk():\n    from inn import Desk\n    assert Desk()\n");
    assert_eq!(axes(&project, ""), ["UNKNOWN"; 3]);
}

#[test]
fn a_literal_type_asks_for_no_value_outside_it() {
    let source = "from typing import Literal\n\ndef book(floor: Literal[1, 2, 3]):\n    return floor\n";
    let remedies = booking(source, &["1", "2"], &[]).audit("").list("findings", &["remedy"]);
    assert!(remedies.contains(&"Add a case to test_inn.py: `floor` = 3.".to_owned()), "{remedies:?}");
}

#[test]
#[cfg(feature = "javascript")]
fn a_helper_that_hands_back_a_failure_declares_no_error_of_its_own() {
    let source = "function like(model, value) {\n  if (!model) return new Date(value)\n  return model(value)\n}\nexport function shift(model, days) {\n  if (days < 0) return like(model, NaN)\n  return days\n}\n";
    let test = "import { shift } from './dates'\ntest('shifts', () => expect(shift(null, 1)).toBe(1))\n";
    let report = Project::new(&[("dates.js", source), ("dates.test.js", test)]).audit("").json();
    let errors = report["entry_points"][0]["errors"].as_array().unwrap();
    assert_eq!(errors.iter().map(|error| &error["line"]).collect::<Vec<_>>(), [6]);
}
