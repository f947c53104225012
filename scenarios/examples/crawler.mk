CRAWLER_OBJECTS := $(call objects_of,$(wildcard scenarios/examples/crawler/*.c))
CRAWLER_LIBS = $(call package_libs,libxml-2.0 liburiparser jansson) -lhttp_parser

all: $(BUILD)/examples/crawler

$(CRAWLER_OBJECTS): INCLUDES = -Iruntime/include $(call package_flags,libxml-2.0 liburiparser)

$(BUILD)/examples/crawler: $(CRAWLER_OBJECTS) $(RUNTIME_ARCHIVE)
	@mkdir -p $(@D)
	$(LINK) $^ $(CRAWLER_LIBS) $(RUNTIME_LIBS) -o $@
