"""Each function that the installed clang's ASan intercepts is checked here, or needs no check."""

import re

from support import CLANG, build, succeed

from redzone import libc
from redzone.toolchain.machines import host

NEED_NO_CHECK = {
    "given no memory of the program's, and return libc's own": """
        get{pw,gr,host,net,proto,ut,utx}ent getpwuid getgrgid getnetbyaddr getprotobynumber
        {set,end}{pw,gr}ent getusershell get_current_dir_name {tty,pts}name strerror lgamma{,f,l}
    """,
    "given only a handle, which ASan does not check either": """
        __{,w}{overflow,uflow,underflow} fclose pclose fflush fseek{,o} ftell{,o} rewind setlinebuf
        fget{pw,gr}ent getmntent readdir{,64} xdr_destroy
    """,
    "given pages that they do not access": "mlock munlock munlockall",
    "leaves each access to the program's own function": "bsearch",
    "seen where they call the unwinder": "__cxa_throw __cxa_rethrow_primary_exception",
    "the loader's, whose blocks come from malloc": "__tls_get_addr __libc_memalign",
    "concern only glibc's own heap": "mallinfo mallopt malloc_stats",
    "in no glibc": "__isoc99_{,v}{,f,s,sn}printf",
}


def defined_in(path):
    listing = succeed("nm", "--defined-only", "--extern-only", "--format=posix", path).stdout
    return set(re.findall(r"^\w+", listing, re.MULTILINE))


def test_every_interceptor_of_asans_is_accounted_for():
    link = succeed(*CLANG, "-###", "-fsanitize=address", "-xc", "-").stderr
    (archive,) = set(re.findall(rf'"([^"]*/libclang_rt\.asan(?:-{host()})?\.a)"', link))
    matches = (re.fullmatch(r"__interceptor_(?!trampoline_)(\w+)", s) for s in defined_in(archive))
    theirs = {match[1] for match in matches if match}
    assert len(theirs) > 400

    rows = libc.rows().values()
    checked = {row.name for row in rows if row.may_report}
    patterns = " ".join(NEED_NO_CHECK.values()).split()
    excused = {name for pattern in patterns for name in libc.expand(pattern)}
    replaced = defined_in(build("int main(void) {}"))
    assert theirs - checked - replaced - excused == set()
    assert excused & checked == set()
