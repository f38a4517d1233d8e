; On AArch64, a local whose address escapes gets a tag.
;; pass = "tag"

target triple = "aarch64-unknown-linux-gnu"

declare void @fill(ptr)

define void @one_of_two_escapes() sanitize_hwaddress {
  %name = alloca [20 x i8]
  %count = alloca i32
  store i32 0, ptr %count
  call void @fill(ptr %name)
  ret void
}
