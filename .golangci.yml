version: "2"
linters:
  enable: [bodyclose, errorlint, misspell, nilerr, unconvert, unparam, wastedassign]
  settings:
    staticcheck:
      dot-import-whitelist: [aiserve/assistant/workspace/workspacetest]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
