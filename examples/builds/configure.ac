dnl autoconf && ./configure CC=redzone-cc && make -f autoconf.mk check
AC_INIT([greet], [1.0])
AC_PROG_CC
AC_CHECK_FUNCS([strdup no_such_function])
AC_CHECK_SIZEOF([long])

dnl Like many real probes, this one leaks. That must not change its answer.
AC_RUN_IFELSE([AC_LANG_PROGRAM([#include <stdlib.h>], [return !malloc(1);])],
              [AC_DEFINE([MALLOC_WORKS])])

AC_CONFIG_FILES([autoconf.mk])
AC_OUTPUT
