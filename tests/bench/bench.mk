.PHONY: bench

bench: all ## time every program beside cat and scanpy (BENCH_FLAGS=--help says more)
	$(PYTHON) tests/bench/bench.py --bin $(BIN) --scanpy '$(SCANPY_PYTHON)' $(BENCH_FLAGS)
