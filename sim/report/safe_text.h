/* Users' bytes, made fit for a terminal and for JSON. */
#ifndef SUBLOOP_REPORT_SAFE_TEXT_H
#define SUBLOOP_REPORT_SAFE_TEXT_H

#include "util/text.h"

/* Each returns a new string. */

/* safe_text for each line, with `separator` between them and none at the end. */
char *safe_lines(const char *text, const char *separator);
/* The JSON string, with its quotes, of text that safe_lines or safe_text returned. It has no "<",
 * so it can stand inside an HTML script element. */
char *json_literal(const char *safe);

#endif
