# pre-commit hides the output of a hook that passes, which would hide warnings and unchecked entries. So each
# hook sets verbose, and passes --quiet to keep a clean run silent.

- id: schedlint
  name: schedlint
  description: Find pods that could never be scheduled, in the targets that read the changed files.
  entry: schedlint check --quiet --changed
  language: golang
  # This is a pattern, because "types: [yaml]" would miss a chart's helpers and archives.
  files: &inputs '(?i)\.(ya?ml|json|tpl|gotmpl|tgz|tar\.gz|env|properties|tf|tofu|tfvars|tftpl|tmpl|hcl)$|(^|/)(templates/|(Kustomization|(Chart|helmfile)\.lock|\.helmignore)$)'
  # Otherwise pre-commit splits the files between several runs, and each would report the same chart.
  require_serial: true
  verbose: true

- id: schedlint-all
  name: schedlint (whole repository)
  description: Lint every target on each commit. This also catches a commit that only deletes a file.
  entry: schedlint check --quiet
  language: golang
  always_run: true
  pass_filenames: false
  verbose: true

- id: schedlint-since
  name: schedlint (what the commit breaks)
  description: Report only what is new or worse since HEAD. This also catches a commit that only deletes a file.
  entry: schedlint check --quiet --since HEAD
  language: golang
  always_run: true
  pass_filenames: false
  verbose: true

- id: schedlint-system
  name: schedlint
  description: Run the schedlint hook with the binary on your PATH, so that pre-commit does not build one.
  entry: schedlint check --quiet --changed
  language: system
  files: *inputs
  require_serial: true
  verbose: true
