//! Input past each limit, under a cap on memory and processor time.

use super::odd_files::assert_costs_one_file;
use super::*;
use crate::support::PROGRAM;

impl Project {
    pub(super) fn audit_within_limits(&self, arguments: &str) -> Outcome {
        self.run_within_limits(&format!("--format json {arguments}"))
    }

    /// On Linux the run is killed past 2 GiB of data, a quarter of which is stacks, or a minute of processor time.
    fn run_within_limits(&self, arguments: &str) -> Outcome {
        let arguments = format!("{arguments} --jobs 2");
        if !cfg!(target_os = "linux") {
            return self.run(&arguments);
        }
        let script = format!("ulimit -d 2097152 && ulimit -t 60 && exec \"$0\" {arguments}");
        Outcome::of(self.command("sh", "-c").args([&script, PROGRAM]))
    }
}

#[test]
fn a_huge_file_or_line_is_not_parsed() {
    assert_costs_one_file("test_a.py", "larger than the limit of 8 MiB", |project| {
        std::fs::File::create(project.path("test_a.py")).unwrap().set_len(9 << 20).unwrap();
    });
    let line = format!("DATA = [{}]\n", "1,".repeat(2_500_000));
    assert_costs_one_file("test_a.py", "line longer than the limit", |project| project.write("test_a.py", &line));
}

#[test]
fn deep_nesting_costs_its_test() {
    let deep = format!("def test_deep():\n    assert {}1{}\n", "[".repeat(20_000), "]".repeat(20_000));
    assert_costs_one_file("test_a.py", "nested deeper", |project| project.write("test_a.py", &deep));
}

#[test]
fn indentation_that_would_abort_the_parser_costs_its_file() {
    let levels: String = (0..600).map(|level| format!("{}if x:\n", " ".repeat(level))).collect();
    let text = format!("{levels}{}y = 'text'\n", " ".repeat(600));
    assert_costs_one_file("test_a.py", "", |project| project.write("test_a.py", &text));
}

#[test]
#[cfg(feature = "ruby")]
fn a_heredoc_that_would_abort_the_parser_does_not() {
    let word = "A".repeat(300);
    let spec = format!("describe 'x' do\n  it {{ expect(<<~{word}).to eq 1 }}\n    text\n  {word}\nend\n");
    let project = Project::new(&[("test_sound.py", &copies("sum")), ("spec/a_spec.rb", &spec)]);
    let outcome = project.audit_within_limits("").exits(1);
    assert!(outcome.list("tests", &["name"]).len() == 3 || outcome.json()["complete"] == false);
}

#[test]
fn a_long_chain_of_imports_is_cut_off() {
    assert_costs_one_file("test_high.py", "too long", |project| {
        project.write("test_high.py", TEST_HIGH.replace("shop", "step0"));
        (0..400).for_each(|at| project.write(&format!("step{at}.py"), format!("from step{} import order\n", at + 1)));
        project.write("step400.py", ORDER);
    });
}

#[test]
fn huge_constants_tables_and_call_trees_are_not_expanded() {
    let helpers: String =
        (0..60).map(|at| format!("def step{at}(n):\n    step{0}(n)\n    step{0}(n + 1)\n", at + 1)).collect();
    let tables: String = (0..12).map(|at| format!("@pytest.mark.parametrize('p{at}', range(1000))\n")).collect();
    let parameters: Vec<String> = (0..12).map(|at| format!("p{at}")).collect();
    let text = format!(
        "import pytest\nfrom shop import order\n{helpers}def step60(n):\n    assert order(n)\n\
         def test_tree():\n    step0(1)\n\
         def test_text():\n    assert order('x' * 10**12) == order([0] * 10**12) == order(9**9**9)\n\
         def test_loop():\n    for n in range(10**12):\n        assert order(n)\n\
         {tables}def test_table({}):\n    assert order({})\n",
        parameters.join(", "),
        parameters.join(" + "),
    );
    let outcome =
        Project::new(&[("shop.py", ORDER), ("test_a.py", &text)]).audit_within_limits("--fail-on never").exits(0);
    assert_eq!(outcome.list("tests", &["name"]), ["test_loop", "test_table", "test_text", "test_tree"]);
}

#[test]
#[cfg(feature = "java")]
fn a_class_with_thousands_of_fields_is_audited_whole() {
    let fields: String = (0..2_000).map(|at| format!("int field{at} = {at};\n")).collect();
    let tests: String = (0..100).map(|at| format!("@Test void test{at}() {{ assert field{at} > 0; }}\n")).collect();
    let text = format!("import org.junit.jupiter.api.Test;\nclass HugeTest {{\n{fields}{tests}}}\n");
    let project = Project::new(&[("src/test/java/HugeTest.java", &text)]);
    assert_eq!(
        project.audit_within_limits("--fail-on-incomplete --fail-on never").exits(0).list("tests", &["name"]).len(),
        100
    );
}

#[test]
fn a_table_with_a_thousand_repeated_rows_is_fixed() {
    let table = |rows: usize| {
        let rows: String = (0..rows).map(|row| format!("    {},\n", row % 2_000)).collect();
        format!("import pytest\n@pytest.mark.parametrize('n', [\n{rows}])\ndef test_abs(n):\n    assert abs(n) == n\n")
    };
    let project = Project::new(&[("test_a.py", &table(3_000))]);
    project.run_within_limits("fix --write").exits(0);
    assert_eq!(project.read("test_a.py"), table(2_000));
}

#[test]
fn thousands_of_identical_tests_are_one_finding() {
    let text: String = (0..5_000).map(|number| test(&number.to_string(), "sum")).collect();
    let report = Project::new(&[("test_a.py", &text)]).audit_within_limits("").exits(1).json();
    assert_eq!(report["findings"].as_array().unwrap().len(), 1);
    assert_eq!(report["findings"][0]["tests"].as_array().unwrap().len(), 5_000);
}
