# Layout and static checks, one job for each file: `make lint`, or `make lint FILES="a.c b.py"`.

SHELL_FILES = $(SCRIPTS) .ci/run .ci/setup $(shell find .packaging examples tests \
	-name '*.sh' -o -name '*.bash' 2>/dev/null)
FILES ?= $(shell find filters lib tests examples -name '*.[ch]' -o -name '*.py') $(SHELL_FILES)
CPPCHECK := cppcheck --quiet --error-exitcode=1 --enable=warning,performance,portability \
	--inline-suppr --std=c11 --library=posix -D__x86_64__ $(GROUPS:%=-Ilib/%) -Itests \
	-DCP_VERSION='""' -D'_Noreturn=__attribute__((noreturn))'

.PHONY: lint format

lint: | $(AFTER_SETUP) ## check layout and run the static analysers (FILES="..." for some files)
	@$(MAKE) --no-print-directory --keep-going --output-sync $(FILES:%=%.lint)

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
