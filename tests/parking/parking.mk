# The explorer reads and copies stacks, so it is built apart, with no sanitizer or coverage.
PARKING := $(BUILD)/parking
PARKING_COMPILE = $(CC) $(LANGUAGE) $(SIM_INCLUDES) -Itests $(WARNINGS) -O2 -g -fno-stack-protector
PARKING_EXPLORED := $(addprefix runtime/threads/,parking.c waiting.c threads.c)
PARKING_OBJECTS := $(patsubst %.c,$(BUILD)/obj/parking/%.o,$(PARKING_EXPLORED) \
	$(wildcard tests/parking/*.c) sim/util/memory.c)

$(BUILD)/obj/parking/runtime/%.o: PARKING_COMPILE += -include parking/interpose.h
$(BUILD)/obj/parking/%.o: %.c
	@mkdir -p $(@D)
	$(PARKING_COMPILE) -MMD -MP -c $< -o $@

$(PARKING)/explore: $(PARKING_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $^ -o $@

.PHONY: test-parking test-parking-faults
test-parking: $(PARKING)/explore
	$<

test-parking-faults: $(PARKING)/explore
	@tests/parking/find-faults $(PARKING) '$(PARKING_COMPILE)' $(PARKING_OBJECTS)
