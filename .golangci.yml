version: "2"
linters:
  default: standard
  enable:
    - errorlint
    - misspell
    - unconvert
    - wastedassign
  settings:
    staticcheck:
      dot-import-whitelist:
        - github.com/crawlvet/crawlvet/internal/testkit/testserver
  exclusions:
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt
