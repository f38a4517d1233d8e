; A pointer keeps its member's bounds in a local, and on its way to a function of the module.
;; pass = "address"
;; strict = true
;; optimised = false

%struct.User = type { [8 x i8], i32 }

define void @through_a_local(ptr %user, i64 %i) sanitize_address {
  %cursor = alloca ptr
  %name = getelementptr %struct.User, ptr %user, i32 0, i32 0
  %first = getelementptr [8 x i8], ptr %name, i64 0, i64 0
  store ptr %first, ptr %cursor
  %loaded = load ptr, ptr %cursor
  %at = getelementptr i8, ptr %loaded, i64 %i
  store i8 0, ptr %at
  ret void
}

define internal void @callee(ptr %to) sanitize_address {
  store i8 0, ptr %to
  ret void
}

define void @each_call_says_what_it_passes(ptr %user) sanitize_address {
  %name = getelementptr %struct.User, ptr %user, i32 0, i32 0
  %last = getelementptr [8 x i8], ptr %name, i64 0, i64 7
  call void @callee(ptr %last)
  call void @callee(ptr %user)
  ret void
}
