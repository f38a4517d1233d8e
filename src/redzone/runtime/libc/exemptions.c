// The options that turn off the checks of some functions. They are asked only about an access that
// is to be announced, so they cost a valid call nothing.
#include "base/system.h"
#include "libc/effects/accesses.h"

bool rz_libc_has_exemptions;

static const struct exemption {
  const int *is_checked;
  const char *names; // each followed by a space
} exemptions[] = {
    {&rz_options.replace_str, "strcpy stpcpy strncpy stpncpy strcat strncat strdup strtol strtoll "
                              "__isoc23_strtol __isoc23_strtoll wcscpy wcsncpy wcscat wcsncat "},
    {&rz_options.replace_intrin, "memcpy memmove memset "},
    {&rz_options.handle_ioctl, "ioctl "},
    {&rz_options.intercept_memcmp, "memcmp bcmp "},
    {&rz_options.intercept_memmem, "memmem "},
    {&rz_options.intercept_send, "send sendto sendmsg sendmmsg "},
    {&rz_options.intercept_stat,
     "stat stat64 lstat lstat64 __xstat __xstat64 __lxstat __lxstat64 "},
    {&rz_options.intercept_strchr, "strchr strchrnul strrchr index "},
    {&rz_options.intercept_strcmp, "strcmp strncmp "},
    {&rz_options.intercept_strlen, "strlen strnlen "},
    {&rz_options.intercept_strndup, "strndup __strndup "},
    {&rz_options.intercept_strpbrk, "strpbrk "},
    {&rz_options.intercept_strspn, "strspn strcspn "},
    {&rz_options.intercept_strstr, "strstr strcasestr "},
    {&rz_options.intercept_strtok, "strtok "},
};

void libc_on_start(char **environment) {
  for (size_t i = 0; i < RZ_COUNT(exemptions); i++)
    rz_libc_has_exemptions |= !*exemptions[i].is_checked;
}

static bool is_among_names(const char *name, const char *names) {
  for (const char *at = names; *at; at++)
    if ((at == names || at[-1] == ' ') && rz_has_prefix(at, name) && at[rz_strlen(name)] == ' ')
      return true;
  return false;
}

RZ_COLD bool rz_libc_is_exempt(const char *via) {
  for (size_t i = 0; via && i < RZ_COUNT(exemptions); i++)
    if (!*exemptions[i].is_checked && is_among_names(via, exemptions[i].names))
      return true;
  return false;
}
