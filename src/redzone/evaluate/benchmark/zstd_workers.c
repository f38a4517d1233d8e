/* zstd with two worker threads, which share its buffers through a pool. */
#include "bench.h"
#include "zstd.h"

int main(void) {
  size_t size = 24 << 20, bound = ZSTD_compressBound(size);
  char *text = malloc(size + 16), *packed = malloc(bound);
  CHECK(text && packed);
  for (size_t n = 0; n < size;) {
    for (const char *w = word(); *w;) text[n++] = *w++;
    text[n++] = rnd(12) ? ' ' : '\n';
  }
  for (int level = 1; level <= 7; level += 3) {
    ZSTD_CCtx *context = ZSTD_createCCtx();
    CHECK(!ZSTD_isError(ZSTD_CCtx_setParameter(context, ZSTD_c_nbWorkers, 2)));
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, level);
    size_t n = ZSTD_compress2(context, packed, bound, text, size);
    CHECK(!ZSTD_isError(n));
    sum_bytes(packed, n);
    ZSTD_freeCCtx(context);
  }
  free(text), free(packed);
  return sum_print();
}
