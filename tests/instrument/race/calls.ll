; The caller's frame stays on the stack, and the C++ library gets a bookmark to it.
;; pass = "race"

declare void @_ZNSo5flushEv(ptr)

define void @calls_the_cxx_library(ptr %stream) sanitize_thread {
  tail call void @_ZNSo5flushEv(ptr %stream)
  ret void
}
