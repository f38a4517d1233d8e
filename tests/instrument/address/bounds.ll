; An index into an object of known size is compared with that size.
;; pass = "address"

define void @variable_index_is_compared(i64 %i) sanitize_address {
  %name = alloca [16 x i8]
  %at = getelementptr inbounds [16 x i8], ptr %name, i64 0, i64 %i
  store i8 0, ptr %at
  ret void
}

define void @masked_index_needs_no_check(i64 %i) sanitize_address {
  %name = alloca [16 x i8]
  %low = and i64 %i, 15
  %at = getelementptr inbounds [16 x i8], ptr %name, i64 0, i64 %low
  store i8 0, ptr %at
  ret void
}
