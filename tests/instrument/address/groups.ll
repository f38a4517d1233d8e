; One check stands for the accesses that are sure to follow through the same base.
;; pass = "address"

define void @fields_share_a_check(ptr %p) sanitize_address {
  %b = getelementptr inbounds i8, ptr %p, i64 8
  %c = getelementptr inbounds i8, ptr %p, i64 16
  %x = load i64, ptr %b
  %y = load i32, ptr %p
  store i64 %x, ptr %c
  ret void
}

define void @two_bases_do_not(ptr %p, ptr %q) sanitize_address {
  %x = load i64, ptr %p
  store i64 %x, ptr %q
  ret void
}
