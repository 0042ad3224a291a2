version: "2"

run:
  timeout: 20m
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - ginkgolinter
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    # Imports point down the list of folders in docs/architecture.md.
    depguard:
      rules:
        cli:
          files: ["**/internal/cli/**", "!$test"]
          deny:
            - pkg: github.com/platformbundle/operator/controllers
        aside:
          files: ["**/internal/metrics/**", "**/internal/version/**"]
          deny:
            - pkg: github.com/platformbundle/operator/controllers
            - pkg: github.com/platformbundle/operator/internal
        report:
          files: ["**/internal/report/**", "!$test"]
          deny:
            - pkg: github.com/platformbundle/operator/controllers
            - pkg: github.com/platformbundle/operator/internal/cli
        notify:
          files: ["**/internal/notify/**", "!$test"]
          deny:
            - pkg: github.com/platformbundle/operator/controllers
            - pkg: github.com/platformbundle/operator/internal/cli
            - pkg: github.com/platformbundle/operator/internal/report
        fleet:
          files: ["**/internal/fleet/**", "!$test"]
          deny:
            - pkg: github.com/platformbundle/operator/controllers
            - pkg: github.com/platformbundle/operator/internal/cli
            - pkg: github.com/platformbundle/operator/internal/report
            - pkg: github.com/platformbundle/operator/internal/notify
        engine:
          files: ["**/internal/engine/**", "!$test"]
          deny:
            - pkg: github.com/platformbundle/operator/controllers
            - pkg: github.com/platformbundle/operator/internal/cli
            - pkg: github.com/platformbundle/operator/internal/report
            - pkg: github.com/platformbundle/operator/internal/notify
            - pkg: github.com/platformbundle/operator/internal/fleet
        build:
          files: ["**/internal/build/**", "!$test"]
          deny:
            - pkg: github.com/platformbundle/operator/controllers
            - pkg: github.com/platformbundle/operator/internal/cli
            - pkg: github.com/platformbundle/operator/internal/report
            - pkg: github.com/platformbundle/operator/internal/notify
            - pkg: github.com/platformbundle/operator/internal/fleet
            - pkg: github.com/platformbundle/operator/internal/engine
        certs:
          files: ["**/internal/certs/**", "!$test"]
          deny:
            - pkg: github.com/platformbundle/operator/controllers
            - pkg: github.com/platformbundle/operator/internal/cli
            - pkg: github.com/platformbundle/operator/internal/report
            - pkg: github.com/platformbundle/operator/internal/notify
            - pkg: github.com/platformbundle/operator/internal/fleet
            - pkg: github.com/platformbundle/operator/internal/engine
            - pkg: github.com/platformbundle/operator/internal/build
        source:
          files: ["**/internal/source/**", "!$test"]
          deny:
            - pkg: github.com/platformbundle/operator/controllers
            - pkg: github.com/platformbundle/operator/internal/cli
            - pkg: github.com/platformbundle/operator/internal/report
            - pkg: github.com/platformbundle/operator/internal/notify
            - pkg: github.com/platformbundle/operator/internal/fleet
            - pkg: github.com/platformbundle/operator/internal/engine
            - pkg: github.com/platformbundle/operator/internal/build
            - pkg: github.com/platformbundle/operator/internal/certs
            - pkg: github.com/platformbundle/operator/internal/store
            - pkg: github.com/platformbundle/operator/internal/kube
            - pkg: k8s.io/client-go
        store:
          files: ["**/internal/store/**", "!$test"]
          deny:
            - pkg: github.com/platformbundle/operator/controllers
            - pkg: github.com/platformbundle/operator/internal/cli
            - pkg: github.com/platformbundle/operator/internal/report
            - pkg: github.com/platformbundle/operator/internal/notify
            - pkg: github.com/platformbundle/operator/internal/fleet
            - pkg: github.com/platformbundle/operator/internal/engine
            - pkg: github.com/platformbundle/operator/internal/build
            - pkg: github.com/platformbundle/operator/internal/certs
            - pkg: github.com/platformbundle/operator/internal/source
        kube:
          files: ["**/internal/kube/**", "!$test"]
          deny:
            - pkg: github.com/platformbundle/operator/controllers
            - pkg: github.com/platformbundle/operator/internal/cli
            - pkg: github.com/platformbundle/operator/internal/report
            - pkg: github.com/platformbundle/operator/internal/notify
            - pkg: github.com/platformbundle/operator/internal/fleet
            - pkg: github.com/platformbundle/operator/internal/engine
            - pkg: github.com/platformbundle/operator/internal/build
            - pkg: github.com/platformbundle/operator/internal/certs
            - pkg: github.com/platformbundle/operator/internal/source
            - pkg: github.com/platformbundle/operator/internal/store
        model:
          files: ["**/internal/model/**", "!$test"]
          deny:
            - pkg: github.com/platformbundle/operator/controllers
            - pkg: github.com/platformbundle/operator/internal/cli
            - pkg: github.com/platformbundle/operator/internal/report
            - pkg: github.com/platformbundle/operator/internal/notify
            - pkg: github.com/platformbundle/operator/internal/fleet
            - pkg: github.com/platformbundle/operator/internal/engine
            - pkg: github.com/platformbundle/operator/internal/build
            - pkg: github.com/platformbundle/operator/internal/certs
            - pkg: github.com/platformbundle/operator/internal/source
            - pkg: github.com/platformbundle/operator/internal/store
            - pkg: github.com/platformbundle/operator/internal/kube
        fault:
          files: ["**/internal/fault/**", "!$test"]
          deny:
            - pkg: github.com/platformbundle/operator/controllers
            - pkg: github.com/platformbundle/operator/internal/cli
            - pkg: github.com/platformbundle/operator/internal/report
            - pkg: github.com/platformbundle/operator/internal/notify
            - pkg: github.com/platformbundle/operator/internal/fleet
            - pkg: github.com/platformbundle/operator/internal/engine
            - pkg: github.com/platformbundle/operator/internal/build
            - pkg: github.com/platformbundle/operator/internal/certs
            - pkg: github.com/platformbundle/operator/internal/source
            - pkg: github.com/platformbundle/operator/internal/store
            - pkg: github.com/platformbundle/operator/internal/kube
            - pkg: github.com/platformbundle/operator/internal/model
        pure:
          files:
            - "**/internal/certs/issuer/**"
            - "**/internal/engine/decide/**"
            - "**/internal/engine/revision/**"
            - "**/internal/fleet/rollout/**"
          deny:
            - {pkg: context, desc: a decision makes no request}
            - pkg: github.com/platformbundle/operator/internal/engine/execute
            - pkg: github.com/platformbundle/operator/internal/engine/prepare
            - pkg: github.com/platformbundle/operator/internal/engine/teardown
    nolintlint:
      require-explanation: true
      require-specific: true
    staticcheck:
      dot-import-whitelist:
        - github.com/onsi/ginkgo/v2
        - github.com/onsi/gomega
  exclusions:
    presets:
      # Unchecked errors from Close, Remove and printing.
      - std-error-handling
    rules:
      # Ginkgo and Gomega are written to be dot-imported.
      - path: _test\.go$
        linters: [revive]
        text: dot-imports

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - github.com/platformbundle/operator

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
