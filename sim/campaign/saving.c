/* From a run's raw decisions to a small file that replays it, with its words and its page. */
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "campaign/follower.h"
#include "campaign/output.h"
#include "campaign/state.h"
#include "campaign/telling.h"
#include "search/shrink.h"
#include "util/draft.h"
#include "util/text.h"

/* An attempt costs a process if the campaign is isolated, and a wait if the failure is a hang. */
#define ISOLATED_ATTEMPTS 1000
#define HUNG_ATTEMPTS 10
#define OUTCOME_ATTEMPTS 50
#define MAX_STEM 100

enum likeness {
    SAME_FAILURE,
    SAME_OUTCOME,
    ANY_RUN
};

struct wanted {
    struct campaign *campaign;
    const struct note *note;
    enum likeness likeness;
    bool gives_up_on_interrupt;
};

/* A run that hung once is not given as long again. */
static sl_duration patience_for(const struct campaign *campaign, const struct note *note) {
    sl_duration brief = campaign->watchdog / 20;
    if (brief < SL_MILLISECONDS(200))
        brief = SL_MILLISECONDS(200);
    return note->hung && brief < campaign->watchdog ? brief : campaign->watchdog;
}

static void make_attempt(struct runner *runner, int socket, const void *chooser) {
    (void)socket;
    runner_attempt(runner, (struct chooser *)chooser);
}

static bool is_alike(const struct wanted *wanted, const struct note *got) {
    if (wanted->likeness == SAME_FAILURE)
        return got->signature == wanted->note->signature;
    return got->has_outcome && got->outcome == wanted->note->outcome;
}

static bool attempt(void *context, struct chooser *chooser) {
    struct wanted *wanted = context;
    struct campaign *campaign = wanted->campaign;
    if (wanted->gives_up_on_interrupt && campaign_interrupted(campaign))
        return false;
    struct frame frame;
    struct frames frames =
        campaign_errand(campaign, &(struct child_plan){make_attempt, chooser, false},
                        patience_for(campaign, wanted->note));
    bool alike = wanted->likeness == ANY_RUN || (frames_find(&frames, FRAME_NOTE, &frame) &&
                                                 is_alike(wanted, frame.parts[0].bytes));
    frames_free(&frames);
    return alike;
}

static size_t decision_count(const struct frame *noted) {
    return noted->parts[3].size / sizeof(struct decision);
}

static struct schedule *follow(const struct frame *noted, struct attempt attempt) {
    return schedule_from_decisions(noted->parts[3].bytes, decision_count(noted), attempt);
}

/* NULL if the run does not come out alike when it is made again. */
static struct schedule *plainest_schedule(struct campaign *campaign, const struct frame *noted,
                                          enum likeness likeness, uint64_t max_attempts) {
    struct wanted wanted = {campaign, noted->parts[0].bytes, likeness, true};
    struct schedule *shrunk =
        shrink(noted->parts[3].bytes, decision_count(noted), (struct attempt){attempt, &wanted},
               &(struct shrink_limits){.max_attempts = max_attempts}, NULL);
    wanted.gives_up_on_interrupt = false;
    return shrunk ? shrunk : follow(noted, (struct attempt){attempt, &wanted});
}

static json_t *schedule_with_denials(const struct schedule *schedule, finding_set denied) {
    json_t *json = must_have(schedule_to_json(schedule));
    if (denied)
        json_object_set_new(json, "deny", findings_to_json(denied));
    return json;
}

struct schedule *campaign_read_schedule(const json_t *json, finding_set *denied, char **error) {
    json_t *deny = json_object_get(json, "deny");
    if (!deny)
        return schedule_from_json(json, error);
    json_t *rest = must_have(json_deep_copy(json));
    json_object_del(rest, "deny");
    struct schedule *schedule = schedule_from_json(rest, error);
    json_decref(rest);
    if (schedule && !findings_from_json(deny, denied)) {
        *error = must_copy("`deny` must be a list of kinds of finding");
        schedule_free(schedule);
        return NULL;
    }
    return schedule;
}

/* "DIR/NAME-LABEL-HASH", where the hash is of the contents, so that no other file is replaced. */
static char *stem_for(const struct campaign *campaign, const char *label, const char *contents) {
    const char *out = campaign_out(campaign->options);
    const char *slash = strrchr(campaign->subject->name, '/');
    char *name = must_copy(slash ? slash + 1 : campaign->subject->name);
    char *dot = strrchr(name, '.');
    if (dot && !campaign->options->untrusted) /* a test's name is no path */
        *dot = '\0';
    size_t length = strnlen(name, MAX_STEM);
    while (length && (name[length] & 0xc0) == 0x80) /* not within a character */
        length--;
    name[length] = '\0';
    for (char *at = name; *at; at++)
        if ((unsigned char)*at <= ' ' || strchr("\"*:<>?\\|\x7f", *at) ||
            (at == name && *at == '.'))
            *at = '_';
    char *stem =
        must_format("%s%s%s-%s-%08" PRIx32, out, *out && out[strlen(out) - 1] == '/' ? "" : "/",
                    name, label, (uint32_t)hash_bytes(0, contents, strlen(contents)));
    free(name);
    return stem;
}

