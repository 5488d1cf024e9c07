version: "2"
run:
  build-tags: [hdf5_flags, slurm, libraries, network, manual]
linters:
  default: standard
  enable:
    [depguard, errorlint, gocritic, lll, misspell, nolintlint, predeclared, unconvert, unparam, usetesting, wastedassign]
  settings:
    depguard:
      rules:
        processes:
          files: ["!**/internal/lab/runner/**", "!**/internal/testing/**", "!**/bench/**", "!$test"]
          deny: [{pkg: os/exec, desc: only internal/lab/runner starts processes}]
        planning:
          files: ["**/internal/lab/{compare,experiment,search}/**", "**/internal/logbook/**", "!$test"]
          deny: [{pkg: hdf5lab/internal/lab/runner, desc: planning and judging are pure}]
        benchmark:
          files: ["!**/iotest/**", "!**/cmd/hdf5_iotest/**"]
          deny: [{pkg: hdf5lab/iotest, desc: hdf5lab has to build without MPI}]
        # The layers. `go test . -update` writes them from the table in layers_test.go.
        layer-1:
          files: ["${base-path}/internal/base/host/*.go", "${base-path}/internal/base/stats/*.go", "${base-path}/internal/base/units/*.go", "${base-path}/internal/base/usertext/*.go", "${base-path}/internal/base/version/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: hdf5lab, desc: it is not in an earlier row of layers_test.go}]
          allow: []
        layer-2:
          files: ["${base-path}/*.go", "${base-path}/internal/geom/*.go", "${base-path}/internal/language/*.go", "${base-path}/internal/rewrites/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: hdf5lab, desc: it is not in an earlier row of layers_test.go}]
          allow: [hdf5lab/internal/base/]
        layer-3:
          files: ["${base-path}/config/*.go", "${base-path}/internal/cure/*.go", "${base-path}/internal/safety/compare/*.go", "${base-path}/internal/safety/privacy/*.go", "${base-path}/internal/safety/private/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: hdf5lab, desc: it is not in an earlier row of layers_test.go}]
          allow: [hdf5lab$, hdf5lab/internal/base/, hdf5lab/internal/geom$, hdf5lab/internal/language$, hdf5lab/internal/rewrites$]
        layer-4:
          files: ["${base-path}/internal/tools/*.go", "${base-path}/internal/tools/cpuprofile/*.go", "${base-path}/internal/tools/darshan/*.go", "${base-path}/internal/tools/result/*.go", "${base-path}/internal/trace/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: hdf5lab, desc: it is not in an earlier row of layers_test.go}]
          allow: [hdf5lab$, hdf5lab/config$, hdf5lab/internal/base/, hdf5lab/internal/cure$, hdf5lab/internal/geom$, hdf5lab/internal/language$, hdf5lab/internal/rewrites$, hdf5lab/internal/safety/]
        layer-5:
          files: ["${base-path}/internal/trace/source/*.go", "${base-path}/internal/trace/transform/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: hdf5lab, desc: it is not in an earlier row of layers_test.go}]
          allow: [hdf5lab$, hdf5lab/config$, hdf5lab/internal/base/, hdf5lab/internal/cure$, hdf5lab/internal/geom$, hdf5lab/internal/language$, hdf5lab/internal/rewrites$, hdf5lab/internal/safety/, hdf5lab/internal/tools$, hdf5lab/internal/tools/, hdf5lab/internal/trace$]
        layer-6:
          files: ["${base-path}/internal/native/*.go", "${base-path}/internal/native/generate/*.go", "${base-path}/internal/profile/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: hdf5lab, desc: it is not in an earlier row of layers_test.go}]
          allow: [hdf5lab$, hdf5lab/config$, hdf5lab/internal/base/, hdf5lab/internal/cure$, hdf5lab/internal/geom$, hdf5lab/internal/language$, hdf5lab/internal/rewrites$, hdf5lab/internal/safety/, hdf5lab/internal/tools$, hdf5lab/internal/tools/, hdf5lab/internal/trace$, hdf5lab/internal/trace/source$, hdf5lab/internal/trace/transform$]
        layer-7:
          files: ["${base-path}/internal/advice/*.go", "${base-path}/internal/diagnose/*.go", "${base-path}/internal/patch/*.go", "${base-path}/internal/trace/dump/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: hdf5lab, desc: it is not in an earlier row of layers_test.go}]
          allow: [hdf5lab$, hdf5lab/config$, hdf5lab/internal/base/, hdf5lab/internal/cure$, hdf5lab/internal/geom$, hdf5lab/internal/language$, hdf5lab/internal/native$, hdf5lab/internal/native/, hdf5lab/internal/profile$, hdf5lab/internal/rewrites$, hdf5lab/internal/safety/, hdf5lab/internal/tools$, hdf5lab/internal/tools/, hdf5lab/internal/trace$, hdf5lab/internal/trace/source$, hdf5lab/internal/trace/transform$]
        layer-8:
          files: ["${base-path}/internal/stored/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: hdf5lab, desc: it is not in an earlier row of layers_test.go}]
          allow: [hdf5lab$, hdf5lab/config$, hdf5lab/internal/advice$, hdf5lab/internal/base/, hdf5lab/internal/cure$, hdf5lab/internal/diagnose$, hdf5lab/internal/geom$, hdf5lab/internal/language$, hdf5lab/internal/native$, hdf5lab/internal/native/, hdf5lab/internal/patch$, hdf5lab/internal/profile$, hdf5lab/internal/rewrites$, hdf5lab/internal/safety/, hdf5lab/internal/tools$, hdf5lab/internal/tools/, hdf5lab/internal/trace$, hdf5lab/internal/trace/]
        layer-9:
          files: ["${base-path}/internal/replay/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: hdf5lab, desc: it is not in an earlier row of layers_test.go}]
          allow: [hdf5lab$, hdf5lab/config$, hdf5lab/internal/advice$, hdf5lab/internal/base/, hdf5lab/internal/cure$, hdf5lab/internal/diagnose$, hdf5lab/internal/geom$, hdf5lab/internal/language$, hdf5lab/internal/native$, hdf5lab/internal/native/, hdf5lab/internal/patch$, hdf5lab/internal/profile$, hdf5lab/internal/rewrites$, hdf5lab/internal/safety/, hdf5lab/internal/stored$, hdf5lab/internal/tools$, hdf5lab/internal/tools/, hdf5lab/internal/trace$, hdf5lab/internal/trace/]
        layer-10:
          files: ["${base-path}/internal/lab/store/*.go", "${base-path}/internal/lab/tuner/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: hdf5lab, desc: it is not in an earlier row of layers_test.go}]
          allow: [hdf5lab$, hdf5lab/config$, hdf5lab/internal/advice$, hdf5lab/internal/base/, hdf5lab/internal/cure$, hdf5lab/internal/diagnose$, hdf5lab/internal/geom$, hdf5lab/internal/language$, hdf5lab/internal/native$, hdf5lab/internal/native/, hdf5lab/internal/patch$, hdf5lab/internal/profile$, hdf5lab/internal/replay$, hdf5lab/internal/rewrites$, hdf5lab/internal/safety/, hdf5lab/internal/stored$, hdf5lab/internal/tools$, hdf5lab/internal/tools/, hdf5lab/internal/trace$, hdf5lab/internal/trace/]
        layer-11:
          files: ["${base-path}/internal/lab/evidence/*.go", "${base-path}/internal/lab/runner/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: hdf5lab, desc: it is not in an earlier row of layers_test.go}]
          allow: [hdf5lab$, hdf5lab/config$, hdf5lab/internal/advice$, hdf5lab/internal/base/, hdf5lab/internal/cure$, hdf5lab/internal/diagnose$, hdf5lab/internal/geom$, hdf5lab/internal/lab/store$, hdf5lab/internal/lab/tuner$, hdf5lab/internal/language$, hdf5lab/internal/native$, hdf5lab/internal/native/, hdf5lab/internal/patch$, hdf5lab/internal/profile$, hdf5lab/internal/replay$, hdf5lab/internal/rewrites$, hdf5lab/internal/safety/, hdf5lab/internal/stored$, hdf5lab/internal/tools$, hdf5lab/internal/tools/, hdf5lab/internal/trace$, hdf5lab/internal/trace/]
        layer-12:
          files: ["${base-path}/internal/lab/subject/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: hdf5lab, desc: it is not in an earlier row of layers_test.go}]
          allow: [hdf5lab$, hdf5lab/config$, hdf5lab/internal/advice$, hdf5lab/internal/base/, hdf5lab/internal/cure$, hdf5lab/internal/diagnose$, hdf5lab/internal/geom$, hdf5lab/internal/lab/evidence$, hdf5lab/internal/lab/runner$, hdf5lab/internal/lab/store$, hdf5lab/internal/lab/tuner$, hdf5lab/internal/language$, hdf5lab/internal/native$, hdf5lab/internal/native/, hdf5lab/internal/patch$, hdf5lab/internal/profile$, hdf5lab/internal/replay$, hdf5lab/internal/rewrites$, hdf5lab/internal/safety/, hdf5lab/internal/stored$, hdf5lab/internal/tools$, hdf5lab/internal/tools/, hdf5lab/internal/trace$, hdf5lab/internal/trace/]
        layer-13:
          files: ["${base-path}/internal/lab/compare/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: hdf5lab, desc: it is not in an earlier row of layers_test.go}]
          allow: [hdf5lab$, hdf5lab/config$, hdf5lab/internal/advice$, hdf5lab/internal/base/, hdf5lab/internal/cure$, hdf5lab/internal/diagnose$, hdf5lab/internal/geom$, hdf5lab/internal/lab/evidence$, hdf5lab/internal/lab/runner$, hdf5lab/internal/lab/store$, hdf5lab/internal/lab/subject$, hdf5lab/internal/lab/tuner$, hdf5lab/internal/language$, hdf5lab/internal/native$, hdf5lab/internal/native/, hdf5lab/internal/patch$, hdf5lab/internal/profile$, hdf5lab/internal/replay$, hdf5lab/internal/rewrites$, hdf5lab/internal/safety/, hdf5lab/internal/stored$, hdf5lab/internal/tools$, hdf5lab/internal/tools/, hdf5lab/internal/trace$, hdf5lab/internal/trace/]
        layer-14:
          files: ["${base-path}/internal/lab/experiment/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: hdf5lab, desc: it is not in an earlier row of layers_test.go}]
          allow: [hdf5lab$, hdf5lab/config$, hdf5lab/internal/advice$, hdf5lab/internal/base/, hdf5lab/internal/cure$, hdf5lab/internal/diagnose$, hdf5lab/internal/geom$, hdf5lab/internal/lab/compare$, hdf5lab/internal/lab/evidence$, hdf5lab/internal/lab/runner$, hdf5lab/internal/lab/store$, hdf5lab/internal/lab/subject$, hdf5lab/internal/lab/tuner$, hdf5lab/internal/language$, hdf5lab/internal/native$, hdf5lab/internal/native/, hdf5lab/internal/patch$, hdf5lab/internal/profile$, hdf5lab/internal/replay$, hdf5lab/internal/rewrites$, hdf5lab/internal/safety/, hdf5lab/internal/stored$, hdf5lab/internal/tools$, hdf5lab/internal/tools/, hdf5lab/internal/trace$, hdf5lab/internal/trace/]
        layer-15:
          files: ["${base-path}/internal/lab/search/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: hdf5lab, desc: it is not in an earlier row of layers_test.go}]
          allow: [hdf5lab$, hdf5lab/config$, hdf5lab/internal/advice$, hdf5lab/internal/base/, hdf5lab/internal/cure$, hdf5lab/internal/diagnose$, hdf5lab/internal/geom$, hdf5lab/internal/lab/compare$, hdf5lab/internal/lab/evidence$, hdf5lab/internal/lab/experiment$, hdf5lab/internal/lab/runner$, hdf5lab/internal/lab/store$, hdf5lab/internal/lab/subject$, hdf5lab/internal/lab/tuner$, hdf5lab/internal/language$, hdf5lab/internal/native$, hdf5lab/internal/native/, hdf5lab/internal/patch$, hdf5lab/internal/profile$, hdf5lab/internal/replay$, hdf5lab/internal/rewrites$, hdf5lab/internal/safety/, hdf5lab/internal/stored$, hdf5lab/internal/tools$, hdf5lab/internal/tools/, hdf5lab/internal/trace$, hdf5lab/internal/trace/]
        layer-16:
          files: ["${base-path}/internal/logbook/notebook/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: hdf5lab, desc: it is not in an earlier row of layers_test.go}]
          allow: [hdf5lab$, hdf5lab/config$, hdf5lab/internal/advice$, hdf5lab/internal/base/, hdf5lab/internal/cure$, hdf5lab/internal/diagnose$, hdf5lab/internal/geom$, hdf5lab/internal/lab/compare$, hdf5lab/internal/lab/evidence$, hdf5lab/internal/lab/experiment$, hdf5lab/internal/lab/runner$, hdf5lab/internal/lab/search$, hdf5lab/internal/lab/store$, hdf5lab/internal/lab/subject$, hdf5lab/internal/lab/tuner$, hdf5lab/internal/language$, hdf5lab/internal/native$, hdf5lab/internal/native/, hdf5lab/internal/patch$, hdf5lab/internal/profile$, hdf5lab/internal/replay$, hdf5lab/internal/rewrites$, hdf5lab/internal/safety/, hdf5lab/internal/stored$, hdf5lab/internal/tools$, hdf5lab/internal/tools/, hdf5lab/internal/trace$, hdf5lab/internal/trace/]
        layer-17:
          files: ["${base-path}/internal/logbook/model/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: hdf5lab, desc: it is not in an earlier row of layers_test.go}]
          allow: [hdf5lab$, hdf5lab/config$, hdf5lab/internal/advice$, hdf5lab/internal/base/, hdf5lab/internal/cure$, hdf5lab/internal/diagnose$, hdf5lab/internal/geom$, hdf5lab/internal/lab/compare$, hdf5lab/internal/lab/evidence$, hdf5lab/internal/lab/experiment$, hdf5lab/internal/lab/runner$, hdf5lab/internal/lab/search$, hdf5lab/internal/lab/store$, hdf5lab/internal/lab/subject$, hdf5lab/internal/lab/tuner$, hdf5lab/internal/language$, hdf5lab/internal/logbook/notebook$, hdf5lab/internal/native$, hdf5lab/internal/native/, hdf5lab/internal/patch$, hdf5lab/internal/profile$, hdf5lab/internal/replay$, hdf5lab/internal/rewrites$, hdf5lab/internal/safety/, hdf5lab/internal/stored$, hdf5lab/internal/tools$, hdf5lab/internal/tools/, hdf5lab/internal/trace$, hdf5lab/internal/trace/]
        layer-18:
          files: ["${base-path}/internal/lab/standalone/*.go", "${base-path}/internal/logbook/chart/*.go", "${base-path}/internal/logbook/redact/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: hdf5lab, desc: it is not in an earlier row of layers_test.go}]
          allow: [hdf5lab$, hdf5lab/config$, hdf5lab/internal/advice$, hdf5lab/internal/base/, hdf5lab/internal/cure$, hdf5lab/internal/diagnose$, hdf5lab/internal/geom$, hdf5lab/internal/lab/compare$, hdf5lab/internal/lab/evidence$, hdf5lab/internal/lab/experiment$, hdf5lab/internal/lab/runner$, hdf5lab/internal/lab/search$, hdf5lab/internal/lab/store$, hdf5lab/internal/lab/subject$, hdf5lab/internal/lab/tuner$, hdf5lab/internal/language$, hdf5lab/internal/logbook/model$, hdf5lab/internal/logbook/notebook$, hdf5lab/internal/native$, hdf5lab/internal/native/, hdf5lab/internal/patch$, hdf5lab/internal/profile$, hdf5lab/internal/replay$, hdf5lab/internal/rewrites$, hdf5lab/internal/safety/, hdf5lab/internal/stored$, hdf5lab/internal/tools$, hdf5lab/internal/tools/, hdf5lab/internal/trace$, hdf5lab/internal/trace/]
        layer-19:
          files: ["${base-path}/internal/logbook/factors/*.go", "${base-path}/internal/logbook/timings/*.go", "${base-path}/internal/logbook/wording/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: hdf5lab, desc: it is not in an earlier row of layers_test.go}]
          allow: [hdf5lab$, hdf5lab/config$, hdf5lab/internal/advice$, hdf5lab/internal/base/, hdf5lab/internal/cure$, hdf5lab/internal/diagnose$, hdf5lab/internal/geom$, hdf5lab/internal/lab/, hdf5lab/internal/language$, hdf5lab/internal/logbook/chart$, hdf5lab/internal/logbook/model$, hdf5lab/internal/logbook/notebook$, hdf5lab/internal/logbook/redact$, hdf5lab/internal/native$, hdf5lab/internal/native/, hdf5lab/internal/patch$, hdf5lab/internal/profile$, hdf5lab/internal/replay$, hdf5lab/internal/rewrites$, hdf5lab/internal/safety/, hdf5lab/internal/stored$, hdf5lab/internal/tools$, hdf5lab/internal/tools/, hdf5lab/internal/trace$, hdf5lab/internal/trace/]
        layer-20:
          files: ["${base-path}/internal/logbook/explain/*.go", "${base-path}/internal/logbook/regression/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: hdf5lab, desc: it is not in an earlier row of layers_test.go}]
          allow: [hdf5lab$, hdf5lab/config$, hdf5lab/internal/advice$, hdf5lab/internal/base/, hdf5lab/internal/cure$, hdf5lab/internal/diagnose$, hdf5lab/internal/geom$, hdf5lab/internal/lab/, hdf5lab/internal/language$, hdf5lab/internal/logbook/chart$, hdf5lab/internal/logbook/factors$, hdf5lab/internal/logbook/model$, hdf5lab/internal/logbook/notebook$, hdf5lab/internal/logbook/redact$, hdf5lab/internal/logbook/timings$, hdf5lab/internal/logbook/wording$, hdf5lab/internal/native$, hdf5lab/internal/native/, hdf5lab/internal/patch$, hdf5lab/internal/profile$, hdf5lab/internal/replay$, hdf5lab/internal/rewrites$, hdf5lab/internal/safety/, hdf5lab/internal/stored$, hdf5lab/internal/tools$, hdf5lab/internal/tools/, hdf5lab/internal/trace$, hdf5lab/internal/trace/]
        layer-21:
          files: ["${base-path}/internal/logbook/blocks/*.go", "${base-path}/iotest/internal/h5/*.go", "${base-path}/templates/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: hdf5lab, desc: it is not in an earlier row of layers_test.go}]
          allow: [hdf5lab$, hdf5lab/config$, hdf5lab/internal/advice$, hdf5lab/internal/base/, hdf5lab/internal/cure$, hdf5lab/internal/diagnose$, hdf5lab/internal/geom$, hdf5lab/internal/lab/, hdf5lab/internal/language$, hdf5lab/internal/logbook/chart$, hdf5lab/internal/logbook/explain$, hdf5lab/internal/logbook/factors$, hdf5lab/internal/logbook/model$, hdf5lab/internal/logbook/notebook$, hdf5lab/internal/logbook/redact$, hdf5lab/internal/logbook/regression$, hdf5lab/internal/logbook/timings$, hdf5lab/internal/logbook/wording$, hdf5lab/internal/native$, hdf5lab/internal/native/, hdf5lab/internal/patch$, hdf5lab/internal/profile$, hdf5lab/internal/replay$, hdf5lab/internal/rewrites$, hdf5lab/internal/safety/, hdf5lab/internal/stored$, hdf5lab/internal/tools$, hdf5lab/internal/tools/, hdf5lab/internal/trace$, hdf5lab/internal/trace/]
        layer-22:
          files: ["${base-path}/iotest/*.go", "${base-path}/phases/*.go", "${base-path}/reports/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: hdf5lab, desc: it is not in an earlier row of layers_test.go}]
          allow: [hdf5lab$, hdf5lab/config$, hdf5lab/internal/advice$, hdf5lab/internal/base/, hdf5lab/internal/cure$, hdf5lab/internal/diagnose$, hdf5lab/internal/geom$, hdf5lab/internal/lab/, hdf5lab/internal/language$, hdf5lab/internal/logbook/, hdf5lab/internal/native$, hdf5lab/internal/native/, hdf5lab/internal/patch$, hdf5lab/internal/profile$, hdf5lab/internal/replay$, hdf5lab/internal/rewrites$, hdf5lab/internal/safety/, hdf5lab/internal/stored$, hdf5lab/internal/tools$, hdf5lab/internal/tools/, hdf5lab/internal/trace$, hdf5lab/internal/trace/, hdf5lab/iotest/, hdf5lab/templates$]
        layer-23:
          files: ["${base-path}/cmd/hdf5_iotest/*.go", "${base-path}/cmd/hdf5lab/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: hdf5lab, desc: it is not in an earlier row of layers_test.go}]
          allow: [hdf5lab$, hdf5lab/config$, hdf5lab/internal/advice$, hdf5lab/internal/base/, hdf5lab/internal/cure$, hdf5lab/internal/diagnose$, hdf5lab/internal/geom$, hdf5lab/internal/lab/, hdf5lab/internal/language$, hdf5lab/internal/logbook/, hdf5lab/internal/native$, hdf5lab/internal/native/, hdf5lab/internal/patch$, hdf5lab/internal/profile$, hdf5lab/internal/replay$, hdf5lab/internal/rewrites$, hdf5lab/internal/safety/, hdf5lab/internal/stored$, hdf5lab/internal/tools$, hdf5lab/internal/tools/, hdf5lab/internal/trace$, hdf5lab/internal/trace/, hdf5lab/iotest$, hdf5lab/iotest/, hdf5lab/phases$, hdf5lab/reports$, hdf5lab/templates$]
        layer-24:
          files: ["${base-path}/bench/internal/drive/*.go", "${base-path}/internal/testing/fake/*.go", "${base-path}/internal/testing/simulate/*.go", "${base-path}/internal/testing/testbed/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: hdf5lab, desc: it is not in an earlier row of layers_test.go}]
          allow: [hdf5lab$, hdf5lab/cmd/, hdf5lab/config$, hdf5lab/internal/advice$, hdf5lab/internal/base/, hdf5lab/internal/cure$, hdf5lab/internal/diagnose$, hdf5lab/internal/geom$, hdf5lab/internal/lab/, hdf5lab/internal/language$, hdf5lab/internal/logbook/, hdf5lab/internal/native$, hdf5lab/internal/native/, hdf5lab/internal/patch$, hdf5lab/internal/profile$, hdf5lab/internal/replay$, hdf5lab/internal/rewrites$, hdf5lab/internal/safety/, hdf5lab/internal/stored$, hdf5lab/internal/tools$, hdf5lab/internal/tools/, hdf5lab/internal/trace$, hdf5lab/internal/trace/, hdf5lab/iotest$, hdf5lab/iotest/, hdf5lab/phases$, hdf5lab/reports$, hdf5lab/templates$]
        layer-25:
          files: ["${base-path}/internal/testing/applied/*.go", "${base-path}/internal/testing/madeup/*.go", "${base-path}/internal/testing/roundtrip/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: hdf5lab, desc: it is not in an earlier row of layers_test.go}]
          allow: [hdf5lab$, hdf5lab/bench/internal/, hdf5lab/cmd/, hdf5lab/config$, hdf5lab/internal/advice$, hdf5lab/internal/base/, hdf5lab/internal/cure$, hdf5lab/internal/diagnose$, hdf5lab/internal/geom$, hdf5lab/internal/lab/, hdf5lab/internal/language$, hdf5lab/internal/logbook/, hdf5lab/internal/native$, hdf5lab/internal/native/, hdf5lab/internal/patch$, hdf5lab/internal/profile$, hdf5lab/internal/replay$, hdf5lab/internal/rewrites$, hdf5lab/internal/safety/, hdf5lab/internal/stored$, hdf5lab/internal/testing/fake$, hdf5lab/internal/testing/simulate$, hdf5lab/internal/testing/testbed$, hdf5lab/internal/tools$, hdf5lab/internal/tools/, hdf5lab/internal/trace$, hdf5lab/internal/trace/, hdf5lab/iotest$, hdf5lab/iotest/, hdf5lab/phases$, hdf5lab/reports$, hdf5lab/templates$]
        layer-26:
          files: ["${base-path}/bench/apps/*.go", "${base-path}/bench/growth/*.go", "${base-path}/bench/logs/*.go", "${base-path}/bench/peer/*.go", "${base-path}/bench/preload/*.go", "${base-path}/bench/private/*.go", "${base-path}/bench/ranks/*.go", "${base-path}/bench/replay/*.go", "${base-path}/bench/scale/*.go", "${base-path}/bench/tuner/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: hdf5lab, desc: it is not in an earlier row of layers_test.go}]
          allow: [hdf5lab$, hdf5lab/bench/internal/, hdf5lab/cmd/, hdf5lab/config$, hdf5lab/internal/, hdf5lab/iotest$, hdf5lab/iotest/, hdf5lab/phases$, hdf5lab/reports$, hdf5lab/templates$]
        # The end of the layers.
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
