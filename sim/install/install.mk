# The libraries that users link, and `make install`, `uninstall` and `dist`.
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
LDCONFIG ?= ldconfig
OBJCOPY ?= $(shell $(CC) -print-prog-name=objcopy)

VERSION := $(shell sed -n 's/^.define SL_VERSION "\(.*\)"/\1/p' runtime/include/subloop.h)
# Goes up with each release that programs linked against the one before cannot use.
ABI_VERSION := 0

LIB := $(BUILD)/lib
STATIC_LIBRARIES := $(LIB)/libsubloop.a $(LIB)/libsubloop-sim.a
SHARED_LIBRARIES := $(LIB)/libsubloop.so.$(VERSION) $(LIB)/libsubloop-sim.so.$(VERSION)
# Only the command reads scenario files.
SIM_LIBRARY_OBJECTS := $(filter-out $(BUILD)/obj/sim/scenario/%,$(SIM_OBJECTS))

.PHONY: libraries install uninstall dist
all: libraries
libraries: $(STATIC_LIBRARIES) $(SHARED_LIBRARIES)

# Each library is first made one object, in which the hidden names can be made local. Otherwise a
# user's own `trace_new` would clash with ours in a static link.
$(BUILD)/obj/libsubloop.o: $(RUNTIME_OBJECTS)
$(BUILD)/obj/libsubloop-sim.o: $(SIM_LIBRARY_OBJECTS)
$(BUILD)/obj/libsubloop.o $(BUILD)/obj/libsubloop-sim.o:
	$(CC) -r -nostdlib $^ -o $@
	$(OBJCOPY) --localize-hidden $@

$(STATIC_LIBRARIES): $(LIB)/%.a: $(BUILD)/obj/%.o
	@mkdir -p $(@D)
	rm -f $@ && $(AR) rcs $@ $<

$(BUILD)/obj/%.map: sim/install/%.map.in runtime/include/subloop.h
	@mkdir -p $(@D)
	sed 's/@VERSION@/$(VERSION)/; s/@ABI_VERSION@/$(ABI_VERSION)/' $< > $@

# clang leaves a sanitizer's functions for the program to define.
NO_UNDEFINED := $(if $(findstring -fsanitize,$(SANITIZER_FLAGS) $(CFLAGS)),,-z defs)

$(LIB)/libsubloop.so.$(VERSION): NEEDED = $(RUNTIME_LIBS)
$(LIB)/libsubloop-sim.so.$(VERSION): private NEEDED = $(LIB)/libsubloop.so.$(VERSION) $(SIM_LIBS) \
	-Wl,-rpath,'$$ORIGIN'
$(LIB)/libsubloop-sim.so.$(VERSION): $(LIB)/libsubloop.so.$(VERSION)
# Calls are bound at load, since a lazy binding takes kilobytes of whichever stack comes first.
$(SHARED_LIBRARIES): $(LIB)/%.so.$(VERSION): $(BUILD)/obj/%.o $(BUILD)/obj/%.map
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,-soname,$*.so.$(ABI_VERSION),--version-script,$(BUILD)/obj/$*.map \
		-Wl,--as-needed,-z,now,-Bsymbolic-functions $(NO_UNDEFINED) $< $(NEEDED) -o $@
	ln -sf $(@F) $(LIB)/$*.so.$(ABI_VERSION)
	ln -sf $(@F) $(LIB)/$*.so

quoted = '$(subst ','\'',$(1))'
INSTALL_SETTINGS := BUILD DESTDIR PREFIX BINDIR LIBDIR INCLUDEDIR DATADIR MANDIR LDCONFIG VERSION \
	ABI_VERSION

install: $(BUILD)/subloop libraries
install uninstall:
	@$(foreach name,$(INSTALL_SETTINGS),$(name)=$(call quoted,$($(name)))) sim/install/place-files $@

dist:
	@sim/install/make-tarball subloop-$(VERSION) $(BUILD)
