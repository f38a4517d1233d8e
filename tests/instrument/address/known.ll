; A check goes if its bytes are known to be valid on every path to it.
;; pass = "address"

declare void @may_free()

define void @cannot_free() sanitize_address {
  ret void
}

define void @covered_check_goes(ptr %p) sanitize_address {
  store i64 0, ptr %p
  call void @cannot_free()
  store i32 1, ptr %p
  ret void
}

define void @check_stays_after_a_call(ptr %p) sanitize_address {
  store i64 0, ptr %p
  call void @may_free()
  store i32 1, ptr %p
  ret void
}

define void @check_stays_after_an_acquire(ptr %p) sanitize_address {
  store i64 0, ptr %p
  fence acquire
  store i32 1, ptr %p
  ret void
}
