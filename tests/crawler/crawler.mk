# These suites link the very objects that the crawler is made of, all but its main.
CRAWLER_SUITES := $(filter $(BUILD)/tests/crawler/%,$(TEST_PROGRAMS))

$(CRAWLER_SUITES): $(filter-out %/main.o,$(call objects_of,$(wildcard scenarios/examples/crawler/*.c)))
$(CRAWLER_SUITES): TEST_LIBS = $(CRAWLER_LIBS)
$(BUILD)/obj/tests/crawler/%.o: INCLUDES = $(SIM_INCLUDES) -Itests -Iscenarios/examples
tests/crawler/%.tidy: TIDY_FLAGS += -Iscenarios/examples

# Needs nginx and valgrind.
.PHONY: test-nginx fuzz-crawler
test-nginx: $(BUILD)/examples/crawler
	tests/crawler/nginx.sh $< $(BUILD)/tests/crawler/nginx

fuzz-crawler: $(BUILD)/tests/crawler/test_fuzz
	SUBLOOP_RUNS=100000 ONLY='*reported_once*' $<
