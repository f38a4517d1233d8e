// A generator keeps its state between resumptions, wherever the optimiser splits it.
// expect: clean
// flags: -std=c++20
#include <coroutine>
struct Generator {
  struct promise_type {
    char value;
    Generator get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(char next) { value = next; return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<promise_type> handle;
};
__attribute__((noinline)) Generator letters(const char *text) {
  while (*text) co_yield *text++;
}
int main() {
  Generator each = letters("1234");
  int sum = 0;
  for (each.handle(); !each.handle.done(); each.handle()) sum += each.handle.promise().value - '0';
  each.handle.destroy();
  return sum != 10;
}
