# make logbook   install what is missing, build, and run the starter lab
# make test      install what the tests need, and run them
# make build     bin/hdf5lab and bin/hdf5_iotest, with the HDF5 and MPI at hand; with BENCHMARK=no, only the first
# make install   both programs and their manuals, under PREFIX
# make wheel     a wheel in dist/, and make conda a channel in dist/conda; they need micromamba, mamba or conda
# make dist      tarballs and a Debian package, in dist/
PREFIX ?= /usr/local
BIN ?= bin
LAB ?= lab
FORMS ?= plain
CONDA ?= $(firstword $(shell command -v micromamba || command -v mamba) conda)
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
LDFLAGS = -X hdf5lab/internal/base/version.Version=$(VERSION)
GOLANGCI_LINT = .tools/golangci-lint
GOLANGCI_LINT_VERSION = v2.15.0
PYTHON_LINTERS = .tools/python
PACKAGING_TOOLS = .tools/packaging
INTEL_MPI = $(CURDIR)/.tools/intel-mpi
# The helpers of a patch take whatever the user's code passes.
TAKES_ANY_OBJECT = internal/patch/python/helpers/*:ANN401
C_WARNINGS = -Wall -Wextra -Werror

.PHONY: build logbook install dist wheel conda test test-slow test-files test-matrix test-roundtrip test-sanitizers test-libraries test-slurm test-network test-browsers test-manual test-install lint bench bench-apps bench-ranks bench-replay bench-patches bench-gate bench-logs bench-peer bench-tuner bench-scale bench-growth bench-preload bench-private generate docs charts clean

build: charts
	CGO_ENABLED=0 go build -trimpath -ldflags '$(LDFLAGS)' -o $(BIN)/ ./cmd/hdf5lab
	[ '$(BENCHMARK)' = no ] || scripts/with-hdf5 go build -trimpath -ldflags '$(LDFLAGS)' -o $(BIN)/ ./cmd/hdf5_iotest

logbook:
	scripts/install-packages run
	$(MAKE) build
	$(BIN)/hdf5lab -C '$(LAB)' run all

install: build
	scripts/install '$(BIN)' '$(DESTDIR)$(PREFIX)'

dist: build
	LDFLAGS='$(LDFLAGS)' scripts/dist '$(BIN)' '$(VERSION)'

wheel conda: charts $(PACKAGING_TOOLS)
	LDFLAGS='$(LDFLAGS)' scripts/python-packages $@ $(PACKAGING_TOOLS)

$(PACKAGING_TOOLS): CONDA_PLATFORM = linux-$(shell uname -m | sed s/x86_64/64/)
$(PACKAGING_TOOLS):
	$(CONDA) create -q -y -p '$(abspath $@)' -c conda-forge gcc_impl_$(CONDA_PLATFORM)=14 sysroot_$(CONDA_PLATFORM)=2.17 rattler-build wheel || { rm -rf $@; exit 1; }

TESTS_SEARCHES = TestAllPhasesWorkOnATrace|TestALongTraceIsScreenedOnASlice|TestAStaticProgramIsRelinkedAndTuned|TestOneCommandFindsTheChunkCache|TestWorkersAreTuned|TestProgramsThatMustNotBeTunedCarelessly|TestAProgramThatTalksToAServerIsRepeatedOnlyWithConsent
TESTS_SLOW = $(TESTS_SEARCHES)|TestFiftyKills|TestProgramThatPrints|TestInstalledFiles|TestALargeJobIsDiagnosed|TestAllPhasesWithAProgram|TestTheReplayOfAGeneratedProgram|TestTryInterleaves

test:
	scripts/install-packages test
	$(MAKE) build
	scripts/with-hdf5 go test -count=1 -parallel 4 -timeout 20m -skip '$(TESTS_SLOW)' ./...

test-slow: charts
	scripts/install-packages test
	scripts/with-hdf5 go test -count=1 -timeout 30m -run '$(TESTS_SLOW)' ./cmd/hdf5lab ./internal/native

test-files: charts
	scripts/install-packages test
	scripts/with-hdf5 go test -count=1 -parallel 4 -timeout 30m -run 'APlainRun|OnePlainRun' ./internal/native ./cmd/hdf5lab -more-seeds 10

test-matrix: charts
	scripts/test-matrix

# HDF5_VERSIONS may name fewer releases, and ROUNDTRIP_FLAGS may choose cases, as in -run RoundTrip/mpi.c
test-roundtrip:
	scripts/install-packages roundtrip
	HDF5_VERSIONS="$${HDF5_VERSIONS:-system 1.14.6 2.2.0}" scripts/test-matrix -tags hdf5_flags,roundtrip ./internal/testing/roundtrip $(ROUNDTRIP_FLAGS)

test-sanitizers:
	for sanitizer in address thread; do $(MAKE) test-roundtrip ROUNDTRIP_FLAGS="$(ROUNDTRIP_FLAGS) -sanitizer $$sanitizer" || exit; done

test-libraries: charts
	scripts/install-packages test
	scripts/install-packages libraries
	scripts/with-hdf5 go test -count=1 -tags hdf5_flags,libraries ./internal/testing/applied

test-slurm: charts
	scripts/install-packages slurm
	[ -x $(INTEL_MPI)/bin/mpiexec ] || micromamba create -q -y -p $(INTEL_MPI) -c conda-forge impi_rt
	INTEL_MPI=$(INTEL_MPI) HDF5_VERSIONS='system 1.14.6' scripts/test-matrix -exec '$(CURDIR)/scripts/with-slurm' -tags hdf5_flags,slurm -run Slurm ./cmd/hdf5lab

test-network: charts
	scripts/install-packages test
	scripts/install-packages network
	scripts/with-gluster true
	scripts/with-hdf5 go test -count=1 -v -timeout 20m -exec '$(CURDIR)/scripts/with-gluster' -tags hdf5_flags,network -run Network ./cmd/hdf5lab

# PAGES keeps the measured labs, so that a second run only renders them. BROWSERS may be chromium or firefox alone.
PAGES ?= .tools/pages
test-browsers: build
	for part in test browsers; do scripts/install-packages $$part || exit; done
	PATH='$(abspath $(BIN))':"$$PATH" PYTHON=/usr/bin/python3 browsertest/make-pages '$(PAGES)'
	PATH='$(abspath $(BIN))':"$$PATH" PAGES='$(PAGES)' node --test browsertest/*.test.mjs

test-manual: charts
	for part in test slurm; do scripts/install-packages $$part || exit; done
	scripts/with-hdf5 go test -count=1 -timeout 30m -exec '$(CURDIR)/scripts/with-slurm' -tags hdf5_flags,manual -run Manual ./cmd/hdf5lab
	scripts/with-hdf5 go test -count=1 -timeout 30m -tags hdf5_flags,manual -run InstallAsDocumented ./cmd/hdf5lab

test-install:
	scripts/install-packages install
	scripts/test-install

lint: $(GOLANGCI_LINT) $(PYTHON_LINTERS)
	$(PYTHON_LINTERS)/bin/ruff check --no-cache --line-length 140 --select E,F,W,I,B,ANN --per-file-ignores '$(TAKES_ANY_OBJECT)' .
	$(PYTHON_LINTERS)/bin/mypy --strict --ignore-missing-imports --cache-dir .tools/mypy examples internal/patch/python/helpers internal/patch/python/patcher python/hdf5lab internal/lab/standalone/python.py
	scripts/with-hdf5 go vet ./...
	scripts/with-hdf5 $(GOLANGCI_LINT) run
	scripts/with-hdf5 sh -c '$(CC) -fsyntax-only $(C_WARNINGS) $$HDF5_CFLAGS -I/usr/lib/$$($(CC) -print-multiarch)/netcdf/mpi/include $$(git ls-files -co --exclude-standard "*.c")'
	! git grep --untracked -nE '.{121}' -- internal/native/csrc ':!internal/native/csrc/calls.h'

$(GOLANGCI_LINT):
	GOBIN='$(CURDIR)/.tools' go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)

$(PYTHON_LINTERS):
	if command -v micromamba >/dev/null; then micromamba create -q -y -p '$(CURDIR)/$@' -c conda-forge ruff mypy pytest; \
	else python3 -m venv $@ && $@/bin/pip install -q ruff mypy pytest; fi || { rm -rf $@; exit 1; }

# PROGRAMS names more directories of programs to replay; PEER the C hdf5-iotest; DARSHAN a libdarshan.so.
bench: bench-replay bench-preload bench-private $(if $(PEER),bench-peer)

bench-replay: build
	scripts/install-packages libraries
	scripts/with-hdf5 go run ./bench/replay -hdf5lab $(BIN)/hdf5lab examples $(PROGRAMS)

bench-patches: build
	scripts/install-packages roundtrip
	scripts/with-hdf5 go run ./bench/replay -hdf5lab $(BIN)/hdf5lab -parts patches -forms $(FORMS) bench/replay/testdata/*/ $(PROGRAMS)

