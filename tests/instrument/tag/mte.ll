; Locals get tags, which an exception clears too. Accesses get no checks.
;; pass = "mte"

target triple = "aarch64-unknown-linux-gnu"

declare void @fill(ptr)

define void @tags_a_local(ptr %p) sanitize_memtag {
  %name = alloca [20 x i8]
  store i32 0, ptr %p
  call void @fill(ptr %name)
  ret void
}
