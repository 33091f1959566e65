# A GitLab CI job to copy or include. docs/ci.md explains it.
testaudit:
  stage: test
  image: rust:1.95
  variables:
    # The merge base must be in the clone.
    GIT_DEPTH: "0"
    CARGO_INSTALL_ROOT: $CI_PROJECT_DIR/.testaudit
    TESTAUDIT_VERSION: "0.1.0"
  cache:
    key: testaudit-$TESTAUDIT_VERSION
    paths: [.testaudit]
    when: always
  before_script:
    - export PATH="$CARGO_INSTALL_ROOT/bin:$PATH"
    - command -v testaudit || cargo install --locked --git "${TESTAUDIT_GIT_URL:?set it to the repository of testaudit}" --tag "v$TESTAUDIT_VERSION" testaudit
  script:
    # GitLab compares a merge request's report with the target branch's, so both cover everything.
    - testaudit --fail-on never --format gitlab --output html=testaudit.html > gl-code-quality-report.json
    # This gates on what a merge request or a push adds. A pipeline for no change, such as a schedule, gates on everything.
    - testaudit --diff --new-only
  artifacts:
    when: always
    paths: [testaudit.html]
    reports:
      codequality: gl-code-quality-report.json
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
