version: "2"
run:
  build-tags: [hdf5_flags, slurm]
linters:
  default: standard
  enable: [errorlint, gocritic, misspell, nolintlint, predeclared, unconvert, unparam, usetesting, wastedassign]
  settings:
    errcheck:
      # Nothing can be done about a failure to print, or to close what was only read.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln, (*os.File).Close, (io/fs.File).Close, (*os.Root).Close, (io.ReadCloser).Close, os.RemoveAll]
    gocritic:
      # cgo generates code that this check misreads.
      disabled-checks: [dupSubExpr]
    nolintlint:
      require-explanation: true
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
