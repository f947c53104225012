#include "core/sync.h"

struct sl_var {
    struct sync sync;
};

int sl_var_new(const char *name, int64_t first, sl_var **out) {
    struct sync *sync = NULL;
    int status = sync_new(name, SL_OBJECT_VAR, sizeof **out, out, &sync);
    if (sync)
        sync->number = first;
    if (out)
        *out = (sl_var *)sync;
    return status;
}

static int begin(sl_var *var, enum op op, struct thread **thread) {
    int status = sync_enter(var, SL_OBJECT_VAR, thread);
    if (status == SL_OK)
        shared_begin(*thread, &var->sync.shared, op);
    return status;
}

static int end(struct thread *thread, sl_var *var, const char *verb, int status, int64_t *out) {
    if (out)
        *out = var->sync.number;
    EMIT(thread, SL_TRACE_ACCESSED, .object = var->sync.shared.id, .text = verb,
         .number = var->sync.number, .status = status);
    shared_end(thread, &var->sync.shared);
    return status;
}

int sl_var_read(sl_var *var, int64_t *out) {
    struct thread *thread = NULL;
    int status = out ? begin(var, OP_VAR_READ, &thread) : SL_EINVAL;
    return status == SL_OK ? end(thread, var, "read", SL_OK, out) : status;
}

int sl_var_write(sl_var *var, int64_t value) {
    struct thread *thread = NULL;
    int status = begin(var, OP_VAR_WRITE, &thread);
    if (status != SL_OK)
        return status;
    var->sync.number = value;
    return end(thread, var, "write", SL_OK, NULL);
}

int sl_var_add(sl_var *var, int64_t amount, int64_t *sum) {
    struct thread *thread = NULL;
    int64_t result = 0;
    int status = begin(var, OP_VAR_WRITE, &thread);
    if (status != SL_OK)
        return status;
    if (__builtin_add_overflow(var->sync.number, amount, &result))
        status = SL_EINVAL;
    else
        var->sync.number = result;
    return end(thread, var, "add", status, sum);
}

int sl_var_compare_swap(sl_var *var, int64_t *expected, int64_t value) {
    struct thread *thread = NULL;
    int status = expected ? begin(var, OP_VAR_WRITE, &thread) : SL_EINVAL;
    if (status != SL_OK)
        return status;
    if (var->sync.number != *expected)
        return end(thread, var, "swap", SL_EAGAIN, expected);
    var->sync.number = value;
    return end(thread, var, "swap", SL_OK, NULL);
}

void sl_var_free(sl_var *var) {
    sync_free(var, SL_OBJECT_VAR);
}
