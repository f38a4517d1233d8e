; An object that is passed by value is out of scope once it is destroyed.
;; pass = "address"

declare ptr @view_of(ptr)
declare void @_ZN4TextD1Ev(ptr) unnamed_addr
declare void @show(ptr)

define void @view_outlives_the_argument() sanitize_address {
  %agg.tmp = alloca [4 x i64]
  %view = call ptr @view_of(ptr %agg.tmp)
  call void @_ZN4TextD1Ev(ptr %agg.tmp)
  call void @show(ptr %view)
  ret void
}
