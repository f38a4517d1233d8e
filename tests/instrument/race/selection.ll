; An access has no test if it cannot race, or only where a tested one does too.
;; pass = "race"
;; whole = true

@limit = constant i32 7

define i32 @write_stands_for_the_read(ptr %p) sanitize_thread {
  store i32 1, ptr %p
  %x = load i32, ptr %p
  ret i32 %x
}

declare void @may_synchronise()

define i32 @but_not_across_a_call(ptr %p) sanitize_thread {
  store i32 1, ptr %p
  call void @may_synchronise()
  %x = load i32, ptr %p
  ret i32 %x
}

define void @constant_and_private_local_cannot_race() sanitize_thread {
  %local = alloca i32
  %x = load i32, ptr @limit
  store i32 %x, ptr %local
  ret void
}
