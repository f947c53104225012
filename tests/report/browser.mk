# These need Node.js and Chromium, which is found on the PATH or at $CHROMIUM.
.PHONY: test-browser images

test-browser: $(BUILD)/subloop
	SUBLOOP_BUILD=$(BUILD) node tests/report/browser/timeline.test.mjs

# The founding experiments, for the README.
images: $(BUILD)/subloop
	@mkdir -p $(BUILD)/images
	for name in one-loop sub-loop; do \
		$(BUILD)/subloop run scenarios/timeouts/seed-$$name.yaml \
			--html $(BUILD)/images/$$name.html > /dev/null && \
		node tests/report/browser/picture.mjs $(BUILD)/images/$$name.html \
			docs/images/$$name.png || exit 1; \
	done
