# Programs with a main of their own stand in programs/, which the suites do not link.
$(BUILD)/tests/net/%: $(BUILD)/obj/tests/net/programs/%.o $(RUNTIME_ARCHIVE)
	@mkdir -p $(@D)
	$(LINK) $^ $(RUNTIME_LIBS) -o $@

.PHONY: bench-echo
bench-echo: $(BUILD)/tests/net/bench_echo
	$<
