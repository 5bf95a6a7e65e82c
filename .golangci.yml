version: "2"

linters:
  # errcheck, govet, ineffassign, staticcheck and unused.
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - errorlint
    - godox
    - nolintlint
    - rowserrcheck
    - unconvert
    - wastedassign
  settings:
    errorlint:
      # Readers end with io.EOF itself, and a wrapped one is a failure.
      comparison: false
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      # An unchecked Close, Flush, Remove or Print.
      - std-error-handling

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
