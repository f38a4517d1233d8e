; A nonblocking function that can reach other code is a region. A blocking one says so.
;; pass = "realtime"
;; nonblocking = ["dsp_*"]

declare void @work() nounwind

define void @by_attribute() sanitize_realtime nounwind {
  call void @work()
  ret void
}

define void @dsp_by_glob() nounwind {
  call void @work()
  ret void
}

define i32 @leaf_needs_no_region(i32 %x) sanitize_realtime nounwind {
  ret i32 %x
}

define void @blocking() sanitize_realtime_blocking {
  ret void
}
