.PHONY: test-formats
test-formats: $(BUILD)/tests/formats/test_stored.run
