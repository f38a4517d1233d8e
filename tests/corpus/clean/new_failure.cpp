// expect: clean
// asan: false alarm, it stops where new would throw
// A failing new calls the new-handler and then throws, and the nothrow forms give null.
#include "corpus.h"

#include <new>

static int handled;

template <class Allocate> bool throws(Allocate allocate) {
  try {
    HIDE(allocate());
  } catch (const std::bad_alloc &) {
    return true;
  }
  return false;
}

int main() {
  size_t huge = HIDE(size_t{1} << 60);
  constexpr std::align_val_t wide{64};
  CHECK(throws([&] { return operator new(huge); }));
  CHECK(throws([&] { return new char[huge]; }));
  CHECK(throws([&] { return operator new(huge, wide); }));
  CHECK(HIDE(new (std::nothrow) char[huge]) == nullptr);
  CHECK(HIDE(operator new(huge, wide, std::nothrow)) == nullptr);

  std::set_new_handler([] {
    if (++handled == 3) std::set_new_handler(nullptr);
  });
  CHECK(throws([&] { return operator new(huge); }) && handled == 3);
  std::set_new_handler([] { throw std::bad_alloc(); });
  CHECK(HIDE(operator new(huge, std::nothrow)) == nullptr);
}
