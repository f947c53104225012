# `make fuzz-shards` needs clang and its libFuzzer. What it finds is left in $(SHARD_FUZZING).
FUZZ_SECONDS ?= 600
SHARD_FUZZING := $(BUILD)/fuzz-shards

$(BUILD)/tests/campaign/fuzz_shards: $(BUILD)/obj/tests/campaign/programs/fuzz_shards.o $(ARCHIVES)
	@mkdir -p $(@D)
	$(LINK) -fsanitize=fuzzer $^ $(SIM_LIBS) -o $@

.PHONY: fuzz-shards
fuzz-shards: $(BUILD)/subloop
	$(MAKE) BUILD=$(SHARD_FUZZING) CC=clang CFLAGS='-O1 -g' \
		SANITIZE=fuzzer-no-link,address,undefined $(SHARD_FUZZING)/tests/campaign/fuzz_shards
	for name in appends-3x3 needle-deadline-tie; do \
		$< fuzz tests/bench/$$name.yaml --runs 3 --shard 1/2 --out $(SHARD_FUZZING)/seeds/$$name; \
		test $$? -le 1 || exit; \
	done
	mkdir -p $(SHARD_FUZZING)/corpus
	nice $(SHARD_FUZZING)/tests/campaign/fuzz_shards -max_total_time=$(FUZZ_SECONDS) -max_len=16384 \
		-timeout=20 -artifact_prefix=$(SHARD_FUZZING)/ $(SHARD_FUZZING)/corpus $(SHARD_FUZZING)/seeds
