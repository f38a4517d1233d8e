; The calls that the runtime checks stay calls. A copy of constant length has its own checks.
;; pass = "lto"

declare ptr @strcpy(ptr, ptr)

define void @copies(ptr %to, ptr %from, i64 %n) {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 %n, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 8, i1 false)
  call void @llvm.memset.p0.i64(ptr %to, i8 1, i64 %n, i1 false)
  %same = call ptr @strcpy(ptr %to, ptr %from)
  ret void
}
