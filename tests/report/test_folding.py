"""The stacks of a large C++ program stay readable, and can be shown whole."""

import pytest
from support import build, run

from redzone.report.short_names import short_name

PROGRAM = """
    #include <algorithm>
    #include <map>
    #include <string>
    #include <vector>
    namespace testing {
    void inner(void (*body)()) { body(); }
    void middle(void (*body)()) { inner(body); }
    void outer(void (*body)()) { middle(body); }
    }
    using Index = std::map<std::string, std::vector<int>>;
    void sort_by(const int *weights, Index &index) {
      auto &keys = index["keys"] = {1, 0};
      std::sort(keys.begin(), keys.end(), [=](int a, int b) { return weights[a] < weights[b]; });
    }
    void body() {
      Index index;
      int *weights = new int[2]();
      delete[] weights;
      sort_by(weights, index);
    }
    int main() { testing::outer(body); }
"""
SPACE = "long" * 19
STRING = "std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >"


def test_frames_fold_and_unfold():
    program = build(PROGRAM, name="main.cpp")
    folded, whole = run(program).stderr, run(program, REDZONE_FRAMES="all").stderr
    assert "frames in system libraries" in folded
    assert folded.count("3 frames in GoogleTest") == 1
    assert folded.count("4 frames as above") == 2
    assert "sort_by(int const*, std::map<std::string, std::vector<int>>&)" in folded
    assert "REDZONE_FRAMES=all" in folded
    assert whole.count("testing::middle") == 3
    assert "std::char_traits<char>" in whole
    assert " frames " not in whole


@pytest.mark.parametrize(
    ("name", "short"),
    [
        (f"parse({STRING} const&)", "parse(std::string const&)"),
        ("std::vector<int, std::allocator<int> >::at(int)", "std::vector<int>::at(int)"),
        ("std::vector<int, Pool<int> >::at(int)", "std::vector<int, Pool<int>>::at(int)"),
        ("bool operator< <int>(Box<int>, Box<int>)", "bool operator< <int>(Box<int>, Box<int>)"),
        ("Box<int>::operator>>(int)", "Box<int>::operator>>(int)"),
        (f"Tree<Pair<{'Key' * 40}>, int>::operator->()", "Tree<Pair<...>, int>::operator->()"),
        (f"decltype(a < b) {SPACE}::f<int>(int)", f"{SPACE}::f<int>(int)"),
        (f"Own<T> const& {SPACE}::get<T>() &", f"{SPACE}::get<T>() &"),
        (f"bool {SPACE}::operator< <T>(T, Other)", f"{SPACE}::operator< <...>(...)"),
        (f"{SPACE}::operator unsigned int() const", f"{SPACE}::operator unsigned int() const"),
        (f"{SPACE}::f()::$_0::operator()() const::g()", f"{SPACE}::f()::$_0::g()"),
        (
            "_ZZN1S1fEvENK3$_0clIKiEEDaRT_",
            "auto S::f()::$_0::operator()<int const>(int const&) const",
        ),
        (f"bool {SPACE}::operator==<T>(T, Other)", f"{SPACE}::operator==<...>(...)"),
        (f"bool {SPACE}::operator<<T>(T, Other)", f"{SPACE}::operator<<...>(...)"),
        ("_Zbroken", "_Zbroken"),
        ("broken<int, std::allocator<", "broken<int, std::allocator<"),
    ],
)
def test_names_are_shortened(name, short):
    assert short_name(name) == short
