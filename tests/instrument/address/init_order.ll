; The runtime is told which globals an initialiser constructs, and when that runs.
;; pass = "address"
;; whole = true

@page = global i64 0, sanitize_address_dyninit
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }]
  [{ i32, ptr, ptr } { i32 65535, ptr @_GLOBAL__sub_I_file, ptr null }]

declare void @construct(ptr)

define internal void @_GLOBAL__sub_I_file() sanitize_address {
  call void @construct(ptr @page)
  ret void
}
