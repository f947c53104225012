/* The JSON Schema and the manual keep in step with what the compiler takes. */
#include "playing.h"
#include "scenario/expect.h"

static json_t *schema;

static json_t *at(json_t *json, const char *path) {
    for (char *rest = formatted("%s", path), *key; (key = strsep(&rest, "/"));)
        json = json_object_get(json, key);
    if (!json)
        fail_test_at(formatted("the schema has no %s", path), __FILE__, __LINE__);
    return json;
}

static size_t count_present(json_t *properties, const char *const *keys) {
    size_t count = 0;
    for (; keys[count]; count++)
        at(properties, keys[count]);
    return count;
}

static json_t *entry_of(const struct verb *verb) {
    size_t i = 0;
    json_t *entry = NULL;
    json_array_foreach (at(schema, "definitions/step/oneOf"), i, entry)
        if (strcmp(json_string_value(json_array_get(at(entry, "required"), 0)), verb->name) == 0)
            return entry;
    fail_test_at(formatted("the schema has no verb %s", verb->name), __FILE__, __LINE__);
}

static void the_schema_has_each_verb_with_just_its_options(void **state) {
    (void)state;
    size_t verbs = 0;
    for (size_t list = 0; verb_lists[list]; list++) {
        for (const struct verb *verb = verb_lists[list]; verb->name; verb++, verbs++) {
            json_t *entry = entry_of(verb);
            json_t *properties = at(entry, "properties");
            size_t required = count_present(properties, verb->required);
            assert_int_equal(json_object_size(properties),
                             1 + required + count_present(properties, verb->optional));
            assert_int_equal(json_array_size(at(entry, "required")), 1 + required);
            for (size_t i = 0; i < required; i++)
                assert_string_equal(json_string_value(json_array_get(at(entry, "required"), i + 1)),
                                    verb->required[i]);
            assert_true(json_is_false(at(entry, "additionalProperties")));
            at(at(properties, verb->name), "description");
        }
    }
    assert_int_equal(json_array_size(at(schema, "definitions/step/oneOf")), verbs);
}

static void check_keys(const char *path, const char *const *keys) {
    assert_int_equal(json_object_size(at(schema, path)), count_present(at(schema, path), keys));
}

static void the_schema_has_just_the_keys_and_the_findings(void **state) {
    (void)state;
    check_keys("properties", scenario_keys);
    check_keys("properties/expect/properties", expect_keys);
    check_keys("definitions/match/properties", match_keys);
    json_t *findings = at(schema, "properties/expect/properties/findings/items/enum");
    assert_int_equal(json_array_size(findings), FINDING_KINDS);
    for (enum finding finding = 0; finding < FINDING_KINDS; finding++)
        assert_string_equal(json_string_value(json_array_get(findings, finding)),
                            finding_name(finding));
}

static void check_references(json_t *json) {
    const char *reference = json_string_value(json_object_get(json, "$ref"));
    if (reference)
        at(schema, reference + strlen("#/"));
    for (size_t i = 0; i < json_array_size(json); i++)
        check_references(json_array_get(json, i));
    for (void *each = json_object_iter(json); each; each = json_object_iter_next(json, each))
        check_references(json_object_iter_value(each));
}

static void every_reference_in_the_schema_leads_somewhere(void **state) {
    (void)state;
    check_references(schema);
}

static void the_manual_has_each_verb_and_its_examples_pass(void **state) {
    (void)state;
    static const char fence[] = "```yaml\n";
    const char *manual = file_text("docs/scenarios.md");
    for (size_t list = 0; verb_lists[list]; list++)
        for (const struct verb *verb = verb_lists[list]; verb->name; verb++)
            assert_contains(manual, formatted("`%s: ", verb->name));
    assert_contains(manual, fence);
    for (const char *start = manual; (start = strstr(start, fence));) {
        start += strlen(fence);
        char *example = formatted("%.*s", (int)(strstr(start, "```") - start), start);
        assert_string_equal(warnings_of(example), "");
        assert_exit(RUN_SUBLOOP("explore", "--out", scratch_folder(),
                                scratch_file("example.yaml", example)),
                    0);
    }
}

static int read_schema(void **state) {
    (void)state;
    schema = json_load_file("sim/scenario/scenario.schema.json", JSON_REJECT_DUPLICATES, NULL);
    return !schema;
}

static int free_schema(void **state) {
    (void)state;
    json_decref(schema);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_schema_has_each_verb_with_just_its_options),
        cmocka_unit_test(the_schema_has_just_the_keys_and_the_findings),
        cmocka_unit_test(every_reference_in_the_schema_leads_somewhere),
        cmocka_unit_test(the_manual_has_each_verb_and_its_examples_pass),
    };
    return cmocka_run_group_tests(tests, read_schema, free_schema);
}
