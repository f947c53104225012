#include "html.h"

#include <libxml/HTMLparser.h>
#include <libxml/parserInternals.h>
#include <stdlib.h>
#include <string.h>
#include <subloop.h>

#include "url.h"

/* HUGE, because tags that are never closed nest deeper than libxml2 otherwise allows. */
static const int parse_options = HTML_PARSE_RECOVER | HTML_PARSE_NOERROR | HTML_PARSE_NOWARNING |
                                 HTML_PARSE_NONET | XML_PARSE_HUGE;

static const struct {
    const char *element, *attribute;
} link_places[] = {{"a", "href"}, {"area", "href"}, {"frame", "src"}, {"iframe", "src"}};

static bool is_element(const xmlNode *node, const char *name) {
    return node->type == XML_ELEMENT_NODE && xmlStrEqual(node->name, (const xmlChar *)name);
}

/* In document order. */
static xmlNode *next_node(xmlNode *node, bool descends) {
    if (descends && node->type == XML_ELEMENT_NODE && node->children)
        return node->children;
    while (node && !node->next)
        node = node->parent;
    return node ? node->next : NULL;
}

/* An inline drawing has titles of its own. */
static xmlNode *first_element(const xmlDoc *document, const char *name, const char *attribute) {
    xmlNode *node = document->children;
    while (node && !(is_element(node, name) &&
                     (!attribute || xmlHasProp(node, (const xmlChar *)attribute))))
        node = next_node(node, !is_element(node, "svg"));
    return node;
}

/* With one space between its words, as a browser shows it. */
static int read_title(const xmlDoc *document, char **title) {
    const xmlNode *element = first_element(document, "title", NULL);
    if (!element)
        return SL_OK;
    char *text = (char *)xmlNodeGetContent(element);
    char *end = *title = text ? calloc(strlen(text) + 1, 1) : NULL;
    char *rest = end ? text : NULL;
    for (const char *word; rest && (word = strtok_r(rest, " \t\n\f\r", &rest));)
        end = stpcpy(end == *title ? end : stpcpy(end, " "), word);
    xmlFree(text);
    return *title ? SL_OK : SL_ENOMEM;
}

/* *url is NULL if the attribute is missing or holds no URL. */
static int read_url(const xmlNode *element, const char *attribute, const char *base, char **url) {
    *url = NULL;
    char *link = element ? (char *)xmlGetProp(element, (const xmlChar *)attribute) : NULL;
    int status = link ? url_resolve(base, link, url) : SL_OK;
    xmlFree(link);
    return status == URL_INVALID ? SL_OK : status;
}

static int read_links(const xmlDoc *document, const char *base, html_link_fn on_link,
                      void *context) {
    int status = SL_OK;
    for (xmlNode *node = document->children; node; node = next_node(node, true)) {
        for (size_t i = 0; i < sizeof link_places / sizeof *link_places; i++) {
            char *url = NULL;
            if (is_element(node, link_places[i].element))
                status = read_url(node, link_places[i].attribute, base, &url);
            if (url)
                status = on_link(context, url);
            free(url);
            if (status != SL_OK)
                return status;
        }
    }
    return SL_OK;
}

static void say_nothing(void *context, const char *format, ...) {
    (void)context;
    (void)format;
}

static int read_document(const xmlDoc *document, const char *url, char **title,
                         html_link_fn on_link, void *context) {
    char *base;
    int status = read_url(first_element(document, "base", "href"), "href", url, &base);
    if (status == SL_OK)
        status = read_title(document, title);
    if (status == SL_OK && on_link)
        status = read_links(document, base ? base : url, on_link, context);
    free(base);
    return status;
}

/* libxml2 stops without a word at a NUL, or at bytes that are not of the charset. */
static bool left_bytes_unread(const xmlParserInput *input) {
    return input && (input->cur < input->end ||
                     (input->buf && input->buf->raw && xmlBufUse(input->buf->raw) > 0));
}

int html_read(const struct html_page *page, struct html_summary *out, html_link_fn on_link,
              void *context) {
    *out = (struct html_summary){0};
    xmlSetGenericErrorFunc(NULL, say_nothing); /* NOERROR does not cover bytes of no charset */
    htmlParserCtxt *parser = htmlCreateMemoryParserCtxt(page->bytes, (int)page->size);
    if (!parser)
        return SL_ENOMEM;
    parser->charset = XML_CHAR_ENCODING_UTF8; /* until the page says otherwise */
    xmlCharEncodingHandler *decoder = xmlFindCharEncodingHandler(page->charset);
    htmlCtxtUseOptions(parser, parse_options | (decoder ? HTML_PARSE_IGNORE_ENC : 0));
    if (decoder)
        xmlSwitchToEncoding(parser, decoder);
    htmlParseDocument(parser);
    xmlDoc *document = parser->myDoc;
    out->damaged = left_bytes_unread(parser->input);
    htmlFreeParserCtxt(parser);
    int status =
        document ? read_document(document, page->url, &out->title, on_link, context) : SL_OK;
    xmlFreeDoc(document);

    if (out->title && !xmlCheckUTF8((const xmlChar *)out->title)) {
        free(out->title);
        *out = (struct html_summary){.damaged = true};
    }
    return status;
}
