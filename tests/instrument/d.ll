; LDC's functions get the mode's mark, and the runtime hears of calls of the collector.
;; pass = "d"
;; mode = "race"

declare ptr @_d_allocmemory(i64)
declare void @_d_array_slice_copy(ptr, i64, ptr, i64, i64)

define void @allocates_and_copies(ptr %from) {
  %to = call ptr @_d_allocmemory(i64 16)
  call void @_d_array_slice_copy(ptr %to, i64 4, ptr %from, i64 4, i64 4)
  ret void
}

define void @opts_out() "redzone-no-instrument" {
  ret void
}
