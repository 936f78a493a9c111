RELEASE := $(or $(CARGO_TARGET_DIR),target)/release
DEMO_SECONDS ?= 20
FUZZ_SECONDS ?= 600
FUZZ_TARGETS ?= abnf antlr json_dialects tree_sitter rules parser c_api
CAMPAIGNS ?= $(or $(CARGO_TARGET_DIR),target)/campaigns
PREFIX ?= $(HOME)/.local

VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
DIST := gmut-$(VERSION)-$(shell uname -m)-linux

# examples/lifters/lifters.toml names these two places.
LIFTERS := --manifest-path examples/lifters/Cargo.toml --target-dir target
VENV := target/lifters/venv

SOLC := target/solc-0.8.39
CHECK_SOLIDITY := NODE_PATH=$(SOLC)/node_modules node examples/solidity/check.js $(dir $(RELEASE))debug/gmut

# Packages outside the workspace, whose dependencies the library's users should never have to fetch.
SEPARATE := benches examples/dns examples/lifters fuzz tests/engines/targets/cargo-fuzz tests/engines/targets/cargo-afl
DNS := --manifest-path examples/dns/Cargo.toml --target-dir $(abspath $(RELEASE)/../dns)

# A fuzzing shell sets these to instrument its target. tree-sitter's runtime, which is C, would be built with them.
unexport CC CFLAGS

.PHONY: all cli libraries install dist demo fuzz test test-release bench campaigns lint header FORCE
.PHONY: example-dns example-lifters audit-lifters test-lifters example-solidity
.DELETE_ON_ERROR:

all: libraries cli

cli:
	cargo build --release --locked --package gmut

libraries: $(RELEASE)/libgmut.so $(RELEASE)/libgmut.a

$(RELEASE)/libgmut.so: FORCE
	cargo build --release --locked --package gmut-c-abi

# Both libraries have the same sources, so the shared one tells when the static one is out of date.
$(RELEASE)/libgmut.a: $(RELEASE)/libgmut.so scripts/seal-archive
	cargo rustc --release --locked --package gmut-c-abi --crate-type staticlib
	scripts/seal-archive $@ $<

install: all
	scripts/install "$(RELEASE)" "$(DESTDIR)$(patsubst ~/%,$(HOME)/%,$(PREFIX))" $(VERSION)

dist: all
	rm -rf "$(RELEASE)/$(DIST)"
	scripts/install "$(RELEASE)" "$(RELEASE)/$(DIST)" $(VERSION)
	mkdir -p dist
	tar --create --gzip --sort=name --owner=0 --group=0 --numeric-owner --file dist/$(DIST).tar.gz -C "$(RELEASE)" $(DIST)
	@echo "Wrote dist/$(DIST).tar.gz"

demo:
	@scripts/require c++ cargo-fuzz
	cargo fuzz run --sanitizer none serde_json -- -max_total_time=$(DEMO_SECONDS)

# gmut fuzzes itself. GMUT_GRAMMAR picks the grammar of the target `parser`, and must be unset for the others.
# Tracing comparisons would take two thirds of the time, and the grammars already know the words.
fuzz:
	@scripts/require c++ cargo-fuzz
	set -e; for target in $(FUZZ_TARGETS); do \
		cargo fuzz run --sanitizer none --no-trace-compares --features itself $$target -- \
			-max_total_time=$(FUZZ_SECONDS) -max_len=1024 -len_control=0 -timeout=60 -entropic_scale_per_exec_time=1; \
	done

# Set GMUT_TEST_DATA to run the tests on other people's grammars too.
test: libraries $(SOLC)/installed
	@scripts/require c++ libfuzzer afl++ valgrind cargo-fuzz cargo-afl lua node python jq perl xmllint libsqlite3
	cargo test --locked --workspace --no-fail-fast
	$(MAKE) test-lifters
	$(CHECK_SOLIDITY) 60
	PATH="$(abspath $(RELEASE)/../debug):$$PATH" cargo test --locked $(DNS) -- $(if $(GMUT_TEST_DATA),--include-ignored)

