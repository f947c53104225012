#include "cli/options.h"

static const struct {
    const char *brief, *about;
} verbs[VERB_KINDS] = {
    [VERB_RUN] =
        {"Make one run, or replay a saved one",
         "Makes one run of each scenario in the simulator, and prints its log. A file that has\n"
         "a `schedule`, as a saved failure or a recording does, is replayed exactly.\n"},
    [VERB_FUZZ] =
        {"Try many interleavings and timings",
         "Runs each scenario under many schedules, 10,000 unless --runs or --time says\n"
         "otherwise, until one fails. A failure is shrunk, explained and saved for `run`.\n"
         "The same seed and options give the same result, with any number of jobs.\n"},
    [VERB_EXPLORE] =
        {"Find every outcome",
         "Runs each scenario under every schedule that can make a difference, and shows how\n"
         "the outcomes differ. Failures are shrunk, explained and saved for `run`.\n"},
    [VERB_CHECK] =
        {"Look for mistakes in files, without running them",
         "Reads each scenario and reports its errors, and YAML that may not mean what it\n"
         "seems to.\n"},
    [VERB_MERGE] = {"Join the results of shards",
                    "Joins the .shard files that `fuzz --shard` wrote, and judges `sometimes`,\n"
                    "`outcomes` and `findings` on their union.\n"},
};

static const char statuses[] = "Exit status: 0 all passed; 1 something failed; 2 a bad file or bad "
                               "usage;\n3 nothing failed, but `explore` was not complete.\n";

void help_write_overview(FILE *out) {
    fputs("Usage: subloop VERB PATH... [OPTION...]\n\n"
          "Tests programs of event loops on several threads, written as scenario files.\n\n",
          out);
    for (enum verb verb = 0; verb < VERB_KINDS; verb++)
        fprintf(out, "  %-9s%s\n", verb_name(verb), verbs[verb].brief);
    fputs("\nA PATH is a file, or a folder of them. `subloop VERB --help` lists a verb's options,\n"
          "and `subloop --version` gives the version.\n\n",
          out);
    fputs(statuses, out);
}

void help_write_verb(enum verb verb, FILE *out) {
    fprintf(out, "Usage: subloop %s PATH... [OPTION...]\n\n%s\n", verb_name(verb),
            verbs[verb].about);
    for (const struct option_entry *entry = option_entries; entry->name; entry++) {
        if (!(entry->verbs & VERB_BIT(verb)))
            continue;
        int width = fprintf(out, "  --%s %s", entry->name, entry->value ? entry->value : "");
        fprintf(out, "%*s%s\n", 24 - width, "", entry->help);
    }
    fprintf(out, "\n%s", statuses);
}
