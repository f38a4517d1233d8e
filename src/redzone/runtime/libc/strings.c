// The string functions that are quicker to do here than to check and then pass on.
#include "libc_table.h"

#if RZ_IS_HEARD(rz_on_access) || RZ_FINDS_UNSET_BYTES

// Having found the first difference, there is no need to ask libc.
#define DIFFERENCE(a, b, n) \
  size_t count = COMPARES(a, b, n, false); \
  int result = count ? (unsigned char)(a)[count - 1] - (unsigned char)(b)[count - 1] : 0

RZ_REPLACE(int, strcmp, const char *a, const char *b) {
  RZ_LIBC_ENTER(strcmp);
  DIFFERENCE(a, b, SIZE_MAX);
  TELLS_FUZZER(strcmp, a, b);
  return result;
}

RZ_REPLACE(int, strncmp, const char *a, const char *b, size_t n) {
  RZ_LIBC_ENTER(strncmp);
  DIFFERENCE(a, b, n);
  TELLS_FUZZER(strncmp, a, b, n);
  return result;
}

RZ_REPLACE(int, atoi, const char *s) { return (int)rz_own_strtol(s, NULL, 10); }
RZ_REPLACE(long, atol, const char *s) { return rz_own_strtol(s, NULL, 10); }
RZ_REPLACE(long long, atoll, const char *s) { return rz_own_strtoll(s, NULL, 10); }
RZ_REPLACE(double, atof, const char *s) { return rz_own_strtod(s, NULL); }

#endif
