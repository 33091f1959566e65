use super::formats;

/// Each command as `folder: VARIABLE=value word|word`.
fn commands(file: &str, text: &str) -> Vec<String> {
    let shown = formats::read(file, text).into_iter().filter(|command| command.words.iter().any(|it| it == "runner"));
    shown
        .map(|command| {
            let environment = command.environment.iter().map(|(name, value)| format!("{name}={value} "));
            format!("{}: {}{}", command.folder, environment.collect::<String>(), command.words.join("|"))
        })
        .collect()
}

#[test]
fn a_shell_script_is_followed_through_folders_loops_and_variables() {
    let script = r#"#!/bin/sh
cd "$(dirname "$0")/../api" # it's there
cat <<END
don't stop
END
(cd web && TZ=UTC runner -k "a or b" > log 2>&1) || exit 1
for suite in unit slow; do runner "tests/$suite" $EXTRA; done
bash -c 'runner \
  last'
"#;
    let expected =
        ["api/web: TZ=UTC runner|-k|a or b", "api: runner|tests/unit|${EXTRA}", "api: runner|tests/slow|${EXTRA}"];
    assert_eq!(commands("scripts/test.sh", script), [&expected[..], &["api: runner|last"]].concat());
}

#[test]
fn each_line_of_a_recipe_starts_in_the_folder_of_its_file() {
    let makefile = "RUN ?= runner -q\nall:\n\tcd web && $(RUN) $$HOME\n\t@$(RUN) \\\n\t  unit\n";
    assert_eq!(commands("api/Makefile", makefile), ["api/web: runner|-q|${HOME}", "api: runner|-q|unit"]);
    assert_eq!(commands("justfile", "dir := \"unit\"\ntest:\n    A=1 runner {{ dir }}\n"), [": A=1 runner|unit"]);
}

#[test]
fn a_workflow_gives_a_command_for_each_value_of_its_matrix() {
    let workflow = "
on: push
jobs:
  test:
    defaults: { run: { working-directory: api } }
    strategy: { matrix: { part: [a], include: [{ part: b }] } }
    steps:
      - name: runner
        run: runner ${{ matrix.part }}
      - run: runner
        working-directory: web
        env: { TZ: UTC }
";
    assert_eq!(
        commands(".github/workflows/ci.yml", workflow),
        ["api: runner|a", "api: runner|b", "web: TZ=UTC runner"]
    );
    assert_eq!(commands(".gitlab-ci.yml", "job:\n  script:\n    - cd api\n    - runner a\n"), ["api: runner|a"]);
    assert_eq!(commands(".gitlab-ci.yml", "job: [\n  script:\n    - runner a\n"), [": runner|a"]);
}

#[test]
fn task_tables_and_programs_hold_commands() {
    assert_eq!(commands("package.json", r#"{"scripts": {"t": "cross-env A=1 runner a"}}"#), [": A=1 runner|a"]);
    assert_eq!(commands("tox.ini", "[testenv]\ndeps = runner\ncommands =\n  x: runner {posargs:a}\n"), [": runner|a"]);
    let pyproject = "[project]\ndependencies = ['runner']\n[tool.poe.tasks]\nt = { cmd = 'runner a', cwd = 'api' }\n";
    assert_eq!(commands("pyproject.toml", pyproject), ["api: runner|a"]);
    let noxfile = "session.install('runner')\nsession.run(\n  'runner',\n  '-k', \"not a\", env={'A': '1'})\n";
    assert_eq!(commands("noxfile.py", noxfile), [": runner|-k|not a"]);
    assert_eq!(commands("Rakefile", "task :t do\n  sh 'runner a'\nend\n"), [": runner|a"]);
}

#[test]
fn any_text_can_be_read() {
    for text in ["$(", "${é", "\\é'", "a #é", "\"$(\"`", "x=(", "$é", "))(", "a\\", "for", "A=$A$A$A\n"] {
        for file in ["a.sh", "Makefile", "tox.ini", "Rakefile", ".gitlab-ci.yml"] {
            assert_eq!(commands(file, &text.repeat(6)), [""; 0]);
        }
    }
}
