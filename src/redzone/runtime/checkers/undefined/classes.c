// -fsanitize=vptr: whether a polymorphic object is of the class that it is used as. The layouts
// are those of the Itanium C++ ABI.
#include "base/system.h"
#include "checkers/undefined/failure.h"

struct base_class {
  const struct class_info *info;
  long offset_and_flags;
};
enum { BASE_IS_VIRTUAL = 1, BASE_OFFSET_SHIFT = 8 };

// A std::type_info. Its own class says which of the union's members it has, if any.
struct class_info {
  const struct class_info *const *vtable;
  const char *name;
  union {
    const struct class_info *only_base;
    struct {
      unsigned flags, count;
      struct base_class bases[1];
    };
  };
};

struct class_data {
  struct rz_ub_location location;
  const struct rz_ub_type *type;
  const struct class_info *wanted;
  uint8_t use;
};

// Checked code looks here first, for a hash of the class and the vtable.
RZ_EXPORT uintptr_t __ubsan_vptr_type_cache[128];
static uintptr_t more_known_hashes[1 << 14];

static bool is_same_name(const char *a, const char *b) {
  return rz_has_prefix(a, b) && rz_has_prefix(b, a);
}

static const struct class_info *info_in(const void *vtable) {
  return ((const struct class_info *const *)vtable)[-1];
}

// Whether the `whole` at `object` has a `wanted` at `part`.
static bool has_part(const struct class_info *whole, uintptr_t object,
                     const struct class_info *wanted, uintptr_t part) {
  if (is_same_name(whole->name, wanted->name))
    return object == part;
  const char *layout = info_in(whole->vtable)->name;
  if (is_same_name(layout, "N10__cxxabiv120__si_class_type_infoE"))
    return has_part(whole->only_base, object, wanted, part);
  if (!is_same_name(layout, "N10__cxxabiv121__vmi_class_type_infoE"))
    return false;
  const struct base_class *bases = whole->bases;
  for (size_t i = 0; i < whole->count; i++) {
    long offset = bases[i].offset_and_flags >> BASE_OFFSET_SHIFT;
    if (bases[i].offset_and_flags & BASE_IS_VIRTUAL) // the object's vtable says where that is
      offset = *(const long *)(*(const char *const *)object + offset);
    if (has_part(bases[i].info, object + offset, wanted, part))
      return true;
  }
  return false;
}

struct vtable_prefix {
  long offset_to_top;
  const struct class_info *info;
};

// The pointer may be to anything, so each step is read with care.
static bool read_prefix(uintptr_t object, struct vtable_prefix *prefix) {
  uintptr_t vtable;
  struct {
    uintptr_t vtable, name;
  } info;
  struct vtable_prefix its_own;
  return rz_read_memory(&vtable, object, sizeof vtable) == sizeof vtable &&
         rz_read_memory(prefix, vtable - sizeof *prefix, sizeof *prefix) == sizeof *prefix &&
         rz_read_memory(&info, (uintptr_t)prefix->info, sizeof info) == sizeof info &&
         rz_read_memory(&its_own, info.vtable - sizeof its_own, sizeof its_own) == sizeof its_own &&
         rz_read_memory(&vtable, info.name, 1) == 1 && its_own.info && !its_own.offset_to_top;
}

static void check_class(struct class_data *data, uintptr_t pointer, uintptr_t hash, bool is_fatal) {
  uintptr_t *known = &more_known_hashes[hash % RZ_COUNT(more_known_hashes)];
  struct vtable_prefix prefix;
  bool has_class = *known != hash && read_prefix(pointer, &prefix);
  if (*known == hash ||
      (has_class && has_part(prefix.info, pointer + prefix.offset_to_top, data->wanted, pointer))) {
    *known = __ubsan_vptr_type_cache[hash % RZ_COUNT(__ubsan_vptr_type_cache)] = hash;
  } else if (rz_ub_begin("dynamic_type_cache_miss", &data->location)) {
    rz_record_text("type", data->type->name);
    RZ_UB_NUMBERS(pointer, data->use);
    if (has_class)
      rz_record_text("dynamic_type", prefix.info->name);
    rz_ub_end(is_fatal);
  }
}

RZ_EXPORT void __ubsan_handle_dynamic_type_cache_miss(struct class_data *data, uintptr_t pointer,
                                                      uintptr_t hash) {
  check_class(data, pointer, hash, false);
}

RZ_EXPORT void __ubsan_handle_dynamic_type_cache_miss_abort(struct class_data *data,
                                                            uintptr_t pointer, uintptr_t hash) {
  check_class(data, pointer, hash, true);
}
