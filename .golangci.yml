version: "2"
run:
  timeout: 10m
linters:
  default: standard
  enable:
    - copyloopvar
    - errorlint
    - gocritic
    - gocyclo
    - misspell
    - nilerr
    - revive
    - unconvert
    - unparam
    - usetesting
    - wastedassign
  settings:
    gocyclo:
      min-complexity: 20
    errcheck:
      exclude-functions:
        # These write to hashes, to the terminal, or to writers whose Flush is checked.
        - fmt.Fprintf
        - fmt.Fprintln
  exclusions:
    rules:
      # A file that was only read has nothing to lose.
      - linters: [errcheck]
        source: defer (file|r)\.Close\(\)
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - github.com/ppotrain/ppotrain
