//! Renaming locals, reformatting and commenting change no verdict; changing any other token ends a
//! duplicate.

use fastrand::Rng;
use testaudit_analysis::facts::TestStatus;
use testaudit_ir::link::Frontend;
use testaudit_rules::verdicts::Verdicts;

use super::{audit, of_rule};

const SEEDS: u64 = 25;

/// A test file in pieces. In `body`, `$a` is a local, `~` is a place where a line may break, and
/// `MESSAGE` is a failure message.
struct Sample {
    frontend: &'static dyn Frontend,
    support: &'static [(&'static str, &'static str)],
    path: &'static str,
    head: &'static str,
    /// Holds `TITLE`.
    open: &'static str,
    body: &'static str,
    close: &'static str,
    tail: &'static str,
    comment: &'static str,
}

const SAMPLES: &[Sample] = &[
    #[cfg(feature = "javascript")]
    Sample {
        frontend: &testaudit_javascript::JavaScript,
        support: &[("cart.ts", "export class Cart {}\n")],
        path: "cart.test.ts",
        head: "import { expect, it } from 'vitest'\nimport { Cart } from './cart'\n",
        open: "it('TITLE', async () => {\n",
        body: "const $a = new Cart<string>(~{ rate: 2, open: true })\n\
               const { total: $b } = await $a.add(~\"pen\", ~3 + 4)\n\
               for (const $c of [~5, ~6]) $a.items.push($c)\n\
               expect(~$a.items.map(($d) => $d - $b), MESSAGE).not.toEqual([~7])\n",
        close: "})\n",
        tail: "",
        comment: "//",
    },
    #[cfg(feature = "python")]
    Sample {
        frontend: &testaudit_python::Python,
        support: &[("cart.py", "class Cart: pass\n")],
        path: "test_cart.py",
        head: "from cart import Cart\n",
        open: "def test_TITLE():\n",
        body: "$a = Cart(~rate=2, ~open=True)\n\
               $b, $c = $a.add(~\"pen\", ~3 + 4, {\"gift\": 5})\n\
               assert [~$d - $b for $d in $a.items if $d == $c] == [~7], MESSAGE\n",
        close: "",
        tail: "",
        comment: "#",
    },
    #[cfg(feature = "go")]
    Sample {
        frontend: &testaudit_go::Go,
        support: &[("go.mod", "module example.com/shop\n"), ("cart.go", "package shop\ntype Cart struct{}\n")],
        path: "cart_test.go",
        head: "package shop\nimport \"testing\"\n",
        open: "func Test_TITLE($t *testing.T) {\n",
        body: "$a := &Cart{~Rate: 2, ~Open: true}\n\
               $b, $c := $a.Add(~\"pen\", ~3 + 4)\n\
               defer $a.Close($c)\n\
               for _, $d := range []int{~5, ~6} { if $d - $b == 7 { $t.Errorf(MESSAGE) } }\n",
        close: "}\n",
        tail: "",
        comment: "//",
    },
    #[cfg(feature = "java")]
    Sample {
        frontend: &testaudit_java::Java,
        support: &[("src/main/java/Cart.java", "class Cart {}\n")],
        path: "src/test/java/CartTest.java",
        head: "import static org.junit.jupiter.api.Assertions.*;\nimport org.junit.jupiter.api.Test;\nclass CartTest {\n",
        open: "@Test void TITLE() {\n",
        body: "Cart<String> $a = new Cart<>(~2, ~true);\n\
               long $b = $a.add(~\"pen\", ~3 + 4);\n\
               for (int $c : new int[] {~5, ~6}) $a.items.add($c);\n\
               assertEquals(~7, ~$a.count($d -> $d - $b == 8), MESSAGE);\n",
        close: "}\n",
        tail: "}\n",
        comment: "//",
    },
    #[cfg(feature = "ruby")]
    Sample {
        frontend: &testaudit_ruby::Ruby,
        support: &[("lib/cart.rb", "class Cart\nend\n")],
        path: "spec/cart_spec.rb",
        head: "require 'cart'\nRSpec.describe Cart do\n",
        open: "it 'TITLE' do\n",
        body: "$a = Cart.new(~rate: 2, ~open: true)\n\
               $b, $c = $a.add(~\"pen\", ~3 + 4, :gift)\n\
               expect(~$a.items.map { |$d| $d - $b == $c }).to eq([~7]), MESSAGE\n",
        close: "end\n",
        tail: "end\n",
        comment: "#",
    },
];

