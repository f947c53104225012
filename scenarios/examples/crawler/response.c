#include "response.h"

#include <argz.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Each callback fails only for lack of memory. */
enum {
    GO_ON = 0,
    NO_MEMORY = -1
};

static int add_field_part(struct response *response, bool is_name, const char *at, size_t length) {
    if (response->in_name != is_name && fputc('\0', response->fields) == EOF)
        return NO_MEMORY;
    response->in_name = is_name;
    return fwrite(at, 1, length, response->fields) == length ? GO_ON : NO_MEMORY;
}

static int on_name(http_parser *parser, const char *at, size_t length) {
    return add_field_part(parser->data, true, at, length);
}

static int on_value(http_parser *parser, const char *at, size_t length) {
    return add_field_part(parser->data, false, at, length);
}

static const char *field(const struct response *response, const char *wanted) {
    char *list = response->field_bytes;
    size_t size = response->field_size;
    for (const char *name = argz_next(list, size, list), *value;
         name && (value = argz_next(list, size, name)); name = argz_next(list, size, value)) {
        if (strcasecmp(name, wanted) == 0)
            return value;
    }
    return NULL;
}

/* Whether a field's value is this word, apart from its parameters. */
static bool says(const char *value, const char *word) {
    return strcspn(value, "; \t") == strlen(word) && strncasecmp(value, word, strlen(word)) == 0;
}

static bool is_redirect(unsigned status) {
    return status == 301 || status == 302 || status == 303 || status == 307 || status == 308;
}

static bool is_interim(const http_parser *parser) {
    return parser->status_code < 200;
}

static int want_body(struct response *response, const char *type) {
    struct http_exchange *exchange = response->exchange;
    const char *charset = type ? strcasestr(type, "charset=") : NULL;
    if (charset) {
        charset += strlen("charset=");
        charset += strspn(charset, "\"'");
        exchange->charset = strndup(charset, strcspn(charset, "\"'; \t"));
    }
    response->body = open_memstream(&exchange->body, &exchange->size);
    return response->body && (!charset || exchange->charset) ? GO_ON : NO_MEMORY;
}

static int on_head(http_parser *parser) {
    struct response *response = parser->data;
    struct http_exchange *exchange = response->exchange;
    if (is_interim(parser))
        return GO_ON;
    if (fputc('\0', response->fields) == EOF || fflush(response->fields) != 0)
        return NO_MEMORY;
    exchange->status = parser->status_code;
    const char *location = field(response, "Location");
    const char *type = field(response, "Content-Type");
    const char *encoding = field(response, "Content-Encoding");

    if (location && is_redirect(exchange->status)) {
        response->finished = true;
        exchange->location = strdup(location);
        return exchange->location ? GO_ON : NO_MEMORY;
    }
    bool is_html = !type || says(type, "text/html") || says(type, "application/xhtml+xml");
    if (is_html && encoding && *encoding && !says(encoding, "identity"))
        exchange->flaw = "compressed";
    response->finished = !is_html || exchange->flaw;
    return response->finished ? GO_ON : want_body(response, type);
}

static int on_body(http_parser *parser, const char *at, size_t length) {
    struct response *response = parser->data;
    if (response->finished || !response->body)
        return GO_ON;
    if (length > response->room) {
        length = response->room;
        response->exchange->flaw = "too_large";
        response->finished = true;
    }
    response->room -= length;
    return fwrite(at, 1, length, response->body) == length ? GO_ON : NO_MEMORY;
}

static int on_complete(http_parser *parser) {
    struct response *response = parser->data;
    if (is_interim(parser)) {
        rewind(response->fields);
        return GO_ON;
    }
    response->finished = true;
    response->reusable = http_should_keep_alive(parser);
    http_parser_pause(parser, 1);
    return GO_ON;
}

int response_begin(struct response *response, struct http_exchange *exchange) {
    http_exchange_clear(exchange);
    *response = (struct response){.exchange = exchange, .room = exchange->client->max_bytes};
    http_parser_init(&response->parser, HTTP_RESPONSE);
    response->parser.data = response;
    response->fields = open_memstream(&response->field_bytes, &response->field_size);
    return response->fields ? SL_OK : SL_ENOMEM;
}

int response_feed(struct response *response, const char *bytes, size_t size) {
    static const http_parser_settings settings = {.on_header_field = on_name,
                                                  .on_header_value = on_value,
                                                  .on_headers_complete = on_head,
                                                  .on_body = on_body,
                                                  .on_message_complete = on_complete};
    size_t used = http_parser_execute(&response->parser, &settings, bytes, size);
    enum http_errno error = HTTP_PARSER_ERRNO(&response->parser);
    response->reusable &= size > 0 && used == size;
    if (error >= HPE_CB_message_begin && error <= HPE_CB_chunk_complete)
        return SL_ENOMEM;
    if (response->finished)
        return SL_OK;
    if (size == 0)
        return HTTP_CUT_SHORT;
    return error == HPE_OK && used == size ? SL_OK : HTTP_MALFORMED;
}

int response_end(struct response *response, int status) {
    if (response->fields)
        fclose(response->fields);
    free(response->field_bytes);
    if (response->body && fclose(response->body) != 0 && status == SL_OK)
        return SL_ENOMEM;
    return status;
}
