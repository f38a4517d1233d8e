; The optimiser must not know an allocator, so `builtin` and `noalias` go.
;; pass = "allocators"

declare noalias ptr @malloc(i64)
declare noalias ptr @_Znwm(i64)
declare void @free(ptr)
declare noalias ptr @other(i64)

define void @allocates() {
  %block = call noalias ptr @malloc(i64 24)
  %object = call noalias ptr @_Znwm(i64 8) builtin
  call void @free(ptr %block)
  ret void
}
