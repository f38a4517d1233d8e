; Each lane is checked, one that is off at address 0.
;; pass = "address"

define void @lanes(ptr %p, <2 x i64> %data, <2 x i1> %mask) sanitize_address {
  call void @llvm.masked.store.v2i64.p0(<2 x i64> %data, ptr align 8 %p, <2 x i1> %mask)
  ret void
}
