name: schedlint
description: Fail a pull request that leaves a Kubernetes pod with no node to run on.
branding:
  icon: server
  color: orange

inputs:
  paths:
    description: The charts, kustomizations, files or folders to check, one on each line. The default is the configuration's targets, or else the working directory.
  nodes:
    description: The files of the node inventory, one on each line. The default is the inventory in the configuration, or else nodes.yaml.
  config:
    description: The configuration file. The default is the nearest .schedlint.yaml.
  cluster:
    description: Check only this cluster of the configuration.
  baseline:
    description: A baseline file. The findings that it lists do not fail the step.
  fail-on:
    description: The lowest severity that fails the step (error, warning or never).
    default: error
  strict:
    description: Whether the step fails when something could not be checked (true or false).
    default: "false"
  sarif-file:
    description: A file to write a SARIF report to, besides the annotations.
  args:
    description: Further arguments, one on each line and without quotes, such as --values=prod.yaml.
  working-directory:
    description: The folder to run in. The other paths are relative to it.
    default: .
  binary:
    description: The path of an installed schedlint. By default, the action builds schedlint from its own source and caches it.

outputs:
  exit-code:
    description: The exit code of schedlint, which is 0 for a pass, 1 for findings and 2 if it could not do its job.
    value: ${{ steps.lint.outputs.exit-code }}

# Inputs reach the scripts through env alone, so that no input is ever read as shell code.
runs:
  using: composite
  steps:
    - id: source
      if: inputs.binary == ''
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        digest=$(find . -name .git -prune -o -type f -print0 | LC_ALL=C sort -z | xargs -0 cat | git hash-object --stdin)
        echo "key=schedlint-$RUNNER_OS-$RUNNER_ARCH-$digest" >> "$GITHUB_OUTPUT"

    - id: cache
      if: inputs.binary == ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/schedlint-bin
        key: ${{ steps.source.outputs.key }}

    - if: inputs.binary == '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/setup-go@v6
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false

    - id: build
      if: inputs.binary == '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: go -C "$GITHUB_ACTION_PATH" build -buildvcs=false -o "$RUNNER_TEMP/schedlint-bin/" .

    # The binary is saved here, because actions/cache would save nothing after a run with findings.
    - if: inputs.binary == '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/schedlint-bin
        key: ${{ steps.source.outputs.key }}

    - id: lint
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_NODES: ${{ inputs.nodes }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_CLUSTER: ${{ inputs.cluster }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_BINARY: ${{ inputs.binary }}
      run: |
        arguments=(check --format=github)
        # add PREFIX TEXT adds one argument for each line of TEXT that is not blank, with PREFIX before it.
        add() {
          while read -r line; do
            if [[ -n $line ]]; then arguments+=("$1$line"); fi
          done <<< "${2//$'\r'/}"
        }
        add --nodes= "$INPUT_NODES"
        add --config= "$INPUT_CONFIG"
        add --cluster= "$INPUT_CLUSTER"
        add --baseline= "$INPUT_BASELINE"
        add --fail-on= "$INPUT_FAIL_ON"
        add --strict= "$INPUT_STRICT"
        add --output=sarif= "$INPUT_SARIF_FILE"
        add "" "$INPUT_ARGS"
        arguments+=(--)
        add "" "$INPUT_PATHS"

        code=0
        "${INPUT_BINARY:-$RUNNER_TEMP/schedlint-bin/schedlint}" "${arguments[@]}" || code=$?
        echo "exit-code=$code" >> "$GITHUB_OUTPUT"
        exit "$code"
