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
  since:
    description: A git revision, such as origin/main. Only what is new or worse since then is reported. The checkout must hold it, as it does with fetch-depth 0.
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
  fetch:
    description: Whether to download the remote charts, bases and files first, and keep them between runs (true or false).
    default: "false"
  allow-hosts:
    description: The only hosts that the download may contact, one a line. Default is any host.
  fetch-args:
    description: Further arguments for the download, one a line and without quotes. It does not get those of args.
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

    # Only the fetched sources are kept between runs. The renders beside them may hold Secrets.
    - id: restored
      if: inputs.fetch == 'true'
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/schedlint-cache/sources
        key: schedlint-sources-${{ runner.os }}-${{ github.job }}-newest
        restore-keys: schedlint-sources-${{ runner.os }}-${{ github.job }}-

    - id: lint
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_NODES: ${{ inputs.nodes }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_CLUSTER: ${{ inputs.cluster }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_SINCE: ${{ inputs.since }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_FETCH: ${{ inputs.fetch }}
        INPUT_ALLOW_HOSTS: ${{ inputs.allow-hosts }}
        INPUT_FETCH_ARGS: ${{ inputs.fetch-args }}
        INPUT_BINARY: ${{ inputs.binary }}
      run: |
        # add PREFIX TEXT makes an argument of each line of TEXT that is not blank.
        add() {
          while read -r line; do
            if [[ -n $line ]]; then arguments+=("$1$line"); fi
          done <<< "${2//$'\r'/}"
        }
        # begin ARGUMENT... starts a command line, with the inputs that both commands take.
        begin() {
          arguments=("$@")
          add --nodes= "$INPUT_NODES"
          add --config= "$INPUT_CONFIG"
          add --cluster= "$INPUT_CLUSTER"
          add --since= "$INPUT_SINCE"
        }
        # finish runs the command line on the paths, and keeps the highest exit code.
        code=0
        finish() {
          arguments+=(--)
          add "" "$INPUT_PATHS"
          "${INPUT_BINARY:-$RUNNER_TEMP/schedlint-bin/schedlint}" "${arguments[@]}" || code=$(($? > code ? $? : code))
        }

        if [[ $INPUT_FETCH == true ]]; then
          export SCHEDLINT_CACHE=$RUNNER_TEMP/schedlint-cache
          begin fetch --update
          add --allow-host= "$INPUT_ALLOW_HOSTS"
          add "" "$INPUT_FETCH_ARGS"
          finish
          records=$SCHEDLINT_CACHE/sources/refs
          if [[ -d $records ]]; then
            digest=$(find "$records" -type f -exec cat {} + | LC_ALL=C sort | git hash-object --stdin)
            echo "sources=$digest" >> "$GITHUB_OUTPUT"
          fi
        elif [[ -n $INPUT_FETCH && $INPUT_FETCH != false ]]; then
          echo "schedlint: the input fetch takes true or false" >&2
          code=2
        fi

        begin check --format=github
        add --baseline= "$INPUT_BASELINE"
        add --fail-on= "$INPUT_FAIL_ON"
        add --strict= "$INPUT_STRICT"
        add --output=sarif= "$INPUT_SARIF_FILE"
        add "" "$INPUT_ARGS"
        finish

        echo "exit-code=$code" >> "$GITHUB_OUTPUT"
        exit "$code"

    # The key follows the sources, so they are saved only when they have changed, and also after findings.
    - if: >-
        !cancelled() && steps.lint.outputs.sources != '' &&
        !endsWith(steps.restored.outputs.cache-matched-key, steps.lint.outputs.sources)
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/schedlint-cache/sources
        key: schedlint-sources-${{ runner.os }}-${{ github.job }}-${{ steps.lint.outputs.sources }}
