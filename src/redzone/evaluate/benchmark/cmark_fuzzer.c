/* cmark-gfm as a target for libFuzzer: any bytes as Markdown, to HTML. */
#include "cmark-gfm.h"
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  free(cmark_markdown_to_html(data, size, CMARK_OPT_VALIDATE_UTF8));
  return 0;
}
