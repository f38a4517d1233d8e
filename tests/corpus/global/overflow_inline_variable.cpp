// expect: global-buffer-overflow
// flags: -std=c++17
// variants: inline template local thread
// asan: misses, a global in a comdat gets no red zones
// A global that every file may define is overrun through a pointer.
#include "corpus.h"

inline int weights[6] = {1, 2, 3, 4, 5, 6};
inline thread_local int counts[6];

template <class T> struct Table {
  static T rows[6];
};
template <class T> T Table<T>::rows[6];

inline int *cache() {
  static int entries[6];
  return entries;
}

int main(int argc, char **argv) {
  int *table = VARIANT(inline)     ? weights
               : VARIANT(template) ? Table<int>::rows
               : VARIANT(local)    ? cache()
                                   : counts;
  USE(HIDE(table)[TWIN(6, 5)]); // BUG
}
