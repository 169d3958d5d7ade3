PYTHON ?= python3
VENV := .venv/bin
C_FILES = git ls-files -z --cached --others --exclude-standard

.PHONY: build dev demo test lint format bench sanitize fuzz wheel clean all-programs

build: build/build.ninja
	@cmake --build build --target opvet

# The packages are checked on every run; the configuration is made once.
build/build.ninja: | install-build
	cmake --preset release

install-%:
	@PYTHON='$(PYTHON)' tools/install $*

dev: install-build
	cmake --preset dev > /dev/null
	@cmake --build build/dev --target opvet

demo: build
	@tools/demo

all-programs: build install-test
	@cmake --build build

test: all-programs
	ctest --test-dir build --output-on-failure --parallel "$$(nproc)"
	$(VENV)/python -m pytest -q -rs -n auto --dist loadfile

lint: install-build install-test install-lint
	$(C_FILES) '*.h' '*.c' '*.cpp' '*.cu' '*.js' | xargs -0 clang-format-19 --dry-run --Werror
	$(VENV)/python -m ruff format --check
	$(VENV)/python -m ruff check
	$(VENV)/python -m mypy
	cmake --preset lint > /dev/null
	$(VENV)/python tools/tidy.py build/lint

format: install-lint
	$(C_FILES) '*.h' '*.c' '*.cpp' '*.cu' '*.js' | xargs -0 clang-format-19 -i
	$(VENV)/python -m ruff format

bench: all-programs install-bench
	@cmake --build build --target benchmarks
	@tools/bench

sanitize: install-build install-test
	tools/sanitize

fuzz: install-build install-lint
	tools/fuzz

wheel: install-build
	$(VENV)/python -m pip wheel --no-deps --wheel-dir dist .

clean:
	rm -rf build build-wheel dist opvet-out