impl Sample {
    /// One test, with names, layout, comments and a message drawn from `rng`.
    fn test(&self, body: &str, rng: &mut Rng) -> String {
        let word = |rng: &mut Rng| (0..rng.usize(5..9)).map(|_| rng.lowercase()).collect::<String>();
        let mut text = self.open.replace("TITLE", &word(rng));
        for line in body.lines() {
            if rng.bool() {
                text += &format!("    {} {}\n\n", self.comment, word(rng));
            }
            text += "    ";
            for character in line.chars() {
                match character {
                    '~' => text += ["", " ", "\n        "][rng.usize(..3)],
                    _ => text.push(character),
                }
            }
            text.push('\n');
        }
        for local in ["$a", "$b", "$c", "$d", "$t"] {
            text = text.replace(local, &word(rng));
        }
        text.replace("MESSAGE", &format!("\"{}\"", word(rng))) + self.close
    }

    fn audit(&self, bodies: &[&str], rng: &mut Rng) -> (String, Verdicts) {
        let tests: String = bodies.iter().map(|body| self.test(body, rng)).collect();
        let text = [self.head, &tests, self.tail].concat();
        let files: Vec<_> = self.support.iter().copied().chain([(self.path, text.as_str())]).collect();
        let verdicts = audit(self.frontend, &files);
        (text, verdicts)
    }
}

/// The body with one token changed, for each token but the names of locals and the punctuation.
fn mutants(body: &str) -> Vec<String> {
    let is_word = |character: char| character.is_alphanumeric() || character == '$';
    let mut mutants = Vec::new();
    let mut start = 0;
    for piece in body.split_inclusive(|character| !is_word(character)) {
        let word = piece.trim_end_matches(|character| !is_word(character));
        let changed = match word {
            "" | "MESSAGE" => None,
            "true" => Some("false".to_owned()),
            "True" => Some("False".to_owned()),
            "await" | "defer" => Some(String::new()),
            "const" => Some("var".to_owned()),
            _ if word.starts_with('$') => Some(if word == "$a" { "$b" } else { "$a" }.to_owned()),
            _ => Some(format!("{word}1")),
        };
        mutants.extend(changed.map(|changed| [&body[..start], &changed, &body[start + word.len()..]].concat()));
        start += piece.len();
    }
    for (operator, other) in [(" + ", " - "), (" - ", " + "), (" == ", " != "), ("&", ""), (".not", "")] {
        mutants.extend(
            body.match_indices(operator).map(|(at, _)| [&body[..at], other, &body[at + operator.len()..]].concat()),
        );
    }
    mutants
}

#[test]
fn renaming_reformatting_and_commenting_change_no_verdict() {
    for sample in SAMPLES {
        let (second, third) = (sample.body.replace("\"pen", "\"ink"), sample.body.replace("\"pen", "\"pad"));
        let summaries = (0..SEEDS).map(|seed| {
            let (text, verdicts) =
                sample.audit(&[sample.body, sample.body, &second, &third], &mut Rng::with_seed(seed));
            let held = |rule| of_rule(&verdicts, rule).iter().map(|finding| finding.tests.len()).collect::<Vec<_>>();
            assert_eq!(
                (held("duplicate-test"), held("parameterization-candidate")),
                (vec![2], vec![3]),
                "seed {seed}:\n{text}"
            );
            let mut prints: Vec<_> =
                verdicts.findings.iter().map(|finding| (finding.fingerprint, finding.parts.clone())).collect();
            prints.sort();
            prints
        });
        let summaries: Vec<_> = summaries.collect();
        assert!(summaries.iter().all(|summary| *summary == summaries[0]), "a fingerprint moved in {}", sample.path);
    }
}

#[test]
fn changing_any_other_token_ends_a_duplicate() {
    for sample in SAMPLES {
        let (mutants, mut compared) = (mutants(sample.body), 0);
        for (mutant, seed) in mutants.iter().zip(0..) {
            let (text, verdicts) = sample.audit(&[sample.body, mutant], &mut Rng::with_seed(seed));
            assert!(of_rule(&verdicts, "duplicate-test").is_empty(), "seed {seed}:\n{text}");
            compared +=
                usize::from(verdicts.tests.iter().filter(|test| test.status == TestStatus::Analyzed).count() == 2);
        }
        // A changed keyword is a syntax error, which proves little.
        assert!(
            compared * 4 > mutants.len() * 3,
            "only {compared} of {} mutants parse in {}",
            mutants.len(),
            sample.path
        );
    }
}
