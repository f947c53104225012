# The linker sends the project's calls of these through tests/faults/injector.c.
WRAPPED := malloc calloc realloc reallocarray aligned_alloc strdup free \
	mmap munmap madvise mprotect uv_thread_create uv_thread_join
$(BUILD)/tests/faults/%: private TEST_LIBS += $(WRAPPED:%=-Wl,--wrap=%)
