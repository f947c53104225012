# html.c embeds these with .incbin, which the compiler's list of dependencies leaves out.
$(BUILD)/obj/sim/report/html.o: $(wildcard sim/report/page/*)
