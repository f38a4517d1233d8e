"""What the passes of several modes agree on with the shared runtime."""

HEAP_BASE = 0x5000_0000_0000
HEAP_SPACE_BITS = 40

LOCAL_MAGIC = 0x6C6562616C7A72C5  # starts a `struct rz_local`

# Before a function's first instruction stand the mark of own code, and then room for a signature.
OWN_CODE_MARK = int.from_bytes(b"\x0f\x0brz-own", "little")
HEADER_CODE_MARK = int.from_bytes(b"\x0f\x0brz-hdr", "little")  # checked, but a library's
OWN_CODE_MARK_SIZE = 8
SIGNATURE_ROOM = 8
