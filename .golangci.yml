version: "2"
run:
  timeout: 10m
linters:
  default: standard
  enable:
    - copyloopvar
    - errorlint
    - forbidigo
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
    forbidigo:
      forbid:
        - pattern: ^os\.Rename$
          msg: use robustio.Rename, which on Windows waits for a reader to close the file
        - pattern: ^flock\.New(Flock)?$
          msg: use atomicfile.NewLock, which works on NFS
    gocyclo:
      min-complexity: 20
    errcheck:
      exclude-functions:
        # These write to hashes, to the terminal, or to writers whose Flush is checked.
        - fmt.Fprintf
        - fmt.Fprintln
  exclusions:
    rules:
      - linters: [forbidigo]
        path: _test\.go$|^internal/atomicfile/lock\.go$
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
