# A thin front for CMake. README.md describes the targets.
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
MAKEFLAGS += --no-print-directory
DEMO_LOG = tests/recorded/logs/long-pauses.eventlog.zst

.PHONY: all demo test test-build lint format bench interop clean

all:
	@cmake -S . -B build --log-level=WARNING >/dev/null
	@cmake --build build -j $(JOBS)

demo:
	@scripts/install-packages build
	@$(MAKE) all
	build/evscope stats $(DEMO_LOG)

test-build:
	@cmake -S . -B build/test -DEVSCOPE_TESTS=ON -DEVSCOPE_WERROR=ON --log-level=WARNING >/dev/null
	@cmake --build build/test -j $(JOBS)

# `make test ONLY=show` runs the tests whose names match.
test:
	@scripts/install-packages build test
	@$(MAKE) test-build
	@cd build/test && ctest -j $(JOBS) --output-on-failure --timeout 300 $(if $(ONLY),-R '$(ONLY)')
	@grep -hi 'skipped' build/test/Testing/Temporary/LastTest.log | sort -u || true

# `make lint ONLY='src/io/*.c'` checks some files.
lint:
	@scripts/install-packages build test lint
	@scripts/lint $(ONLY)

format:
	@scripts/lint --fix

bench:
	@scripts/install-packages build bench
	@$(MAKE) all
	python3 -B bench/run.py $(ONLY)

# Proves exports and metrics with their real consumers, which are too heavy for every run.
interop:
	@scripts/install-packages build test interop
	@$(MAKE) all
	cd tests/interop && EVSCOPE_BUILD=$(CURDIR)/build PYTHONPATH=../cli python3 -B -m unittest -v $(ONLY)

clean:
	rm -rf build
