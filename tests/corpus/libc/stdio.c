// expect: heap-buffer-overflow
// variants: fread fgets fwrite fputs puts fopen
// A stdio call reads or writes one byte more than a block holds.
#include "corpus.h"

int main(int argc, char **argv) {
  char *block = heap_letters(TWIN(9, 10)), input[] = "a line of more than ten bytes\n";
  FILE *stream = fmemopen(input, sizeof input, "r");
  TWIN(, block[9] = 0);
  if (VARIANT(fread)) USE(fread(block, 2, 5, stream)); // BUG fread
  if (VARIANT(fgets)) USE(fgets(block, 10, stream)); // BUG fgets
  if (VARIANT(fwrite)) USE(fwrite(block, 5, 2, stdout)); // BUG fwrite
  if (VARIANT(fputs)) USE(fputs(block, stdout)); // BUG fputs
  if (VARIANT(puts)) USE(puts(block)); // BUG puts
  if (VARIANT(fopen)) USE(fopen(block, "r")); // BUG fopen
  fclose(stream);
  free(block);
}
