EXPERIMENTS := $(BUILD)/examples/one_loop $(BUILD)/examples/sub_loop

all: $(EXPERIMENTS)

$(EXPERIMENTS): $(BUILD)/examples/%: $(BUILD)/obj/scenarios/examples/%.o $(ARCHIVES)
	@mkdir -p $(@D)
	$(LINK) $^ $(SIM_LIBS) -o $@

.PHONY: demo
demo: $(BUILD)/subloop $(EXPERIMENTS)
	@printf '\n== One loop: 3 s of blocking work makes tasks 0 and 1 miss their limit\n\n'
	$(BUILD)/subloop run scenarios/timeouts/seed-one-loop.yaml
	@printf '\n== With a sub-loop: all three end at 3 s, while the main loop computes until 8 s\n\n'
	$(BUILD)/subloop run scenarios/timeouts/seed-sub-loop.yaml
	@printf '\nThe same in C: %s and %s.\n' $(EXPERIMENTS)
	@echo 'Add --threads to any of these to run it on real threads, in real time.'
