// expect: clean
// flags: -fno-builtin -lbsd
// The mem and str functions are given exactly enough room, or a generous limit they never reach.
#include "corpus.h"

#include <bsd/string.h>

static void copying(char *out, const char *text, const char *raw) {
  CHECK(memcpy(out, raw, 5) == out && memmove(out + 1, out, 5) == out + 1);
  CHECK(memcpy(out + 3, out, 3) && memcpy(out + 6, raw + 5, 0) && memset(out, 0, 6) == out);
  CHECK(mempcpy(out, text, 6) == out + 6 && memccpy(out, raw, 'o', 100) == out + 5);
  bzero(out, 6), explicit_bzero(out, 6);
  CHECK(strcpy(out, text) == out && stpcpy(out, text) == out + 5);
  CHECK(strncpy(out + 1, raw, 5) && strncpy(out, "a", 6) && stpncpy(out, "a", 6) == out + 1);
  CHECK(strcmp(strcat(out, text + 1), "aello") == 0);
  out[0] = 0;
  CHECK(strcmp(strncat(out, raw, 5), text) == 0);
  out[0] = 0;
  CHECK(strcmp(strncat(out, text, 100), text) == 0);
  CHECK(strlcpy(out, "truncated", 6) == 9 && strlcat(out, "more", 6) == 9);
  CHECK(strlcpy(out + 6, text, 0) == 5 && strxfrm(out, text, 6) == 5);
  CHECK(strxfrm(NULL, text, 0) == 5);
  free(strdup(text)), free(strndup(raw, 5)), free(strndup(text, 100));
}

static void reading(const char *text, const char *raw) {
  CHECK(strlen(text) == 5 && strnlen(raw, 5) == 5 && strnlen(text, SIZE_MAX) == 5);
  CHECK(!memcmp(raw, text, 5) && !bcmp(raw, text, 5) && !strcmp(text, "hello"));
  CHECK(!strncmp(raw, text, 5) && !strncmp(text, "hello", 100) && !strcoll(text, "hello"));
  CHECK(!strcasecmp(text, "HELLO") && !strncasecmp(raw, "HELLO!", 5));
  CHECK(memchr(raw, 'o', 100) == raw + 4 && !memchr(raw, 'z', 5) && memrchr(raw, 'h', 5) == raw);
  CHECK(memmem(raw, 5, raw + 3, 2) == raw + 3);
  CHECK(strchr(text, 0) == text + 5 && !strrchr(text, 'z') && strchrnul(text, 'z') == text + 5);
  CHECK(strstr(text, "lo") == text + 3 && !strstr(text, "low") && strcasestr(text, "LO"));
  CHECK(strspn(text, "helo") == 5 && strcspn(text, "z") == 5 && !strpbrk(text, "yz"));
}

static void parsing(char *out) {
  char *rest;
  CHECK(strtok_r(strcpy(out, "a,b,c"), ",", &rest) == out && strtok_r(NULL, ",", &rest));
  CHECK(strtok_r(NULL, ",", &rest) == out + 4 && !strtok_r(NULL, ",", &rest));
  CHECK(strtok(strcpy(out, "ab,cd"), ",") && strtok(NULL, ",") && !strtok(NULL, ","));
  rest = strcpy(out, "ab,cd");
  CHECK(strsep(&rest, ",") && strsep(&rest, ",") && !strsep(&rest, ","));
  CHECK(strtol(strcpy(out, "12345"), &rest, 10) == 12345 && rest == out + 5);
  CHECK(strtoll(out, NULL, 10) == 12345 && atoi(out) == 12345 && atol(out) == 12345);
}

int main(void) {
  char *out = heap_letters(6), *text = heap_string("hello");
  char *raw = memcpy(heap_letters(5), "hello", 5);
  copying(out, text, raw);
  reading(text, raw);
  parsing(out);
  free(out), free(text), free(raw);
}
