version: "2"

run:
  tests: true
  timeout: 30m
  build-tags: [bench, conformance, helmfile, integration, opentofu]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard
  enable:
    - bidichk
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - gocognit
    - gocritic
    - intrange
    - lll
    - misspell
    - nolintlint
    - reassign
    - revive
    - thelper
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign

  settings:
    gocognit:
      min-complexity: 25
    gocritic:
      enabled-checks: [ruleguard]
      settings:
        ruleguard:
          rules: ${base-path}/scripts/ruleguard/rules.go
          failOn: all
    lll:
      line-length: 120
    # With no locale, misspell accepts both the prose's British spelling and Kubernetes' American names.
    misspell: {}
    nolintlint:
      require-explanation: true
      require-specific: true
    errcheck:
      # Reports go through a buffer, whose Flush returns the first error.
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    depguard:
      rules:
        offline-and-inert:
          list-mode: lax
          files: ["!$test", "!**/conformance/**", "!**/benchmark/**", "!**/internal/fetch/**"]
          allow: [net/url, net/netip, k8s.io/client-go/kubernetes/scheme]
          deny:
            - {pkg: os/exec, desc: only internal/fetch starts a program}
            - {pkg: net, desc: only internal/fetch makes a connection}
            - {pkg: oras.land, desc: only internal/fetch makes a connection}
            - {pkg: k8s.io/client-go, desc: schedlint talks to no cluster}
        only-the-fetch-command-fetches:
          list-mode: lax
          files: ["!$test", "!**/lint/cli/fetch.go"]
          deny:
            - {pkg: github.com/schedlint/schedlint/internal/fetch, desc: a lint makes no connection}
        shared-code-knows-no-stage:
          list-mode: lax
          files:
            - "**/internal/{admission,capacity,files,model,placement,spelling,yamldoc,yamledit,yamlfield}/**"
            - "!$test"
          deny:
            - {pkg: github.com/schedlint/schedlint/lint, desc: the stages import internal/ and not the reverse}
            - {pkg: github.com/schedlint/schedlint/render, desc: the stages import internal/ and not the reverse}
            - {pkg: github.com/schedlint/schedlint/rules, desc: the stages import internal/ and not the reverse}
        rendering-knows-no-rule:
          list-mode: lax
          files: ["**/render/**", "!$test"]
          deny:
            - {pkg: github.com/schedlint/schedlint/lint, desc: data flows from render to lint}
            - {pkg: github.com/schedlint/schedlint/rules, desc: rendering knows no rule}
        rules-only-check:
          list-mode: lax
          files: ["**/rules/*.go", "!$test"]
          deny:
            - {pkg: os, desc: a rule reads no file and prints nothing}
            - {pkg: github.com/schedlint/schedlint/internal/files, desc: a rule reads no file}
            - {pkg: github.com/schedlint/schedlint/lint, desc: data flows from rules to lint}
            - {pkg: github.com/schedlint/schedlint/render, desc: rules see only the model}

  exclusions:
    rules:
      # Tests misspell keys on purpose, and a table's loop is long without being intricate.
      - path: _test\.go
        linters: [gocognit, misspell]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/schedlint/schedlint]
