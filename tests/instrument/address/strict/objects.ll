; An access must stay in the object of the pointer that it came from.
;; pass = "address"
;; strict = true
;; optimised = false

define void @near_offset_takes_in_the_base(ptr %p) sanitize_address {
  %at = getelementptr inbounds i8, ptr %p, i64 40
  store i32 0, ptr %at
  ret void
}

define void @index_is_held_to_the_base(ptr %p, i64 %i) sanitize_address {
  %at = getelementptr i32, ptr %p, i64 %i
  store i32 0, ptr %at
  ret void
}
