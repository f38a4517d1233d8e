; On AArch64, a global's tag is part of its address.
;; pass = "tag"
;; whole = true

source_filename = "globals.c"
target triple = "aarch64-unknown-linux-gnu"

@table = global [10 x i32] zeroinitializer
@opted_out = global i32 0, no_sanitize_hwaddress
