#include <libxml/xmlwriter.h>
#include <string.h>

#include "campaign/summary.h"
#include "util/draft.h"
#include "util/text.h"

/* XML has no form for most control characters, so all text is first made safe for a terminal. */
static void write_attribute(xmlTextWriter *xml, const char *name, const char *value,
                            size_t length) {
    char *part = must_have(strndup(value, length));
    char *text = safe_text(part);
    xmlTextWriterWriteAttribute(xml, BAD_CAST name, BAD_CAST text);
    free(text);
    free(part);
}

static void write_count(xmlTextWriter *xml, const char *name, size_t count) {
    xmlTextWriterWriteFormatAttribute(xml, BAD_CAST name, "%zu", count);
}

static void write_time(xmlTextWriter *xml, double seconds) {
    unsigned long long milliseconds =
        (unsigned long long)(seconds * 1000); /* whatever the locale */
    xmlTextWriterWriteFormatAttribute(xml, BAD_CAST "time", "%llu.%03llu", milliseconds / 1000,
                                      milliseconds % 1000);
}

static void write_problem(xmlTextWriter *xml, const char *element, const char *type,
                          const char *message, const char *text) {
    xmlTextWriterStartElement(xml, BAD_CAST element);
    write_attribute(xml, "type", type, SIZE_MAX);
    write_attribute(xml, "message", message, strcspn(message, "\n"));
    xmlTextWriterWriteString(xml, BAD_CAST text);
    xmlTextWriterEndElement(xml);
}

static void write_case(xmlTextWriter *xml, const struct campaign_result *result) {
    static const char *const classes[] = {[CAMPAIGN_RUN] = "subloop.run",
                                          [CAMPAIGN_FUZZ] = "subloop.fuzz",
                                          [CAMPAIGN_EXPLORE] = "subloop.explore"};
    struct draft summary;
    summary_write(result, draft_begin(&summary));
    fputs(result->log ? result->log : "", summary.stream);
    char *text = draft_end_or_null(&summary);
    enum campaign_status status = result_status(result);

    xmlTextWriterStartElement(xml, BAD_CAST "testcase");
    write_attribute(xml, "name", result->name, SIZE_MAX);
    write_attribute(xml, "classname", classes[result->mode], SIZE_MAX);
    write_time(xml, result->seconds);
    if (status == STATUS_ERROR)
        write_problem(xml, "error", "error", result->error, result->error);
    if (status == STATUS_FAILED && result->failure_count)
        write_problem(xml, "failure", failure_kind(result->failures),
                      result->failures->why ? result->failures->why : "", text);
    else if (status == STATUS_FAILED)
        write_problem(xml, "failure", "expectation", result->unmet ? result->unmet : "", text);
    else
        xmlTextWriterWriteElement(xml, BAD_CAST "system-out", BAD_CAST text);
    xmlTextWriterEndElement(xml);
    free(text);
}

static void start_suite(xmlTextWriter *xml, const char *element,
                        const struct campaign_result *results, size_t count) {
    size_t statuses[STATUS_INCOMPLETE + 1] = {0};
    double seconds = 0;
    for (size_t i = 0; i < count; i++) {
        statuses[result_status(&results[i])]++;
        seconds += results[i].seconds;
    }
    xmlTextWriterStartElement(xml, BAD_CAST element);
    write_attribute(xml, "name", "subloop", SIZE_MAX);
    write_count(xml, "tests", count);
    write_count(xml, "failures", statuses[STATUS_FAILED]);
    write_count(xml, "errors", statuses[STATUS_ERROR]);
    write_time(xml, seconds);
}

/* The stream keeps any error for its owner; libxml2 would print it. */
static int write_to_stream(void *out, const char *bytes, int length) {
    fwrite(bytes, 1, (size_t)length, out);
    return length;
}

void summary_write_junit(const struct campaign_result *results, size_t count, FILE *out) {
    xmlTextWriter *xml = must_have(
        xmlNewTextWriter(must_have(xmlOutputBufferCreateIO(write_to_stream, NULL, out, NULL))));
    xmlTextWriterSetIndent(xml, 1);
    xmlTextWriterStartDocument(xml, NULL, "UTF-8", NULL);
    start_suite(xml, "testsuites", results, count);
    start_suite(xml, "testsuite", results, count);
    for (size_t i = 0; i < count; i++)
        write_case(xml, &results[i]);
    xmlTextWriterEndDocument(xml);
    xmlFreeTextWriter(xml);
}
