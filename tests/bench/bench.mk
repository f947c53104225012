BENCH_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/bench/*.c))

$(BENCH_PROGRAMS): $(BUILD)/%: $(BUILD)/obj/%.o $(ARCHIVES)
	@mkdir -p $(@D)
	$(LINK) $^ $(SIM_LIBS) -o $@

.PHONY: bench bench-programs
bench-programs: $(BENCH_PROGRAMS)
bench: all bench-programs
	tests/bench/run $(BUILD) $(WORKLOADS)

.PHONY: bench-scale
bench-scale: all $(BUILD)/tests/bench/scale
	$(BUILD)/tests/bench/scale
	tests/bench/scale-command $(BUILD)
