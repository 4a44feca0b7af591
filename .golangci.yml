version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - nilnesserr
    - nolintlint
    - reassign
    - unconvert
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    # Imports point one way. A name without $ also covers the packages below it.
    depguard:
      rules:
        foundations:
          list-mode: lax
          files: ["**/internal/column/*.go", "**/internal/syntax/**", "!$test"]
          allow:
            - github.com/weir-dsms/weir/internal/invariants
            - github.com/weir-dsms/weir/internal/suggest
          deny:
            - pkg: github.com/weir-dsms/weir
              desc: the rest is built on columns and syntax
        runtime:
          files: ["**/internal/operator/**", "**/internal/dataflow/**", "!$test"]
          deny:
            - pkg: github.com/weir-dsms/weir/internal/syntax
              desc: &runtime operators and dataflow see only batches
            - pkg: github.com/weir-dsms/weir/internal/format
              desc: *runtime
            - pkg: github.com/weir-dsms/weir/internal/source
              desc: *runtime
            - pkg: github.com/weir-dsms/weir/internal/plan
              desc: *runtime
        formats:
          list-mode: lax
          files: ["**/internal/format/**", "!$test"]
          allow:
            - github.com/weir-dsms/weir/internal/column
            - github.com/weir-dsms/weir/internal/decimal
            - github.com/weir-dsms/weir/internal/expr/pattern
            - github.com/weir-dsms/weir/internal/format
            - github.com/weir-dsms/weir/internal/invariants
            - github.com/weir-dsms/weir/internal/suggest
            - github.com/weir-dsms/weir/internal/value
          deny:
            - pkg: github.com/weir-dsms/weir
              desc: a format turns bytes into columns and back, and knows no engine
        command-line:
          files: ["$all", "!**/cmd/**", "!$test"]
          deny:
            - pkg: github.com/weir-dsms/weir/internal/cli$
              desc: only commands and tests may use the command line

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