# LENGTH bounds the records of a zone and the labels of a name.
example-dns: cli
	cargo build --release --locked $(DNS)
	PATH="$(abspath $(RELEASE)):$(abspath $(RELEASE)/../dns/release):$$PATH" \
		examples/dns/run $(abspath $(RELEASE)/../dns) $(or $(LENGTH),3) $(or $(SERVERS),bind nsd knot powerdns)

# Installs gmut in each way, and runs the guides' commands. It takes several release builds, so CI leaves it out.
test-release:
	@scripts/require c++ libfuzzer afl++ cargo-fuzz pkg-config man
	cargo test --locked --package gmut-engine-tests --no-fail-fast -- --ignored --test-threads=1 release::$(FILTER)

# FILTER keeps the rows whose names hold all of its words. GRAMMAR adds rows for a grammar of your own. Try ARGS=--help.
bench: $(RELEASE)/libgmut.so
	cargo run --release --locked --manifest-path benches/Cargo.toml -- \
		--library $< $(addprefix --grammar ,$(GRAMMAR)) $(ARGS) $(FILTER)

# ARGS go to the tool: try ARGS=--help. LIBRARY names a libgmut.so that is already built.
campaigns: $(or $(LIBRARY),$(RELEASE)/libgmut.so)
	@scripts/require c++ libfuzzer afl++ cargo-fuzz llvm
	cargo run --quiet --locked --manifest-path benches/campaigns/Cargo.toml --target-dir $(CAMPAIGNS)/cargo -- \
		--folder $(CAMPAIGNS) --library $< $(ARGS)

# ARGS go to `lifters run`: try ARGS=--help.
example-lifters: $(VENV)/installed
	@scripts/require z3
	cargo run $(LIFTERS) -- run $(ARGS)

audit-lifters: $(VENV)/installed
	$(VENV)/bin/pip install --quiet --requirement examples/lifters/requirements-audit.txt
	$(VENV)/bin/python -B examples/lifters/translators/audit.py target/lifters/report.json

test-lifters: export GMUT := $(abspath $(or $(CARGO_TARGET_DIR),target)/debug/gmut)
test-lifters: $(VENV)/installed
	@scripts/require z3
	test -x "$$GMUT" || cargo build --locked
	CARGO_PROFILE_DEV_OPT_LEVEL=0 cargo test $(LIFTERS) --test lifters

# miasm builds from source, and its C goes unused.
$(VENV)/installed: examples/lifters/requirements.txt
	@scripts/require c++ python
	python3 -m venv $(VENV)
	$(VENV)/bin/pip install --quiet wheel
	CFLAGS='-O0 -g0' $(VENV)/bin/pip install --quiet --requirement $<
	touch $@

example-solidity: $(SOLC)/installed
	cargo build --locked --package gmut
	$(CHECK_SOLIDITY) 1000

$(SOLC)/installed:
	@scripts/require c++ node
	npm install --silent --ignore-scripts --no-save --prefix $(SOLC) $(subst -,@,$(notdir $(SOLC)))
	touch $@

lint: $(VENV)/installed
	@scripts/require c++ cbindgen libsqlite3
	cbindgen --quiet c-abi | diff -u include/gmut.h - || { echo "Run 'make header'."; exit 1; }
	cargo fmt --manifest-path benches/campaigns/Cargo.toml --all --check
	set -e; for package in . $(SEPARATE); do \
		cargo fmt --manifest-path $$package/Cargo.toml --all --check; \
		cargo clippy --manifest-path $$package/Cargo.toml --target-dir target/lint --workspace --all-targets --all-features \
			-- --deny warnings; \
	done
	cd examples/lifters && PATH="$(CURDIR)/$(VENV)/bin:$$PATH" && ruff format --check && ruff check && mypy

header:
	@scripts/require cbindgen
	cbindgen --quiet c-abi --output include/gmut.h
