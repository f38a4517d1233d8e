// expect: clean
// flags: -std=c++20
// To copy what is unset, or to pass it by, is no use of it.
#include "corpus.h"
#include <algorithm>
#include <atomic>
#include <coroutine>
#include <cstdarg>
#include <functional>
#include <optional>
#include <regex>
#include <stdexcept>
#include <thread>
#include <unordered_map>
#include <variant>
#include <vector>

struct Padded { char tag; double value; short extra; Padded(double v) : tag(1), value(v) {} };
struct Bits { unsigned a : 1, b : 5, c : 1, d : 12; };
union Either { char small; long large; };

NOINLINE int value_or(std::optional<int> it) { return it ? *it : 7; }
NOINLINE std::optional<short> nothing() { return std::nullopt; }
NOINLINE char small_of(Either it) { return it.small; }
NOINLINE void set_flag(Bits &bits, bool flag) { bits.c = flag; }

NOINLINE int sum(int count, ...) {
  va_list list;
  va_start(list, count);
  int total = 0;
  while (count--) total += va_arg(list, int) > 0 ? 1 : 0;
  va_end(list);
  return total;
}

NOINLINE void thrower(int depth) {
  int flags[64];
  flags[HIDE(1)] = flags[HIDE(0)] > 0;
  ESCAPE(flags);
  depth ? thrower(depth - 1) : throw std::runtime_error("up");
}

struct Task {
  struct promise_type {
    int unused;
    Task get_return_object() { return {}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
};

Task count_up(int &total) {
  int parts[4];
  parts[HIDE(1)] = 1;
  co_await std::suspend_never();
  total += parts[HIDE(1)];
}

int main() {
  CHECK(value_or({}) == 7 && !nothing());
  Either either;
  either.small = 1;
  CHECK(small_of(either) == 1);

  Bits *bits = new Bits;
  bool unset;
  bits->b = 3;
  set_flag(*bits, *HIDE(&unset));
  bits->d = 0;
  CHECK(HIDE(bits)->b == 3 && !bits->d);
  delete bits;

  std::vector<Padded> items;
  for (int i = 0; i < 300; i++) items.emplace_back(i * 7 % 300);
  std::sort(items.begin(), items.end(), [](Padded a, Padded b) { return a.value < b.value; });
  CHECK(items[5].value == 5 && items[5].tag);

  std::unordered_map<std::string, std::variant<char, std::string, double>> table;
  for (int i = 0; i < 99; i++) table[std::to_string(i)] = char(i);
  CHECK(std::get<char>(std::function([=] { return table.at("42"); })()) == 42);
  CHECK(std::regex_match("ab12", std::regex("[a-z]+\\d{2}")));

  try {
    thrower(20);
  } catch (const std::exception &error) {
    CHECK(*error.what() == 'u' && sum(9, 0, 0, 1, 0, 0, 0, 0, 1, 0) == 2);
  }

  int total = 0;
  std::atomic<int> ready;
  std::thread other([&] { count_up(total), ready = 1; });
  other.join();
  CHECK(total == ready);
}
