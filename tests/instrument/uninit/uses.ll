; A value gets a mask only if a use may follow. A copy moves the shadow, and checks nothing.
;; pass = "uninit"

declare void @act()

define void @branch_is_a_use(ptr %p) sanitize_memory {
  %value = load i32, ptr %p
  %is_set = icmp ne i32 %value, 0
  br i1 %is_set, label %then, label %end
then:
  call void @act()
  br label %end
end:
  ret void
}

define void @copy_is_no_use(ptr %from, ptr %to) sanitize_memory {
  %value = load i64, ptr %from
  store i64 %value, ptr %to
  ret void
}

define void @constant_clears_the_shadow(ptr %p) sanitize_memory {
  store i32 1, ptr %p
  ret void
}

define void @pointer_needs_no_shadow(ptr %p) sanitize_memory {
  %next = load ptr, ptr %p
  store i8 0, ptr %next
  ret void
}
