name: toolwatch
description: Annotate breaking changes to LLM tool definitions, and write the report to the job summary
branding:
  icon: eye
  color: red

inputs:
  base:
    description: The revision to compare with. By default a pull request's target, or what came before a push
    default: ""
  fail-on:
    description: Fail on a finding of this level or worse (breaking, unproven, risky, additive, neutral or none)
    default: unproven
  paths:
    description: Files or folders to report on, one a line. By default every changed tool file
    default: ""
  snapshots:
    description: With true, also start the servers that the baseline's settings declare, and fail if a snapshot is out of date
    default: "false"
  token:
    description: A token that may write to pull requests, to keep the report there as one comment. By default there is none
    default: ""
  working-directory:
    description: Where the repository is checked out
    default: "."
  binary:
    description: A toolwatch that is installed already. By default the action builds its own, and caches it
    default: ""

runs:
  using: composite
  steps:
    - id: source
      if: inputs.binary == ''
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/fingerprint.sh"

    - id: cache
      if: inputs.binary == ''
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/toolwatch
        key: ${{ steps.source.outputs.key }}

    - if: inputs.binary == '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      # Elsewhere, the checked repository's rust-toolchain.toml would choose the compiler.
      working-directory: ${{ github.action_path }}
      run: cargo install --locked --force --path . --root "$RUNNER_TEMP/toolwatch"

    # Saved here, because the cache's own last step is skipped when the gate fails.
    - if: inputs.binary == '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/toolwatch
        key: ${{ steps.source.outputs.key }}

    - shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BASE: ${{ inputs.base }}
        BINARY: ${{ inputs.binary }}
        FAIL_ON: ${{ inputs.fail-on }}
        PATHS: ${{ inputs.paths }}
        SNAPSHOTS: ${{ inputs.snapshots }}
        COMMENT_TOKEN: ${{ inputs.token }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        PUSH_BASE: ${{ github.event.before }}
        QUEUE_BASE: ${{ github.event.merge_group.base_sha }}
      # With `exec`, no shell that holds the token is left when the servers start.
      run: exec bash "$GITHUB_ACTION_PATH/action/check.sh"
