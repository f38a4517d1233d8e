; An ASan check goes if it repeats an earlier one, and nothing between them may free.
;; pass = "prune"

declare void @__asan_load8(i64)
declare void @__asan_store4(i64)
declare void @may_free()

define i64 @repeat_goes(ptr %p) sanitize_address {
  %address = ptrtoint ptr %p to i64
  call void @__asan_load8(i64 %address)
  %x = load i64, ptr %p
  call void @__asan_store4(i64 %address)
  store i32 0, ptr %p
  ret i64 %x
}

define i64 @repeat_stays_after_a_call(ptr %p) sanitize_address {
  %address = ptrtoint ptr %p to i64
  call void @__asan_load8(i64 %address)
  %x = load i64, ptr %p
  call void @may_free()
  call void @__asan_store4(i64 %address)
  store i32 0, ptr %p
  ret i64 %x
}
