// The second unit of the programs about initialisation order. It is linked, and so initialised, last.
#include "page_info.h"

#include <unistd.h>

PageInfo::PageInfo() : bytes(sysconf(_SC_PAGESIZE)) {}

PageInfo page_info;
static PageInfo private_info;
long word_bytes = sizeof(long);

const long *private_bytes() { return &private_info.bytes; }

long bytes_on_demand() {
  static PageInfo info;
  return info.bytes;
}
