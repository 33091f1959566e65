name: testaudit
description: Finds duplicate tests and untested input domains, and gates on what a change adds
branding:
  icon: check-square
  color: blue

inputs:
  scope:
    description: "`new` gates on what the change adds, `changed` on all that it touches, `all` on the whole repository"
    default: new
  base:
    description: The revision to compare with. By default, testaudit takes it from the event, and audits everything where the event has no change
  baseline:
    description: A baseline file, whose findings do not gate
  fail-on:
    description: The lowest severity that fails the step, of error, warning, info and never
    default: error
  paths:
    description: Files and folders to report on, one a line
  args:
    description: Further arguments, one a line, such as --output=sarif=testaudit.sarif
  working-directory:
    description: The folder to run in
    default: .
  binary:
    description: A testaudit that is already installed. With this, nothing is downloaded
  version:
    description: The release to download, such as 0.1.0. By default, the version of this action
  repository:
    description: The OWNER/NAME that holds the releases. By default, that of this action
  token:
    description: The token for downloading the release and its attestation
    default: ${{ github.token }}

outputs:
  exit-code:
    description: 0 passed, 1 failed, 2 could not run, 3 incomplete
    value: ${{ steps.audit.outputs.exit-code }}
  json:
    description: The path of the JSON report
    value: ${{ steps.audit.outputs.json }}
  markdown:
    description: The path of the Markdown report, which fits in a comment
    value: ${{ steps.audit.outputs.markdown }}

runs:
  using: composite
  steps:
    - id: install
      if: inputs.binary == ''
      shell: bash
      env:
        GH_TOKEN: ${{ inputs.token }}
        INPUT_REPOSITORY: ${{ inputs.repository || github.action_repository }}
        INPUT_VERSION: ${{ inputs.version }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action/install.sh"

    - id: audit
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_BINARY: ${{ inputs.binary || steps.install.outputs.binary }}
        INPUT_SCOPE: ${{ inputs.scope }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_ARGS: ${{ inputs.args }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action/audit.sh"
