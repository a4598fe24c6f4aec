name: schedlint
description: Fail a pull request that leaves a Kubernetes pod with no node to run on.
branding:
  icon: server
  color: orange

inputs:
  paths:
    description: Charts, kustomizations, files or trees, one a line. Default is the configuration's targets, else the working directory.
  nodes:
    description: The inventory's files, one a line. Default is the configuration's, else nodes.yaml.
  config:
    description: The configuration file. Default is the nearest .schedlint.yaml.
  cluster:
    description: The one cluster of the configuration to lint.
  baseline:
    description: A file of findings to waive.
  fail-on:
    description: The severity that fails the step (error, warning or never).
    default: error
  strict:
    description: Whether anything unchecked fails the step (true or false).
    default: "false"
  sarif-file:
    description: Where to write a SARIF report as well.
  args:
    description: Further arguments, one a line and without quotes, such as --values=prod.yaml.
  working-directory:
    description: The folder to run in, to which the other paths are relative.
    default: .
  binary:
    description: An installed schedlint to run. Default is to build this action's source, and cache the result.

outputs:
  exit-code:
    description: 0 for a pass, 1 for findings, 2 if the job could not be done.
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

    # Saved now, because actions/cache would save nothing after a run with findings.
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
        # add PREFIX TEXT makes an argument of each line of TEXT that is not blank.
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
