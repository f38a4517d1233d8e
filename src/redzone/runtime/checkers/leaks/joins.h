// Which threads can no longer be joined. To join one is a finding, and its result is no root.
#pragma once

#include <pthread.h>
#include <stdbool.h>

// Whether the thread has been joined or detached. It may say no wrongly.
bool rz_is_unjoinable(pthread_t thread);
