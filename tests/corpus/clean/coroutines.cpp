// expect: clean
// flags: -std=c++20
// A coroutine's locals stay valid across suspensions, and it may be destroyed while suspended.
#include "corpus.h"

#include <coroutine>

struct Generator {
  struct promise_type {
    const int *current;
    Generator get_return_object() { return {Handle::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(const int &value) {
      current = &value;
      return {};
    }
    void return_void() {}
    void unhandled_exception() {}
  };
  using Handle = std::coroutine_handle<promise_type>;

  ~Generator() { handle.destroy(); }
  int next() {
    handle.resume();
    scrub_stack();
    return *handle.promise().current;
  }
  Handle handle;
};

Generator running_totals() {
  int totals[8] = {};
  for (int i = 1; i < 8; i++) {
    HIDE(&totals[0])[i] = totals[i - 1] + i;
    co_yield totals[i];
    co_yield i * 100;
  }
}

int main() {
  Generator totals = running_totals();
  for (int expected : (int[]){1, 100, 3, 200, 6}) CHECK(totals.next() == expected);
}
