# What is no part of `make test` stands in programs/, which the suites do not link.
.PHONY: bench-echo test-curl

bench-echo: $(BUILD)/tests/net/bench_echo
	$<

$(BUILD)/tests/net/bench_echo: $(BUILD)/obj/tests/net/programs/bench_echo.o $(RUNTIME_ARCHIVE)
	@mkdir -p $(@D)
	$(LINK) $^ $(RUNTIME_LIBS) -o $@

# Needs libcurl's headers.
test-curl: $(BUILD)/tests/net/curl_check
	timeout $(TEST_SECONDS) $<

$(BUILD)/tests/net/curl_from_docs.c: docs/networking.md
	@mkdir -p $(@D)
	sed -n '/^#include <curl/,/^```/{/^```/!p}' $< >$@

$(BUILD)/tests/net/curl_from_docs.o: $(BUILD)/tests/net/curl_from_docs.c
	$(COMPILE) -Wno-missing-prototypes $(call package_flags,libcurl) -c $< -o $@

$(BUILD)/tests/net/curl_check: $(BUILD)/tests/net/curl_from_docs.o \
		$(call objects_of,tests/net/programs/curl_check.c tests/net/peers.c) \
		$(SUPPORT_ARCHIVE) $(ARCHIVES)
	$(LINK) $^ $(call package_libs,libcurl cmocka) $(SIM_LIBS) -o $@