bench-gate: build
	scripts/install-packages roundtrip
	scripts/with-hdf5 go run ./bench/replay -hdf5lab $(BIN)/hdf5lab -parts gate -rounds 5 bench/replay/testdata/*/ $(PROGRAMS)

# LOGS names more Darshan logs.
bench-logs: build
	go run ./bench/logs -hdf5lab $(BIN)/hdf5lab internal/tools/darshan/testdata/*.darshan $(LOGS)

# APPS names more directories with an apps.json.
bench-apps: build
	for part in test libraries apps network; do scripts/install-packages $$part || exit; done
	go build -o $(BIN)/bench-apps ./bench/apps
	$(BIN)/bench-apps -hdf5lab $(BIN)/hdf5lab bench/apps/testdata $(APPS)
	scripts/with-gluster $(BIN)/bench-apps -hdf5lab $(BIN)/hdf5lab -in '$$GLUSTER/client1' bench/apps/testdata $(APPS)

bench-ranks: build
	scripts/with-hdf5 go run ./bench/ranks -hdf5lab $(BIN)/hdf5lab

bench-peer: build
	go run ./bench/peer -ours $(BIN)/hdf5_iotest -peer '$(PEER)'

bench-tuner: build
	go run ./bench/tuner -hdf5lab $(BIN)/hdf5lab

bench-scale: build
	go run ./bench/scale -hdf5lab $(BIN)/hdf5lab

bench-growth: build
	go run ./bench/growth -hdf5lab $(BIN)/hdf5lab

bench-preload: build
	scripts/with-hdf5 go run ./bench/preload -hdf5lab $(BIN)/hdf5lab -darshan '$(DARSHAN)'

bench-private: build
	scripts/install-packages test
	scripts/with-hdf5 go run ./bench/private -hdf5lab $(BIN)/hdf5lab

generate:
	go run ./internal/native/generate

docs:
	go test ./reports -run TestSettingsPage -update

# Without npm or a network the build goes on, and the logbook says why it has no charts.
charts:
	@$(MAKE) --no-print-directory -s templates/vendor/echarts.min.js || echo 'warning: could not fetch ECharts with npm; logbooks will have tables but no charts' >&2

templates/vendor/echarts.min.js: package-lock.json
	npm ci --ignore-scripts --no-audit --no-fund
	cd node_modules/echarts && cat NOTICE LICENSE licenses/LICENSE-d3 ../zrender/LICENSE > '$(CURDIR)/templates/vendor/NOTICE'
	cp node_modules/echarts/dist/echarts.min.js $@

clean:
	rm -rf bin dist .tools node_modules templates/vendor/echarts.min.js templates/vendor/NOTICE
