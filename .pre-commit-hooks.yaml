# pre-commit hides the output of a hook that passes, and with it warnings and unchecked entries. So each
# hook is verbose, and --quiet keeps a clean run silent.

- id: schedlint
  name: schedlint
  description: Find pods that could never be scheduled, in the targets that read the changed files.
  entry: schedlint check --quiet --changed
  language: golang
  # types: [yaml] would miss a chart's helpers and archives.
  files: &inputs '(?i)\.(ya?ml|json|tpl|gotmpl|tgz|tar\.gz|env|properties)$|(^|/)(templates/|(Kustomization|Chart\.lock|\.helmignore)$)'
  # In parallel, each share of the files would render and report the same chart again.
  require_serial: true
  verbose: true

- id: schedlint-all
  name: schedlint (whole repository)
  description: Lint every target on each commit, which also catches what a deleted file breaks.
  entry: schedlint check --quiet
  language: golang
  always_run: true
  pass_filenames: false
  verbose: true

- id: schedlint-system
  name: schedlint
  description: The schedlint hook, with the binary on your PATH instead of one that pre-commit builds.
  entry: schedlint check --quiet --changed
  language: system
  files: *inputs
  require_serial: true
  verbose: true
