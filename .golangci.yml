version: "2"

linters:
  default: standard
  disable:
    - govet # "make lint" runs go vet itself
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - exhaustive
    - gocritic
    - intrange
    - misspell
    - nilerr
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    exhaustive:
      default-signifies-exhaustive: true
    nolintlint:
      allow-unused: true # some apply to one platform only
      require-explanation: true
      require-specific: true
  exclusions:
    rules:
      # A deferred clean-up of something that was only read, or is thrown away.
      - linters: [errcheck]
        source: 'defer ([\w.]+\.Close|os\.RemoveAll)\('

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes: [github.com/idmint/idmint]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
