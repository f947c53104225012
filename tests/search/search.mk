# `make fuzz-schedule` runs libFuzzer on the schedule reader. It needs clang and its runtime.
# Put any input that it saves into tests/search/fuzz/inputs, which the tests read.
FUZZ_SECONDS ?= 600
SCHEDULE_FUZZ_BUILD = $(BUILD)/fuzz-schedule

.PHONY: fuzz-schedule search-figures
fuzz-schedule:
	$(MAKE) BUILD=$(SCHEDULE_FUZZ_BUILD) CC=clang SANITIZE=address,undefined \
		CFLAGS='-O1 -g -fsanitize=fuzzer-no-link' $(SCHEDULE_FUZZ_BUILD)/read_schedule
	mkdir -p $(SCHEDULE_FUZZ_BUILD)/corpus
	$(SCHEDULE_FUZZ_BUILD)/read_schedule -max_total_time=$(FUZZ_SECONDS) -timeout=10 \
		-artifact_prefix=$(SCHEDULE_FUZZ_BUILD)/ $(SCHEDULE_FUZZ_BUILD)/corpus \
		tests/search/fuzz/inputs

$(BUILD)/read_schedule: $(call objects_of,tests/search/fuzz/read_schedule.c) $(ARCHIVES)
	$(LINK) -fsanitize=fuzzer $^ $(SIM_LIBS) -o $@

$(BUILD)/tests/search/test_schedule: $(call objects_of,tests/search/fuzz/read_schedule.c)

# The table of runs to the first failure in docs/search.md.
search-figures: $(BUILD)/subloop
	tests/search/figures.sh $(BUILD) tests/bench/needle-*.yaml tests/search/needles/*.yaml
