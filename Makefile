# `make help` lists the targets.

VERSION := 0.2.0
BUILD := build
BIN := bin
PYTHON ?= /usr/bin/python3
PYTEST = CELLPIPE_BIN=$(BIN) $(PYTHON) -m pytest -q -rs

# Use every core, unless `clean` would race with the build. -j on the command line wins.
ifeq ($(MAKELEVEL)$(filter clean,$(MAKECMDGOALS)),0)
MAKEFLAGS += -j$(shell nproc)
endif

# A header is included as "SUBJECT/NAME.h", whichever of these holds its subject.
GROUPS := foundations pipeline files methods pictures
CFLAGS ?= -O3 -g
LIBRARIES := hdf5 cairo pangocairo glib-2.0 libarchive liblzf
WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
LANGUAGE := -std=c11 -fopenmp -D_GNU_SOURCE -DCP_VERSION='"$(VERSION)"' $(GROUPS:%=-Ilib/%)
INCLUDES = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(LIBRARIES)))
COMPILE = $(CC) $(LANGUAGE) -fno-math-errno -fno-trapping-math $(WARNINGS) $(INCLUDES) \
	$(CPPFLAGS) $(CFLAGS)
# --as-needed leaves each program with only the libraries that it calls.
LINK = $(CC) -fopenmp $(CFLAGS) $(LDFLAGS) -Wl,--as-needed
# Debian's shared HDF5 brings in curl and thirty more libraries at every start; its archive does
# not. `make HDF5_STATIC=` links the shared one all the same.
HDF5_STATIC ?= $(wildcard $(patsubst -L%,%/libhdf5.a,$(shell pkg-config --libs-only-L hdf5)))
LDLIBS = $(HDF5_STATIC:%=% -lsz) $(shell pkg-config --libs $(LIBRARIES)) \
	-llapacke -llapack -lblas -lcsv -lisal -ldeflate -lz -lm $(EXTRA_LIBS)

SOURCES := $(wildcard lib/*/*/*.c)
FILTERS := $(patsubst filters/%.c,%,$(wildcard filters/*.c))
PROGRAMS := $(FILTERS:%=$(BIN)/%)
SCRIPTS := bin/cellpipe bin/scmc
LIBRARY := $(BUILD)/libcellpipe.a
SUPPORT := $(wildcard tests/support/*.c)
SUITES := $(filter-out $(SUPPORT) tests/fuzz/%,$(wildcard tests/*/*.c))

.PHONY: all setup demo check unit-check pipeline-check clean help
.SECONDARY:
.DELETE_ON_ERROR:

all: $(PROGRAMS) $(SCRIPTS:bin/%=$(BIN)/%) ## build every program into bin/

# A goal named beside `setup` waits for it, and may have a list of further packages.
AFTER_SETUP := $(filter setup,$(MAKECMDGOALS))
setup: ## install the Debian packages, as root or through sudo
	@.ci/setup .ci/packages $(wildcard $(MAKECMDGOALS:%=.ci/packages.%))

$(BUILD)/%.o: %.c | $(AFTER_SETUP)
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c $< -o $@

$(LIBRARY): $(SOURCES:%.c=$(BUILD)/%.o)
	$(RM) $@
	$(AR) qcsT $@ $^

$(PROGRAMS): $(BIN)/%: $(BUILD)/filters/%.o $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) $^ $(LDLIBS) -o $@

# The scripts run the programs that lie beside them.
ifneq ($(BIN),bin)
$(SCRIPTS:bin/%=$(BIN)/%): $(BIN)/%: bin/%
	install -D $< $@
endif

# These spend their time in products and long polynomials, which fused multiply-adds nearly halve.
$(BUILD)/lib/methods/mixture/%.o $(BUILD)/lib/foundations/linalg/across.o \
	$(BUILD)/lib/methods/graph/quantised.o $(BUILD)/lib/methods/graph/umap.o: \
	LANGUAGE += -ffp-contract=fast
$(BUILD)/tests/%.o: LANGUAGE += -Itests
$(SUITES:%.c=$(BUILD)/%): %: %.o $(SUPPORT:%.c=$(BUILD)/%.o) $(LIBRARY)
	$(LINK) $^ $(LDLIBS) $(shell pkg-config --libs check) -o $@

demo: all ## integrate simulated batches, and write a report into build/demo/
	@mkdir -p $(BUILD)/demo
	@cd $(BUILD)/demo && PATH="$(abspath $(BIN)):$$PATH" "$(CURDIR)/examples/demo.sh"

check: unit-check pipeline-check ## run every test

unit-check: $(SUITES:%.c=$(BUILD)/%) ## run the C suites of lib/
	@for suite in $^; do $$suite || exit; done

pipeline-check: all ## run the tests of whole programs
	$(PYTEST) -n $(shell nproc) tests/pipeline $(PYTEST_FLAGS)

compile_commands.json: Makefile $(SOURCES) $(FILTERS:%=filters/%.c) ## for editors and clang tools
	bear --output $@ -- $(MAKE) --always-make BUILD=$(BUILD)/bear CFLAGS=-O0 \
		$(patsubst %.c,$(BUILD)/bear/%.o,$(filter %.c,$^) $(SUPPORT) $(SUITES))

clean: ## remove all that was built
	$(RM) -r $(BUILD) $(PROGRAMS)

help: ## list the targets
	@awk -F ':.*## ' '/^[a-z_.-]+:.*## / {printf "%-22s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

include .packaging/install.mk .ci/lint.mk $(wildcard tests/*/*.mk)
-include $(wildcard $(BUILD)/*/*.d $(BUILD)/*/*/*.d $(BUILD)/*/*/*/*.d $(BUILD)/*/*/*/*/*.d)
