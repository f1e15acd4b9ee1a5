# libFuzzer targets under ASan and UBSan: `make fuzz`, or `make fuzz-stream FUZZ_SECONDS=60`.
# Each keeps its corpus, and any input that fails, under $(FUZZ).

FUZZ := $(BUILD)/fuzz
FUZZERS := counts market regions stream tables
FUZZ_SECONDS ?= 600
FUZZ_CC ?= clang
FUZZ_CFLAGS := -O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all \
	-Wno-pass-failed -DCP_LINES_STEP=509
FUZZ_LIBRARY := $(filter lib/foundations/% lib/pipeline/% lib/files/%,$(SOURCES))

.PHONY: fuzz $(FUZZERS:%=fuzz-%)

fuzz: $(FUZZERS:%=fuzz-%) ## fuzz the stream reader and the text parsers (needs clang)

$(FUZZ)/%.o: %.c | $(AFTER_SETUP)
	@mkdir -p $(@D)
	$(FUZZ_CC) $(LANGUAGE) -Itests $(INCLUDES) $(FUZZ_CFLAGS) -MMD -MP -c $< -o $@

$(FUZZ)/library.a: $(FUZZ_LIBRARY:%.c=$(FUZZ)/%.o)
	$(RM) $@
	$(AR) qcsT $@ $^

$(FUZZERS:%=$(FUZZ)/%): $(FUZZ)/%: $(addprefix $(FUZZ)/,tests/fuzz/%.o tests/fuzz/harness.o library.a)
	$(FUZZ_CC) -fopenmp -fsanitize=fuzzer,address,undefined $^ -Wl,--as-needed $(LDLIBS) -o $@

$(FUZZ)/corpus: tests/fuzz/seeds.sh | all
	PATH="$(abspath $(BIN)):$$PATH" $< $@

$(FUZZERS:%=fuzz-%): fuzz-%: $(FUZZ)/% $(FUZZ)/corpus
	OMP_NUM_THREADS=1 $< -max_total_time=$(FUZZ_SECONDS) -max_len=8192 -timeout=20 \
		-dict=tests/fuzz/words.dict -close_fd_mask=2 -print_final_stats=1 \
		-artifact_prefix=$(FUZZ)/$*- $(FUZZ)/corpus/$*
