//! The settings of pytest, Go, Maven, Gradle and RSpec: damaged ones, and those that tie projects together.

use super::*;

const PYTHON: (&str, &str) = ("test_a.py", "def test_a():\n    assert len('a') == 1\n");
const GO: (&str, &str) = ("a_test.go", "package a\n\nimport \"testing\"\n\nfunc TestA(t *testing.T) { t.Log(1) }\n");
const JAVA: (&str, &str) = ("src/test/java/ATest.java", "class ATest { @org.junit.Test public void a() {} }\n");
const RUBY: (&str, &str) = ("spec/a_spec.rb", "RSpec.describe 'a' do\n  it('is') { expect(1).to eq(1) }\nend\n");

/// The diagnostics of a project with one test, which must be listed whatever its settings are.
fn diagnostics(test: (&str, &str), file: &str, text: &str) -> Vec<String> {
    let outcome = Project::new(&[test, (file, text)]).audit("--only redundancy");
    assert_eq!(outcome.list("tests", &["file"]), [test.0], "{file}: {text}");
    outcome.list("diagnostics", &["code", "file"])
}

#[test]
fn damaged_settings_are_named_and_the_defaults_apply() {
    for (test, file, text) in [
        (PYTHON, "pyproject.toml", "[tool.pytest.ini_options\npython_files = 'check_*.py'\n"),
        (PYTHON, "pytest.ini", "[pytest\npython_files = check_*.py\n"),
        (PYTHON, "tox.ini", "[pytest]\n<<<<<<< HEAD\npython_files = check_*.py\n=======\n>>>>>>> other\n"),
        (PYTHON, "setup.cfg", "python_files = check_*.py\n"),
        (GO, "go.mod", "modul a.dev/a\n"),
        (GO, "go.mod", "module a.dev/a\nrequire (\n\tb.dev/b v1.0.0\n"),
        (GO, "go.work", "use .\n<<<<<<< HEAD\n"),
        (JAVA, "pom.xml", "<project><build></project>"),
        (JAVA, "build.gradle", "<<<<<<< HEAD\ntest {}\n=======\n>>>>>>> other\n"),
        (RUBY, ".rspec", "--pattern 'checks/*.rb\n"),
        (RUBY, ".rspec", "--pattern {checks/*.rb\n"),
    ] {
        assert_eq!(diagnostics(test, file, text), [format!("damaged-settings {file}")], "{text}");
    }
}

#[test]
fn settings_as_people_save_them_are_not_damaged() {
    let pom = "<?xml version='1.0'?>\n<!DOCTYPE project>\n<!-- a -->\n\
               <project xsi:a='b'><name>S&oslash;ren ${who}</name><Xlint:all/></project>\n";
    let module = "// a\nmodule a.dev/a\ngo 1.24\ntoolchain go1.24.1\nrequire ()\nretract (\n\t[v1.0.0, v1.1.0] // b\n)\n\
                  tool b.dev/b\nexclude b.dev/b v1.0.0\nreplace b.dev/b => c.dev/b v1.0.0\n";
    for (test, file, text) in [
        (PYTHON, "pyproject.toml", "# a\n[tool.pytest.ini_options]\naddopts = [\n'-ra',\n]\n"),
        (PYTHON, "tox.ini", "; a\n[tox] # b\nenvlist: py\n\n[testenv:{a,b}]\ncommands =\n    pytest\n# c\n    ruff\n"),
        (PYTHON, "pytest.ini", ""),
        (GO, "go.mod", module),
        (GO, "go.mod", ""),
        (JAVA, "pom.xml", pom),
        (
            RUBY,
            ".rspec",
            "# It's a note.\n--color\n<% if ENV['CI'] %>\n--format <%= ENV['A'] || \"it's\" %>\n<% end %>\n",
        ),
    ] {
        for saved in [text.to_owned(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
            assert_eq!(diagnostics(test, file, &saved), [""; 0], "{saved}");
        }
    }
}

#[test]
fn a_diff_finds_the_tests_that_reach_a_project_however_the_build_names_it() {
    let order = "package shop;\n\npublic class Order {\n    public static int of(int count) {\n        \
                 if (count < 1) throw new IllegalArgumentException();\n        return count;\n    }\n}\n";
    let test = "package app;\n\nimport shop.Order;\n\nclass OrderTest {\n    @org.junit.jupiter.api.Test\n    \
                void takesFive() {\n        org.junit.jupiter.api.Assertions.assertEquals(5, Order.of(5));\n    }\n}\n";
    let gradle = [
        ("lib/src/main/java/shop/Order.java", order),
        ("lib/build.gradle", ""),
        ("gradle/libs.versions.toml", "[libraries]\norders = 'com.shop:shop-orders:1.0'\n"),
        ("app/build.gradle", "dependencies { implementation libs.orders }\n"),
        ("app/src/test/java/app/OrderTest.java", test),
    ];
    let pip = [
        ("lib/shop.py", ORDER),
        ("lib/pyproject.toml", "[project]\nname = 'orders'\n"),
        ("app/pyproject.toml", "[project]\nname = 'app'\n"),
        ("app/requirements-dev.txt", "orders\n"),
        ("app/test_low.py", TEST_LOW),
    ];
    for files in [gradle, pip] {
        let project = Project::repository(&files);
        project.append(files[0].0, "\n");
        let errors = project.audit("").errors();
        assert!(!errors.is_empty());
        assert_eq!(project.audit("--diff HEAD").errors(), errors);
    }
}

#[test]
fn a_diff_sees_the_copies_that_a_convention_plugin_no_longer_keeps_apart() {
    let test =
        |name: &str| format!("class {name} {{ @org.junit.Test public void a() {{ assert shop.Shop.isOpen(); }} }}\n");
    let plugin = "buildSrc/src/main/groovy/testing.gradle";
    let project = Project::repository(&[
        ("buildSrc/build.gradle", ""),
        (plugin, "test { exclude '**/Late*' }\n"),
        ("app/build.gradle", "plugins { id 'testing' }\n"),
        ("app/src/test/java/EarlyTest.java", &test("EarlyTest")),
        ("app/src/test/java/LateTest.java", &test("LateTest")),
    ]);
    assert_eq!(project.audit("").errors(), [""; 0]);
    project.write(plugin, "test {}\n");
    assert_eq!(project.audit("--diff HEAD").errors(), ["duplicate-test app/src/test/java/LateTest.java open"]);
}

#[test]
fn an_edited_script_touches_only_the_tests_that_it_now_runs_differently() {
    let project = Project::repository(&[
        ("test_old.py", &copies("sum")),
        ("Makefile", "test:\n\tpytest\n"),
        ("deploy.sh", "true\n"),
        ("package.json", "{}\n"),
    ]);
    ["Makefile", "deploy.sh", "package.json"].iter().for_each(|file| project.append(file, "\n"));
    assert_eq!(project.audit("--diff HEAD").errors(), [""; 0]);
    project.replace("Makefile", "pytest", "pytest -x");
    assert_eq!(project.audit("--diff HEAD").errors(), ["duplicate-test test_old.py open"]);
}
