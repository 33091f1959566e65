//! Files are judged in components, and a selection judges only some. Neither may lose a tie between two files.

use super::*;

#[test]
fn each_rule_pairs_tests_across_files_that_share_no_code() {
    let pairs = [
        ("duplicate-test", "assert sum([2, 1]) == 3", "assert sum([2, 1]) == 3"),
        ("near-duplicate-test", "assert sum([2, 1]) == 3", "total = sum([2, 1])\n    assert total == 3"),
        ("parameterization-candidate", "assert sum([2, 1]) == 3", "assert sum([2, 5]) == 7"),
        ("subsumed-test", "assert sum([2, 1]) == 3", "assert sum([2, 1]) == 3\n    assert max([4, 5]) == 5"),
    ];
    for (rule, first, second) in pairs {
        let [first, second] = [first, second].map(|body| format!("def test_it():\n    {body}\n"));
        let project = Project::repository(&[("test_a.py", &first), ("test_between.py", &test("other", "min"))]);
        project.write("test_c.py", second);
        for selection in ["", "test_a.py", "--diff HEAD"] {
            let outcome = project.audit(&format!("--rule subsumed-test=info --rule hollow-test=off {selection}"));
            assert_eq!(outcome.list("findings", &["rule"]), [rule], "{selection}");
        }
    }
}

#[test]
fn a_call_by_name_casts_doubt_in_connected_projects_and_in_no_others() {
    const CART: &str = "class Cart:\n    def reserve(self, count):\n        if count > 10:\n            raise ValueError('count')\n        return count\n";
    const DIRECT: &str = "from cart import Cart\ndef test_reserve():\n    assert Cart().reserve(2) == 2\n";
    const BY_NAME: &str = "from registry import find\ndef test_any():\n    assert find('cart').reserve(10) == 10\n";
    for (folder, verdict) in [("shop", "UNKNOWN"), ("apart", "SHALLOW")] {
        let project = Project::new(&[
            ("shop/pyproject.toml", ""),
            ("shop/cart.py", CART),
            ("shop/test_cart.py", DIRECT),
            ("apart/pyproject.toml", ""),
            (&format!("{folder}/test_any.py"), BY_NAME),
            (&format!("{folder}/registry.py"), "def find(name):\n    return globals()[name]\n"),
        ]);
        for selection in ["", "--root . shop/cart.py"] {
            let report = project.audit(selection).json();
            let mut entry_points = report["entry_points"].as_array().unwrap().iter();
            let entry_point = entry_points.find(|entry| entry["name"] == "Cart.reserve").unwrap();
            assert_eq!(entry_point["bva"]["result"], verdict, "{folder} {selection}");
        }
    }
}

#[test]
fn a_record_of_a_file_that_was_not_judged_excuses_nothing_elsewhere() {
    let twin = format!("import pytest\n@pytest.fixture(autouse=True)\ndef other():\n    print(1)\n{}", copies("sum"));
    let project = with_old_duplicate();
    project.run("--baseline known.json --update-baseline").exits(0);
    project.commit();
    project.write("test_twin.py", twin);
    for selection in ["test_twin.py", "--diff HEAD", "--diff HEAD --new-only"] {
        let errors = project.audit(&format!("--baseline known.json {selection}")).errors();
        assert_eq!(errors, ["duplicate-test test_twin.py open"], "{selection}");
    }
}
