; A short copy is made inline if both shadows are clean. One of unknown length stays a call.
;; pass = "prune"

declare void @__asan_init()
declare ptr @__asan_memcpy(ptr, ptr, i64)

define void @short(ptr %to, ptr %from) sanitize_address {
  %same = call ptr @__asan_memcpy(ptr %to, ptr %from, i64 16)
  ret void
}

define void @unknown(ptr %to, ptr %from, i64 %n) sanitize_address {
  %same = call ptr @__asan_memcpy(ptr %to, ptr %from, i64 %n)
  ret void
}
