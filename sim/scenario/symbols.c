#include "scenario/symbols.h"

#include "util/text.h"

/* The link that holds this text, or that would. */
static struct symbol **link_for(struct symbol **link, uint64_t hash, const void *bytes,
                                size_t length) {
    for (uint64_t path = hash; *link; path >>= 2) {
        struct symbol *symbol = *link;
        if (symbol->hash == hash && symbol->length == length &&
            memcmp(symbol->bytes, bytes, length) == 0)
            break;
        link = &symbol->below[path & 3];
    }
    return link;
}

static struct symbol *find(const struct symbols *symbols, uint64_t hash, const void *bytes,
                           size_t length) {
    struct symbol *root = symbols ? symbols->root : NULL;
    return *link_for(&root, hash, bytes, length);
}

struct symbol *symbols_find(const struct symbols *symbols, const void *bytes, size_t length) {
    return find(symbols, hash_bytes(0, bytes, length), bytes, length);
}

struct symbol *symbols_add(struct symbols *symbols, const void *bytes, size_t length) {
    uint64_t hash = hash_bytes(0, bytes, length);
    struct symbol *symbol = find(symbols->base, hash, bytes, length);
    if (symbol)
        return symbol;
    struct symbol **link = link_for(&symbols->root, hash, bytes, length);
    if (!*link) {
        symbol = arena_take(&symbols->arena, sizeof *symbol + length + 1);
        *symbol =
            (struct symbol){.hash = hash, .older = symbols->newest, .length = (uint32_t)length};
        memcpy(symbol->bytes, bytes, length);
        symbol->bytes[length] = '\0';
        *link = symbols->newest = symbol;
    }
    return *link;
}

void symbols_forget(struct symbols *symbols) {
    symbols->root = symbols->newest = NULL;
    arena_reset(&symbols->arena);
}

struct meaning symbol_meaning(struct symbol *symbol) {
    if (symbol->meaning.kind == MEANING_UNKNOWN)
        symbol->meaning = meaning_of(symbol_span(symbol));
    return symbol->meaning;
}
