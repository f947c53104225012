/* For libFuzzer: any bytes as a shard file, merged with a second shard and reported. */
#include "campaign/shard.h"
#include "campaign/summary.h"
#include "util/draft.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

/* No mutation would get past the checksum, so the records are given a right one. */
static void add_sealed(struct shard_union *all, const json_t *records) {
    json_t *document = shard_document(records);
    char *text = must_have(json_dumps(document, 0));
    free(shard_union_add(all, "sealed", text, strlen(text)));
    free(text);
    json_decref(document);
}

static void report(struct merged *merged) {
    struct campaign_result *result = &merged->result;
    struct draft text;
    FILE *out = draft_begin(&text);
    free(shard_missing(merged));
    result_judge(result, &merged->subject);
    summary_write(result, out);
    summary_write_outcomes(result, 5, out);
    summary_write_growth(result, out);
    summary_write_junit(result, 1, out);
    fflush(out);
    if (memchr(text.text, '\033', text.length))
        abort();
    summary_write_json(result, out);
    free(draft_end(&text));
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    struct shard_union all = {0};
    free(shard_union_add(&all, "raw", (const char *)bytes, length));

    json_t *document = json_loadb((const char *)bytes, length, JSON_ALLOW_NUL, NULL);
    json_t *records = json_object_get(document, "subjects");
    if (json_is_array(records)) {
        add_sealed(&all, records);
        json_object_set_new(json_array_get(records, 0), "shard", json_string("2/2"));
        add_sealed(&all, records);
    }
    json_decref(document);
    for (size_t i = 0; i < all.count; i++)
        report(all.subjects[i]);
    shard_union_free(&all);
    return 0;
}
