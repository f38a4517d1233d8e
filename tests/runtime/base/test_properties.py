"""The algorithms that are easy to get subtly wrong, against naive models of them."""

from hypothesis import given, settings
from hypothesis import strategies as st
from support import assert_clean, build

from redzone.abi import address as abi
from redzone.analysis.dataflow import Transfer, facts_on_every_path
from redzone.analysis.graph import Graph
from redzone.instrument.address.shadow import WIDEST_CHECK, shadow_of_object

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)


class Node:
    """Stands for a function, and for one of its blocks."""

    def __init__(self, others=()):
        self.others = list(others)

    def blocks(self):
        return self.others

    successors = blocks


@st.composite
def graphs(draw):
    nodes = [Node() for _ in range(draw(st.integers(2, 10)))]
    for node in nodes:
        node.others = draw(st.lists(st.sampled_from(nodes[1:]), max_size=3))
    return Graph(Node(nodes))


def reached(graph, starts, avoiding):
    seen, pending = set(), list(starts)
    while pending:
        if (block := pending.pop()) not in seen:
            seen.add(block)
            pending += graph.successors[block] if block not in avoiding else []
    return seen


@seeded
@given(graphs())
def test_a_dominator_is_on_every_path(graph):
    for above in range(len(graph.blocks)):
        without = reached(graph, [0], {above}) - {above}
        for below in range(len(graph.blocks)):
            assert graph.dominates(above, below) == (below not in without)


@seeded
@given(graphs(), st.lists(st.sampled_from(["keeps", "makes", "kills"]), min_size=10, max_size=10))
def test_a_fact_holds_unless_some_path_arrives_without_it(graph, roles):
    roles = roles[: len(graph.blocks)]
    transfers = [Transfer(gen=role == "makes", kill=role == "kills") for role in roles]
    after_kills = [
        s for b, role in enumerate(roles) if role == "kills" for s in graph.successors[b]
    ]
    lacking = reached(
        graph, [0, *after_kills], {b for b, role in enumerate(roles) if role == "makes"}
    )
    assert facts_on_every_path(graph, transfers) == [b not in lacking for b in range(len(roles))]


@seeded
@given(st.integers(1, 600), st.integers(0, 599), st.integers(1, WIDEST_CHECK))
def test_the_shadow_of_an_object_admits_exactly_its_bytes(size, start, length):
    shadow = shadow_of_object(size) + bytes([abi.Poison.STACK]) * 80
    passes = shadow[start // abi.GRANULE] + start % abi.GRANULE + length <= abi.REACH
    assert passes == (start + length <= size)


def test_every_block_is_exact_to_the_byte_and_apart_from_the_others():
    text = """
        #include <assert.h>
        #include <malloc.h>
        #include <sanitizer/asan_interface.h>
        #include <stdlib.h>
        #include <string.h>
        struct { unsigned char *begin; size_t size; } live[500];
        int main(void) {
          for (int step = 0; step < 60000; step++) {
            int slot = rand() % 500;
            unsigned char *p = live[slot].begin;
            size_t size = live[slot].size;
            assert(!size || (p[0] == slot % 256 && p[size - 1] == slot % 256));
            free(p);
            assert(!p || __asan_address_is_poisoned(p));
            size_t alignment = step % 7 ? 16 : 16 << rand() % 11;
            size = live[slot].size = rand() % (2 << rand() % 17);
            p = live[slot].begin = step % 7 ? malloc(size) : memalign(alignment, size);
            assert((size_t)p % alignment == 0 && malloc_usable_size(p) == size);
            assert(__asan_region_is_poisoned(p, size + 300) == p + size);
            for (int i = 0; i < 16; i++)
              assert(__asan_address_is_poisoned(p - 1 - i) &&
                     __asan_address_is_poisoned(p + size + i));
            memset(p, slot, size);
          }
        }
    """
    assert_clean(build(text, "-O1"))


def test_poisoning_by_hand_follows_a_model_of_bytes():
    text = """
        #include <assert.h>
        #include <sanitizer/asan_interface.h>
        #include <stdlib.h>
        #include <string.h>
        enum { SIZE = 1024 };
        char is_poisoned[SIZE];
        int main(void) {
          char *pool = malloc(SIZE);
          for (int step = 0; step < 20000; step++) {
            int begin = rand() % SIZE, size = rand() % (SIZE - begin + 1) >> rand() % 6;
            int poisons = rand() % 3 == 0; // only a granule's end can be poisoned
            if (poisons) size = (begin + size + 7) / 8 * 8 - begin;
            else size += begin % 8, begin -= begin % 8;
            if (poisons) __asan_poison_memory_region(pool + begin, size);
            else __asan_unpoison_memory_region(pool + begin, size);
            memset(is_poisoned + begin, poisons, size);
            begin = rand() % SIZE, size = rand() % (SIZE - begin + 1);
            char *expected = memchr(is_poisoned + begin, 1, size);
            char *found = __asan_region_is_poisoned(pool + begin, size);
            assert(found == (expected ? pool + (expected - is_poisoned) : 0));
          }
          free(pool);
        }
    """
    assert_clean(build(text, "-O1"))
