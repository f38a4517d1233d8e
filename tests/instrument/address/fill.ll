; A local that may hold a string is filled with a byte that ends none. Other locals are not.
;; pass = "address"

define i8 @only_text_is_filled(i64 %i) sanitize_address {
  %text = alloca [8 x i8]
  %numbers = alloca [8 x i32]
  %low = and i64 %i, 7
  %letter = getelementptr inbounds [8 x i8], ptr %text, i64 0, i64 %low
  %number = getelementptr inbounds [8 x i32], ptr %numbers, i64 0, i64 %low
  %x = load i8, ptr %letter
  %y = load i32, ptr %number
  ret i8 %x
}
