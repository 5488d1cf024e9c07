version: "2"
run:
  build-tags: [hdf5_flags, slurm, libraries, network, manual]
linters:
  default: standard
  enable:
    [depguard, errorlint, gocritic, lll, misspell, nolintlint, predeclared, unconvert, unparam, usetesting, wastedassign]
  settings:
    depguard:
      # Each layer may import only those before it: chart, evidence, subject, experiment, explain, blocks, phases.
      rules:
        phases:
          files: ["**/internal/**", "**/config/**", "**/reports/**", "**/iotest/**"]
          deny: [{pkg: hdf5lab/phases, desc: only the commands use a lab}]
        blocks:
          files: ["**/internal/**", "**/config/**", "**/reports/**", "!**/internal/testing/fake/**", "!$test"]
          deny: [{pkg: hdf5lab/internal/logbook/blocks, desc: only phases uses the blocks}]
        explain:
          files: ["**/internal/**", "**/reports/**", "!**/internal/logbook/blocks/**", "!$test"]
          deny: [{pkg: hdf5lab/internal/logbook/explain, desc: it is above this package}]
        experiment:
          files: ["**/internal/**", "**/reports/**", "!**/internal/{blocks,fake}/**", "!$test"]
          deny: [{pkg: hdf5lab/internal/lab/experiment, desc: it is above this package}]
        subject:
          files: ["**/internal/**", "**/reports/**", "!**/internal/{experiment,blocks,standalone,fake}/**", "!$test"]
          deny: [{pkg: hdf5lab/internal/lab/subject, desc: it is above this package}]
        evidence:
          files: ["**/internal/**", "**/reports/**", "!**/internal/{subject,experiment,explain,blocks,standalone,fake}/**", "!$test"]
          deny: [{pkg: hdf5lab/internal/lab/evidence, desc: it is above this package}]
        chart:
          files:
            - "**/internal/**"
            - "**/reports/**"
            - "!**/internal/{factors,evidence,subject,experiment,explain,blocks,fake}/**"
            - "!$test"
          deny: [{pkg: hdf5lab/internal/logbook/chart, desc: it is above this package}]
        processes:
          files: ["!**/internal/{runner,testbed}/**", "!**/bench/**", "!$test"]
          deny: [{pkg: os/exec, desc: only internal/lab/runner starts processes}]
        planning:
          files: ["**/internal/{chart,evidence,experiment,explain,blocks,tuner,stats,diagnose}/**", "!$test"]
          deny: [{pkg: hdf5lab/internal/lab/runner, desc: planning and judging are pure}]
        benchmark:
          files: ["!**/iotest/**", "!**/cmd/hdf5_iotest/**"]
          deny: [{pkg: hdf5lab/iotest, desc: hdf5lab has to build without MPI}]
        layout:
          files: ["!**/reports/**", "!**/cmd/hdf5lab/**", "!$test"]
          deny:
            - {pkg: hdf5lab/reports, desc: only the commands lay out results}
            - {pkg: hdf5lab/templates, desc: only reports makes pages}
        testing:
          files: ["!**/bench/**", "!**/internal/testing/applied/**", "!$test"]
          deny:
            - {pkg: hdf5lab/internal/testing/applied, desc: it is for tests}
            - {pkg: hdf5lab/internal/testing/testbed, desc: it is for tests}
            - {pkg: hdf5lab/internal/testing/fake, desc: it is for tests}
            - {pkg: hdf5lab/internal/testing/simulate, desc: it is for tests}
    errcheck:
      # Nothing can be done about a failure to print, or to close what was only read.
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
        - (*os.File).Close
        - (io/fs.File).Close
        - (*os.Root).Close
        - (io.ReadCloser).Close
        - os.RemoveAll
    gocritic:
      # cgo generates code that this check misreads.
      disabled-checks: [dupSubExpr]
    lll:
      line-length: 120
    nolintlint:
      require-explanation: true
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
