; Tags are compared before each access that no earlier check covers.
;; pass = "tag"
;; whole = true

declare void @may_free()

define void @second_check_goes_and_third_stays(ptr %p) sanitize_hwaddress {
  store i64 0, ptr %p
  store i32 1, ptr %p
  call void @may_free()
  store i32 2, ptr %p
  ret void
}
