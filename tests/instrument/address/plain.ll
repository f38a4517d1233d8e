; Without our optimisations, each access has one exact check.
;; pass = "address"
;; whole = true
;; optimise_checks = false

define void @each_access(ptr %p, ptr %q) sanitize_address {
  %x = load i32, ptr %p
  store i32 %x, ptr %p
  store i8 0, ptr %q
  ret void
}

define i32 @unmarked_is_left_alone(ptr %p) {
  %x = load i32, ptr %p
  ret i32 %x
}
