; A short copy is made inline, and so is that of its shadow.
;; pass = "prune"

declare void @__msan_init()
declare ptr @__msan_memcpy(ptr, ptr, i64)

define void @short(ptr %to, ptr %from) sanitize_memory {
  %same = call ptr @__msan_memcpy(ptr %to, ptr %from, i64 16)
  ret void
}
