; A VLA gets its red zones on the stack.
;; pass = "address"

declare void @use(ptr)

define void @vla(i64 %n) sanitize_address {
  %buffer = alloca i8, i64 %n
  call void @use(ptr %buffer)
  ret void
}
