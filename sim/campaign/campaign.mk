# JUnit reports are written by libxml2.
SIM_LIBS += $(call package_libs,libxml-2.0)
$(BUILD)/obj/sim/campaign/junit.o: \
	EXTRA_FLAGS += $(call package_flags,libxml-2.0)
