#include "campaign/summary.h"
#include "cli/file.h"
#include "cli/verbs.h"

int verb_check(const struct command *command, const struct inputs *inputs) {
    size_t invalid = 0;
    size_t warned = 0;
    (void)command;
    for (size_t i = 0; i < inputs->count; i++) {
        struct scenario_file file;
        bool valid = file_open(&file, &inputs->items[i], true) && file_read_schedule(&file);
        invalid += !valid;
        warned += valid && file.messages;
        fputs(file.messages ? file.messages : "", stderr);
        file_close(&file);
    }
    printf("%s checked: ", count_text(inputs->count, "file").text);
    if (invalid)
        printf("%s with errors", count_text(invalid, NULL).text);
    else
        fputs("no errors", stdout);
    if (warned)
        printf(", %s with warnings", count_text(warned, NULL).text);
    putchar('\n');
    return invalid ? STATUS_ERROR : STATUS_PASSED;
}
