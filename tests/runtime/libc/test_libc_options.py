"""The options that check libc's functions more strictly, or not at all."""

from support import assert_clean, build, only_finding

# The text has no terminator. The first group of calls stops before its end.
PROGRAM = """
    #include <stdio.h>
    #include <stdlib.h>
    #include <string.h>
    #include <sys/ioctl.h>
    #include <sys/socket.h>
    #include <sys/stat.h>
    #include <unistd.h>
    #define CALL(name, ...) if (!strcmp(words[1], #name)) sink = (long)name(__VA_ARGS__)
    volatile long sink;
    int main(int count, char **words) {
      char *text = memcpy(malloc(3), "1,b", 3), room[99];
      int ends[2];
      pipe(ends);
      CALL(strchr, text, ','); CALL(strstr, text, ","); CALL(strpbrk, text, ",");
      CALL(strspn, text, "1"); CALL(strcmp, text, "x"); CALL(strtol, text, 0, 10);
      CALL(strtok, text, ","); CALL(strndup, text, 1);

      CALL(memcmp, text, "xxxx", count + 2); CALL(memcpy, room, text, 4); CALL(strlen, text);
      CALL(strncpy, room, text, 4); CALL(memmem, text, 4, "x", 1); CALL(send, -1, text, 4, 0);
      CALL(snprintf, room, 9, "%.4s", text); CALL(ioctl, ends[0], FIONBIO, text);
      CALL(stat, text, (void *)&(struct stat){0});
      _exit(0);
    }
"""
STOP_EARLY = {
    "strchr": "intercept_strchr", "strstr": "intercept_strstr", "strpbrk": "intercept_strpbrk",
    "strspn": "intercept_strspn", "strcmp": "intercept_strcmp", "strtol": "replace_str",
    "strtok": "intercept_strtok", "strndup": "intercept_strndup",
}  # fmt: skip
OVERRUN = {
    "memcmp": "strict_memcmp", "memcpy": "replace_intrin", "strlen": "intercept_strlen",
    "strncpy": "replace_str", "memmem": "intercept_memmem", "send": "intercept_send",
    "snprintf": "check_printf", "ioctl": "handle_ioctl", "stat": "intercept_stat",
}  # fmt: skip


def test_each_option_governs_its_functions():
    program = build(PROGRAM, "-w", "-D_GNU_SOURCE", "-fno-builtin")
    for name, option in STOP_EARLY.items():
        assert_clean(program, name)
        assert only_finding(program, name, ASAN_OPTIONS="strict_string_checks=1")["via"] == name
        assert_clean(program, name, ASAN_OPTIONS=f"strict_string_checks=1:{option}=0")
    for name, option in OVERRUN.items():
        assert only_finding(program, name)["via"] == name
        assert_clean(program, name, ASAN_OPTIONS=f"{option}=0")
    assert_clean(program, "memcmp", ASAN_OPTIONS="intercept_memcmp=0")
