RECORDINGS ?= 0
RECORDED ?= scenarios

.PHONY: test-recordings
test-recordings: $(BUILD)/subloop
	@tests/record/replay-all $< $(BUILD)/recordings $(RECORDINGS) $(RECORDED)
