"""What a library without checks writes is never blamed, even where it equals the pattern."""

from pathlib import Path

import pytest
from generators.uninit import LIBRARY, PRELUDE
from support import CLANG, assert_clean, at_one_level, build, only_finding, succeed, write

MAIN = """
    struct record { int before; unsigned char lone; char padding[3]; long after; };
    static void test(const volatile unsigned char *bytes, size_t size) {
      for (size_t i = 0; i < size; i++)
        if (bytes[i] == 1) sink = 1;
    }
    int main(void) {
      for (unsigned round = 0; round < 4096; round++) {
        size_t size = 1 + round %% 67;
        unsigned char *block = malloc(size + 8), local[80], lone;
        struct record record;
        %s;
        free(block);
      }
    }
"""
WRITES = {
    "random bytes": "library_random(block, size, round), test(block, size)",
    "random words": """library_random(local, 64, round);
        for (int i = 0; i < 16; i++) if (((volatile int *)local)[i] == 1) sink = 1""",
    "each constant": "library_constant(local, size, round), test(local, size)",
    "one byte": "library_constant(&lone, 1, round), test(&lone, 1)",
    "one byte within": "library_constant(local + 9, 1, round), test(local + 9, 1)",
    "one member": """record.before = record.after = 0;
        library_constant(&record.lone, 1, round), test(&record.lone, 1)""",
    "through a kept pointer": "library_later(block, size), library_now(round), test(block, size)",
    "then copied": """library_random(block, size, round);
        memcpy(local + 3, block + size - 1, 1 + no), test(local + 3, 1)""",
    "then written out": """library_random(block, size, round);
        if (write(1, block, size) < 0) abort()""",
}


def program_that(statements, level):
    succeed(*CLANG, "-O2", "-shared", "-fPIC", write("library.c", LIBRARY), "-o", "library.so")
    return build(PRELUDE + MAIN % statements, "--mode=uninit", level, "./library.so")


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("what", WRITES)
@at_one_level
def test_what_it_writes_is_not_blamed(what, level):
    program = program_that(WRITES[what], level)
    for _ in range(8):  # each with its own patterns
        assert_clean(program)


@pytest.mark.parametrize("mode", ["--mode=uninit", "--mode=address+uninit"])
@pytest.mark.parametrize("stream", ["void *s[4]", "static void *s[4]", "void **s = malloc(32)"])
def test_first_byte_through_a_struct_is_not_blamed(stream, mode):
    """Each process has one try, since a load that has met a library's byte grows wary."""
    program_that("", "-O2")
    main = f"""
        #include <sys/wait.h>
        void library_stream(void **stream, int byte);
        int main(void) {{
          for (int byte = 0; byte < 256; byte++, wait(0))
            if (!fork()) {{
              unsigned char lone;
              {stream};
              s[3] = &lone;
              library_stream(s, byte);
              if (lone == 1) sink = 1;
              _exit(0);
            }}
        }}
    """
    assert_clean(build(PRELUDE + main, mode, "-O2", "./library.so"))


@pytest.mark.parametrize(
    "statements",
    [
        "library_random(block, size, round), test(block, size + 8)",
        "library_random(&record, 4, round); if (record.after) sink = 1",
    ],
    ids=["byte by byte", "as a word"],
)
def test_what_it_leaves_is_still_found(statements):
    assert only_finding(program_that(statements, "-O2"))["use"] == "branch"


def test_openssl_is_used_as_it_is():
    program = build(
        """
        #include <openssl/evp.h>
        #include <openssl/rand.h>
        #include <stdio.h>
        int main(void) {
          for (int size = 1; size < 600; size++) {
            unsigned char key[32], plain[600], sealed[616], digest[32];
            int length;
            if (!RAND_bytes(key, sizeof key) || !RAND_bytes(plain, size)) return 2;
            EVP_CIPHER_CTX *cipher = EVP_CIPHER_CTX_new();
            EVP_EncryptInit(cipher, EVP_aes_128_ctr(), key, key + 16);
            EVP_EncryptUpdate(cipher, sealed, &length, plain, size);
            EVP_CIPHER_CTX_free(cipher);
            EVP_Digest(sealed, length, digest, NULL, EVP_sha256(), NULL);
            fwrite(sealed, 1, length, stdout);
            for (int i = 0; i < 32; i++) printf("%02x", digest[i]);
          }
        }
        """,
        "--mode=address+uninit", "-O2", *library_flags("openssl/evp.h", "-lcrypto"),
    )  # fmt: skip
    assert_clean(program)


def library_flags(header, flag):
    if not Path("/usr/include", header).exists():
        pytest.skip(f"{header} is not installed")
    return [flag]
