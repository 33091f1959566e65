- id: testaudit
  name: testaudit
  description: Refuses a push that adds duplicate tests or untested input domains. With --all-files, audits the work tree.
  entry: testaudit hook pre-push
  language: rust
  stages: [pre-push]
  pass_filenames: false
  always_run: true
  minimum_pre_commit_version: "3.2.0"
- id: testaudit-system
  name: testaudit
  description: The same, with a testaudit that is already on PATH.
  entry: testaudit hook pre-push
  language: system
  stages: [pre-push]
  pass_filenames: false
  always_run: true
  minimum_pre_commit_version: "3.2.0"
