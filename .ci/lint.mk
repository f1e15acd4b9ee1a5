# Layout and static checks, one job for each file: `make lint`, or `make lint FILES="a.c b.py"`.

SHELL_FILES = $(SCRIPTS) .ci/run .ci/setup .ci/layers $(shell find .packaging examples tests \
	-name '*.sh' -o -name '*.bash' 2>/dev/null)
FILES ?= $(shell find filters lib tests examples -name '*.[ch]' -o -name '*.py') $(SHELL_FILES)
CPPCHECK := cppcheck --quiet --error-exitcode=1 --enable=warning,performance,portability \
	--inline-suppr --std=c11 --library=posix -D__x86_64__ $(GROUPS:%=-Ilib/%) -Itests \
	-DCP_VERSION='""' -D'_Noreturn=__attribute__((noreturn))'

.PHONY: lint lint-library format

lint: | $(AFTER_SETUP) ## check layout and run the static analysers (FILES="..." for some files)
	@$(MAKE) --no-print-directory --keep-going --output-sync $(FILES:%=%.lint) \
		$(if $(filter file,$(origin FILES)),lint-library)

# lib/ is one library: its headers go together, and all but the driver makes a shared object.
SHARED := $(patsubst %.c,$(BUILD)/shared/%.o,$(filter-out lib/pipeline/program/%,$(SOURCES)))

lint-library: $(BUILD)/shared/libcellpipe.so
	@.ci/layers
	@printf '#include "%s"\n' $(wildcard lib/*/*/*.h) | $(COMPILE) -Werror -fsyntax-only -xc -

$(BUILD)/shared/%.o: %.c
	@mkdir -p $(@D)
	@$(COMPILE) -O0 -g0 -fPIC -MMD -MP -c $< -o $@

$(BUILD)/shared/libcellpipe.so: HDF5_STATIC :=
$(BUILD)/shared/libcellpipe.so: $(SHARED)
	@$(LINK) -shared -Wl,--no-undefined $^ $(LDLIBS) -o $@

format: ## lay out the C code (FILES="..." for some files)
	clang-format -i $(filter %.c %.h,$(FILES))

%.h.lint: %.h
	@clang-format --dry-run -Werror $<

tests/%.c.lint: tests/%.c
	@clang-format --dry-run -Werror $<
	@$(CPPCHECK) $<

%.c.lint: %.c
	@clang-format --dry-run -Werror $<
	@$(CPPCHECK) $<
	@$(COMPILE) -Werror -fsyntax-only $<
	@clang-tidy --quiet $< -- $(LANGUAGE) $(INCLUDES) -fno-caret-diagnostics

tests/%.py.lint: tests/%.py
	@$(PYTHON) -m flake8 $<

%.py.lint: %.py
	@$(PYTHON) -m flake8 $<
	@$(PYTHON) -m mypy --no-error-summary --disallow-untyped-defs --ignore-missing-imports \
		--cache-dir $(BUILD)/mypy/$< $<

%.lint: %
	@shellcheck $<
