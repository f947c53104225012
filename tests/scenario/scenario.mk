# Fuzzes the reader, the compiler and the interpreter of scenario files. Needs clang and libFuzzer.
# Keep whatever it finds in tests/scenario/found/.
FUZZ_SECONDS ?= 600
SCENARIO_FUZZING := $(BUILD)/fuzz-scenarios

$(BUILD)/read_scenario: $(call objects_of,tests/scenario/fuzz/reader.c tests/scenario/found.c) \
		$(ARCHIVES)
	$(LINK) -fsanitize=fuzzer $^ $(SIM_LIBS) -o $@

.PHONY: fuzz-scenarios
fuzz-scenarios:
	$(MAKE) BUILD=$(SCENARIO_FUZZING) CC=clang CFLAGS='-O1 -g' \
		SANITIZE=fuzzer-no-link,address,undefined $(SCENARIO_FUZZING)/read_scenario
	mkdir -p $(SCENARIO_FUZZING)/corpus
	nice $(SCENARIO_FUZZING)/read_scenario -max_total_time=$(FUZZ_SECONDS) -max_len=4096 \
		-timeout=20 -dict=tests/scenario/fuzz/words.dict -artifact_prefix=$(SCENARIO_FUZZING)/ \
		$(SCENARIO_FUZZING)/corpus tests/scenario/found scenarios
