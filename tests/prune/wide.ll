; Two ASan checks of neighbouring fields go behind one test of the shadow.
;; pass = "prune"

declare void @__asan_init()
declare void @__asan_report_store8(i64)

define void @fields(ptr %a) sanitize_address {
entry:
  %a.address = ptrtoint ptr %a to i64
  %a.granule = lshr i64 %a.address, 3
  %a.mapped = add i64 %a.granule, 2147450880
  %a.shadow = inttoptr i64 %a.mapped to ptr
  %a.byte = load i8, ptr %a.shadow
  %a.is_bad = icmp ne i8 %a.byte, 0
  br i1 %a.is_bad, label %a.failed, label %a.passed
a.failed:
  call void @__asan_report_store8(i64 %a.address)
  unreachable
a.passed:
  store i64 0, ptr %a
  %b = getelementptr inbounds i8, ptr %a, i64 8
  %b.address = ptrtoint ptr %b to i64
  %b.granule = lshr i64 %b.address, 3
  %b.mapped = add i64 %b.granule, 2147450880
  %b.shadow = inttoptr i64 %b.mapped to ptr
  %b.byte = load i8, ptr %b.shadow
  %b.is_bad = icmp ne i8 %b.byte, 0
  br i1 %b.is_bad, label %b.failed, label %b.passed
b.failed:
  call void @__asan_report_store8(i64 %b.address)
  unreachable
b.passed:
  store i64 0, ptr %b
  ret void
}
