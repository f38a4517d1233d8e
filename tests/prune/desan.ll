; DESAN drops the second read of a variable, even after it is freed.
;; pass = "prune"
;; policy = "desan"

declare void @__asan_load8(i64)
declare void @free(ptr)

define i64 @loses_a_use_after_free(ptr %p) sanitize_address {
  %address = ptrtoint ptr %p to i64
  call void @__asan_load8(i64 %address)
  %x = load i64, ptr %p
  call void @free(ptr %p)
  call void @__asan_load8(i64 %address)
  %y = load i64, ptr %p
  ret i64 %y
}
