//! Which test files an edit to shared production code has linked again.

use super::Texts;
use super::host::Cache;

const NONE: [&str; 0] = [];

/// A source file with three functions. A test file calls `first`, another `last`, and none the one between them.
struct Project {
    source: (&'static str, &'static str),
    /// Its path and text, in which `NAME` stands for the function.
    test: (&'static str, &'static str),
    others: &'static [(&'static str, &'static str)],
    comment: &'static str,
}

const PROJECTS: [Project; 5] = [
    Project {
        source: (
            "shop.py",
            "def first(count):\n    return 11\n\ndef between(count):\n    return 22\n\n\
             def last(count):\n    return count\n",
        ),
        test: ("test_NAME.py", "from shop import NAME\n\ndef test_NAME():\n    assert NAME(1) == 1\n"),
        others: &[],
        comment: "#",
    },
    Project {
        source: (
            "shop.ts",
            "export function first(count) {\n  return 11;\n}\n\
             export function between(count) {\n  return 22;\n}\n\
             export function last(count) {\n  return count;\n}\n",
        ),
        test: (
            "NAME.test.ts",
            "import { expect, it } from 'vitest';\nimport { NAME } from './shop';\n\
             it('counts', () => {\n  expect(NAME(1)).toBe(1);\n});\n",
        ),
        others: &[("package.json", "{}")],
        comment: "//",
    },
    Project {
        source: (
            "shop/shop.go",
            "package shop\n\nfunc Dofirst(count int) int {\n\treturn 11\n}\n\
             func Dobetween(count int) int {\n\treturn 22\n}\n\
             func Dolast(count int) int {\n\treturn count\n}\n",
        ),
        test: (
            "shop/NAME_test.go",
            "package shop\n\nimport \"testing\"\n\n\
             func Test_NAME(t *testing.T) {\n\tif DoNAME(1) != 1 {\n\t\tt.Fatal(\"wrong\")\n\t}\n}\n",
        ),
        others: &[("go.mod", "module example.com/shop\n")],
        comment: "//",
    },
    Project {
        source: (
            "src/main/java/Shop.java",
            "public class Shop {\n  public static int first(int count) {\n    return 11;\n  }\n\
             public static int between(int count) {\n    return 22;\n  }\n\
             public static int last(int count) {\n\
             return count;\n  }\n}\n",
        ),
        test: (
            "src/test/java/NAMETest.java",
            "import static org.junit.jupiter.api.Assertions.assertEquals;\nimport org.junit.jupiter.api.Test;\n\
             class NAMETest {\n  @Test void counts() {\n    assertEquals(1, Shop.NAME(1));\n  }\n}\n",
        ),
        others: &[("pom.xml", "<project></project>")],
        comment: "//",
    },
    Project {
        source: (
            "lib/shop.rb",
            "module Shop\n  def self.first(count)\n    return 11\n  end\n\
             def self.between(count)\n    return 22\n  end\n\
             def self.last(count)\n    return count\n  end\nend\n",
        ),
        test: (
            "spec/NAME_spec.rb",
            "require 'shop'\nRSpec.describe Shop do\n  it 'counts' do\n    expect(Shop.NAME(1)).to eq(1)\n  end\nend\n",
        ),
        others: &[("Gemfile", "gem 'rspec'\n")],
        comment: "#",
    },
];

/// A known gap: the other projects' tests call a method on a receiver of unknown type, or name a Ruby constant. Either
/// has the whole source file searched, so an edit to any of its functions links them again.
fn read_by_function() -> [&'static Project; 2] {
    [&PROJECTS[0], &PROJECTS[3]]
}

impl Project {
    fn texts(&self) -> Texts {
        let tests =
            ["first", "last"].map(|name| (self.test.0.replace("NAME", name), self.test.1.replace("NAME", name)));
        let others = self.others.iter().chain([&self.source]);
        others.map(|&(file, text)| (file.to_owned(), text.to_owned())).chain(tests).collect()
    }

    /// The test files that are linked again after an edit to the source file.
    #[track_caller]
    fn linked_after(&self, edit: impl Fn(&str) -> String) -> Vec<String> {
        let (cache, mut texts) = (Cache::default(), self.texts());
        assert_eq!(cache.audit(&texts).len(), 2, "{}", self.source.0);
        assert_ne!(texts.insert(self.source.0.to_owned(), edit(self.source.1)), Some(edit(self.source.1)));
        cache.audit(&texts)
    }
}

#[test]
fn comments_and_layout_link_no_test_file() {
    for project in &PROJECTS {
        let Project { source: (file, _), comment, .. } = project;
        let commented = |text: &str| text.replace('\n', &format!(" {comment} Beside.\n{comment} Between.\n"));
        assert_eq!(project.linked_after(commented), NONE, "{file}");
        assert_eq!(
            project.linked_after(|text| text.replace('\n', "\n\n").replace("return ", "return  ")),
            NONE,
            "{file}"
        );
    }
}

#[test]
fn the_body_of_a_function_that_no_test_reads_links_no_test_file() {
    for project in read_by_function() {
        assert_eq!(project.linked_after(|text| text.replace("22", "(count)")), NONE, "{}", project.source.0);
    }
}

#[test]
fn the_body_of_a_function_does_not_link_the_tests_of_another() {
    for project in read_by_function() {
        let linked = project.linked_after(|text| text.replace("11", "(count)"));
        assert!(linked.iter().all(|file| file.contains("first")), "{linked:?}");
    }
}

#[test]
fn a_signature_or_a_syntax_error_links_every_reader() {
    for project in &PROJECTS {
        assert_eq!(project.linked_after(|text| text.replace("between", "middle")).len(), 2, "{}", project.source.0);
        assert_eq!(project.linked_after(|text| text.replace("22", "((")).len(), 2, "{}", project.source.0);
    }
}

#[test]
fn the_line_of_a_syntax_error_in_another_file_does_not_go_stale() {
    let (cache, mut texts) = (Cache::default(), PROJECTS[0].texts());
    for start in ["", "# Moved down.\n"] {
        texts.insert("shop.py".to_owned(), start.to_owned() + &PROJECTS[0].source.1.replace("22", "* /"));
        assert_eq!(cache.audit(&texts).len(), 2);
    }
}

#[test]
fn a_project_keeps_its_facts_while_files_come_and_go() {
    let (cache, mut texts) = (Cache::default(), PROJECTS[0].texts());
    cache.audit(&texts);
    for number in 0..12 {
        texts.insert(format!("tools/tool_{number}.py"), String::new());
        texts.remove(&format!("tools/tool_{}.py", number - 3));
        assert_eq!(cache.audit(&texts), NONE, "step {number}");
    }
}

#[test]
fn two_repositories_with_the_same_paths_share_a_cache_without_harm() {
    let (cache, one) = (Cache::default(), PROJECTS[0].texts());
    let other: Texts = one.iter().map(|(file, text)| (file.clone(), text.replace('1', "40"))).collect();
    assert_eq!([&one, &other, &one, &other].map(|texts| cache.audit(texts).len()), [2, 2, 0, 0]);
}
