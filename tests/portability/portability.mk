# The suite with other compilers, checkers, kernels and processors. Each takes SUITES and SKIP.
.PHONY: test-clang test-asan test-tsan test-valgrind test-old-kernel test-aarch64 test-digests

test-clang:
	$(MAKE) BUILD=$(BUILD)/clang CC=clang test

test-asan:
	$(MAKE) BUILD=$(BUILD)/asan CFLAGS='-O1 -g' SANITIZE=address,undefined test

# gcc's TSan has too few fibers, and slow ones.
test-tsan:
	$(MAKE) BUILD=$(BUILD)/tsan CC=clang CFLAGS='-O1 -g' SANITIZE=thread test

VALGRIND := valgrind --quiet --error-exitcode=99 --leak-check=full --fair-sched=yes \
	--child-silent-after-fork=yes
test-valgrind:
	$(MAKE) TEST_RUNNER='$(VALGRIND)' test

OLD_KERNEL := $(BUILD)/tests/portability/old_kernel
$(OLD_KERNEL): $(BUILD)/obj/tests/portability/old_kernel.o $(SUPPORT_ARCHIVE) $(ARCHIVES)
	@mkdir -p $(@D)
	$(LINK) $^ $(call package_libs,cmocka) $(SIM_LIBS) -o $@

test-old-kernel: $(OLD_KERNEL)
	$(MAKE) TEST_RUNNER=$(OLD_KERNEL) test
