; Only a local whose address escapes moves into a frame with red zones.
;; pass = "address"

declare void @use(ptr)

define void @one_of_two_escapes() sanitize_address {
  %name = alloca [5 x i8]
  %count = alloca i32
  store i32 0, ptr %count
  call void @use(ptr %name)
  ret void
}
