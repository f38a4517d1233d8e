; An access that the optimiser deletes keeps its check, unless it is proved to be in bounds.
;; pass = "address"
;; strict = true

define void @dead_load_is_checked(ptr %p) sanitize_address {
  %unused = load i32, ptr %p
  ret void
}

define void @dead_store_in_bounds_is_not() sanitize_address {
  %pair = alloca [2 x i32]
  %second = getelementptr i32, ptr %pair, i64 1
  store i32 0, ptr %second
  ret void
}
