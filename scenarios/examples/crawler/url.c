#include "url.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <subloop.h>
#include <uriparser/Uri.h>

enum {
    HTTP_PORT = 80
};

/* Where the path starts, if the link begins with "//host" or "scheme://host". */
static size_t authority_end(const char *link) {
    size_t slash = strcspn(link, "/?#");
    if (strncmp(link + slash, "//", 2) != 0 || (slash > 0 && link[slash - 1] != ':'))
        return 0;
    return slash + 2 + strcspn(link + slash + 2, "/\\?#");
}

static bool needs_escape(const unsigned char *at, bool in_authority) {
    if (*at == '%')
        return !isxdigit(at[1]) || !isxdigit(at[2]);
    if (*at == '[' || *at == ']')
        return !in_authority;
    return *at <= ' ' || *at > '~' || strchr("\"<>\\^`{|}", *at);
}

/* Browsers take much that RFC 3986 does not. This spells it so that a strict parser agrees. */
static char *make_strict(const char *link) {
    static const char blanks[] = " \t\n\f\r";
    link += strspn(link, blanks);
    size_t length = strcspn(link, "#");
    while (length > 0 && strchr(blanks, link[length - 1]))
        length--;
    char *strict = malloc(3 * length + 1);
    if (!strict)
        return NULL;
    size_t path = authority_end(link);
    size_t query = strcspn(link, "?");
    char *end = strict;
    for (size_t i = 0; i < length; i++) {
        const unsigned char *at = (const unsigned char *)link + i;
        if (*at == '\\' && i < query)
            *end++ = '/';
        else if (!needs_escape(at, i < path))
            *end++ = link[i];
        else if (!strchr("\t\n\r", *at))
            end += sprintf(end, "%%%02X", *at);
    }
    *end = '\0';
    return strict;
}

static int status_of(int uri_error) {
    if (uri_error == URI_ERROR_MALLOC)
        return SL_ENOMEM;
    return uri_error == URI_SUCCESS ? SL_OK : URL_INVALID;
}

static int length_of(UriTextRangeA range) {
    return (int)(range.afterLast - range.first);
}

static bool is_http(const UriUriA *uri) {
    return length_of(uri->scheme) == 4 && memcmp(uri->scheme.first, "http", 4) == 0;
}

/* The parser has seen to it that only digits are there. */
static unsigned port_of(const UriUriA *uri) {
    unsigned port = length_of(uri->portText) > 0 ? 0 : HTTP_PORT;
    for (int i = 0; i < length_of(uri->portText) && port <= UINT16_MAX; i++)
        port = 10 * port + (unsigned)(uri->portText.first[i] - '0');
    return port;
}

/* Leaves out what does not tell pages apart: a user's name, and HTTP's own port. */
static int spell(const UriUriA *uri, char **out) {
    UriPathSegmentA root = {.text = {"", ""}};
    UriUriA plain = *uri;
    plain.userInfo = (UriTextRangeA){0};
    if (is_http(uri) && port_of(uri) == HTTP_PORT)
        plain.portText = (UriTextRangeA){0};
    if (uri->hostText.first && !uri->pathHead)
        plain.pathHead = plain.pathTail = &root;
    /* uriparser would write out all 32 digits, but puts any "future" address in brackets as is. */
    char ipv6[INET6_ADDRSTRLEN];
    if (uri->hostData.ip6 && inet_ntop(AF_INET6, uri->hostData.ip6->data, ipv6, sizeof ipv6))
        plain.hostData = (UriHostDataA){.ipFuture = {ipv6, ipv6 + strlen(ipv6)}};

    char text[URL_LONGEST + 1];
    if (uriToStringA(text, &plain, sizeof text, NULL) != URI_SUCCESS)
        return URL_INVALID;
    *out = strdup(text);
    return *out ? SL_OK : SL_ENOMEM;
}

int url_resolve(const char *base, const char *link, char **out) {
    *out = NULL;
    char *strict = make_strict(link);
    if (!strict)
        return SL_ENOMEM;
    UriUriA relative = {0}, against = {0}, absolute = {0};
    int error = uriParseSingleUriA(&relative, strict, NULL);
    if (!error)
        error = uriParseSingleUriA(&against, base ? base : strict, NULL);
    if (!error)
        error = uriAddBaseUriExA(&absolute, &relative, &against,
                                 base ? URI_RESOLVE_IDENTICAL_SCHEME_COMPAT : URI_RESOLVE_STRICTLY);
    if (!error)
        error = uriNormalizeSyntaxA(&absolute);
    int status = error ? status_of(error) : spell(&absolute, out);
    uriFreeUriMembersA(&absolute);
    uriFreeUriMembersA(&against);
    uriFreeUriMembersA(&relative);
    free(strict);
    return status;
}

int url_site(const char *url, struct site *out) {
    UriUriA uri = {0};
    int status = status_of(uriParseSingleUriA(&uri, url, NULL));
    size_t origin_length = authority_end(url);
    int host_length = length_of(uri.hostText);
    if (status == SL_OK &&
        (!is_http(&uri) || host_length == 0 || host_length >= (int)sizeof out->host ||
         origin_length >= sizeof out->origin || port_of(&uri) > UINT16_MAX))
        status = URL_INVALID;
    if (status == SL_OK) {
        *out = (struct site){.port = (uint16_t)port_of(&uri)};
        memcpy(out->origin, url, origin_length);
        memcpy(out->host, uri.hostText.first, (size_t)host_length);
    }
    uriFreeUriMembersA(&uri);
    return status;
}

bool url_is_on(const char *url, const struct site *site) {
    size_t length = strlen(site->origin);
    return strncmp(url, site->origin, length) == 0 && url[length] == '/';
}