/* Returns the file's path, or NULL if it could not be written. */
static char *save(struct campaign *campaign, const struct schedule *schedule, finding_set failing,
                  const char *label) {
    const struct campaign_hooks *hooks = campaign->options->hooks;
    struct draft text;
    json_t *json = schedule_with_denials(schedule, failing & ~FINDINGS_THAT_FAIL);
    hooks->write_saved(campaign->subject, json, draft_begin(&text));
    json_decref(json);
    char *contents = draft_end(&text);
    char *stem = stem_for(campaign, label, contents);
    char *path = must_format("%s%s", stem, hooks->extension);
    char *error = output_make_folder(campaign_out(campaign->options));
    if (!error)
        error = output_write_text(path, contents);
    free(stem);
    free(contents);
    if (!error)
        return path;
    result_add_error(campaign->result, error);
    free(path);
    return NULL;
}

static void save_failure(struct campaign *campaign, const struct schedule *schedule,
                         struct failure *failure) {
    const struct campaign_hooks *hooks = campaign->options->hooks;
    failure->saved = save(campaign, schedule, failure->failing, failure_kind(failure));
    if (!failure->saved)
        return;
    struct draft command;
    hooks->write_replay_command(campaign->subject, failure->saved, draft_begin(&command));
    failure->replay_command = draft_end_or_null(&command);
    failure->page = must_format(
        "%.*s.html", (int)(strlen(failure->saved) - strlen(hooks->extension)), failure->saved);
}

static void tell_failure(struct campaign *campaign, const struct telling *telling,
                         sl_duration patience, struct failure *failure) {
    struct frames told = campaign_tell(campaign, telling, patience);
    char *why = frames_text(&told, FRAME_WHY);
    if (why) {
        free(failure->why);
        failure->why = why;
    }
    failure->story = frames_text(&told, FRAME_STORY);
    frames_free(&told);
    if (failure->page && access(failure->page, F_OK) != 0) {
        free(failure->page);
        failure->page = NULL;
    }
}

/* A failure that will not happen again depends on something other than its schedule. */
static char *turn_into_nondeterminism(struct campaign *campaign, struct failure *failure) {
    char *doubt = must_format("run %" PRIu64 " failed, but not when the same choices were made "
                              "again. It may depend on what earlier runs left behind, or on the "
                              "real clock. It failed with\n%s",
                              failure->run, failure->why);
    failure->failing = FINDING_BIT(FINDING_NONDETERMINISM);
    campaign->result->counts.findings[FINDING_NONDETERMINISM]++;
    return doubt;
}

void campaign_save_failure(struct campaign *campaign, const struct frame *noted,
                           struct failure *failure) {
    const struct note *note = noted->parts[0].bytes;
    const char *words = part_text(noted->parts[2]);
    struct schedule *schedule = NULL;
    char *doubt = NULL;

    if (note->failing == FINDING_BIT(FINDING_NONDETERMINISM) && words) {
        doubt = must_copy(words);
    } else {
        uint64_t attempts = campaign->isolated ? ISOLATED_ATTEMPTS : 0;
        schedule =
            plainest_schedule(campaign, noted, SAME_FAILURE, note->hung ? HUNG_ATTEMPTS : attempts);
        if (!schedule && note->unlogged)
            lines_append(&failure->why, "  Its choices were lost with its process, so it is not "
                                        "saved. The same seed and options repeat it.\n");
        if (!schedule && (campaign->result->error || note->unlogged))
            return;
        if (!schedule)
            doubt = turn_into_nondeterminism(campaign, failure);
    }
    if (!schedule)
        schedule = follow(
            noted, (struct attempt){attempt, &(struct wanted){campaign, note, ANY_RUN, false}});
    if (schedule) {
        save_failure(campaign, schedule, failure);
        struct telling telling = {.run = {.schedule = schedule,
                                          .html = failure->page,
                                          .caption = failure->replay_command},
                                  .doubt = doubt};
        tell_failure(campaign, &telling, patience_for(campaign, note), failure);
    }
    schedule_free(schedule);
    free(doubt);
}

void campaign_save_outcome(struct campaign *campaign, const struct frame *noted,
                           struct outcome *outcome) {
    const struct note *note = noted->parts[0].bytes;
    struct schedule *schedule = plainest_schedule(campaign, noted, SAME_OUTCOME, OUTCOME_ATTEMPTS);
    if (!schedule)
        return;
    char *label = must_format("outcome%zu", campaign->result->outcome_count);
    outcome->saved = save(campaign, schedule, note->failing, label);
    free(label);
    schedule_free(schedule);
}

void campaign_explain_warnings(struct campaign *campaign, const struct frame *noted,
                               finding_set kinds) {
    struct follower follower = follower_of(noted->parts[3].bytes, decision_count(noted));
    struct telling telling = {.run = {.chooser = &follower.chooser}, .warnings = kinds};
    struct frames told =
        campaign_tell(campaign, &telling, patience_for(campaign, noted->parts[0].bytes));
    char *words = frames_text(&told, FRAME_WARNINGS);
    lines_append(&campaign->result->warnings, words);
    free(words);
    frames_free(&told);
}
