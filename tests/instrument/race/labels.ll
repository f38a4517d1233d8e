; A local that another thread may see is labelled with its name while it lives.
;; pass = "race"

declare void @start(ptr)

define void @shares_a_local() sanitize_thread {
  %total = alloca i32
  call void @start(ptr %total)
  ret void
}
