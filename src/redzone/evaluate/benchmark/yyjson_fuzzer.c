/* yyjson as a target for libFuzzer: parse any bytes, and print what parses. */
#include "yyjson.h"

int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  yyjson_doc *document = yyjson_read(data, size, 0);
  free(yyjson_write(document, YYJSON_WRITE_PRETTY, NULL));
  yyjson_doc_free(document);
  return 0;
}
