; The runtime hears of each atomic operation with its order, in unchecked functions too.
;; pass = "race"

define i32 @each_kind(ptr %p) sanitize_thread {
  %old = atomicrmw add ptr %p, i32 1 acq_rel
  fence seq_cst
  %new = load atomic i32, ptr %p acquire, align 4
  ret i32 %new
}

define void @unchecked(ptr %p) {
  store atomic i32 1, ptr %p release, align 4
  ret void
}
