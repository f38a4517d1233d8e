// Tells the code whose stores we see from the code whose stores we do not.
#pragma once

#include "base/base.h"

void rz_lending_start(void);

// A checked library, as it is loaded and unloaded.
void rz_lending_add_module(struct rz_range range);
void rz_lending_remove_module(struct rz_range range);
