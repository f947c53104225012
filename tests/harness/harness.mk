# The programs that the suites of this folder run. They link the libraries as users' programs do.
HARNESS := $(BUILD)/tests/harness
USER_FLAGS = -std=gnu11 -g -Iruntime/include -Isim/include $(WARNINGS)
USER_STATIC = $(LIB)/libsubloop-sim.a $(LIB)/libsubloop.a $(SIM_LIBS)
USER_SHARED = -L$(LIB) -Wl,-rpath,$(abspath $(LIB)) -lsubloop-sim -lsubloop
USER_NEEDS = $(STATIC_LIBRARIES) $(wildcard runtime/include/*.h */include/subloop/*.h)
CMOCKA_FLAGS ?= $(call package_libs,cmocka)

$(HARNESS)/programs/%: tests/harness/programs/%.c $(USER_NEEDS)
	@mkdir -p $(@D)
	$(LINK) $(USER_FLAGS) -O1 -D_FORTIFY_SOURCE=2 $< $(USER_STATIC) $(CMOCKA_FLAGS) -o $@

$(HARNESS)/test_planted: | $(HARNESS)/programs/planted
$(HARNESS)/test_environment: | $(HARNESS)/programs/planted $(HARNESS)/programs/marked
$(HARNESS)/test_cmocka: | $(HARNESS)/programs/assertions

# `make test-harness-tools` builds users' code with sanitizers and coverage against the ordinary
# libraries. It needs gdb and valgrind; with clang, its runtime and GCOV='llvm-cov gcov'.
GCOV ?= gcov
SANITIZED_PROGRAMS := $(addprefix $(HARNESS)/tools/,planted-asan planted-ubsan planted-tsan \
	orderly-tsan)
TOOL_PROGRAMS := $(SANITIZED_PROGRAMS) $(addprefix $(HARNESS)/tools/counted-,static shared)

$(HARNESS)/tools/%-asan: TOOL = -fsanitize=address,undefined $(USER_SHARED)
$(HARNESS)/tools/%-ubsan: TOOL = -fsanitize=undefined -fno-sanitize-recover=all $(USER_STATIC)
$(HARNESS)/tools/planted-tsan: TOOL = -fsanitize=thread $(USER_SHARED)
$(HARNESS)/tools/orderly-tsan: TOOL = -fsanitize=thread $(USER_STATIC)
$(HARNESS)/tools/counted-static: TOOL = --coverage $(USER_STATIC)
$(HARNESS)/tools/counted-shared: TOOL = --coverage -fPIC $(USER_SHARED)
$(TOOL_PROGRAMS): $(HARNESS)/tools/%: tests/harness/programs/$$(firstword $$(subst -, ,$$*)).c \
		$(USER_NEEDS) $(SHARED_LIBRARIES)
	@mkdir -p $(@D)
	$(CC) $(USER_FLAGS) $(filter -f% --coverage,$(TOOL)) -c $< -o $@.o
	$(CC) $@.o $(TOOL) $(filter --coverage,$(CFLAGS)) -o $@

$(HARNESS)/tools/with_tools: $(call objects_of,tests/harness/tools/with_tools.c \
		tests/harness/user_program.c) $(SUPPORT_ARCHIVE) $(ARCHIVES)
	@mkdir -p $(@D)
	$(LINK) $^ $(call package_libs,cmocka) $(SIM_LIBS) -o $@

.PHONY: test-harness-tools
test-harness-tools: $(HARNESS)/tools/with_tools $(TOOL_PROGRAMS) $(HARNESS)/programs/planted \
		$(HARNESS)/programs/abandoning
	SUBLOOP_BUILD=$(BUILD) GCOV='$(GCOV)' $<

# The part of that which also works when the libraries themselves are built for coverage.
.PHONY: test-harness-sanitizers
test-harness-sanitizers: $(HARNESS)/tools/with_tools $(SANITIZED_PROGRAMS)
	SUBLOOP_BUILD=$(BUILD) $< sanitizers

# The same assertions on another cmocka: make test-other-cmocka CMOCKA_PREFIX=/opt/cmocka-2
.PHONY: test-other-cmocka
test-other-cmocka: $(HARNESS)/test_cmocka $(USER_NEEDS)
	@test -f '$(CMOCKA_PREFIX)/include/cmocka.h' || { echo 'set CMOCKA_PREFIX'; exit 2; }
	@mkdir -p $(BUILD)/other-cmocka/tests/harness/programs
	$(LINK) $(USER_FLAGS) -isystem $(CMOCKA_PREFIX)/include tests/harness/programs/assertions.c \
		$(USER_STATIC) $(CMOCKA_PREFIX)/lib/libcmocka.so -Wl,-rpath,$(CMOCKA_PREFIX)/lib \
		-o $(BUILD)/other-cmocka/tests/harness/programs/assertions
	SUBLOOP_BUILD=$(BUILD)/other-cmocka $<
