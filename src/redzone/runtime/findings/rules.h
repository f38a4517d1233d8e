// Reads suppression files, in the syntax of clang's sanitizers, and matches their patterns.
#pragma once

#include "base/base.h"

struct rz_rule {
  const char *kind; // in lower case
  const char *pattern;
  atomic_size_t uses;
  struct rz_rule *next;
};

// What a kind of rule is good for.
enum rz_rule_use { RZ_RULE_UNKNOWN, RZ_RULE_APPLIES, RZ_RULE_FOREIGN };
typedef enum rz_rule_use rz_rule_judge(const char *kind);

// Read the files that the options name, while they are within reach.
void rz_rules_load(void);
bool rz_rules_were_given(void);

// The rules that apply. If a line is bad, it says so on stderr and returns false.
bool rz_rules_parse(rz_rule_judge *judge, const char *consequence, struct rz_rule **first);

// Whether it matches a part of `name`. A * is any text, and ^ and $ are the start and the end.
bool rz_rule_matches(const struct rz_rule *rule, const char *name);
