/* Users' bytes, made fit for a terminal and for JSON. */
#ifndef SUBLOOP_REPORT_SAFE_TEXT_H
#define SUBLOOP_REPORT_SAFE_TEXT_H

#include <stdio.h>

/* Each returns a new string. */

/* Valid UTF-8 on one line, as text_write_safely writes it. */
char *safe_text(const char *text);
/* The same for each line, with `separator` between them and none at the end. */
char *safe_lines(const char *text, const char *separator);
/* The JSON string, with its quotes, of text that one of those two returned. It has no "<", so it
 * can stand inside an HTML script element. */
char *json_literal(const char *safe);

#endif
