; An index must stay in its array member. One that ends the struct has only a lower bound.
;; pass = "address"
;; strict = true
;; optimised = false

%struct.User = type { [8 x i8], i32, [8 x i8] }

define void @inner_member(ptr %user, i64 %i) sanitize_address {
  %name = getelementptr %struct.User, ptr %user, i32 0, i32 0
  %at = getelementptr [8 x i8], ptr %name, i64 0, i64 %i
  store i8 0, ptr %at
  ret void
}

define void @last_member_is_open(ptr %user, i64 %i) sanitize_address {
  %tail = getelementptr %struct.User, ptr %user, i32 0, i32 2
  %at = getelementptr [8 x i8], ptr %tail, i64 0, i64 %i
  store i8 0, ptr %at
  ret void
}
