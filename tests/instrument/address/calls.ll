; What calls need beside the runtime's own checks.
;; pass = "address"

declare i64 @strlen(ptr)
declare void @jump_away() noreturn

define i64 @checked_function_is_no_tail_call(ptr %s) sanitize_address {
  %n = tail call i64 @strlen(ptr %s)
  ret i64 %n
}

define void @frames_are_abandoned() sanitize_address {
  call void @jump_away()
  unreachable
}

define void @short_copy_is_tested_for_overlap(ptr %to, ptr %from) sanitize_address {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 16, i1 false)
  ret void
}
